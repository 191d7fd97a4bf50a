//! Settings → Routines: each routine's standing, controls and record.

use axum::extract::State;
use maud::{Markup, html};
use rig::views::RoutineView;
use rig::{RoutineRun, Step, Trigger};
use serde_json::json;
use trust::{Level, RoutineLevel, RunResult, capitalized};

use super::choices::{choice, in_words, patch_form, switch};
use super::layout::Page;
use super::parts::{confirmed, counted, date_and_time};
use super::{guardian, settings};
use crate::Shared;

pub(super) const PATH: &str = "/settings/routines";

const LEVELS: [(RoutineLevel, &str); 3] = [
    (RoutineLevel::Assisted, "Its steps ask as the dial, the tiers and your rules say."),
    (RoutineLevel::Trusted, "The same, with a record behind it."),
    (RoutineLevel::ZeroTouch, "Runs unasked, but for restarts, shared gear and steps marked to ask."),
];

pub(super) async fn show(State(app): State<Shared>) -> Page {
    let routines = app.rig.routines();
    let content = html! {
        .spread {
            p.hint { "Standing instructions, which earn trust by results that the rig measures." }
            a.button.primary.whole href={ (PATH) "/new" } { "New routine" }
        }
        @if app.rig.policy().operator == Level::Watch {
            p #watch-only.refusal {
                "The built-in operator is at Watch only, so no routine starts by itself. Its dial is under "
                a href={ (guardian::PATH) "#operator" } { "Guardian" } "."
            }
        }
        @if routines.is_empty() { p.hint { "There are no routines." } }
        #routines.columns { @for view in &routines { (entry(view)) } }
    };
    settings::page(&app, "Routines", content).await
}

fn entry(view: &RoutineView) -> Markup {
    let address = format!("{PATH}/{}", view.id);
    html! {
        article.panel.routine id={ "routine-" (view.id) } {
            (standing(view))
            .buttons { a.button href=(address) { "Edit" } (start(view)) }
            @if let Some(run) = view.record.first() {
                .stack { (past_run(run)) a href={ (address) "#record" } { "Its record: " (counted(view.record.len(), "run")) } }
            }
            (more(view))
        }
    }
}

fn route(view: &RoutineView) -> String {
    format!("/api/routines/{}", view.id)
}

pub(super) fn standing(view: &RoutineView) -> Markup {
    let (routine, standing) = (&view.routine, &view.standing);
    let occasion = match routine.trigger {
        Trigger::Incident(kind) => format!("For {}", kind.label()),
        Trigger::Time(time) => format!("At {time}"),
        Trigger::ByHand => "By hand".into(),
    };
    let steps: Vec<_> = routine.steps.iter().map(step_in_words).collect();
    let meaning =
        if standing.enabled { "It runs when triggered." } else { "While off, it runs only as a draft." };
    html! {
        p.spread {
            strong { bdi { (routine.name) } }
            span.tag.level.good[standing.level != RoutineLevel::Assisted] { (standing.level.label()) }
        }
        p.hint { (occasion) ": " (steps.join(" → ")) ". Check: " (routine.check) "." }
        .stack {
            @if let Some(problem) = &view.problem { p.refusal { "It cannot work on this rig: " (problem) "." } }
            @if let Some(doing) = &view.running { p.activity.busy role="status" { (doing) } }
            @if standing.failures_in_a_row > 0 { p.warn { (counted(standing.failures_in_a_row as usize, "failure")) " in a row." } }
            @if let Some(needed) = view.runs_needed {
                .meter {
                    p.hint { (standing.verified_runs) " of " (counted(needed as usize, "verified run")) " to the next level" }
                    progress value=(standing.verified_runs) max=(needed) aria-label="Verified runs" {}
                }
            }
        }
        (patch_form(&route(view), switch("Enabled", meaning, standing.enabled, json!({ "enabled": !standing.enabled }))))
    }
}

fn step_in_words(step: &Step) -> String {
    let arguments =
        step.with.iter().map(|(name, value)| format!("{name} {}", value.to_string().trim_matches('"')));
    match arguments.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => in_words(&step.action),
        arguments => format!("{} ({arguments})", in_words(&step.action)),
    }
}

pub(super) fn start(view: &RoutineView) -> Markup {
    html! {
        @if view.running.is_none() && view.problem.is_none() {
            form method="post" action={ (route(view)) "/run" } {
                button { @if view.standing.enabled { "Run now" } @else { "Try as a draft" } }
            }
        }
    }
}

pub(super) fn more(view: &RoutineView) -> Markup {
    let levels = html! {
        p.hint { "A level that you set applies from the next trigger, and the count starts again." }
        @for (level, meaning) in LEVELS {
            (choice(html! { strong { (level.label()) } }, meaning, level == view.standing.level, json!({ "level": level })))
        }
    };
    html! {
        details id={ "more-" (view.id) } {
            summary { "Set the level, or delete" }
            (patch_form(&route(view), levels))
            (confirmed(&format!("delete-{}", view.id), "Delete", html! {
                form method="post" action=(route(view)) data-method="DELETE" data-then=(PATH) {
                    button.danger { "Delete it and its record" }
                }
            }))
        }
    }
}

pub(super) fn past_run(run: &RoutineRun) -> Markup {
    let (result, tone) = match run.result {
        RunResult::Verified => ("Verified", "good"),
        RunResult::Failed => ("Failed", "bad"),
        RunResult::SteppedIn => ("You stepped in", "warn"),
        RunResult::NotCounted => ("Not counted", ""),
    };
    html! {
        p.hint.spread { span { (date_and_time(run.began_utc)) ", " (run.trigger) } span class={ "tag " (tone) } { (result) } }
        p { (capitalized(&run.why)) "." }
        @if let Some(change) = &run.change { p { strong { "It " (change) "." } } }
    }
}
