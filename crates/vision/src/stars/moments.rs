//! Where a star is, and its shape.

use std::f32::consts::PI;

use wide::f32x8;

use super::patch::{Patch, Point};

const CENTROID_STEPS: usize = 12;
/// A window draws each step back towards where it began, by about half.
const STEP_GAIN: f32 = 1.7;
/// Pixels within this share of the brightest are level with it.
pub(super) const LEVEL_WITH: f32 = 0.97;

/// Falls smoothly from 1 in the middle to 0 at `radius`.
#[inline(always)]
fn window(across: f32x8, down: f32x8, radius: f32) -> f32x8 {
    let taper = (1.0 - (across * across + down * down) * (radius * radius).recip()).fast_max(f32x8::ZERO);
    taper * taper
}

vectorized! {
    /// The point on which a window of `radius` balances. `None` if there is no light in it.
    pub(super) fn centroid(patch: &Patch, start: Point, radius: f32) -> Option<Point> {
        let mut centre = start;
        for _ in 0..CENTROID_STEPS {
            let [flux, across, down] = patch.sum(centre, radius, |value, across, down| {
                let weighted = value * window(across, down, radius);
                [weighted, weighted * across, weighted * down]
            });
            if flux <= 0.0 {
                return None;
            }
            let step = |moment: f32| (STEP_GAIN * moment / flux).clamp(-radius / 2.0, radius / 2.0);
            let last = centre;
            centre = Point { x: last.x + step(across), y: last.y + step(down) };
            if centre.distance(last) < radius / 400.0 {
                break;
            }
        }
        Some(centre)
    }
}

vectorized! {
    /// `sqrt(1 - b²/a²)` for the ellipse with the star's second moments.
    pub(super) fn eccentricity(patch: &Patch, centre: Point, radius: f32) -> f32 {
        let [flux, xx, yy, xy] = patch.sum(centre, radius, |value, across, down| {
            let window = window(across, down, radius);
            let weighted = value * window * window;
            [weighted, weighted * across * across, weighted * down * down, weighted * across * down]
        });
        let (mean, difference) = ((xx + yy) / 2.0, (((xx - yy) / 2.0).powi(2) + xy * xy).sqrt());
        if flux <= 0.0 || mean <= 0.0 {
            return 0.0;
        }
        // The window is close to a Gaussian, which narrows each axis by a known amount and so rounds the star.
        let window_variance = radius * radius / 9.0;
        let unwindowed = |variance: f32| variance / (1.0 - variance / window_variance).max(0.1);
        let (major, minor) = (unwindowed((mean + difference) / flux), unwindowed((mean - difference) / flux));
        (1.0 - minor / major).clamp(0.0, 1.0).sqrt()
    }
}

vectorized! {
    /// The brightest value in a star's core, and whether the core is a plateau as clipping leaves.
    pub(super) fn summit(patch: &Patch, centre: Point, radius: f32) -> (f32, bool) {
        let within = |radius: f32, across: f32x8, down: f32x8| (across * across + down * down).simd_lt(radius * radius);
        let mut tops = f32x8::ZERO;
        patch.visit(centre, radius, |value, across, down| tops = tops.fast_max(within(radius, across, down) & value));
        let top = tops.to_array().into_iter().fold(0.0, f32::max);
        if top < 20.0 * patch.noise {
            return (top, false);
        }
        let [level, level_in_middle] = patch.sum(centre, radius, |value, across, down| {
            let level = value.simd_gt(LEVEL_WITH * top) & f32x8::ONE;
            [within(radius, across, down) & level, within(1.0, across, down) & level]
        });
        (top, level_in_middle > 0.0 && level >= (0.15 * PI * radius * radius).max(5.0))
    }
}
