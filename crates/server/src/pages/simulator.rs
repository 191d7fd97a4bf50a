//! On a simulated rig, a way to make things go wrong and watch what follows.

use maud::{Markup, html};
use serde_json::json;
use sim::{SimFault, Truth};
use trust::{Equipment, capitalized};

use super::choices::{in_words, switch, variants};
use super::parts::fact;
use crate::App;

const ROUTE: &str = "/api/sim/faults";
const FIRST: [(SimFault, &str, &str); 5] = [
    (SimFault::Rain, "Make it rain", "Guardian parks and closes up, with or without a run."),
    (SimFault::Cloud, "Bring cloud", "A run pauses, and resumes once the sky has stayed clear."),
    (SimFault::GuideStarLost, "Lose the guide star", "A guided run pauses until the star is back."),
    (SimFault::GuiderHang, "Hang the guider", "During a guided run, Guardian wants to restart it."),
    (SimFault::FocusDrift, "Drift the focus", "A run's stars swell until it is focused again."),
];
/// These are over at once, so there is nothing to switch off.
const MOMENTARY: [SimFault; 3] = [SimFault::TrackingStops, SimFault::Knock, SimFault::HandController];

pub(super) fn panel(app: &App) -> Markup {
    let Some(truth) = app.simulator.as_ref().map(sim::Simulator::truth) else { return html! {} };
    let toggle = |fault, label: &str, meaning: &str| {
        let on = truth.faults.contains(&fault);
        switch(label, meaning, on, json!({ "fault": fault, "on": !on }))
    };
    let others = variants::<SimFault>()
        .into_iter()
        .filter(|(fault, _)| FIRST.iter().all(|(first, ..)| first != fault));
    html! {
        details #simulator.panel {
            summary { "Simulator: make it rain, and more" }
            .stack {
                form method="post" action=(ROUTE) { @for (fault, label, meaning) in FIRST { (toggle(fault, label, meaning)) } }
                (state(app, &truth))
                details #more-faults {
                    summary { "More faults" }
                    form method="post" action=(ROUTE) {
                        @for (fault, name) in others {
                            @if MOMENTARY.contains(&fault) {
                                button data-json=(json!({ "fault": fault, "on": true })) { (in_words(&name)) ", once" }
                            } @else { (toggle(fault, &in_words(&name), "")) }
                        }
                    }
                }
            }
        }
    }
}

/// Beside the switches, as on a phone the rest of the page is out of sight.
fn state(app: &App, truth: &Truth) -> Markup {
    let motions = [(truth.slewing, "Slewing"), (truth.parked, "Parked"), (truth.tracking, "Tracking")];
    let mount = motions.into_iter().find_map(|(holds, word)| holds.then_some(word)).unwrap_or("Stopped");
    let seen: Vec<_> = app.rig.incidents().iter().map(|incident| incident.kind.label()).collect();
    html! {
        dl #truth.facts {
            (fact("Guardian sees", if seen.is_empty() { "Nothing wrong".into() } else { capitalized(&seen.join(", ")) }))
            (fact("The mount is", mount))
            @if app.rig.is_fitted(Equipment::Cover) { (fact("The cover is", capitalized(truth.cover))) }
            @if app.rig.is_fitted(Equipment::Roof) { (fact("The roof is", capitalized(truth.roof))) }
        }
    }
}
