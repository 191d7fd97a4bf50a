//! The Equipment page: each device, and the owner's controls for it.

mod accessories;
pub(super) mod alignment;

use axum::extract::State;
use devices::MountKind;
use jiff::Timestamp;
use maud::{Markup, html};
use rig::views::{Equipment, MountView};
use serde_json::json;

use super::choices::switch;
use super::gear_panels::{mount, shutter, slew, weather, wheel};
use super::imaging;
use super::layout::{self, Page, Section};
use super::parts::{action_form, activity, known, panel};
use crate::Shared;

pub(super) const SECTION: Section =
    Section { label: "Equipment", path: "/equipment", icon: "M9 3v5m6-5v5M6 8h12v4a6 6 0 01-12 0zM12 18v4" };

pub(super) async fn show(State(app): State<Shared>) -> Page {
    let (status, gear) = (app.rig.status(), app.rig.equipment());
    let content = html! {
        h1.unseen { "Equipment" }
        (activity(&status))
        #gear.columns {
            div {
                @if gear.mount.is_some() {
                    (mount(&status.mount, &gear, tracking(&status.mount, &gear)))
                    (slew(gear.camera.is_some()))
                }
                @if let Some(state) = &status.cover { (shutter("cover", state)) }
                @if let Some(state) = &status.roof { (shutter("roof", state)) }
                @if let Some(filter) = &status.filter { (wheel(filter, &gear)) }
                @if gear.focuser.is_some() { (focuser(app.rig.autofocus_status().position, &gear)) }
            }
            div {
                (accessories::cooler(&gear))
                (accessories::outlets(&gear))
                (accessories::flat_panel(&gear))
                @if status.weather.is_some() { (weather(&app.rig.weather())) }
                @if app.rig.has_all_sky() { (all_sky(status.time_utc)) }
                (links(&gear))
            }
        }
    };
    layout::page(&app, &SECTION, "Equipment", content).await
}

fn tracking(mount: &MountView, gear: &Equipment) -> Markup {
    html! {
        @if let Some(is_on) = mount.tracking {
            (action_form(
                if is_on { "stop_tracking" } else { "start_tracking" },
                switch("Tracking", "Follows the sky from where it stands.", is_on, json!({})),
            ))
        }
        @if gear.camera.is_some() && gear.mount_kind != Some(MountKind::AltAz) {
            a.button href=(alignment::PATH) { "Polar alignment" }
        }
    }
}

fn focuser(position: Option<i32>, gear: &Equipment) -> Markup {
    let content = html! {
        p.state { (known(position)) }
        @if let Some((position, travel)) = position.zip(gear.focuser_travel) { (imaging::moves(position, travel)) }
    };
    panel("focuser", "Focuser", content)
}

/// A new address each minute is what makes the browser fetch it again.
fn all_sky(now: Timestamp) -> Markup {
    let address = format!("/api/weather/picture?minute={}", now.as_second() / 60);
    let content = html! {
        img.frame src=(address) alt="The all-sky camera's latest picture";
        p.hint { "It is the latest that the camera's own program has saved, and may be old." }
    };
    panel("all-sky", "All-sky camera", content)
}

fn links(gear: &Equipment) -> Markup {
    let devices = [
        ("Mount", &gear.mount),
        ("Camera", &gear.camera),
        ("Focuser", &gear.focuser),
        ("Filter wheel", &gear.filter_wheel),
        ("Guider", &gear.guider),
        ("Cover", &gear.cover),
        ("Flat panel", &gear.flat_panel),
        ("Roof", &gear.roof),
        ("Switch", &gear.switch),
        ("Weather station", &gear.weather),
        ("Safety monitor", &gear.safety_monitor),
    ];
    let content = html! {
        @if devices.iter().all(|(_, device)| device.is_none()) { p.hint { "This rig has no devices yet." } }
        ul.rows {
            @for (role, device) in devices.into_iter().filter_map(|(role, device)| Some((role, device.as_ref()?))) {
                li {
                    .spread {
                        span { strong { (role) } " " span.hint { bdi { (device.name) } ", " (device.driver) } }
                        @if device.connected { span.tag.good { "Connected" } } @else { span.tag.warn { "No link" } }
                    }
                    @if let Some(fault) = &device.fault { p.warn { (trust::capitalized(fault)) "." } }
                }
            }
        }
    };
    panel("devices", "Devices", content)
}
