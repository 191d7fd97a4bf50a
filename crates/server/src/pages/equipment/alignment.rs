//! The polar alignment page, made to be read at arm's length from the bolts.

use axum::extract::State;
use maud::{Markup, html};
use rig::views::Stage;
use serde_json::json;

use crate::pages::layout::{self, Page};
use crate::pages::parts::{action_form, refusal_slot};
use crate::{App, Shared};

pub(in crate::pages) const PATH: &str = "/equipment/polar-alignment";
/// Closer than this, a bolt is as right as it can be measured.
const RIGHT_ARCMINUTES: f64 = 0.5;
const GOOD_ARCMINUTES: f64 = 2.0;

pub(in crate::pages) async fn show(State(app): State<Shared>) -> Page {
    let alignment = app.rig.polar_alignment();
    let is_running = alignment.as_ref().is_some_and(|alignment| alignment.state == Stage::Running);
    // The owner stands behind the mount, facing the pole.
    let [east, west] = match app.rig.settings().site.latitude().is_sign_negative() {
        false => [("→", "Turn right, to the east"), ("←", "Turn left, to the west")],
        true => [("←", "Turn left, to the east"), ("→", "Turn right, to the west")],
    };
    let content = html! {
        h1 { "Polar alignment" }
        @if let Some(alignment) = &alignment {
            @let is_live = is_running && alignment.unsolved_because.is_none();
            section #readout.panel {
                p.warn[alignment.state == Stage::Failed] role="status" { (alignment.message) }
                @if let (Some(error), Some(up), Some(eastward)) = (alignment.error_arcminutes, alignment.raise_arcminutes, alignment.turn_east_arcminutes) {
                    #figures.stack.old[!is_live] {
                        p.total.good[error <= GOOD_ARCMINUTES] { (angle(error)) " " span.hint { "from the pole" } }
                        @if is_running {
                            (bolt("altitude", "Altitude", up, [("↑", "Raise the axis"), ("↓", "Lower the axis")]))
                            (bolt("azimuth", "Azimuth", eastward, [east, west]))
                        }
                    }
                    @if is_running {
                        @if let Some(cause) = &alignment.unsolved_because {
                            p.warn { "These figures are old, as the last frame gave none: " (cause) ". Hold still for a moment." }
                        }
                        p.hint { "Left and right are as you stand behind the mount and face the pole. Wait for a new frame after each turn." }
                    }
                }
                @if is_running {
                    (action_form("stop_polar_alignment", html! { button.primary { @if alignment.error_arcminutes.is_some() { "Done" } @else { "Cancel" } } }))
                }
            }
        }
        @if !is_running { (start(alignment.is_some())) }
        (simulated_bolts(&app))
    };
    layout::page(&app, &super::SECTION, "Polar alignment", content).await
}

/// `ways` are an arrow and its words, for a turn above zero and for one below.
fn bolt(id: &str, name: &str, arcminutes: f64, [plus, minus]: [(&str, &str); 2]) -> Markup {
    let is_right = arcminutes.abs() < RIGHT_ARCMINUTES;
    let (arrow, words) = if is_right {
        ("✓", "Leave it")
    } else if arcminutes > 0.0 {
        plus
    } else {
        minus
    };
    html! {
        .bolt.good[is_right] id=(id) {
            span.arrow aria-hidden="true" { (arrow) }
            span { span.hint { (name) } strong { (words) } }
            span.amount { (angle(arcminutes.abs())) }
        }
    }
}

fn angle(arcminutes: f64) -> String {
    if arcminutes < 60.0 { format!("{arcminutes:.1}′") } else { format!("{:.2}°", arcminutes / 60.0) }
}

fn start(is_again: bool) -> Markup {
    let form = html! {
        p {
            "Aim the mount at the pole by eye, focus, and unpark. "
            strong { "The mount will slew three times" }
            ", and solve a frame after each. Then it only tracks, while you turn its bolts. The pole need not be in view."
        }
        p.hint { "Clear the mount's pointing model or sync points first. After a large turn, measure again." }
        details #where {
            summary { "Where to look" }
            .stack {
                label { "Side of the meridian" select name="side" {
                    option value="" { "Either" } option value="east" { "East" } option value="west" { "West" }
                } }
                label { "Declination, degrees" input name="dec_degrees" type="number" min="-80" max="80" step="any" placeholder="The best in view"; }
            }
        }
        (refusal_slot())
        button.primary { @if is_again { "Measure again" } @else { "Start" } }
    };
    html! { section #start.panel { (action_form("start_polar_alignment", form)) } }
}

fn simulated_bolts(app: &App) -> Markup {
    let Some(truth) = app.simulator.as_ref().map(sim::Simulator::truth) else { return html! {} };
    html! {
        form #bolts.panel method="post" action="/api/sim/bolts" {
            h2 { "The simulator's bolts" }
            p.hint { "Its axis is truly " (angle(truth.polar_error_arcminutes)) " from the pole." }
            @for arcminutes in [10, 1] {
                .buttons.levels {
                    @for (label, up, east) in [("Up", 1, 0), ("Down", -1, 0), ("East", 0, 1), ("West", 0, -1)] {
                        button data-json=(json!({ "up_arcminutes": up * arcminutes, "east_arcminutes": east * arcminutes })) { (label) " " (arcminutes) "′" }
                    }
                }
            }
        }
    }
}
