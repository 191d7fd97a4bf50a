//! How a star's light is spread: a defocused ring, softened by seeing.

use std::f64::consts::{PI, TAU};

const SAMPLES_PER_PIXEL: f64 = 16.0;
/// The secondary mirror's shadow, as a share of the ring's radius.
const OBSTRUCTION: f64 = 0.35;
/// Past this a star is spread too thin to see, and too wide to be worth drawing.
const LARGEST_RADIUS_PIXELS: f64 = 60.0;

pub(super) struct StarShape {
    /// The share of the light that falls on a pixel, by distance from the centre.
    profile: Vec<f32>,
    pub reach_pixels: f64,
}

impl StarShape {
    pub fn new(blur_radius: f64, seeing_sigma: f64) -> Option<Self> {
        if blur_radius > LARGEST_RADIUS_PIXELS {
            return None;
        }
        // Circles of equal area, and points round half of each, no further apart than the seeing.
        let circles = (blur_radius / seeing_sigma).ceil().max(4.0);
        let spokes = (PI * blur_radius / seeing_sigma).ceil().max(8.0);
        let halves = |count: f64| (0..count as u32).map(move |index| (f64::from(index) + 0.5) / count);
        let points: Vec<(f64, f64)> = halves(circles)
            .map(|share| blur_radius * (OBSTRUCTION.powi(2) + share * (1.0 - OBSTRUCTION.powi(2))).sqrt())
            .flat_map(|radius| {
                halves(spokes).map(move |share| (radius * (PI * share).cos(), radius * (PI * share).sin()))
            })
            .filter(|(_, y)| *y < 5.0 * seeing_sigma)
            .collect();
        let variance = seeing_sigma.powi(2);
        let light_at = |distance: f64| {
            let squares = points
                .iter()
                .map(|(x, y)| (x - distance).powi(2) + y * y)
                .filter(|square| *square < 25.0 * variance);
            squares.map(|square| (-square / (2.0 * variance)).exp()).sum::<f64>()
                / (TAU * variance * circles * spokes)
        };
        let reach_pixels = blur_radius + 4.5 * seeing_sigma;
        let samples = 0..(reach_pixels * SAMPLES_PER_PIXEL) as u32;
        let profile =
            samples.map(|index| light_at((f64::from(index) + 0.5) / SAMPLES_PER_PIXEL) as f32).collect();
        Some(Self { profile, reach_pixels })
    }

    pub fn share_at(&self, dx: f64, dy: f64) -> f32 {
        self.profile.get(((dx * dx + dy * dy).sqrt() * SAMPLES_PER_PIXEL) as usize).copied().unwrap_or(0.0)
    }
}
