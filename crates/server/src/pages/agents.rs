//! Settings → Agents: the list, and adding one.

use axum::Extension;
use axum::extract::State;
use maud::{Markup, html};
use reach::Origin;
use rig::AgentView;
use trust::Level;

use super::layout::Page;
use super::parts::{date_and_time, panel, refusal_slot};
use super::settings::{self, SECTION};
use crate::Shared;

/// A client, where its snippet goes, and the snippet. The script fills in `$KEY`. The
/// agent's name is left out, as no one way of escaping it suits every shell and file.
const SNIPPETS: [(&str, &str, &str); 5] = [
    (
        "Claude Code",
        "Run this in a terminal.",
        r#"claude mcp add --transport http --scope user nightwarden "$URL" --header "Authorization: Bearer $KEY""#,
    ),
    (
        "Claude Desktop",
        "Install nightwarden on that computer too. Merge this into claude_desktop_config.json, with the program's full path as the command.",
        r#"{
  "mcpServers": {
    "nightwarden": {
      "command": "nightwarden",
      "args": ["bridge", "--url", "$URL"],
      "env": { "NIGHTWARDEN_KEY": "$KEY" }
    }
  }
}"#,
    ),
    (
        "Cursor",
        "Merge this into ~/.cursor/mcp.json.",
        r#"{
  "mcpServers": {
    "nightwarden": {
      "url": "$URL",
      "headers": { "Authorization": "Bearer $KEY" }
    }
  }
}"#,
    ),
    (
        "Codex",
        "Add this to ~/.codex/config.toml.",
        r#"[mcp_servers.nightwarden]
url = "$URL"
http_headers = { "Authorization" = "Bearer $KEY" }"#,
    ),
    (
        "Gemini CLI",
        "Run this in a terminal.",
        r#"gemini mcp add --transport http --scope user --header "Authorization: Bearer $KEY" nightwarden "$URL""#,
    ),
];

pub(super) async fn show(State(app): State<Shared>, Extension(here): Extension<Origin>) -> Page {
    let origin = app.public_url.as_ref().unwrap_or(&here);
    let agents = app.rig.agents();
    let content = html! {
        (new_key(origin))
        #agents.panel {
            @if agents.is_empty() { p.hint { "No agent has a key yet. Add one to let an AI assistant see the rig." } }
            @else { ul.rows { @for agent in &agents { (row(agent)) } } }
        }
        (panel("add", "Add an agent", html! {
            form #add-agent method="post" action="/api/agents" {
                label { "Name" input name="name" required autocomplete="off" placeholder="Claude on the laptop"; }
                p.hint { "It starts at " (Level::default().label()) ". The name appears on its cards and in the journal." }
                (refusal_slot())
                button.primary { "Add agent" }
            }
        }))
        (hosted_connector(origin))
        (skill())
        form method="post" action="/api/logout" data-then="/sign-in" { button { "Sign out" } }
    };
    settings::page(&app, "Agents", content).await
}

fn row(agent: &AgentView) -> Markup {
    html! {
        li id={ "agent-" (agent.id.0) } {
            a.row-link href={ (SECTION.path) "/" (agent.id.0) } {
                span.spread { strong { bdi { (agent.name) } } span.tag { (agent.trust.label()) } }
                span.hint { (last_call(agent)) }
            }
        }
    }
}

pub(super) fn last_call(agent: &AgentView) -> Markup {
    html! {
        @if let Some(time) = agent.last_call_utc { "Last call " (date_and_time(time)) }
        @else { "No call since the rig started" }
    }
}

/// Filled in by the script, as the key is only ever in the answer to adding the agent.
fn new_key(origin: &Origin) -> Markup {
    html! {
        section #new-key.panel hidden tabindex="-1" data-keep {
            h2 { "The key for " bdi #new-name {} }
            p.warn { "Copy it now. The rig keeps only its hash, and cannot show it again." }
            (copyable("the key", "$KEY"))
            @if origin.is_loopback() {
                p.hint { "These snippets use this page's address, which works only on the rig's own computer." }
            }
            div {
                @for (index, (client, place, snippet)) in SNIPPETS.into_iter().enumerate() {
                    details name="client" open[index == 0] {
                        summary { (client) }
                        .stack { p.hint { (place) } (copyable(&format!("the snippet for {client}"), &snippet.replace("$URL", &origin.mcp_url()))) }
                    }
                }
            }
            a #new-agent.button.primary href=(SECTION.path) { "Set its trust" }
        }
    }
}

fn hosted_connector(origin: &Origin) -> Markup {
    html! {
        details #hosted.panel {
            summary { "Connect claude.ai or ChatGPT" }
            .stack {
                @if origin.is_https() {
                    p { "In its settings, add a custom connector with this URL and OAuth. It needs no key, client id or secret." }
                    (copyable("the connector's URL", &origin.mcp_url()))
                    p.hint {
                        "It sends you here to allow it, and starts at " (Level::default().label()) ". "
                        "It calls from the internet, so the address must be reachable from there."
                    }
                } @else {
                    p { "They call from the internet, so the rig needs a public HTTPS address first." }
                    p.hint {
                        "Give it one with Tailscale Funnel, a proxy or certificate files, and set " code { "public_url" }
                        " in the configuration. The manual's page on remote access has a recipe for each."
                    }
                }
            }
        }
    }
}

fn skill() -> Markup {
    html! {
        details #skill.panel {
            summary { "Download the agent skill" }
            .stack {
                p { "It teaches an assistant how to operate the rig. It holds no key, and grants nothing." }
                .buttons {
                    a.button href="/api/skill/nightwarden.zip" download { "Zip to upload" }
                    a.button href="/api/skill/SKILL.md" download { "SKILL.md" }
                }
            }
        }
    }
}

fn copyable(what: &str, template: &str) -> Markup {
    html! {
        .copyable { pre data-template=(template) { (template) } button data-copy aria-label={ "Copy " (what) } { "Copy" } }
    }
}
