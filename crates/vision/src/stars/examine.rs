//! Measures what lies at one peak, on the frame's own pixels.

use std::f32::consts::PI;

use super::cross::steepness_among;
use super::gaussian::refine;
use super::growth::{Growth, aperture_for};
use super::moments::{centroid, eccentricity, summit};
use super::patch::{Patch, Point};
use super::peaks::Peak;
use crate::{Frame, Star};

/// How many times the aperture may be resized to fit.
const RESIZES: usize = 4;
/// The least signal over noise in a star's core.
const MIN_CORE_SNR: f32 = 4.0;
/// The HFR from which a glow could be mistaken for a star.
const DIFFUSE_FROM: f32 = 4.0;
const LINE_ECCENTRICITY: f32 = 0.9;
/// A fainter streak is more often the edge of something than a trailed star.
const MIN_TRAIL_SNR: f32 = 25.0;
/// Smaller stars get the aperture of this size.
const SMALLEST_HFR: f32 = 1.0;
const LARGEST_HFR: f32 = 120.0;

/// A star, with what the whole frame is needed to judge.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub star: Star,
    /// The level of its brightest pixel, sky included.
    pub top: f32,
    pub flat_topped: bool,
    /// The aperture found an end to it.
    bounded: bool,
    /// It is part of a satellite's trail, a diffraction spike or the edge of something.
    endless: bool,
}

/// Holds the buffers, which are reused from star to star.
pub(super) struct Examiner<'a> {
    frame: &'a Frame,
    patch: Patch,
    growth: Growth,
}

impl<'a> Examiner<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        Self { frame, patch: Patch::default(), growth: Growth::default() }
    }

    /// Lets the aperture find the object's own size, starting from a guess.
    pub fn of_any_size(&mut self, peak: &Peak, hfr: f32) -> Option<Candidate> {
        self.resizing(Point { x: peak.x, y: peak.y }, hfr)
    }

    /// Holds to the size of the frame's stars, which keeps close pairs apart. Only clipping makes a star
    /// much larger than that.
    pub fn of_size(&mut self, peak: &Peak, hfr: f32) -> Option<Candidate> {
        let found = self.once(Point { x: peak.x, y: peak.y }, hfr, steepness_among(hfr))?;
        if found.flat_topped && found.star.hfr as f32 > 1.25 * hfr {
            return self.resizing(found.centre(), found.star.hfr as f32);
        }
        (!found.endless).then_some(found)
    }

    fn resizing(&mut self, mut centre: Point, mut hfr: f32) -> Option<Candidate> {
        for _ in 0..RESIZES {
            // The guess may be several times too large, and must not cost a sharp star its core.
            let found = self.once(centre, hfr, steepness_among(hfr / 4.0))?;
            let measured = (found.star.hfr as f32).max(SMALLEST_HFR);
            if found.bounded && (0.7 * hfr..1.25 * hfr).contains(&measured) {
                return Some(found);
            }
            (centre, hfr) = (found.centre(), measured);
        }
        None
    }

    fn once(&mut self, start: Point, expected_hfr: f32, core_steepness: f32) -> Option<Candidate> {
        let size = Some(expected_hfr.max(SMALLEST_HFR)).filter(|&size| size < LARGEST_HFR)?;
        let limit = 1.2 * aperture_for(size) + 1.0;
        let patterned = self.frame.sky.is_patterned();
        let steepest = if patterned || size < 2.5 { 8.0 } else { 4.0 };
        self.patch.load(self.frame, start, limit + 2.0, steepest)?;
        if core_steepness > steepest {
            self.patch.restore_sharp_stars(core_steepness);
        }
        let Self { patch, growth, frame } = self;

        let mut centre = centroid(patch, start, (2.0 * size).max(if patterned { 4.0 } else { 2.5 }))?;
        let (top, flat_topped) = summit(patch, centre, 1.2 * size);
        // The wings of a brighter neighbour can draw the window right off a star.
        let drawn_off = !flat_topped && centre.distance(start) > (1.25 * size).max(2.0);
        if drawn_off {
            centre = start;
        }

        growth.trace(patch, centre, limit);
        let snr_within = |radius: f32| growth.flux_within(radius) / (patch.noise * radius * PI.sqrt());
        if snr_within(1.4 * size) < MIN_CORE_SNR || patch.clearance(centre) < size {
            return None;
        }
        let brightness = growth.flux_within(size) / (PI * size * size);
        if size > DIFFUSE_FROM && is_diffuse(brightness, size, patch.noise, frame.sky.sigma()) {
            return None;
        }
        let valley = growth.valley(size, patch.noise);
        let widest = valley.unwrap_or(limit);
        let mut aperture = (2.0 * size).min(widest);
        let mut hfr = growth.half_flux_radius(aperture)?;
        for _ in 0..3 {
            let wider = aperture_for(hfr).min(widest);
            // In the wider aperture, noise can cancel all of a faint star.
            let Some(measured) = growth.half_flux_radius(wider) else { break };
            (aperture, hfr) = (wider, measured);
        }

        if !drawn_off {
            (centre, hfr) = refine(patch, centre, hfr);
        }

        let (eccentricity, snr) =
            (eccentricity(patch, centre, aperture.max(3.0 * hfr).min(limit)), snr_within(aperture));
        let is_line = eccentricity > LINE_ECCENTRICITY;
        if is_line && size > DIFFUSE_FROM && snr < MIN_TRAIL_SNR {
            return None;
        }
        let star = Star {
            x: centre.x.into(),
            y: centre.y.into(),
            hfr: hfr.into(),
            flux: f64::from(growth.flux_within(aperture)) * frame.units.step,
            eccentricity: eccentricity.into(),
            snr: snr.into(),
            saturated: false,
            crowded: drawn_off || valley.is_some() || patch.clearance(centre) < 0.8 * aperture,
        };
        let bounded = valley.is_some() || aperture_for(hfr) <= limit;
        let endless = is_line && valley.is_none() && growth.is_endless(1.5 * size, patch.noise);
        Some(Candidate { star, top: top + patch.sky, flat_topped, bounded, endless })
    }
}

/// Cloud, skylines and clusters make wide bumps too. But a wide star stands well above whatever structure
/// the sky around it has, and the wider it is, the less it may hide in the noise.
fn is_diffuse(mean_brightness: f32, hfr: f32, local_noise: f32, frame_noise: f32) -> bool {
    let structure = (local_noise.powi(2) - 2.0 * frame_noise.powi(2)).max(0.0).sqrt();
    mean_brightness < (5.0 * structure).max(local_noise * hfr / 25.0)
}

impl Candidate {
    fn centre(&self) -> Point {
        Point { x: self.star.x as f32, y: self.star.y as f32 }
    }
}
