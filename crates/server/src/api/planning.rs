//! Planning a night, and reporting on one.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use jiff::civil::Date;
use rig::views::{NightReport, SequenceView, night_argument};
use rig::{DraftError, DraftSummary, DraftView, LibraryError, Rehearsal, Suggestions};
use serde::Serialize;
use serde_json::{Map, Value};
use trust::{Arguments, Code, Refusal, Tool};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Query;
use crate::problem::Problem;
use crate::{Shared, aside};

/// The same arguments as the tool takes.
type Asked = Query<Map<String, Value>>;

#[derive(Serialize, ToSchema)]
struct WaitingDrafts {
    /// Newest first.
    drafts: Vec<DraftSummary>,
}

impl From<DraftError> for Problem {
    fn from(error: DraftError) -> Self {
        match error {
            DraftError::NoSuchDraft => Self::not_found(error),
            DraftError::Saved | DraftError::Discarded => Self::new(StatusCode::CONFLICT, error),
            DraftError::Library(error) => error.into(),
        }
    }
}

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(suggestions))
        .routes(routes!(rehearsal))
        .routes(routes!(report))
        .routes(routes!(drafts))
        .routes(routes!(draft, discard_draft))
        .routes(routes!(draft_rehearsal))
        .routes(routes!(save_draft))
}

/// The best targets for this rig, tonight or on a later night.
#[utoipa::path(get, path = "/api/suggestions",
    params(("limit" = Option<u32>, Query), ("kind" = Option<String>, Query), ("night" = Option<String>, Query),
        ("narrowband" = Option<bool>, Query), ("field_width_degrees" = Option<f64>, Query)),
    responses((status = OK, body = Suggestions), (status = "4XX", body = Problem)))]
async fn suggestions(State(app): State<Shared>, asked: Asked) -> Result<Json<Suggestions>, Problem> {
    let tool = Tool::SuggestTargets;
    app.rig.suggestions(&arguments(tool, asked)?).await.map(Json).map_err(refused(tool))
}

/// The sequence, run on a simulated twin of the rig. The same answer is given for two minutes.
#[utoipa::path(get, path = "/api/sequences/{id}/rehearsal",
    params(("id" = String, Path), ("night" = Option<String>, Query)),
    responses((status = OK, body = Rehearsal), (status = "4XX", body = Problem)))]
async fn rehearsal(
    State(app): State<Shared>,
    Path(id): Path<String>,
    asked: Asked,
) -> Result<Json<Rehearsal>, Problem> {
    let tool = Tool::RehearseSequence;
    let night = night(tool, asked)?;
    let rehearsed = app.rig.rehearsal(&id, night).await;
    rehearsed
        .ok_or_else(|| Problem::not_found(LibraryError::NoSuchSequence))?
        .map(Json)
        .map_err(refused(tool))
}

/// The report of a night: the latest that had a run, unless one is named.
#[utoipa::path(get, path = "/api/report", params(("night" = Option<String>, Query)),
    responses((status = OK, body = NightReport), (status = "4XX", body = Problem)))]
async fn report(State(app): State<Shared>, asked: Asked) -> Result<Json<NightReport>, Problem> {
    let night = night(Tool::GetNightReport, asked)?;
    Ok(Json(app.rig.night_report(night).await?))
}

/// The agents' drafts that wait for an answer.
#[utoipa::path(get, path = "/api/drafts", responses((status = OK, body = WaitingDrafts)))]
async fn drafts(State(app): State<Shared>) -> Json<WaitingDrafts> {
    Json(WaitingDrafts { drafts: app.rig.waiting_drafts() })
}

/// A draft, what stands in its way, and what a run of it would do. Its sequence never changes.
#[utoipa::path(get, path = "/api/drafts/{id}", params(("id" = String, Path)),
    responses((status = OK, body = DraftView), (status = "4XX", body = Problem)))]
async fn draft(State(app): State<Shared>, Path(id): Path<String>) -> Result<Json<DraftView>, Problem> {
    Ok(Json(aside(&app, move |app| app.rig.draft(&id)).await?.ok_or(DraftError::NoSuchDraft)?))
}

/// The draft, run on a simulated twin of the rig.
#[utoipa::path(get, path = "/api/drafts/{id}/rehearsal",
    params(("id" = String, Path), ("night" = Option<String>, Query)),
    responses((status = OK, body = Rehearsal), (status = "4XX", body = Problem)))]
async fn draft_rehearsal(
    State(app): State<Shared>,
    Path(id): Path<String>,
    asked: Asked,
) -> Result<Json<Rehearsal>, Problem> {
    let tool = Tool::RehearseSequence;
    let night = night(tool, asked)?;
    app.rig.draft_rehearsal(&id, night).await.ok_or(DraftError::NoSuchDraft)?.map(Json).map_err(refused(tool))
}

/// Save a draft to the Library as a new sequence. A name that is taken gains a number.
#[utoipa::path(post, path = "/api/drafts/{id}/save", params(("id" = String, Path)),
    responses((status = OK, body = SequenceView), (status = "4XX", body = Problem)))]
async fn save_draft(
    State(app): State<Shared>,
    Path(id): Path<String>,
) -> Result<Json<SequenceView>, Problem> {
    super::sequences::view(&app, app.rig.save_draft(&id).await?).await.map(Json)
}

/// Discard a draft. Its agent can see that it was discarded.
#[utoipa::path(delete, path = "/api/drafts/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
async fn discard_draft(State(app): State<Shared>, Path(id): Path<String>) -> Result<StatusCode, Problem> {
    app.rig.discard_draft(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn night(tool: Tool, asked: Asked) -> Result<Option<Date>, Problem> {
    night_argument(&arguments(tool, asked)?).map_err(refused(tool))
}

fn arguments(tool: Tool, Query(given): Asked) -> Result<Arguments, Problem> {
    let arguments = Arguments::from(given);
    arguments.check_names(tool).map(|()| arguments).map_err(refused(tool))
}

fn refused(tool: Tool) -> impl Fn(Refusal) -> Problem {
    move |refusal| {
        let is_ours = matches!(refusal.code(), Code::Busy | Code::Unavailable);
        let status = if is_ours { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::BAD_REQUEST };
        Problem::new(status, refusal.sentence("The rig", tool.declaration().verb))
    }
}
