//! Resamples a picture by area, so that each output pixel is the mean of what it covers.
#![expect(clippy::indexing_slicing, reason = "taps stay inside the axis that they were made for")]

use rayon::prelude::*;

use crate::buffer::Buffer;

/// Output rows that one thread takes at a time.
const BAND: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub width: usize,
    pub height: usize,
}

/// For each output position along one axis, the inputs that it covers and by how much.
struct Taps {
    starts: Vec<usize>,
    /// `count` for each output.
    weights: Vec<f32>,
    count: usize,
}

impl Taps {
    fn new(from: usize, to: usize) -> Self {
        let span = from as f64 / to as f64;
        let count = (span.ceil() as usize + 1).min(from);
        let starts: Vec<usize> = (0..to).map(|output| (output * from / to).min(from - count)).collect();
        let weights = starts.iter().enumerate().flat_map(|(output, &start)| {
            let (low, high) = (output as f64 * span, (output + 1) as f64 * span);
            (start..start + count).map(move |input| {
                ((high.min(input as f64 + 1.0) - low.max(input as f64)).max(0.0) / span) as f32
            })
        });
        Self { weights: weights.collect(), starts, count }
    }

    fn of(&self, output: usize) -> impl Iterator<Item = (usize, f32)> {
        (self.starts[output]..).zip(self.weights[output * self.count..][..self.count].iter().copied())
    }

    /// Resamples the values that lie `stride` apart.
    fn apply(&self, values: &[f32], stride: usize, into: &mut [u16]) {
        // With a count that the compiler knows, the sum is unrolled.
        match self.count {
            2 => self.apply_count(2, values, stride, into),
            3 => self.apply_count(3, values, stride, into),
            count => self.apply_count(count, values, stride, into),
        }
    }

    #[inline(always)]
    fn apply_count(&self, count: usize, values: &[f32], stride: usize, into: &mut [u16]) {
        for ((into, &start), weights) in
            into.iter_mut().zip(&self.starts).zip(self.weights.chunks_exact(count))
        {
            *into =
                (0..count).fold(0.5, |sum, tap| sum + values[(start + tap) * stride] * weights[tap]) as u16;
        }
    }
}

/// Resamples rows that interleave `N` channels, and gives a plane for each. `read` fills in a row.
pub(super) fn shrink<T: Copy + Default + Into<f32>, const N: usize>(
    from: Size,
    to: Size,
    read: impl Fn(usize, &mut [T]) + Sync,
) -> [Buffer<u16>; N] {
    let (across, down) = (Taps::new(from.width / N, to.width), Taps::new(from.height, to.height));
    let mut rows = Buffer::zeroed(N * to.width * to.height);
    rows.par_chunks_mut(BAND * N * to.width).enumerate().for_each(|(band, rows)| {
        let (mut row, mut sums) = (vec![T::default(); from.width], vec![0.0; from.width]);
        let mut held = None;
        for (y, channels) in (band * BAND..).zip(rows.chunks_mut(N * to.width)) {
            sums.fill(0.0);
            for (input, weight) in down.of(y).filter(|&(_, weight)| weight > 0.0) {
                if held.replace(input) != Some(input) {
                    read(input, &mut row);
                }
                accumulate(&row, weight, &mut sums);
            }
            for (channel, into) in channels.chunks_mut(to.width).enumerate() {
                across.apply(&sums[channel..], N, into);
            }
        }
    });
    std::array::from_fn(|channel| match N {
        1 => std::mem::replace(&mut rows, Buffer::zeroed(0)),
        _ => Buffer::Heap(rows.chunks(to.width).skip(channel).step_by(N).collect::<Vec<_>>().concat()),
    })
}

vectorized! {
    fn accumulate<T: Copy + Into<f32>>(row: &[T], weight: f32, sums: &mut [f32]) {
        for (sum, &value) in sums.iter_mut().zip(row) {
            *sum += weight * value.into();
        }
    }
}
