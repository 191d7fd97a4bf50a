//! What the doctor finds, with the problems first.

use std::collections::BTreeSet;

use maud::{Markup, html};

use crate::pages::choices::in_words;
use crate::pages::parts::{counted, panel};
use crate::setup::{Check, Verdict};

pub(super) fn render(checks: &[Check]) -> Markup {
    let with = |verdict| checks.iter().filter(move |check| check.status == verdict);
    // A server that is down fails each of its devices, with one fix.
    let mut told = BTreeSet::new();
    let content = html! {
        @if with(Verdict::Failed).next().is_none() {
            p.state.good { "Ready" }
            a.button href="/" { "Go to the Rig page" }
        }
        ul.rows { @for check in with(Verdict::Failed).chain(with(Verdict::Warning)) {
            (row(check, check.fix.as_ref().filter(|fix| told.insert(*fix))))
        } }
        details #passed {
            summary { (counted(with(Verdict::Ok).count(), "check")) " passed" }
            ul.rows { @for check in with(Verdict::Ok) { (row(check, None)) } }
        }
    };
    panel("checks", "Checks", content)
}

fn row(check: &Check, fix: Option<&String>) -> Markup {
    let (class, word) = match check.status {
        Verdict::Ok => ("good", "OK"),
        Verdict::Warning => ("warn", "Warning"),
        Verdict::Failed => ("bad", "Failed"),
    };
    html! {
        li {
            .spread { strong { (in_words(check.name)) } span class={ "tag " (class) } { (word) } }
            p { (check.message) }
            @if let Some(fix) = fix { p.hint { (fix) } }
        }
    }
}
