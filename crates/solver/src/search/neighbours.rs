//! Finds the catalogue stars round an anchor.

use catalog::dot;

use super::buckets::Buckets;
use crate::Point;
use crate::tangent::{Direction, TangentPlane};

/// A circle of catalogue stars, on a grid whose cells are one reach across.
pub(super) struct Neighbourhood {
    plane: TangentPlane,
    cells_per_radian: f64,
    columns: usize,
    least_cosine: f64,
    /// Each star with its rank in brightness.
    grid: Buckets<(usize, Direction)>,
}

impl Neighbourhood {
    /// `stars` come brightest first, from within `radius` of `center`. Angles are in radians.
    pub fn new(stars: &[catalog::Star], center: Direction, radius: f64, reach: f64) -> Self {
        let mut this = Self {
            plane: TangentPlane::at(center),
            cells_per_radian: reach.recip(),
            // With an empty border, every star has cells on all sides.
            columns: 2 * (radius / reach) as usize + 4,
            least_cosine: reach.cos(),
            grid: Buckets::default(),
        };
        let ranked = stars.iter().map(|star| star.direction).enumerate();
        let entries: Vec<_> = ranked.map(|star| (this.cell(star.1), star)).collect();
        this.grid = Buckets::new(this.columns.pow(2), &entries);
        this
    }

    /// Fills `found` with the stars in reach of the one with this rank and direction, brightest first.
    /// Gives up, returning false, on meeting `rivals` that are brighter.
    pub fn gather(
        &self,
        star: (usize, Direction),
        rivals: usize,
        found: &mut Vec<(usize, Direction)>,
    ) -> bool {
        let (rank, direction) = star;
        let cell = self.cell(direction);
        let mut brighter = 0;
        found.clear();
        for middle in [cell, cell.saturating_sub(self.columns), cell + self.columns] {
            for &other in self.grid.get(middle.saturating_sub(1)..=middle + 1) {
                if dot(other.1, direction) >= self.least_cosine && other.0 != rank {
                    brighter += usize::from(other.0 < rank);
                    if brighter == rivals {
                        return false;
                    }
                    found.push(other);
                }
            }
        }
        found.sort_unstable_by_key(|(rank, _)| *rank);
        true
    }

    fn cell(&self, direction: Direction) -> usize {
        let middle = self.columns as f64 / 2.0;
        let place = self.plane.shadow(direction) * self.cells_per_radian + Point::new(middle, middle);
        place.im as usize * self.columns + place.re as usize
    }
}
