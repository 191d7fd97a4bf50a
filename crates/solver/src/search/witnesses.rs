//! A cheap first test of a matched triangle: do its neighbours land on stars too?

use std::iter::repeat;

use crate::Point;
use crate::chance::ln_chances;
use crate::field::Field;

/// The share of false triangles that may pass. A full check costs as much as thousands of these.
const PASSED_BY_CHANCE: f64 = 1e-4;
const MOST_CELLS_ACROSS: f64 = 1024.0;

/// One bit for each small cell of the frame, set if a star is near.
pub(super) struct StarMap {
    corner: Point,
    cells_per_side: f64,
    columns: u32,
    rows: u32,
    bits: Vec<u64>,
    /// By the number of witnesses inside the frame.
    hits_needed: Vec<usize>,
}

impl StarMap {
    /// Marks the `brightest` stars to a distance of `slack`, for up to `witnesses` at a time.
    pub fn new(field: &Field, brightest: usize, slack: f64, witnesses: usize) -> Self {
        let corner = field.extent.corner();
        let cells_per_side = (2.0 / slack).min(MOST_CELLS_ACROSS / (2.0 * corner.re.max(corner.im)));
        let [columns, rows] = [corner.re, corner.im].map(|half| (2.0 * half * cells_per_side).ceil() as u32);
        let mut bits = vec![0u64; (columns * rows).div_ceil(64) as usize];

        let cell = |at: f64, cells: u32| ((at * cells_per_side) as u32).min(cells.saturating_sub(1));
        let span = |at: f64, cells| cell(at - slack, cells)..=cell(at + slack, cells);
        for star in field.stars.iter().take(brightest).map(|star| star + corner) {
            for row in span(star.im, rows) {
                for bit in span(star.re, columns).map(|column| row * columns + column) {
                    if let Some(word) = bits.get_mut(bit as usize / 64) {
                        *word |= 1 << (bit % 64);
                    }
                }
            }
        }

        let marked: u32 = bits.iter().map(|word| word.count_ones()).sum();
        let per_try = f64::from(marked) / f64::from(columns * rows);
        let hits_needed = |tries| {
            let mut chances = ln_chances(tries, repeat(per_try));
            chances.position(|chance| chance <= PASSED_BY_CHANCE.ln()).map_or(tries.max(2), |index| index + 1)
        };
        let hits_needed = (0..=witnesses).map(hits_needed).collect();
        Self { corner, cells_per_side, columns, rows, bits, hits_needed }
    }

    /// Whether more of these points fall on stars than luck would put there. The three `corners` of the
    /// triangle are among them, and prove nothing.
    #[inline]
    pub fn agrees(&self, points: impl Iterator<Item = Point>) -> bool {
        let (mut inside, mut hits) = (0usize, 0usize);
        for point in points {
            let cell = (point + self.corner) * self.cells_per_side;
            // Shifting by one keeps points just outside from being rounded in.
            let [column, row] = [cell.re, cell.im].map(|at| ((at + 1.0) as u32).wrapping_sub(1));
            let is_inside = (column < self.columns) & (row < self.rows);
            let bit = if is_inside { row * self.columns + column } else { 0 };
            let word = self.bits.get(bit as usize / 64).copied().unwrap_or_default();
            inside += usize::from(is_inside);
            hits += usize::from(is_inside & (word >> (bit % 64) & 1 == 1));
        }
        self.hits_needed.get(inside.saturating_sub(3)).is_some_and(|needed| hits >= needed + 3)
    }
}
