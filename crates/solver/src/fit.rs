//! Fits a plate to matched stars, with as many terms as they justify.

use crate::Point;
use crate::plate::{Plate, TERMS, Terms};
use crate::tangent::{Direction, TangentPlane};

pub(crate) const RIGID_TERMS: usize = 2;
pub(crate) const BARREL_TERMS: usize = 4;
/// Terms are taken in these groups: rigid, skewed, barrel, tilted, more barrel.
const MODEL_SIZES: [usize; 5] = [RIGID_TERMS, 3, BARREL_TERMS, 7, TERMS];
const STARS_PER_TERM: usize = 3;
/// Twice the Bayesian information criterion's: a needless term does harm where no stars were matched.
const PENALTY_PER_TERM: f64 = 2.0;

/// A star of the frame and the catalogue star that it is taken for.
#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub seen: Point,
    pub seen_rank: usize,
    pub listed: Direction,
    pub listed_rank: usize,
}

impl Pair {
    /// How far apart the plate leaves the two, in sides.
    pub fn miss(&self, plate: &Plate) -> f64 {
        let miss = |listed: Point| (listed - plate.on_plane(self.seen)).norm_sqr().sqrt();
        plate.plane.project(self.listed).map_or(f64::INFINITY, miss) / plate.radians_per_side()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Fit {
    pub plate: Plate,
    /// Each term can put one star in place whether the match is true or not.
    pub terms: usize,
    /// The standard error of the frame's centre, in sides.
    pub center_error: f64,
}

/// Least squares by Gram-Schmidt, which yields each smaller model on the way to the largest.
/// `None` if the stars are too few to fix even a rigid plate.
pub(crate) fn fit(pairs: &[Pair], previous: &Plate, most_terms: usize) -> Option<Fit> {
    let plane = TangentPlane::at(previous.center());
    let mut unexplained = pairs.iter().map(|pair| plane.project(pair.listed)).collect::<Option<Vec<_>>>()?;
    let rows: Vec<_> = pairs.iter().map(|pair| previous.terms(pair.seen)).collect();
    let count = pairs.len() as f64;

    let mut axes = Vec::new();
    let mut weights = [Point::ZERO; TERMS];
    let mut center_leverage = 0.0;
    let mut best: Option<(f64, Fit)> = None;
    for size in 1..=(pairs.len() / STARS_PER_TERM).min(most_terms).max(RIGID_TERMS) {
        let Some(axis) = Axis::after(&axes, &rows) else { break };
        let share = inner(&axis.values, &unexplained);
        add(&mut unexplained, -share, &axis.values);
        add(&mut weights, share, &axis.weights);
        center_leverage += axis.weights[0].norm_sqr();
        axes.push(axis);

        let squares = inner(&unexplained, &unexplained).re;
        let cost = count * squares.ln() + PENALTY_PER_TERM * size as f64 * count.ln();
        if MODEL_SIZES.contains(&size) && pairs.len() > size && best.is_none_or(|(least, _)| cost < least) {
            let plate = Plate { plane, weights, ..*previous };
            let variance = center_leverage * squares / (count - size as f64);
            let center_error = variance.sqrt() / plate.radians_per_side();
            best = Some((cost, Fit { plate, terms: size, center_error }));
        }
    }
    best.map(|(_, fit)| fit)
}

/// A mix of terms whose values at the stars have unit length, at right angles to all earlier axes.
struct Axis {
    weights: Terms,
    values: Vec<Point>,
}

impl Axis {
    /// `None` if the stars cannot tell the next term from the earlier ones, as when they lie on a line.
    fn after(earlier: &[Self], rows: &[Terms]) -> Option<Self> {
        let term = earlier.len();
        let mut values = rows.iter().map(|row| row.get(term).copied()).collect::<Option<Vec<_>>>()?;
        let mut weights = std::array::from_fn(|index| if index == term { Point::ONE } else { Point::ZERO });
        for axis in earlier {
            let overlap = inner(&axis.values, &values);
            add(&mut values, -overlap, &axis.values);
            add(&mut weights, -overlap, &axis.weights);
        }
        let length = inner(&values, &values).re.sqrt();
        values.iter_mut().chain(&mut weights).for_each(|value| *value /= length);
        (length > 1e-6).then_some(Self { weights, values })
    }
}

fn inner(a: &[Point], b: &[Point]) -> Point {
    a.iter().zip(b).map(|(a, b)| a.conj() * b).sum()
}

fn add(sums: &mut [Point], factor: Point, values: &[Point]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
