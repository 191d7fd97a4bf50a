//! What the pages under Settings share.

use maud::{Markup, html};

use super::layout::{self, Page, Section};
use super::{guardian, notifications, routines, rules, setup};
use crate::App;

pub(super) const SECTION: Section = Section {
    label: "Settings",
    path: "/settings/agents",
    icon: "M3 7h10m4 0h4M3 17h4m4 0h10M13 4h4v6h-4zM7 14h4v6H7z",
};

const TABS: [(&str, &str); 6] = [
    ("Agents", SECTION.path),
    ("Notifications", notifications::PATH),
    ("Guardian", guardian::PATH),
    ("Routines", routines::PATH),
    ("Rules", rules::PATH),
    ("Sign-ins", super::reach::sign_ins::PATH),
];

/// `title` is that of its tab.
pub(super) async fn page(app: &App, title: &str, content: Markup) -> Page {
    let tabs = TABS.into_iter().chain(app.setup.is_some().then_some(setup::TAB));
    let content = html! {
        h1.unseen { (title) }
        .tabs role="navigation" aria-label="Settings" {
            @for (label, path) in tabs { a href=(path) aria-current=[(label == title).then_some("page")] { (label) } }
        }
        (content)
    };
    layout::page(app, &SECTION, title, content).await
}
