//! Planning a night, and reporting on one.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use rig::views::{NightReport, night_argument};
use rig::{LibraryError, Rehearsal, Suggestions};
use serde_json::{Map, Value};
use trust::{Arguments, Code, Refusal, Tool};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Query;
use crate::Shared;
use crate::problem::Problem;

/// The same arguments as the tool takes.
type Asked = Query<Map<String, Value>>;

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new().routes(routes!(suggestions)).routes(routes!(rehearsal)).routes(routes!(report))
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
    let night = night_argument(&arguments(tool, asked)?).map_err(refused(tool))?;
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
    let tool = Tool::GetNightReport;
    let night = night_argument(&arguments(tool, asked)?).map_err(refused(tool))?;
    Ok(Json(app.rig.night_report(night).await?))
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
