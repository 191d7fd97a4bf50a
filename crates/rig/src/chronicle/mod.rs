//! What becomes of each night: where its time goes, its incidents and its focusing.
//!
//! A run says what it turns to as it goes. [`watch`] notes the rest, and sums up at sunrise.

mod log;
mod watch;

use std::sync::Weak;
use std::time::Duration;

use jiff::Timestamp;
pub use log::{FocusRecord, IncidentRecord, NightLog, TimeUse};
pub(crate) use watch::keep_chronicle;

use crate::operations::Operation;
use crate::sequencer::plan::Tonight;
use crate::{Change, Rig, RunState, Settings};

/// The weight of the newest frame in the usual time of a download.
const DOWNLOAD_WEIGHT: f64 = 0.2;

/// Locked last of all.
#[derive(Clone)]
pub(crate) struct Chronicle {
    pub log: NightLog,
    pub tonight: Tonight,
    /// How long the camera has lately needed beyond each exposure.
    pub download: Option<Duration>,
    /// Of the exposure in progress.
    frame_began: Option<Timestamp>,
    /// The log of a night that is over, until it has been summed up.
    previous: Option<NightLog>,
    last_autofocus: Weak<Operation>,
}

impl Chronicle {
    /// Carries on from the log that was written last. A run that it left going has lost the time since.
    pub fn new(saved: Option<NightLog>, settings: &Settings, now: Timestamp) -> Self {
        let mut log = saved.unwrap_or_else(|| NightLog::new(sky::night_of(settings.site, now), now));
        log.doing = log.doing.and(Some(TimeUse::Restart));
        log.close_incidents(|_| true, log.until);
        Self {
            tonight: Tonight::of(log.night, settings),
            log,
            download: None,
            frame_began: None,
            previous: None,
            last_autofocus: Weak::new(),
        }
    }

    /// Charges the time since the last call to what was being done.
    fn catch_up(&mut self, settings: &Settings, now: Timestamp) {
        let (from, night) = (self.log.until, sky::night_of(settings.site, now));
        self.log.charge(self.log.doing, self.tonight.dark_seconds(from, now));
        self.log.until = now;
        if night != self.log.night {
            let fresh = NightLog { doing: self.log.doing, ..NightLog::new(night, now) };
            let mut previous = std::mem::replace(&mut self.log, fresh);
            previous.close_incidents(|_| true, now);
            (self.previous, self.tonight) = (Some(previous), Tonight::of(night, settings));
            self.log.charge(self.log.doing, self.tonight.dark_seconds(from, now));
        }
    }

    /// None once no run is left.
    fn turn_to(&mut self, doing: Option<TimeUse>, settings: &Settings, now: Timestamp) {
        self.catch_up(settings, now);
        self.log.doing = doing;
        self.frame_began = (doing == Some(TimeUse::UnfinishedFrames)).then_some(now);
    }

    /// A light counts as unfinished until this is called, so that a crash or a halt needs no bookkeeping.
    fn credit_frame(&mut self, settings: &Settings, now: Timestamp) {
        self.catch_up(settings, now);
        if let Some(began) = self.frame_began.take() {
            let seconds = self.tonight.dark_seconds(began, now);
            self.log.charge(Some(TimeUse::UnfinishedFrames), -seconds);
            self.log.charge(Some(TimeUse::Downloads), seconds);
        }
    }

    /// The logs that the disk may not have yet, and the seconds of darkness in the exposure in progress.
    pub fn up_to(&self, settings: &Settings, now: Timestamp) -> (Vec<NightLog>, f64) {
        let mut copy = self.clone();
        let in_progress = copy.frame_began.map_or(0.0, |began| copy.tonight.dark_seconds(began, now));
        copy.credit_frame(settings, now);
        (copy.previous.into_iter().chain([copy.log]).collect(), in_progress)
    }

    fn caught_up(&mut self, settings: &Settings, now: Timestamp) -> Change {
        self.catch_up(settings, now);
        Change::Night(Box::new(self.log.clone()))
    }
}

impl Rig {
    /// Says what the run's time goes to from now on. A run that has just been paused has no say.
    pub(crate) fn spend_time_on(&self, doing: TimeUse) {
        self.sequencer.with_run(|run| {
            if run.state == RunState::Running {
                let mut chronicle = self.chronicle.lock();
                chronicle.turn_to(Some(doing), &self.settings, self.clock.now().utc);
                chronicle.log.had_lights |= run.has_lights;
            }
        });
    }

    /// `overhead` is how much longer than its exposure the frame took to arrive.
    pub(crate) fn note_frame_arrived(&self, overhead: Duration) {
        let mut chronicle = self.chronicle.lock();
        chronicle.credit_frame(&self.settings, self.clock.now().utc);
        let blend =
            |usual: Duration| usual.mul_f64(1.0 - DOWNLOAD_WEIGHT) + overhead.mul_f64(DOWNLOAD_WEIGHT);
        chronicle.download = Some(chronicle.download.map_or(overhead, blend));
        drop(chronicle);
        self.spend_time_on(TimeUse::Downloads);
    }

    pub(crate) fn night_to_keep(&self) -> Change {
        self.chronicle.lock().caught_up(&self.settings, self.clock.now().utc)
    }
}
