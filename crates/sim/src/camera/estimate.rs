//! What a frame would show, worked out with no pixels.

use sky::J2000;

use super::draw::{BIAS, LONGEST_TRAIL_PIXELS, SKY_ELECTRONS_PER_SECOND, Scene};

/// In one second, unfiltered and in focus.
const STARS: f64 = 120.0;
/// Of a Gaussian's sigma.
const HALF_FLUX_RADIUS: f64 = 1.177;
/// Blurred this far, half of the stars are lost in the noise.
const HALVING_BLUR_PIXELS: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub width: u32,
    pub height: u32,
    pub center: J2000,
    pub rotation_degrees: f64,
    pub arcseconds_per_pixel: f64,
    pub star_count: usize,
    pub hfr: f64,
    pub eccentricity: f64,
    pub background: f64,
}

impl Scene {
    pub fn estimate(&self) -> Estimate {
        let trail = self.from.separation_degrees(self.to) / self.pixel_degrees();
        let across =
            (HALF_FLUX_RADIUS * self.seeing_sigma_pixels).hypot(self.blur_radius_pixels / 2f64.sqrt());
        let along = across.hypot(trail / 3.0);
        let background =
            (f64::from(BIAS) + SKY_ELECTRONS_PER_SECOND * self.skylight_seconds).min(u16::MAX.into());
        let is_washed_out = trail > LONGEST_TRAIL_PIXELS || background >= u16::MAX.into();
        let stars = STARS * self.starlight_seconds.powf(0.25)
            / (1.0 + (self.blur_radius_pixels / HALVING_BLUR_PIXELS).powi(2));
        Estimate {
            width: self.sensor.width,
            height: self.sensor.height,
            center: self.to,
            rotation_degrees: self.rotation_degrees.rem_euclid(360.0),
            arcseconds_per_pixel: self.pixel_degrees() * 3600.0,
            star_count: if is_washed_out { 0 } else { stars as usize },
            hfr: (across * along).sqrt(),
            eccentricity: (1.0 - (across / along).powi(2)).sqrt(),
            background,
        }
    }
}
