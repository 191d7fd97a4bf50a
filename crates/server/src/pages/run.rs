//! The Run page: how the sequence is going, and the owner's hold on it.

use axum::extract::State;
use maud::{Markup, html};
use rig::RunState;
use rig::views::{RowProgress, RunView};
use trust::capitalized;

use super::guiding::guiding;
use super::layout::{self, Page, Section};
use super::parts::{
    action_form, confirmed, counted, date_and_time, fact, hours_and_minutes, panel, refusal_slot,
};
use super::{imaging, incidents, library, run_charts, simulator};
use crate::problem::Problem;
use crate::{Shared, aside};

pub(super) const SECTION: Section = Section { label: "Run", path: "/run", icon: "M7 4l13 8-13 8z" };

pub(super) async fn show(State(app): State<Shared>) -> Result<Page, Problem> {
    let (run, frames) = aside(&app, |app| (app.rig.run_progress(), app.rig.run_frames())).await?;
    let status = app.rig.status();
    let content = html! {
        h1.unseen { "Run" }
        (incidents::open(&status.incidents, status.guardian_hold.as_deref()))
        @if run.state == RunState::Idle {
            (panel("no-run", "Nothing is running", html! { p.hint { (run.message) } (to_the_library()) }))
        } @else {
            #going.columns {
                div {
                    (overview(&run))
                    (panel("frame", "Latest frame", imaging::latest(app.rig.last_frame().as_ref())))
                    (panel("rows", "Rows", rows(&run.rows)))
                }
                div {
                    (simulator::panel(&app))
                    @if app.rig.equipment().guider.is_some() { (guiding(&app.rig.guiding())) }
                    (run_charts::quality(&frames, run.frames_done))
                }
            }
        }
    };
    Ok(layout::page(&app, &SECTION, "Run", content).await)
}

/// For the Rig page.
pub(super) fn brief(run: &RunView) -> Markup {
    let content =
        html! { (headline(run)) (frames_saved(run)) a.button href=(SECTION.path) { "Open the run" } };
    html! { @if run.state != RunState::Idle { (panel("run", "Run", content)) } }
}

fn to_the_library() -> Markup {
    html! { a.button.primary href=(library::SECTION.path) { "Choose a sequence" } }
}

fn headline(run: &RunView) -> Markup {
    let (state, tone) = match run.state {
        RunState::Running if run.pausing => ("Pausing", "warn"),
        RunState::Running => ("Running", "good"),
        RunState::Paused => ("Paused", "warn"),
        RunState::Checkpoint => ("At a checkpoint", "warn"),
        RunState::Finished => ("Finished", "good"),
        RunState::Failed => ("Failed", "bad"),
        RunState::Stopped => ("Stopped", ""),
        RunState::Idle => ("Idle", ""),
    };
    html! {
        p.spread { bdi.state { (run.sequence.as_deref().unwrap_or_default()) } span class={ "tag " (tone) } { (state) } }
    }
}

fn frames_saved(run: &RunView) -> Markup {
    html! {
        #frames-saved.meter {
            p.spread {
                span {
                    @if let Some(total) = run.frames_total { (run.frames_done) " of " (counted(total as usize, "frame")) }
                    @else { (counted(run.frames_done as usize, "frame")) }
                }
                @if let Some(left) = run.seconds_left {
                    span.hint { "About " (hours_and_minutes(left)) " left" }
                }
            }
            @if let Some(total) = run.frames_total { progress value=(run.frames_done) max=(total) aria-label="Frames saved" {} }
        }
    }
}

fn overview(run: &RunView) -> Markup {
    let content = html! {
        (headline(run))
        #run-message.activity.busy[run.state == RunState::Running] role="status" { p { (run.message) } }
        (frames_saved(run))
        @if run.state == RunState::Running { (exposure(run)) }
        dl #run-facts.facts {
            @if !run.state.is_over() { (fact("Target", html! { bdi { (run.target.as_deref().unwrap_or("None")) } })) }
            (fact("Poor frames", html! { span.warn[run.poor_frames > 0] { (run.poor_frames) } }))
            @if let Some(started) = run.started_utc { (fact("Started", date_and_time(started))) }
        }
        #run-controls.stack { (controls(run)) }
    };
    panel("run", "Run", content)
}

/// There between frames too, so that the buttons below stay where they are.
fn exposure(run: &RunView) -> Markup {
    let exposing =
        run.exposure_elapsed_seconds.zip(run.exposure_seconds).map(|(elapsed, all)| (elapsed.min(all), all));
    let (elapsed, all) = exposing.unwrap_or((0.0, 1.0));
    html! {
        #exposure.meter {
            p { @if exposing.is_some() { "Exposing, " (elapsed.floor()) " of " (all) " s" } @else { "Not exposing" } }
            progress value=(elapsed) max=(all) aria-label="This exposure" {}
        }
    }
}

fn controls(run: &RunView) -> Markup {
    // It appears where Pause was, so a second tap must not find it ready.
    let resume = html! { button.primary data-deliberate aria-disabled="true" { "Resume" } (refusal_slot()) };
    let end = |id, opener, effect: &str, label: &str| {
        let form = html! { p { (effect) } (refusal_slot()) button.danger { (label) } };
        confirmed(id, opener, action_form("stop_sequence", form))
    };
    html! {
        @match run.state {
            RunState::Running if run.pausing => p.hint { "It pauses when the frame or step in progress ends." },
            RunState::Running => (action_form("pause_sequence", html! { button { "Pause" } (refusal_slot()) })),
            RunState::Paused | RunState::Checkpoint => (action_form("resume_sequence", resume)),
            _ => (to_the_library()),
        }
        @if run.state == RunState::Checkpoint {
            (end("discard", "Discard", "The run cannot be resumed afterwards. Its saved frames are kept.", "Discard the run"))
        } @else if !run.state.is_over() {
            (end("stop", "Stop", "A frame in progress is lost, and the run cannot be resumed. Its after-commands, such as parking, are not run.", "Stop the run"))
        }
    }
}

fn rows(rows: &[RowProgress]) -> Markup {
    html! {
        ul.rows {
            @for rows in rows.chunk_by(|one, next| one.target == next.target) {
                li {
                    @if let Some(first) = rows.first() { h3 { bdi { (first.target) } } }
                    @for each in rows { (row(each)) }
                }
            }
        }
    }
}

fn row(row: &RowProgress) -> Markup {
    let filter = row.filter.as_ref().map(|filter| format!(" in {filter}")).unwrap_or_default();
    let label = format!("{}{filter}, {} s", capitalized(row.kind), row.seconds);
    html! {
        .meter {
            p.spread {
                span { (label) @if row.current { " " span.tag.good { "Now" } } }
                span.hint { (row.done) @if let Some(count) = row.count { " of " (count) } @else { ", until the end" } }
            }
            @if let Some(count) = row.count { progress value=(row.done) max=(count) aria-label=(label) {} }
        }
    }
}
