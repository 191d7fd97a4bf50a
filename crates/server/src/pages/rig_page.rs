//! The Rig page: how things stand, and the owner's own controls.

use axum::extract::State;
use maud::{Markup, html};
use rig::views::{Attention, Equipment, RigStatus, Trouble};
use rig::{IncidentKind, Settings};
use sky::Twilight;
use trust::capitalized;

use super::gear_panels::{degrees, mount, shutter, slew, weather, wheel};
use super::guiding::guiding;
use super::layout::{self, Page, Section};
use super::parts::{action_form, activity, date_and_time, fact, panel};
use super::{incidents, run, simulator, sky_map};
use crate::Shared;

pub(super) const SECTION: Section =
    Section { label: "Rig", path: "/", icon: "M3 12l15-8 3 5.5-16 6zM12 13v3m0 0l-4 6m4-6l4 6" };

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
                @if gear.mount.is_some() { (mount(&status.mount, &gear, html! {})) (slew(gear.camera.is_some())) }
                @else { (panel("no-mount", "Mount", html! { p.hint { "This rig has no mount." } })) }
                (sky(app.rig.settings(), &status))
            }
            div {
                (simulator::panel(&app))
                @if gear.guider.is_some() { (guiding(&app.rig.guiding())) }
                @if let Some(filter) = &status.filter { (wheel(filter, &gear)) }
                @if let Some(state) = &status.cover { (shutter("cover", state)) }
                @if let Some(state) = &status.roof { (shutter("roof", state)) }
                (weather(&app.rig.weather()))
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
        Trouble::ParkNotConfirmed => html! {
            p { "Unpark and park it again." }
            details #new-park {
                summary { "I have moved its park position" }
                (action_form("confirm_position", html! {
                    p { strong { "Look at the telescope first." } " The roof will close over it where it stands now. This does not overrule a driver that states its own park position." }
                    button.danger { "I have looked, and it is parked" }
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

fn sky(settings: &Settings, status: &RigStatus) -> Markup {
    let sky = &status.sky;
    let darkness = match sky.twilight {
        Twilight::Day | Twilight::Dark => capitalized(sky.twilight.name()),
        twilight => format!("{} twilight", capitalized(twilight.name())),
    };
    let moon = format!("{}, {:.0}% lit", degrees(sky.moon_altitude_degrees), sky.moon_illumination * 100.0);
    let content = html! {
        p.state { (darkness) }
        (sky_map::map(settings, status, &[]))
        dl.facts {
            (fact("Sun", degrees(sky.sun_altitude_degrees)))
            (fact("Moon", moon))
            (fact("Rig's time", date_and_time(status.time_utc)))
        }
    };
    panel("sky", "Sky", content)
}
