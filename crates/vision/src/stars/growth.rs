//! The curve of growth: how much of a star's flux lies within each radius.

use std::f32::consts::TAU;

use super::lanes::LANES;
use super::patch::{Patch, Point};

const STEPS_PER_PIXEL: usize = 4;
const STEP: f32 = 1.0 / STEPS_PER_PIXEL as f32;

/// The aperture that holds all but a percent or so of a star. Defocus widens the core but not the wings.
pub(super) fn aperture_for(hfr: f32) -> f32 {
    (4.0 * hfr).min(2.5 * hfr + 8.0).max(3.0)
}

#[derive(Default)]
pub(super) struct Growth {
    /// The flux within each multiple of `STEP`.
    within: Vec<f32>,
    limit: f32,
}

impl Growth {
    pub fn trace(&mut self, patch: &Patch, centre: Point, limit: f32) {
        self.limit = limit;
        let steps = (limit / STEP) as usize + 2;
        self.within.clear();
        // With rings for the patch's corners too, no branch depends on where a pixel lies.
        self.within.resize(2 * steps + LANES * STEPS_PER_PIXEL, 0.0);
        add_by_radius(patch, centre, limit + 1.0, &mut self.within);
        self.within.truncate(steps + STEPS_PER_PIXEL);
        let mut total = 0.0;
        for flux in &mut self.within {
            total += *flux;
            *flux = total;
        }
        // A pixel is a pixel wide, so its flux comes in over that distance and not all at its centre.
        let mut recent = [0.0; STEPS_PER_PIXEL];
        for index in 0..self.within.len() {
            let [_, a, b, c] = recent;
            recent = [a, b, c, self.within.get(index).copied().unwrap_or(total)];
            if let Some(smoothed) = index.checked_sub(1).and_then(|index| self.within.get_mut(index)) {
                *smoothed = recent.iter().sum::<f32>() * STEP;
            }
        }
        self.within.truncate(steps);
    }

    pub fn flux_within(&self, radius: f32) -> f32 {
        self.within.get((radius.min(self.limit) / STEP + 0.5) as usize).copied().unwrap_or(0.0)
    }

    /// `None` if there is no flux to halve.
    pub fn half_flux_radius(&self, aperture: f32) -> Option<f32> {
        let half = Some(self.flux_within(aperture) / 2.0).filter(|&half| half > 0.0)?;
        let step = self.within.iter().position(|&flux| flux >= half)?.max(1);
        let (before, after) = (self.within.get(step - 1)?, self.within.get(step)?);
        Some((step as f32 - ((after - half) / (after - before)).clamp(0.0, 1.0)) * STEP)
            .filter(|&hfr| hfr > 0.0)
    }

    /// Whether the outer rings hold as much as the inner ones: a line that runs on through the patch.
    pub fn is_endless(&self, core: f32, noise: f32) -> bool {
        let inner = 0.7 * self.limit;
        let outer_noise = noise * (TAU / 2.0 * (self.limit.powi(2) - inner.powi(2))).sqrt();
        let outer_flux = self.flux_within(self.limit) - self.flux_within(inner) - 3.0 * outer_noise;
        outer_flux / (self.limit - inner) > 0.4 * self.flux_within(core) / core
    }

    /// The radius beyond `from` at which the flux in a ring, having fallen, rises again: a neighbour begins.
    pub fn valley(&self, from: f32, noise: f32) -> Option<f32> {
        let (mut highest, mut lowest, mut lowest_at) = (0.0, f32::INFINITY, from);
        for radius in (1..self.limit as usize).map(|radius| radius as f32) {
            let inner = self.flux_within(radius - 0.5);
            let ring = self.flux_within(radius + 0.5) - inner;
            let has_fallen = lowest < 0.8 * highest;
            if has_fallen
                && ring > 1.25 * lowest.max(0.0) + 4.0 * noise * (TAU * radius).sqrt() + 0.02 * inner
            {
                return Some(lowest_at);
            }
            if ring > highest && !has_fallen {
                (highest, lowest) = (ring, f32::INFINITY);
            } else if ring < lowest && radius >= from {
                (lowest, lowest_at) = (ring, radius);
            }
        }
        None
    }
}

vectorized! {
    fn add_by_radius(patch: &Patch, centre: Point, radius: f32, rings: &mut [f32]) {
        patch.visit(centre, radius, |values, across, down| {
            let steps = ((across * across + down * down).sqrt() * STEPS_PER_PIXEL as f32).fast_round_int();
            for (&step, value) in steps.as_array().iter().zip(values.as_array()) {
                if let Some(ring) = rings.get_mut(step as usize) {
                    *ring += value;
                }
            }
        });
    }
}
