//! What the doctor finds, with the problems first.

use maud::{Markup, html};

use crate::pages::choices::in_words;
use crate::pages::parts::{counted, panel};
use crate::setup::{Check, Verdict};

pub(super) fn render(checks: &[Check]) -> Markup {
    let with = |verdict| checks.iter().filter(move |check| check.status == verdict);
    let content = html! {
        @if with(Verdict::Failed).next().is_none() {
            p.state.good { "Ready" }
            a.button href="/" { "Go to the Rig page" }
        }
        ul.rows { @for check in with(Verdict::Failed).chain(with(Verdict::Warning)) { (row(check)) } }
        details #passed {
            summary { (counted(with(Verdict::Ok).count(), "check")) " passed" }
            ul.rows { @for check in with(Verdict::Ok) { (row(check)) } }
        }
    };
    panel("checks", "Checks", content)
}

fn row(check: &Check) -> Markup {
    let (class, word) = match check.status {
        Verdict::Ok => ("good", "OK"),
        Verdict::Warning => ("warn", "Warning"),
        Verdict::Failed => ("bad", "Failed"),
    };
    html! {
        li {
            .spread { strong { (in_words(check.name)) } span class={ "tag " (class) } { (word) } }
            p { (check.message) }
            @if let Some(fix) = &check.fix { p.hint { (fix) } }
        }
    }
}
