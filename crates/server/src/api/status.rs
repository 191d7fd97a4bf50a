//! Readings, and the stream that says when to read again.

use std::future::ready;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::{Extension, Json};
use futures_util::stream::{select, unfold};
use futures_util::{Stream, StreamExt};
use jiff::fmt::rfc2822::DateTimePrinter;
use rig::views::{Equipment, GuidingView, RigStatus, VisibilityView, WeatherView};
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::sync::broadcast::error::RecvError;
use trust::{Arguments, Tool};
use utoipa::ToSchema;

use super::extract::Query;
use crate::Shared;
use crate::owner::Session;
use crate::problem::Problem;

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    status: &'static str,
}

/// Answers once the rig is ready.
#[utoipa::path(get, path = "/api/health", security(()), responses((status = OK, body = Health)))]
pub(super) async fn health() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// The whole rig at a glance.
#[utoipa::path(get, path = "/api/status", responses((status = OK, body = RigStatus), (status = "4XX", body = Problem)))]
pub(super) async fn status(State(app): State<Shared>) -> Json<RigStatus> {
    Json(app.rig.status())
}

/// The fitted devices.
#[utoipa::path(get, path = "/api/equipment", responses((status = OK, body = Equipment), (status = "4XX", body = Problem)))]
pub(super) async fn equipment(State(app): State<Shared>) -> Json<Equipment> {
    Json(app.rig.equipment())
}

/// The weather station's readings.
#[utoipa::path(get, path = "/api/weather", responses((status = OK, body = WeatherView), (status = "4XX", body = Problem)))]
pub(super) async fn weather(State(app): State<Shared>) -> Json<WeatherView> {
    Json(app.rig.weather())
}

/// The all-sky camera's latest picture. `Last-Modified` says when it was taken, if that is known.
#[utoipa::path(get, path = "/api/weather/picture",
    responses((status = OK, content_type = "image/jpeg"), (status = "4XX", body = Problem), (status = BAD_GATEWAY, body = Problem)))]
pub(super) async fn sky_picture(State(app): State<Shared>) -> Result<impl IntoResponse, Problem> {
    let picture =
        app.rig.sky_picture().await.ok_or_else(|| Problem::not_found("This rig has no all-sky camera."))?;
    let picture = picture.map_err(|fault| {
        Problem::new(StatusCode::BAD_GATEWAY, format!("There is no all-sky picture: {fault}."))
    })?;
    let taken =
        picture.taken.and_then(|taken| DateTimePrinter::new().timestamp_to_rfc9110_string(&taken).ok());
    let dated = taken.map(|taken| [(header::LAST_MODIFIED, taken)]);
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], dated, Bytes::from_owner(picture.jpeg)))
}

/// How guiding is going.
#[utoipa::path(get, path = "/api/guiding", responses((status = OK, body = GuidingView), (status = "4XX", body = Problem)))]
pub(super) async fn guiding(State(app): State<Shared>) -> Json<GuidingView> {
    Json(app.rig.guiding())
}

/// A target's night, by name or by position.
#[utoipa::path(get, path = "/api/visibility",
    params(("target" = Option<String>, Query), ("ra_hours" = Option<String>, Query), ("dec_degrees" = Option<String>, Query)),
    responses((status = OK, body = VisibilityView), (status = "4XX", body = Problem)))]
pub(super) async fn visibility(
    State(app): State<Shared>,
    Query(arguments): Query<Map<String, Value>>,
) -> Result<Json<VisibilityView>, Problem> {
    let (tool, arguments) = (Tool::CheckTargetVisibility, Arguments::from(arguments));
    let view = arguments.check_names(tool).and_then(|()| app.rig.visibility(&arguments));
    view.map(Json)
        .map_err(|refusal| Problem::bad_request(refusal.sentence("The rig", tool.declaration().verb)))
}

/// Server-sent events: `change` on connecting, and whenever the journal, agents, requests, frame or focus change.
///
/// `push` carries the journal entry of each request and notice, unless Guardian is muted.
#[utoipa::path(get, path = "/api/events",
    responses((status = OK, content_type = "text/event-stream"), (status = "4XX", body = Problem)))]
pub(super) async fn events(
    State(app): State<Shared>,
    Extension(Session(token)): Extension<Session>,
) -> Sse<impl Stream<Item = Result<Event, axum::Error>>> {
    let mut changes = app.rig.changes();
    changes.mark_changed();
    let changes = unfold(changes, async |mut changes| {
        changes.changed().await.ok()?;
        Some((Ok(Event::default().event("change").data("change")), changes))
    });
    let pushes = unfold(app.rig.pushes(), async |mut pushes| {
        loop {
            match pushes.recv().await {
                Ok(entry) => return Some((Event::default().event("push").json_data(entry), pushes)),
                // What a slow reader missed is in the bell.
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    });
    let stream = select(changes, pushes).take_while(move |_| ready(app.account.is_signed_in(&token)));
    Sse::new(stream).keep_alive(KeepAlive::default())
}
