//! Claiming the rig, and signing in and out.

use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use reach::Origin;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::Body;
use crate::guard::{forwarded_clients, text};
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
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    Body(claim): Body<Claim>,
) -> Result<Response, Problem> {
    Ok(signed_in(app.account.claim(&claim.code, claim.password, &caller(peer, &headers)).await?, &origin))
}

/// Sign in.
#[utoipa::path(post, path = "/api/login", request_body = Login, security(()),
    responses((status = OK, body = SignedIn), (status = "4XX", body = Problem)))]
pub(super) async fn login(
    State(app): State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Extension(origin): Extension<Origin>,
    headers: HeaderMap,
    Body(login): Body<Login>,
) -> Result<Response, Problem> {
    Ok(signed_in(app.account.sign_in(login.password, &caller(peer, &headers)).await?, &origin))
}

/// End this sign-in.
#[utoipa::path(post, path = "/api/logout", responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
pub(super) async fn logout(
    State(app): State<Shared>,
    Extension(Session(token)): Extension<Session>,
    Extension(origin): Extension<Origin>,
) -> Result<Response, Problem> {
    app.account.sign_out(&token).await?;
    Ok((StatusCode::NO_CONTENT, unset_session_cookie(&origin)).into_response())
}

fn caller(peer: SocketAddr, headers: &HeaderMap) -> Caller {
    let user_agent = text(headers, header::USER_AGENT).map(str::to_owned);
    Caller {
        address: peer.ip(),
        forwarded_for: forwarded_clients(headers).last(),
        device_token: cookie(headers, DEVICE_COOKIE),
        user_agent,
    }
}

fn signed_in(sign_in: SignIn, origin: &Origin) -> Response {
    (set_cookies(&sign_in, origin), Json(SignedIn { token: sign_in.session })).into_response()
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
