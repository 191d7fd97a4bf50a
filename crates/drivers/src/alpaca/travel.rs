//! Sees by its position that a mount is still parking or homing. Some drivers never set Slewing for that,
//! and some set AtPark as they set off.

use std::time::Duration;

use sky::Local;

/// A mount may stand this long before it sets off, or between two legs.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// For a position that is given only to the arcminute.
const SLACK_DEGREES: f64 = 0.05;
/// Over twice the sky's own rate.
const SLOWEST_DEGREES_PER_SECOND: f64 = 0.01;

/// Only this client's own park or home is watched so. At other times a change of place may be a sync or
/// a loss of power, which must not pass for a slew.
#[derive(Default)]
pub struct Travel {
    last_seen: Option<(Local, Duration)>,
    /// When it was sent, or last seen to be under way.
    active_at: Option<Duration>,
}

impl Travel {
    pub fn begin(&mut self, now: Duration) {
        self.active_at = Some(now);
    }

    /// Whether it has gone on since the last look.
    pub fn observe(&mut self, place: Local, says_slewing: bool, now: Duration) -> bool {
        self.active_at.take_if(|at| now > *at + LONGEST_PAUSE);
        let has_moved = self.last_seen.replace((place, now)).is_some_and(|(before, then)| {
            let seconds = now.saturating_sub(then).as_secs_f64();
            before.separation_degrees(place) > SLACK_DEGREES + SLOWEST_DEGREES_PER_SECOND * seconds
        });
        let is_under_way = self.active_at.is_some() && (has_moved || says_slewing);
        if is_under_way {
            self.active_at = Some(now);
        }
        is_under_way
    }
}
