//! The night journal, a page at a time.

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use jiff::civil::Date;
use maud::{Markup, html};
use rig::views::JournalPage;
use rig::{JournalQuery, Kind, Numbered};
use serde::Deserialize;
use trust::capitalized;

use super::layout::{self, Page, Section};
use super::parts::{entry_text, panel, time_of_day};
use super::planning::REPORT;
use crate::Shared;

pub(super) const SECTION: Section =
    Section { label: "Journal", path: "/journal", icon: "M5 3h14v18H5zM9 8h6M9 12h6M9 16h3" };

const PAGE_LENGTH: usize = 50;

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Place {
    night: Option<Date>,
    cursor: Option<i64>,
}

pub(super) async fn show(State(app): State<Shared>, place: Result<Query<Place>, QueryRejection>) -> Page {
    let understood = place.is_ok();
    let Query(place) = place.unwrap_or_default();
    let query =
        JournalQuery { night: place.night, before: place.cursor, notices_only: false, limit: PAGE_LENGTH };
    let content = html! {
        .spread {
            h1 { "Journal" }
            a.button href={ (REPORT) @if let Some(night) = place.night { "?night=" (night) } } { "Night report" }
        }
        form.inline action=(SECTION.path) {
            label { "Night that began on" input type="date" name="night" required value=[place.night]; }
            button { "Show" }
        }
        @if !understood { p.warn { "The night or page in the address is not valid, so these are the newest entries." } }
        @match app.rig.journal_page(query).await {
            Ok(page) => (entries(&page, place)),
            Err(error) => p.warn { "The journal cannot be read: " (error) "." },
        }
    };
    layout::page(&app, &SECTION, "Journal", content).await
}

fn entries(page: &JournalPage, place: Place) -> Markup {
    let same_night = place.night.map(|night| format!("&night={night}")).unwrap_or_default();
    html! {
        @if page.entries.is_empty() { p.hint { "Nothing was written then." } }
        @for night in page.entries.chunk_by(|one, next| one.entry.night == next.entry.night) {
            @if let Some(date) = night.first().map(|first| first.entry.night) {
                (panel(&format!("night-{date}"), &date.strftime("Night of %A %-d %B %Y").to_string(), html! {
                    ol.rows { @for entry in night { (row(entry)) } }
                }))
            }
        }
        #paging.buttons {
            @if place.cursor.is_some() || place.night.is_some() { a.button href=(SECTION.path) { "Newest" } }
            @if let Some(cursor) = &page.next_cursor {
                a.button href={ (SECTION.path) "?cursor=" (cursor) (same_night) } { "Older" }
            }
        }
    }
}

fn row(Numbered { id, entry }: &Numbered) -> Markup {
    let tone = match entry.kind {
        Kind::Alert => "tag bad",
        Kind::Refused | Kind::Denied | Kind::Expired | Kind::Withdrawn => "tag warn",
        Kind::Approved => "tag good",
        _ => "tag",
    };
    html! {
        li id={ "entry-" (id) } {
            p.hint.spread {
                span { (time_of_day(entry.time)) " · " bdi { (entry.actor) } }
                span class=(tone) { (capitalized(entry.kind.into())) }
            }
            (entry_text(entry))
        }
    }
}
