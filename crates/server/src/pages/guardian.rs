//! Settings → Guardian: what it sees, and what it and the built-in operator may do.

use std::time::Duration;

use axum::extract::State;
use maud::{Markup, html};
use rig::views::GuardianView;
use rig::{Card, Policy};
use serde_json::json;
use trust::{Doer, Equipment, Level, Permit, Playbook, PlaybookTier, Weighing, permit, spoken};

use super::choices::{dial, in_words, patch_form, switch, variants};
use super::layout::Page;
use super::parts::{action_form, confirmed, panel};
use super::{guardian_numbers, incidents, requests, settings};
use crate::Shared;

pub(super) const PATH: &str = "/settings/guardian";
pub(super) const ROUTE: &str = "/api/guardian";

const LEVELS: [(Level, &str); 3] = [
    (Level::Watch, "Says what it thinks is wrong, and runs nothing."),
    (Level::Ask, "Follows the tiers, but asks before it moves the mount."),
    (Level::Autopilot, "Runs every playbook by its tier."),
];

pub(super) async fn show(State(app): State<Shared>) -> Page {
    let (view, halted) = (app.rig.guardian(), app.rig.status().halted);
    let policy = &*view.policy;
    let content = html! {
        (incidents::open(&view.incidents, view.hold.as_deref()))
        #guardian.columns {
            div {
                (panel("now", "Right now", now(&view, &app.rig.waiting_requests())))
                (panel("watch", "Guardian", patch_form(ROUTE, switches(policy))))
                (panel("alerts", "Alerts", alerts(policy.muted)))
                (panel("operator", "Built-in operator", html! {
                    (patch_form(ROUTE, dial("operator", LEVELS, policy.operator)))
                    p #abilities role="status" { (abilities(policy, halted)) }
                }))
                @if !view.restartable.is_empty() { (panel("restarts", "Restart", restarts(&view.restartable))) }
            }
            div {
                (panel("playbooks", "Playbooks", patch_form(ROUTE, playbooks(policy))))
                (panel("thresholds", "Thresholds", guardian_numbers::thresholds(&policy.thresholds)))
                (panel("promotion", "How routines earn trust", guardian_numbers::promotion(policy.promotion)))
            }
        }
    };
    settings::page(&app, "Guardian", content).await
}

fn now(view: &GuardianView, waiting: &[Card]) -> Markup {
    let confirmations = waiting.iter().filter(|card| card.agent_id.is_none());
    html! {
        @if view.incidents.is_empty() { p #calm.state.good { "No incident is open" } }
        @if let Some(seconds) = view.manual_hold_seconds {
            p #manual-hold.warn {
                "You took manual control, so recovery stands back for " (spoken(Duration::from_secs(seconds)))
                " more. Protection and the mount's limits do not."
            }
        }
        ul #confirmations.rows { @for card in confirmations { (requests::row("confirmation", card)) } }
        p #would-wait.hint { (view.summary) }
    }
}

fn switches(policy: &Policy) -> Markup {
    let protection = "Parks and closes up for unsafe weather and at sunrise, without asking.";
    let night_mode = "During a run, pauses for cloud or a lost star and resumes when they pass.";
    html! {
        (switch("Protection", protection, policy.protection, json!({ "protection": !policy.protection })))
        @if !policy.protection { p #unprotected.refusal { "Nothing will park the telescope if it rains or the Sun rises." } }
        (switch("Night mode", night_mode, policy.night_mode, json!({ "night_mode": !policy.night_mode })))
    }
}

fn alerts(muted: bool) -> Markup {
    html! { (mute(muted)) p.hint { "Choose where they go under " a href=(super::notifications::PATH) { "Notifications" } "." } }
}

pub(super) fn mute(muted: bool) -> Markup {
    let meaning = "No notifications on any device, not even for requests. Cards and the bell still show.";
    patch_form(ROUTE, switch("Mute", meaning, muted, json!({ "muted": !muted })))
}

/// From the gate itself, so that it cannot say one thing while the operator does another.
fn abilities(policy: &Policy, halted: bool) -> String {
    let (mut runs, mut asks) = (Vec::new(), Vec::new());
    for &playbook in policy.tiers.keys() {
        let (tier, moves) = (policy.tier(playbook), playbook.moves_mount());
        let weighing = Weighing { playbook: Some((playbook, tier)), moves, halted, ..Weighing::default() };
        match permit(Doer::Operator(policy.operator), weighing) {
            Permit::Run { .. } => runs.push(playbook.wish()),
            Permit::Ask(_) => asks.push(playbook.wish()),
            Permit::Forbidden | Permit::Off => {}
        }
    }
    let by_itself = format!("By itself it may {}, within your rules.", runs.join(", "));
    match (runs.is_empty(), asks.is_empty()) {
        (true, true) => "It runs nothing by itself, not even an enabled routine.".into(),
        (true, false) => "It asks you before every playbook.".into(),
        (false, true) => by_itself,
        (false, false) => format!("{by_itself} It must ask to {}.", asks.join(", ")),
    }
}

fn playbooks(policy: &Policy) -> Markup {
    html! {
        p.hint { "The built-in operator follows these tiers. Night mode follows those of Restart PHD2 and Reacquire target." }
        ul.rows {
            @for (playbook, name) in variants::<Playbook>() {
                li id={ "playbook-" (name) } {
                    p.spread { strong { (in_words(&name)) } @if playbook.moves_mount() { span.tag.warn { "Moves the mount" } } }
                    p.hint { (playbook.effect()) "." @if playbook == Playbook::SafePark { " It is never silent." } }
                    .buttons.tiers role="group" aria-label=(in_words(&name)) {
                        @for (tier, _) in variants::<PlaybookTier>() {
                            @if (playbook, tier) != (Playbook::SafePark, PlaybookTier::Silent) {
                                button data-json=(json!({ "tiers": { &name: tier } })) aria-pressed=(tier == policy.tier(playbook)) { (tier.label()) }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn restarts(devices: &[Equipment]) -> Markup {
    html! {
        div {
            @for device in devices {
                @let label = format!("Restart the {}", device.label());
                (confirmed(&format!("restart-{}", device.name()), &label, action_form("restart", html! {
                    p { "This runs its restart command. Whatever it is doing is cut short." }
                    button.danger data-json=(json!({ "device": device })) { (label) }
                })))
            }
        }
    }
}
