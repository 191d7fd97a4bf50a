//! Panels that the Rig and Equipment pages share.

use std::time::Duration;

use maud::{Markup, html};
use rig::views::{Equipment, MountView, Setting, WeatherView};
use serde_json::json;
use sky::J2000;
use trust::{capitalized, spoken};

use super::parts::{action_form, clauses, fact, known, panel, refusal_slot};

/// A reading older than this is shown with its age.
const FRESH_SECONDS: f64 = 15.0;

pub(super) fn mount(mount: &MountView, gear: &Equipment, more: Markup) -> Markup {
    let state = match (mount.slewing, mount.parked, mount.tracking) {
        (Some(true), ..) => Some("Slewing"),
        (_, Some(true), _) => Some("Parked"),
        (.., Some(true)) => Some("Tracking"),
        (_, Some(false), Some(false)) => Some("Stopped"),
        _ => None,
    };
    let position = mount.ra_hours.zip(mount.dec_degrees).and_then(|(ra, dec)| J2000::new(ra, dec).ok());
    let content = html! {
        p.state { (known(state)) (age(mount.age_seconds)) }
        dl.facts {
            (fact("J2000", known(position.map(|position| clauses(&position.to_string())))))
            (fact("Altitude", known(mount.altitude_degrees.map(degrees))))
            (fact("Azimuth", known(mount.azimuth_degrees.map(degrees))))
            @if gear.mount_kind == Some(devices::MountKind::German) {
                (fact("Pier side", known(mount.pier_side.map(capitalized))))
            }
        }
        .buttons {
            (action_form("unpark", html! { button { "Unpark" } }))
            (action_form("park", html! { button { "Park" } }))
            @if gear.can_home == Some(true) { (action_form("home", html! { button { "Home" } })) }
        }
        (more)
    };
    panel("mount", "Mount", content)
}

pub(super) fn slew(has_camera: bool) -> Markup {
    let field = |label, name, example| {
        html! { label { (label) input name=(name) placeholder=(example) required autocomplete="off" spellcheck="false"; } }
    };
    let form = |fields: Markup, label: &str| {
        let skip = html! { label.tick { input type="checkbox" name="skip_centering" value="true"; "Skip centering" } };
        action_form(
            "slew_to_target",
            html! { (fields) @if has_camera { (skip) } (refusal_slot()) button.primary { (label) } },
        )
    };
    let coordinates = html! {
        .buttons { (field("RA, hours", "ra_hours", "13:29:53")) (field("Dec, degrees", "dec_degrees", "+47:11:43")) }
    };
    let content = html! {
        (form(field("Target", "target", "M31, Heart Nebula, Vega…"), "Slew"))
        details { summary { "By J2000 coordinates" } (form(coordinates, "Slew to coordinates")) }
    };
    panel("slew", "Slew", content)
}

pub(super) fn wheel(filter: &Setting, gear: &Equipment) -> Markup {
    let choices = html! {
        .buttons.small {
            @for name in gear.filters.iter().flatten() {
                button data-json=(json!({ "filter": name })) aria-pressed=(filter.state.as_ref() == Some(name)) { (name) }
            }
        }
    };
    let content = html! {
        p.state { (known(filter.state.as_ref())) (age(filter.age_seconds)) }
        (action_form("set_filter", choices))
    };
    panel("filter", "Filter", content)
}

/// `name` is the device's, as its actions spell it.
pub(super) fn shutter(name: &str, shutter: &Setting) -> Markup {
    let content = html! {
        p.state { (known(shutter.state.as_deref().map(capitalized))) (age(shutter.age_seconds)) }
        .buttons {
            @for verb in ["open", "close"] {
                (action_form(&format!("{verb}_{name}"), html! { button { (capitalized(verb)) " " (name) } }))
            }
        }
    };
    panel(name, &capitalized(name), content)
}

pub(super) fn weather(weather: &WeatherView) -> Markup {
    let readings = &weather.readings;
    let measured = [
        ("Temperature", readings.temperature_c, 1, " °C"),
        ("Dew point", readings.dew_point_c, 1, " °C"),
        ("Humidity", readings.humidity_percent, 0, "%"),
        ("Cloud", readings.cloud_cover_percent, 0, "%"),
        ("Wind", readings.wind_speed_kph, 0, " km/h"),
        ("Gusts", readings.wind_gust_kph, 0, " km/h"),
        ("Rain", readings.rain_mm_per_hour, 1, " mm/h"),
        ("Pressure", readings.pressure_hpa, 0, " hPa"),
    ];
    let content = html! {
        p.warn[weather.safe == Some(false)] { (weather.message) (age(weather.age_seconds)) }
        dl.facts.pairs {
            @for (label, value, decimals, unit) in measured {
                @if let Some(value) = value { (fact(label, format!("{value:.decimals$}{unit}"))) }
            }
        }
    };
    panel("weather", "Weather", content)
}

fn age(seconds: Option<f64>) -> Markup {
    let old = seconds.filter(|&seconds| seconds > FRESH_SECONDS);
    html! {
        @if let Some(age) = old.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            " " span.tag.warn { (spoken(age)) " ago" }
        }
    }
}

pub(super) fn degrees(angle: f64) -> String {
    format!("{angle:.1}°").replace('-', "−")
}
