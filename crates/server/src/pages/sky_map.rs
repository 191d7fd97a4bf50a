//! The sky as one sees it lying down, with north at the top: where the telescope may point, where it
//! does, and the way that a requested move would take.

use maud::{Markup, html};
use rig::Settings;
use rig::views::RigStatus;
use sky::{Horizontal, Local, Sky};

/// Of the horizon, in the picture's units.
const RADIUS: f64 = 100.0;
const AZIMUTH_STEP: usize = 3;
const COMPASS: [(&str, f64); 4] = [("N", 0.0), ("E", 90.0), ("S", 180.0), ("W", 270.0)];

/// `path` is empty where no move is asked for.
pub(super) fn map(settings: &Settings, status: &RigStatus, path: &[Horizontal]) -> Markup {
    let (limits, sky) = (&settings.limits, Sky::at(settings.site, status.time_utc));
    let at = |altitude_degrees, azimuth_degrees| Horizontal { altitude_degrees, azimuth_degrees };
    let lowest = (0..360).step_by(AZIMUTH_STEP).map(f64::from).map(|azimuth| {
        let horizon = limits.horizon.altitude_at(azimuth).unwrap_or(0.0);
        at(horizon.max(limits.altitude_floor_degrees), azimuth)
    });
    let mount = status
        .mount
        .altitude_degrees
        .zip(status.mount.azimuth_degrees)
        .map(|(altitude, azimuth)| at(altitude, azimuth));
    let pole = Local::wrapping(0.0, 90f64.copysign(settings.site.latitude())).horizontal(settings.site);
    let bodies =
        [("Sun", sky.sun()), ("Moon", sky.moon())].map(|(name, position)| (name, sky.horizontal(position)));
    let description = match (mount, path.last()) {
        (_, Some(goal)) => format!("A map of the sky. The move ends {}.", in_words(*goal)),
        (Some(mount), None) => format!("A map of the sky. The telescope points {}.", in_words(mount)),
        (None, None) => "A map of the sky. Where the telescope points is unknown.".into(),
    };
    html! {
        figure.sky-map {
            svg viewBox="-118 -118 236 236" role="img" aria-label=(description) {
                circle.barred r=(RADIUS) {}
                polygon.open points=(points(lowest)) {}
                @if limits.zenith_limit_degrees < 90.0 { circle.barred r=(reach(limits.zenith_limit_degrees)) {} }
                @for altitude in [30.0, 60.0] { circle.grid r=(format!("{:.1}", reach(altitude))) {} }
                path.grid d={ "M0 -" (RADIUS) "V" (RADIUS) } {}
                @for (letter, azimuth) in COMPASS { text transform=(placed(at(-9.0, azimuth))) { (letter) } }
                path.pole transform=(placed(pole)) d="M-3 0h6M0-3v6" {}
                @for (name, place) in bodies.into_iter().filter(|(_, place)| place.altitude_degrees > 0.0) {
                    g transform=(placed(place)) { circle.body r="4" {} text y="12" { (name) } }
                }
                @if let Some(goal) = path.last() {
                    polyline.way points=(points(path.iter().copied())) {}
                    circle.goal transform=(placed(*goal)) r="7" {}
                }
                @if let Some(mount) = mount { circle.mount transform=(placed(mount)) r="4.5" {} }
            }
            figcaption.hint {
                @if mount.is_some() { span { "● Telescope" } }
                @if !path.is_empty() { span { "◯ Where it would go" } }
                span { "Shaded: beyond your limits" }
            }
        }
    }
}

fn reach(altitude_degrees: f64) -> f64 {
    // What is far under the horizon stays in the picture, at its edge.
    RADIUS * (90.0 - altitude_degrees.max(-10.0)) / 90.0
}

fn point(place: Horizontal) -> String {
    let (east, north) = place.azimuth_degrees.to_radians().sin_cos();
    let reach = reach(place.altitude_degrees);
    format!("{:.1},{:.1}", -east * reach, -north * reach)
}

fn points(places: impl Iterator<Item = Horizontal>) -> String {
    places.map(point).collect::<Vec<_>>().join(" ")
}

fn placed(place: Horizontal) -> String {
    format!("translate({})", point(place))
}

fn in_words(place: Horizontal) -> String {
    format!("at altitude {:.0}°, azimuth {:.0}°", place.altitude_degrees, place.azimuth_degrees)
}
