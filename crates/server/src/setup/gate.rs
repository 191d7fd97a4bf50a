//! Until the rig is set up it has no site and no gear, so nothing is served that would speak of them.

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};

use crate::Shared;
use crate::guard::HEALTH;
use crate::owner::is_open;
use crate::problem::Problem;

pub(crate) const PAGE: &str = "/settings/setup";
const WITHOUT_A_RIG: [&str; 6] =
    [HEALTH, PAGE, "/api/logout", "/api/setup", "/api/setup/preview", "/api/setup/search"];

pub(crate) async fn require_set_up(State(app): State<Shared>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    if app.is_set_up() || is_open(path) || WITHOUT_A_RIG.contains(&path) {
        return next.run(request).await;
    }
    if request.method().is_safe()
        && path != "/mcp"
        && !path.starts_with("/.well-known/")
        && !path.starts_with("/api/")
    {
        return Redirect::to(PAGE).into_response();
    }
    let message = "This rig has not been set up yet, so it has no site and no gear. Its owner does that in the app, or with nightwarden setup.";
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, message).into_response()
}
