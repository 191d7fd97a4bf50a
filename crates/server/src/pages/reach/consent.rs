//! Asks the owner whether to let an OAuth client in. Opening the page grants nothing.

use axum::Extension;
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use maud::{Markup, html};
use reach::Origin;
use reach::oauth::Authorization;
use trust::Level;

use crate::pages::layout::{Page, document};
use crate::pages::parts::{fact, refusal_slot};
use crate::{App, Shared};

/// With room for a number after it, in an agent's name.
const LONGEST_SUGGESTION: usize = 50;

pub(super) async fn show(
    State(app): State<Shared>,
    Extension(origin): Extension<Origin>,
    RawQuery(query): RawQuery,
) -> (StatusCode, Page) {
    let query = query.unwrap_or_default();
    let (status, title, content) = match app.connectors.read_request(&query, &origin).await {
        Ok(asked) => (StatusCode::OK, "Connect an agent?", question(&app, &asked, &query)),
        Err(problem) => (StatusCode::BAD_REQUEST, "This agent cannot connect", refusal(&problem.message)),
    };
    (status, document(title, "consent.js", html! { main.entrance { h1 { (title) } (content) } }))
}

fn question(app: &App, asked: &Authorization, query: &str) -> Markup {
    html! {
        form.panel method="post" action="/api/consent" {
            p { "A program asks to connect to " strong { (app.rig.settings().name) } "." }
            figure.quoted {
                figcaption { "What it calls itself, which nobody has checked" }
                blockquote dir="auto" { (asked.client.name.as_deref().unwrap_or("(It gave no name.)")) }
            }
            dl.facts {
                (fact("Access goes to", html! { strong #returns-to { (asked.returns_to()) } }))
                @if let Some(publisher) = &asked.client.publisher { (fact("Described by", publisher)) }
                (fact("Starts at", Level::default().label()))
            }
            @if asked.returns_to_loopback() {
                p.warn { "That is the computer you are using. Any program on it could be the one that asks." }
            }
            p.hint {
                "It can read the rig's state, location, pictures and journal, and change nothing until you turn its dial. "
                "Allow it only if you began connecting it yourself, just now."
            }
            input type="hidden" name="request" value=(query);
            label { "Its name on cards and in the journal" input name="name" required autocomplete="off" value=(free_name(app, asked)); }
            (refusal_slot())
            .buttons {
                a.button href=(asked.denial()) rel="noreferrer" { "Deny" }
                button.primary data-deliberate aria-disabled="true" { "Allow" }
            }
        }
    }
}

/// From the host, which the rig can vouch for, and never from the client's own words.
fn free_name(app: &App, asked: &Authorization) -> String {
    let stem = match asked.returns_to() {
        _ if asked.returns_to_loopback() => "Desktop app",
        host if host.len() > LONGEST_SUGGESTION => "Connector",
        host => host,
    };
    let taken: Vec<_> = app.rig.agents().iter().map(|agent| agent.name.to_lowercase()).collect();
    let mut names =
        (1..).map(|number| if number == 1 { stem.to_owned() } else { format!("{stem} {number}") });
    names.find(|name| !taken.contains(&name.to_lowercase())).unwrap_or_default()
}

fn refusal(cause: &str) -> Markup {
    html! {
        .panel {
            p.warn { (cause) }
            p.hint { "Nothing was granted. Start again from the program that sent you here." }
            a.button href="/" { "Go to the Rig page" }
        }
    }
}
