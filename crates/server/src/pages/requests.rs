//! Requests that wait for the owner, as cards and as rows in the bell.

use std::time::Duration;

use maud::{Markup, html};
use rig::views::RigStatus;
use rig::{Card, Fact, Rig};
use serde_json::json;
use trust::spoken;

use super::parts::{clauses, counted, fact, quoted, steps};
use super::sky_map;

/// The script shows one at a time: how an answer went wrong, or else the oldest not put aside.
pub(super) fn cards(rig: &Rig, status: &RigStatus, requests: &[Card]) -> Markup {
    html! {
        section #outcome.sheet role="alertdialog" aria-labelledby="outcome-title" aria-describedby="outcome-text" tabindex="-1" data-keep {
            .scrolls { h2 #outcome-title {} p #outcome-text {} }
            footer { button data-close { "Close" } }
        }
        @for request in requests {
            @let map = rig.path_of(request).map(|path| sky_map::map(rig.settings(), status, &path));
            (card(request, map, requests.len() - 1))
        }
    }
}

fn card(request: &Card, map: Option<Markup>, others: usize) -> Markup {
    let id = format!("card-{}", request.id);
    html! {
        section.sheet.card id=(id) role="dialog" aria-labelledby={ (id) "-title" } tabindex="-1" {
            .sheet-head {
                div { (asker(request)) h2 id={ (id) "-title" } { (request.title) } }
                button.quiet data-close { "Later" }
            }
            .scrolls tabindex="0" role="group" aria-label="Details" { (particulars(request, map)) }
            footer {
                p.hint.spread {
                    span { (time_left(request)) }
                    @if others > 0 { span { (others) " more waiting" } }
                }
                (answers(request, true))
            }
        }
    }
}

/// `list` keeps its id apart from that of its row in another list.
pub(super) fn row(list: &str, request: &Card) -> Markup {
    html! {
        li id={ (list) "-" (request.id) } {
            (asker(request))
            h3 { (request.title) }
            details { summary { "Details · " (time_left(request)) } .stack { (particulars(request, None)) } }
            (answers(request, false))
        }
    }
}

fn asker(request: &Card) -> Markup {
    html! { p.asker { bdi { (request.agent) } " asks to" } }
}

fn particulars(request: &Card, map: Option<Markup>) -> Markup {
    let (plan, facts): (Vec<_>, Vec<_>) =
        request.facts.iter().partition(|item| matches!(item.label, "First" | "Then"));
    let (rehearsal, facts): (Vec<&Fact>, Vec<&Fact>) =
        facts.into_iter().partition(|item| item.label == Fact::REHEARSAL);
    html! {
        dl.facts { @for item in facts { (fact(item.label, clauses(&item.value))) } }
        @if let Some(reason) = &request.reason { (quoted(Some(&request.agent), reason)) }
        @else if request.agent_id.is_some() { p.hint { "It gave no reason." } }
        @if let Some(map) = map { (map) }
        // After the reason, which a long list would push out of sight.
        @if let Some((summary, targets)) = rehearsal.split_first() {
            .rehearsed { h3 { (Fact::REHEARSAL) } p { (summary.value) } @for line in targets { p.hint { (line.value) } } }
        }
        @if !plan.is_empty() { h3 { (counted(plan.len(), "step")) } (steps(plan.iter().map(|step| &step.value))) }
        p.hint { (request.why) " " (request.limits) }
    }
}

fn time_left(request: &Card) -> String {
    format!("Expires in {}", spoken(Duration::from_secs(request.expires_in_seconds)))
}

fn answers(request: &Card, with_note: bool) -> Markup {
    let route = |answer| format!("/api/requests/{}/{answer}", request.id);
    let approval = match (&request.agent_id, request.picks_when) {
        (Some(_), _) => "Approve",
        (None, true) => "Run now",
        (None, false) => "Run",
    };
    html! {
        .answers {
            form method="post" action=(route("deny")) data-answer {
                @if with_note && request.agent_id.is_some() {
                    input name="note" autocomplete="off" aria-label="Note for the agent, if you deny" placeholder="Note, if you deny (optional)";
                }
                button data-deliberate aria-disabled="true" { "Deny" }
            }
            form method="post" action=(route("approve")) data-answer {
                button.primary data-deliberate aria-disabled="true" { (approval) }
                @if request.picks_when {
                    @for (when, label) in [("after_frame", "After this frame"), ("after_run", "After the run")] {
                        button data-deliberate aria-disabled="true" data-json=(json!({ "when": when })) { (label) }
                    }
                }
            }
        }
    }
}
