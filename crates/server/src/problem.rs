//! An HTTP request that was not served, and why.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct Problem {
    #[serde(skip)]
    status: StatusCode,
    pub message: String,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn wrong_method() -> Self {
        let message = "This address does not take that method. The Allow header lists those that it does.";
        Self::new(StatusCode::METHOD_NOT_ALLOWED, message)
    }

    pub fn too_large(most_bytes: usize) -> Self {
        let message = format!("The request's body is too large: the limit is {most_bytes} bytes.");
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The rig failed while serving this.")
    }
}

impl From<rig::StorageError> for Problem {
    fn from(error: rig::StorageError) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, format!("The data folder cannot be used: {error}."))
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let header = match self.status {
            StatusCode::UNAUTHORIZED => {
                Some([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))])
            }
            StatusCode::TOO_MANY_REQUESTS => Some([(header::RETRY_AFTER, HeaderValue::from_static("1"))]),
            _ => None,
        };
        (self.status, header, Json(self)).into_response()
    }
}
