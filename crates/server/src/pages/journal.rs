//! The night journal, a page at a time.

use std::collections::BTreeSet;

use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use rig::views::JournalPage;
use rig::{Kind, Numbered};
use trust::capitalized;

use super::choices::variants;
use super::layout::{self, Page, Section};
use super::parts::{entry_text, panel, time_of_day};
use super::planning::REPORT;
use crate::api::Paging;
use crate::{App, Shared};

pub(super) const SECTION: Section =
    Section { label: "Journal", path: "/journal", icon: "M5 3h14v18H5zM9 8h6M9 12h6M9 16h3" };

const PAGE_LENGTH: usize = 50;
const BUILT_IN: [&str; 4] = ["owner", "rig", "guardian", "built-in operator"];

pub(super) async fn show(State(app): State<Shared>, place: Result<Query<Paging>, QueryRejection>) -> Page {
    let understood = place.is_ok();
    let Query(place) = place.unwrap_or_default();
    let content = html! {
        .spread {
            h1 { "Journal" }
            a.button href={ (REPORT) @if let Some(night) = place.night { "?night=" (night) } } { "Night report" }
        }
        (filters(&app, &place))
        @if !understood { p.warn { "The filter or page in the address is not valid, so these are the newest entries." } }
        @match app.rig.journal_page(place.clone().query(PAGE_LENGTH)).await {
            Ok(page) => (entries(&page, &place)),
            Err(error) => p.warn { "The journal cannot be read: " (error) "." },
        }
    };
    layout::page(&app, &SECTION, "Journal", content).await
}

fn filters(app: &App, place: &Paging) -> Markup {
    // A revoked agent can still be asked for by the address.
    let agents: BTreeSet<_> =
        app.rig.agents().into_iter().map(|agent| agent.name).chain(place.who.clone()).collect();
    let names =
        BUILT_IN.into_iter().chain(agents.iter().map(String::as_str).filter(|name| !BUILT_IN.contains(name)));
    html! {
        details #filters open[!filter_of(place).is_empty()] {
            summary { "Filter and export" }
            form action=(SECTION.path) {
                label { "Night that began on" input type="date" name="night" value=[place.night]; }
                .buttons {
                    label { "Kind" select name="kind" {
                        option value="" { "Any" }
                        @for (kind, name) in variants::<Kind>() { option value=(name) selected[place.kind == Some(kind)] { (capitalized(&name)) } }
                    } }
                    label { "Who" select name="who" {
                        option value="" { "Anyone" }
                        @for name in names { option value=(name) selected[place.who.as_deref() == Some(name)] { (name) } }
                    } }
                }
                .buttons { button.primary { "Show" } button formaction="/api/journal.csv" { "Export as CSV" } }
            }
        }
    }
}

/// As the end of a query.
fn filter_of(place: &Paging) -> String {
    let fields = [
        ("night", place.night.map(|night| night.to_string())),
        ("kind", place.kind.map(|kind| <&str>::from(kind).into())),
        ("who", place.who.as_ref().map(|who| utf8_percent_encode(who, NON_ALPHANUMERIC).to_string())),
    ];
    fields.into_iter().filter_map(|(name, value)| Some(format!("&{name}={}", value?))).collect()
}

fn entries(page: &JournalPage, place: &Paging) -> Markup {
    let filter = filter_of(place);
    html! {
        @if page.entries.is_empty() { p.hint { "No entry matches." } }
        @for night in page.entries.chunk_by(|one, next| one.entry.night == next.entry.night) {
            @if let Some(date) = night.first().map(|first| first.entry.night) {
                (panel(&format!("night-{date}"), &date.strftime("Night of %A %-d %B %Y").to_string(), html! {
                    ol.rows { @for entry in night { (row(entry)) } }
                }))
            }
        }
        #paging.buttons {
            @if place.cursor.is_some() || !filter.is_empty() { a.button href=(SECTION.path) { "Newest" } }
            @if let Some(cursor) = &page.next_cursor {
                a.button href={ (SECTION.path) "?cursor=" (cursor) (filter) } { "Older" }
            }
        }
    }
}

fn row(Numbered { id, entry }: &Numbered) -> Markup {
    let tone = match entry.kind {
        Kind::Alert => "tag bad",
        Kind::Refused | Kind::Denied | Kind::Expired | Kind::Withdrawn => "tag warn",
        Kind::Approved => "tag good",
        _ => "tag",
    };
    html! {
        li id={ "entry-" (id) } {
            p.hint.spread {
                span { (time_of_day(entry.time)) " · " bdi { (entry.actor) } }
                span class=(tone) { (capitalized(entry.kind.into())) }
            }
            (entry_text(entry))
        }
    }
}
