//! Pieces that several pages use.

use jiff::Timestamp;
use maud::{Markup, Render, html};
use rig::Entry;
pub(super) use rig::views::hours_and_minutes;
use rig::views::{RigStatus, Stage};

/// The script sends every `post` form as JSON: its fields, and the `data-json` of the button pressed.
pub(super) fn action_form(action: &str, content: Markup) -> Markup {
    html! { form method="post" action={ "/api/actions/" (action) } { (content) } }
}

/// Where a form's refusal is shown. A form without one gets a toast.
pub(super) fn refusal_slot() -> Markup {
    html! { output.refusal data-keep {} }
}

/// A button that is out of reach until its section is opened, with what it will do above it.
pub(super) fn confirmed(id: &str, opener: &str, form: Markup) -> Markup {
    html! { details id=(id) { summary { (opener) "…" } (form) } }
}

pub(super) fn steps<'a>(steps: impl IntoIterator<Item = &'a String>) -> Markup {
    html! { ol.steps { @for step in steps { li { (step) } } } }
}

/// "1 frame" or "2 frames".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn panel(id: &str, heading: &str, content: Markup) -> Markup {
    html! { section.panel id=(id) { h2 { (heading) } (content) } }
}

/// A row of a `dl.facts`.
pub(super) fn fact(label: &str, value: impl Render) -> Markup {
    html! { div { dt { (label) } dd { (value) } } }
}

/// Wraps at commas where it can, so that a line does not end in the middle of a coordinate.
pub(super) fn clauses(text: &str) -> Markup {
    html! { @for clause in text.split_inclusive(", ") { span.clause { (clause.trim_end()) } " " } }
}

pub(super) fn icon(outline: &str) -> Markup {
    html! { svg.icon viewBox="0 0 24 24" aria-hidden="true" { path d=(outline) {} } }
}

/// The script rewrites these in the browser's time zone.
pub(super) fn time_of_day(time: Timestamp) -> Markup {
    html! { time datetime=(format!("{time:.0}")) data-local="time" { (time.strftime("%H:%M:%S UTC")) } }
}

pub(super) fn date_and_time(time: Timestamp) -> Markup {
    html! { time datetime=(format!("{time:.0}")) data-local="date" { (time.strftime("%F %H:%M:%S UTC")) } }
}

/// Keeps words that the rig cannot vouch for apart from its own. None is the owner.
pub(super) fn quoted(agent: Option<&str>, words: &str) -> Markup {
    html! {
        figure.quoted {
            figcaption {
                @if let Some(agent) = agent { "In the words of " bdi { (agent) } }
                @else { "In your words" }
            }
            blockquote dir="auto" { (words) }
        }
    }
}

pub(super) fn entry_text(entry: &Entry) -> Markup {
    html! {
        p { (entry.text) }
        @match entry.repeats {
            0 => {}
            1 => p.hint { "Repeated once more." },
            repeats => p.hint { "Repeated " (repeats) " more times." },
        }
        @if let Some(reason) = &entry.reason { (quoted(entry.agent.as_deref(), reason)) }
    }
}

pub(super) fn activity(status: &RigStatus) -> Markup {
    html! {
        #activity.activity.busy[!status.running.is_empty()] role="status" {
            @for progress in &status.running { p { (progress.message) } }
            @if status.running.is_empty() {
                p {
                    "Nothing is running. "
                    @if let Some(last) = &status.last_action {
                        span class=(if last.state == Stage::Done { "hint" } else { "warn" }) { "Last: " (last.message) }
                    }
                }
            }
        }
    }
}

pub(super) fn known(reading: Option<impl Render>) -> Markup {
    html! { @if let Some(reading) = reading { (reading) } @else { span.unknown { "Unknown" } } }
}
