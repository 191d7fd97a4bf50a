//! One agent's page. What it says that the agent can do comes from the gate itself.

use std::time::Duration;

use axum::extract::{Path, State};
use axum::response::Redirect;
use maud::{Markup, html};
use reach::oauth::Connection;
use rig::{Activity, AgentId, AgentView, Status};
use serde_json::json;
use trust::{
    Grant, Level, MOTIONS_PER_HOUR, Switch, Tier, Tool, Verdict, abilities, capitalized, judge, spoken,
};

use super::agents::last_call;
use super::choices::{dial, patch_form};
use super::layout::{self, Page};
use super::parts::{date_and_time, fact, known, panel, quoted};
use super::settings::SECTION;
use crate::Shared;

const LEVELS: [(Level, &str); 3] = [
    (Level::Watch, "Reads the rig, and changes nothing."),
    (Level::Ask, "Each move waits for your approval."),
    (Level::Autopilot, "Moves the mount by itself, and tells you."),
];

pub(super) async fn show(State(app): State<Shared>, Path(id): Path<AgentId>) -> Result<Page, Redirect> {
    let (agent, calls) = app.rig.agent(&id).map_err(|_| Redirect::to(SECTION.path))?;
    let (grant, halted) = (Grant { level: agent.trust, switches: agent.switches }, app.rig.status().halted);
    let route = format!("/api/agents/{}", agent.id.0);
    let content = html! {
        div {
            p.hint { a href=(SECTION.path) { "Settings → Agents" } }
            h1 { bdi { (agent.name) } }
            p.hint { (last_call(&agent)) }
        }
        .columns {
            div {
                (panel("trust", "Trust", html! {
                    (patch_form(&route, dial("trust", LEVELS, grant.level)))
                    p #abilities role="status" { (abilities(&agent.name, grant, halted)) }
                }))
                (panel("motion", "Motion", motion(&agent, grant, halted)))
                (panel("switches", "Switches", patch_form(&route, switches(grant))))
                @if let Some(connection) = app.connectors.connection_of(&id) { (panel("connection", "Connection", oauth(&connection))) }
                (revocation(&route))
            }
            div { (panel("calls", "Recent activity", activity(&agent, &calls))) }
        }
    };
    Ok(layout::page(&app, &SECTION, &agent.name, content).await)
}

fn motion(agent: &AgentView, grant: Grant, halted: bool) -> Markup {
    let standing = |tool| match judge(grant, tool, halted) {
        Verdict::Refuse(_) => html! { span.tag { "Off" } },
        Verdict::Ask(_) => html! { span.tag.good { "Asks you" } },
        Verdict::Run => html! { span.tag.warn { "Runs by itself" } },
    };
    html! {
        dl.facts {
            @for &tool in Tool::ALL.iter().filter(|tool| tool.declaration().tier == Tier::Motion) {
                (fact(&capitalized(tool.declaration().verb), standing(tool)))
            }
        }
        p.hint { (agent.motions_left_this_hour) " of " (MOTIONS_PER_HOUR) " motions left this hour." }
        @if let Some(seconds) = agent.motion_refused_for_seconds {
            p.warn { "You denied its last request, so its motion is refused for " (spoken(Duration::from_secs(seconds))) " more." }
        }
    }
}

/// Only the switches that some tool answers to, each with what those tools do.
fn switches_in_use() -> Vec<(Switch, Vec<&'static str>)> {
    let mut groups: Vec<(Switch, Vec<_>)> = Vec::new();
    for declared in Tool::ALL.iter().map(|tool| tool.declaration()) {
        let Some(switch) = declared.switch else { continue };
        match groups.iter_mut().find(|(known, _)| *known == switch) {
            Some((_, verbs)) => verbs.push(declared.verb),
            None => groups.push((switch, vec![declared.verb])),
        }
    }
    groups
}

fn switches(grant: Grant) -> Markup {
    let idle = grant.level == Level::Watch;
    html! {
        @for (switch, verbs) in switches_in_use() {
            @let (name, on) = (<&str>::from(switch), grant.switches.is_on(switch));
            button.choice.dimmed[idle] role="switch" aria-checked=(on) data-json=(json!({ "switches": { name: !on } })) {
                span { strong { (switch.label()) } span.hint { (capitalized(&verbs.join(", "))) "." } }
            }
        }
        @if idle { p.hint { "Switches do nothing at " (Level::Watch.label()) ", and keep their values for later." } }
    }
}

fn activity(agent: &AgentView, calls: &[Activity]) -> Markup {
    html! {
        @if calls.is_empty() { p.hint { "Its calls appear here, readings included." } }
        ul.rows {
            @for call in calls {
                li {
                    p.spread {
                        span { code { (call.tool) } @if call.calls > 1 { span.hint { " × " (call.calls) } } }
                        span.tag.warn[matches!(call.status, Status::Refused | Status::Waiting)] {
                            (capitalized(call.status.into()))
                        }
                    }
                    @if let Some(message) = &call.message { p { (message) } }
                    @if let Some(reason) = &call.reason { (quoted(Some(&agent.name), reason)) }
                    p.hint { (date_and_time(call.time)) }
                }
            }
        }
    }
}

fn oauth(connection: &Connection) -> Markup {
    html! {
        dl.facts {
            (fact("By OAuth, through", known(connection.returns_to())))
            (fact("To", &connection.resource))
            @if let Some(time) = connection.renewed() { (fact("Last renewed", date_and_time(time))) }
        }
        @if connection.renewed().is_none() { p.warn { "It has not finished connecting. If it does not, revoke it and start again." } }
    }
}

fn revocation(route: &str) -> Markup {
    html! {
        details #revoke.panel {
            summary { "Revoke this agent…" }
            form method="post" action=(route) data-method="DELETE" data-then=(SECTION.path) {
                p { "Its key or connection stops working for good. A waiting request is withdrawn, and a slew that it began is halted." }
                button.danger { "Revoke its key" }
            }
        }
    }
}
