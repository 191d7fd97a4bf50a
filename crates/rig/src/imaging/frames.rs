//! Taking one frame.

use std::sync::Arc;
use std::time::Duration;

use devices::{CameraState, Exposure};
use sky::Moment;
use solver::Hints;
use trust::{Refusal, spoken};

use super::Developed;
use crate::Rig;
use crate::gear::state_of;
use crate::operations::Operation;

/// Reading out and sending the largest sensors over Wi-Fi.
const DOWNLOAD_ALLOWANCE: Duration = Duration::from_secs(60);
const ARCSECONDS_PER_RADIAN: f64 = 206_264.8;
/// A frame that shows too little is taken again, this much longer: a narrowband filter may be in.
pub(super) const LONGER_EXPOSURE: f64 = 4.0;

pub(crate) struct LastFrame {
    /// Counts the frames since the rig started.
    pub number: u64,
    pub taken: Moment,
    pub purpose: &'static str,
    pub exposure_seconds: f64,
    pub filter: Option<String>,
    pub focus_position: Option<i32>,
    pub developed: Developed,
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
        let camera = self.imaging.camera.as_deref().ok_or("no camera is fitted")?;
        let filter = self.wheel_state().ok().and_then(|wheel| wheel.filter().map(String::from));
        let focus_position = self.focuser_state().ok().map(|focuser| focuser.position);
        let limit = Duration::try_from_secs_f64(seconds).unwrap_or_default() + DOWNLOAD_ALLOWANCE;
        let image = match self.clock.within(limit, camera.expose(Exposure::light(seconds))).await {
            Some(image) => image.map_err(|fault| format!("the camera gave no frame ({fault})"))?,
            None => return Err(format!("the camera had sent no frame after {}", spoken(limit))),
        };
        let taken = self.clock.now();
        let developed = self.imaging.darkroom.develop(image, hints).await?;

        let mut last = self.imaging.last_frame.lock();
        *last = Some(Arc::new(LastFrame {
            number: last.as_ref().map_or(1, |before| before.number + 1),
            taken,
            purpose: operation.action.purpose_of_frames(),
            exposure_seconds: seconds,
            filter,
            focus_position,
            developed: developed.clone(),
        }));
        self.recorder.signal_change();
        Ok(developed)
    }
}
