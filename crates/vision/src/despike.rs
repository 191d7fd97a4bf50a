//! Takes hot pixels out of rows as they are read.
//!
//! Starlight falls on a pixel's neighbours both across and down. So a pixel is capped at a little above
//! the brighter neighbour along whichever axis is darker, which also removes hot pairs, rows and columns.
#![expect(clippy::indexing_slicing, reason = "every row of a plane has the same width")]

use crate::buffer::Plane;
use crate::pixel::{Pixel, level_of};
use crate::sky_level::SkyLevel;

/// Room above the neighbours, in standard deviations, so that noise and faint stars pass unchanged.
const ALLOWANCE: f32 = 3.0;

pub(crate) struct Despiked<'a> {
    pub plane: Plane<'a, Pixel>,
    /// How far off the neighbours are.
    reach: usize,
    /// For each pixel of an even row, and of an odd one.
    allowances: [Vec<i16>; 2],
}

impl<'a> Despiked<'a> {
    /// Compares each pixel with those that touch it, which spares the smallest stars.
    pub fn new(plane: Plane<'a, Pixel>, sky: &SkyLevel) -> Self {
        // Under a mosaic, the sky in a pixel differs from that in its neighbours by a known amount.
        let offsets = sky.site_offsets;
        let above_neighbours = |site: usize| offsets[site] - offsets[site ^ 1].min(offsets[site ^ 2]);
        Self::with(plane, 1, std::array::from_fn(|site| above_neighbours(site) + ALLOWANCE * sky.sigma()))
    }

    /// Compares each pixel of a mosaic with its own colour, which spares the colours of stars.
    pub fn by_colour(plane: Plane<'a, Pixel>, sky: &SkyLevel) -> Self {
        Self::with(plane, 2, [ALLOWANCE * sky.sigma(); 4])
    }

    fn with(plane: Plane<'a, Pixel>, reach: usize, by_site: [f32; 4]) -> Self {
        let allowances =
            [0, 2].map(|row| (0..plane.width).map(|x| by_site[row + x % 2].ceil() as i16).collect());
        Self { plane, reach, allowances }
    }

    pub fn row(&self, y: usize, into: &mut [u16]) {
        let Self { plane, reach, .. } = *self;
        let row = plane.row(y);
        if plane.width.min(plane.height) <= 2 * reach {
            return into.iter_mut().zip(row).for_each(|(level, pixel)| *level = pixel.level());
        }
        // At an edge, the one neighbour stands for both.
        let around = |at: usize, len: usize| {
            let before = at.checked_sub(reach).unwrap_or(at + reach);
            [before, if at + reach < len { at + reach } else { before }]
        };
        let [above, below] = around(y, plane.height).map(|y| plane.row(y));
        let allowance = &self.allowances[y % 2];
        let end = plane.width - reach;
        let neighbours = [row, &row[2 * reach..], &above[reach..], &below[reach..]];
        cap_row(&row[reach..], neighbours, &allowance[reach..], &mut into[reach..end]);
        for x in (0..reach).chain(end..plane.width) {
            let [left, right] = around(x, plane.width).map(|x| row[x]);
            into[x] = cap(row[x], [left, right, above[x], below[x]], allowance[x]);
        }
    }
}

#[inline(always)]
fn cap(pixel: Pixel, [left, right, above, below]: [Pixel; 4], allowance: i16) -> u16 {
    let support = left.signed().max(right.signed()).min(above.signed().max(below.signed()));
    level_of(pixel.signed().min(support.saturating_add(allowance)))
}

vectorized! {
    fn cap_row(row: &[Pixel], neighbours: [&[Pixel]; 4], allowance: &[i16], into: &mut [u16]) {
        let len = into.len();
        let [left, right, above, below] = neighbours;
        let (left, right, above, below) = (&left[..len], &right[..len], &above[..len], &below[..len]);
        let (row, allowance) = (&row[..len], &allowance[..len]);
        for x in 0..len {
            into[x] = cap(row[x], [left[x], right[x], above[x], below[x]], allowance[x]);
        }
    }
}
