//! The OAuth routes that are open to anyone. They say nothing about this rig, and store nothing for a stranger.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Extension, Json, Router};
use reach::Origin;
use reach::oauth::{self, Code, TokenRequest};

use super::check_offered;
use crate::Shared;
use crate::body::{self, Allowance};
use crate::problem::Problem;

pub(crate) fn routes() -> Router<Shared> {
    let resource = get(async |Extension(origin): Extension<Origin>| Json(oauth::resource_metadata(&origin)));
    let server = get(async |Extension(origin): Extension<Origin>| Json(oauth::server_metadata(&origin)));
    Router::new()
        .route(oauth::RESOURCE_METADATA, resource.clone())
        .route(oauth::RESOURCE_METADATA_AT_ROOT, resource)
        .route(oauth::SERVER_METADATA, server)
        // Clients try several of these in turn, and would take the sign-in page for an answer.
        .route("/.well-known/{*other}", any(async || Problem::not_found("There is no such metadata.")))
        .route(oauth::REGISTER, post(register))
        .route(oauth::TOKEN, post(token))
        .route_layer(from_fn(async |Extension(origin): Extension<Origin>, request: Request, next: Next| {
            check_offered(&origin)?;
            Ok::<_, Problem>(next.run(request).await)
        }))
}

async fn register(body: Body) -> Result<Response, Problem> {
    let client = oauth::register(&body::read(body, Allowance::OPEN).await?);
    Ok(client.map_or_else(refusal, |client| (StatusCode::CREATED, Json(client)).into_response()))
}

async fn token(
    State(app): State<Shared>,
    Extension(origin): Extension<Origin>,
    body: Body,
) -> Result<Response, Problem> {
    let form = body::read(body, Allowance::OPEN).await?;
    // In a task of its own, so that whoever replays a token cannot silence the alert by hanging up.
    let tokens =
        tokio::spawn(async move { app.connectors.exchange(&TokenRequest::read(&form)?, &origin).await });
    Ok(tokens.await?.map_or_else(refusal, |tokens| Json(tokens).into_response()))
}

fn refusal(error: oauth::Error) -> Response {
    match error.code {
        Code::SlowDown => {
            (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "60")], Json(error)).into_response()
        }
        Code::ServerError => (StatusCode::SERVICE_UNAVAILABLE, Json(error)).into_response(),
        _ => (StatusCode::BAD_REQUEST, Json(error)).into_response(),
    }
}
