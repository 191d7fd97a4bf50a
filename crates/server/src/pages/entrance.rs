//! The two pages that are open to anyone, so they say nothing about the rig.

use axum::extract::State;
use axum::response::Redirect;
use maud::{Markup, html};

use super::assets;
use super::layout::{Page, document};
use super::parts::refusal_slot;
use crate::Shared;

pub(super) async fn claim(State(app): State<Shared>) -> Result<Page, Redirect> {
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
    Ok(entrance("Claim this rig", "/api/claim", fields, html! {}))
}

pub(super) async fn sign_in(State(app): State<Shared>) -> Result<Page, Redirect> {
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
    Ok(entrance("Sign in", "/api/login", fields, help))
}

fn entrance(title: &str, route: &str, fields: Markup, help: Markup) -> Page {
    let body = html! {
        main.entrance {
            h1 { img src=(assets::address("icon.svg")) alt="" width="40" height="40"; "Nightwarden" }
            // Posted, so that the password stays out of the address even if the script never loads.
            form.panel method="post" action=(route) data-then="/" {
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
