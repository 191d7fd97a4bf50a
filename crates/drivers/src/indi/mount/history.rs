//! What the order of a mount's reports shows, and their latest values do not.

use std::time::Duration;

use sky::{Local, Moment};

use super::position::{FEW_POLLS, Fix, Position};
use super::{ABORT, Frame, HOME, PARK};
use crate::indi::cache::{CachedDevice, Heard};
use crate::indi::wire::State;

/// A turn of either axis by more than this has left home.
const HOME_DEGREES: f64 = 1.0;

#[derive(Default)]
pub struct History {
    pub began: Duration,
    pub position: Position,
    pub parked: bool,
    pub home: Home,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Home {
    #[default]
    Away,
    Seeking,
    /// The base class leaves the home property Busy after an abort, and may turn it Ok much later.
    Aborted,
    /// The driver says it is there, and the position is still to come.
    Arrived,
    At(Local),
}

impl History {
    pub fn hear(&mut self, frame: Frame, device: &CachedDevice, property: &str, how: Heard, now: Moment) {
        let coordinates = frame.coordinates(device).filter(|coordinates| coordinates.name == property);
        let first_definition = coordinates.is_some() && how == Heard::Defined;
        if first_definition || !self.position.belongs_to(device) {
            *self = Self { began: now.elapsed, position: Position::new(device.link), ..Self::default() };
        }
        self.follow_park(device);
        self.follow_home(device, property, how);

        // The first definition comes amid the others, such as the park switch. The answer to asking
        // again comes after them all. Just after connecting, though, it repeats values from before.
        let polled = how.is_update() || device.connected_at.is_none_or(|at| now.elapsed >= at + FEW_POLLS);
        if let Some(coordinates) = coordinates
            && !first_definition
            && (polled || self.position.has_fix())
            && let Some(fix) = self.position.hear(&coordinates, how, frame.site, now)
        {
            self.follow_position(fix);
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

    fn follow_home(&mut self, device: &CachedDevice, property: &str, how: Heard) {
        let Some(home) = device.get(HOME) else { return };
        let abort_taken = || device.get(ABORT).is_some_and(|abort| abort.state == State::Ok);
        self.home = match (self.home, home.state) {
            (_, State::Busy) if property == HOME && how == Heard::Answered => Home::Seeking,
            (Home::Seeking, State::Busy) if property == ABORT && how.is_update() && abort_taken() => {
                Home::Aborted
            }
            (Home::Aborted, State::Busy) => Home::Aborted,
            (_, State::Busy) => Home::Seeking,
            (Home::Seeking, State::Ok) => Home::Arrived,
            // A mount that is home already answers Ok without ever being Busy.
            (Home::Away, State::Ok) if property == HOME && how.is_update() => Home::Arrived,
            (Home::Seeking | Home::Aborted, _) => Home::Away,
            (unchanged, _) => unchanged,
        };
    }

    fn follow_position(&mut self, fix: Fix) {
        let slewing = fix.state == State::Busy;
        self.home = match self.home {
            Home::Arrived if !slewing => Home::At(fix.local),
            Home::At(home) if slewing || turn_degrees(home, fix.local) > HOME_DEGREES => Home::Away,
            unchanged => unchanged,
        };
    }
}

/// Home is often at the pole, where the polar axis can turn without changing the place on the sky.
fn turn_degrees(from: Local, to: Local) -> f64 {
    let hours = (to.hour_angle_hours() - from.hour_angle_hours() + 12.0).rem_euclid(24.0) - 12.0;
    (hours * 15.0).abs().max((to.dec_degrees() - from.dec_degrees()).abs())
}
