//! Tells the core of a star that is about a pixel wide from a hot pixel, which it closely resembles.

/// The core of a star of FWHM 0.85 is this many times as bright as the pixels beside it.
const STEEPEST: f32 = 46.0;
/// The least light in the two pixels on an axis, in standard deviations of one pixel.
const LIT: f32 = 3.5;
/// The same for a core of two pixels: a hot pair has only one axis to give it away.
const LIT_BY_A_PAIR: f32 = 6.0;

/// How many times as bright as its neighbours a star's core can be, among stars of about this HFR.
pub(super) fn steepness_among(hfr: f32) -> f32 {
    // The sharpest part of a field is well below its median.
    (0.7 * hfr).powi(-2).exp2().min(STEEPEST)
}

/// A pixel and the four that touch it, above the sky.
#[derive(Clone, Copy)]
pub(super) struct Cross {
    pub centre: f32,
    /// Left and right, then above and below.
    pub axes: [[f32; 2]; 2],
}

impl Cross {
    /// Whether a star could be this steep. Wherever a Gaussian lies on the grid, each of its pixels stands in
    /// the same ratio to the geometric mean of the two on either side.
    pub fn could_be_starlight(self, steepness: f32, noise: f32) -> bool {
        let at_most = |side: f32| (side + 3.0 * noise).max(noise);
        self.axes.iter().all(|&[a, b]| self.centre <= steepness * (at_most(a) * at_most(b)).sqrt())
    }

    /// Whether light shows on both axes, as it does not by a hot pixel or pair, and falls away on both, as it
    /// does not along a hot column.
    pub fn is_core(self, steepness: f32, noise: f32) -> bool {
        let is_pair = self.axes.as_flattened().iter().any(|&side| side > 0.3 * self.centre);
        let lit = noise * if is_pair { LIT_BY_A_PAIR } else { LIT };
        let spreads_and_falls = |&[a, b]: &[f32; 2]| a + b > lit && a.min(b) < 0.5 * self.centre;
        self.axes.iter().all(spreads_and_falls) && self.could_be_starlight(steepness, noise)
    }
}
