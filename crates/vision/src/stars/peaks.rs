//! Looks for bright spots of every size, in one pass over the frame.
//!
//! The frame is binned 2 x 2 again and again. Each level is searched with a box of 2 x 2 of its cells, and
//! every other box becomes a cell of the next level. The first and largest level is never stored.

use rayon::prelude::*;

use super::band::{BAND_ROWS, Band, Level};
use crate::Frame;
use crate::buffer::{Buffer, Plane};
use crate::despike::Despiked;

/// The widest box is 128 pixels, which suits an HFR of about 60.
pub(super) const LEVELS: usize = 6;

/// A box that is brighter than those next to it, and stands clear of the sky around.
#[derive(Clone, Copy, Debug)]
pub(super) struct Peak {
    pub x: f32,
    pub y: f32,
    pub level: usize,
    /// In proportion to signal over noise, so that a star is strongest in the box that fits it best.
    pub strength: f32,
}

/// The side in pixels of a level's box.
pub(super) fn box_side(level: usize) -> f32 {
    (4 << level) as f32
}

pub(crate) struct Peaks {
    pub(super) found: Vec<Peak>,
    /// The frame without hot pixels, binned 4 x 4, 8 x 8 and so on.
    binned: Vec<Binned>,
}

struct Binned {
    cells: Buffer<f32>,
    width: usize,
    height: usize,
}

impl Binned {
    fn plane(&self) -> Plane<'_, f32> {
        Plane { values: &self.cells, width: self.width, height: self.height }
    }
}

impl Peaks {
    pub fn of(frame: &Frame) -> Self {
        let mut peaks = Self { found: Vec::new(), binned: Vec::new() };
        let pixels = Despiked::new(frame.brightness(), &frame.sky);
        for index in 0..LEVELS {
            let (width, height) = (frame.width() >> (index + 1), frame.height() >> (index + 1));
            if width < 2 || height < 2 {
                break;
            }
            let level = Level { index, width, height, white_noise: frame.sky.sigma() / box_side(index) };
            let (found, next) = match peaks.binned.last().map(Binned::plane) {
                Some(cells) => search(level, || |y, row: &mut [f32]| row.copy_from_slice(cells.row(y))),
                None => search(level, || bin_rows(&pixels)),
            };
            peaks.found.extend(found);
            peaks.binned.push(next);
        }
        peaks
    }

    /// The smallest binned copy of the frame whose long side is at least `side`.
    pub fn binned(&self, side: usize) -> Option<Plane<'_, f32>> {
        self.binned.iter().rev().map(Binned::plane).find(|plane| plane.width.max(plane.height) >= side)
    }
}

/// Searches one level and bins it into the next. `reader` makes each thread a function that fills in a row.
fn search<R: FnMut(usize, &mut [f32])>(level: Level, reader: impl Fn() -> R + Sync) -> (Vec<Peak>, Binned) {
    let (width, height) = (level.width / 2, level.height / 2);
    let mut cells = Buffer::zeroed(width * height);
    // A bridge hands out bands one at a time, so each thread sets up its buffers once. It keeps no order.
    let mut bands: Vec<(usize, Vec<Peak>)> = cells
        .chunks_mut(width * BAND_ROWS / 2)
        .enumerate()
        .par_bridge()
        .map_init(
            || (Band::new(level), reader()),
            |(band, read), (index, next_cells)| {
                band.load(index * BAND_ROWS, read);
                band.bin_into(next_cells);
                (index, band.peaks())
            },
        )
        .collect();
    bands.sort_unstable_by_key(|&(index, _)| index);
    (bands.into_iter().flat_map(|(_, peaks)| peaks).collect(), Binned { cells, width, height })
}

fn bin_rows<'a>(pixels: &'a Despiked<'_>) -> impl FnMut(usize, &mut [f32]) + 'a {
    let [mut upper, mut lower] = [(); 2].map(|()| vec![0; pixels.plane.width]);
    move |y, cells| {
        pixels.row(2 * y, &mut upper);
        pixels.row(2 * y + 1, &mut lower);
        bin(&upper, &lower, cells);
    }
}

vectorized! {
    fn bin(upper: &[u16], lower: &[u16], cells: &mut [f32]) {
        // Taking a pair as one word keeps the lanes in place, where two loads would need shuffles.
        let sum = |pair: &[u16; 2]| {
            let pair: u32 = bytemuck::cast(*pair);
            ((pair & 0xffff) + (pair >> 16)) as i32
        };
        for ((cell, upper), lower) in cells.iter_mut().zip(upper.as_chunks().0).zip(lower.as_chunks().0) {
            *cell = (sum(upper) + sum(lower)) as f32 * 0.25;
        }
    }
}
