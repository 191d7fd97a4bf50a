//! What makes the app installable. A phone keeps these addresses, so they carry no version.

use axum::extract::Path;
use axum::http::{HeaderName, header};
use axum::response::IntoResponse;

use crate::problem::Problem;

pub(super) const ROUTE: &str = "/assets/app/{name}";
pub(super) const MANIFEST: &str = "/assets/app/manifest.json";
pub(super) const ICON: &str = "/assets/app/icon-192.png";

pub(super) async fn serve(Path(name): Path<String>) -> Result<impl IntoResponse, Problem> {
    let (media_type, content): (_, &[u8]) = match name.as_str() {
        "manifest.json" => ("application/manifest+json", include_bytes!("../../assets/app/manifest.json")),
        "worker.js" => ("text/javascript; charset=utf-8", include_bytes!("../../assets/app/worker.js")),
        "icon-192.png" => ("image/png", include_bytes!("../../assets/app/icon-192.png")),
        "icon-512.png" => ("image/png", include_bytes!("../../assets/app/icon-512.png")),
        _ => return Err(Problem::not_found("This build has no such asset.")),
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "no-cache"),
        (HeaderName::from_static("service-worker-allowed"), "/"),
    ];
    Ok((headers, content))
}
