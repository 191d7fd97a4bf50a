//! The sequence editor. The form belongs to the script, which fetches the sequence and holds the
//! edits; what the rig makes of the saved version is live.

use axum::extract::{Path, State};
use maud::{Markup, html};
use rig::views::{Equipment, SequenceView};

use super::editor_templates::{AFTER, BEFORE, Command, field, templates, tick};
use super::layout::{self, Page};
use super::library::{SECTION, start};
use super::parts::{confirmed, counted, panel, refusal_slot, steps};
use crate::problem::Problem;
use crate::{App, Shared, aside};

pub(super) async fn blank(State(app): State<Shared>) -> Page {
    let hint = html! { p.hint { "Once it is saved, the steps that a run would take are shown here." } };
    page(&app, "New sequence", None, hint).await
}

pub(super) async fn show(State(app): State<Shared>, Path(id): Path<String>) -> Result<Page, Problem> {
    // Not a redirect, which would take unsaved edits with it.
    let gone = html! { p #gone.warn { "The Library has no such sequence, or no longer. Saving adds this as a new one." } };
    let view = aside(&app, move |app| app.rig.sequence(&id)).await?;
    Ok(page(&app, "Edit sequence", view.as_ref().map(|view| &*view.id), view.as_ref().map_or(gone, verdict))
        .await)
}

async fn page(app: &App, title: &str, id: Option<&str>, verdict: Markup) -> Page {
    let gear = app.rig.equipment();
    let content = html! {
        div { p.hint { a href=(SECTION.path) { "Library" } } h1 { (title) } }
        #editing.columns {
            div { (form("sequence", id, fields(&gear), templates(&gear))) }
            div { (panel("saved", "As saved", verdict)) }
        }
    };
    layout::page(app, &SECTION, title, content).await
}

/// Any editor's form. `subject` picks the script that runs it.
pub(super) fn form(subject: &str, id: Option<&str>, fields: Markup, templates: Markup) -> Markup {
    html! {
        form #editor data-keep data-subject=(subject) data-id=[id] novalidate autocomplete="off" {
            p #loading.hint { "Loading…" }
            #fields.stack hidden {
                (fields)
                (confirmed("revert", "Discard changes", html! { button.danger type="button" { "Go back to what was saved" } }))
                #save-bar.stack { (refusal_slot()) button #save.primary { "Save" } }
            }
            (templates)
        }
    }
}

fn fields(gear: &Equipment) -> Markup {
    html! {
        (panel("general", "Sequence", html! {
            (field("Name", "name", ""))
            (tick("Carry counts over from night to night", "carry_counts"))
            (tick("Repeat the targets until time is up", "repeat_targets"))
        }))
        (commands("before", "Before", &BEFORE, gear))
        (panel("targets", "Targets", html! { ol.rows {} button #add-target type="button" { "Add a target" } }))
        (commands("after", "After", &AFTER, gear))
    }
}

fn commands(id: &str, heading: &str, commands: &[Command], gear: &Equipment) -> Markup {
    let content = html! {
        ol.rows {}
        .offers {
            @for command in commands.iter().filter(|command| (command.is_fitted)(gear)) {
                button type="button" data-command=(command.name) { "+ " (command.label) }
            }
        }
    };
    panel(id, heading, content)
}

fn verdict(view: &SequenceView) -> Markup {
    html! {
        #problems.stack { @for problem in &view.problems { p.refusal { (problem) } } }
        @if view.frames_carried > 0 { p.hint { (counted(view.frames_carried as usize, "frame")) " carried over from earlier runs." } }
        p.hint { "A run started now would take these steps." }
        (steps(&view.steps))
        @if view.problems.is_empty() && !view.sequence.is_draft() {
            #start { (start(&view.id)) }
            p #save-first.warn { "Save or discard your changes to start it." }
        }
    }
}
