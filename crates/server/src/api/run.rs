//! The latest run.

use axum::Json;
use axum::extract::State;
use rig::FrameRecord;
use rig::views::RunView;

use crate::Shared;
use crate::problem::Problem;

/// How the run is going, or how it ended.
#[utoipa::path(get, path = "/api/run", responses((status = OK, body = RunView), (status = "4XX", body = Problem)))]
pub(super) async fn progress(State(app): State<Shared>) -> Json<RunView> {
    Json(app.rig.run_progress())
}

/// The run's latest thousand frames, oldest first.
#[utoipa::path(get, path = "/api/run/frames", responses((status = OK, body = Vec<FrameRecord>), (status = "4XX", body = Problem)))]
pub(super) async fn frames(State(app): State<Shared>) -> Json<Vec<FrameRecord>> {
    Json(app.rig.run_frames())
}
