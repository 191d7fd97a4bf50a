//! Lets only the signed-in owner through, and never a request that carries an agent's key.

use axum::body::Body;
use axum::extract::{MatchedPath, Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use futures_util::StreamExt;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use trust::find_agent_key;

use super::cookies::{SESSION_COOKIE, cookie};
use crate::Shared;
use crate::body::{self, Allowance};
use crate::guard::{HEALTH, bearer, text};
use crate::problem::Problem;

/// The ways in, and what holds nothing about this rig.
const OPEN: [&str; 5] = ["/api/claim", "/api/login", "/api/openapi.json", "/claim", "/sign-in"];
const OPEN_FOLDER: &str = "/assets/";

/// The token that a request was let in on.
#[derive(Clone)]
pub(crate) struct Session(pub String);

pub(crate) async fn require_owner(
    State(app): State<Shared>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    if request.uri().path() == HEALTH {
        return Ok(next.run(request).await);
    }
    let (mut parts, body) = request.into_parts();
    let address: Vec<u8> = percent_decode_str(&parts.uri.to_string()).collect();
    refuse_agent_key(&address)?;
    for (name, value) in &parts.headers {
        refuse_agent_key(name.as_str().as_bytes()).and(refuse_agent_key(value.as_bytes()))?;
    }

    let path = parts.uri.path();
    if !is_open(path) {
        match session(&parts)?.filter(|token| app.account.is_signed_in(token)) {
            Some(token) => {
                app.account.note_use(&token, text(&parts.headers, header::USER_AGENT));
                parts.extensions.insert(Session(token));
            }
            None if path.starts_with("/api/") || !parts.method.is_safe() => {
                return Err(Problem::new(
                    StatusCode::UNAUTHORIZED,
                    "Sign in first: this is for the rig's owner.",
                ));
            }
            None => return Ok(way_in(&parts, app.account.is_claimed()).into_response()),
        }
    }

    let body = body::read(body, Allowance::of(&parts.method, parts.uri.path())).await?;
    refuse_agent_key(&body)?;
    let session = parts.extensions.get::<Session>().cloned();
    // In a task of its own, so that a caller who hangs up cannot leave a change half made.
    let response = tokio::spawn(next.run(Request::from_parts(parts, Body::from(body)))).await?;
    let is_stream = text(response.headers(), header::CONTENT_TYPE) == Some("text/event-stream");
    let Some(Session(token)) = session.filter(|_| is_stream) else { return Ok(response) };
    let signed_out = async move { app.account.until_signed_out(&token).await };
    Ok(response.map(|events| Body::from_stream(events.into_data_stream().take_until(signed_out))))
}

/// A page that exists is remembered, for the entrance to lead back to.
fn way_in(parts: &Parts, is_claimed: bool) -> Redirect {
    let entrance = if is_claimed { "/sign-in" } else { "/claim" };
    match parts.uri.path_and_query().map(|page| page.as_str()) {
        Some(page) if page != "/" && parts.extensions.get::<MatchedPath>().is_some() => {
            Redirect::to(&format!("{entrance}?next={}", utf8_percent_encode(page, NON_ALPHANUMERIC)))
        }
        _ => Redirect::to(entrance),
    }
}

pub(crate) fn is_open(path: &str) -> bool {
    OPEN.contains(&path) || path.starts_with(OPEN_FOLDER)
}

fn session(parts: &Parts) -> Result<Option<String>, Problem> {
    if let Some(token) = bearer(&parts.headers) {
        return Ok(Some(token.into()));
    }
    let token = cookie(&parts.headers, SESSION_COOKIE);
    // Browsers name the origin of every change, and the guard has already refused any but our own.
    if token.is_some() && !parts.method.is_safe() && !parts.headers.contains_key(header::ORIGIN) {
        return Err(Problem::forbidden(
            "A change made with the app's cookie needs an Origin header. Scripts use a Bearer token.",
        ));
    }
    Ok(token)
}

fn refuse_agent_key(bytes: &[u8]) -> Result<(), Problem> {
    match find_agent_key(bytes) {
        Some(_) => Err(Problem::forbidden(
            "This is for the rig's owner, and the request carries an agent's key. Agents use /mcp.",
        )),
        None => Ok(()),
    }
}
