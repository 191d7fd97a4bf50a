//! What a saved sequence would make of a night.

use std::time::Duration;

use axum::extract::{Path, State};
use maud::{Markup, html};
use rig::views::night_argument;
use rig::{Ending, LibraryError, MilestoneKind, Rehearsal, RehearsedTarget};

use super::{Asked, arguments, bar, heading, night_field, refusal, site_time, zone_hint};
use crate::pages::layout::{self, Page};
use crate::pages::library::{SECTION, start};
use crate::pages::parts::{counted, panel};
use crate::{App, Shared};

/// The page asks again by itself, and counts as stale if an answer takes much longer.
pub(super) const PATIENCE: Duration = Duration::from_millis(2500);

pub(super) async fn show(State(app): State<Shared>, Path(id): Path<String>, asked: Asked) -> Page {
    let night = night_argument(&arguments(asked));
    let found = match &night {
        Ok(night) => tokio::time::timeout(PATIENCE, app.rig.rehearsal(&id, *night)).await,
        Err(cause) => Ok(Some(Err(cause.clone()))),
    };
    let night = night.unwrap_or_default();
    let content = html! {
        (heading(&SECTION, "Rehearsal"))
        form #night.inline { (night_field(night)) button { "Rehearse" } }
        @match found {
            Err(_) => p #working.hint role="status" { "Being worked out…" },
            Ok(None) => p #gone.warn { (LibraryError::NoSuchSequence) },
            Ok(Some(Err(cause))) => (refusal(&cause)),
            Ok(Some(Ok(rehearsal))) => (result(&app, &id, &rehearsal, night.is_none())),
        }
    };
    layout::page(&app, &SECTION, "Rehearsal", content).await
}

fn result(app: &App, id: &str, rehearsal: &Rehearsal, is_tonight: bool) -> Markup {
    let is_refused = rehearsal.ending == Ending::Refused;
    let summary = html! {
        h3 { bdi { (rehearsal.sequence) } }
        (outlook(rehearsal))
        .buttons {
            a.button href={ (SECTION.path) "/" (id) } { "Edit" }
            @if is_tonight && !is_refused && rehearsal.start_refused_now.is_none() { (start(id)) }
        }
    };
    html! {
        #rehearsal.columns {
            div {
                (panel("outlook", &rehearsal.night.strftime("Night of %A %-d %B").to_string(), summary))
                @if !is_refused { (panel("fits", "Frames", frames(rehearsal))) }
            }
            div { @if !is_refused { (panel("timeline", "Timeline", timeline(app, rehearsal))) } }
        }
    }
}

pub(super) fn outlook(rehearsal: &Rehearsal) -> Markup {
    html! {
        p class=[(rehearsal.ending != Ending::Finished).then_some("warn")] { (rehearsal.message) }
        @if let Some(cause) = rehearsal.start_refused_now.as_ref().filter(|_| rehearsal.ending != Ending::Refused) {
            p.warn { "The rig would not start it at this moment. " (cause) }
        }
        p.hint { "This is a simulation, and nothing has moved. Your own gear may slew and focus at another pace." }
    }
}

pub(super) fn frames(rehearsal: &Rehearsal) -> Markup {
    html! { ul.rows { @for each in &rehearsal.targets { (target(each)) } } }
}

fn target(target: &RehearsedTarget) -> Markup {
    let of =
        |done: u32, total: Option<u32>| total.map_or(done.to_string(), |total| format!("{done} of {total}"));
    let share =
        f64::from(target.frames_done) / f64::from((target.frames_done + target.frames_not_fitting).max(1));
    html! {
        li {
            (bar(html! { strong { bdi { (target.name) } } }, &of(target.frames_done, target.frames_total), share))
            @for row in &target.rows {
                p.hint.spread {
                    span { @if let Some(filter) = &row.filter { bdi { (filter) } ", " } (row.seconds) " s " (row.kind) }
                    span { (of(row.frames_done, row.frames_total)) }
                }
            }
            @match (&target.limit, target.frames_not_fitting) {
                (Some(limit), 0) => p.hint { "Ended by " (limit) "." },
                (Some(limit), left) => p.warn { (counted(left as usize, "frame")) " will not fit, because of " (limit) "." },
                (None, _) => {}
            }
        }
    }
}

pub(super) fn timeline(app: &App, rehearsal: &Rehearsal) -> Markup {
    html! {
        ol.timeline {
            @for milestone in &rehearsal.timeline {
                @let tone = match milestone.kind {
                    MilestoneKind::Limit | MilestoneKind::Alert => Some("warn"),
                    MilestoneKind::Frames => Some("good"),
                    _ => None,
                };
                li { span.hint { (site_time(app, milestone.time_utc)) } span class=[tone] { (milestone.text) } }
            }
        }
        p.hint {
            @if rehearsal.timeline_left_out > 0 { (counted(rehearsal.timeline_left_out as usize, "later step")) " left out. " }
            (zone_hint(app))
        }
    }
}
