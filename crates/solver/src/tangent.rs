//! The gnomonic projection: the sky as an ideal lens draws it.

use catalog::{direction, dot};
use sky::J2000;

use crate::Point;

/// A unit vector, as [`catalog::direction`] gives it.
pub(crate) type Direction = [f64; 3];

pub(crate) fn direction_of(position: J2000) -> Direction {
    direction(position.ra_hours() * 15.0, position.dec_degrees())
}

/// `None` if the direction is not finite.
pub(crate) fn position_of([x, y, z]: Direction) -> Option<J2000> {
    let ra_degrees = y.atan2(x).to_degrees().rem_euclid(360.0);
    J2000::new(ra_degrees / 15.0, z.atan2(x.hypot(y)).to_degrees()).ok()
}

/// A plane that touches the sky. Its points are radians east (real) and north (imaginary).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TangentPlane {
    center: Direction,
    east: Direction,
    north: Direction,
}

impl TangentPlane {
    pub fn at(center: Direction) -> Self {
        let [x, y, z] = center;
        let cos_dec = (x * x + y * y).sqrt();
        let (sin_ra, cos_ra) = if cos_dec > 0.0 { (y / cos_dec, x / cos_dec) } else { (0.0, 1.0) };
        Self { center, east: [-sin_ra, cos_ra, 0.0], north: [-z * cos_ra, -z * sin_ra, cos_dec] }
    }

    /// The far half of the sky has no place on the plane.
    pub fn project(&self, direction: Direction) -> Option<Point> {
        let depth = dot(direction, self.center);
        (depth > 0.0).then(|| self.shadow(direction) * depth.recip())
    }

    /// The orthographic projection, which never lengthens a distance.
    pub fn shadow(&self, direction: Direction) -> Point {
        Point::new(dot(direction, self.east), dot(direction, self.north))
    }

    pub fn direction(&self, point: Point) -> Direction {
        let length = (1.0 + point.norm_sqr()).sqrt();
        let mut sum = self.center;
        for ((sum, east), north) in sum.iter_mut().zip(self.east).zip(self.north) {
            *sum = (*sum + point.re * east + point.im * north) / length;
        }
        sum
    }
}
