//! The owner's own taps.

use axum::Json;
use axum::extract::{Path, State};
use rig::{OwnerAction, Reply};
use serde_json::{Map, Value};

use super::extract::Body;
use crate::Shared;
use crate::problem::Problem;

/// Run an action as the owner.
///
/// The body holds the tool's arguments. A refusal by the rig's checks is an answer, not an error: it
/// comes with 200, and `status` is `refused`.
#[utoipa::path(post, path = "/api/actions/{name}", request_body = Option<Object>,
    params(("name" = String, Path, description = "An Operate or Motion tool, or halt, release_halt, confirm_position, set_mount_clock, open_cover, close_cover, open_roof, close_roof, take_frame, move_focuser, start_tracking, stop_tracking, cool_camera, warm_camera, set_flat_panel, set_switch, start_polar_alignment, stop_polar_alignment or restart")),
    responses((status = OK, body = Reply), (status = "4XX", body = Problem)))]
pub(super) async fn act(
    State(app): State<Shared>,
    Path(name): Path<String>,
    body: Result<Body<Map<String, Value>>, Problem>,
) -> Result<Json<Reply>, Problem> {
    let unknown = || {
        Problem::not_found(format!(
            "There is no such action. There are: {}.",
            OwnerAction::names().join(", ")
        ))
    };
    let action = OwnerAction::named(&name).ok_or_else(unknown)?;
    let arguments = match body {
        Ok(Body(arguments)) => arguments,
        Err(_) if action.is_halt() => Map::new(),
        Err(problem) => return Err(problem),
    };
    Ok(Json(app.rig.act(action, arguments.into()).await))
}
