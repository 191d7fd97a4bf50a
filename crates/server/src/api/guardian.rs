//! Guardian's settings, and the owner's rules.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use rig::views::GuardianView;
use rig::{Policy, PolicyError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use trust::Rules;
use utoipa::ToSchema;

use super::extract::Body;
use crate::Shared;
use crate::problem::Problem;

/// Both are required, so that a list is never emptied by being forgotten.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RuleLists {
    never_allowed: Vec<String>,
    always_ask: Vec<String>,
}

impl From<PolicyError> for Problem {
    fn from(error: PolicyError) -> Self {
        let status = match error {
            PolicyError::Overtaken => StatusCode::CONFLICT,
            PolicyError::Invalid(_) => StatusCode::BAD_REQUEST,
            PolicyError::Unwritten(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

/// Guardian's settings, and what it sees.
#[utoipa::path(get, path = "/api/guardian", operation_id = "show_guardian",
    responses((status = OK, body = GuardianView), (status = "4XX", body = Problem)))]
pub(super) async fn show(State(app): State<Shared>) -> Json<GuardianView> {
    Json(app.rig.guardian())
}

/// Change Guardian's settings. What is left out, at any depth, stays as it is.
#[utoipa::path(patch, path = "/api/guardian", operation_id = "change_guardian", request_body = Policy,
    responses((status = OK, body = GuardianView), (status = "4XX", body = Problem)))]
pub(super) async fn change(
    State(app): State<Shared>,
    Body(patch): Body<Map<String, Value>>,
) -> Result<Json<GuardianView>, Problem> {
    app.rig.change_policy(patch.into()).await?;
    Ok(Json(app.rig.guardian()))
}

/// The never-allowed and always-ask lists.
#[utoipa::path(get, path = "/api/rules", responses((status = OK, body = Rules), (status = "4XX", body = Problem)))]
pub(super) async fn rules(State(app): State<Shared>) -> Json<Rules> {
    Json(app.rig.policy().rules.clone())
}

/// Replace both lists. If any rule cannot be read, neither changes.
#[utoipa::path(put, path = "/api/rules", request_body = RuleLists,
    responses((status = OK, body = Rules), (status = "4XX", body = Problem)))]
pub(super) async fn replace_rules(
    State(app): State<Shared>,
    Body(lists): Body<RuleLists>,
) -> Result<Json<Rules>, Problem> {
    Ok(Json(app.rig.change_policy(json!({ "rules": lists })).await?.rules.clone()))
}
