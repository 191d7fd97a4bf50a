//! Reading a request, with errors that name the cause.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;

use crate::problem::Problem;

/// A JSON body, whatever its content type says. An empty body is an empty object.
pub(crate) struct Body<T>(pub T);

impl<T: DeserializeOwned, State: Send + Sync> FromRequest<State> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &State) -> Result<Self, Problem> {
        let bytes = Bytes::from_request(request, state)
            .await
            .map_err(|rejection| Problem::new(rejection.status(), rejection))?;
        parse(&bytes).map(Self)
    }
}

pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let json = axum::Json::from_bytes(if bytes.trim_ascii().is_empty() { b"{}" } else { bytes });
    // The owner reads these under a form, where only the place and the cause are of use.
    let preamble = "Failed to deserialize the JSON body into the target type: ";
    json.map(|json| json.0)
        .map_err(|rejection| Problem::bad_request(rejection.body_text().trim_start_matches(preamble)))
}

pub(crate) struct Query<T>(pub T);

impl<T: DeserializeOwned, State: Send + Sync> FromRequestParts<State> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, Problem> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|rejection| Problem::bad_request(rejection.body_text()))
    }
}
