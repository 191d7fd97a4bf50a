//! Reading a request's body, within a size and a time.

use std::time::Duration;

use axum::body::Body;
use axum::http::{Method, StatusCode};
use futures_util::StreamExt;

use crate::problem::Problem;

#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    pub bytes: usize,
    patience: Duration,
}

impl Allowance {
    /// Far above any real call, and small enough to hold many at once.
    pub const USUAL: Self = Self { bytes: 1 << 20, patience: Duration::from_secs(20) };
    /// For signing in and the OAuth routes, which anyone can call.
    pub const OPEN: Self = Self { bytes: 16 << 10, patience: Duration::from_secs(10) };
    /// A scheduler list, its queues, and as much again for JSON's escapes.
    const PLAN: Self = Self { bytes: 3 * plans::limits::MOST_BYTES, patience: Duration::from_secs(120) };

    /// The routes that take plans are the owner's, so nobody else's body is read to that length.
    pub fn of(method: &Method, path: &str) -> Self {
        let takes_a_plan = match *method {
            Method::POST => matches!(path, "/api/sequences" | "/api/import"),
            Method::PUT => path.starts_with("/api/sequences/"),
            _ => false,
        };
        match path {
            _ if takes_a_plan => Self::PLAN,
            "/api/login" | "/api/claim" => Self::OPEN,
            _ => Self::USUAL,
        }
    }
}

pub(crate) async fn read(body: Body, allowance: Allowance) -> Result<Vec<u8>, Problem> {
    let late = |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "The request's body did not arrive in time.");
    tokio::time::timeout(allowance.patience, collect(body, allowance.bytes)).await.map_err(late)?
}

async fn collect(body: Body, most_bytes: usize) -> Result<Vec<u8>, Problem> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk =
            chunk.map_err(|error| Problem::bad_request(format!("The request's body broke off: {error}.")))?;
        if bytes.len() + chunk.len() > most_bytes {
            return Err(Problem::too_large(most_bytes));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
