//! Autofocus: a sweep, a fitted curve, a check frame, and back to the start unless it is better.

use std::sync::Arc;

use serde::Serialize;
use utoipa::ToSchema;
use vision::focus::{self, Curve};

use super::Developed;
use super::focuser::travel_steps;
use super::frames::LONGER_EXPOSURE;
use super::sweep::{Next, Sweep};
use crate::Rig;
use crate::operations::Operation;

const MOST_SAMPLES: usize = 30;
/// A defocused frame gives a sample with no stars. This many in a row is cloud.
const MOST_BLANKS_IN_A_ROW: usize = 4;
const ENOUGH_STARS: usize = 8;
/// Of the focuser's travel.
const FIRST_STEP_SHARE: i32 = 1000;
const REACH_SHARE: i32 = 4;
/// Seeing alone moves the HFR this much from one frame to the next.
const SEEING_ALLOWANCE: f64 = 1.1;
/// The check frame may be this much worse than the sweep's best before the curve is disbelieved.
const CURVE_ALLOWANCE: f64 = 1.25;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
pub struct FocusSample {
    pub position: i32,
    /// Null when no stars were seen.
    pub hfr: Option<f64>,
    pub star_count: usize,
}

/// Frames taken on either side of a change in this cannot be compared.
#[derive(Clone, Copy, PartialEq)]
struct MountMotion {
    leases_granted: u64,
    slewing: bool,
    tracking: bool,
}

/// The latest run, as far as it has got.
#[derive(Clone)]
pub(crate) struct AutofocusRun {
    pub operation: Arc<Operation>,
    mount_at_start: MountMotion,
    pub start: Option<FocusSample>,
    pub samples: Vec<FocusSample>,
    pub curve: Option<Curve>,
    pub check: Option<FocusSample>,
}

impl FocusSample {
    fn of(position: i32, frame: &Developed) -> Self {
        Self { position, hfr: frame.hfr, star_count: frame.star_count }
    }
}

impl Rig {
    /// Called as the operation is launched, so that a status read straight afterwards shows this run.
    pub(crate) fn open_autofocus_run(&self, operation: Arc<Operation>) {
        let mount_at_start = self.mount_motion();
        *self.imaging.autofocus.lock() = Some(AutofocusRun {
            operation,
            mount_at_start,
            start: None,
            samples: Vec::new(),
            curve: None,
            check: None,
        });
    }

    pub(crate) async fn autofocus(&self, operation: &Operation) -> Result<String, String> {
        let position = self.focuser_state().map_err(|silence| silence.to_string())?.position;
        let mut seconds = self.settings.autofocus.exposure_seconds;
        let mut frame = self.take_frame(operation, seconds, None).await?;
        if frame.star_count < ENOUGH_STARS {
            seconds *= LONGER_EXPOSURE;
            frame = self.take_frame(operation, seconds, None).await?;
        }
        self.note_autofocus(|run| run.start = Some(FocusSample::of(position, &frame)));
        let start_hfr = frame.hfr.ok_or("the first frame shows no stars, so the focuser was not moved")?;

        match self.find_focus(operation, position, start_hfr, seconds).await {
            Ok((best, hfr)) => Ok(format!(
                "Autofocus moved the focuser from {position} to {best}, and the HFR from {start_hfr:.2} to {hfr:.2} px."
            )),
            Err(cause) => Err(match self.approach_focus(position, false).await {
                Ok(()) => format!("{cause}, so the focuser is back at {position}"),
                Err(stuck) => format!("{cause}, and the focuser could not go back to {position} ({stuck})"),
            }),
        }
    }

    async fn find_focus(
        &self,
        operation: &Operation,
        start: i32,
        start_hfr: f64,
        seconds: f64,
    ) -> Result<(i32, f64), String> {
        let sweep = self.plan_sweep(start)?;
        let mut samples: Vec<FocusSample> = Vec::new();
        let span = loop {
            let position = match sweep.next(&samples) {
                Next::Sample(_) if samples.len() >= MOST_SAMPLES => {
                    return Err(format!("{MOST_SAMPLES} frames showed no clear curve"));
                }
                Next::Sample(position) => position,
                Next::Fit(span) => break span,
            };
            samples.push(self.sample_focus(operation, position, seconds, !samples.is_empty()).await?);
            self.note_autofocus(|run| run.samples.clone_from(&samples));
            if samples.iter().rev().take_while(|sample| sample.hfr.is_none()).count() >= MOST_BLANKS_IN_A_ROW
            {
                return Err("the stars vanished during the sweep".into());
            }
        };
        samples.retain(|sample| span.contains(&sample.position));
        let points: Vec<_> =
            samples.iter().map(|sample| (sample.position, sample.hfr, sample.star_count)).collect();
        let curve = focus::fit(&points).map_err(|no_fit| no_fit.to_string())?;
        self.note_autofocus(|run| run.curve = Some(curve));

        let check = self.sample_focus(operation, curve.best_position, seconds, true).await?;
        self.note_autofocus(|run| run.check = Some(check));
        let sweeps_best =
            samples.iter().filter_map(|sample| sample.hfr).fold(f64::INFINITY, f64::min).max(curve.best_hfr);
        match check.hfr.ok_or("the check frame shows no stars")? {
            hfr if hfr > start_hfr * SEEING_ALLOWANCE => Err(format!(
                "the check frame's HFR of {hfr:.2} px is worse than the {start_hfr:.2} px at the start"
            )),
            hfr if hfr > sweeps_best * CURVE_ALLOWANCE => {
                Err(format!("the check frame's HFR of {hfr:.2} px does not bear out the curve"))
            }
            hfr => Ok((curve.best_position, hfr)),
        }
    }

    fn plan_sweep(&self, start: i32) -> Result<Sweep, String> {
        let focuser = self.focuser_state().map_err(|silence| silence.to_string())?;
        let travel = travel_steps(&focuser);
        // The top of the travel is kept free for the overshoot.
        let highest = focuser
            .travel
            .end()
            .saturating_sub(self.overshoot_steps(&focuser))
            .min(start.saturating_add(travel / REACH_SHARE));
        let lowest = start.saturating_sub(travel / REACH_SHARE).max(*focuser.travel.start());
        let first_step = self.settings.autofocus.step_size.unwrap_or(travel / FIRST_STEP_SHARE).max(1);
        Ok(Sweep { start, first_step, reach: lowest..=highest })
    }

    async fn sample_focus(
        &self,
        operation: &Operation,
        position: i32,
        seconds: f64,
        engaged: bool,
    ) -> Result<FocusSample, String> {
        self.approach_focus(position, engaged).await?;
        let mut frame = self.take_frame(operation, seconds, None).await?;
        // One wisp of cloud must not be taken for the edge of the curve.
        if frame.hfr.is_none() {
            frame = self.take_frame(operation, seconds, None).await?;
        }
        let mount_at_start = self.imaging.autofocus.lock().as_ref().map(|run| run.mount_at_start);
        if mount_at_start != Some(self.mount_motion()) {
            return Err("the mount was moved or stopped".into());
        }
        Ok(FocusSample::of(position, &frame))
    }

    fn mount_motion(&self) -> MountMotion {
        let state = self.keeper.conditions().mount(&self.settings).ok().map(|mount| mount.state);
        let (slewing, tracking) = state.map_or((false, false), |state| (state.slewing, state.tracking));
        MountMotion { leases_granted: self.keeper.leases_granted(), slewing, tracking }
    }

    fn note_autofocus(&self, change: impl FnOnce(&mut AutofocusRun)) {
        self.imaging.autofocus.lock().as_mut().map(change);
        self.recorder.signal_change();
    }
}
