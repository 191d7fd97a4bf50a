//! One routine: its editor, which belongs to the script, beside its live standing and record.

use axum::extract::{Path, State};
use maud::{Markup, html};
use rig::views::RoutineView;
use rig::{Gauge, IncidentKind, Step};
use trust::RoutineLevel;

use super::choices::{in_words, variants};
use super::editor::form;
use super::editor_templates::{arrangers, field, number, tick, time, times};
use super::layout::{self, Page};
use super::parts::panel;
use super::routines::{PATH, more, past_run, standing, start};
use super::settings::SECTION;
use crate::{App, Shared};

pub(super) async fn blank(State(app): State<Shared>) -> Page {
    let hint = html! { p.hint { "A new routine is disabled, at Assisted. Once it is saved, you can try it as a draft." } };
    page(&app, "New routine", None, hint).await
}

pub(super) async fn show(State(app): State<Shared>, Path(id): Path<String>) -> Page {
    // Not a redirect, which would take unsaved edits with it.
    let gone =
        html! { p #gone.warn { "There is no such routine, or no longer. Saving adds this as a new one." } };
    page(&app, "Edit routine", app.rig.routine(&id).as_ref(), gone).await
}

async fn page(app: &App, title: &str, view: Option<&RoutineView>, if_unsaved: Markup) -> Page {
    let content = html! {
        div { p.hint { a href=(PATH) { "Settings → Routines" } } h1 { (title) } }
        @if let Some(view) = view {
            p #demotion class=(if view.standing.level == RoutineLevel::Assisted { "hint" } else { "refusal" }) {
                "It is at " (view.standing.level.label())
                ". A change to its trigger, steps or check returns it to Assisted, and its count starts again."
            }
        }
        #editing.columns {
            div { (form("routine", view.map(|view| &*view.id), fields(app), templates(app))) }
            div {
                (panel("saved", "As saved", view.map_or(if_unsaved, as_saved)))
                @if let Some(view) = view { (panel("record", "Record", record(view))) }
            }
        }
    };
    layout::page(app, &SECTION, title, content).await
}

fn as_saved(view: &RoutineView) -> Markup {
    html! {
        (standing(view))
        #start.stack { (start(view)) }
        p #save-first.warn { "Save or discard your changes to run it." }
        (more(view))
    }
}

fn record(view: &RoutineView) -> Markup {
    html! {
        @if view.record.is_empty() { p.hint { "Each run appears here, with why it counted or did not." } }
        ul.rows { @for run in &view.record { li { (past_run(run)) } } }
    }
}

fn fields(app: &App) -> Markup {
    let gauges = variants::<Gauge>().into_iter().filter(|(gauge, _)| app.rig.is_fitted(gauge.device()));
    html! {
        (panel("general", "Routine", field("Name", "name", "Park at dawn")))
        (panel("trigger", "Trigger", html! {
            label {
                "It starts"
                select name="kind" {
                    option value="by_hand" { "By hand" }
                    option value="time" { "At a time of night" }
                    @for (kind, name) in variants::<IncidentKind>() { option value=(name) { "For " (kind.label()) } }
                }
            }
            #trigger-time { (time("Time", "time")) }
        }))
        (panel("steps", "Steps", html! { ol.stack.frame-rows {} button #add-step type="button" { "Add a step" } }))
        (panel("check", "Check", html! {
            p.hint { "A run counts only if this reading becomes true and stays so." }
            label {
                "Reading"
                select name="reading" {
                    @for (gauge, name) in gauges { option value=(name) data-yes-or-no[!gauge.is_number()] { (in_words(&name)) } }
                }
            }
            #bounds.pair { (number("Above", "above", "text", "")) (number("Below", "below", "text", "")) }
            .pair {
                (number("Holds for, min", "hold_minutes", "decimal", ""))
                (number("Begins within, min", "within_minutes", "decimal", "20"))
            }
        }))
    }
}

fn templates(app: &App) -> Markup {
    let (actions, guardian) = (Step::actions(), app.rig.guardian());
    let usual_limit = guardian.policy.thresholds.step_limit_minutes.to_string();
    let filters = app.rig.equipment().filters.unwrap_or_default();
    let devices: Vec<_> = guardian.restartable.iter().map(|device| device.name().to_owned()).collect();
    html! {
        (times())
        template #step {
            li.stack {
                label.action { "Do" select name="do" { @for (name, _) in &actions { option value=(name) { (in_words(name)) } } } }
                .stack.arguments {}
                .pair.manner { (number("Time limit, min", "limit_minutes", "decimal", &usual_limit)) (tick("Ask me first", "ask")) }
                .spread { span.hint { "This step" } (arrangers("step")) }
            }
        }
        @for (action, arguments) in &actions {
            template id={ "arguments-" (action) } {
                .stack { @for name in arguments { (argument(name, &filters, &devices)) } }
            }
        }
    }
}

fn argument(name: &str, filters: &[String], devices: &[String]) -> Markup {
    let label = in_words(name);
    let one_of = |options: &[String], blank: &str| {
        html! {
            label {
                (label)
                select name=(name) {
                    option value="" { "Choose…" }
                    @for option in options { option value=(option) { (option) } }
                    option value={ "{" (name) "}" } { (blank) }
                }
            }
        }
    };
    match name {
        "filter" => one_of(filters, "The one in use at the time"),
        "device" => one_of(devices, "The one in trouble"),
        "ra_hours" | "dec_degrees" => {
            field(&label, name, &format!("A number, or {{{name}}} for the target's"))
        }
        "seconds" => number(&label, name, "decimal", ""),
        "skip_centering" => tick(&label, name),
        _ => field(&label, name, ""),
    }
}
