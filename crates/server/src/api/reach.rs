//! Reaching the rig from elsewhere.

use utoipa_axum::router::OpenApiRouter;

use crate::Shared;

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
}
