//! Reads the catalogue's file, whose layout is in `data/README.md`.

use std::ops::Range;

use crate::{Star, direction};

static FILE: &[u8] = include_bytes!("../data/tycho2.bin");

pub(crate) const BANDS: usize = 180;
const STEPS_ACROSS_A_CELL: f64 = 65_536.0;

type Record = [u8; 5];

/// The file opens with two tables of 32-bit words: the bands', then the cells'.
fn word(index: usize) -> usize {
    FILE.as_chunks().0.get(index).map_or(0, |bytes| u32::from_le_bytes(*bytes) as usize)
}

/// One degree of declination, all the way round the sky.
pub(crate) struct Band {
    south_degrees: f64,
    cells: Range<usize>,
    records: &'static [Record],
}

impl Band {
    /// Bands count from the south pole.
    pub fn new(index: usize) -> Self {
        let words = BANDS + 1 + word(BANDS) + 1;
        let records = FILE.get(4 * words..).unwrap_or_default().as_chunks().0;
        Self { south_degrees: index as f64 - 90.0, cells: word(index)..word(index + 1), records }
    }

    /// The cells that overlap a span of right ascension, each once. The span may cross RA 0.
    pub fn cells(self, ra_degrees: Range<f64>) -> impl Iterator<Item = Cell> {
        let count = self.cells.len() as i64;
        let width_degrees = 360.0 / count as f64;
        let [first, last] = [ra_degrees.start, ra_degrees.end].map(|ra| (ra / width_degrees).floor() as i64);
        (first..=last.min(first + count - 1)).map(move |column| {
            let column = column.rem_euclid(count) as usize;
            let entry = BANDS + 1 + self.cells.start + column;
            Cell {
                west_degrees: column as f64 * width_degrees,
                width_degrees,
                south_degrees: self.south_degrees,
                unread: self.records.get(word(entry)..word(entry + 1)).unwrap_or_default(),
            }
        })
    }
}

/// The stars of about one square degree, brightest first.
pub(crate) struct Cell {
    west_degrees: f64,
    width_degrees: f64,
    south_degrees: f64,
    unread: &'static [Record],
}

impl Cell {
    /// Ranks the next star, lower being brighter, without the cost of decoding it.
    pub fn next_faintness(&self) -> Option<u8> {
        self.unread.first().map(|&[.., faintness]| faintness)
    }
}

impl Iterator for Cell {
    type Item = Star;

    fn next(&mut self) -> Option<Star> {
        let &[east_low, east_high, north_low, north_high, faintness] = self.unread.split_off_first()?;
        let fraction = |bytes| (f64::from(u16::from_le_bytes(bytes)) + 0.5) / STEPS_ACROSS_A_CELL;
        let ra_degrees = self.west_degrees + fraction([east_low, east_high]) * self.width_degrees;
        let dec_degrees = self.south_degrees + fraction([north_low, north_high]);
        let magnitude = f64::from(faintness) / 14.0 - 2.0;
        Some(Star { ra_degrees, dec_degrees, magnitude, direction: direction(ra_degrees, dec_degrees) })
    }
}
