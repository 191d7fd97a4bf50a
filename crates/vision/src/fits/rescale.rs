//! Fits pixels of any other encoding into 16 bits, with steps finer than their noise.

use std::io;

use rayon::prelude::*;

use super::pixels::{Encoding, Scaling};
use crate::FrameError;
use crate::buffer::Buffer;
use crate::frame::Units;
use crate::pixel::{Pixel, Pixels};
use crate::statistics::scattered;

const PIECE: usize = 1 << 14;
const SAMPLED_RUNS: usize = 512;
const RUN: usize = 16;
const FULL_SCALE: f64 = u16::MAX as f64;
/// Where the brightest pixel goes when the file has no known full scale: short of passing for saturated.
const HEADROOM: f64 = 60_000.0;

/// `stored` fills a slice with the file's numbers from a given pixel on.
pub(super) fn rescale(
    len: usize,
    scaling: Scaling,
    stored: impl Fn(usize, &mut [f64]) -> io::Result<()> + Sync,
) -> Result<(Pixels, Units), FrameError> {
    let physical = |start: usize, count: usize| {
        let mut values = vec![0.0; count.min(len - start)];
        stored(start, &mut values).map(|()| to_physical(&mut values, scaling))?;
        io::Result::Ok(values)
    };
    let runs = scattered(len, SAMPLED_RUNS).map(|start| physical(start, RUN));
    let sample = Sample::of(&runs.collect::<io::Result<Vec<_>>>()?);
    let units = if scaling.encoding == Encoding::U8 && scaling.scale > 0.0 {
        Units { zero: scaling.zero, step: scaling.scale * 255.0 / FULL_SCALE }
    } else {
        let pieces = (0..len).into_par_iter().step_by(PIECE);
        let (least, most) = pieces
            .map(|start| physical(start, PIECE).map(|values| extremes(&values)))
            .try_reduce(|| extremes(&[]), |a, b| Ok((a.0.min(b.0), a.1.max(b.1))))?;
        sample.units(least, most)
    };
    let mut words = Buffer::zeroed(len);
    bytemuck::cast_slice_mut(&mut words).par_chunks_mut(PIECE).enumerate().try_for_each(
        |(index, piece)| {
            physical(index * PIECE, PIECE).map(|values| quantize(&values, units, sample.median, piece))
        },
    )?;
    Ok((Pixels::Owned(words), units))
}

/// What the bulk of the pixels look like, whatever the extremes are.
struct Sample {
    low: f64,
    median: f64,
    high: f64,
    /// The typical difference between neighbours.
    roughness: f64,
}

impl Sample {
    fn of(runs: &[Vec<f64>]) -> Self {
        fn percentiles<const N: usize>(values: impl Iterator<Item = f64>, ranks: [usize; N]) -> [f64; N] {
            let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
            values.sort_unstable_by(f64::total_cmp);
            ranks.map(|rank| values.get(values.len() * rank / 100).copied().unwrap_or(0.0))
        }
        let [low, median, high] = percentiles(runs.iter().flatten().copied(), [1, 50, 99]);
        let steps =
            runs.iter().flat_map(|run| run.iter().zip(run.iter().skip(1)).map(|(a, b)| (a - b).abs()));
        let [roughness] = percentiles(steps, [50]);
        Self { low, median, high, roughness }
    }

    fn units(&self, least: f64, most: f64) -> Units {
        // Camera data that was only converted keeps its own full scale, and with it its saturation.
        for full_scale in [1.0, FULL_SCALE] {
            let step = full_scale / FULL_SCALE;
            if least >= 0.0 && most <= full_scale && self.roughness >= step {
                return Units { zero: 0.0, step };
            }
        }
        // When the range is too deep for 16 bits, the noise is kept and the brightest cores are clipped.
        let zero = least.max(self.low - (self.high - self.low));
        let mut step = (most - zero) / HEADROOM;
        if self.roughness > 0.0 {
            step = step.min((self.roughness / 2.0).max(2.0 * (self.high - zero) / HEADROOM));
        }
        if step.is_normal() && step > 0.0 {
            Units { zero, step }
        } else {
            Units { zero: self.median, step: 1.0 }
        }
    }
}

vectorized! {
    /// Missing and absurd values become NaN, which leaves later arithmetic room not to overflow.
    fn to_physical(values: &mut [f64], scaling: Scaling) {
        let blank = scaling.blank.unwrap_or(f64::NAN);
        for value in values {
            let physical = scaling.zero + scaling.scale * *value;
            *value = if *value != blank && physical.abs() < 1e100 { physical } else { f64::NAN };
        }
    }
}

vectorized! {
    fn extremes(values: &[f64]) -> (f64, f64) {
        let (mut least, mut most) = ([f64::INFINITY; 8], [f64::NEG_INFINITY; 8]);
        for group in values.chunks(8) {
            for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(group) {
                *least = if value < *least { value } else { *least };
                *most = if value > *most { value } else { *most };
            }
        }
        (least.into_iter().fold(f64::INFINITY, f64::min), most.into_iter().fold(f64::NEG_INFINITY, f64::max))
    }
}

vectorized! {
    fn quantize(values: &[f64], units: Units, missing: f64, pixels: &mut [Pixel]) {
        // Adding this leaves the rounded number in the low bits; unlike a cast, that vectorizes.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let per_step = units.step.recip();
        for (pixel, &value) in pixels.iter_mut().zip(values) {
            let value = if value.is_nan() { missing } else { value };
            let level = ((value - units.zero) * per_step).clamp(0.0, FULL_SCALE);
            *pixel = Pixel::new((level + ROUNDER).to_bits() as u16);
        }
    }
}
