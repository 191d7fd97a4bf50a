//! Finds best focus from a sweep.
//!
//! Defocus and seeing add in quadrature, so HFR against position is a hyperbola and its square is a
//! parabola. That makes the fit linear: it has a closed form, and nothing to fail to converge.

const MIN_POINTS: usize = 5;
/// Longer sweeps are thinned to this, which bounds the search for outliers.
const MAX_POINTS: usize = 256;
const MAX_OUTLIERS: usize = 3;
/// Points with this many times fewer stars than the best point may be measuring something else.
const COLLAPSE: usize = 5;
/// A rise in HFR smaller than this could be seeing.
const CLEAR_RISE: f64 = 1.15;
const MIN_QUALITY: f64 = 0.8;

/// A focuser position, the HFR there (`None` with no stars) and the number of stars.
pub type Sample = (i32, Option<f64>, usize);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    /// Always inside the sweep.
    pub best_position: i32,
    pub best_hfr: f64,
    /// The share of the variation in HFR that the curve explains (R²), from 0.8 to 1.
    pub quality: f64,
    /// How many samples the curve rests on.
    pub points: usize,
    shape: Hyperbola,
}

impl Curve {
    pub fn hfr_at(&self, position: i32) -> f64 {
        self.shape.at(position.into())
    }
}

/// A direction along the focuser's travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Lower,
    Higher,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoFit {
    #[error("only {usable} positions showed stars, and a curve needs {MIN_POINTS}")]
    TooFewPoints { usable: usize },
    #[error("the stars hardly changed size across the sweep")]
    Flat,
    /// The minimum seems to lie at or beyond this end of the sweep: extend it that way.
    #[error("best focus seems to lie at a {} position than the sweep covered", match .0 { Side::Lower => "lower", Side::Higher => "higher" })]
    OneSided(Side),
    #[error("the star sizes do not follow a focus curve")]
    Scattered,
}

/// Fits a sweep, given in any order.
pub fn fit(samples: &[Sample]) -> Result<Curve, NoFit> {
    let mut points = usable_points(samples);
    let usable = points.chunk_by(|a, b| a.position == b.position).count();
    if usable < MIN_POINTS {
        return Err(NoFit::TooFewPoints { usable });
    }
    for _ in 0..(points.len() / 5).min(MAX_OUTLIERS) {
        let Some(fewer) = without_outlier(&points) else { break };
        points = fewer;
    }
    let Some(shape) = Hyperbola::through(&points) else { return Err(trend(&points)) };
    let quality = shape.explained_share(&points);
    if quality < MIN_QUALITY {
        return Err(trend(&points));
    }
    let (lower, higher) = points.split_at(points.partition_point(|point| point.position < shape.centre));
    let rises = |arm: &[Point]| {
        arm.len() >= 2
            && arm.iter().any(|point| point.hfr.min(shape.at(point.position)) > CLEAR_RISE * shape.least)
    };
    match (rises(lower), rises(higher)) {
        (true, true) => Ok(Curve {
            best_position: shape.centre.round() as i32,
            best_hfr: shape.least,
            quality,
            points: points.len(),
            shape,
        }),
        _ if !varies(&points) => Err(NoFit::Flat),
        (true, false) => Err(NoFit::OneSided(Side::Higher)),
        (false, true) => Err(NoFit::OneSided(Side::Lower)),
        (false, false) => Err(NoFit::Flat),
    }
}

#[derive(Clone, Copy)]
struct Point {
    position: f64,
    hfr: f64,
    stars: usize,
}

/// In order of position.
fn usable_points(samples: &[Sample]) -> Vec<Point> {
    let point = |&(position, hfr, stars): &Sample| {
        Some(Point { position: position.into(), hfr: hfr.filter(|hfr| (1e-3..1e6).contains(hfr))?, stars })
    };
    let mut points: Vec<Point> = samples.iter().filter_map(point).filter(|point| point.stars > 0).collect();
    points.sort_by(|a, b| a.position.total_cmp(&b.position));
    let most_stars = points.iter().map(|point| point.stars).max().unwrap_or(0);
    let is_healthy = |point: &Point| point.stars >= most_stars.div_ceil(COLLAPSE);
    for _end in 0..2 {
        // Far from focus the stars fade away, and the few things left are smaller than stars would be.
        if let Some(&edge) = points.iter().find(|point| is_healthy(point)) {
            let mut outside = true;
            points.retain(|point| {
                outside &= !is_healthy(point);
                !outside || point.hfr > edge.hfr
            });
        }
        points.reverse();
    }
    points.iter().copied().step_by(points.len().div_ceil(MAX_POINTS).max(1)).collect()
}

/// Leaves out the one point, if any, that the others agree is wrong.
fn without_outlier(points: &[Point]) -> Option<Vec<Point>> {
    if points.len() <= MIN_POINTS {
        return None;
    }
    let trials = points.iter().enumerate().filter_map(|(index, suspect)| {
        let mut others = points.to_vec();
        others.remove(index);
        let shape = Hyperbola::through(&others)?;
        let mut errors: Vec<f64> = others.iter().map(|point| shape.error(point)).collect();
        let scatter = errors.iter().map(|error| error * error).sum::<f64>();
        let typical = *errors.select_nth_unstable_by(others.len() * 2 / 3, f64::total_cmp).1;
        Some((scatter, shape.error(suspect) > (4.0 * typical).max(CLEAR_RISE.ln()), others))
    });
    trials.min_by(|a, b| a.0.total_cmp(&b.0)).and_then(|(_, is_wrong, others)| is_wrong.then_some(others))
}

fn sizes(points: &[Point]) -> Vec<f64> {
    let mut sizes: Vec<f64> = points.iter().map(|point| point.hfr).collect();
    sizes.sort_by(f64::total_cmp);
    sizes
}

fn varies(points: &[Point]) -> bool {
    matches!(sizes(points).as_slice(), [least, .., most] if *most > CLEAR_RISE * least)
}

/// What can be said of points that make no curve. Each pair votes on which way HFR falls.
fn trend(points: &[Point]) -> NoFit {
    let (mut rising, mut falling) = (0, 0);
    for (index, first) in points.iter().enumerate() {
        for later in points.iter().skip(index + 1) {
            rising += usize::from(later.hfr > first.hfr);
            falling += usize::from(later.hfr < first.hfr);
        }
    }
    match () {
        () if !varies(points) => NoFit::Flat,
        () if rising > 4 * falling => NoFit::OneSided(Side::Lower),
        () if falling > 4 * rising => NoFit::OneSided(Side::Higher),
        () => NoFit::Scattered,
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Hyperbola {
    centre: f64,
    least: f64,
    /// HFR per step, far from focus.
    slope: f64,
}

impl Hyperbola {
    /// Least squares on HFR², or `None` if the points do not bend upwards.
    fn through(points: &[Point]) -> Option<Self> {
        // Between equal errors (power 2) and proportional ones (power 4): seeing gives some of each.
        let mean = |of: &dyn Fn(&Point) -> f64| {
            let sum = |of: &dyn Fn(&Point) -> f64| points.iter().map(|p| of(p) / p.hfr.powi(3)).sum::<f64>();
            sum(of) / sum(&|_| 1.0)
        };
        // Projecting on polynomials that are orthogonal over these points needs no matrix.
        let origin = mean(&|point| point.position);
        let line = |point: &Point| point.position - origin;
        let variance = mean(&|point| line(point).powi(2));
        let skew = mean(&|point| line(point).powi(3)) / variance;
        let bow = |point: &Point| line(point) * (line(point) - skew) - variance;
        let tilt = mean(&|point| point.hfr.powi(2) * line(point)) / variance;
        let bend = mean(&|point| point.hfr.powi(2) * bow(point)) / mean(&|point| bow(point).powi(2));
        let offset = (skew - tilt / bend) / 2.0;
        let least_squared = mean(&|point| point.hfr.powi(2)) - bend * (variance + offset * offset);
        // A sharp V says little about its own tip, and can put it below zero.
        let least = least_squared.max(0.0).sqrt().max(sizes(points).first()? / 2.0);
        (bend > 0.0 && offset.is_finite()).then(|| Self {
            centre: origin + offset,
            least,
            slope: bend.sqrt(),
        })
    }

    fn at(&self, position: f64) -> f64 {
        self.least.hypot(self.slope * (position - self.centre))
    }

    fn error(&self, point: &Point) -> f64 {
        (point.hfr / self.at(point.position)).ln().abs()
    }

    fn explained_share(&self, points: &[Point]) -> f64 {
        let mean = points.iter().map(|point| point.hfr).sum::<f64>() / points.len() as f64;
        let total: f64 = points.iter().map(|point| (point.hfr - mean).powi(2)).sum();
        let left: f64 = points.iter().map(|point| (point.hfr - self.at(point.position)).powi(2)).sum();
        (1.0 - left / total).max(0.0)
    }
}
