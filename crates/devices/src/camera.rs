//! The camera.

use async_trait::async_trait;
use vision::{Frame, FrameError};

use crate::{Device, Fault};

#[derive(Clone, Debug, PartialEq)]
pub struct CameraState {
    pub exposing: bool,
    /// Unbinned. Some cameras say nothing of their sensor until their first frame.
    pub sensor_pixels: Option<(u32, u32)>,
    pub pixel_size_um: Option<f64>,
    pub temperature_c: Option<f64>,
}

/// A light frame of the whole sensor, unbinned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exposure {
    pub seconds: f64,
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
}
