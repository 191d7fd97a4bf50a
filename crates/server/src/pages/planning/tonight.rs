//! Tonight's best targets, with the numbers behind each.

use axum::extract::State;
use maud::{Markup, html};
use rig::{Suggestion, Suggestions};
use serde_json::json;
use trust::{Arguments, capitalized};

use super::{Asked, TONIGHT, arguments, bar, heading, night_field, refusal, site_time, zone_hint};
use crate::pages::layout::{self, Page};
use crate::pages::library::SECTION;
use crate::pages::parts::{fact, hours_and_minutes, known, panel};
use crate::{App, Shared};

const KINDS: [(&str, &str); 4] =
    [("", "Any"), ("nebula", "Nebulae"), ("galaxy", "Galaxies"), ("cluster", "Clusters")];
const FILTERS: [(&str, &str); 3] = [("", "The wheel's"), ("true", "Narrowband"), ("false", "Broadband")];

pub(super) async fn show(State(app): State<Shared>, asked: Asked) -> Page {
    let arguments = arguments(asked);
    let suggestions = app.rig.suggestions(&arguments).await;
    let content = html! {
        (heading(&SECTION, "Tonight"))
        @match &suggestions {
            Ok(suggestions) => (panel("sky", &suggestions.night.strftime("Night of %A %-d %B").to_string(), sky(suggestions))),
            Err(cause) => (refusal(cause)),
        }
        (choices(&arguments))
        @if let Ok(suggestions) = &suggestions {
            ol #suggestions.stack.ranked { @for target in &suggestions.targets { (entry(&app, target)) } }
            p.hint { "A score is the product of its four factors. " (zone_hint(&app)) }
        }
    };
    layout::page(&app, &SECTION, "Tonight", content).await
}

fn sky(suggestions: &Suggestions) -> Markup {
    html! {
        p { (suggestions.message) }
        dl.facts.pairs {
            (fact("Darkness", format!("{} h", suggestions.dark_hours)))
            (fact("With no Moon", format!("{} h", suggestions.moonless_hours)))
            (fact("Moon", format!("{:.0}% lit", 100.0 * suggestions.moon_illumination)))
            (fact("Field", known(suggestions.field_arcminutes.map(size))))
        }
    }
}

fn choices(arguments: &Arguments) -> Markup {
    let given = |name| arguments.text(name).ok().flatten().unwrap_or_default();
    let select = |label: &str, name, options: &[(&str, &str)]| {
        html! {
            label { (label) select name=(name) {
                @for (value, text) in options { option value=(value) selected[given(name) == *value] { (text) } }
            } }
        }
    };
    html! {
        details #choices.panel data-keep {
            summary { "Another night, kind or field" }
            form action=(TONIGHT) {
                .pair {
                    (night_field(given("night").parse().ok()))
                    (select("Kind", "kind", &KINDS))
                    (select("Filters", "narrowband", &FILTERS))
                    label { "Field width, °" input type="number" name="field_width_degrees" min="0" max="90" step="any" value=(given("field_width_degrees")); }
                    label { "How many" input type="number" name="limit" min="1" max="50" placeholder="10" value=(given("limit")); }
                    button { "Show" }
                }
            }
        }
    }
}

fn entry(app: &App, target: &Suggestion) -> Markup {
    let id: String = target.name.chars().filter(char::is_ascii_alphanumeric).collect();
    let (factors, time) = (&target.factors, |time| site_time(app, time));
    let place = json!({"name": target.name, "ra_hours": target.ra_hours, "dec_degrees": target.dec_degrees, "frames": []});
    let draft = json!({"name": target.name, "before": ["unpark"], "after": ["park"], "targets": [place]});
    html! {
        li.panel.sequence id={ "target-" (id) } {
            .spread { h2 { (target.name) } span.tag.good { "Score " (target.score.round()) } }
            p.hint {
                (capitalized(target.kind)) " · " (size(target.size_arcminutes))
                @if let Some(fill) = target.fill { " · " (format!("{:.0}%", 100.0 * fill)) " of the frame" }
                " · " (target.filters)
            }
            dl.facts {
                (fact("Usable", format!("{} to {} ({})", time(target.from_utc), time(target.until_utc), hours_and_minutes(target.usable_hours * 3600.0))))
                (fact("Highest", format!("{}° at {}", target.best_altitude_degrees, time(target.best_utc))))
                (fact("Moon", format!("{}° away", target.moon_distance_degrees)))
            }
            details id={ "why-" (id) } {
                summary { "Why, and what next" }
                .stack {
                    @for (label, factor) in [("Appeal", Some(factors.appeal)), ("Framing", factors.framing), ("Time and altitude", Some(factors.time)), ("Moon", Some(factors.moon))] {
                        @if let Some(factor) = factor { (bar(html! { (label) }, &format!("{factor:.2}"), factor)) }
                    }
                    form method="post" action="/api/sequences" data-then="/library/{id}" {
                        button data-json=(draft) { "Begin a sequence for it" }
                    }
                }
            }
        }
    }
}

fn size((long, short): (f64, f64)) -> String {
    match long {
        120.0.. => format!("{:.1}° × {:.1}°", long / 60.0, short / 60.0),
        10.0.. => format!("{long:.0}′ × {short:.0}′"),
        _ => format!("{long:.1}′ × {short:.1}′"),
    }
}
