//! Everything that the rig does by looking: frames, centering and autofocus.

mod archive;
mod autofocus;
mod centering;
mod cooling;
mod darkroom;
mod focuser;
mod frames;
mod sweep;

use std::sync::Arc;

use devices::{Camera, Focuser};
use parking_lot::Mutex;

use crate::alignment::Alignment;

pub use archive::{Archive, Negative};
pub(crate) use autofocus::AutofocusRun;
pub use autofocus::FocusSample;
pub(crate) use cooling::COOLED_WITHIN_C;
pub use darkroom::{Darkroom, Developed, PixelDarkroom, Solved};
pub(crate) use frames::{FrameNote, LONGER_EXPOSURE, LastFrame};

pub(crate) struct Imaging {
    pub camera: Option<Arc<dyn Camera>>,
    pub focuser: Option<Arc<dyn Focuser>>,
    pub darkroom: Arc<dyn Darkroom>,
    pub last_frame: Mutex<Option<Arc<LastFrame>>>,
    pub autofocus: Mutex<Option<AutofocusRun>>,
    pub alignment: Mutex<Option<Alignment>>,
    pub set_point_celsius: Mutex<Option<f64>>,
}

impl Imaging {
    pub fn new(
        camera: Option<Arc<dyn Camera>>,
        focuser: Option<Arc<dyn Focuser>>,
        darkroom: Option<Arc<dyn Darkroom>>,
    ) -> Self {
        Self {
            camera,
            focuser,
            darkroom: darkroom.unwrap_or_else(|| Arc::new(PixelDarkroom::default())),
            last_frame: Mutex::default(),
            autofocus: Mutex::default(),
            alignment: Mutex::default(),
            set_point_celsius: Mutex::default(),
        }
    }
}
