//! The styles and scripts, built into the binary.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;

use crate::problem::Problem;

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../assets/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "app.js",
    "consent.js",
    "controls.css",
    "deliberate.js",
    "dom.js",
    "editor.js",
    "editor-commands.js",
    "editor-edits.js",
    "editor-fields.js",
    "editor-position.js",
    "editor-routine.js",
    "editor-targets.js",
    "entrance.js",
    "equipment.css",
    "forms.js",
    "guardian.css",
    "header.css",
    "icon.svg",
    "imaging.css",
    "import.js",
    "live.js",
    "morph.js",
    "new-key.js",
    "overlay.js",
    "page.css",
    "planning.css",
    "pushes.js",
    "reach.css",
    "sequences.css",
    "setup.css",
    "setup.js",
    "theme.js",
    "viewer.js",
];

/// Part of every asset's address, so that a browser can keep them for good and still never mix two builds.
pub(super) static VERSION: LazyLock<String> = LazyLock::new(|| {
    let contents: String = FILES.iter().flat_map(|&(name, content)| [name, content]).collect();
    rig::fingerprint(&contents).chars().take(12).collect()
});

/// The general ones come first, so that a page's own rules win.
pub(super) fn styles() -> impl Iterator<Item = &'static str> {
    const GENERAL: [&str; 2] = ["page.css", "controls.css"];
    let names = FILES.iter().map(|&(name, _)| name);
    GENERAL.into_iter().chain(names.filter(|name| name.ends_with(".css") && !GENERAL.contains(name)))
}

pub(super) fn address(name: &str) -> String {
    format!("/assets/{}/{name}", *VERSION)
}

pub(super) async fn serve(
    Path((version, name)): Path<(String, String)>,
) -> Result<impl IntoResponse, Problem> {
    let file = FILES.iter().find(|&&(known, _)| known == name && version == *VERSION);
    let &(_, content) = file.ok_or_else(|| Problem::not_found("This build has no such asset."))?;
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let caching = "public, max-age=31536000, immutable";
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, caching)], content))
}
