//! How likely it is that luck made a match.
//!
//! Suppose the frame shows some other sky. Any two of its stars can be laid on any two catalogue stars,
//! and each further catalogue star then falls near one of the frame's by chance alone. Summing the chance
//! of so many hits over every such placement in the sky searched, and over every way of counting the hits,
//! bounds the probability that the search meets a false match this good.

use std::f64::consts::PI;

use crate::field::Field;
use crate::fit::{Fit, Pair};
use crate::refine::Listed;

/// The frame and the catalogue reach different depths, so the match is judged at several of each.
const DEPTHS: [usize; 4] = [12, 40, 120, usize::MAX];
/// An allowance for trying both parities, and scales that each see different catalogue stars.
const PARITIES_AND_SCALES: f64 = 2.0 * 16.0;
/// No centroid is believed to better than this, however well it happens to agree.
const LEAST_MISS_PIXELS: f64 = 0.25;
const CROWD_RADIUS_SIDES: f64 = 0.06;

pub(crate) struct Evidence<'a> {
    pub field: &'a Field,
    pub fit: Fit,
    /// Every catalogue star in the frame, brightest first.
    pub listed: &'a [Listed],
    pub pairs: &'a [Pair],
}

/// How many of the brightest stars are considered.
#[derive(Clone, Copy)]
struct Depth {
    seen: usize,
    listed: usize,
}

/// An upper bound on the chance of `hits` or more in `tries`, as a logarithm, for each `hits` from 1.
pub(crate) fn ln_chances(tries: usize, per_try: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    (1..=tries).zip(per_try).scan(0.0, move |ln_ways: &mut f64, (hits, per_try)| {
        *ln_ways += ((tries + 1 - hits) as f64 / hits as f64).ln();
        Some(*ln_ways + hits as f64 * per_try.ln())
    })
}

/// `sky_searched` is in steradians.
pub(crate) fn false_match_probability(evidence: &Evidence, sky_searched: f64) -> f64 {
    let fields = (sky_searched / evidence.fit.plate.radians_per_side().powi(2)).max(1.0);
    let depths = DEPTHS.iter().flat_map(|&seen| {
        DEPTHS.map(|listed| Depth {
            seen: seen.min(evidence.field.stars.len()),
            listed: listed.min(evidence.listed.len()),
        })
    });
    let ln_in_one_field = depths
        .map(|depth| (evidence.ln_chance(depth, 1.0), depth))
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
        .map_or(0.0, |(_, depth)| evidence.ln_chance(depth, evidence.crowding(depth)));
    (ln_in_one_field + (fields * PARITIES_AND_SCALES * DEPTHS.len().pow(2) as f64).ln()).exp().min(1.0)
}

impl Evidence<'_> {
    fn pairs_to(&self, depth: Depth) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(move |pair| pair.seen_rank < depth.seen && pair.listed_rank < depth.listed)
    }

    fn ln_chance(&self, depth: Depth, crowding: f64) -> f64 {
        let least = self.field.extent.sides(LEAST_MISS_PIXELS);
        let mut misses: Vec<_> = self.pairs_to(depth).map(|pair| pair.miss(&self.fit.plate)).collect();
        misses.sort_by(f64::total_cmp);

        let (seen, listed) = (depth.seen as f64, depth.listed as f64);
        let per_try = misses.iter().skip(self.fit.terms).map(|miss| {
            // The frame's area is one.
            crowding * seen * PI * miss.max(least).powi(2)
        });
        let placements = (seen * seen * listed * listed / 2.0).max(1.0);
        let radii_tried = listed.max(1.0);
        let tries = depth.listed.saturating_sub(self.fit.terms);
        ln_chances(tries, per_try).fold(0.0, f64::min) + (placements * radii_tried).ln()
    }

    /// How much denser than average the frame's stars lie round the catalogue's. One cluster laid on
    /// another makes hits that mean little.
    fn crowding(&self, depth: Depth) -> f64 {
        let around = |star: &Listed| self.field.near(star.point, CROWD_RADIUS_SIDES);
        let near = self.listed.iter().take(depth.listed).flat_map(around);
        let count = near.filter(|(_, rank)| *rank < depth.seen).count();
        let bystanders = count.saturating_sub(self.pairs_to(depth).count());
        let expected = (depth.seen * depth.listed) as f64 * PI * CROWD_RADIUS_SIDES.powi(2);
        (bystanders as f64 / expected).max(1.0)
    }
}
