//! The spread of a guide star's offsets.

/// About the mean, as PHD2's graph shows it: a steady offset does not blur a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rms {
    pub ra: f64,
    pub dec: f64,
}

impl Rms {
    /// Fewer steps say more about luck than about the guiding.
    pub const FEWEST_STEPS: usize = 5;

    /// Each offset is RA and Dec.
    pub(super) fn of(offsets: impl Iterator<Item = (f64, f64)> + Clone) -> Option<Self> {
        let count = Some(offsets.clone().count()).filter(|&count| count >= Self::FEWEST_STEPS)? as f64;
        let deviation = |axis: fn((f64, f64)) -> f64| {
            let values = offsets.clone().map(axis);
            let mean = values.clone().sum::<f64>() / count;
            (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
        };
        let rms = Self { ra: deviation(|(ra, _)| ra), dec: deviation(|(_, dec)| dec) };
        rms.total().is_finite().then_some(rms)
    }

    pub fn total(self) -> f64 {
        self.ra.hypot(self.dec)
    }

    pub(super) fn scaled(self, factor: f64) -> Self {
        Self { ra: self.ra * factor, dec: self.dec * factor }
    }
}
