//! Setting the rig up, and checking it.

use utoipa_axum::router::OpenApiRouter;

use crate::Shared;

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
}
