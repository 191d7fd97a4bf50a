//! The search of a few rows of one level, small enough to stay in a core's cache.
//!
//! A box's contrast is its height above the median of four boxes a little way off. That takes out
//! gradients and nebulae with no background map, and a bright neighbour on one side does not spoil it.
#![expect(clippy::indexing_slicing, reason = "the band has a margin of REACH boxes on every side")]

use std::ops::Range;

use wide::f32x8;

use super::lanes::{LANES, greater, lesser, total};
use super::peaks::{Peak, box_side};
use crate::buffer::Buffer;

pub(super) const BAND_ROWS: usize = 48;
/// How many cells away the four surrounding boxes are.
const REACH: usize = 3;
/// Noise is judged afresh in tiles of about this many columns.
const TILE_COLUMNS: usize = 64;
/// In standard deviations of contrast: noise alone hardly ever passes, even among millions of boxes.
const THRESHOLD: f32 = 6.0;
/// The first level whose boxes are wider than a focused star.
const WIDE_LEVEL: usize = 2;
/// A smaller tile may be all star, and tell nothing of the noise.
const MIN_NOISE_SAMPLES: usize = 128;

#[derive(Clone, Copy)]
pub(super) struct Level {
    pub index: usize,
    /// In cells.
    pub width: usize,
    pub height: usize,
    /// The noise of a box if pixels were independent and the sky were even.
    pub white_noise: f32,
}

pub(super) struct Band {
    level: Level,
    first_row: usize,
    rows: usize,
    /// Box means. Beyond the frame's edge, the margin repeats the last box.
    boxes: Buffer<f32>,
    cell_rows: [Vec<f32>; 2],
    contrasts: Vec<f32>,
}

impl Band {
    pub fn new(level: Level) -> Self {
        let rows = BAND_ROWS.min(level.height - 1);
        Self {
            level,
            first_row: 0,
            rows,
            boxes: Buffer::zeroed((rows + 2 * REACH) * (level.width - 1 + 2 * REACH)),
            cell_rows: [vec![0.0; level.width], vec![0.0; level.width]],
            contrasts: Vec::new(),
        }
    }

    fn columns(&self) -> usize {
        self.level.width - 1
    }

    fn stride(&self) -> usize {
        self.columns() + 2 * REACH
    }

    fn index(&self, x: usize, y: usize) -> usize {
        (y + REACH) * self.stride() + x + REACH
    }

    pub fn load(&mut self, first_row: usize, read: &mut impl FnMut(usize, &mut [f32])) {
        let (columns, stride, last_row) = (self.columns(), self.stride(), self.level.height - 2);
        (self.first_row, self.rows) = (first_row, BAND_ROWS.min(last_row + 1 - first_row));
        let [upper, lower] = &mut self.cell_rows;
        let mut lower_row = first_row.saturating_sub(REACH);
        read(lower_row, lower);
        for (index, boxes) in self.boxes.chunks_mut(stride).take(self.rows + 2 * REACH).enumerate() {
            if (first_row + index).saturating_sub(REACH).min(last_row) == lower_row {
                std::mem::swap(upper, lower);
                lower_row += 1;
                read(lower_row, lower);
            }
            box_means(upper, lower, &mut boxes[REACH..][..columns]);
            let (first, last) = (boxes[REACH], boxes[REACH + columns - 1]);
            boxes[..REACH].fill(first);
            boxes[REACH + columns..].fill(last);
        }
    }

    pub fn bin_into(&self, next_cells: &mut [f32]) {
        for (y, cells) in next_cells.chunks_mut(self.level.width / 2).enumerate() {
            every_other(&self.boxes[self.index(0, 2 * y)..], cells);
        }
    }

    pub fn peaks(&mut self) -> Vec<Peak> {
        let mut peaks = Vec::new();
        let mut contrasts = std::mem::take(&mut self.contrasts);
        let tiles = (self.columns() / TILE_COLUMNS).max(1);
        for tile in 0..tiles {
            let end = if tile + 1 == tiles { self.columns() } else { (tile + 1) * TILE_COLUMNS };
            self.search_tile(tile * TILE_COLUMNS..end, &mut contrasts, &mut peaks);
        }
        self.contrasts = contrasts;
        peaks
    }

    fn search_tile(&self, columns: Range<usize>, contrasts: &mut Vec<f32>, peaks: &mut Vec<Peak>) {
        let width = columns.len();
        contrasts.resize(width * self.rows, 0.0);
        find_contrasts(&self.boxes, self.index(columns.start, 0), self.stride(), width, contrasts);
        // Measuring the noise of the contrast itself allows for vignetting, cloud and resampled pixels.
        let noise = match contrasts.len() {
            ..MIN_NOISE_SAMPLES => 1.5 * self.level.white_noise,
            _ => spread(contrasts, self.level.white_noise).max(self.level.white_noise),
        };
        let mut threshold = THRESHOLD * noise;
        if self.level.index >= WIDE_LEVEL {
            // Wide stars can fill a tile and pass for its noise. So a contrast of about one pixel's noise
            // always counts, and a closer look tells star from nebula.
            let side = box_side(self.level.index);
            threshold = threshold.min(self.level.white_noise * 8.0 * side.sqrt());
        }
        for_each_above(contrasts, threshold, &mut |at, contrast| {
            if let Some(peak) = self.peak_at(columns.start + at % width, at / width, contrast) {
                peaks.push(peak);
            }
        });
    }

    fn peak_at(&self, x: usize, y: usize, contrast: f32) -> Option<Peak> {
        let (at, stride) = (self.index(x, y), self.stride());
        let boxes = &*self.boxes;
        let top = boxes[at];
        let highest = |at: usize| greater(boxes[at], greater(boxes[at - 1], boxes[at + 1]));
        if greater(highest(at), greater(highest(at - stride), highest(at + stride))) > top {
            return None;
        }
        let side = box_side(self.level.index);
        let position = |cell: usize, step: usize| {
            let (before, after) = (top - boxes[at - step], top - boxes[at + step]);
            let vertex = (before - after) / (2.0 * (before + after)).max(f32::MIN_POSITIVE);
            (cell as f32 + 1.0 + vertex) * side / 2.0 - 0.5
        };
        let (x, y) = (position(x, 1), position(self.first_row + y, stride));
        Some(Peak { x, y, level: self.level.index, strength: contrast * side })
    }
}

vectorized! {
    fn box_means(upper: &[f32], lower: &[f32], boxes: &mut [f32]) {
        let (upper, lower) = (&upper[..=boxes.len()], &lower[..=boxes.len()]);
        for (x, mean) in boxes.iter_mut().enumerate() {
            *mean = ((upper[x] + lower[x]) + (upper[x + 1] + lower[x + 1])) * 0.25;
        }
    }
}

vectorized! {
    fn every_other(boxes: &[f32], cells: &mut [f32]) {
        for (cell, &[first, _]) in cells.iter_mut().zip(boxes.as_chunks().0) {
            *cell = first;
        }
    }
}

vectorized! {
    fn find_contrasts(boxes: &[f32], start: usize, stride: usize, width: usize, contrasts: &mut [f32]) {
        for (y, contrasts) in contrasts.chunks_exact_mut(width).enumerate() {
            let at = start + y * stride;
            let run = |at: usize| &boxes[at..][..width];
            let (centre, left, right) = (run(at), run(at - REACH), run(at + REACH));
            let (above, below) = (run(at - REACH * stride), run(at + REACH * stride));
            for x in 0..width {
                let second = greater(lesser(left[x], right[x]), lesser(above[x], below[x]));
                let third = lesser(greater(left[x], right[x]), greater(above[x], below[x]));
                contrasts[x] = centre[x] - (second + third) * 0.5;
            }
        }
    }
}

vectorized! {
    /// The standard deviation of values around zero, stars aside, without sorting them.
    fn spread(values: &[f32], least: f32) -> f32 {
        const SIGMA_PER_GEOMETRIC_MEAN: f32 = 1.85;
        const SIGMA_PER_CLIPPED_MEAN: f32 = 1.27;
        // A float's bits are close to its logarithm, so their mean is a geometric mean: stars hardly move it.
        let bits = values.iter().map(|value| greater(value.abs(), least / 16.0).to_bits() >> 14).sum::<u32>();
        let cut = 3.0 * SIGMA_PER_GEOMETRIC_MEAN * f32::from_bits((bits / values.len() as u32) << 14);
        let (mut sums, mut counts) = (f32x8::ZERO, f32x8::ZERO);
        for &group in values.as_chunks::<LANES>().0 {
            let sizes = f32x8::from_array(group).abs();
            let kept = sizes.simd_lt(cut);
            sums += kept & sizes;
            counts += kept & f32x8::ONE;
        }
        SIGMA_PER_CLIPPED_MEAN * total(sums) / total(counts).max(1.0)
    }
}

vectorized! {
    fn for_each_above(values: &[f32], threshold: f32, visit: &mut dyn FnMut(usize, f32)) {
        const RUN: usize = 32;
        let (runs, rest) = values.as_chunks::<RUN>();
        let mut visit_run = |start: usize, run: &[f32]| {
            // Stepping through the set bits costs one unforeseeable branch for the run, not one for each value.
            let mut above = run.iter().zip(0..).fold(0u32, |bits, (&value, at)| bits | u32::from(value > threshold) << at);
            while above != 0 {
                let at = above.trailing_zeros() as usize;
                visit(start + at, run[at]);
                above &= above - 1;
            }
        };
        for (index, run) in runs.iter().enumerate() {
            if run.iter().fold(false, |any, &value| any | (value > threshold)) {
                visit_run(index * RUN, run);
            }
        }
        visit_run(runs.len() * RUN, rest);
    }
}
