//! Other programs' plans and horizons. Only what was uploaded is read, and never the rig's own disk.

use std::io;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use plans::{Content, Import};
use serde::{Deserialize, Serialize};
use trust::PlainText;
use utoipa::ToSchema;

use super::extract::parse;
use crate::problem::Problem;
use crate::{Shared, aside};

const MOST_LINE_CHARACTERS: usize = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Upload {
    /// One file and, for an Ekos scheduler list, its `.esq` queues, in any order.
    files: Vec<File>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    name: String,
    text: String,
}

#[derive(Default, Serialize, ToSchema)]
pub(super) struct Imported {
    /// Of the sequence that was added to the Library. Null for a horizon.
    id: Option<String>,
    name: Option<String>,
    /// Azimuth and altitude. The rig does not use them until they are in its configuration.
    #[schema(value_type = Option<Vec<Vec<f64>>>)]
    horizon: Option<sky::Horizon>,
    /// The horizon as a line for the configuration's `[limits]`.
    configuration: Option<String>,
    /// What was left out, changed or assumed.
    skipped: Vec<String>,
}

/// Add a plan to the Library, or read a horizon.
#[utoipa::path(post, path = "/api/import", request_body = Upload, responses((status = OK, body = Imported), (status = "4XX", body = Problem)))]
pub(super) async fn upload(State(app): State<Shared>, body: Bytes) -> Result<Json<Imported>, Problem> {
    let Import { content, skipped } = aside(&app, move |_| read_upload(&body)).await??;
    let imported = match content {
        Content::Sequence(sequence) => Imported {
            name: Some(clean(&sequence.name)),
            id: Some(app.rig.save_sequence(None, sequence).await?),
            ..Imported::default()
        },
        Content::Horizon { horizon } => {
            let points: Vec<_> = horizon
                .points()
                .iter()
                .map(|(azimuth, altitude)| format!("[{azimuth}, {altitude}]"))
                .collect();
            let configuration = Some(format!("horizon = [{}]", points.join(", ")));
            Imported { horizon: Some(horizon), configuration, ..Imported::default() }
        }
    };
    Ok(Json(Imported { skipped, ..imported }))
}

fn read_upload(body: &[u8]) -> Result<Import, Problem> {
    let (queues, others): (Vec<_>, Vec<_>) =
        parse::<Upload>(body)?.files.into_iter().partition(|file| has_extension(file, "esq"));
    let file = match (others.as_slice(), queues.as_slice()) {
        ([file], []) | ([], [file]) => file,
        ([list], _) if has_extension(list, "esl") => list,
        _ => {
            return Err(Problem::bad_request(
                "Choose one file, or an Ekos .esl together with its .esq files.",
            ));
        }
    };
    read(&file.name, file.text.as_bytes(), &queues)
        .map_err(|cause| Problem::bad_request(format!("{} was not imported: {cause}.", clean(&file.name))))
}

fn has_extension(file: &File, wanted: &str) -> bool {
    file.name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted))
}

/// Both the error and `skipped` may quote the file, and come back fit to be shown.
pub(super) fn read(name: &str, bytes: &[u8], queues: &[File]) -> Result<Import, String> {
    let queue = |name: &str| {
        let found = queues.iter().find(|queue| queue.name == name);
        found
            .map(|queue| queue.text.clone().into_bytes())
            .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "it was not uploaded with the list"))
    };
    let import = plans::import(name, bytes, queue).map_err(|error| clean(&error.to_string()))?;
    Ok(Import { skipped: import.skipped.iter().map(|line| clean(line)).collect(), ..import })
}

fn clean(line: &str) -> String {
    PlainText::capped(line, MOST_LINE_CHARACTERS).as_deref().unwrap_or_default().to_owned()
}
