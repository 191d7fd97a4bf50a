//! What the mount's positions over time say, whatever its flags claim.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sky::{Local, wrap_signed};

use super::Sighting;
use super::conditions::POLE_DEGREES;

const DEC_TOLERANCE_DEGREES: f64 = 1.0;
const HOUR_ANGLE_TOLERANCE_HOURS: f64 = 2.0 / 15.0;
/// More than a hand controller, whose slews a driver may not flag, covers between two looks.
const JUMP_DEGREES: f64 = 12.0;
/// Where a controller that has restarted takes itself to be.
const HOME_DEGREES: f64 = 89.9;
const LEVEL_DEGREES: f64 = 0.05;
/// Long enough to see tracking in a mount that gives RA only to the second.
const DRIFT_WINDOW: Duration = Duration::from_secs(8);

/// A mount slows down as it arrives, so one that ends a move to the pole faster than this has restarted.
const LAST_STRETCH_DEGREES_PER_SECOND: f64 = 8.0;

/// What the mount was last known to be doing, and so where it may be found after a gap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Whereabouts {
    Resting {
        place: Local,
        parked: bool,
    },
    Tracking {
        place: Local,
        since: Timestamp,
    },
    Slewing {
        to: Local,
        since: Timestamp,
    },
    /// Parking, homing or under someone else's control. A mount that loses power often comes back
    /// claiming its home or park position, so neither proves that such a move finished.
    Moving,
}

impl Whereabouts {
    pub fn of(mount: &Sighting) -> Self {
        match &mount.state {
            state if state.slewing => Self::Moving,
            state if state.tracking => Self::Tracking { place: mount.place, since: mount.at.utc },
            state => Self::Resting { place: mount.place, parked: state.parked },
        }
    }

    /// Whether a mount left like this could since have come, by itself, to be as it is now.
    pub fn explains(&self, mount: &Sighting) -> bool {
        let state = &mount.state;
        // Tracking may have ended at any moment of the gap.
        let on_track = |from: Local, since: Timestamp| {
            let hours = mount.at.utc.duration_since(since).as_secs_f64().max(0.0) / 3600.0;
            !state.parked && is_near(from, mount.place, hours * 1.01)
        };
        match *self {
            // Some drivers stop working out the RA of a parked mount, which then seems to drift.
            Self::Resting { place, parked: true } if state.parked => is_near(place, mount.place, 24.0),
            Self::Resting { place, parked } => (parked || !state.parked) && is_near(place, mount.place, 0.0),
            Self::Tracking { place, since } => on_track(place, since),
            // A loss of power would have ended the move.
            Self::Slewing { .. } | Self::Moving if state.slewing => true,
            Self::Slewing { to, since } => state.tracking && on_track(to, since),
            Self::Moving => false,
        }
    }
}

/// Whether `now` is at `then`, or up to `hours_west` further along the same declination.
fn is_near(then: Local, now: Local, hours_west: f64) -> bool {
    let turned =
        (now.hour_angle_hours() - then.hour_angle_hours() + HOUR_ANGLE_TOLERANCE_HOURS).rem_euclid(24.0);
    let at_the_pole = then.dec_degrees().abs().min(now.dec_degrees().abs()) > POLE_DEGREES;
    (now.dec_degrees() - then.dec_degrees()).abs() <= DEC_TOLERANCE_DEGREES
        && (at_the_pole || turned <= hours_west + 2.0 * HOUR_ANGLE_TOLERANCE_HOURS)
}

/// Whether the mount has changed place, between two looks, by more than any unflagged motion explains.
pub fn has_jumped(before: &Sighting, now: &Sighting, drift: Drift) -> bool {
    let gap = now.at.elapsed.saturating_sub(before.at.elapsed);
    let apart =
        before.place.separation_degrees(now.place).min(before.place.after(gap).separation_degrees(now.place));
    // Near the pole, a short way on the sky can be most of a turn of the polar axis.
    let fell_home =
        now.place.dec_degrees().abs() > HOME_DEGREES && before.place.dec_degrees().abs() < POLE_DEGREES;
    let has_jumped = match before.state.slewing {
        // Its flag was stuck, and it was only tracking.
        true if drift.follows_sky == Some(true) => fell_home,
        true => fell_home && apart > LAST_STRETCH_DEGREES_PER_SECOND * gap.as_secs_f64().max(1.0),
        false => apart > JUMP_DEGREES || fell_home,
    };
    has_jumped && !now.state.slewing
}

/// Sees whether the mount follows the sky, since some carry on under a flag of stopped, slewing or parked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drift {
    anchor: Option<(Local, Duration)>,
    follows_sky: Option<bool>,
}

impl Drift {
    /// The verdict on the last whole window. None until there has been one.
    pub fn observe(&mut self, mount: &Sighting) -> Option<bool> {
        let (then, at) = *self.anchor.get_or_insert((mount.place, mount.at.elapsed));
        let gap = mount.at.elapsed.saturating_sub(at);
        if gap >= DRIFT_WINDOW {
            let seconds_turned =
                wrap_signed(mount.place.hour_angle_hours() - then.hour_angle_hours(), 24.0) * 3600.0;
            let is_level = (mount.place.dec_degrees() - then.dec_degrees()).abs() < LEVEL_DEGREES;
            self.follows_sky = Some(is_level && (0.5..=1.5).contains(&(seconds_turned / gap.as_secs_f64())));
            self.anchor = Some((mount.place, mount.at.elapsed));
        }
        self.follows_sky
    }
}
