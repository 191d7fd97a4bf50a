//! All that Guardian looks at, gathered at one moment.

use std::time::Duration;

use devices::{GuiderState, WeatherState};
use jiff::Timestamp;
use sky::{J2000, Moment};
use trust::Refusal;

use crate::checks::{self, Breach, Conditions, Sighting};
use crate::sequencer::plan::Signs;
use crate::sequencer::{Pause, Run, shown};
use crate::{Rig, RunState};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DiskRoom {
    #[default]
    Ample,
    /// Between the two thresholds.
    Modest,
    Low,
    Full,
}

pub(crate) struct Readings {
    pub now: Moment,
    /// Why the weather does not count as safe.
    pub weather_cause: Option<String>,
    pub awaits_weather_verdict: bool,
    pub station: Option<WeatherState>,
    pub is_sunrise: bool,
    pub is_day: bool,
    pub mount: Result<Sighting, Refusal>,
    pub position_unknown: bool,
    pub is_mount_held: bool,
    pub limit: Option<Breach>,
    /// The telescope is unparked, uncovered and under the open sky.
    pub sees_sky: bool,
    /// Guardian has shut something that the run needs open.
    pub is_put_away: bool,
    pub guider: Result<GuiderState, Refusal>,
    /// Why the camera, the wheel or the focuser cannot be used.
    pub imaging_silence: Option<Refusal>,
    /// Since the run last focused.
    pub focus_drift_c: Option<f64>,
    pub journal_failure: Option<String>,
    pub disk: DiskRoom,
    /// One that is going or paused.
    pub run: Option<RunReadings>,
}

#[derive(Clone, Debug)]
pub(crate) struct RunReadings {
    pub started: Timestamp,
    pub is_going: bool,
    pub has_lights: bool,
    pub is_closing: bool,
    pub pause: Option<Pause>,
    pub paused_for: Duration,
    pub is_past_dawn: bool,
    pub good_frames: u32,
    pub signs: Signs,
}

impl Readings {
    pub fn signs(&self) -> Option<&Signs> {
        self.run.as_ref().map(|run| &run.signs)
    }

    pub fn is_tracking(&self) -> bool {
        self.mount.as_ref().is_ok_and(|mount| mount.state.tracking)
    }
}

impl RunReadings {
    fn of(run: &Run, now: Moment) -> Option<Self> {
        matches!(run.state, RunState::Running | RunState::Paused).then(|| Self {
            started: run.checkpoint.started,
            is_going: run.state == RunState::Running,
            has_lights: run.has_lights,
            is_closing: run.checkpoint.closing,
            pause: run.pause.clone(),
            paused_for: now.elapsed.saturating_sub(run.paused_at),
            is_past_dawn: run.dawn.is_some_and(|dawn| now.utc >= dawn),
            good_frames: run.checkpoint.frames_done - run.checkpoint.poor_frames,
            signs: run.signs.clone(),
        })
    }
}

impl Rig {
    pub(crate) fn readings(&self, conditions: &Conditions) -> Readings {
        let now = conditions.now;
        let (sunrise_due, disk) = {
            let state = self.guardian.state.lock();
            (state.sunrise_due, state.disk)
        };
        let mount = conditions.mount(&self.settings);
        let is_day = sky::Sky::at(self.settings.site, now.utc).sun_is_up();
        let silences = [self.camera_state().err(), self.focuser_state().err(), self.wheel_state().err()];
        Readings {
            now,
            weather_cause: conditions.weather_cause(&self.settings),
            awaits_weather_verdict: conditions.awaits_weather_verdict(),
            station: conditions.weather.clone().and_then(Result::ok).map(|stamped| stamped.value),
            is_sunrise: is_day
                && sunrise_due.is_some_and(|due| due == sky::night_of(self.settings.site, now.utc)),
            is_day,
            sees_sky: mount.as_ref().is_ok_and(|mount| !mount.state.parked)
                && checks::is_uncovered(conditions),
            is_put_away: !self.reopenings().is_empty(),
            mount,
            position_unknown: conditions.position_unknown,
            is_mount_held: conditions.busy.is_some(),
            limit: self.keeper.stopped_at_limit(),
            guider: self.guider_state(),
            imaging_silence: silences
                .into_iter()
                .flatten()
                .find(|silence| matches!(silence, Refusal::NotAnswering { .. })),
            journal_failure: self.recorder.failure().map(|error| error.to_string()),
            focus_drift_c: self
                .sequencer
                .with_run(|run| run.focus.celsius())
                .flatten()
                .and_then(|then| Some(self.focus_celsius()? - then)),
            disk,
            run: self.sequencer.with_run(|run| RunReadings::of(run, now)).flatten(),
        }
    }

    /// The name and position of the target that the run is on.
    pub(crate) fn target_in_hand(&self) -> Option<(String, J2000)> {
        let found = self.sequencer.with_run(|run| {
            let (target, _) = run.row.filter(|_| !run.state.is_over())?.within(&run.sequence)?;
            Some((shown(&target.name), target.position()?))
        });
        found.flatten()
    }
}
