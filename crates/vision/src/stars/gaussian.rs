//! The size of a star that is too small for a curve of growth.
//!
//! When a few pixels hold all the light, the radius that halves it says more about where the star lies on the
//! grid than about its width. A fitted Gaussian has the same width wherever it lies.
#![expect(clippy::indexing_slicing, reason = "the equations are of a fixed size")]

use std::f64::consts::LN_2;

use super::patch::{Patch, Point};

/// Between these HFRs, the curve of growth takes over from the fit by degrees, which leaves no step.
const HANDOVER: std::ops::Range<f32> = 0.8..1.2;
/// A star on the corner of four pixels may show no width at all.
const NARROWEST: f64 = 0.35;
const WIDEST: f64 = 2.0;
const RADIUS: f32 = 2.6;
const MOST_STEPS: usize = 20;
const SETTLED: f64 = 1e-3;
const UNKNOWNS: usize = 4;

/// Corrects the centre and the HFR of a small star, and leaves those of others as they are.
pub(super) fn refine(patch: &Patch, centre: Point, hfr: f32) -> (Point, f32) {
    let share = ((HANDOVER.end - hfr) / (HANDOVER.end - HANDOVER.start)).min(1.0);
    let Some(fitted) = (share > 0.0).then(|| Gaussian::fit(&pixels_near(patch, centre))).flatten() else {
        return (centre, hfr);
    };
    let centre = Point { x: centre.x + share * fitted.x as f32, y: centre.y + share * fitted.y as f32 };
    (centre, hfr + share * (fitted.hfr as f32 - hfr))
}

/// Each pixel's value, and its offsets across and down.
fn pixels_near(patch: &Patch, centre: Point) -> Vec<[f64; 3]> {
    let mut pixels = Vec::with_capacity(32);
    patch.visit(centre, RADIUS, |values, across, down| {
        let lanes = values.to_array().into_iter().zip(across.to_array()).zip(down.to_array());
        let near = lanes.filter(|((_, x), y)| x * x + y * y < RADIUS * RADIUS);
        pixels.extend(near.map(|((value, x), y)| [value, x, y].map(f64::from)));
    });
    pixels
}

#[derive(Clone, Copy)]
struct Gaussian {
    x: f64,
    y: f64,
    hfr: f64,
}

impl Gaussian {
    /// Least squares, by Gauss and Newton's method. `None` if the light is not where it was thought to be.
    fn fit(pixels: &[[f64; 3]]) -> Option<Self> {
        let mut star = Self { x: 0.0, y: 0.0, hfr: 0.7 };
        for _ in 0..MOST_STEPS {
            // Short steps keep a poor start from overshooting.
            let [_, x, y, hfr] = star.step(pixels)?.map(|step| step.clamp(-0.15, 0.15));
            let last = star;
            star = Self { x: last.x + x, y: last.y + y, hfr: (last.hfr + hfr).clamp(NARROWEST, WIDEST) };
            if x.abs().max(y.abs()).max((star.hfr - last.hfr).abs()) < SETTLED {
                break;
            }
        }
        (star.x.hypot(star.y) < 1.0).then_some(star)
    }

    /// The changes to the height (as a share), `x`, `y` and `hfr` that would fit best if they acted linearly.
    fn step(self, pixels: &[[f64; 3]]) -> Option<[f64; UNKNOWNS]> {
        let falloff = LN_2 / (self.hfr * self.hfr);
        let mut equations = [[0.0; UNKNOWNS + 1]; UNKNOWNS];
        for &[value, x, y] in pixels {
            let (x, y) = (x - self.x, y - self.y);
            let exponent = falloff * (x * x + y * y);
            let shape = (-exponent).exp();
            let slopes = [1.0, 2.0 * falloff * x, 2.0 * falloff * y, 2.0 * exponent / self.hfr]
                .map(|slope| slope * shape);
            for (equation, slope) in equations.iter_mut().zip(slopes) {
                equation
                    .iter_mut()
                    .zip(slopes.into_iter().chain([value]))
                    .for_each(|(sum, term)| *sum += slope * term);
            }
        }
        let height = Some(equations[0][UNKNOWNS] / equations[0][0]).filter(|&height| height > 0.0)?;
        for equation in &mut equations {
            equation[UNKNOWNS] = equation[UNKNOWNS] / height - equation[0];
        }
        solve(equations)
    }
}

/// Normal equations are positive definite, so elimination needs no pivoting.
fn solve(mut equations: [[f64; UNKNOWNS + 1]; UNKNOWNS]) -> Option<[f64; UNKNOWNS]> {
    for unknown in 0..UNKNOWNS {
        let pivot = equations[unknown].map(|term| term / equations[unknown][unknown]);
        for equation in &mut equations {
            let factor = equation[unknown];
            equation.iter_mut().zip(pivot).for_each(|(term, pivot)| *term -= factor * pivot);
        }
        equations[unknown] = pivot;
    }
    Some(equations.map(|equation| equation[UNKNOWNS]))
        .filter(|steps| steps.iter().all(|step| step.is_finite()))
}
