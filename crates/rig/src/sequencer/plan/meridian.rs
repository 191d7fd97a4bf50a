//! When a German mount flips, above the pole or below it, and whether it did.

use std::time::Duration;

use devices::PierSide;
use jiff::civil::Date;
use sky::{Local, wrap_signed};

use super::schedule::CLEARANCE;
use crate::Settings;
use crate::checks::minutes_past_meridian;

/// Centering cannot cross the meridian, so a target this close to it is not slewed to yet.
const LEAST_MINUTES_BEFORE: f64 = 5.0;
const HALF_TURN_TOLERANCE_DEGREES: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Crossing {
    Clear,
    /// Until the target is far enough past the meridian for a goto to end on the other side.
    Wait(Duration),
    Flip,
}

/// How the telescope last stood on a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pointing {
    pub night: Date,
    pub target: usize,
    pub side: PierSide,
    pub rotation_degrees: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flip {
    /// The solved frame turned by half a circle.
    Seen,
    Reported,
    NotMade,
    Unknown,
}

/// `on_target` is the side that the telescope is on and where the mount says it points, once it has been
/// centered. `need` is how long it has to track for.
pub(crate) fn crossing(
    target: Local,
    on_target: Option<(PierSide, Local)>,
    need: Duration,
    settings: &Settings,
) -> Crossing {
    let flip_after = settings.run.flip_after_minutes;
    let wait_from = |past: f64| {
        // Never so short that rounding could make it a busy loop.
        Crossing::Wait(Duration::from_secs_f64(((flip_after - past) * 60.0).max(1.0)))
    };
    let Some((side, claimed)) = on_target else {
        let past = wrap_signed(target.hour_angle_hours(), 12.0) * 60.0;
        return if (-LEAST_MINUTES_BEFORE..flip_after).contains(&past) {
            wait_from(past)
        } else {
            Crossing::Clear
        };
    };
    let past = minutes_past_meridian(side, target);
    let at_the_end = past.max(minutes_past_meridian(side, claimed)) + (need + CLEARANCE).as_secs_f64() / 60.0;
    if past >= flip_after {
        Crossing::Flip
    } else if at_the_end > settings.limits.meridian_limit_minutes {
        wait_from(past)
    } else {
        Crossing::Clear
    }
}

/// The sky is believed before the mount. Each rotation is that of a solved frame.
pub(crate) fn flip_made(rotations: Option<(f64, f64)>, reported: Option<PierSide>, wanted: PierSide) -> Flip {
    match (rotations, reported) {
        (Some((before, after)), _) => match wrap_signed(after - before - 180.0, 360.0).abs() {
            miss if miss <= HALF_TURN_TOLERANCE_DEGREES => Flip::Seen,
            _ => Flip::NotMade,
        },
        (None, Some(side)) if side == wanted => Flip::Reported,
        (None, Some(_)) => Flip::NotMade,
        (None, None) => Flip::Unknown,
    }
}

/// A mount that keeps its side follows each goto towards the pier, so none may end past the limit.
pub(crate) fn may_retry_flip(
    target: Local,
    stuck_on: PierSide,
    after: Duration,
    settings: &Settings,
) -> bool {
    minutes_past_meridian(stuck_on, target.after(after + CLEARANCE)) < settings.limits.meridian_limit_minutes
}
