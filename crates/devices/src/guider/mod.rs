//! The autoguider.

mod log;
mod rms;

use std::time::Duration;

use async_trait::async_trait;

pub use log::{GuideEvent, GuideLog};
pub use rms::Rms;

use crate::{Device, Fault};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GuiderMode {
    #[default]
    Stopped,
    /// Taking frames, and sending no corrections.
    Looping,
    Calibrating,
    /// Guiding, and not yet steady after a start or a dither.
    Settling,
    Guiding,
    Paused,
    StarLost,
    /// The guider names a state that this version does not know.
    Unknown,
}

impl GuiderMode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stopped => "stopped",
            Self::Looping => "looping",
            Self::Calibrating => "calibrating",
            Self::Settling => "settling",
            Self::Guiding => "guiding",
            Self::Paused => "paused",
            Self::StarLost => "star_lost",
            Self::Unknown => "unknown",
        }
    }

    /// It sends pulses to the mount, or may do so at any moment.
    pub fn may_pulse(self) -> bool {
        !matches!(self, Self::Stopped | Self::Looping)
    }
}

/// The error and the star's signal are given only while guide steps are arriving.
#[derive(Clone, Debug, PartialEq)]
pub struct GuiderState {
    pub mode: GuiderMode,
    /// Over the last [`GuideLog::WINDOW`], with settling left out.
    pub rms_pixels: Option<Rms>,
    /// How many steps in that window count towards the RMS.
    pub steps: usize,
    pub arcseconds_per_pixel: Option<f64>,
    pub star_snr: Option<f64>,
    /// Counted from when the rig first heard of it.
    pub star_lost_for: Option<Duration>,
    pub last_step_age: Option<Duration>,
    /// The guider says that it is guiding, but its steps have ceased, as when its camera hangs.
    pub stalled: bool,
    /// Its corrections are driving the star away, as with a calibration that is wrong for this side of
    /// the pier. It stays set until guiding stops.
    pub running_away: bool,
}

/// Guiding is steady once the star has stayed within `pixels` for `time`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settle {
    pub pixels: f64,
    pub time: Duration,
    pub timeout: Duration,
}

impl GuiderState {
    pub fn rms_arcseconds(&self) -> Option<Rms> {
        Some(self.rms_pixels?.scaled(self.arcseconds_per_pixel?))
    }
}

#[async_trait]
pub trait Guider: Device<GuiderState> {
    /// Asks it to stop guiding and taking frames; only readings show whether it did.
    async fn stop(&self) -> Result<(), Fault>;

    /// Has it take up its camera and its mount, as it must after a restart.
    async fn connect_equipment(&self) -> Result<(), Fault>;

    /// Finds a star, calibrates if need be, and returns once guiding is steady. The caller keeps a
    /// deadline of its own, since the guider's runs only while its frames arrive.
    async fn guide(&self, settle: Settle) -> Result<(), Fault>;

    /// Shifts the star by up to `pixels`, and returns once guiding is steady again.
    async fn dither(&self, pixels: f64, settle: Settle) -> Result<(), Fault>;
}
