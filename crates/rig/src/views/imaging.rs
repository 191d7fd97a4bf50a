//! The latest frame, and the latest autofocus run.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Stage, rounded};
use crate::imaging::{AutofocusRun, FrameNote, LastFrame};
use crate::{Answer, FocusSample, Rig};

const CURVE_POINTS: i32 = 40;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct FrameView {
    /// Counts the frames since the rig started.
    pub number: u64,
    pub taken_utc: Timestamp,
    pub age_seconds: f64,
    pub purpose: &'static str,
    pub exposure_seconds: f64,
    pub filter: Option<String>,
    pub focus_position: Option<i32>,
    pub width: usize,
    pub height: usize,
    pub star_count: usize,
    /// The median half-flux radius in pixels. Null with no stars.
    pub hfr: Option<f64>,
    pub eccentricity: Option<f64>,
    pub background: f64,
    /// J2000. Null, like the scale and the rotation, unless the frame was solved.
    pub ra_hours: Option<f64>,
    pub dec_degrees: Option<f64>,
    pub arcseconds_per_pixel: Option<f64>,
    pub rotation_degrees: Option<f64>,
    /// Why solving failed, if it was tried.
    pub unsolved_because: Option<String>,
    #[serde(skip)]
    pub jpeg: Option<Arc<[u8]>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AutofocusState {
    #[default]
    Idle,
    /// Until the run's frame in progress ends.
    Queued,
    Running,
    Succeeded,
    Failed,
}

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct AutofocusView {
    pub state: AutofocusState,
    pub message: String,
    /// Where the focuser is now.
    pub position: Option<i32>,
    /// The check frame's after a success, and the latest sample's during a run.
    pub hfr: Option<f64>,
    pub start: Option<FocusSample>,
    /// In the order taken.
    pub samples: Vec<FocusSample>,
    pub best_position: Option<i32>,
    /// The share of the variation in HFR that the curve explains.
    pub fit_quality: Option<f64>,
    pub check: Option<FocusSample>,
    /// Points on the fitted curve, for drawing it.
    #[serde(skip)]
    pub curve: Vec<(i32, f64)>,
}

impl Rig {
    pub fn last_frame(&self) -> Option<FrameView> {
        let frame = self.imaging.last_frame.lock().clone()?;
        let LastFrame { number, ref note, ref developed } = *frame;
        let FrameNote { taken, purpose, exposure_seconds, focus_position, ref filter } = *note;
        let solved = developed.solution.as_ref().and_then(|solution| solution.as_ref().ok());
        Some(FrameView {
            number,
            taken_utc: taken.utc.round(jiff::Unit::Second).unwrap_or(taken.utc),
            age_seconds: rounded(self.clock.now().elapsed.saturating_sub(taken.elapsed).as_secs_f64(), 1),
            purpose,
            exposure_seconds,
            filter: filter.clone(),
            focus_position,
            width: developed.width,
            height: developed.height,
            star_count: developed.star_count,
            hfr: developed.hfr.map(|hfr| rounded(hfr, 3)),
            eccentricity: developed.eccentricity.map(|eccentricity| rounded(eccentricity, 2)),
            background: rounded(developed.background, 3),
            ra_hours: solved.map(|solved| rounded(solved.center.ra_hours(), 6) % 24.0),
            dec_degrees: solved.map(|solved| rounded(solved.center.dec_degrees(), 5)),
            arcseconds_per_pixel: solved.map(|solved| rounded(solved.arcseconds_per_pixel, 3)),
            rotation_degrees: solved.map(|solved| rounded(solved.rotation_degrees, 2)),
            unsolved_because: developed.solution.clone().and_then(Result::err),
            jpeg: developed.jpeg.clone(),
        })
    }

    pub(super) fn last_image(&self) -> Answer {
        let Some(frame) = self.last_frame() else {
            let cause = if self.imaging.camera.is_some() {
                "No frame has been taken since the rig started."
            } else {
                "This rig has no camera."
            };
            return Answer::of(serde_json::json!({"message": cause, "star_count": null, "hfr": null}));
        };
        Answer { jpeg: frame.jpeg.clone(), ..Answer::of(frame) }
    }

    pub fn autofocus_status(&self) -> AutofocusView {
        let run = self.imaging.autofocus.lock().clone();
        // Read before the position, so that an ended run is never shown with a position from during it.
        let progress = run.as_ref().map(|run| run.operation.progress());
        let idle = AutofocusView {
            position: self.focuser_state().ok().map(|focuser| focuser.position),
            ..AutofocusView::default()
        };
        let is_running = progress.as_ref().is_some_and(|progress| progress.state == Stage::Running);
        if !is_running && self.sequencer.with_run(|run| run.focus.queued) == Some(true) {
            let message = "Autofocus waits for the run's next gap between two lights.".into();
            return AutofocusView { state: AutofocusState::Queued, message, ..idle };
        }
        let latest = self.imaging.autofocus.lock().clone();
        let (Some(progress), Some(AutofocusRun { start, samples, curve, check, .. })) = (progress, latest)
        else {
            return AutofocusView { message: "Autofocus has not run since the rig started.".into(), ..idle };
        };
        let tidy = |sample: FocusSample| FocusSample { hfr: sample.hfr.map(|hfr| rounded(hfr, 3)), ..sample };
        let (state, latest) = match progress.state {
            Stage::Running => (AutofocusState::Running, samples.last().copied().or(start)),
            Stage::Done => (AutofocusState::Succeeded, check),
            Stage::Failed | Stage::Halted => (AutofocusState::Failed, None),
        };
        let positions = || samples.iter().map(|sample| i64::from(sample.position));
        let (low, high) = (positions().min().unwrap_or(0), positions().max().unwrap_or(0));
        let across = (0..=CURVE_POINTS)
            .map(|step| (low + (high - low) * i64::from(step) / i64::from(CURVE_POINTS)) as i32);
        AutofocusView {
            state,
            message: progress.message,
            hfr: latest.and_then(|sample| tidy(sample).hfr),
            start: start.map(tidy),
            best_position: curve.map(|curve| curve.best_position),
            fit_quality: curve.map(|curve| rounded(curve.quality, 3)),
            check: check.map(tidy),
            curve: across.filter_map(|position| Some((position, curve?.hfr_at(position)))).collect(),
            samples: samples.into_iter().map(tidy).collect(),
            ..idle
        }
    }
}
