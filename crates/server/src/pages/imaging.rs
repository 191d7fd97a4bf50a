//! The Imaging page: the latest frame, the focuser and its curve.

use axum::extract::State;
use maud::{Markup, html};
use rig::views::{AutofocusState, AutofocusView, FrameView};
use serde_json::json;
use sky::J2000;
use trust::capitalized;

use super::layout::{self, Page, Section};
use super::parts::{action_form, activity, clauses, fact, known, panel, refusal_slot, time_of_day};
use super::{focus_chart, frames};
use crate::Shared;

pub(super) const SECTION: Section = Section {
    label: "Imaging",
    path: "/imaging",
    icon: "M3 8h4l2-3h6l2 3h4v11H3zM12 9.5a3.5 3.5 0 100 7 3.5 3.5 0 000-7",
};

const NUDGES: [i32; 4] = [-100, -10, 10, 100];

pub(super) async fn show(State(app): State<Shared>) -> Page {
    let gear = app.rig.equipment();
    let has_camera = gear.camera.is_some();
    let content = html! {
        h1.unseen { "Imaging" }
        (activity(&app.rig.status()))
        #gear.columns {
            div {
                @if has_camera { (frame(app.rig.last_frame().as_ref())) }
                @else { (panel("no-camera", "Frame", html! { p.hint { "This rig has no camera." } })) }
            }
            div {
                @if gear.focuser.is_some() { (focus(&app.rig.autofocus_status(), gear.focuser_travel, has_camera)) }
                @else { (panel("no-focuser", "Focus", html! { p.hint { "This rig has no focuser." } })) }
            }
        }
    };
    layout::page(&app, &SECTION, "Imaging", content).await
}

fn frame(frame: Option<&FrameView>) -> Markup {
    let take = html! {
        .stack.inline {
            label { "Exposure, seconds" input name="seconds" type="number" value="3" min="0.001" max="600" step="any" required; }
            button.primary { "Take a frame" }
        }
        (refusal_slot())
    };
    panel("frame", "Frame", html! { (latest(frame)) (action_form("take_frame", take)) })
}

pub(super) fn latest(frame: Option<&FrameView>) -> Markup {
    html! {
        #latest.stack {
            @if let Some(frame) = frame { (picture(frame)) (numbers(frame)) }
            @else { p.hint { "No frame has been taken since the rig started." } }
            a.button href=(frames::PATH) { "Saved frames" }
        }
    }
}

fn picture(frame: &FrameView) -> Markup {
    // A new address for each frame is what makes the browser fetch it.
    let address = format!("/api/frames/latest.jpg?frame={}-{}", frame.number, frame.taken_utc.as_second());
    html! { @if frame.jpeg.is_some() { (frames::viewer(&address, None, false)) } }
}

fn numbers(frame: &FrameView) -> Markup {
    let position = frame.ra_hours.zip(frame.dec_degrees).and_then(|(ra, dec)| J2000::new(ra, dec).ok());
    html! {
        p.hint {
            (capitalized(frame.purpose)) ", " (frame.exposure_seconds) " s"
            @if let Some(filter) = &frame.filter { " in " bdi { (filter) } }
            ", at " (time_of_day(frame.taken_utc))
        }
        dl.facts.pairs {
            (fact("Stars", frame.star_count))
            (fact("HFR", known(frame.hfr.map(|hfr| format!("{hfr:.2} px")))))
            (fact("Eccentricity", known(frame.eccentricity.map(|eccentricity| format!("{eccentricity:.2}")))))
            (fact("Background", format!("{:.0}", frame.background)))
            @if let Some(scale) = frame.arcseconds_per_pixel { (fact("Scale", format!("{scale:.2}″/px"))) }
            @if let Some(rotation) = frame.rotation_degrees { (fact("Rotation", format!("{rotation:.1}°"))) }
        }
        @if let Some(position) = position { dl.facts { (fact("Solved", clauses(&position.to_string()))) } }
        @if let Some(cause) = &frame.unsolved_because { p.warn { "Not solved: " (cause) "." } }
    }
}

fn focus(run: &AutofocusView, travel: Option<[i32; 2]>, has_camera: bool) -> Markup {
    let content = html! {
        p.state { (known(run.position)) }
        @if has_camera {
            #run.stack {
                (focus_chart::chart(run))
                p class=(if run.state == AutofocusState::Failed { "warn" } else { "hint" }) { (run.message) }
            }
            (action_form("run_autofocus", html! { (refusal_slot()) button.primary { "Run autofocus" } }))
        }
        @if let (Some(position), Some(travel)) = (run.position, travel) { (moves(position, travel)) }
    };
    panel("focus", "Focus", content)
}

pub(super) fn moves(position: i32, [lowest, highest]: [i32; 2]) -> Markup {
    let nudges = html! {
        .buttons.small {
            @for steps in NUDGES {
                button data-json=(json!({ "position": position.saturating_add(steps).max(lowest).min(highest) })) {
                    (format!("{steps:+}").replace('-', "−"))
                }
            }
        }
    };
    let go_to = html! {
        .stack.inline {
            label { "Position, " (lowest) " to " (highest) input name="position" type="number" min=(lowest) max=(highest) required; }
            button { "Move" }
        }
        (refusal_slot())
    };
    html! {
        #nudges { (action_form("move_focuser", nudges)) }
        #go-to { (action_form("move_focuser", go_to)) }
    }
}
