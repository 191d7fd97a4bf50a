//! Consent to a connector, the agent skill, and the signed-in devices.

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use reach::{Origin, skill};
use rig::AgentView;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::Body;
use crate::Shared;
use crate::owner::{Session, SignInView};
use crate::problem::Problem;

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(consent))
        .routes(routes!(skill_text))
        .routes(routes!(skill_zip))
        .routes(routes!(list_sign_ins, end_other_sign_ins))
        .routes(routes!(end_sign_in))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Consent {
    /// The query of the client's request to `/oauth/authorize`.
    request: String,
    /// For the new agent.
    name: String,
}

#[derive(Serialize, ToSchema)]
struct Consented {
    #[serde(flatten)]
    agent: AgentView,
    /// Takes the code to the client.
    redirect: String,
}

#[derive(Serialize, ToSchema)]
struct SignIns {
    /// This one first, and then the newest.
    sign_ins: Vec<SignInView>,
}

/// Let an OAuth client in, as a new agent at Watch only.
#[utoipa::path(post, path = "/api/consent", request_body = Consent,
    responses((status = OK, body = Consented), (status = "4XX", body = Problem)))]
async fn consent(
    State(app): State<Shared>,
    Extension(origin): Extension<Origin>,
    Body(consent): Body<Consent>,
) -> Result<Json<Consented>, Problem> {
    let asked = app.connectors.read_request(&consent.request, &origin).await?;
    let (agent, redirect) = app.connectors.consent(&asked, &consent.name).await?;
    Ok(Json(Consented { agent, redirect }))
}

/// The operator guide, as an agent skill.
#[utoipa::path(get, path = "/api/skill/SKILL.md",
    responses((status = OK, content_type = "text/markdown"), (status = "4XX", body = Problem)))]
async fn skill_text() -> impl IntoResponse {
    (
        [(header::CONTENT_TYPE, "text/markdown; charset=utf-8"), (header::CONTENT_DISPOSITION, "attachment")],
        skill::text(),
    )
}

/// The same in a zip, to upload to an assistant.
#[utoipa::path(get, path = "/api/skill/nightwarden.zip",
    responses((status = OK, content_type = "application/zip"), (status = "4XX", body = Problem)))]
async fn skill_zip() -> Result<impl IntoResponse, Problem> {
    let zip = skill::zip().map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))?;
    Ok(([(header::CONTENT_TYPE, "application/zip"), (header::CONTENT_DISPOSITION, "attachment")], zip))
}

/// Every browser and script that is signed in.
#[utoipa::path(get, path = "/api/sign-ins", responses((status = OK, body = SignIns), (status = "4XX", body = Problem)))]
async fn list_sign_ins(
    State(app): State<Shared>,
    Extension(Session(token)): Extension<Session>,
) -> Json<SignIns> {
    Json(SignIns { sign_ins: app.account.sign_ins(&token) })
}

/// End every sign-in but this one.
#[utoipa::path(delete, path = "/api/sign-ins", responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
async fn end_other_sign_ins(
    State(app): State<Shared>,
    Extension(Session(token)): Extension<Session>,
) -> Result<StatusCode, Problem> {
    app.account.end_sign_ins(&token, |sign_in| !sign_in.current).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// End one sign-in, and its event stream.
#[utoipa::path(delete, path = "/api/sign-ins/{id}", params(("id" = String, Path)),
    responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
async fn end_sign_in(
    State(app): State<Shared>,
    Extension(Session(token)): Extension<Session>,
    Path(id): Path<String>,
) -> Result<StatusCode, Problem> {
    match app.account.end_sign_ins(&token, |sign_in| sign_in.id == id).await? {
        0 => Err(Problem::not_found("There is no such sign-in. It may have ended already.")),
        _ => Ok(StatusCode::NO_CONTENT),
    }
}
