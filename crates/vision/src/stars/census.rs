//! Decides which peaks are stars.
//!
//! The stars of one frame share a shape. So a few objects are first measured with no assumption about
//! their size, and the size that most of them have then decides how the rest are found: a donut is one
//! star and not a ring of small ones, a close pair is two, and a galaxy or a cosmic ray is none.

use rayon::prelude::*;

use super::ENOUGH_STARS;
use super::claims::{Claims, Disc};
use super::examine::{Candidate, Examiner};
use super::moments::LEVEL_WITH;
use super::peaks::{LEVELS, Peak, box_side};
use super::pinpoints::pinpoints;
use crate::{Frame, Star};

/// The survey takes this many of the strongest objects, and as many again from all down the list.
const SURVEYED: usize = 24;
/// The side of the box that suits a star best, in HFRs.
const BOX_PER_HFR: f32 = 2.3;
/// A star's HFR is within these multiples of the typical one, unless it is clipped or crowded.
const STAR_SIZES: std::ops::Range<f64> = 0.45..2.5;
/// The size of an object that stands out less than this means little.
const MARGINAL_SNR: f64 = 8.0;
/// Below this HFR, capping hot pixels takes enough from a star to hide a faint one.
const PINPOINT_HFR: f32 = 0.85;
/// Cameras with fewer than 16 bits stop a little short of the top.
const FULL_SCALE: f32 = 64_000.0;

/// The stars, brightest first: all of them, or at least the brightest `wanted`.
pub(super) fn stars(frame: &Frame, peaks: &[Peak], wanted: usize) -> Vec<Star> {
    let mut peaks = peaks.to_vec();
    peaks.par_sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let Some(hfr) = typical_hfr(frame, &peaks) else { return Vec::new() };
    let peaks = peaks_of_size(frame, &peaks, hfr);
    // Strength is only roughly the order of flux, and some peaks will be turned down.
    let mut batch = wanted.saturating_mul(2).saturating_add(SURVEYED);
    let mut candidates = Vec::new();
    let mut unexamined = peaks.as_slice();
    loop {
        let (next, rest) = unexamined.split_at(batch.min(unexamined.len()));
        candidates.extend(examine(frame, next, |examiner, peak| examiner.of_size(peak, hfr)));
        let stars = distinct_stars(frame, &mut candidates, hfr);
        if stars.len() >= wanted || rest.is_empty() {
            return stars;
        }
        (unexamined, batch) = (rest, batch.saturating_mul(2));
    }
}

fn examine(
    frame: &Frame,
    peaks: &[Peak],
    how: impl Fn(&mut Examiner<'_>, &Peak) -> Option<Candidate> + Send + Sync,
) -> Vec<Candidate> {
    // In the order of memory, each patch finds more of its rows in the cache.
    let mut peaks = peaks.to_vec();
    peaks.sort_by_key(|peak| (peak.y as u32 / 32, peak.x as u32));
    peaks.par_iter().map_init(|| Examiner::new(frame), how).flatten_iter().collect()
}

fn disc_of(peak: &Peak, radius: f32) -> Disc {
    Disc { x: peak.x, y: peak.y, radius }
}

/// `peaks` are strongest first.
fn typical_hfr(frame: &Frame, peaks: &[Peak]) -> Option<f32> {
    let mut claims = Claims::on(frame);
    let objects = peaks.iter().filter(|peak| claims.claim(disc_of(peak, box_side(peak.level))));
    let objects: Vec<Peak> = objects.take(40 * SURVEYED).copied().collect();
    let (strongest, rest) = objects.split_at(SURVEYED.min(objects.len()));
    let sample = strongest.iter().chain(rest.iter().step_by(rest.len().div_ceil(SURVEYED).max(1)));
    let sample: Vec<Peak> = sample.copied().collect();
    let mut found = examine(frame, &sample, |examiner, peak| {
        examiner.of_any_size(peak, box_side(peak.level) / BOX_PER_HFR)
    });
    mark_saturated(frame, &mut found);
    if found.iter().filter(|found| !found.star.saturated).count() >= ENOUGH_STARS {
        found.retain(|found| !found.star.saturated);
    }
    found.sort_by(|a, b| a.star.hfr.total_cmp(&b.star.hfr));

    // One bright donut outvotes a few specks, and one bright galaxy does not outvote a field of stars.
    let weight = |found: &Candidate| (found.star.snr - MARGINAL_SNR).max(0.1).sqrt();
    // A little below the middle, because blends and clipping only ever make a star look larger.
    let mut to_middle = 0.4 * found.iter().map(weight).sum::<f64>();
    let middle = found.iter().find(|found| {
        to_middle -= weight(found);
        to_middle <= 0.0
    });
    middle.map(|found| found.star.hfr as f32)
}

/// The peaks of the level that suits `hfr`, and those of the next level up and the pinpoints that it missed.
fn peaks_of_size(frame: &Frame, peaks: &[Peak], hfr: f32) -> Vec<Peak> {
    let level =
        (0..LEVELS - 1).find(|&level| box_side(level) > BOX_PER_HFR * hfr / 1.5).unwrap_or(LEVELS - 1);
    let mut claims = Claims::on(frame);
    let mut unclaimed = |level: usize, radius: f32| -> Vec<Peak> {
        peaks
            .iter()
            .filter(|peak| peak.level == level && claims.claim(disc_of(peak, radius)))
            .copied()
            .collect()
    };
    let mut chosen = unclaimed(level, box_side(level) / 2.0);
    chosen.extend(unclaimed(level + 1, box_side(level + 1)));
    if hfr < PINPOINT_HFR && !frame.sky.is_patterned() {
        chosen.extend(pinpoints(frame, hfr).iter().filter(|peak| claims.claim(disc_of(peak, box_side(0)))));
    }
    chosen.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    chosen
}

/// A sensor may clip well below the top of its file's range. Flat tops among the highest show where.
fn mark_saturated(frame: &Frame, candidates: &mut [Candidate]) {
    let highest = candidates.iter().map(|found| found.top).fold(0.0, f32::max);
    let clipped = candidates.iter().filter(|found| found.flat_topped && found.top > 0.9 * highest);
    // Only a drawing has no noise, and its flat tops are meant.
    let ceilings = clipped.filter(|_| frame.sky.noise > 0.0).map(|found| LEVEL_WITH * found.top);
    let ceiling = ceilings.fold(FULL_SCALE, f32::min);
    candidates.iter_mut().for_each(|found| found.star.saturated = found.top >= ceiling);
}

fn distinct_stars(frame: &Frame, candidates: &mut [Candidate], typical_hfr: f32) -> Vec<Star> {
    mark_saturated(frame, candidates);
    let is_starlike = |star: &Star| {
        let size = star.hfr / f64::from(typical_hfr);
        size >= STAR_SIZES.start && (size < STAR_SIZES.end || star.saturated || star.crowded)
    };
    let mut stars: Vec<Star> = candidates.iter().map(|found| found.star).filter(is_starlike).collect();
    stars.sort_by(|a, b| b.flux.total_cmp(&a.flux));
    let mut claims = Claims::on(frame);
    stars.retain(|star| {
        let hfr = if star.saturated { star.hfr as f32 } else { typical_hfr };
        claims.claim(Disc { x: star.x as f32, y: star.y as f32, radius: (1.5 * hfr).max(2.0) })
    });
    stars
}
