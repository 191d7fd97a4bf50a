//! Starting the guider, and dithering with it or, without one, with the mount.

use std::sync::atomic::Ordering;
use std::time::Duration;

use devices::{Fault, GuiderMode};
use sky::J2000;
use trust::spoken;

use super::{Break, Flow, Leg, MOST_FAILURES_IN_A_ROW};
use crate::TimeUse;
use crate::checks::Correction;
use crate::operations::{Action, Setback};
use crate::sequencer::Pause;

/// The guider's own timeout starts only once it has calibrated.
const CALIBRATION_ALLOWANCE: Duration = Duration::from_secs(600);
const REPLY_ALLOWANCE: Duration = Duration::from_secs(30);
const LOOK_PERIOD: Duration = Duration::from_secs(5);
/// Successive turns by this angle never repeat and never bunch.
const GOLDEN_ANGLE_RADIANS: f64 = 2.399_963_229_728_653;
const DITHER_RINGS: u32 = 13;

/// The telescope is still on its target.
fn guiding_trouble(because: impl ToString) -> Break {
    Break::Paused(Pause { passes: true, ..Pause::trouble(because) })
}

impl Leg<'_> {
    pub(super) async fn guiding_ready(&mut self) -> Flow<bool> {
        let Some(guider) = &self.rig.guider else { return Ok(true) };
        let state = self.rig.guider_state().map_err(guiding_trouble)?;
        if state.running_away {
            return Err(self.stop_runaway().await);
        }
        if state.mode == GuiderMode::Guiding && !state.stalled {
            return Ok(true);
        }
        self.rig.spend_time_on(TimeUse::GuiderSettling);
        self.report("The run is starting the guider.".into());
        let settle = self.rig.settings.run.settle();
        self.rig.guider_was_started.store(true, Ordering::Relaxed);
        if self.until_steady(guider.guide(settle), settle.timeout + CALIBRATION_ALLOWANCE).await? {
            self.tell("Guiding has started and is steady.".into());
        } else {
            // So that the next try looks for a star afresh.
            self.unless_halted(self.rig.stop_guiding("another try")).await?;
        }
        Ok(false)
    }

    pub(super) async fn dithered(&mut self) -> Flow<bool> {
        if !std::mem::take(&mut self.dither_due) {
            return Ok(true);
        }
        self.lights_since_dither = 0;
        self.rig.spend_time_on(TimeUse::GuiderSettling);
        self.report("The run is dithering.".into());
        let (settle, settings) = (self.rig.settings.run.settle(), &self.rig.settings.run);
        match &self.rig.guider {
            Some(guider) => {
                self.until_steady(
                    guider.dither(settings.dither_pixels, settle),
                    settle.timeout + REPLY_ALLOWANCE,
                )
                .await?;
            }
            None => self.dither_with_mount().await?,
        }
        Ok(false)
    }

    pub(super) async fn stop_runaway(&self) -> Break {
        let _ = self.unless_halted(self.rig.stop_guiding("the pause")).await;
        // Not the rig's to resume: the calibration needs the owner.
        let because = "guiding was driving the star away, so the guider's calibration may be wrong for this side of the pier";
        self.alert(format!("The rig stopped the guider: {because}."));
        Break::Paused(Pause::asked(because))
    }

    /// False after a failure that is worth another try.
    async fn until_steady(
        &mut self,
        command: impl Future<Output = Result<(), Fault>>,
        limit: Duration,
    ) -> Flow<bool> {
        // A guider that hangs would otherwise be waited on for the whole of a calibration's allowance.
        let spoilt = async {
            loop {
                self.rig.clock.sleep(LOOK_PERIOD).await;
                match self.rig.guider_state() {
                    Err(silence) => return guiding_trouble(silence),
                    Ok(state) if state.running_away => return self.stop_runaway().await,
                    Ok(_) => {}
                }
            }
        };
        let outcome = tokio::select! {
            biased;
            outcome = self.unless_paused(self.rig.clock.within(limit, command)) => outcome?,
            ending = spoilt => return Err(ending),
        };
        let cause = match outcome {
            Some(Ok(()))
                if self
                    .rig
                    .guider_state()
                    .is_ok_and(|state| state.mode == GuiderMode::Guiding && !state.stalled) =>
            {
                self.failures.settles = 0;
                return Ok(true);
            }
            Some(Ok(())) => "it was no longer guiding a moment later".into(),
            Some(Err(fault)) => fault.to_string(),
            None => format!("it had not settled after {}", spoken(limit)),
        };
        self.failures.settles += 1;
        if self.failures.settles >= MOST_FAILURES_IN_A_ROW {
            return Err(guiding_trouble(format!(
                "guiding failed to settle {MOST_FAILURES_IN_A_ROW} times in a row ({cause})"
            )));
        }
        self.tell(format!("Guiding did not settle: {cause}."));
        Ok(false)
    }

    /// A small checked slew about the centered position, so that dithers cannot add up to a drift.
    async fn dither_with_mount(&mut self) -> Flow {
        let Some(acquired) = &mut self.acquired else { return Ok(()) };
        acquired.dithers += 1;
        let reach = self.rig.settings.run.mount_dither_pixels * acquired.solved.arcseconds_per_pixel / 3600.0;
        let radius =
            reach * (f64::from(acquired.dithers % DITHER_RINGS + 1) / f64::from(DITHER_RINGS)).sqrt();
        let (north, east) = (f64::from(acquired.dithers) * GOLDEN_ANGLE_RADIANS).sin_cos();
        let (reported, dec_degrees) = (acquired.reported, acquired.reported.dec_degrees());
        let ra_hours = reported.ra_hours() + radius * east / dec_degrees.to_radians().cos() / 15.0;
        let Ok(aim) = J2000::new(ra_hours.rem_euclid(24.0), dec_degrees + radius * north) else {
            return Ok(());
        };
        let correction =
            Correction { target: acquired.position, seen: acquired.solved.center, reported, aim };
        match self.step(Action::Dither(correction)).await {
            // Just past the meridian a goto would flip the mount, and a dither is not worth that.
            Ok(()) | Err(Setback::Refused { .. }) => Ok(()),
            Err(setback) => Err(setback.into()),
        }
    }
}
