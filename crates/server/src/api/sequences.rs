//! The Library.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use plans::Sequence;
use rig::LibraryError;
use rig::views::{LibraryPage, SequenceView};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::{Body, Query};
use crate::problem::Problem;
use crate::{App, Shared};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Listing {
    /// Only sequences with this in their own name or a target's.
    search: Option<String>,
    /// The `next_cursor` of the page before.
    cursor: Option<usize>,
}

impl From<LibraryError> for Problem {
    fn from(error: LibraryError) -> Self {
        let status = match error {
            LibraryError::NoSuchSequence => StatusCode::NOT_FOUND,
            LibraryError::Invalid(_) => StatusCode::BAD_REQUEST,
            LibraryError::Full => StatusCode::CONFLICT,
            LibraryError::Unwritten(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

/// The saved sequences, newest first.
#[utoipa::path(get, path = "/api/sequences", params(Listing), responses((status = OK, body = LibraryPage), (status = "4XX", body = Problem)))]
pub(super) async fn list(State(app): State<Shared>, Query(listing): Query<Listing>) -> Json<LibraryPage> {
    Json(app.rig.library(listing.search.as_deref(), listing.cursor))
}

/// Save a new sequence.
///
/// One that is not valid is refused. One that does not suit this rig is saved, and `problems` says why.
#[utoipa::path(post, path = "/api/sequences", request_body = Object, responses((status = OK, body = SequenceView), (status = "4XX", body = Problem)))]
pub(super) async fn add(
    State(app): State<Shared>,
    Body(sequence): Body<Sequence>,
) -> Result<Json<SequenceView>, Problem> {
    view(&app, &app.rig.save_sequence(None, sequence).await?)
}

/// A saved sequence, what stands in its way, and what a run of it would do.
#[utoipa::path(get, path = "/api/sequences/{id}", params(("id" = String, Path)), responses((status = OK, body = SequenceView), (status = "4XX", body = Problem)))]
pub(super) async fn show(
    State(app): State<Shared>,
    Path(id): Path<String>,
) -> Result<Json<SequenceView>, Problem> {
    view(&app, &id)
}

/// Replace a sequence. A run in progress keeps the copy that it began with.
#[utoipa::path(put, path = "/api/sequences/{id}", params(("id" = String, Path)), request_body = Object,
    responses((status = OK, body = SequenceView), (status = "4XX", body = Problem)))]
pub(super) async fn replace(
    State(app): State<Shared>,
    Path(id): Path<String>,
    Body(sequence): Body<Sequence>,
) -> Result<Json<SequenceView>, Problem> {
    view(&app, &app.rig.save_sequence(Some(&id), sequence).await?)
}

/// Delete a sequence. Its frames stay on disk.
#[utoipa::path(delete, path = "/api/sequences/{id}", params(("id" = String, Path)), responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
pub(super) async fn delete(State(app): State<Shared>, Path(id): Path<String>) -> Result<StatusCode, Problem> {
    app.rig.delete_sequence(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Forget the frames that earlier nights have counted towards a sequence.
#[utoipa::path(delete, path = "/api/sequences/{id}/counts", params(("id" = String, Path)), responses((status = OK, body = SequenceView), (status = "4XX", body = Problem)))]
pub(super) async fn reset_counts(
    State(app): State<Shared>,
    Path(id): Path<String>,
) -> Result<Json<SequenceView>, Problem> {
    app.rig.reset_counts(&id).await?;
    view(&app, &id)
}

fn view(app: &App, id: &str) -> Result<Json<SequenceView>, Problem> {
    Ok(Json(app.rig.sequence(id).ok_or(LibraryError::NoSuchSequence)?))
}
