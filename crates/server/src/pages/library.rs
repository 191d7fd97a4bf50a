//! The Library page: the saved sequences, and the way in for other programs' files.

use axum::extract::State;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rig::views::SequenceSummary;
use serde_json::json;

use super::layout::{self, Page, Section};
use super::parts::{confirmed, counted, hours_and_minutes, panel, refusal_slot};
use super::{planning, run};
use crate::api::{Listing, Query};
use crate::problem::Problem;
use crate::{App, Shared, aside};

pub(super) const SECTION: Section =
    Section { label: "Library", path: "/library", icon: "M4 4h4v16H4zM8 7h4v13H8zM13.5 7l3.5-1 4 13-3.5 1z" };

const MOST_TARGETS_NAMED: usize = 4;

pub(super) async fn show(
    State(app): State<Shared>,
    listing: Result<Query<Listing>, Problem>,
) -> Result<Page, Problem> {
    let listing = listing.map(|Query(listing)| listing).unwrap_or_default();
    let drafts = app.rig.waiting_drafts();
    let content = html! {
        .spread { h1 { "Library" } a.button.primary href="/library/new" { "New sequence" } }
        @if !drafts.is_empty() { (panel("drafts", "Proposed by agents", planning::draft_links(&drafts))) }
        a #tonight.button href=(planning::TONIGHT) { "Tonight's best targets" }
        (import())
        form.inline action=(SECTION.path) role="search" {
            input type="search" name="search" value=[&listing.search] aria-label="Sequence or target" placeholder="Sequence or target";
            button { "Search" }
        }
        (aside(&app, move |app| list(app, &listing)).await?)
    };
    Ok(layout::page(&app, &SECTION, "Library", content).await)
}

fn list(app: &App, listing: &Listing) -> Markup {
    let search = listing.search.as_deref().map(str::trim).filter(|search| !search.is_empty());
    let page = app.rig.library(search, listing.cursor);
    let same_search = format!(
        "{}?search={}",
        SECTION.path,
        utf8_percent_encode(search.unwrap_or_default(), NON_ALPHANUMERIC)
    );
    html! {
        #sequences.stack {
            @if page.sequences.is_empty() {
                p.hint { @if search.is_some() { "No sequence or target has that in its name." } @else { "There are no sequences here. Make one, or import a file." } }
            }
            @for summary in &page.sequences {
                (entry(summary, &app.rig.sequence(&summary.id).map(|view| view.problems).unwrap_or_default()))
            }
        }
        #paging.buttons {
            @if listing.cursor.is_some() { a.button href=(same_search) { "Newest" } }
            @if let Some(cursor) = &page.next_cursor { a.button href={ (same_search) "&cursor=" (cursor) } { "Older" } }
        }
    }
}

fn entry(summary: &SequenceSummary, problems: &[String]) -> Markup {
    let id = &summary.id;
    html! {
        article.panel.sequence id={ "sequence-" (id) } {
            a.row-link href={ (SECTION.path) "/" (id) } {
                span.spread {
                    strong { bdi { (summary.name) } }
                    @if summary.draft { span.tag { "Draft" } }
                    @else if !problems.is_empty() { span.tag.warn { (counted(problems.len(), "problem")) } }
                }
                span.hint { (contents(summary)) }
            }
            @if let Some(problem) = problems.first() { p.warn { (problem) } }
            .buttons {
                a.button href={ (SECTION.path) "/" (id) } { "Edit" }
                @if !summary.draft { a.button href={ (SECTION.path) "/" (id) "/rehearsal" } { "Rehearse" } }
                @if problems.is_empty() && !summary.draft { (start(id)) }
            }
            details id={ "more-" (id) } { summary { "More" } (housekeeping(summary)) }
        }
    }
}

fn contents(summary: &SequenceSummary) -> Markup {
    html! {
        @for (index, target) in summary.targets.iter().take(MOST_TARGETS_NAMED).enumerate() {
            @if index > 0 { ", " } bdi { (target.name) }
        }
        @if summary.target_count == 0 { "No targets" }
        @if summary.target_count > MOST_TARGETS_NAMED { " and " (summary.target_count - MOST_TARGETS_NAMED) " more" }
        " · "
        @if let Some(total) = summary.frames_total { (counted(total as usize, "frame")) } @else { "Until time is up" }
        @if summary.frames_carried > 0 { " to go, " (summary.frames_carried) " taken" }
        @else if summary.frames_total.is_some() && summary.exposure_hours > 0.0 {
            " · " (hours_and_minutes(summary.exposure_hours * 3600.0))
        }
    }
}

pub(super) fn start(id: &str) -> Markup {
    html! {
        form method="post" action="/api/actions/start_sequence" data-then=(run::SECTION.path) {
            button.primary data-json=(json!({ "sequence": id })) { "Start" }
        }
    }
}

fn housekeeping(summary: &SequenceSummary) -> Markup {
    let route = format!("/api/sequences/{}", summary.id);
    let erase = |id, opener, address: &str, effect: &str, label: &str| {
        let form = html! {
            form method="post" action=(address) data-method="DELETE" { p { (effect) } button.danger { (label) } }
        };
        confirmed(&format!("{id}-{}", summary.id), opener, form)
    };
    html! {
        .buttons {
            form method="post" action={ (route) "/copy" } data-then="/library/{id}" { button { "Duplicate" } }
            a.button href={ (route) "/file" } download { "Download" }
        }
        @if summary.frames_carried > 0 {
            (erase("reset", "Reset counts", &format!("{route}/counts"), "The next run starts every row from zero. The frames stay on disk.", "Reset its counts"))
        }
        (erase("delete", "Delete", &route, "This cannot be undone. Its frames stay on disk.", "Delete the sequence"))
    }
}

/// The script sends the files, and fills in what came of them.
fn import() -> Markup {
    html! {
        details #import.panel data-keep {
            summary { "Import a file" }
            form {
                label {
                    span.hint { "A N.I.N.A. sequence, an Ekos .esl together with its .esq files, a CSV of targets, a horizon, or a sequence downloaded from here." }
                    input type="file" multiple required;
                }
                (refusal_slot())
                button.primary { "Import" }
                #imported.stack role="status" {}
            }
            template #imported-sequence { p.good { "Added to the Library: " a dir="auto" {} } }
            template #imported-horizon {
                .stack {
                    p { "This is a horizon, and the rig does not use it yet. Put this line under " code { "[limits]" } " in the configuration, then restart." }
                    .copyable { pre.long tabindex="0" {} button type="button" data-copy { "Copy" } }
                    h2 { "Points" }
                    ul.steps.long tabindex="0" {}
                }
            }
            template #imported-skipped { .stack { h2.warn { "Left out or changed" } ul.steps {} } }
        }
    }
}
