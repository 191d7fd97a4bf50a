//! The two kinds of time, and stretches of it.

use std::time::Duration;

use jiff::Timestamp;

pub(crate) const HOUR_SECONDS: i64 = 3_600;
pub(crate) const DAY_SECONDS: i64 = 24 * HOUR_SECONDS;

/// How long the sky takes to turn through one hour of hour angle.
pub(crate) const SIDEREAL_HOUR_SECONDS: f64 = 3_600.0 / 1.002_737_909_35;

/// One reading of the rig's clock. Deadlines use `elapsed`, because `utc` can jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Monotonic time since the daemon started.
    pub elapsed: Duration,
    /// Wall-clock time, for the sky and the journal.
    pub utc: Timestamp,
}

/// A stretch of time, in Unix seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub start: i64,
    pub end: i64,
}

impl Interval {
    pub fn hours(self) -> f64 {
        (self.end - self.start).max(0) as f64 / HOUR_SECONDS as f64
    }

    pub fn overlap(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }
}

/// Saturates, since the night around the first or last timestamp reaches beyond it.
pub(crate) fn timestamp(unix_seconds: i64) -> Timestamp {
    Timestamp::from_second(unix_seconds).unwrap_or(if unix_seconds < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}
