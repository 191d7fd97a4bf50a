//! The latest frame and focus curve.

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use rig::views::{AutofocusView, FrameView};

use crate::problem::Problem;
use crate::{App, Shared};

/// The latest frame's numbers.
#[utoipa::path(get, path = "/api/frames/latest", responses((status = OK, body = FrameView), (status = "4XX", body = Problem)))]
pub(super) async fn latest_frame(State(app): State<Shared>) -> Result<Json<FrameView>, Problem> {
    latest(&app).map(Json)
}

/// The latest frame, stretched.
#[utoipa::path(get, path = "/api/frames/latest.jpg",
    responses((status = OK, content_type = "image/jpeg"), (status = "4XX", body = Problem)))]
pub(super) async fn latest_picture(State(app): State<Shared>) -> Result<impl IntoResponse, Problem> {
    let jpeg = latest(&app)?.jpeg.ok_or_else(|| Problem::not_found("The latest frame has no preview."))?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], Bytes::from_owner(jpeg)))
}

/// The focuser's position, and the latest autofocus run.
#[utoipa::path(get, path = "/api/autofocus", responses((status = OK, body = AutofocusView), (status = "4XX", body = Problem)))]
pub(super) async fn autofocus(State(app): State<Shared>) -> Json<AutofocusView> {
    Json(app.rig.autofocus_status())
}

fn latest(app: &App) -> Result<FrameView, Problem> {
    app.rig.last_frame().ok_or_else(|| Problem::not_found("No frame has been taken since the rig started."))
}
