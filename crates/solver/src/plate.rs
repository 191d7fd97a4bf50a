//! The map between a frame and the sky.

use crate::Point;
use crate::tangent::{Direction, TangentPlane};

pub(crate) const TERMS: usize = 8;
pub(crate) type Terms = [Point; TERMS];

/// A polynomial from the frame, in sides, to a tangent plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plate {
    pub plane: TangentPlane,
    /// Whether x and y turn the way that east and north do. On the sky, seen from inside, they do not.
    pub mirrored: bool,
    pub weights: Terms,
}

impl Plate {
    /// Maps `z` to `shift + turn z + reversed_turn z̄`.
    pub fn linear(plane: TangentPlane, shift: Point, turn: Point, reversed_turn: Point) -> Self {
        let mirrored = turn.norm_sqr() > reversed_turn.norm_sqr();
        let (turn, skew) = if mirrored { (turn, reversed_turn) } else { (reversed_turn, turn) };
        let zero = Point::ZERO;
        Self { plane, mirrored, weights: [shift, turn, skew, zero, zero, zero, zero, zero] }
    }

    /// What the weights multiply: a shift, a turn, a skew, barrel distortion, the three terms of a tilted
    /// sensor or an off-centre crop, and the next order of barrel distortion.
    pub fn terms(&self, point: Point) -> Terms {
        let z = self.handed_like_the_sky(point);
        let (squared, r2) = (z * z, z.norm_sqr());
        [Point::ONE, z, z.conj(), z * r2, squared, r2.into(), squared.conj(), z * r2 * r2]
    }

    pub fn on_plane(&self, point: Point) -> Point {
        self.terms(point).iter().zip(self.weights).map(|(term, weight)| term * weight).sum()
    }

    pub fn direction(&self, point: Point) -> Direction {
        self.plane.direction(self.on_plane(point))
    }

    pub fn center(&self) -> Direction {
        self.direction(Point::ZERO)
    }

    /// `None` so far outside the frame that the distortion cannot be undone.
    pub fn point(&self, direction: Direction) -> Option<Point> {
        let target = self.plane.project(direction)?;
        let [_, turn, skew, ..] = self.weights;
        let per_area = self.area().recip();
        let mut point = Point::ZERO;
        for _ in 0..40 {
            let miss = target - self.on_plane(point);
            let step = (turn.conj() * miss - skew * miss.conj()) * per_area;
            point += self.handed_like_the_sky(step);
            if step.norm_sqr() < 1e-14 {
                return Some(point);
            }
        }
        None
    }

    /// The angle that one side spans at the frame's centre.
    pub fn radians_per_side(&self) -> f64 {
        self.area().sqrt()
    }

    fn area(&self) -> f64 {
        let [_, turn, skew, ..] = self.weights;
        turn.norm_sqr() - skew.norm_sqr()
    }

    fn handed_like_the_sky(&self, point: Point) -> Point {
        if self.mirrored { point } else { point.conj() }
    }
}
