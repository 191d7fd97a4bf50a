//! How the simulated mount's axes really move.

use std::collections::BTreeSet;
use std::time::Duration;

use devices::{Axes, MountKind, PierSide, PolarError};
use jiff::SignedDuration;
use rand::{Rng, RngExt};
use sky::{Local, Site};

use crate::SimFault;

/// A little off home, as on most rigs, so that a mount which has forgotten its place shows it.
pub(super) const PARK: Axes = Axes { polar: 0.0, declination: 5.0 };
const SLEW_DEGREES_PER_SECOND: f64 = 4.0;
/// Speeding up, slowing down and settling.
const SLEW_OVERHEAD: Duration = Duration::from_secs(3);
const SIDEREAL_DEGREES_PER_SECOND: f64 = 360.0 / 86_164.090_5;
const KNOCK_DEGREES: f64 = 20.0 / 60.0;
const HAND_SLEW_DEGREES: f64 = 10.0;
const LATE_START: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    Track(Local),
    Park,
    Home,
    /// Wherever it has got to.
    GiveUp,
}

/// In true axes.
#[derive(Clone, Copy, Debug)]
enum Motion {
    Still(Axes),
    Tracking { from: Axes, since: Duration },
    Slewing { from: Axes, to: Axes, starts: Duration, ends: Duration, goal: Goal },
}

pub(crate) struct MountModel {
    pub kind: MountKind,
    /// None until its bolts are first turned.
    pub polar_error: Option<PolarError>,
    motion: Motion,
    /// True axes less believed ones, once homed: a few arcminutes.
    pointing_error: Axes,
    /// The same now, which after a loss of power can be anything.
    error: Axes,
    hung: bool,
    pub hides_tracking: bool,
    pub parked: bool,
    pub at_home: bool,
    pub link: u64,
    pub site: Site,
    pub clock_error: SignedDuration,
    pub moves_begun: u32,
}

impl MountModel {
    pub fn new(site: Site, random: &mut impl Rng) -> Self {
        let mut arcminutes =
            || random.random_range(1.0..2.5) * if random.random() { 1.0 } else { -1.0 } / 60.0;
        let error = Axes { polar: arcminutes(), declination: arcminutes() };
        Self {
            kind: MountKind::German,
            polar_error: None,
            motion: Motion::Still(shifted(PARK, error, 1.0)),
            pointing_error: error,
            error,
            hung: false,
            hides_tracking: false,
            parked: true,
            at_home: false,
            link: 1,
            site,
            clock_error: SignedDuration::ZERO,
            moves_begun: 0,
        }
    }

    pub fn advance(&mut self, now: Duration) {
        let Motion::Slewing { ends, goal, .. } = self.motion else { return };
        if now < ends {
            return;
        }
        let axes = self.true_axes(ends);
        self.motion = match goal {
            Goal::Track(_) | Goal::GiveUp => Motion::Tracking { from: axes, since: ends },
            Goal::Park | Goal::Home => Motion::Still(axes),
        };
        self.parked = goal == Goal::Park;
        if goal == Goal::Home {
            (self.at_home, self.error) = (true, self.pointing_error);
        }
    }

    pub fn true_axes(&self, now: Duration) -> Axes {
        match self.motion {
            Motion::Still(axes) => axes,
            Motion::Tracking { from, since } => tracked(from, now.saturating_sub(since)),
            Motion::Slewing { from, to, starts, .. } => {
                let turned =
                    now.saturating_sub(starts + SLEW_OVERHEAD / 4).as_secs_f64() * SLEW_DEGREES_PER_SECOND;
                from.toward(to, turned, turned)
            }
        }
    }

    pub fn believed_axes(&self, now: Duration) -> Axes {
        shifted(self.true_axes(now), self.error, -1.0)
    }

    pub fn is_truly_tracking(&self) -> bool {
        matches!(self.motion, Motion::Tracking { .. })
    }

    pub fn is_truly_slewing(&self) -> bool {
        matches!(self.motion, Motion::Slewing { .. })
    }

    pub fn is_truly_parked(&self) -> bool {
        self.parked && matches!(self.motion, Motion::Still(axes) if axes.travel_degrees(PARK) < 2.0)
    }

    pub fn shows_slewing(&self, now: Duration) -> bool {
        self.hung || matches!(self.motion, Motion::Slewing { starts, .. } if now >= starts)
    }

    pub(super) fn begin(&mut self, goal: Goal, now: Duration, faults: &BTreeSet<SimFault>) {
        let from = self.true_axes(now);
        let delay = if faults.contains(&SimFault::SlewStartsLate) { LATE_START } else { Duration::ZERO };
        let to = match goal {
            Goal::Track(place) => {
                let lag_hours = if faults.contains(&SimFault::FlipLate) { 4.0 / 60.0 } else { 0.0 };
                let side = match faults.contains(&SimFault::FlipRefused) {
                    true => from.pier_side(),
                    false => PierSide::normal_for(place.hour_angle_hours() - lag_hours),
                };
                let side = (self.kind == MountKind::German).then_some(side);
                shifted(Axes::pointing_at(place, side, self.site.latitude()), self.error, 1.0)
            }
            Goal::Park => shifted(PARK, self.error, 1.0),
            Goal::Home | Goal::GiveUp => shifted(Axes::HOME, self.pointing_error, 1.0),
        };
        let takes =
            SLEW_OVERHEAD + Duration::from_secs_f64(from.travel_degrees(to) / SLEW_DEGREES_PER_SECOND);
        // It aims at where the target will be on arrival.
        let to = if matches!(goal, Goal::Track(_)) { tracked(to, delay + takes) } else { to };
        let (takes, goal) = if faults.contains(&SimFault::SlewStopsShort) {
            (Duration::from_secs(1), Goal::GiveUp)
        } else {
            (takes, goal)
        };
        self.motion = Motion::Slewing { from, to, starts: now + delay, ends: now + delay + takes, goal };
        (self.at_home, self.hides_tracking, self.hung) = (false, false, faults.contains(&SimFault::SlewHang));
        self.moves_begun += 1;
    }

    /// An aborted goto goes on tracking, as on real mounts.
    pub(super) fn abort(&mut self, now: Duration, deaf: bool) {
        self.hung = false;
        match self.motion {
            Motion::Slewing { goal: Goal::Track(_), .. } => {
                self.motion = Motion::Tracking { from: self.true_axes(now), since: now }
            }
            Motion::Slewing { .. } => self.freeze(now),
            Motion::Tracking { .. } if self.hides_tracking && !deaf => self.freeze(now),
            _ => {}
        }
    }

    pub(super) fn start_tracking(&mut self, now: Duration) {
        if !self.is_truly_slewing() {
            self.motion = Motion::Tracking { from: self.true_axes(now), since: now };
            (self.at_home, self.hides_tracking) = (false, false);
        }
    }

    pub(super) fn freeze(&mut self, now: Duration) {
        self.motion = Motion::Still(self.true_axes(now));
        self.hides_tracking = false;
    }

    pub fn feel(&mut self, fault: SimFault, on: bool, now: Duration) {
        match (fault, on) {
            (SimFault::PowerLoss | SimFault::Brownout, true) => {
                self.freeze(now);
                self.hung = false;
                if !self.parked {
                    self.error = shifted(self.true_axes(now), Axes::HOME, -1.0);
                    self.at_home = false;
                }
            }
            (SimFault::PowerLoss | SimFault::LinkLoss, false) => self.link += 1,
            (SimFault::MountClock, _) => {
                self.clock_error = SignedDuration::from_mins(if on { -4 } else { 0 })
            }
            (SimFault::TrackingStops, true) if self.is_truly_tracking() => self.freeze(now),
            (SimFault::Knock, true) if self.is_truly_tracking() => {
                // Towards the pole, so that the knock itself crosses no limit.
                let knock = Axes {
                    polar: 0.0,
                    declination: -KNOCK_DEGREES.copysign(self.true_axes(now).declination),
                };
                self.motion = Motion::Tracking { from: shifted(self.true_axes(now), knock, 1.0), since: now };
                self.error = shifted(self.error, knock, 1.0);
            }
            (SimFault::HandController, true) if self.is_truly_tracking() => {
                let from = self.true_axes(now);
                let to = from.toward(Axes::HOME, 0.0, HAND_SLEW_DEGREES);
                self.motion = Motion::Slewing {
                    from,
                    to,
                    starts: now,
                    ends: now + 2 * SLEW_OVERHEAD,
                    goal: Goal::GiveUp,
                };
            }
            (SimFault::SlewHang, _) => self.hung = on && self.is_truly_tracking(),
            (SimFault::TracksWhileParked, true) if self.parked => {
                self.motion = Motion::Tracking { from: self.true_axes(now), since: now };
                self.hides_tracking = true;
            }
            _ => {}
        }
    }
}

fn shifted(axes: Axes, by: Axes, sign: f64) -> Axes {
    Axes { polar: axes.polar + sign * by.polar, declination: axes.declination + sign * by.declination }
}

fn tracked(axes: Axes, time: Duration) -> Axes {
    Axes { polar: axes.polar + time.as_secs_f64() * SIDEREAL_DEGREES_PER_SECOND, ..axes }
}
