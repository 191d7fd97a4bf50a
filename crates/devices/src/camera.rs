//! The camera.

use std::ops::RangeInclusive;

use async_trait::async_trait;
use vision::{Frame, FrameError, FrameKind};

use crate::{Device, Fault};

/// What the camera lacks, or does not say, is None.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CameraState {
    pub exposing: bool,
    /// Unbinned. Some cameras say nothing of their sensor until their first frame.
    pub sensor_pixels: Option<(u32, u32)>,
    pub pixel_size_um: Option<f64>,
    pub temperature_c: Option<f64>,
    pub has_cooler: bool,
    pub cooler_on: Option<bool>,
    pub cooler_power_percent: Option<f64>,
    pub gain: Option<Adjustable>,
    pub offset: Option<Adjustable>,
    pub most_binning: Option<u32>,
    pub exposure_seconds: Option<RangeInclusive<f64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Adjustable {
    pub value: f64,
    pub range: RangeInclusive<f64>,
}

/// A frame of the whole sensor. A gain or offset that is not given stays as the camera has it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    pub seconds: f64,
    pub kind: FrameKind,
    pub gain: Option<u32>,
    pub offset: Option<u32>,
    pub binning: u32,
}

impl Exposure {
    pub fn light(seconds: f64) -> Self {
        Self { seconds, kind: FrameKind::Light, gain: None, offset: None, binning: 1 }
    }
}

/// A frame whose pixel work is still to do, so that it can be done off the runtime's threads.
pub struct Image(Box<dyn FnOnce() -> Result<Frame, FrameError> + Send>);

impl Image {
    pub fn new(decode: impl FnOnce() -> Result<Frame, FrameError> + Send + 'static) -> Self {
        Self(Box::new(decode))
    }

    /// Blocks.
    pub fn decode(self) -> Result<Frame, FrameError> {
        (self.0)()
    }
}

#[async_trait]
pub trait Camera: Device<CameraState> {
    /// Returns this very exposure's image, never an earlier one's. The caller keeps the deadline, and
    /// calls `abort` if it gives up.
    async fn expose(&self, exposure: Exposure) -> Result<Image, Fault>;

    async fn abort(&self) -> Result<(), Fault>;

    /// Gives the cooler a set point, or turns it off. Only readings show whether it gets there.
    async fn set_cooler(&self, celsius: Option<f64>) -> Result<(), Fault>;
}
