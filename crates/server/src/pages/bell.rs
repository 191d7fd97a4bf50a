//! The bell: waiting requests and drafts, and the journal's notices.

use std::time::Duration;

use maud::{Markup, html};
use rig::{Card, DraftSummary, Numbered};
use serde_json::json;

use super::parts::{date_and_time, entry_text, icon};
use super::{planning, requests};
use crate::{App, api};

/// Every page has the bell, and a stalled disk must not keep the owner from the Halt beside it.
const DISK_PATIENCE: Duration = Duration::from_secs(1);
const BELL: &str = "M6 10a6 6 0 0 1 12 0v4l2 3.5H4L6 14zM10 21h4";

pub(super) struct Bell {
    pub requests: Vec<Card>,
    drafts: Vec<DraftSummary>,
    /// None if the journal cannot be read.
    notices: Option<Vec<Numbered>>,
    seen: i64,
}

impl Bell {
    pub async fn read(app: &App) -> Self {
        let read = tokio::time::timeout(DISK_PATIENCE, api::notices(app)).await.ok().and_then(Result::ok);
        Self {
            requests: app.rig.waiting_requests(),
            drafts: app.rig.waiting_drafts(),
            seen: read.as_ref().map_or(0, |read| read.seen),
            notices: read.map(|read| read.notices),
        }
    }

    pub fn count(&self) -> usize {
        self.requests.len() + self.unseen().count()
    }

    fn unseen(&self) -> impl Iterator<Item = &Numbered> {
        self.notices.iter().flatten().filter(|notice| notice.id > self.seen)
    }

    pub fn button(&self) -> Markup {
        let count = self.count();
        html! {
            button #bell.quiet aria-label={ "Bell, " (count) " new" } aria-controls="bell-panel" aria-expanded="false" {
                (icon(BELL))
                @if count > 0 { span.count { (count) } }
            }
        }
    }

    pub fn panel(&self) -> Markup {
        html! {
            section #bell-panel.sheet role="dialog" aria-label="Bell" tabindex="-1" {
                .sheet-head { h2 { "Waiting for you" } button.quiet data-close { "Close" } }
                .scrolls tabindex="0" role="group" aria-label="Requests and notices" {
                    @if self.requests.is_empty() { p.hint { "No request is waiting." } }
                    ul #waiting.rows { @for request in &self.requests { (requests::row("row", request)) } }
                    @if !self.drafts.is_empty() { #waiting-drafts { (planning::draft_links(&self.drafts)) } }
                    #notices-head.spread {
                        h2 { "Notices" }
                        @if let Some(newest) = self.unseen().next() {
                            form method="post" action="/api/notices/seen" {
                                button data-json=(json!({ "id": newest.id })) { "Mark seen" }
                            }
                        }
                    }
                    (self.notice_list())
                }
            }
        }
    }

    fn notice_list(&self) -> Markup {
        html! {
            @match self.notices.as_deref() {
                None => p.hint { "The journal cannot be read at the moment." },
                Some([]) => p.hint { "Alerts, and what agents do on autopilot, appear here." },
                Some(notices) => ul #notices.rows {
                    @for notice in notices {
                        li id={ "notice-" (notice.id) } {
                            p.hint.spread {
                                (date_and_time(notice.entry.time))
                                @if notice.id > self.seen { span.tag.warn { "New" } }
                            }
                            (entry_text(&notice.entry))
                        }
                    }
                },
            }
        }
    }
}
