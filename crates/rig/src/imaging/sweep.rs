//! Where autofocus looks next. It needs no step size from the owner: it strides out until the stars
//! have clearly swollen on both sides, then fills in the gaps between.

use std::ops::RangeInclusive;

use super::FocusSample;

/// Stars this much larger than the smallest mark an edge of the curve. Further out they fade.
const EDGE_RATIO: f64 = 1.7;
/// With this share of the most stars seen, what is left is no measure of them.
const COLLAPSED_SHARE: usize = 5;
/// Stars that have changed less than this say that the strides are far too short.
const FLAT_RATIO: f64 = 1.1;
const ENOUGH_SAMPLES: usize = 9;
/// No gap is left wider than this share of the curve.
const WIDEST_GAP_SHARE: i32 = 6;

pub(super) struct Sweep {
    pub start: i32,
    pub first_step: i32,
    /// Where the focuser may go.
    pub reach: RangeInclusive<i32>,
}

pub(super) enum Next {
    Sample(i32),
    /// The curve lies between these positions.
    Fit(RangeInclusive<i32>),
}

impl Sweep {
    pub fn next(&self, samples: &[FocusSample]) -> Next {
        let most_stars = samples.iter().map(|sample| sample.star_count).max().unwrap_or(0);
        let size =
            |sample: &FocusSample| sample.hfr.filter(|_| sample.star_count * COLLAPSED_SHARE >= most_stars);
        let sized = samples.iter().filter_map(|sample| Some((sample.position, size(sample)?)));
        let Some((sharpest, least)) = sized.min_by(|a, b| a.1.total_cmp(&b.1)) else {
            // With no stars yet, the step was too long for this telescope.
            let nearer = self.start - (self.first_step >> (2 * samples.len()).min(31));
            return Next::Sample(self.within_reach(nearer));
        };
        let is_edge = |sample: &FocusSample| size(sample).is_none_or(|hfr| hfr >= least * EDGE_RATIO);
        let on_side =
            |side: i32| samples.iter().filter(move |sample| (sample.position - sharpest) * side >= 0);
        let distance = |sample: &&FocusSample| (sample.position - sharpest).abs();
        let edge = |side: i32| on_side(side).filter(|sample| is_edge(sample)).min_by_key(distance);

        let mut ends = [sharpest; 2];
        // Downward first, as those moves need no overshoot.
        for (side, end) in [-1, 1].into_iter().zip(&mut ends) {
            let Some(outermost) = edge(side).or_else(|| on_side(side).max_by_key(distance)) else { continue };
            *end = outermost.position;
            if is_edge(outermost) {
                continue;
            }
            let is_flat =
                samples.iter().all(|sample| size(sample).is_some_and(|hfr| hfr < least * FLAT_RATIO));
            let gone = ((outermost.position - self.start) * side).max(0);
            let to_mirror_the_other = edge(-side).map_or(0, |other| distance(&other) - distance(&outermost));
            let strides = [
                self.first_step,
                gone.saturating_mul(if is_flat { 2 } else { 1 }),
                to_mirror_the_other,
                distance(&outermost) / 2,
            ];
            let next = self.within_reach(
                outermost.position.saturating_add(side * strides.into_iter().max().unwrap_or(1)),
            );
            if next != outermost.position {
                return Next::Sample(next);
            }
        }
        fill_in(ends[0]..=ends[1], samples)
    }

    fn within_reach(&self, position: i32) -> i32 {
        position.min(*self.reach.end()).max(*self.reach.start())
    }
}

fn fill_in(curve: RangeInclusive<i32>, samples: &[FocusSample]) -> Next {
    let mut positions: Vec<_> =
        samples.iter().map(|sample| sample.position).filter(|position| curve.contains(position)).collect();
    positions.sort_unstable();
    let widest = positions.iter().zip(positions.iter().skip(1)).map(|(low, high)| (high - low, *low)).max();
    let is_thin =
        |gap: i32| positions.len() < ENOUGH_SAMPLES || gap > (curve.end() - curve.start()) / WIDEST_GAP_SHARE;
    match widest {
        Some((gap, low)) if gap > 1 && is_thin(gap) => Next::Sample(low + gap / 2),
        _ => Next::Fit(curve),
    }
}
