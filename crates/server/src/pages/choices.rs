//! Controls that take effect at a tap.

use maud::{Markup, html};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use trust::{Level, capitalized};
use utoipa::PartialSchema;

/// Every value of a plain enum with its name in the API, so that a page offers a new one unasked.
pub(super) fn variants<T: PartialSchema + DeserializeOwned>() -> Vec<(T, String)> {
    let schema = json!(T::schema());
    let names = schema.get("enum").and_then(Value::as_array).into_iter().flatten();
    names.filter_map(|name| Some((T::deserialize(name).ok()?, name.as_str()?.into()))).collect()
}

/// "Safe park" for `safe_park`.
pub(super) fn in_words(name: &str) -> String {
    let words = name.split('_').map(|word| match word {
        "phd2" | "hfr" | "rms" | "snr" | "ra" => word.to_uppercase(),
        "rerun" => "re-run".into(),
        _ => word.into(),
    });
    capitalized(&words.collect::<Vec<_>>().join(" "))
}

pub(super) fn patch_form(route: &str, controls: Markup) -> Markup {
    html! { form method="post" action=(route) data-method="PATCH" { (controls) } }
}

/// `flip` is what a tap sends.
pub(super) fn switch(label: &str, meaning: &str, on: bool, flip: Value) -> Markup {
    html! {
        button.choice role="switch" aria-checked=(on) data-json=(flip) {
            span { strong { (label) } span.hint { (meaning) } }
        }
    }
}

/// Buttons, not radios: an arrow key would set each level that it passed through.
pub(super) fn choice(label: Markup, meaning: &str, is_chosen: bool, choose: Value) -> Markup {
    html! { button.choice data-json=(choose) aria-pressed=(is_chosen) { span { (label) span.hint { (meaning) } } } }
}

pub(super) fn dial(field: &str, meanings: [(Level, &str); 3], current: Level) -> Markup {
    html! {
        @for (level, meaning) in meanings {
            @let label = html! { strong { (level.label()) } @if level == Level::default() { " " span.tag { "Default" } } };
            (choice(label, meaning, level == current, json!({ field: level })))
        }
    }
}
