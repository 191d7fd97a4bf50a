//! Turns what the sensor was shown into pixels.

use catalog::{direction, dot, stars_within};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, RngExt, SeedableRng};
use sky::J2000;
use vision::{Frame, FrameError};

use super::Sensor;
use super::star_shape::StarShape;

/// Through a 60 mm aperture with no filter, at one count an electron.
const ELECTRONS_PER_SECOND_AT_MAGNITUDE_10: f64 = 4000.0;
pub(super) const SKY_ELECTRONS_PER_SECOND: f64 = 25.0;
const READ_NOISE: f32 = 3.0;
pub(super) const BIAS: f32 = 500.0;
const PIXELS_PER_HOT_PIXEL: usize = 20_000;
/// A longer trail, as in a slew, is too faint to see.
pub(super) const LONGEST_TRAIL_PIXELS: f64 = 300.0;

pub(super) struct Scene {
    pub sensor: Sensor,
    /// Where the telescope pointed when the shutter opened, and when it closed.
    pub from: J2000,
    pub to: J2000,
    pub rotation_degrees: f64,
    /// The exposure, as seconds of an unfiltered, clear and dark sky.
    pub starlight_seconds: f64,
    pub skylight_seconds: f64,
    pub seeing_sigma_pixels: f64,
    pub blur_radius_pixels: f64,
    pub noise_seed: u64,
    pub hot_pixel_seed: u64,
}

impl Scene {
    pub fn draw(self) -> Result<Frame, FrameError> {
        let (width, height) = (self.sensor.width as usize, self.sensor.height as usize);
        let mut electrons = vec![(SKY_ELECTRONS_PER_SECOND * self.skylight_seconds) as f32; width * height];
        if let Some(shape) = StarShape::new(self.blur_radius_pixels, self.seeing_sigma_pixels) {
            self.add_stars(&mut electrons, &shape);
        }
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.noise_seed);
        let read_out = |&signal: &f32| {
            (BIAS + signal + (signal + READ_NOISE * READ_NOISE).sqrt() * bell_curve(&mut random)) as u16
        };
        let mut pixels: Vec<u16> = electrons.iter().map(read_out).collect();

        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.hot_pixel_seed);
        for _ in 0..pixels.len() / PIXELS_PER_HOT_PIXEL {
            if let Some(pixel) = pixels.get_mut(random.random_range(0..width * height)) {
                *pixel = pixel.saturating_add(random.random_range(2000..=u16::MAX));
            }
        }
        Frame::from_pixels(width, height, pixels, None)
    }

    pub fn pixel_degrees(&self) -> f64 {
        (self.sensor.pixel_size_um / 1000.0 / self.sensor.focal_length_mm).to_degrees()
    }

    fn add_stars(&self, electrons: &mut [f32], shape: &StarShape) {
        let pixel_degrees = self.pixel_degrees();
        let trail_pixels = self.from.separation_degrees(self.to) / pixel_degrees;
        if self.starlight_seconds == 0.0 || trail_pixels > LONGEST_TRAIL_PIXELS {
            return;
        }
        let corner_pixels = f64::from(self.sensor.width).hypot(self.sensor.height.into()) / 2.0;
        let radius_degrees = (corner_pixels + shape.reach_pixels + trail_pixels) * pixel_degrees;
        let [first, last] = [self.from, self.to].map(|center| self.projection(center, pixel_degrees));
        let stamps = trail_pixels.ceil().max(1.0);
        for star in stars_within(self.to, radius_degrees.min(45.0)) {
            let ((x0, y0), (x1, y1)) = (first(star.direction), last(star.direction));
            let light = ELECTRONS_PER_SECOND_AT_MAGNITUDE_10
                * 10f64.powf(0.4 * (10.0 - star.magnitude))
                * self.starlight_seconds;
            for along in (0..stamps as u32).map(|stamp| (f64::from(stamp) + 0.5) / stamps) {
                self.stamp(
                    electrons,
                    shape,
                    (x0 + (x1 - x0) * along, y0 + (y1 - y0) * along),
                    (light / stamps) as f32,
                );
            }
        }
    }

    /// From a direction on the sky to a pixel, top row first, as a camera behind a lens sees it.
    fn projection(&self, center: J2000, pixel_degrees: f64) -> impl Fn([f64; 3]) -> (f64, f64) {
        let (ra, dec) = (center.ra_hours() * 15.0, center.dec_degrees());
        let (ahead, east, north) = (direction(ra, dec), direction(ra + 90.0, 0.0), direction(ra, dec + 90.0));
        let (sin, cos) = self.rotation_degrees.to_radians().sin_cos();
        let middle = [self.sensor.width, self.sensor.height].map(|side| (f64::from(side) - 1.0) / 2.0);
        move |star| {
            let pixels = 1.0 / (dot(star, ahead) * pixel_degrees.to_radians());
            let (left, up) = (dot(star, east) * pixels, dot(star, north) * pixels);
            (middle[0] - (left * cos - up * sin), middle[1] - (left * sin + up * cos))
        }
    }

    fn stamp(&self, electrons: &mut [f32], shape: &StarShape, (x, y): (f64, f64), light: f32) {
        // The casts cut the box off at the frame's top and left, and `take` at its bottom and right.
        let span = |middle: f64| {
            ((middle - shape.reach_pixels) as usize, (middle + shape.reach_pixels + 1.0) as usize)
        };
        let ((left, right), (top, bottom)) = (span(x), span(y));
        for (row, line) in
            electrons.chunks_exact_mut(self.sensor.width as usize).enumerate().take(bottom).skip(top)
        {
            for (column, pixel) in line.iter_mut().enumerate().take(right).skip(left) {
                *pixel += light * shape.share_at(column as f64 - x, row as f64 - y);
            }
        }
    }
}

/// Close to a standard normal deviate, from the sum of eight random bytes.
fn bell_curve(random: &mut impl Rng) -> f32 {
    let sum: u16 = random.next_u64().to_le_bytes().into_iter().map(u16::from).sum();
    (f32::from(sum) - 1020.0) / 209.0
}
