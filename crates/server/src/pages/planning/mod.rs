//! Planning a night, and reporting on one.

mod drafts;
mod rehearsal;
mod report;
mod report_charts;
mod tonight;

use axum::Router;
use axum::routing::get;
pub(super) use drafts::draft_links;
use jiff::Timestamp;
use jiff::civil::Date;
use maud::{Markup, html};
use serde_json::{Map, Value};
use trust::{Arguments, Refusal, capitalized};

use super::layout::Section;
use crate::api::Query;
use crate::problem::Problem;
use crate::{App, Shared};

pub(super) const TONIGHT: &str = "/library/tonight";
pub(super) const REPORT: &str = "/journal/report";

/// A page takes the arguments of the tool that it shows.
type Asked = Result<Query<Map<String, Value>>, Problem>;

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route(TONIGHT, get(tonight::show))
        .route("/library/{id}/rehearsal", get(rehearsal::show))
        .route("/library/drafts/{id}", get(drafts::show))
        .route(REPORT, get(report::show))
}

fn arguments(asked: Asked) -> Arguments {
    asked.map(|Query(given)| given.into()).unwrap_or_default()
}

fn heading(section: &Section, title: &str) -> Markup {
    html! { div { p.hint { a href=(section.path) { (section.label) } } h1 { (title) } } }
}

fn night_field(night: Option<Date>) -> Markup {
    html! { label { "Night that begins on" input type="date" name="night" value=[night]; } }
}

fn refusal(refusal: &Refusal) -> Markup {
    html! { p #refusal.warn { (capitalized(&refusal.to_string())) "." } }
}

/// On the site's clock, like the times in the rig's own sentences beside it.
fn site_time(app: &App, time: Timestamp) -> String {
    let zone = app.rig.settings().time_zone.clone().unwrap_or(jiff::tz::TimeZone::UTC);
    zone.to_datetime(time).strftime("%H:%M").to_string()
}

fn zone_hint(app: &App) -> &'static str {
    if app.rig.settings().time_zone.is_some() {
        "Times are on the site's clock."
    } else {
        "Times are in UTC."
    }
}

/// A labelled bar. `amount` is the text for `share`, which is from 0 to 1.
fn bar(label: Markup, amount: &str, share: f64) -> Markup {
    html! {
        .meter {
            p.spread { span { (label) } span.amount { (amount) } }
            progress value=(format!("{share:.3}")) aria-hidden="true" {}
        }
    }
}
