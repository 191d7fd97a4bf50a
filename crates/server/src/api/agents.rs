//! Agents: their keys, dials and switches.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use rig::{Activity, AgentError, AgentId, AgentView, GrantChange, NewAgent};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::Body;
use crate::Shared;
use crate::problem::Problem;

#[derive(Serialize, ToSchema)]
pub(super) struct Agents {
    agents: Vec<AgentView>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct AgentDetail {
    #[serde(flatten)]
    agent: AgentView,
    /// Its recent calls since the rig started, newest first.
    activity: Vec<Activity>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AgentName {
    name: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Revoked {
    revoked: AgentId,
}

/// Every agent.
#[utoipa::path(get, path = "/api/agents", operation_id = "list_agents",
    responses((status = OK, body = Agents), (status = "4XX", body = Problem)))]
pub(super) async fn list(State(app): State<Shared>) -> Json<Agents> {
    Json(Agents { agents: app.rig.agents() })
}

/// Add an agent, at Watch only.
#[utoipa::path(post, path = "/api/agents", operation_id = "add_agent", request_body = AgentName,
    responses((status = OK, body = NewAgent), (status = "4XX", body = Problem)))]
pub(super) async fn add(
    State(app): State<Shared>,
    Body(agent): Body<AgentName>,
) -> Result<Json<NewAgent>, Problem> {
    Ok(Json(app.rig.add_agent(&agent.name).await?))
}

/// One agent, with its recent calls.
#[utoipa::path(get, path = "/api/agents/{id}", operation_id = "show_agent", params(("id" = String, Path)),
    responses((status = OK, body = AgentDetail), (status = "4XX", body = Problem)))]
pub(super) async fn show(
    State(app): State<Shared>,
    Path(id): Path<AgentId>,
) -> Result<Json<AgentDetail>, Problem> {
    let (agent, activity) = app.rig.agent(&id)?;
    Ok(Json(AgentDetail { agent, activity }))
}

/// Turn an agent's dial, or set some of its switches.
#[utoipa::path(patch, path = "/api/agents/{id}", operation_id = "change_agent", params(("id" = String, Path)),
    request_body = GrantChange, responses((status = OK, body = AgentView), (status = "4XX", body = Problem)))]
pub(super) async fn change(
    State(app): State<Shared>,
    Path(id): Path<AgentId>,
    Body(change): Body<GrantChange>,
) -> Result<Json<AgentView>, Problem> {
    Ok(Json(app.rig.change_grant(&id, change).await?))
}

/// Revoke an agent's key, withdraw its request, and halt a slew that it began.
#[utoipa::path(delete, path = "/api/agents/{id}", operation_id = "revoke_agent", params(("id" = String, Path)),
    responses((status = OK, body = Revoked), (status = "4XX", body = Problem)))]
pub(super) async fn revoke(
    State(app): State<Shared>,
    Path(id): Path<AgentId>,
) -> Result<Json<Revoked>, Problem> {
    app.rig.revoke(&id).await?;
    Ok(Json(Revoked { revoked: id }))
}

impl From<AgentError> for Problem {
    fn from(error: AgentError) -> Self {
        let status = match error {
            AgentError::NoSuchAgent => StatusCode::NOT_FOUND,
            AgentError::BadName => StatusCode::BAD_REQUEST,
            AgentError::NameTaken | AgentError::TooMany | AgentError::Overtaken => StatusCode::CONFLICT,
            AgentError::Storage(_) | AgentError::NoKey(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}
