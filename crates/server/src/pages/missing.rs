//! An address that leads nowhere.

use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use maud::html;

use super::layout::{self, Page, Section};
use crate::Shared;
use crate::problem::Problem;

const NOTHING_HERE: &str = "There is nothing at this address.";
const NOWHERE: Section = Section { label: "Not found", path: "", icon: "" };

pub(crate) async fn show(
    State(app): State<Shared>,
    method: Method,
    uri: Uri,
) -> Result<(StatusCode, Page), Problem> {
    // Assets are open to anyone, and a page shows the rig.
    if !method.is_safe() || ["/api/", "/assets/"].iter().any(|folder| uri.path().starts_with(folder)) {
        return Err(Problem::not_found(NOTHING_HERE));
    }
    let content =
        html! { h1 { (NOWHERE.label) } p { (NOTHING_HERE) } a.button href="/" { "Go to the Rig page" } };
    Ok((StatusCode::NOT_FOUND, layout::page(&app, &NOWHERE, NOWHERE.label, content).await))
}
