//! Reaching the rig from elsewhere: consent to a connector, and the devices that are signed in.

mod consent;
pub(super) mod sign_ins;

use axum::Router;
use axum::routing::get;

use crate::Shared;

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route(reach::oauth::AUTHORIZE, get(consent::show))
        .route(sign_ins::PATH, get(sign_ins::show))
}
