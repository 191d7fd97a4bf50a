//! Setting the rig up, and checking it.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use rig::{Kind, RunState};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::Body;
use crate::problem::Problem;
use crate::setup::{Answers, Check, Proposal, Search, Setback, Verdict};
use crate::{App, Shared, aside};

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(show, save))
        .routes(routes!(preview))
        .routes(routes!(search))
        .routes(routes!(doctor))
}

#[derive(Serialize, ToSchema)]
struct SavedSetup {
    message: &'static str,
    summary: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct Checkup {
    /// No check failed.
    ok: bool,
    checks: Vec<Check>,
}

/// The configuration as it stands, with what the last search found.
#[utoipa::path(get, path = "/api/setup", operation_id = "show_setup",
    responses((status = OK, body = Proposal), (status = "4XX", body = Problem)))]
async fn show(app: State<Shared>) -> Result<Json<Proposal>, Problem> {
    preview(app, Body(Answers::default())).await
}

/// What these answers would save, and what they lack. It changes nothing.
#[utoipa::path(post, path = "/api/setup/preview", operation_id = "preview_setup", request_body = Answers,
    responses((status = OK, body = Proposal), (status = "4XX", body = Problem)))]
async fn preview(State(app): State<Shared>, Body(answers): Body<Answers>) -> Result<Json<Proposal>, Problem> {
    aside(&app, move |app| Ok(Json(app.setup()?.propose(&answers)?))).await?
}

/// Look for devices. It connects them, and moves nothing.
#[utoipa::path(post, path = "/api/setup/search", operation_id = "search_for_devices", request_body = Search,
    responses((status = OK, body = Proposal), (status = "4XX", body = Problem)))]
async fn search(app: State<Shared>, Body(search): Body<Search>) -> Result<Json<Proposal>, Problem> {
    let setup = app.setup()?;
    // A driver that is being connected may try each serial port, the mount's among them.
    check_at_rest(&app)?;
    setup.search(search).await?;
    show(app).await
}

/// Write the configuration, and restart the rig from it. Sign-ins are kept.
#[utoipa::path(put, path = "/api/setup", operation_id = "save_setup", request_body = Answers,
    responses((status = OK, body = SavedSetup), (status = "4XX", body = Problem)))]
async fn save(State(app): State<Shared>, Body(answers): Body<Answers>) -> Result<Json<SavedSetup>, Problem> {
    let setup = app.setup()?;
    check_at_rest(&app)?;
    let summary = aside(&app, move |app| Ok::<_, Problem>(app.setup()?.save(&answers)?)).await??;
    let entry = format!("The owner saved the rig's set-up, and it restarts. {}", summary.join(" "));
    // The file has changed by now, so the rig follows it even if the journal cannot be written.
    if let Err(error) = app.account.note(Kind::Rig, &entry).await {
        tracing::warn!("The new set-up could not be journalled: {error}");
    }
    setup.restart();
    Ok(Json(SavedSetup { message: "Saved. The rig is restarting.", summary }))
}

/// Check the devices, clocks, site, disk, solver and weather. It changes nothing.
#[utoipa::path(get, path = "/api/doctor", responses((status = OK, body = Checkup), (status = "4XX", body = Problem)))]
async fn doctor(State(app): State<Shared>) -> Result<Json<Checkup>, Problem> {
    let checks = app.setup()?.check().await;
    Ok(Json(Checkup { ok: checks.iter().all(|check| check.status != Verdict::Failed), checks }))
}

/// A mount that does not answer is no obstacle, as that is what set-up is there to mend.
fn check_at_rest(app: &App) -> Result<(), Problem> {
    let status = app.rig.status();
    let is_moving = |part: &Option<rig::views::Setting>| {
        part.as_ref().is_some_and(|part| part.state.as_deref() == Some(devices::Shutter::Moving.name()))
    };
    let obstacles = [
        (matches!(status.run, RunState::Running | RunState::Paused), "A run is going. Stop it first."),
        (
            !status.running.is_empty() || status.mount.busy || status.mount.slewing == Some(true),
            "The rig is in the middle of something. Let it finish first.",
        ),
        (
            is_moving(&status.cover) || is_moving(&status.roof),
            "The cover or roof is moving. Let it finish first.",
        ),
        (status.mount.tracking == Some(true), "The mount is tracking. Park it, or stop its tracking, first."),
    ];
    match obstacles.into_iter().find(|&(stands, _)| stands) {
        Some((_, message)) => Err(Problem::new(StatusCode::CONFLICT, message)),
        None => Ok(()),
    }
}

impl From<Setback> for Problem {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::BadAnswer(_) => Self::bad_request(setback),
            Setback::NotNow(_) => Self::new(StatusCode::CONFLICT, setback),
        }
    }
}
