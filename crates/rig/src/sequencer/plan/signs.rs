//! What a run's latest frames say about the sky and the gear, for Guardian to judge.

use super::Baseline;
use crate::{Developed, Thresholds};

/// With nothing to compare a look with, this many stars are a clear sky.
const STARS_OF_A_CLEAR_SKY: usize = 10;

/// A short frame that showed stars, to compare later ones with.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct View {
    pub filter: Option<String>,
    pub seconds: f64,
    pub star_count: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Signs {
    /// Of the usual number.
    pub star_percent: Option<f64>,
    /// In a row.
    pub cloudy_frames: u32,
    pub trailed_frames: u32,
    pub hfr_growth_percent: Option<f64>,
    pub off_target_arcminutes: Option<f64>,
    /// The latest light was itself measured for these two. Otherwise they are an earlier one's.
    pub is_hfr_fresh: bool,
    pub is_miss_fresh: bool,
    pub camera_fault: Option<String>,
    /// The run is going to center again, so what its last frames said of the pointing no longer holds.
    pub is_stale: bool,
}

impl Signs {
    /// `usual` is the baseline before this frame.
    pub fn note_light(
        &mut self,
        frame: &Developed,
        usual: &Baseline,
        off_target_degrees: Option<f64>,
        at: &Thresholds,
    ) {
        self.note_stars(usual.star_percent(frame.star_count), at);
        if frame.star_count > 0 {
            self.trailed_frames = if frame.is_trailed() { self.trailed_frames + 1 } else { 0 };
        }
        // Trails swell the HFR too, and focusing would not mend them.
        let sized = frame.hfr.filter(|_| !frame.is_trailed()).zip(usual.best_hfr());
        (self.is_hfr_fresh, self.is_miss_fresh) = (sized.is_some(), off_target_degrees.is_some());
        self.hfr_growth_percent =
            sized.map(|(hfr, best)| (hfr / best - 1.0) * 100.0).or(self.hfr_growth_percent);
        self.off_target_arcminutes =
            off_target_degrees.map(|degrees| degrees * 60.0).or(self.off_target_arcminutes);
    }

    /// True if the look shows cloud.
    pub fn note_look(&mut self, star_count: usize, usual: Option<usize>, at: &Thresholds) -> bool {
        self.note_stars(100.0 * star_count as f64 / usual.unwrap_or(STARS_OF_A_CLEAR_SKY).max(1) as f64, at);
        self.cloudy_frames > 0
    }

    pub fn note_resume(&mut self) {
        (self.star_percent, self.cloudy_frames, self.camera_fault, self.is_stale) = (None, 0, None, true);
    }

    /// The target has just been centered, which takes stars.
    pub fn note_arrival(&mut self) {
        *self = Self { hfr_growth_percent: self.hfr_growth_percent, ..Self::default() };
    }

    fn note_stars(&mut self, percent: f64, at: &Thresholds) {
        self.star_percent = Some(percent);
        self.cloudy_frames = if percent < at.cloud_trip_percent { self.cloudy_frames + 1 } else { 0 };
    }
}
