//! Turns a guess into a solution, or drops it.

use std::f64::consts::PI;

use crate::Point;
use crate::chance::{Evidence, false_match_probability};
use crate::field::{FEWEST_STARS, Field};
use crate::fit::{BARREL_TERMS, Fit, Pair, RIGID_TERMS, fit};
use crate::plate::{Plate, TERMS};
use crate::solution::Solution;
use crate::tangent::{Direction, position_of};

const ACCEPTED_PROBABILITY: f64 = 1e-8;
/// A rigid plate must do this well to be worth bending.
const PROMISING_PROBABILITY: f64 = 0.5;
/// Stars matched in one corner can be the right ones and still leave the centre in doubt.
const ACCEPTED_CENTER_ERROR_PIXELS: f64 = 1.0;
const MOST_CATALOGUE_STARS: usize = 400;
const MOST_ROUNDS: usize = 10;
/// How likely a pair may be to meet by chance, among the stars as bright as it is.
const MISTAKEN_SHARE: f64 = 0.03;

/// `slack` is how far a true star may lie from a rigid guess, in sides. `sky_searched` is in steradians.
pub(crate) fn confirm(field: &Field, guess: Plate, slack: f64, sky_searched: f64) -> Option<Solution> {
    let matching = Matching { field, nearby: catalogue_stars(field, &guess)?, distance: 2.0 * slack };
    // A plate that may bend too soon bends towards mistaken pairs, and never finds the true ones.
    let (rigid, _) = matching.settle(&guess, RIGID_TERMS)?;
    if matching.probability(rigid, sky_searched) > PROMISING_PROBABILITY {
        return None;
    }
    let (barrel, _) = matching.settle(&rigid.plate, BARREL_TERMS)?;
    let (fit, pairs) = matching.settle(&barrel.plate, TERMS)?;

    let probability = matching.probability(fit, sky_searched);
    let certain = probability <= ACCEPTED_PROBABILITY
        && fit.center_error <= field.extent.sides(ACCEPTED_CENTER_ERROR_PIXELS);
    certain.then(|| Solution::new(fit.plate, field.extent, &pairs, Some(probability)))?
}

struct Matching<'a> {
    field: &'a Field,
    nearby: Vec<Direction>,
    distance: f64,
}

impl Matching<'_> {
    /// Pairs and fits in turn until nothing changes, which spreads the match out into the corners.
    fn settle(&self, start: &Plate, most_terms: usize) -> Option<(Fit, Vec<Pair>)> {
        let round = |plate: &Plate| {
            let pairs = pair_up(self.field, &place(self.field, &self.nearby, plate), self.distance);
            fit_without_outliers(self.field, pairs, plate, most_terms)
        };
        let (mut fit, mut pairs) = round(start)?;
        for _ in 1..MOST_ROUNDS {
            let before = pairs;
            (fit, pairs) = round(&fit.plate)?;
            let ranks = |pair: &Pair| (pair.seen_rank, pair.listed_rank);
            if pairs.iter().map(ranks).eq(before.iter().map(ranks)) {
                break;
            }
        }
        Some((fit, pairs))
    }

    /// Pairs afresh, so that the evidence is judged by this plate alone.
    fn probability(&self, fit: Fit, sky_searched: f64) -> f64 {
        let listed = &place(self.field, &self.nearby, &fit.plate);
        let pairs = &pair_up(self.field, listed, self.distance);
        false_match_probability(&Evidence { field: self.field, fit, pairs, listed }, sky_searched)
    }
}

/// The catalogue stars that a plate from elsewhere puts on stars of the frame.
pub(crate) fn pairs_under(field: &Field, plate: &Plate) -> Vec<Pair> {
    let nearby = catalogue_stars(field, plate).unwrap_or_default();
    pair_up(field, &place(field, &nearby, plate), field.blend_distance())
}

fn catalogue_stars(field: &Field, plate: &Plate) -> Option<Vec<Direction>> {
    let radius = (1.03 * field.extent.corner().norm() * plate.radians_per_side()).atan();
    let stars = catalog::stars_within(position_of(plate.center())?, radius.to_degrees());
    // Stars far below the frame's faintest could only be matched by mistake.
    let depth = MOST_CATALOGUE_STARS.min(8 * field.stars.len());
    Some(stars.take(depth).map(|star| star.direction).collect())
}

/// Where a plate puts a catalogue star in the frame.
pub(crate) struct Listed {
    pub point: Point,
    direction: Direction,
}

fn place(field: &Field, stars: &[Direction], plate: &Plate) -> Vec<Listed> {
    let blend = field.blend_distance().powi(2);
    let mut listed: Vec<Listed> = Vec::new();
    for &direction in stars {
        if let Some(point) = plate.point(direction)
            && field.extent.contains(point)
            && listed.iter().all(|brighter| (brighter.point - point).norm_sqr() > blend)
        {
            listed.push(Listed { point, direction });
        }
    }
    listed
}

/// Pairs the closest first, and no star twice. The pairs come in the catalogue's order.
fn pair_up(field: &Field, listed: &[Listed], distance: f64) -> Vec<Pair> {
    let mut possible = Vec::new();
    for (listed_rank, star) in listed.iter().enumerate() {
        for (seen, seen_rank) in field.near(star.point, distance) {
            let squared = (seen - star.point).norm_sqr();
            // Bright stars are rare enough to be recognized from afar, and they lead the fit to the faint.
            if PI * squared * seen_rank.max(listed_rank) as f64 <= MISTAKEN_SHARE {
                possible.push((squared, Pair { seen, seen_rank, listed: star.direction, listed_rank }));
            }
        }
    }
    possible.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let mut pairs: Vec<Pair> = Vec::new();
    for (_, new) in possible {
        if pairs.iter().all(|old| old.seen_rank != new.seen_rank && old.listed_rank != new.listed_rank) {
            pairs.push(new);
        }
    }
    pairs.sort_by_key(|pair| pair.listed_rank);
    pairs
}

fn fit_without_outliers(
    field: &Field,
    mut pairs: Vec<Pair>,
    previous: &Plate,
    most_terms: usize,
) -> Option<(Fit, Vec<Pair>)> {
    let mut best = fit(&pairs, previous, most_terms)?;
    loop {
        let mut misses: Vec<_> = pairs.iter().map(|pair| pair.miss(&best.plate)).collect();
        misses.sort_by(f64::total_cmp);
        // Three medians are three and a half standard deviations in two dimensions.
        let limit = (3.0 * misses.get(misses.len() / 2)?).max(field.extent.sides(0.5));
        pairs.retain(|pair| pair.miss(&best.plate) <= limit);
        if pairs.len() < FEWEST_STARS - 1 {
            return None;
        }
        best = fit(&pairs, &best.plate, most_terms)?;
        if pairs.len() == misses.len() {
            return Some((best, pairs));
        }
    }
}
