//! Requests that wait for the owner, and the owner's answers.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use rig::{AnswerError, Card, Reply, When};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::Body;
use crate::Shared;
use crate::problem::Problem;

#[derive(Serialize, ToSchema)]
pub(super) struct Requests {
    /// Oldest first.
    requests: Vec<Card>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Denial {
    /// Passed on to the agent.
    note: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Approval {
    /// Only for a request with `picks_when`.
    #[serde(default)]
    when: When,
}

/// The requests that wait.
#[utoipa::path(get, path = "/api/requests", operation_id = "list_requests",
    responses((status = OK, body = Requests), (status = "4XX", body = Problem)))]
pub(super) async fn list(State(app): State<Shared>) -> Json<Requests> {
    Json(Requests { requests: app.rig.waiting_requests() })
}

/// Approve a request. Every check is repeated, and `status` is `refused` if one fails.
#[utoipa::path(post, path = "/api/requests/{id}/approve", params(("id" = String, Path)), request_body = Option<Approval>,
    responses((status = OK, body = Reply), (status = CONFLICT, description = "Already settled", body = Reply), (status = "4XX", body = Problem)))]
pub(super) async fn approve(
    State(app): State<Shared>,
    Path(id): Path<String>,
    Body(Approval { when }): Body<Approval>,
) -> Result<(StatusCode, Json<Reply>), Problem> {
    // It would run at once, which is not what was agreed to.
    if when != When::Now && app.rig.waiting_requests().iter().any(|card| card.id == id && !card.picks_when) {
        return Err(Problem::bad_request("when: this request can be approved only for now. Nothing moved."));
    }
    answered(app.rig.approve_for(&id, when).await)
}

/// Deny a request.
#[utoipa::path(post, path = "/api/requests/{id}/deny", params(("id" = String, Path)), request_body = Option<Denial>,
    responses((status = OK, body = Reply), (status = CONFLICT, description = "Already settled", body = Reply), (status = "4XX", body = Problem)))]
pub(super) async fn deny(
    State(app): State<Shared>,
    Path(id): Path<String>,
    Body(denial): Body<Denial>,
) -> Result<(StatusCode, Json<Reply>), Problem> {
    answered(app.rig.deny(&id, denial.note.as_deref()).await)
}

fn answered(result: Result<Reply, AnswerError>) -> Result<(StatusCode, Json<Reply>), Problem> {
    match result {
        Ok(reply) => Ok((StatusCode::OK, Json(reply))),
        Err(AnswerError::AlreadySettled(reply)) => Ok((StatusCode::CONFLICT, Json(*reply))),
        Err(AnswerError::NoSuchRequest) => {
            Err(Problem::not_found("The rig knows no such request. Nothing moved."))
        }
    }
}
