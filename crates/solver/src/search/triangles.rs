//! The triangles among the frame's brightest stars, found by their shape.

use std::ops::RangeInclusive;

use super::buckets::Buckets;
use crate::Point;

/// In sides. A smaller triangle's shape is mostly noise.
pub(super) const SHORTEST_BASE: f64 = 0.12;
const CELLS_PER_BASE: f64 = 96.0;
/// An apex is at most half a base along and less than one above.
const COLUMNS: usize = CELLS_PER_BASE as usize / 2 + 1;
const ROWS: usize = CELLS_PER_BASE as usize;

/// A triangle told by its base, which is its longest edge, so that the order of its corners does not matter.
pub(super) struct Triangle {
    /// The end of the base nearer the apex.
    pub start: Point,
    pub end: Point,
    /// Where the apex would be if the base ran from 0 to 1. Turning and scaling leave it unchanged, and
    /// mirroring changes only the sign of its imaginary part.
    pub apex: Point,
    pub base_squared: f64,
}

impl Triangle {
    #[inline]
    pub fn new(a: Point, b: Point, c: Point) -> Self {
        let (ab, bc, ca) = ((a - b).norm_sqr(), (b - c).norm_sqr(), (c - a).norm_sqr());
        let longer = |x: (_, _, _, f64), y: (_, _, _, f64)| if x.3 >= y.3 { x } else { y };
        let (start, end, apex, base_squared) = longer(longer((a, b, c, ab), (b, c, a, bc)), (c, a, b, ca));
        let apex = (apex - start) * (end - start).conj() * base_squared.recip();
        if apex.re <= 0.5 {
            Self { start, end, apex, base_squared }
        } else {
            Self { start: end, end: start, apex: 1.0 - apex, base_squared }
        }
    }
}

type Compact = num_complex::Complex32;

/// A triangle in half the memory: there can be hundreds of thousands.
#[derive(Clone, Copy, Default)]
struct Entry {
    apex: Compact,
    base_squared: f32,
    start: Compact,
    end: Compact,
}

fn compact(point: Point) -> Compact {
    Compact::new(point.re as f32, point.im as f32)
}

fn expand(point: Compact) -> Point {
    Point::new(point.re.into(), point.im.into())
}

pub(super) struct Triangles(Buckets<Entry>);

impl Triangles {
    pub fn among(stars: &[Point], brightest: usize) -> Self {
        let mut entries = Vec::new();
        for (count, &a) in stars.iter().take(brightest).enumerate() {
            for (b, c) in pairs(stars.get(..count).unwrap_or_default()) {
                let Triangle { start, end, apex, base_squared } = Triangle::new(a, b, c);
                if base_squared >= SHORTEST_BASE.powi(2) {
                    let [start, end, shape] = [start, end, apex].map(compact);
                    let entry = Entry { apex: shape, base_squared: base_squared as f32, start, end };
                    entries.push((row(apex.im.abs()) * COLUMNS + column(apex.re), entry));
                }
            }
        }
        Self(Buckets::new(ROWS * COLUMNS, &entries))
    }

    /// Visits the triangles whose apex, or its mirror image, is within `tolerance` of the given one, and
    /// whose squared base is in range, until a visit returns something.
    #[inline]
    pub fn find_like<T>(
        &self,
        apex: Point,
        tolerance: f64,
        base_squared: RangeInclusive<f64>,
        mut visit: impl FnMut(Triangle) -> Option<T>,
    ) -> Option<T> {
        let (along, above) = (apex.re, apex.im.abs());
        let (left, right) = (column(along - tolerance), column(along + tolerance));
        let (least, most) = (*base_squared.start() as f32, *base_squared.end() as f32);
        for row in row(above - tolerance)..row(above + tolerance) + 1 {
            for entry in self.0.get(row * COLUMNS + left..=row * COLUMNS + right) {
                let miss = Compact::new(entry.apex.re - along as f32, entry.apex.im.abs() - above as f32);
                // One rarely taken branch is much faster than three that cannot be predicted.
                let alike = (miss.norm_sqr() <= (tolerance * tolerance) as f32)
                    & (entry.base_squared >= least)
                    & (entry.base_squared <= most);
                if alike {
                    let [start, end, apex] = [entry.start, entry.end, entry.apex].map(expand);
                    let found = visit(Triangle { start, end, apex, base_squared: entry.base_squared.into() });
                    if found.is_some() {
                        return found;
                    }
                }
            }
        }
        None
    }
}

/// Every two of the points, with the earliest pairs among the earliest points.
pub(super) fn pairs(points: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    points.iter().enumerate().flat_map(|(index, &b)| points.iter().take(index).map(move |&a| (a, b)))
}

fn column(along: f64) -> usize {
    ((along * CELLS_PER_BASE) as u32 as usize).min(COLUMNS - 1)
}

fn row(above: f64) -> usize {
    ((above * CELLS_PER_BASE) as u32 as usize).min(ROWS - 1)
}
