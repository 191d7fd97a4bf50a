//! Settings → Rules: what is never allowed, and what is always asked.

use axum::extract::State;
use maud::{Markup, html};
use trust::{Equipment, Rule};

use super::layout::Page;
use super::parts::{panel, refusal_slot};
use super::settings;
use crate::Shared;

pub(super) const PATH: &str = "/settings/rules";

const EXAMPLES: [(&str, &str); 6] = [
    ("open_roof", "Opening the roof."),
    ("slew_to_target azimuth 90..180 altitude 0..35", "A slew low in the south-east."),
    ("any dec 80..90", "Anything that points near the pole."),
    (
        "any device mount time 23:00..05:00",
        "Any use of the mount late at night. It needs time_zone in the configuration.",
    ),
    ("restart device camera", "Restarting the camera."),
    ("set_filter filter Ha", "Changing to one filter. The filter comes last."),
];

pub(super) async fn show(State(app): State<Shared>) -> Page {
    let rules = &app.rig.policy().rules;
    let content = html! {
        p.hint { "Rules bind agents, routines and the built-in operator. None can block Halt, the mount's limits or Guardian's protection." }
        .columns {
            form #rules method="post" action="/api/rules" data-method="PUT" data-done="The rules are saved." autocomplete="off" {
                (list("never_allowed", "Never allowed", "Refused, with nothing sent.", &rules.never_allowed))
                (list("always_ask", "Always ask", "Waits for you, unless a routine at Zero-touch does it.", &rules.always_ask))
                (refusal_slot())
                button.primary { "Save rules" }
            }
            div { (panel("reference", "Writing a rule", reference())) }
        }
    };
    settings::page(&app, "Rules", content).await
}

fn list(name: &str, heading: &str, meaning: &str, rules: &[Rule]) -> Markup {
    let content = html! {
        p.hint { (meaning) " One rule per line." }
        textarea name=(name) aria-label=(heading) data-lines rows="5" spellcheck="false" autocapitalize="none" {
            (rules.iter().map(Rule::text).collect::<Vec<_>>().join("\n"))
        }
    };
    panel(name, heading, content)
}

fn reference() -> Markup {
    html! {
        p { "An action, or " code { "any" } ", then conditions that must all hold." }
        ul.rows { @for (rule, meaning) in EXAMPLES { li { code.example { (rule) } span.hint { (meaning) } } } }
        h3 { "Conditions" }
        p.hint {
            code { "altitude" } ", " code { "azimuth" } " and " code { "dec" } " take a range in degrees, " code { "ra" }
            " in hours and " code { "time" } " on the site's clock. A range may run through north, 0 h or midnight. "
            code { "filter" } " takes a name, and " code { "device" } " one of " (Equipment::names()) "."
        }
        h3 { "Actions" }
        p.hint { (Rule::actions().collect::<Vec<_>>().join(", ")) }
    }
}
