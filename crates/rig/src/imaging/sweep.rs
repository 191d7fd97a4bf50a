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
/// A slope is trusted this many times as far as it was measured. Near focus it points much too far.
const MOST_BASELINES: f64 = 4.0;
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

        let is_flat = samples.iter().all(|sample| size(sample).is_some_and(|hfr| hfr < least * FLAT_RATIO));
        // On an arm of the curve, focus is about where the line through two samples reaches zero.
        let downhill = |side: i32| {
            let swollen =
                on_side(-side).filter(|sample| size(sample).is_some_and(|hfr| hfr >= least * FLAT_RATIO));
            let uphill = swollen.min_by_key(distance)?;
            let baselines = (least / (uphill.hfr? - least)).min(MOST_BASELINES);
            Some((f64::from(distance(&uphill)) * baselines) as i32)
        };

        let mut ends = [(-1, sharpest), (1, sharpest)];
        // Downward first, as those moves need no overshoot, unless focus clearly lies the other way.
        if !is_flat && on_side(1).all(|sample| sample.position == sharpest) {
            ends.reverse();
        }
        for &mut (side, ref mut end) in &mut ends {
            let Some(outermost) = edge(side).or_else(|| on_side(side).max_by_key(distance)) else { continue };
            *end = outermost.position;
            if is_edge(outermost) {
                continue;
            }
            let beyond = distance(&outermost);
            let stride = match downhill(side) {
                _ if is_flat => ((outermost.position - self.start) * side).saturating_mul(2).max(beyond / 2),
                Some(stride) if beyond == 0 => stride,
                // As far again, or as far as the edge on the other side.
                _ => beyond.max(edge(-side).map_or(0, |other| distance(&other) - beyond)),
            };
            let next =
                self.within_reach(outermost.position.saturating_add(side * stride.max(self.first_step)));
            if next != outermost.position {
                return Next::Sample(next);
            }
        }
        let [(_, one), (_, other)] = ends;
        fill_in(one.min(other)..=one.max(other), samples)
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
