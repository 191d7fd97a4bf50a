//! The web app: pages rendered here, kept live by the scripts in `assets`, and changed only through
//! the owner API.
//!
//! A page is a file whose handler ends in [`layout::page`], a route below, and an entry in `SECTIONS`.

mod agent;
mod agents;
mod altitude_chart;
mod assets;
mod bell;
mod chart;
mod choices;
mod editor;
mod editor_templates;
mod entrance;
mod equipment;
mod focus_chart;
mod frames;
mod gear_panels;
mod guardian;
mod guardian_numbers;
mod guiding;
mod imaging;
mod incidents;
mod installable;
mod journal;
mod layout;
mod library;
pub(crate) mod missing;
mod notifications;
mod parts;
mod planning;
mod reach;
mod requests;
mod rig_page;
mod routine_editor;
mod routines;
mod rules;
mod run;
mod run_charts;
mod settings;
mod setup;
mod simulator;
mod sky_map;

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use crate::Shared;

const SECTIONS: &[layout::Section] = &[
    rig_page::SECTION,
    run::SECTION,
    library::SECTION,
    imaging::SECTION,
    equipment::SECTION,
    journal::SECTION,
    settings::SECTION,
];

pub(crate) fn routes() -> Router<Shared> {
    Router::new()
        .route(rig_page::SECTION.path, get(rig_page::show))
        .route(run::SECTION.path, get(run::show))
        .route(library::SECTION.path, get(library::show))
        .route("/library/new", get(editor::blank))
        .route("/library/altitude", get(altitude_chart::show))
        .route("/library/{id}", get(editor::show))
        .route(imaging::SECTION.path, get(imaging::show))
        .route(frames::PATH, get(frames::list))
        .route("/frames/{night}/{number}", get(frames::show))
        .route(equipment::SECTION.path, get(equipment::show))
        .route(equipment::alignment::PATH, get(equipment::alignment::show))
        .route(journal::SECTION.path, get(journal::show))
        .route(settings::SECTION.path, get(agents::show))
        .route("/settings/agents/{id}", get(agent::show))
        .route(guardian::PATH, get(guardian::show))
        .route(routines::PATH, get(routines::show))
        .route("/settings/routines/new", get(routine_editor::blank))
        .route("/settings/routines/{id}", get(routine_editor::show))
        .route(rules::PATH, get(rules::show))
        .route(notifications::PATH, get(notifications::show))
        .route(installable::ROUTE, get(installable::serve))
        .route("/settings", get(async || Redirect::to(settings::SECTION.path)))
        .route("/claim", get(entrance::claim))
        .route("/sign-in", get(entrance::sign_in))
        .route("/assets/{version}/{name}", get(assets::serve))
        .merge(planning::routes())
        .merge(reach::routes())
        .merge(setup::routes())
}
