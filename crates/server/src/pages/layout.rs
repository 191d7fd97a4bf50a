//! What surrounds a page: the document, and for the owner the header, banners, bell and cards.

use axum::response::Html;
use maud::{DOCTYPE, Markup, html};

use super::bell::Bell;
use super::parts::{action_form, icon};
use super::{SECTIONS, assets, installable, notifications, requests};
use crate::App;

pub(super) type Page = Html<String>;

const MOON: &str = "M11 4a8 8 0 109 9.5A6.5 6.5 0 0111 4z";

/// An entry in the navigation.
pub(super) struct Section {
    pub label: &'static str,
    pub path: &'static str,
    /// An outline on a 24 by 24 grid.
    pub icon: &'static str,
}

pub(super) fn document(title: &str, script: &str, body: Markup) -> Page {
    let document = html! {
        (DOCTYPE)
        html lang="en" data-version=(*assets::VERSION) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1, viewport-fit=cover, interactive-widget=resizes-content";
                meta name="color-scheme" content="dark";
                meta name="theme-color" content="#0c0f14";
                title { (title) " · Nightwarden" }
                link rel="icon" href=(assets::address("icon.svg"));
                link rel="manifest" href=(installable::MANIFEST);
                link rel="apple-touch-icon" href=(installable::ICON);
                // Not a module, so that it runs before anything is drawn in the wrong colours.
                script src=(assets::address("theme.js")) {}
                @for styles in assets::styles() {
                    link rel="stylesheet" href=(assets::address(styles));
                }
                script type="module" src=(assets::address(script)) {}
            }
            body {
                noscript { p.banner.bad { "Nightwarden needs JavaScript. Without it, nothing here is live." } }
                (body)
            }
        }
    };
    Html(document.into_string())
}

/// A signed-in page. The script fetches it again and again, so whatever `content` shows is live.
pub(super) async fn page(app: &App, section: &Section, title: &str, content: Markup) -> Page {
    let bell = Bell::read(app).await;
    let status = app.rig.status();
    let body = html! {
        #app {
            header {
                .bar {
                    a.rig-name href="/" { (status.name) }
                    (navigation(section))
                    button #theme.quiet aria-label="Red light" data-keep { (icon(MOON)) }
                    (bell.button())
                    (action_form("halt", html! { button #halt { "Halt" } }))
                }
                p #link-lost.banner.bad role="alert" {
                    span { strong { "No link to the rig." } " What you see is old. Trying again…" }
                }
                @if status.halted { (halt_banner()) }
                #overlay {
                    .veil {}
                    (bell.panel())
                    (requests::cards(&app.rig, &status, &bell.requests))
                    #toast role="status" data-keep {}
                }
            }
            main { (notifications::failure_banner(&app.pusher.failures())) (content) }
        }
    };
    match bell.count() {
        0 => document(title, "app.js", body),
        count => document(&format!("({count}) {title}"), "app.js", body),
    }
}

fn navigation(current: &Section) -> Markup {
    html! {
        nav aria-label="Pages" {
            @for section in SECTIONS {
                a href=(section.path) aria-current=[(section.path == current.path).then_some("page")] {
                    (icon(section.icon)) (section.label)
                }
            }
        }
    }
}

fn halt_banner() -> Markup {
    html! {
        #halted.banner.warn {
            p { strong { "Halt is on." } " Agents must ask before any motion." }
            (action_form("release_halt", html! { button data-deliberate aria-disabled="true" { "Release" } }))
        }
    }
}
