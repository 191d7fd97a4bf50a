//! The level and noise of a frame's sky, from a sparse sample.

use rayon::prelude::*;

use crate::buffer::Plane;
use crate::pixel::Pixel;
use crate::statistics::{SIGMA_PER_MAD, median, scattered};

const SAMPLED_CELLS: usize = 2048;
/// The gap between the levels of 8-bit data that was stretched to 16.
const COARSEST_QUANTUM: f32 = 257.0;

/// In the units of the held pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SkyLevel {
    pub level: f32,
    /// The standard deviation of one pixel. Zero in a frame without noise.
    pub noise: f32,
    /// The noise that rounding alone accounts for: no estimate should be believed below it.
    pub noise_floor: f32,
    /// How far each place in a 2 x 2 cell lies above the darkest of the four.
    pub site_offsets: [f32; 4],
}

impl SkyLevel {
    #[expect(clippy::indexing_slicing, reason = "columns are clamped to the row, and sites are below 4")]
    pub fn of(plane: Plane<'_, Pixel>) -> Self {
        let (columns, rows) = (plane.width.div_ceil(2), plane.height.div_ceil(2));
        let mut levels = Vec::with_capacity(SAMPLED_CELLS);
        let mut steps = Vec::with_capacity(4 * SAMPLED_CELLS);
        let mut offsets = [const { Vec::new() }; 4];
        let places: Vec<usize> = scattered(columns * rows, SAMPLED_CELLS).collect();
        // The first touch of a mapped file is worth sharing between cores.
        let pairs = places.par_iter().with_min_len(SAMPLED_CELLS / 8).map(|place| {
            let (x, y) = (place % columns * 2, place / columns * 2);
            let level = |x: usize, y: usize| f32::from(plane.row(y)[x.min(plane.width - 1)].level());
            [x, x + 2].map(|x| [0, 1, 2, 3].map(|site| level(x + site % 2, y + site / 2)))
        });
        for [here, next] in pairs.collect::<Vec<_>>() {
            let level = here.iter().sum::<f32>() / 4.0;
            levels.push(level);
            for site in 0..4 {
                // Two pixels apart, the colour is the same and the gradient has had no room to show.
                steps.push((here[site] - next[site]).abs());
                offsets[site].push(here[site] - level);
            }
        }
        let offsets = offsets.map(|mut site| median(&mut site).unwrap_or(0.0));
        let darkest = offsets.into_iter().fold(f32::INFINITY, f32::min);
        let quantum = steps.iter().copied().filter(|&step| step > 0.0).reduce(f32::min).unwrap_or(1.0);
        let quantum = quantum.min(COARSEST_QUANTUM);
        Self {
            level: median(&mut levels).unwrap_or(0.0),
            noise: noise_from_steps(&mut steps, quantum),
            noise_floor: quantum / 2.0,
            site_offsets: offsets.map(|offset| offset - darkest),
        }
    }

    /// The noise to judge significance by.
    pub fn sigma(&self) -> f32 {
        self.noise.max(self.noise_floor)
    }

    /// Whether the places in a cell differ enough to need a background each, as under a mosaic or banding.
    pub fn is_patterned(&self) -> bool {
        self.site_offsets.iter().any(|&offset| offset > (self.noise / 4.0).max(self.noise_floor * 2.0))
    }

    /// Where the pixels show a mosaic, with one diagonal alike and the other apart: whether the first is green.
    pub fn starts_with_green(&self) -> Option<bool> {
        let [first, second, third, fourth] = self.site_offsets;
        let (falling, rising) = ((first - fourth).abs(), (second - third).abs());
        let apart = falling.max(rising);
        (self.is_patterned() && apart > self.sigma() / 4.0 && apart > 4.0 * falling.min(rising))
            .then_some(falling < rising)
    }
}

/// A median alone would move in whole quanta, so it only sets the cut for a root mean square.
fn noise_from_steps(steps: &mut [f32], quantum: f32) -> f32 {
    let cut = 4.0 * (median(steps).unwrap_or(0.0) * SIGMA_PER_MAD).max(quantum / 2.0);
    let kept = steps.iter().filter(|&&step| step <= cut);
    (kept.clone().map(|step| step * step).sum::<f32>() / (2 * kept.count().max(1)) as f32).sqrt()
}
