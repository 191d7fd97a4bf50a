//! Cuts the sky into pieces that are scanned one at a time.

use std::ops::Range;

use catalog::{direction, dot};

use super::plan::Sweep;
use crate::tangent::Direction;

/// A tile reads its surroundings too, so small ones waste time. Large ones waste it when the hint is good.
const REACHES_ACROSS: f64 = 10.0;
const LEAST_DEGREES: f64 = 3.0;
const MOST_DEGREES: f64 = 30.0;

/// A box of right ascension and declination, about as wide as it is high.
pub(super) struct Tile {
    ra_degrees: Range<f64>,
    dec_degrees: Range<f64>,
    pub center: Direction,
    /// To the farthest corner, in radians.
    pub radius: f64,
}

impl Tile {
    fn new(ra_degrees: Range<f64>, dec_degrees: Range<f64>) -> Self {
        let middle = |range: &Range<f64>| range.start.midpoint(range.end);
        let center = direction(middle(&ra_degrees), middle(&dec_degrees));
        let to_corner = |dec| angle(center, direction(ra_degrees.start, dec));
        let radius = to_corner(dec_degrees.start).max(to_corner(dec_degrees.end));
        Self { ra_degrees, dec_degrees, center, radius }
    }

    pub fn holds(&self, star: &catalog::Star) -> bool {
        self.ra_degrees.contains(&star.ra_degrees) && self.dec_degrees.contains(&star.dec_degrees)
    }
}

/// The tiles that overlap a sweep, nearest its centre first. `reach` is in radians.
pub(super) fn covering(sweep: &Sweep, reach: f64) -> Vec<Tile> {
    let size = (REACHES_ACROSS * reach.to_degrees()).clamp(LEAST_DEGREES, MOST_DEGREES);
    let [.., sin_dec] = sweep.center;
    let (dec, radius) = (sin_dec.asin().to_degrees(), sweep.radius.to_degrees());
    let mut tiles: Vec<_> = split(-90.0..90.0, size)
        .filter(|band| band.end >= dec - radius && band.start <= dec + radius)
        .flat_map(|band| {
            let widest_dec = 0f64.clamp(band.start, band.end);
            split(0.0..360.0, size / widest_dec.to_radians().cos()).map(move |ra| Tile::new(ra, band.clone()))
        })
        .map(|tile| (angle(tile.center, sweep.center), tile))
        .filter(|(distance, tile)| *distance <= sweep.radius + tile.radius)
        .collect();
    tiles.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    tiles.into_iter().map(|(_, tile)| tile).collect()
}

fn split(whole: Range<f64>, longest: f64) -> impl Iterator<Item = Range<f64>> {
    let length = whole.end - whole.start;
    let parts = (length / longest).ceil();
    let edge = move |index: u32| whole.start + length * f64::from(index) / parts;
    (0..parts as u32).map(move |index| edge(index)..edge(index + 1))
}

fn angle(a: Direction, b: Direction) -> f64 {
    dot(a, b).clamp(-1.0, 1.0).acos()
}
