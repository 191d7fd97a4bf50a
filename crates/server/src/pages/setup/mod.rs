//! Setting the rig up, and checking it.

mod checks;
mod form;
mod phone;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use maud::html;

use super::layout::{Page, document};
use super::{assets, settings};
use crate::problem::Problem;
use crate::setup::{Answers, PAGE};
use crate::{Shared, aside};

pub(super) const TAB: (&str, &str) = ("Set-up", PAGE);

pub(super) fn routes() -> Router<Shared> {
    Router::new().route(PAGE, get(show))
}

async fn show(State(app): State<Shared>) -> Result<Page, Problem> {
    let setup = app.setup()?.clone();
    let proposing = setup.clone();
    let proposal = aside(&app, move |_| proposing.propose(&Answers::default())).await?;
    let form = match &proposal {
        Ok(proposal) => form::render(proposal),
        Err(setback) => html! { p.refusal { (setback) } },
    };
    if !setup.is_set_up() {
        // With no rig, there is nothing for the header to show or to halt.
        let body = html! {
            main {
                h1 { "Set up your rig" }
                p { "Switch the gear on and start its drivers. Nothing here moves it." }
                (form)
            }
        };
        return Ok(document(TAB.0, "setup.js", body));
    }
    let content = html! {
        (checks::render(&setup.check().await))
        @if let Some(address) = proposal.ok().and_then(|proposal| proposal.phone_address) { (phone::render(&address)) }
        (form)
        script type="module" src=(assets::address("setup.js")) {}
    };
    Ok(settings::page(&app, TAB.0, content).await)
}
