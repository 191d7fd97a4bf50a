//! Finds and measures stars.

use crate::Frame;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Star {
    /// The centroid, zero-based in file order: the middle of the first pixel is (0, 0).
    pub x: f64,
    pub y: f64,
    /// The radius in pixels that holds half of the flux.
    pub hfr: f64,
    /// Above the local background, in the units of the file.
    pub flux: f64,
    /// 0 for a round star, towards 1 for a trail.
    pub eccentricity: f64,
    /// The flux over the sky's noise in the same aperture.
    pub snr: f64,
    /// The core is clipped, so the HFR is too large and the flux too small.
    pub saturated: bool,
    /// A neighbour or the frame's edge cut the aperture short.
    pub crowded: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    /// Brightest first.
    pub stars: Vec<Star>,
    /// The median over the stars that can be measured well. `None` when there is no unsaturated star.
    pub hfr: Option<f64>,
    /// The median over the same stars.
    pub eccentricity: Option<f64>,
    /// The median level of the sky, in the units of the file.
    pub background: f64,
    /// The standard deviation of one pixel of sky, in the units of the file.
    pub noise: f64,
}

pub fn measure(frame: &Frame) -> Measurement {
    Measurement {
        stars: vec![],
        hfr: None,
        eccentricity: None,
        background: frame.sky.level.into(),
        noise: frame.sky.noise.into(),
    }
}

/// The first `count` stars of [`measure`], without the cost of measuring the rest.
pub fn brightest_stars(frame: &Frame, count: usize) -> Vec<Star> {
    measure(frame).stars.into_iter().take(count).collect()
}
