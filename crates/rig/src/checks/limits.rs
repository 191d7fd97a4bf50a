//! Where the telescope may point, and how far it may track.

use std::time::Duration;

use devices::PierSide;
use sky::Local;
use trust::Boundary;

use super::{PierBelief, Sighting};
use crate::Settings;

/// How long before a limit tracking is stopped: time to notice a mount that ignores the stop, and
/// to try again.
pub const LOOK_AHEAD: Duration = Duration::from_secs(60);
/// In the last hour before a crossing, the far side is a flip made early, which tracking only eases.
const EARLY_FLIP_HOURS: f64 = 11.0;
/// With no word on its side, a mount this soon after a crossing is taken not to have flipped.
const UNKNOWN_SIDE_HOURS: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breach {
    Boundary(Boundary),
    Meridian { minutes: f64 },
    PositionUnknown,
}

impl std::fmt::Display for Breach {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Boundary(boundary) => write!(formatter, "the telescope has reached {boundary}"),
            Self::Meridian { minutes } => {
                write!(
                    formatter,
                    "the mount has reached the meridian limit of {minutes} minutes without a flip"
                )
            }
            Self::PositionUnknown => {
                formatter.write_str("no limit can be kept while the mount's position is unknown")
            }
        }
    }
}

/// The boundary that `place` is beyond, with its altitude.
pub fn check_bounds(place: Local, settings: &Settings) -> Result<(), (Boundary, f64)> {
    let limits = &settings.limits;
    let horizontal = place.horizontal(settings.site);
    let altitude = horizontal.altitude_degrees;
    let boundary = match limits.horizon.altitude_at(horizontal.azimuth_degrees) {
        _ if altitude < limits.altitude_floor_degrees => Boundary::Floor(limits.altitude_floor_degrees),
        Some(horizon) if altitude < horizon => Boundary::Horizon(horizon),
        _ if altitude > limits.zenith_limit_degrees => Boundary::Zenith(limits.zenith_limit_degrees),
        _ => return Ok(()),
    };
    Err((boundary, altitude))
}

/// Negative while the crossing that calls for this side's flip is still to come.
pub fn minutes_past_meridian(side: PierSide, place: Local) -> f64 {
    let hours = side.hours_past_meridian(place.hour_angle_hours());
    60.0 * if hours <= EARLY_FLIP_HOURS { hours } else { hours - 24.0 }
}

/// Why a mount that is tracking has to be stopped now.
pub fn tracking_breach(
    mount: &Sighting,
    position_unknown: bool,
    pier: PierBelief,
    settings: &Settings,
) -> Option<Breach> {
    if position_unknown {
        return Some(Breach::PositionUnknown);
    }
    let ahead = mount.place.after(LOOK_AHEAD);
    if let Err((boundary, _)) = check_bounds(mount.place, settings).and(check_bounds(ahead, settings)) {
        return Some(Breach::Boundary(boundary));
    }
    let minutes = settings.limits.meridian_limit_minutes;
    let is_past = |side: PierSide, at_most: f64| {
        (minutes / 60.0..=at_most).contains(&side.hours_past_meridian(ahead.hour_angle_hours()))
    };
    let past = match pier.side(mount).filter(|_| !mount.is_at_the_pole()) {
        Some(_) => pier.possible_sides(mount).any(|side| is_past(side, EARLY_FLIP_HOURS)),
        None => [PierSide::East, PierSide::West].into_iter().any(|side| is_past(side, UNKNOWN_SIDE_HOURS)),
    };
    (past && settings.flips()).then_some(Breach::Meridian { minutes })
}
