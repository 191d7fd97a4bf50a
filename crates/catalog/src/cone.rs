//! Finds the stars in a circle on the sky.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use sky::J2000;

use crate::cells::{BANDS, Band, Cell};
use crate::{Star, direction, dot};

/// The stars within a radius of a position, brightest first. A negative or NaN radius holds none.
///
/// Stars are decoded as they are taken, so the brightest few of a wide field come cheaply.
pub fn stars_within(center: J2000, radius_degrees: f64) -> impl Iterator<Item = Star> {
    let (ra, dec) = (center.ra_hours() * 15.0, center.dec_degrees());
    let cells = if radius_degrees >= 0.0 { cells_near(ra, dec, radius_degrees) } else { Vec::new() };
    let axis = direction(ra, dec);
    let least_cosine = radius_degrees.min(180.0).to_radians().cos();
    brightest_first(cells).filter(move |star| dot(star.direction, axis) >= least_cosine)
}

fn cells_near(ra: f64, dec: f64, radius: f64) -> Vec<Cell> {
    let holds_a_pole = dec.abs() + radius >= 90.0;
    let half_width = if holds_a_pole {
        180.0
    } else {
        (radius.to_radians().sin() / dec.to_radians().cos()).min(1.0).asin().to_degrees()
    };
    let [south, north] = [dec - radius, dec + radius].map(|dec| ((dec + 90.0) as usize).min(BANDS - 1));
    (south..=north).flat_map(|band| Band::new(band).cells(ra - half_width..ra + half_width)).collect()
}

fn brightest_first(mut cells: Vec<Cell>) -> impl Iterator<Item = Star> {
    let mut queue: BinaryHeap<_> =
        cells.iter().zip(0..).filter_map(|(cell, index)| Turn::new(cell, index)).map(Reverse).collect();
    std::iter::from_fn(move || {
        let mut first = queue.peek_mut()?;
        let index = first.0.cell_index();
        let cell = cells.get_mut(index as usize)?;
        let star = cell.next();
        match Turn::new(cell, index) {
            Some(turn) => *first = Reverse(turn),
            None => drop(PeekMut::pop(first)),
        }
        star
    })
}

/// A cell's place in the queue: its next star's faintness above its index, so that one comparison orders two.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn(u32);

impl Turn {
    const INDEX_BITS: u32 = 24;

    fn new(cell: &Cell, index: u32) -> Option<Self> {
        Some(Self(u32::from(cell.next_faintness()?) << Self::INDEX_BITS | index))
    }

    fn cell_index(&self) -> u32 {
        self.0 & ((1 << Self::INDEX_BITS) - 1)
    }
}
