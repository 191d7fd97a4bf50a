//! The owner's review of a sequence that an agent proposed.

use axum::extract::{Path, State};
use maud::{Markup, html};
use plans::{Order, Target};
use rig::{DraftError, DraftState, DraftSummary, DraftView, Placing};

use super::rehearsal::{PATIENCE, frames, outlook, timeline};
use super::{heading, refusal};
use crate::pages::layout::{self, Page};
use crate::pages::library::SECTION;
use crate::pages::parts::{date_and_time, panel, quoted, refusal_slot, steps};
use crate::problem::Problem;
use crate::{App, Shared, aside};

const TITLE: &str = "Review a draft";

pub(super) async fn show(State(app): State<Shared>, Path(id): Path<String>) -> Result<Page, Problem> {
    let content = match aside(&app, move |app| app.rig.draft(&id)).await? {
        None => html! { p #gone.warn { (DraftError::NoSuchDraft) } },
        Some(draft) => match draft.summary.state.check_open() {
            Ok(()) => review(&draft, rehearsal(&app, &draft.summary.id).await),
            Err(answer) => html! {
                p #answered { (answer) }
                @if let Some(id) = &draft.summary.sequence_id {
                    a.button href={ (SECTION.path) "/" (id) } { "Open the sequence" }
                }
            },
        },
    };
    Ok(layout::page(&app, &SECTION, TITLE, html! { (heading(&SECTION, TITLE)) (content) }).await)
}

/// A link to the review of each.
pub(in crate::pages) fn draft_links(drafts: &[DraftSummary]) -> Markup {
    html! {
        ul.rows {
            @for draft in drafts {
                li {
                    a.row-link href=(address(&draft.id)) {
                        strong { "Review a draft by " bdi { (draft.agent) } }
                        span.hint { "In its words: “" bdi { (draft.name) } "”" }
                    }
                }
            }
        }
    }
}

fn address(id: &str) -> String {
    format!("{}/drafts/{id}", SECTION.path)
}

fn review(draft: &DraftView, rehearsal: Markup) -> Markup {
    let DraftSummary { agent, name, reason, filed_utc, .. } = &draft.summary;
    let proposal = html! {
        p.hint { bdi { (agent) } " proposed this on " (date_and_time(*filed_utc)) ". The names on this page are its own words." }
        h3 { "Name" }
        (quoted(Some(agent), name))
        h3 { "Why" }
        @if let Some(reason) = reason { (quoted(Some(agent), reason)) } @else { p.hint { "It gave no reason." } }
    };
    let targets = html! {
        ul.rows { @for (each, placing) in draft.sequence.targets.iter().zip(&draft.placings) { (target(each, placing)) } }
        @if draft.sequence.carry_counts { p.hint { "Its counts carry over from night to night." } }
    };
    html! {
        #draft.columns {
            div {
                (panel("proposal", "Proposal", proposal))
                (panel("targets", "Targets", targets))
                (panel("steps", "What it will do", steps(&draft.steps)))
            }
            div { (rehearsal) (panel("answer", "Your answer", answer(draft))) }
        }
    }
}

fn target(target: &Target, placing: &Placing) -> Markup {
    let terms = [
        target.start.map(|time| format!("From {time}.")),
        target.end.map(|time| format!("Until {time}.")),
        target.min_altitude_degrees.map(|degrees| format!("Above {degrees}°.")),
        target.position_angle_degrees.map(|degrees| format!("Framed at {degrees}°.")),
        (target.order == Order::Interleaved).then(|| "The rows take turns.".to_owned()),
    ];
    let terms = terms.into_iter().flatten().collect::<Vec<_>>().join(" ");
    html! {
        li {
            p { strong.warn[placing.is_unconfirmed] { (placing.text) } }
            p.hint { "Named “" bdi { (target.name) } "”. " (terms) }
            @for row in &target.frames { p { bdi { (row.to_string()) } } }
        }
    }
}

async fn rehearsal(app: &Shared, id: &str) -> Markup {
    let unready = |content| panel("outlook", "Rehearsal", content);
    match tokio::time::timeout(PATIENCE, app.rig.draft_rehearsal(id, None)).await {
        Err(_) | Ok(None) => unready(html! { p #working.hint role="status" { "Being worked out…" } }),
        Ok(Some(Err(cause))) => unready(refusal(&cause)),
        Ok(Some(Ok(rehearsal))) => rehearsed(app, &rehearsal),
    }
}

fn rehearsed(app: &App, rehearsal: &rig::Rehearsal) -> Markup {
    let content = html! {
        (outlook(rehearsal))
        @if rehearsal.ending != rig::Ending::Refused {
            (frames(rehearsal))
            details #timeline { summary { "Timeline" } (timeline(app, rehearsal)) }
        }
    };
    panel("outlook", &rehearsal.night.strftime("Rehearsal for %A %-d %B").to_string(), content)
}

fn answer(draft: &DraftView) -> Markup {
    let DraftSummary { id, agent, name, state, revised_as, .. } = &draft.summary;
    let route = format!("/api/drafts/{id}");
    html! {
        @for problem in &draft.problems { p.warn { (problem) } }
        @if draft.placings.iter().any(|placing| placing.is_unconfirmed) {
            p #unconfirmed.warn { "A target may not be what its name says. Check its position under Targets." }
        }
        @if let Some(later) = revised_as {
            p #revised.warn { bdi { (agent) } " has since revised this draft. " a href=(address(later)) { "Review the latest" } }
        }
        p #effect.hint {
            "Saving adds what you see here to the Library, and starts nothing. An agent at Full autopilot can start any saved sequence."
            @if draft.saves_as != *name { " The name is taken, so it will be saved as “" bdi { (draft.saves_as) } "”." }
        }
        form #save method="post" action={ (route) "/save" } data-then=(SECTION.path) {
            (refusal_slot())
            button.primary { @if *state == DraftState::Revised { "Save this earlier draft" } @else { "Save to the Library" } }
        }
        form #discard method="post" action=(route) data-method="DELETE" data-then=(SECTION.path) { button { "Discard" } }
    }
}
