//! Small frames with known contents.

use std::f64::consts::{LN_2, TAU};

use vision::{Frame, Measurement, Star, measure};

pub const SKY: f64 = 1000.0;
pub const NOISE: f64 = 10.0;

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (TAU * self.uniform()).cos()
    }
}

#[derive(Clone)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub levels: Vec<f64>,
}

impl Canvas {
    pub fn even(width: usize, height: usize, level: f64) -> Self {
        Self { width, height, levels: vec![level; width * height] }
    }

    pub fn sky(width: usize, height: usize) -> Self {
        let mut dice = Dice((width * height) as u64);
        Self { width, height, levels: (0..width * height).map(|_| SKY + NOISE * dice.normal()).collect() }
    }

    /// A sky with a Gaussian star at each of [`grid`]'s places.
    pub fn field(hfr: f64, flux: f64) -> Self {
        grid().fold(Self::sky(640, 480), |canvas, at| canvas.star(at, hfr, flux))
    }

    pub fn paint(mut self, mut level: impl FnMut(usize, usize, f64) -> f64) -> Self {
        for (index, value) in self.levels.iter_mut().enumerate() {
            *value = level(index % self.width, index / self.width, *value);
        }
        self
    }

    /// Adds `light(across, down)` out to `reach`, averaged over each pixel's area.
    pub fn add(self, at: (f64, f64), reach: f64, light: impl Fn(f64, f64) -> f64) -> Self {
        const PARTS: [f64; 4] = [-0.375, -0.125, 0.125, 0.375];
        self.paint(|x, y, level| {
            let (across, down) = (x as f64 - at.0, y as f64 - at.1);
            if across.abs().max(down.abs()) > reach {
                return level;
            }
            let parts = PARTS.iter().flat_map(|dx| PARTS.map(|dy| light(across + dx, down + dy)));
            level + parts.sum::<f64>() / 16.0
        })
    }

    pub fn star(self, at: (f64, f64), hfr: f64, flux: f64) -> Self {
        let variance = hfr * hfr / (2.0 * LN_2);
        self.add(at, 5.0 * hfr, |x, y| flux / (TAU * variance) * (-(x * x + y * y) / (2.0 * variance)).exp())
    }

    pub fn ring(self, at: (f64, f64), inner: f64, outer: f64, level: f64) -> Self {
        self.add(at, outer + 1.0, |x, y| if (inner..outer).contains(&x.hypot(y)) { level } else { 0.0 })
    }

    pub fn hot_pixels(mut self, count: usize) -> Self {
        let mut dice = Dice(7);
        for _ in 0..count {
            let index = (dice.uniform() * self.levels.len() as f64) as usize;
            self.levels[index] = 65535.0;
        }
        self
    }

    /// Scales each place in the 2 x 2 cell, as a colour filter does.
    pub fn mosaic(self, gains: [f64; 4]) -> Self {
        self.paint(|x, y, level| level * gains[y % 2 * 2 + x % 2])
    }

    pub fn pixels(&self) -> Vec<u16> {
        self.levels.iter().map(|level| level.round() as u16).collect()
    }

    pub fn frame(&self) -> Frame {
        Frame::from_pixels(self.width, self.height, self.pixels(), None).unwrap()
    }

    pub fn measure(&self) -> Measurement {
        measure(&self.frame())
    }
}

pub const GRID_STARS: usize = 12;

/// Places on a 640 x 480 frame, each at another fraction of a pixel.
pub fn grid() -> impl Iterator<Item = (f64, f64)> {
    (0..GRID_STARS as u32).map(|n| {
        (f64::from(80 + n % 4 * 157) + f64::from(n) * 0.09, f64::from(80 + n / 4 * 157) + f64::from(n) * 0.37)
    })
}

pub fn distance(star: &Star, (x, y): (f64, f64)) -> f64 {
    (star.x - x).hypot(star.y - y)
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, share: f64) {
    assert!((value / expected - 1.0).abs() <= share, "{value} is not within {share} of {expected}");
}

#[track_caller]
pub fn assert_finds_the_grid(measurement: &Measurement, within: f64) {
    assert_eq!(measurement.stars.len(), GRID_STARS, "{measurement:#?}");
    for place in grid() {
        let found = measurement.stars.iter().any(|star| distance(star, place) < within);
        assert!(found, "nothing at {place:?} in {measurement:#?}");
    }
}
