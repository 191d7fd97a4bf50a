//! Reading a request's body, within a size and a time.

use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use futures_util::StreamExt;

use crate::LARGEST_BODY_BYTES;
use crate::problem::Problem;

const PATIENCE: Duration = Duration::from_secs(20);

pub(crate) async fn read(body: Body) -> Result<Vec<u8>, Problem> {
    let late = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "The request's body did not arrive in time.");
    tokio::time::timeout(PATIENCE, collect(body)).await.map_err(late)?
}

async fn collect(body: Body) -> Result<Vec<u8>, Problem> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|error| Problem::bad_request(format!("The request's body broke off: {error}.")))?;
        if bytes.len() + chunk.len() > LARGEST_BODY_BYTES {
            return Err(Problem::too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
