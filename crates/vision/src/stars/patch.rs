//! The pixels around one star, with the local sky and the hot pixels taken out.
#![expect(clippy::indexing_slicing, reason = "a patch lies inside its frame, and spans are clamped to it")]

use std::ops::Range;

use wide::f32x8;

use super::cross::Cross;
use super::lanes::{LANES, greater, lesser, total};
use crate::Frame;
use crate::bayer::site;
use crate::statistics::{median, median_and_sigma};

/// The sky is measured beyond this share of the patch's radius.
const SKY_FROM: f32 = 0.85;

/// In the pixels of the frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub fn distance(self, other: Self) -> f32 {
        ((self.x - other.x).powi(2) + (self.y - other.y).powi(2)).sqrt()
    }
}

#[derive(Default)]
pub(super) struct Patch {
    left: usize,
    top: usize,
    /// A whole number of lanes.
    width: usize,
    height: usize,
    values: Vec<f32>,
    scratch: Vec<f32>,
    /// What was subtracted.
    pub sky: f32,
    /// The scatter of the sky, its structure included.
    pub noise: f32,
}

impl Patch {
    /// Takes the pixels within `radius`, or as many moved inwards at an edge. A pixel more than `steepest`
    /// times as bright as its neighbours is hot. `None` if the frame is too small to hold a star.
    pub fn load(&mut self, frame: &Frame, centre: Point, radius: f32, steepest: f32) -> Option<()> {
        let side = 2 * radius as usize + 1;
        self.width = (side - 1).next_multiple_of(LANES).min(frame.width() / LANES * LANES);
        self.height = side.min(frame.height());
        if self.width.min(self.height) < LANES {
            return None;
        }
        self.left =
            ((centre.x + 1.0) as usize).saturating_sub(self.width / 2).min(frame.width() - self.width);
        self.top =
            ((centre.y + 0.5) as usize).saturating_sub(self.height / 2).min(frame.height() - self.height);
        self.values.resize(self.width * self.height, 0.0);
        copy_pixels(self, frame);
        if frame.sky.is_patterned() {
            self.level_sites();
        }
        self.sample_border(11, |_, _| true);
        let (rough_sky, rough_noise) = median_and_sigma(&mut self.scratch)?;
        let cut = 3.0 * rough_noise.max(frame.sky.sigma());
        let [count, sum, squares] = sky_sums(self, centre, SKY_FROM * radius, rough_sky, cut);
        let offset = sum / count.max(1.0);
        self.sky = rough_sky + offset;
        self.noise = (squares / count.max(1.0) - offset * offset).max(frame.sky.noise_floor.powi(2)).sqrt();
        subtract_sky_and_spikes(self, steepest);
        Some(())
    }

    /// Puts back what `load` took for hot pixels but are the cores and flanks of stars up to this steep.
    pub fn restore_sharp_stars(&mut self, steepness: f32) {
        let Self { width, noise, .. } = *self;
        // `load` left the pixels here as they were, after one blank row.
        let loaded = &self.scratch;
        let beside = |at: usize| [[at - 1, at + 1], [at - width, at + width]];
        let cross =
            |at: usize| Cross { centre: loaded[at], axes: beside(at).map(|axis| axis.map(|at| loaded[at])) };
        let is_core = |at: usize| cross(at).is_core(steepness, noise);
        // The light beside a flank may be lost in the noise, so its core vouches for it.
        let is_flank = |at: usize| {
            cross(at).could_be_starlight(steepness, noise)
                && beside(at).as_flattened().iter().any(|&core| loaded[core] > loaded[at] && is_core(core))
        };
        let inner_rows = width..self.values.len() - width;
        for (value, at) in self.values[inner_rows].iter_mut().zip(2 * width..) {
            if *value < loaded[at] && (is_core(at) || is_flank(at)) {
                *value = loaded[at];
            }
        }
    }

    /// Leaves in `scratch` up to about `per_side` pairs of pixels from each side, of those that are wanted.
    fn sample_border(&mut self, per_side: usize, wanted: impl Fn(usize, usize) -> bool) {
        let Self { width, height, .. } = *self;
        let along = |len: usize| (0..len).step_by((len / per_side) | 1);
        let ends = along(width).flat_map(|x| [(x, x / 2 % 2), (x, height - 1 - x / 2 % 2)]);
        let sides = along(height).flat_map(|y| [(y / 2 % 2, y), (width - 1 - y / 2 % 2, y)]);
        self.scratch.clear();
        for (x, y) in ends.chain(sides).filter(|&(x, y)| wanted(x, y)) {
            self.scratch.push(self.values[y * width + x]);
        }
    }

    /// Under a mosaic each colour has its own sky. Brings them all up to the brightest.
    fn level_sites(&mut self) {
        let skies = [0, 1, 2, 3].map(|wanted| {
            self.sample_border(48, |x, y| site(x, y) == wanted);
            median(&mut self.scratch).unwrap_or(0.0)
        });
        let brightest = skies.into_iter().fold(0.0, f32::max);
        for (y, row) in self.values.chunks_mut(self.width).enumerate() {
            row.iter_mut().enumerate().for_each(|(x, value)| *value += brightest - skies[site(x, y)]);
        }
    }

    /// How far `centre` is from the nearest pixel that the patch lacks.
    pub fn clearance(&self, centre: Point) -> f32 {
        let (x, y) = (centre.x - self.left as f32, centre.y - self.top as f32);
        (x + 1.0).min(y + 1.0).min(self.width as f32 - x).min(self.height as f32 - y)
    }

    /// Visits the pixels near `centre`, a lane's worth at a time, with their offsets across and down.
    /// Pixels beyond `radius` may be among them.
    #[inline(always)]
    pub fn visit(&self, centre: Point, radius: f32, mut visit: impl FnMut(f32x8, f32x8, f32x8)) {
        let (x, y) = (centre.x - self.left as f32, centre.y - self.top as f32);
        let span = |at: f32, len: usize| -> Range<usize> {
            ((at - radius + 1.0) as usize).min(len)..((at + radius + 1.0) as usize).min(len)
        };
        let columns = span(x, self.width);
        let width = columns.len().next_multiple_of(LANES);
        let first = columns.start.min(self.width - width);
        let leftmost = f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]) + (first as f32 - x);
        for row in span(y, self.height) {
            let (mut across, down) = (leftmost, f32x8::splat(row as f32 - y));
            for &values in self.values[row * self.width + first..][..width].as_chunks().0 {
                visit(f32x8::from_array(values), across, down);
                across += f32x8::splat(LANES as f32);
            }
        }
    }

    /// Adds up `terms(values, across, down)` over the pixels that [`Patch::visit`] visits.
    #[inline(always)]
    pub fn sum<const N: usize>(
        &self,
        centre: Point,
        radius: f32,
        terms: impl Fn(f32x8, f32x8, f32x8) -> [f32x8; N],
    ) -> [f32; N] {
        let mut sums = [f32x8::ZERO; N];
        self.visit(centre, radius, |values, across, down| {
            sums.iter_mut().zip(terms(values, across, down)).for_each(|(sum, term)| *sum += term);
        });
        sums.map(total)
    }
}

vectorized! {
    fn copy_pixels(patch: &mut Patch, frame: &Frame) {
        let plane = frame.brightness();
        // In a wide frame each row is a cache miss. Touching them all first lets the misses overlap.
        let rows = plane.values[patch.top * plane.width + patch.left..].chunks(plane.width).take(patch.height);
        std::hint::black_box(rows.fold(0, |bits, row| bits ^ row[0].signed() ^ row[patch.width - 1].signed()));
        for (y, values) in (patch.top..).zip(patch.values.chunks_exact_mut(patch.width)) {
            let pixels = plane.row(y)[patch.left..].as_chunks::<LANES>().0;
            for (values, pixels) in values.as_chunks_mut::<LANES>().0.iter_mut().zip(pixels) {
                values.iter_mut().zip(pixels).for_each(|(value, pixel)| *value = pixel.level().into());
            }
        }
    }
}

vectorized! {
    /// The count, sum and sum of squares of the outer pixels that are within `cut` of `level`.
    fn sky_sums(patch: &Patch, centre: Point, beyond: f32, level: f32, cut: f32) -> [f32; 3] {
        patch.sum(centre, f32::MAX, |value, across, down| {
            let offset = value - level;
            let is_sky = (across * across + down * down).simd_gt(beyond * beyond) & offset.abs().simd_lt(cut);
            [is_sky & f32x8::ONE, is_sky & offset, is_sky & (offset * offset)]
        })
    }
}

vectorized! {
    fn subtract_sky_and_spikes(patch: &mut Patch, steepest: f32) {
        let Patch { width, sky, noise, .. } = *patch;
        // A blank row at each end gives every pixel four neighbours.
        let padded = &mut patch.scratch;
        padded.clear();
        padded.resize(width, 0.0);
        padded.extend(patch.values.iter().map(|value| value - sky));
        padded.resize(padded.len() + width, 0.0);
        let len = patch.values.len();
        let run = |start: usize| &padded[start..][..len];
        let (centre, left, right, above, below) = (run(width), run(width - 1), run(width + 1), run(0), run(2 * width));
        for (at, value) in patch.values.iter_mut().enumerate() {
            let support = lesser(greater(left[at], right[at]), greater(above[at], below[at]));
            let is_hot = centre[at] > 5.0 * noise + steepest * greater(support - noise, 0.0);
            let darker_mean = 0.5 * lesser(left[at] + right[at], above[at] + below[at]);
            *value = greater(if is_hot { darker_mean } else { centre[at] }, -4.0 * noise);
        }
    }
}
