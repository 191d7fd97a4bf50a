//! Looks for faint stars about a pixel wide. The main search caps their cores as it does hot pixels, and
//! misses them, so frames with such stars get this second one.
#![expect(clippy::indexing_slicing, reason = "the search keeps REACH pixels from every edge")]

use rayon::prelude::*;

use super::cross::{Cross, steepness_among};
use super::peaks::{Peak, box_side};
use crate::Frame;

/// The sky is taken this far off, on the diagonals.
const REACH: usize = 2;
/// In standard deviations. The light around a fainter core cannot be told from noise.
const FAINTEST_CORE: f32 = 16.0;

pub(super) fn pinpoints(frame: &Frame, hfr: f32) -> Vec<Peak> {
    let (plane, noise, steepness) = (frame.brightness(), frame.sky.sigma(), steepness_among(hfr));
    let least_rise = (FAINTEST_CORE * noise) as i32;
    let peak_at =
        move |x: usize, y: usize| {
            let level = |x: usize, y: usize| f32::from(plane.row(y)[x].level());
            let corners = [y - REACH, y + REACH].map(|y| level(x - REACH, y) + level(x + REACH, y));
            let light = |x: usize, y: usize| level(x, y) - (corners[0] + corners[1]) / 4.0;
            let axes = [[light(x - 1, y), light(x + 1, y)], [light(x, y - 1), light(x, y + 1)]];
            let cross = Cross { centre: light(x, y), axes };
            let sides = axes.as_flattened();
            let strength = (cross.centre + sides.iter().sum::<f32>()) / box_side(0);
            (sides.iter().all(|&side| side <= cross.centre) && cross.is_core(steepness, noise))
                .then_some(Peak { x: x as f32, y: y as f32, level: 0, strength })
        };
    let in_row = |y: usize| {
        let spans = plane.row(y).windows(2 * REACH + 1).zip(REACH..);
        let rises = spans.filter(move |(span, _)| {
            i32::from(span[REACH].signed()) - i32::from(span[0].signed().max(span[2 * REACH].signed()))
                > least_rise
        });
        rises.filter_map(move |(_, x)| peak_at(x, y))
    };
    (REACH..plane.height.saturating_sub(REACH)).into_par_iter().flat_map_iter(in_row).collect()
}
