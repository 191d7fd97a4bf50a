//! Star lists with a known truth, projected with other formulas than the solver's.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use sky::J2000;
use solver::{Hints, Parity, Solution, Star, Unsolved};

use crate::{at, moved, never};

#[derive(Clone, Debug)]
pub struct Scene {
    pub seed: u64,
    pub center: J2000,
    pub width: usize,
    pub height: usize,
    pub scale: f64,
    pub rotation_degrees: f64,
    pub parity: Parity,
    /// How far a corner is pushed outward, as a share of its distance from the centre.
    pub distortion: f64,
    pub noise_pixels: f64,
    pub noise_magnitudes: f64,
    pub missing_share: f64,
    /// As bright as the real ones.
    pub false_stars: usize,
}

impl Scene {
    /// A 3:2 frame anywhere on the sky, at any rotation and of either parity.
    pub fn random(seed: u64, width_degrees: f64) -> Self {
        let mut rng = SmallRng::seed_from_u64(seed);
        let width = rng.random_range(1200..6400);
        Self {
            seed,
            center: at(rng.random_range(0.0..360.0), rng.random_range(-1.0..1f64).asin().to_degrees()),
            width,
            height: width * 2 / 3,
            scale: width_degrees * 3600.0 / width as f64,
            rotation_degrees: rng.random_range(0.0..360.0),
            parity: if rng.random() { Parity::Normal } else { Parity::Mirrored },
            distortion: 0.0,
            noise_pixels: 0.3,
            noise_magnitudes: 0.3,
            missing_share: 0.1,
            false_stars: 3,
        }
    }

    pub fn width_degrees(&self) -> f64 {
        self.width as f64 * self.scale / 3600.0
    }

    pub fn pixel(&self, position: J2000) -> (f64, f64) {
        let (sin_ra, cos_ra) = ((position.ra_hours() - self.center.ra_hours()) * 15.0).to_radians().sin_cos();
        let (sin_dec, cos_dec) = position.dec_degrees().to_radians().sin_cos();
        let (sin_center, cos_center) = self.center.dec_degrees().to_radians().sin_cos();
        let depth =
            (sin_center * sin_dec + cos_center * cos_dec * cos_ra) * (self.scale / 3600.0).to_radians();
        let east = cos_dec * sin_ra / depth;
        let north = (cos_center * sin_dec - sin_center * cos_dec * cos_ra) / depth;

        let (sin, cos) = self.rotation_degrees.to_radians().sin_cos();
        let (x, y) = (north * sin - east * cos, north * cos + east * sin);
        let x = if self.parity == Parity::Mirrored { -x } else { x };
        let (width, height) = (self.width as f64, self.height as f64);
        let stretch = 1.0 + self.distortion * (2.0 * x.hypot(y) / width.hypot(height)).powi(2);
        (x * stretch + (width - 1.0) / 2.0, y * stretch + (height - 1.0) / 2.0)
    }

    pub fn stars(&self) -> Vec<Star> {
        let mut rng = SmallRng::seed_from_u64(!self.seed);
        let (width, height) = (0.0..self.width as f64 - 1.0, 0.0..self.height as f64 - 1.0);
        let mut stars = Vec::new();
        for star in catalog::stars_within(self.center, 0.65 * self.width_degrees()).take(600) {
            let (x, y) = self.pixel(at(star.ra_degrees, star.dec_degrees));
            let [dx, dy, dm] = [(); 3].map(|()| gaussian(&mut rng));
            if width.contains(&x) && height.contains(&y) && !rng.random_bool(self.missing_share) {
                let flux = 10f64.powf(-0.4 * (star.magnitude + dm * self.noise_magnitudes));
                stars.push(Star { x: x + dx * self.noise_pixels, y: y + dy * self.noise_pixels, flux });
            }
        }
        // A camera also sees stars too faint for the catalogue.
        let real = stars.len();
        for index in 0..self.false_stars + 100 {
            let is_bright = index < self.false_stars && real > 0;
            let flux = if is_bright { stars[rng.random_range(0..real.min(30))].flux } else { 1e-6 };
            stars.push(Star {
                x: rng.random_range(width.clone()),
                y: rng.random_range(height.clone()),
                flux,
            });
        }
        stars
    }

    /// A quarter of a field off in position, and up to 4% in scale.
    pub fn hints(&self) -> Hints {
        Hints {
            position: Some(moved(self.center, self.width_degrees() / 4.0, self.seed as f64 * 77.0)),
            radius_degrees: Some(self.width_degrees()),
            scale: Some(self.scale * (0.96 + (self.seed % 9) as f64 / 100.0)),
        }
    }

    pub fn solve(&self, hints: &Hints) -> Result<Solution, Unsolved> {
        solver::solve(&self.stars(), self.width, self.height, hints, &never)
    }

    #[track_caller]
    pub fn assert_solves(&self, hints: &Hints) -> Solution {
        let solution = self.solve(hints).unwrap_or_else(|reason| panic!("{reason}: {self:?}"));
        self.assert_is(&solution);
        solution
    }

    #[track_caller]
    pub fn assert_is(&self, solution: &Solution) {
        let pixels_off = solution.center.separation_degrees(self.center) * 3600.0 / self.scale;
        let turn = (solution.rotation_degrees - self.rotation_degrees + 180.0).rem_euclid(360.0) - 180.0;
        // At a pole, north swings right round within a pixel.
        let turned_right = turn.abs() < 0.2 || self.center.dec_degrees().abs() > 89.0;
        let scaled_right = (solution.scale / self.scale - 1.0).abs() < 0.003;
        assert!(
            pixels_off < 2.0 && turned_right && scaled_right && solution.parity == self.parity,
            "{solution:?} is not {self:?}"
        );
    }
}

fn gaussian(rng: &mut SmallRng) -> f64 {
    (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0
}
