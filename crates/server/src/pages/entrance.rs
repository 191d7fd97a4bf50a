//! The two pages that are open to anyone, so they say nothing about the rig.

use axum::extract::State;
use axum::response::Redirect;
use maud::{Markup, html};
use serde::Deserialize;

use super::assets;
use super::layout::{Page, document};
use super::parts::refusal_slot;
use crate::Shared;
use crate::api::Query;
use crate::owner::is_open;

#[derive(Deserialize)]
pub(super) struct WayBack {
    #[serde(default)]
    next: String,
}

impl WayBack {
    /// Only a page of the rig's own. To a browser a backslash is a slash, and a tab is nothing.
    fn page(&self) -> &str {
        let path = self.next.split(['?', '#']).next().unwrap_or_default();
        let is_plain = path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-_".contains(&byte));
        let is_page =
            path.starts_with('/') && !path.starts_with("//") && !path.starts_with("/api/") && !is_open(path);
        if is_plain && is_page { &self.next } else { "/" }
    }
}

pub(super) async fn claim(State(app): State<Shared>, Query(way): Query<WayBack>) -> Result<Page, Redirect> {
    if app.account.is_claimed() {
        return Err(Redirect::to("/sign-in"));
    }
    let fields = html! {
        label {
            "Claim code"
            input name="code" required autocomplete="off" autocapitalize="none" spellcheck="false" autofocus;
        }
        p.hint { "The rig prints it when it starts, and keeps it in " code { "claim-code" } " in its data folder." }
        label { "New password" input #password name="password" type="password" required autocomplete="new-password"; }
        label { "The same again" input #again type="password" required autocomplete="new-password"; }
    };
    Ok(entrance("Claim this rig", "/api/claim", way.page(), fields, html! {}))
}

pub(super) async fn sign_in(State(app): State<Shared>, Query(way): Query<WayBack>) -> Result<Page, Redirect> {
    if !app.account.is_claimed() {
        return Err(Redirect::to("/claim"));
    }
    let fields = html! {
        label { "Password" input name="password" type="password" required autocomplete="current-password" autofocus; }
    };
    let help = html! {
        details {
            summary { "Forgotten the password?" }
            p.hint {
                "Create an empty file named " code { "reset-password" } " in the rig's data folder and restart the rig. "
                "It prints a new claim code and ends every sign-in. Agents and the journal are kept."
            }
        }
    };
    Ok(entrance("Sign in", "/api/login", way.page(), fields, help))
}

fn entrance(title: &str, route: &str, then: &str, fields: Markup, help: Markup) -> Page {
    let body = html! {
        main.entrance {
            h1 { img src=(assets::address("icon.svg")) alt="" width="40" height="40"; "Nightwarden" }
            // Posted, so that the password stays out of the address even if the script never loads.
            form.panel method="post" action=(route) data-then=(then) {
                h2 { (title) }
                (fields)
                (refusal_slot())
                button.primary { (title) }
            }
            (help)
        }
    };
    document(title, "entrance.js", body)
}
