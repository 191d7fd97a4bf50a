//! From what a guider says to how guiding is going. Real and simulated guiders share this.

use std::collections::VecDeque;
use std::time::Duration;

use sky::Moment;

use super::{GuiderMode, GuiderState, Rms};
use crate::Stamped;

/// Longer than a slow guide exposure and its download.
const STALL_LIMIT: Duration = Duration::from_secs(45);
/// Enough to fill the window at 20 frames a second.
const MOST_STEPS: usize = 2400;
/// An error that has grown this many steps in a row, this many times over, to this size, is no gust.
const RUNAWAY_STEPS: u32 = 4;
const RUNAWAY_GROWTH: f64 = 4.0;
const RUNAWAY_PIXELS: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GuideEvent {
    Mode(GuiderMode),
    /// A settle, after a start or a dither, is or is not under way.
    Settling(bool),
    /// A guided frame, with the star's offset in pixels.
    Step {
        ra: f64,
        dec: f64,
        snr: Option<f64>,
    },
    /// A frame in which the star was not found.
    StarMissed,
    /// Arcseconds per pixel.
    PixelScale(Option<f64>),
}

/// Times are the clock's monotonic ones.
#[derive(Default)]
pub struct GuideLog {
    heard_at: Option<Moment>,
    mode: GuiderMode,
    mode_since: Duration,
    settling: bool,
    arcseconds_per_pixel: Option<f64>,
    last_step: Option<Step>,
    settled_steps: VecDeque<Step>,
    climbs: [Climb; 2],
    running_away: bool,
}

/// A run of steps in which one axis's error only grew.
#[derive(Clone, Copy, Default)]
struct Climb {
    first: f64,
    last: f64,
    steps: u32,
}

impl Climb {
    fn is_runaway_with(&mut self, error: f64) -> bool {
        let grew = error * self.last > 0.0 && error.abs() > self.last.abs();
        *self = match grew {
            true => Self { last: error, steps: self.steps + 1, ..*self },
            false => Self { first: error, last: error, steps: 0 },
        };
        self.steps >= RUNAWAY_STEPS && error.abs() >= RUNAWAY_PIXELS.max(self.first.abs() * RUNAWAY_GROWTH)
    }
}

#[derive(Clone, Copy)]
struct Step {
    at: Duration,
    offset: (f64, f64),
    snr: Option<f64>,
}

impl GuideLog {
    pub const WINDOW: Duration = Duration::from_secs(120);
    /// A guider that is silent for this long is not answering.
    pub const SILENCE_LIMIT: Duration = Duration::from_secs(6);

    /// The guider has shown that it is alive, so what it last said still holds.
    pub fn vouch(&mut self, now: Moment) {
        self.heard_at = Some(now);
    }

    pub fn record(&mut self, event: GuideEvent, at: Duration) {
        let has_lock_position = matches!(self.mode, GuiderMode::Guiding | GuiderMode::StarLost);
        match event {
            GuideEvent::Mode(mode) => self.enter(mode, at),
            GuideEvent::Settling(settling) => {
                // A dither moves the star at a stroke, which is not the end of a climb.
                if settling && !self.settling {
                    self.climbs = Default::default();
                }
                self.settling = settling;
            }
            GuideEvent::PixelScale(scale) => self.arcseconds_per_pixel = scale.filter(|&scale| scale > 0.0),
            GuideEvent::Step { ra, dec, snr } if has_lock_position => {
                // Nothing else announces that a lost star is back.
                self.enter(GuiderMode::Guiding, at);
                self.keep(Step { at, offset: (ra, dec), snr });
            }
            GuideEvent::StarMissed if has_lock_position => self.enter(GuiderMode::StarLost, at),
            // A step can trail a pause, and a star can be missed while it is still being chosen.
            GuideEvent::Step { .. } | GuideEvent::StarMissed => {}
        }
    }

    /// None once the guider has been silent for [`Self::SILENCE_LIMIT`].
    pub fn reading(&self, now: Moment) -> Option<Stamped<GuiderState>> {
        let reading = Stamped { at: self.heard_at?, value: self.state(now.elapsed) };
        (reading.age(now) < Self::SILENCE_LIMIT).then_some(reading)
    }

    fn enter(&mut self, mode: GuiderMode, at: Duration) {
        if mode == self.mode {
            return;
        }
        (self.mode, self.mode_since) = (mode, at);
        // The next run may be on another star, in another part of the sky.
        if !mode.may_pulse() || mode == GuiderMode::Calibrating {
            (self.settling, self.last_step) = (false, None);
            (self.climbs, self.running_away) = Default::default();
            self.settled_steps.clear();
        }
    }

    fn keep(&mut self, step: Step) {
        self.last_step = Some(step);
        let [ra, dec] = &mut self.climbs;
        self.running_away |= ra.is_runaway_with(step.offset.0) | dec.is_runaway_with(step.offset.1);
        if !self.settling {
            self.settled_steps.push_back(step);
        }
        let is_old = |oldest: &Step| oldest.at + Self::WINDOW <= step.at;
        while self.settled_steps.len() > MOST_STEPS || self.settled_steps.front().is_some_and(is_old) {
            self.settled_steps.pop_front();
        }
    }

    fn state(&self, now: Duration) -> GuiderState {
        let age = |step: &Step| now.saturating_sub(step.at);
        let (is_guiding, in_mode_for) =
            (self.mode == GuiderMode::Guiding, now.saturating_sub(self.mode_since));
        let current = self.last_step.filter(|step| is_guiding && age(step) < STALL_LIMIT);
        let recent = self.settled_steps.iter().filter(|step| current.is_some() && age(step) < Self::WINDOW);
        GuiderState {
            mode: if is_guiding && self.settling { GuiderMode::Settling } else { self.mode },
            steps: recent.clone().count(),
            rms_pixels: Rms::of(recent.map(|step| step.offset)),
            arcseconds_per_pixel: self.arcseconds_per_pixel,
            star_snr: current.and_then(|step| step.snr),
            star_lost_for: (self.mode == GuiderMode::StarLost).then_some(in_mode_for),
            last_step_age: self.last_step.as_ref().map(age),
            stalled: is_guiding && current.is_none() && in_mode_for >= STALL_LIMIT,
            running_away: self.running_away,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second(number: u64) -> Duration {
        Duration::from_secs(number)
    }

    fn guiding() -> GuideLog {
        let mut log = GuideLog::default();
        log.record(GuideEvent::Mode(GuiderMode::Guiding), second(0));
        log
    }

    /// One step a second, to either side in turn.
    fn wobble(log: &mut GuideLog, seconds: std::ops::Range<u64>, pixels: f64) {
        for at in seconds {
            let ra = if at % 2 == 0 { pixels } else { -pixels };
            log.record(GuideEvent::Step { ra, dec: 7.0, snr: Some(20.0) }, second(at));
        }
    }

    #[test]
    fn the_error_needs_five_steps_and_arcseconds_need_a_scale() {
        let mut log = guiding();
        wobble(&mut log, 0..4, 0.4);
        assert_eq!(log.state(second(4)).rms_pixels, None);
        wobble(&mut log, 4..6, 0.4);
        assert_eq!(log.state(second(6)).rms_arcseconds(), None);
        log.record(GuideEvent::PixelScale(Some(3.2)), second(6));
        assert!((log.state(second(6)).rms_arcseconds().unwrap().total() - 1.28).abs() < 1e-9);
    }

    #[test]
    fn old_steps_and_settling_are_left_out() {
        let mut log = guiding();
        wobble(&mut log, 0..100, 9.0);
        wobble(&mut log, 100..210, 0.5);
        log.record(GuideEvent::Settling(true), second(210));
        wobble(&mut log, 210..220, 9.0);
        let state = log.state(second(219));
        assert_eq!((state.mode, state.steps), (GuiderMode::Settling, 110));
        assert_eq!(state.rms_pixels, Some(Rms { ra: 0.5, dec: 0.0 }));
    }

    #[test]
    fn figures_go_when_steps_cease() {
        let mut log = guiding();
        wobble(&mut log, 0..11, 0.5);
        assert!(log.state(second(54)).rms_pixels.is_some());
        let state = log.state(second(55));
        assert_eq!((state.stalled, state.rms_pixels, state.star_snr), (true, None, None));
    }

    #[test]
    fn an_error_that_keeps_doubling_is_a_runaway_and_a_gust_or_a_dither_is_not() {
        let runs_away = |errors: &[f64]| {
            let mut log = guiding();
            for &dec in errors {
                log.record(GuideEvent::Step { ra: 0.1, dec, snr: None }, second(1));
            }
            log.state(second(1)).running_away
        };
        assert!(runs_away(&[1.0, 2.0, 4.0, 8.0, 16.0]));
        assert!(runs_away(&[-1.0, -2.0, -4.0, -8.0, -16.0, -15.0]));
        assert!(!runs_away(&[0.2, 16.0, 8.0, 4.0, 2.0, 1.0]));
        assert!(!runs_away(&[0.1, 0.2, 0.4, 0.8, 1.6]));
        assert!(!runs_away(&[1.0, -2.0, 4.0, -8.0, 16.0]));
    }

    #[test]
    fn a_flood_of_steps_is_bounded() {
        let mut log = guiding();
        (0..3 * MOST_STEPS).for_each(|_| wobble(&mut log, 1..2, 0.5));
        assert_eq!(log.state(second(1)).steps, MOST_STEPS);
    }
}
