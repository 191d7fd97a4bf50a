//! Decides which reports of the coordinates are real readings of the mount.

use std::time::Duration;

use devices::Fault;
use sky::{Local, Moment, OfDate, Site, Sky};

use super::Coordinates;
use crate::indi::cache::{CachedDevice, FEW_POLLS, Heard, new_link};
use crate::indi::remote::Line;
use crate::indi::wire::State;

/// For this long, failing reads show only as an ageing stamp: serial links drop the odd reply.
const FAILURE_LIMIT: Duration = Duration::from_secs(10);

/// A position that the driver vouched for.
#[derive(Clone, Copy)]
pub struct Fix {
    pub position: OfDate,
    pub local: Local,
    /// Busy is slewing, Ok is tracking and Idle is still. Never Alert.
    pub state: State,
    pub at: Moment,
    pub link: u64,
}

#[derive(Default)]
pub struct Position {
    /// The device's link, to which the rest belongs.
    device_link: u64,
    fix: Option<Fix>,
    alert: Option<Alert>,
}

/// Alert means a refused goto or a failed status read. The first is said once, in answer to a write.
/// The second is said again at every poll, with the same stale numbers.
#[derive(Clone, Copy)]
struct Alert {
    at: Duration,
    numbers: Option<(f64, f64)>,
    read_failed: bool,
}

impl Position {
    pub fn new(device_link: u64) -> Self {
        Self { device_link, ..Self::default() }
    }

    pub fn belongs_to(&self, device: &CachedDevice) -> bool {
        self.device_link == device.link
    }

    pub fn fix(&self, line: &Line) -> Result<Fix, Fault> {
        let unread = || Fault::new("the driver has not read the mount's position yet");
        if !self.belongs_to(line) {
            return Err(unread());
        }
        let recent = |fix: &Fix| !self.is_failing() || line.since(fix.at.elapsed) < FAILURE_LIMIT;
        self.fix.filter(recent).ok_or_else(|| match self.is_failing() {
            true => line.fault("the driver cannot read the mount's position"),
            false => unread(),
        })
    }

    pub fn has_fix(&self) -> bool {
        self.fix.is_some()
    }

    fn is_failing(&self) -> bool {
        self.alert.is_some_and(|alert| alert.read_failed)
    }

    /// Takes any report but the first definition. Returns the new fix, if the report is one.
    pub fn hear(&mut self, coordinates: &Coordinates, how: Heard, site: Site, now: Moment) -> Option<Fix> {
        let property = coordinates.property;
        let numbers = property.number("RA").zip(property.number("DEC"));
        let sky = Sky::at(site, now.utc);
        let position = numbers.and_then(|(ra, dec)| coordinates.epoch.decode(wrapped(ra), dec, &sky).ok());
        let was_failing = self.is_failing();

        let state = match (property.state, position) {
            (_, None) => {
                self.alert = Some(Alert { at: now.elapsed, numbers, read_failed: true });
                return None;
            }
            (State::Alert, _) => self.state_under_alert(numbers, how, now.elapsed)?,
            (state, _) => {
                self.alert = None;
                state
            }
        };
        // A new driver starts at 0, 0. A mount at rest cannot stay there, as the sky turns past it.
        if numbers == Some((0.0, 0.0)) && matches!(property.state, State::Idle | State::Alert) {
            return None;
        }

        // A mount that was out of the driver's reach for a while may have lost power.
        let unbroken = |last: &Fix| !was_failing || now.elapsed < last.at.elapsed + FEW_POLLS;
        let link = self.fix.filter(unbroken).map_or_else(new_link, |last| last.link);
        self.fix =
            position.map(|position| Fix { position, local: sky.local(position), state, at: now, link });
        self.fix
    }

    /// Most drivers clear an Alert at their next good poll. For those that leave it up, this gives the
    /// state from before it once there is evidence that the mount is being read.
    fn state_under_alert(&mut self, numbers: Option<(f64, f64)>, how: Heard, now: Duration) -> Option<State> {
        let moved = self.alert.is_some_and(|earlier| earlier.numbers.is_some() && earlier.numbers != numbers);
        let is_read = match self.alert {
            Some(alert) if !how.is_update() => !alert.read_failed && now >= alert.at + FEW_POLLS,
            _ => {
                // A refusal may echo the target, and is no sign that failing reads have ended.
                let refusal = how == Heard::Answered;
                let read_failed = if refusal { self.is_failing() } else { !moved };
                self.alert = Some(Alert { at: now, numbers, read_failed });
                moved && !refusal
            }
        };
        is_read.then(|| self.fix.map_or(State::Idle, |last| last.state))
    }
}

/// Drivers stray a little outside 0 to 24 hours. Far outside, the number is not in hours at all.
fn wrapped(ra_hours: f64) -> f64 {
    if (-1.0..25.0).contains(&ra_hours) { ra_hours.rem_euclid(24.0) % 24.0 } else { ra_hours }
}
