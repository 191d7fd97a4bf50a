//! What every device has: a name, and a latest reading or the reason there is none.

use std::time::Duration;

use sky::Moment;

/// Why a device gave no reading or did not take a command, as a clause for a person to read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(String);

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }
}

/// A value, and when the device last vouched for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamped<T> {
    pub value: T,
    pub at: Moment,
}

impl<T> Stamped<T> {
    pub fn age(&self, now: Moment) -> Duration {
        now.elapsed.saturating_sub(self.at.elapsed)
    }
}

pub type Reading<T> = Result<Stamped<T>, Fault>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    pub name: String,
    pub driver: &'static str,
}

/// The half of a device that cannot move anything.
pub trait Device<State>: Send + Sync {
    fn identity(&self) -> Identity;

    /// Answers from memory and never waits, so a hung device cannot hold up a check or a halt.
    /// A lost link is an error; a device that has gone quiet shows as an ageing stamp.
    fn read(&self) -> Reading<State>;
}
