//! Saved frames, as pictures and as files.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::IntoResponse;
use futures_util::stream::try_unfold;
use jiff::civil::Date;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rig::views::NightFrames;
use rig::{Archive, StorageError};
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::Query;
use crate::problem::Problem;
use crate::{App, Shared};

const CHUNK_BYTES: u64 = 1 << 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Which {
    /// The date on which the night began. The latest, unless given.
    night: Option<Date>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Size {
    /// Up to 6,400 pixels wide, in place of 1,024.
    #[serde(default)]
    close_up: bool,
}

/// The frames saved in one night.
#[utoipa::path(get, path = "/api/frames", operation_id = "list_frames", params(Which), responses((status = OK, body = NightFrames), (status = "4XX", body = Problem)))]
pub(super) async fn list(
    State(app): State<Shared>,
    Query(which): Query<Which>,
) -> Result<Json<NightFrames>, Problem> {
    Ok(Json(app.rig.saved_frames(which.night).await?))
}

/// A saved frame, stretched.
#[utoipa::path(get, path = "/api/frames/{night}/{number}/picture", operation_id = "frame_picture",
    params(("night" = Date, Path), ("number" = usize, Path), Size),
    responses((status = OK, content_type = "image/jpeg"), (status = "4XX", body = Problem)))]
pub(super) async fn picture(
    State(app): State<Shared>,
    Path(place): Path<(String, String)>,
    Query(size): Query<Size>,
) -> Result<impl IntoResponse, Problem> {
    let (archive, path) = find(&app, place).await?;
    let jpeg = archive.picture(&path, size.close_up).await.map_err(unreadable)?;
    Ok(([(header::CONTENT_TYPE, "image/jpeg"), (header::CACHE_CONTROL, "private, max-age=3600")], jpeg))
}

/// A saved frame's FITS file.
#[utoipa::path(get, path = "/api/frames/{night}/{number}/file", operation_id = "frame_file",
    params(("night" = Date, Path), ("number" = usize, Path)),
    responses((status = OK, content_type = "application/fits"), (status = "4XX", body = Problem)))]
pub(super) async fn download(
    State(app): State<Shared>,
    Path(place): Path<(String, String)>,
) -> Result<impl IntoResponse, Problem> {
    let (archive, path) = find(&app, place).await?;
    let file = archive.open(&path).await.map_err(unreadable)?;
    let name = utf8_percent_encode(path.rsplit('/').next().unwrap_or_default(), NON_ALPHANUMERIC);
    let headers = [
        (header::CONTENT_TYPE, "application/fits".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
    ];
    let chunks = try_unfold(file, async |file| tokio::task::spawn_blocking(move || next_chunk(file)).await?);
    Ok((headers, Body::from_stream(chunks)))
}

fn next_chunk(file: File) -> io::Result<Option<(Vec<u8>, File)>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
    (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
    Ok((!chunk.is_empty()).then_some((chunk, file)))
}

async fn find(app: &App, (night, number): (String, String)) -> Result<(&Arc<dyn Archive>, String), Problem> {
    let missing = || Problem::not_found("There is no such frame.");
    let (night, number) = night.parse().ok().zip(number.parse().ok()).ok_or_else(missing)?;
    let path = app.rig.saved_frames(Some(night)).await?.numbered(number).map(|frame| frame.path.clone());
    app.rig.archive().zip(path).ok_or_else(missing)
}

fn unreadable(error: StorageError) -> Problem {
    Problem::not_found(format!("The frame cannot be read: {error}."))
}
