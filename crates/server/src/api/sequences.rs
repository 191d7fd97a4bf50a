//! The Library.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use plans::limits::MOST_NAME_CHARACTERS;
use plans::{Content, Sequence};
use rig::LibraryError;
use rig::views::{LibraryPage, SequenceView};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::extract::Query;
use super::import;
use crate::problem::Problem;
use crate::{Shared, aside};

const COPY_MARK: &str = " (copy)";
/// At four bytes each, they still fit any file system.
const MOST_FILE_NAME_CHARACTERS: usize = 60;

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Listing {
    /// Only sequences with this in their own name or a target's.
    pub search: Option<String>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Saved {
    #[serde(flatten)]
    view: SequenceView,
    /// What was left out, changed or assumed in reading it.
    skipped: Vec<String>,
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
#[utoipa::path(post, path = "/api/sequences", request_body = Object, responses((status = OK, body = Saved), (status = "4XX", body = Problem)))]
pub(super) async fn add(State(app): State<Shared>, body: Bytes) -> Result<Json<Saved>, Problem> {
    save(&app, None, body).await
}

/// A saved sequence, what stands in its way, and what a run of it would do.
#[utoipa::path(get, path = "/api/sequences/{id}", params(("id" = String, Path)), responses((status = OK, body = SequenceView), (status = "4XX", body = Problem)))]
pub(super) async fn show(
    State(app): State<Shared>,
    Path(id): Path<String>,
) -> Result<Json<SequenceView>, Problem> {
    view(&app, id).await.map(Json)
}

/// Replace a sequence. A run in progress keeps the copy that it began with.
#[utoipa::path(put, path = "/api/sequences/{id}", params(("id" = String, Path)), request_body = Object,
    responses((status = OK, body = Saved), (status = "4XX", body = Problem)))]
pub(super) async fn replace(
    State(app): State<Shared>,
    Path(id): Path<String>,
    body: Bytes,
) -> Result<Json<Saved>, Problem> {
    save(&app, Some(&id), body).await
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
    view(&app, id).await.map(Json)
}

/// Save a copy of a sequence, without its counts.
#[utoipa::path(post, path = "/api/sequences/{id}/copy", params(("id" = String, Path)), responses((status = OK, body = SequenceView), (status = "4XX", body = Problem)))]
pub(super) async fn duplicate(
    State(app): State<Shared>,
    Path(id): Path<String>,
) -> Result<Json<SequenceView>, Problem> {
    let original = view(&app, id).await?.sequence;
    let kept = original.name.chars().take(MOST_NAME_CHARACTERS - COPY_MARK.len());
    let copy = Sequence { name: kept.chain(COPY_MARK.chars()).collect(), ..Sequence::clone(&original) };
    view(&app, app.rig.save_sequence(None, copy).await?).await.map(Json)
}

/// A sequence as a file, which can be imported again.
#[utoipa::path(get, path = "/api/sequences/{id}/file", params(("id" = String, Path)), responses((status = OK, body = Object), (status = "4XX", body = Problem)))]
pub(super) async fn download(
    State(app): State<Shared>,
    Path(id): Path<String>,
) -> Result<impl IntoResponse, Problem> {
    let sequence = view(&app, id).await?.sequence;
    let stem = file_stem(&sequence.name);
    let disposition =
        format!("attachment; filename*=UTF-8''{}.json", utf8_percent_encode(&stem, NON_ALPHANUMERIC));
    Ok(([(header::CONTENT_DISPOSITION, disposition)], Json(sequence)))
}

/// Only the name's words, so that nothing in it can be taken for a path.
fn file_stem(name: &str) -> String {
    let words: Vec<_> =
        name.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "sequence".into()
    } else {
        words.join("-").chars().take(MOST_FILE_NAME_CHARACTERS).collect()
    }
}

async fn save(app: &Shared, id: Option<&str>, body: Bytes) -> Result<Json<Saved>, Problem> {
    let read = aside(app, move |_| import::read("sequence.json", &body, &[])).await?;
    let read = read.map_err(LibraryError::Invalid)?;
    let Content::Sequence(sequence) = read.content else {
        return Err(
            LibraryError::Invalid("this is a horizon, which belongs in the configuration".into()).into()
        );
    };
    let view = view(app, app.rig.save_sequence(id, sequence).await?).await?;
    Ok(Json(Saved { view, skipped: read.skipped }))
}

pub(super) async fn view(app: &Shared, id: String) -> Result<SequenceView, Problem> {
    Ok(aside(app, move |app| app.rig.sequence(&id)).await?.ok_or(LibraryError::NoSuchSequence)?)
}
