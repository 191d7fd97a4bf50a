//! Taking one frame.

use std::sync::Arc;
use std::time::Duration;

use devices::{CameraState, Exposure, Image};
use sky::Moment;
use solver::Hints;
use trust::{Refusal, spoken};

use super::{Developed, Solved};
use crate::Rig;
use crate::gear::state_of;
use crate::operations::Operation;
use crate::sequencer::plan::View;

/// Reading out and sending the largest sensors over Wi-Fi.
const DOWNLOAD_ALLOWANCE: Duration = Duration::from_secs(60);
const ARCSECONDS_PER_RADIAN: f64 = 206_264.8;
/// A frame that shows too little is taken again, this much longer: a narrowband filter may be in.
pub(crate) const LONGER_EXPOSURE: f64 = 4.0;

pub(crate) struct LastFrame {
    /// Counts the frames since the rig started.
    pub number: u64,
    pub note: FrameNote,
    pub developed: Developed,
}

pub(crate) struct FrameNote {
    pub taken: Moment,
    pub purpose: &'static str,
    pub exposure_seconds: f64,
    pub filter: Option<String>,
    pub focus_position: Option<i32>,
}

impl Rig {
    pub(crate) fn camera_state(&self) -> Result<CameraState, Refusal> {
        state_of(&self.instruments.camera, "camera")
    }

    /// Arcseconds per pixel, by the configured focal length.
    pub(crate) fn expected_scale(&self) -> Option<f64> {
        let pixel_mm = self.camera_state().ok()?.pixel_size_um? / 1000.0;
        Some(ARCSECONDS_PER_RADIAN * pixel_mm / self.settings.optics.focal_length_mm?)
    }

    pub(crate) async fn take_frame(
        &self,
        operation: &Operation,
        seconds: f64,
        hints: Option<Hints>,
    ) -> Result<Developed, String> {
        self.take_exposure(operation, Exposure::light(seconds), hints).await
    }

    /// Measured and shown, and not saved.
    pub(crate) async fn take_exposure(
        &self,
        operation: &Operation,
        exposure: Exposure,
        hints: Option<Hints>,
    ) -> Result<Developed, String> {
        let filter = self.filter_in_place();
        let focus_position = self.focuser_state().ok().map(|focuser| focuser.position);
        let image = self.expose(exposure).await?;
        let (taken, purpose) = (self.clock.now(), operation.action.purpose_of_frames());
        let developed = self.imaging.darkroom.develop(image, hints).await?;
        let note = FrameNote { taken, purpose, exposure_seconds: exposure.seconds, filter, focus_position };
        self.show_frame(note, developed.clone());
        Ok(developed)
    }

    pub(crate) async fn expose(&self, exposure: Exposure) -> Result<Image, String> {
        let camera = self.imaging.camera.as_deref().ok_or("no camera is fitted")?;
        let limit = Duration::try_from_secs_f64(exposure.seconds).unwrap_or_default() + DOWNLOAD_ALLOWANCE;
        match self.clock.within(limit, camera.expose(exposure)).await {
            Some(image) => image.map_err(|fault| format!("the camera gave no frame ({fault})")),
            None => Err(format!("the camera had sent no frame after {}", spoken(limit))),
        }
    }

    pub(crate) fn show_frame(&self, note: FrameNote, developed: Developed) {
        let mut last = self.imaging.last_frame.lock();
        let number = last.as_ref().map_or(1, |before| before.number + 1);
        *last = Some(Arc::new(LastFrame { number, note, developed }));
        self.recorder.signal_change();
    }

    pub(crate) fn filter_in_place(&self) -> Option<String> {
        self.wheel_state().ok()?.filter().map(String::from)
    }

    pub(crate) fn frames_taken(&self) -> u64 {
        self.imaging.last_frame.lock().as_ref().map_or(0, |frame| frame.number)
    }

    /// The latest frame's, if it came after that many frames.
    pub(crate) fn solution_since(&self, frames_taken: u64) -> Option<Solved> {
        let frame = self.imaging.last_frame.lock().clone().filter(|frame| frame.number > frames_taken)?;
        frame.developed.solution.clone()?.ok()
    }

    pub(crate) fn last_view(&self) -> Option<View> {
        let frame = self.imaging.last_frame.lock().clone()?;
        Some(View {
            filter: frame.note.filter.clone(),
            seconds: frame.note.exposure_seconds,
            star_count: frame.developed.star_count,
        })
    }

    /// The latest frame's seconds and level.
    pub(crate) fn last_level(&self) -> Option<(f64, f64)> {
        self.imaging
            .last_frame
            .lock()
            .as_ref()
            .map(|frame| (frame.note.exposure_seconds, frame.developed.level))
    }
}
