//! The Rig page: how things stand, and the owner's own controls.

use std::time::Duration;

use axum::extract::State;
use maud::{Markup, html};
use rig::IncidentKind;
use rig::views::{Attention, Equipment, MountView, RigStatus, Setting, Trouble, WeatherView};
use serde_json::json;
use sky::{J2000, Twilight};
use trust::{capitalized, spoken};

use super::guiding::guiding;
use super::layout::{self, Page, Section};
use super::parts::{action_form, activity, clauses, date_and_time, fact, known, panel, refusal_slot};
use super::{incidents, run, simulator};
use crate::Shared;

pub(super) const SECTION: Section =
    Section { label: "Rig", path: "/", icon: "M3 12l15-8 3 5.5-16 6zM12 13v3m0 0l-4 6m4-6l4 6" };

/// A reading older than this is shown with its age.
const FRESH_SECONDS: f64 = 15.0;

pub(super) async fn show(State(app): State<Shared>) -> Page {
    let (status, gear) = (app.rig.status(), app.rig.equipment());
    let content = html! {
        h1.unseen { "Rig" }
        (activity(&status))
        (incidents::open(&status.incidents, status.guardian_hold.as_deref()))
        #attention.stack { @for item in status.attention.iter().filter(|item| !is_told_by_guardian(item, &status)) { (attention(item, &status, &gear)) } }
        #gear.columns {
            div {
                (run::brief(&app.rig.run_progress()))
                @if gear.mount.is_some() { (mount(&status.mount, &gear)) (slew(gear.camera.is_some())) }
                @else { (panel("no-mount", "Mount", html! { p.hint { "This rig has no mount." } })) }
            }
            div {
                (simulator::panel(&app))
                @if gear.guider.is_some() { (guiding(&app.rig.guiding())) }
                @if let Some(filter) = &status.filter { (wheel(filter, &gear)) }
                @if let Some(state) = &status.cover { (shutter("cover", state)) }
                @if let Some(state) = &status.roof { (shutter("roof", state)) }
                (weather(&app.rig.weather()))
                (sky(&status))
            }
        }
    };
    layout::page(&app, &SECTION, "Rig", content).await
}

fn is_told_by_guardian(item: &Attention, status: &RigStatus) -> bool {
    matches!(item.trouble, Trouble::UnsafeWeather)
        && status.incidents.iter().any(|incident| incident.kind == IncidentKind::UnsafeWeather)
}

fn attention(item: &Attention, status: &RigStatus, gear: &Equipment) -> Markup {
    let remedy = match item.trouble {
        Trouble::PositionUnknown => html! {
            @if gear.has_home_sensors == Some(true) { p { "The safe way out is Home: the mount finds itself by its sensors." } }
            details #confirm-position {
                summary { "Confirm the position by eye" }
                (action_form("confirm_position", html! {
                    p {
                        strong { "Look at the telescope first." }
                        " If it does not point there, every limit will be wrong, and the next move can drive it into the pier or the Sun."
                    }
                    button.danger { "I have looked, and it points there" }
                }))
            }
        },
        Trouble::MountClock => action_form(
            "set_mount_clock",
            html! {
                p { "The rig's time is " strong { (date_and_time(status.time_utc)) } ". If that is right, give the mount this time and the rig's site." }
                button { "Set the mount's clock" }
            },
        ),
        _ => html! {},
    };
    html! { .panel.trouble { p.warn { (item.message) } (remedy) } }
}

fn mount(mount: &MountView, gear: &Equipment) -> Markup {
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
    };
    panel("mount", "Mount", content)
}

fn slew(has_camera: bool) -> Markup {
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

fn wheel(filter: &Setting, gear: &Equipment) -> Markup {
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
fn shutter(name: &str, shutter: &Setting) -> Markup {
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

fn weather(weather: &WeatherView) -> Markup {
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

fn sky(status: &RigStatus) -> Markup {
    let sky = &status.sky;
    let darkness = match sky.twilight {
        Twilight::Day | Twilight::Dark => capitalized(sky.twilight.name()),
        twilight => format!("{} twilight", capitalized(twilight.name())),
    };
    let moon = format!("{}, {:.0}% lit", degrees(sky.moon_altitude_degrees), sky.moon_illumination * 100.0);
    let content = html! {
        p.state { (darkness) }
        dl.facts {
            (fact("Sun", degrees(sky.sun_altitude_degrees)))
            (fact("Moon", moon))
            (fact("Rig's time", date_and_time(status.time_utc)))
        }
    };
    panel("sky", "Sky", content)
}

fn age(seconds: Option<f64>) -> Markup {
    let old = seconds.filter(|&seconds| seconds > FRESH_SECONDS);
    html! {
        @if let Some(age) = old.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            " " span.tag.warn { (spoken(age)) " ago" }
        }
    }
}

fn degrees(angle: f64) -> String {
    format!("{angle:.1}°").replace('-', "−")
}
