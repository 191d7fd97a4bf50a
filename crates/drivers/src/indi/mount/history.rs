//! What the order of a mount's reports shows, and their latest values do not.

use std::time::Duration;

use sky::Moment;

use super::home::Home;
use super::position::Position;
use super::{Frame, PARK};
use crate::indi::cache::{CachedDevice, FEW_POLLS, Heard};
use crate::indi::wire::State;

#[derive(Default)]
pub struct History {
    pub began: Duration,
    pub position: Position,
    pub parked: bool,
    pub home: Home,
}

impl History {
    pub fn hear(&mut self, frame: Frame, device: &CachedDevice, property: &str, how: Heard, now: Moment) {
        let coordinates = frame.coordinates(device).filter(|coordinates| coordinates.name == property);
        let first_definition = coordinates.is_some() && how == Heard::Defined;
        if first_definition || !self.position.belongs_to(device) {
            *self = Self { began: now.elapsed, position: Position::new(device.link), ..Self::default() };
        }
        self.follow_park(device);
        self.home = self.home.after_report(device, property, how);

        // The first definition comes amid the others, such as the park switch. The answer to asking
        // again comes after them all. Just after connecting, though, it repeats values from before.
        let polled = how.is_update() || device.connected_at.is_none_or(|at| now.elapsed >= at + FEW_POLLS);
        if let Some(coordinates) = coordinates
            && !first_definition
            && (polled || self.position.has_fix())
            && let Some(fix) = self.position.hear(&coordinates, how, frame.site, now)
        {
            self.home = self.home.after_fix(fix);
        }
    }

    fn follow_park(&mut self, device: &CachedDevice) {
        self.parked = device.get(PARK).is_some_and(|switch| {
            switch.is_on("PARK")
                && match switch.state {
                    State::Ok | State::Idle => true,
                    State::Busy => false,
                    // A refused unpark and a failed park look alike. Neither changes where the mount is.
                    State::Alert => self.parked,
                }
        });
    }
}
