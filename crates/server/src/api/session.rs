//! Claiming the rig, and signing in and out.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::Body;
use crate::owner::{Caller, DEVICE_COOKIE, Session, SignIn, cookie, set_cookies, unset_session_cookie};
use crate::problem::Problem;
use crate::{AccountError, Shared};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Claim {
    code: String,
    password: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Login {
    password: String,
}

#[derive(Serialize, ToSchema)]
struct SignedIn {
    /// Shown this once. Send it as `Authorization: Bearer TOKEN`.
    token: String,
}

/// Claim a new rig with its one-time code, set the password, and sign in.
#[utoipa::path(post, path = "/api/claim", request_body = Claim, security(()),
    responses((status = OK, body = SignedIn), (status = "4XX", body = Problem)))]
pub(super) async fn claim(
    State(app): State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Body(claim): Body<Claim>,
) -> Result<Response, Problem> {
    Ok(signed_in(app.account.claim(&claim.code, claim.password, &caller(peer, &headers)).await?, &headers))
}

/// Sign in.
#[utoipa::path(post, path = "/api/login", request_body = Login, security(()),
    responses((status = OK, body = SignedIn), (status = "4XX", body = Problem)))]
pub(super) async fn login(
    State(app): State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Body(login): Body<Login>,
) -> Result<Response, Problem> {
    Ok(signed_in(app.account.sign_in(login.password, &caller(peer, &headers)).await?, &headers))
}

/// End this sign-in.
#[utoipa::path(post, path = "/api/logout", responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
pub(super) async fn logout(
    State(app): State<Shared>,
    Extension(Session(token)): Extension<Session>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    app.account.sign_out(&token).await?;
    Ok((StatusCode::NO_CONTENT, unset_session_cookie(&headers)).into_response())
}

fn caller(peer: SocketAddr, headers: &HeaderMap) -> Caller {
    Caller { address: peer.ip(), device_token: cookie(headers, DEVICE_COOKIE) }
}

fn signed_in(sign_in: SignIn, headers: &HeaderMap) -> Response {
    (set_cookies(&sign_in, headers), Json(SignedIn { token: sign_in.session })).into_response()
}

impl From<AccountError> for Problem {
    fn from(error: AccountError) -> Self {
        let status = match error {
            AccountError::AlreadyClaimed => StatusCode::CONFLICT,
            AccountError::NotClaimed | AccountError::WrongCode | AccountError::WrongPassword => {
                StatusCode::UNAUTHORIZED
            }
            AccountError::TooManyTries | AccountError::QueueFull => StatusCode::TOO_MANY_REQUESTS,
            AccountError::BadPassword => StatusCode::BAD_REQUEST,
            AccountError::Hashing
            | AccountError::Store(_)
            | AccountError::Journal(_)
            | AccountError::NoToken(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}
