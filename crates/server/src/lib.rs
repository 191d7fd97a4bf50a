//! MCP, the owner API, sign-in and the web app. It talks to the rig and never to a device.

mod api;
mod body;
mod connectors;
mod guard;
mod mcp;
mod owner;
mod pages;
mod problem;
pub mod setup;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use push::Pusher;
use reach::Origin;
use rig::Rig;
use sim::Simulator;

pub use connectors::Connectors;
pub use owner::{Account, AccountError};
use setup::Setup;

pub struct App {
    /// Until it is set up, an empty one that no request reaches.
    pub rig: Arc<Rig>,
    pub account: Account,
    pub connectors: Connectors,
    pub pusher: Pusher,
    /// Present only for a simulated rig, whose faults and true state the owner can then reach.
    pub simulator: Option<Simulator>,
    /// Names that the rig answers to, besides `localhost` and plain addresses.
    pub host_names: Vec<String>,
    /// Its address from outside, which it answers to as well.
    pub public_url: Option<Origin>,
    /// Absent for a simulated rig, which has no gear to find and no configuration to write.
    pub setup: Option<Arc<dyn Setup>>,
}

impl App {
    fn is_set_up(&self) -> bool {
        self.setup.as_ref().is_none_or(|setup| setup.is_set_up())
    }

    fn setup(&self) -> Result<&Arc<dyn Setup>, problem::Problem> {
        let simulated = || problem::Problem::not_found("A simulated rig has nothing to set up or check.");
        self.setup.as_ref().ok_or_else(simulated)
    }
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
    app.rig.fit_twin(Arc::new(twin::Understudy));
    let owner = app.clone();
    app.pusher.listen(move |sign_in| owner.account.is_signed_in_as(sign_in));
    let once_set_up = from_fn_with_state(app.clone(), setup::require_set_up);
    // The layer covers the whole router, so a new route needs sign-in unless it is listed as open.
    let owners = api::routes(&app)
        .merge(pages::routes())
        .fallback(pages::missing::show)
        .method_not_allowed_fallback(async || problem::Problem::wrong_method())
        // The door has read the body by then, within the route's own allowance.
        .layer(DefaultBodyLimit::disable())
        .layer(once_set_up.clone())
        .layer(from_fn_with_state(app.clone(), owner::require_owner));
    owners
        .merge(mcp::routes(&app).merge(connectors::routes()).route_layer(once_set_up))
        .layer(from_fn_with_state(app.clone(), guard::check_request))
        .with_state(app)
}
