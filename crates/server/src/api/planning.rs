//! Planning a night, and reporting on one.

use utoipa_axum::router::OpenApiRouter;

use crate::Shared;

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
}
