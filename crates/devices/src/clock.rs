//! The one source of time.
#![expect(clippy::disallowed_methods, reason = "this is where the machine's clocks are read")]

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use sky::Moment;
use tokio::time::Instant;

/// Built on tokio's timer, so on a paused runtime a night passes as fast as it can be computed.
#[derive(Clone, Debug)]
pub struct Clock {
    origin: Instant,
    speed: f64,
    /// None follows the machine's UTC, steps included.
    start: Option<Timestamp>,
    stepped_seconds: Arc<AtomicI64>,
}

impl Clock {
    pub fn system() -> Self {
        Self { origin: Instant::now(), speed: 1.0, start: None, stepped_seconds: Arc::default() }
    }

    /// A clock that reads `start` now and runs `speed` times as fast as real time.
    pub fn starting_at(start: Timestamp, speed: f64) -> Self {
        Self { speed, start: Some(start), ..Self::system() }
    }

    pub fn now(&self) -> Moment {
        let elapsed = self.origin.elapsed().mul_f64(self.speed);
        let utc = match self.start {
            Some(start) => start.checked_add(elapsed).unwrap_or(Timestamp::MAX),
            None => Timestamp::now(),
        };
        let step = SignedDuration::from_secs(self.stepped_seconds.load(Ordering::Relaxed));
        Moment { elapsed, utc: utc.checked_add(step).unwrap_or(utc) }
    }

    /// Moves UTC and leaves monotonic time alone, as a time server's correction does.
    pub fn step_utc(&self, seconds: i64) {
        self.stepped_seconds.fetch_add(seconds, Ordering::Relaxed);
    }

    pub async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration.div_f64(self.speed)).await;
    }

    /// None if the limit passed first.
    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::time::timeout(limit.div_f64(self.speed), work).await.ok()
    }
}
