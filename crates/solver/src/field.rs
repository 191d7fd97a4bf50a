//! The frame's stars, made ready for matching.

use crate::Point;

/// With fewer, not even a perfect match rules out luck.
pub(crate) const FEWEST_STARS: usize = 6;
/// How many of a frame's brightest stars are used. Fainter ones add coincidences, and hardly any matches.
pub const MOST_STARS: usize = 400;

/// A star in a frame. Pixels count from zero in file order, with whole numbers at their centres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Star {
    pub x: f64,
    pub y: f64,
    /// Only the order of fluxes matters.
    pub flux: f64,
}

/// A frame's size. The solver measures from the frame's centre in *sides*: the side of a square with the
/// frame's area. That makes its thresholds the same for every camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent {
    pub width: f64,
    pub height: f64,
    pub pixels_per_side: f64,
}

impl Extent {
    pub fn new(width: usize, height: usize) -> Self {
        let (width, height) = (width as f64, height as f64);
        Self { width, height, pixels_per_side: (width * height).sqrt() }
    }

    pub fn point(&self, x: f64, y: f64) -> Point {
        (Point::new(x, y) - self.center_pixel()) / self.pixels_per_side
    }

    pub fn pixel(&self, point: Point) -> (f64, f64) {
        let pixel = point * self.pixels_per_side + self.center_pixel();
        (pixel.re, pixel.im)
    }

    pub fn corner(&self) -> Point {
        Point::new(self.width, self.height) / (2.0 * self.pixels_per_side)
    }

    pub fn contains(&self, point: Point) -> bool {
        let corner = self.corner();
        point.re.abs() <= corner.re && point.im.abs() <= corner.im
    }

    /// A length in pixels, in sides.
    pub fn sides(&self, pixels: f64) -> f64 {
        pixels / self.pixels_per_side
    }

    fn center_pixel(&self) -> Point {
        Point::new(self.width - 1.0, self.height - 1.0) / 2.0
    }
}

pub(crate) struct Field {
    pub extent: Extent,
    /// Brightest first.
    pub stars: Vec<Point>,
    /// The stars with their ranks, in order of x.
    by_x: Vec<(Point, usize)>,
}

impl Field {
    pub fn new(stars: &[Star], extent: Extent) -> Self {
        let mut ranked: Vec<_> = stars.iter().filter(|star| !star.flux.is_nan()).collect();
        ranked.sort_by(|a, b| b.flux.total_cmp(&a.flux));
        let mut field = Self { extent, stars: Vec::new(), by_x: Vec::new() };
        for point in ranked.iter().map(|star| extent.point(star.x, star.y)) {
            if field.stars.len() == MOST_STARS {
                break;
            }
            if extent.contains(point) && field.near(point, field.blend_distance()).next().is_none() {
                field.by_x.insert(field.first_from(point.re), (point, field.stars.len()));
                field.stars.push(point);
            }
        }
        field
    }

    /// Stars closer than this count as one, or a double star would be two pieces of evidence.
    pub fn blend_distance(&self) -> f64 {
        self.extent.sides(3.0).max(0.002)
    }

    /// The stars within a distance of a point, with their ranks.
    pub fn near(&self, point: Point, distance: f64) -> impl Iterator<Item = (Point, usize)> {
        let from_left = self.by_x.iter().skip(self.first_from(point.re - distance)).copied();
        from_left
            .take_while(move |(star, _)| star.re <= point.re + distance)
            .filter(move |(star, _)| (star - point).norm_sqr() <= distance * distance)
    }

    fn first_from(&self, x: f64) -> usize {
        self.by_x.partition_point(|(star, _)| star.re < x)
    }
}
