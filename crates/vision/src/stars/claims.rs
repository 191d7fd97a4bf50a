//! Keeps one star from being counted twice.
#![expect(
    clippy::indexing_slicing,
    reason = "squares are clamped to the grid, and links are to entries made"
)]

use crate::Frame;

const SQUARE: f32 = 64.0;

#[derive(Clone, Copy)]
pub(super) struct Disc {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
}

/// Discs on a frame, filed by the squares of a grid so that a look-up does not grow with their number.
pub(super) struct Claims {
    columns: usize,
    rows: usize,
    /// For each square, its latest entry.
    latest: Vec<Option<u32>>,
    /// A disc, and the square's entry before it.
    entries: Vec<(Disc, Option<u32>)>,
}

impl Claims {
    pub fn on(frame: &Frame) -> Self {
        let [columns, rows] = [frame.width(), frame.height()].map(|side| side.div_ceil(SQUARE as usize));
        Self { columns, rows, latest: vec![None; columns * rows], entries: Vec::new() }
    }

    /// Adds the disc, unless it holds the centre of an earlier one or its own centre is already held.
    pub fn claim(&mut self, disc: Disc) -> bool {
        let span = |centre: f32, len: usize| {
            [-disc.radius, disc.radius].map(|offset| (((centre + offset) / SQUARE) as usize).min(len - 1))
        };
        let ([left, right], [top, bottom]) = (span(disc.x, self.columns), span(disc.y, self.rows));
        let columns = self.columns;
        let squares = (top..bottom + 1).flat_map(|row| row * columns + left..row * columns + right + 1);
        for square in squares.clone() {
            let mut link = self.latest[square];
            while let Some(entry) = link {
                let (other, earlier) = self.entries[entry as usize];
                if (other.x - disc.x).powi(2) + (other.y - disc.y).powi(2)
                    < other.radius.max(disc.radius).powi(2)
                {
                    return false;
                }
                link = earlier;
            }
        }
        for square in squares {
            let earlier = self.latest[square].replace(self.entries.len() as u32);
            self.entries.push((disc, earlier));
        }
        true
    }
}
