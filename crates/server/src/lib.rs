//! MCP, the owner API, sign-in and the web app. It talks to the rig and never to a device.

mod api;
mod body;
mod guard;
mod mcp;
mod owner;
mod pages;
mod problem;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use rig::Rig;
use sim::Simulator;

pub use owner::{Account, AccountError};

pub struct App {
    pub rig: Arc<Rig>,
    pub account: Account,
    /// Present only for a simulated rig, whose faults and true state the owner can then reach.
    pub simulator: Option<Simulator>,
    /// Names that the rig answers to, besides `localhost` and plain addresses.
    pub host_names: Vec<String>,
}

type Shared = Arc<App>;

/// For work that grows with a plan's size, which must not hold up the threads that watch the mount.
async fn aside<T: Send + 'static>(
    app: &Shared,
    work: impl FnOnce(&App) -> T + Send + 'static,
) -> Result<T, problem::Problem> {
    let app = app.clone();
    Ok(tokio::task::spawn_blocking(move || work(&app)).await?)
}

/// Every route. Serve it with the peer's `SocketAddr` as connect info.
pub fn router(app: App) -> Router {
    let app = Arc::new(app);
    // The layer covers the whole router, so a new route needs sign-in unless it is listed as open.
    let owners = api::routes(&app)
        .merge(pages::routes())
        .fallback(pages::missing::show)
        .method_not_allowed_fallback(async || problem::Problem::wrong_method())
        // The door has read the body by then, within the route's own allowance.
        .layer(DefaultBodyLimit::disable())
        .layer(from_fn_with_state(app.clone(), owner::require_owner));
    owners
        .merge(mcp::routes(&app))
        .layer(from_fn_with_state(app.clone(), guard::check_request))
        .with_state(app)
}
