//! Finds and measures stars.

mod band;
mod census;
mod claims;
mod cross;
mod examine;
mod gaussian;
mod growth;
mod lanes;
mod moments;
mod patch;
mod peaks;
mod pinpoints;

pub(crate) use peaks::Peaks;

use crate::Frame;
use crate::statistics::median;

/// Below this signal over noise, a star's HFR is uncertain by more than about a tenth.
const RELIABLE_SNR: f64 = 15.0;
/// With fewer good stars than this, a median has to make do with worse ones too.
const ENOUGH_STARS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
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
    Measurement::from_peaks(frame, &Peaks::of(frame))
}

/// The `count` brightest stars, as [`measure`] finds them, without the cost of measuring the rest.
pub fn brightest_stars(frame: &Frame, count: usize) -> Vec<Star> {
    let mut stars = census::stars(frame, &Peaks::of(frame).found, count);
    stars.truncate(count);
    stars
}

impl Measurement {
    pub(crate) fn from_peaks(frame: &Frame, peaks: &Peaks) -> Self {
        let stars = census::stars(frame, &peaks.found, usize::MAX);
        let reliable = reliable(&stars);
        let median_of = |value: fn(&Star) -> f64| {
            median(&mut reliable.iter().map(|star| value(star) as f32).collect::<Vec<_>>()).map(f64::from)
        };
        Self {
            hfr: median_of(|star| star.hfr),
            eccentricity: median_of(|star| star.eccentricity),
            background: frame.units.zero + frame.units.step * f64::from(frame.sky.level),
            noise: frame.units.step * f64::from(frame.sky.noise),
            stars,
        }
    }
}

/// The stars whose shapes speak for the frame, brightest first.
fn reliable(stars: &[Star]) -> Vec<&Star> {
    let mut stars: Vec<&Star> = stars.iter().filter(|star| !star.saturated).collect();
    if stars.iter().filter(|star| !star.crowded).count() >= ENOUGH_STARS {
        stars.retain(|star| !star.crowded);
    }
    // Cutting at a flux, and not at each star's own signal over noise, does not favour small apertures.
    let clear = stars.iter().filter(|star| star.snr >= RELIABLE_SNR).count();
    let faintest = stars.first().map_or(0.0, |brightest| brightest.flux / 4.0);
    let fill = stars.iter().take(ENOUGH_STARS).filter(|star| star.flux >= faintest).count();
    stars.truncate(clear.max(fill));
    stars
}
