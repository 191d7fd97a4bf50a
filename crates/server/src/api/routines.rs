//! The owner's routines.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use rig::views::RoutineView;
use rig::{Routine, RoutineChange, RoutineError};
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::Body;
use crate::problem::Problem;
use crate::{App, Shared};

type Shown = Result<Json<RoutineView>, Problem>;

#[derive(Serialize, ToSchema)]
pub(super) struct Routines {
    /// Oldest first.
    routines: Vec<RoutineView>,
}

impl From<RoutineError> for Problem {
    fn from(error: RoutineError) -> Self {
        let status = match error {
            RoutineError::NoSuchRoutine => StatusCode::NOT_FOUND,
            RoutineError::Invalid(_) => StatusCode::BAD_REQUEST,
            RoutineError::Busy => StatusCode::CONFLICT,
            RoutineError::Unwritten(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

/// The routines, each with its level and record.
#[utoipa::path(get, path = "/api/routines", operation_id = "list_routines",
    responses((status = OK, body = Routines), (status = "4XX", body = Problem)))]
pub(super) async fn list(State(app): State<Shared>) -> Json<Routines> {
    Json(Routines { routines: app.rig.routines() })
}

/// Add a routine. It starts disabled, at Assisted.
#[utoipa::path(post, path = "/api/routines", operation_id = "add_routine", request_body = Routine,
    responses((status = OK, body = RoutineView), (status = "4XX", body = Problem)))]
pub(super) async fn add(State(app): State<Shared>, Body(routine): Body<Routine>) -> Shown {
    view(&app, &app.rig.save_routine(None, routine).await?)
}

/// One routine.
#[utoipa::path(get, path = "/api/routines/{id}", operation_id = "show_routine", params(("id" = String, Path)),
    responses((status = OK, body = RoutineView), (status = "4XX", body = Problem)))]
pub(super) async fn show(State(app): State<Shared>, Path(id): Path<String>) -> Shown {
    view(&app, &id)
}

/// Replace a routine. A change to anything but its name returns it to Assisted.
#[utoipa::path(put, path = "/api/routines/{id}", operation_id = "replace_routine", params(("id" = String, Path)),
    request_body = Routine, responses((status = OK, body = RoutineView), (status = "4XX", body = Problem)))]
pub(super) async fn replace(
    State(app): State<Shared>,
    Path(id): Path<String>,
    Body(routine): Body<Routine>,
) -> Shown {
    view(&app, &app.rig.save_routine(Some(&id), routine).await?)
}

/// Enable or disable a routine, or set its level by hand.
#[utoipa::path(patch, path = "/api/routines/{id}", operation_id = "change_routine", params(("id" = String, Path)),
    request_body = RoutineChange, responses((status = OK, body = RoutineView), (status = "4XX", body = Problem)))]
pub(super) async fn change(
    State(app): State<Shared>,
    Path(id): Path<String>,
    Body(change): Body<RoutineChange>,
) -> Shown {
    app.rig.change_routine(&id, change).await?;
    view(&app, &id)
}

/// Delete a routine and its record. A run of it is called off.
#[utoipa::path(delete, path = "/api/routines/{id}", operation_id = "delete_routine", params(("id" = String, Path)),
    responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
pub(super) async fn delete(State(app): State<Shared>, Path(id): Path<String>) -> Result<StatusCode, Problem> {
    app.rig.delete_routine(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Start a routine now. A disabled one runs as a draft, which asks at each step and earns nothing.
#[utoipa::path(post, path = "/api/routines/{id}/run", operation_id = "run_routine", params(("id" = String, Path)),
    responses((status = OK, body = RoutineView), (status = "4XX", body = Problem)))]
pub(super) async fn run(State(app): State<Shared>, Path(id): Path<String>) -> Shown {
    app.rig.run_routine(&id)?;
    view(&app, &id)
}

fn view(app: &App, id: &str) -> Shown {
    Ok(Json(app.rig.routine(id).ok_or(RoutineError::NoSuchRoutine)?))
}
