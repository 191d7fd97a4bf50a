//! Stars about a pixel wide, as short telescopes give them.

use std::f64::consts::{LN_2, PI};

use vision::Measurement;

use crate::drawing::{Canvas, Dice, NOISE, assert_near, distance};

const STARS: usize = 48;
const FLUX: f64 = 20_000.0;

#[derive(Clone, Copy, Debug)]
enum Sampling {
    /// At the middle of each pixel, as simulators draw.
    Point,
    Area,
}

/// Where in its pixel each star lies.
#[derive(Clone, Copy, Debug)]
enum Phase {
    Fixed(f64, f64),
    Random,
}

const PHASES: [Phase; 5] = [
    Phase::Fixed(0.0, 0.0),
    Phase::Fixed(0.5, 0.0),
    Phase::Fixed(0.25, 0.3),
    Phase::Fixed(0.5, 0.5),
    Phase::Random,
];

struct Field {
    canvas: Canvas,
    places: Vec<(f64, f64)>,
    fluxes: Vec<f64>,
}

fn field(fwhm: f64, flux: f64, sampling: Sampling, phase: Phase, seed: u64) -> Field {
    let (mut dice, falloff) = (Dice(seed), 4.0 * LN_2 / (fwhm * fwhm));
    let light = |x: f64, y: f64| flux * falloff / PI * (-falloff * (x * x + y * y)).exp();
    let sky = Canvas::even(200, 160, 1000.0).paint(|_, _, level| level + NOISE * dice.normal());
    let mut field = Field { canvas: sky, places: Vec::new(), fluxes: Vec::new() };
    for n in 0..STARS {
        let (across, down) = match phase {
            Phase::Fixed(across, down) => (across, down),
            Phase::Random => (dice.uniform(), dice.uniform()),
        };
        let at = ((18 + n % 8 * 23) as f64 + across, (20 + n / 8 * 23) as f64 + down);
        let before: f64 = field.canvas.levels.iter().sum();
        field.canvas = match sampling {
            Sampling::Point => {
                field.canvas.paint(|x, y, level| level + light(x as f64 - at.0, y as f64 - at.1))
            }
            Sampling::Area => field.canvas.add(at, 8.0, light),
        };
        field.fluxes.push(field.canvas.levels.iter().sum::<f64>() - before);
        field.places.push(at);
    }
    field
}

impl Field {
    #[track_caller]
    fn assert_is_measured(&self, flux_within: f64) -> Measurement {
        let measurement = self.canvas.measure();
        assert_eq!(measurement.stars.len(), STARS, "{measurement:#?}");
        for (&place, &flux) in self.places.iter().zip(&self.fluxes) {
            let star = measurement.stars.iter().find(|star| distance(star, place) < 0.2);
            assert_near(star.unwrap_or_else(|| panic!("nothing at {place:?}")).flux, flux, flux_within);
        }
        measurement
    }
}

#[test]
fn flux_is_right_and_hfr_follows_the_width_wherever_stars_lie_on_the_grid() {
    for sampling in [Sampling::Point, Sampling::Area] {
        for phase in PHASES {
            let mut last = 0.0;
            for tenths in 9..=28 {
                let fwhm = f64::from(tenths) / 10.0;
                let hfr =
                    field(fwhm, FLUX, sampling, phase, tenths as u64).assert_is_measured(0.03).hfr.unwrap();
                // A pixel's own width adds a twelfth to the variance.
                let blur = if matches!(sampling, Sampling::Area) { 2.0 * LN_2 / 12.0 } else { 0.0 };
                let expected = (fwhm * fwhm / 4.0 + blur).sqrt();
                assert!(
                    hfr > last && (hfr / expected - 1.0).abs() < 0.07,
                    "{sampling:?} {phase:?} {fwhm}: {hfr}"
                );
                last = hfr;
            }
        }
    }
}

#[test]
fn the_hfr_is_steady_from_frame_to_frame() {
    for (fwhm, sampling) in [(0.9, Sampling::Area), (1.0, Sampling::Point), (1.7, Sampling::Area)] {
        let hfr = |seed| field(fwhm, 5000.0, sampling, Phase::Random, seed).canvas.measure().hfr.unwrap();
        let first = hfr(0);
        (1..8).for_each(|seed| assert_near(hfr(seed), first, 0.03));
    }
}

#[test]
fn faint_stars_do_not_vanish_at_best_focus() {
    let mut faint = field(1.0, 850.0, Sampling::Point, Phase::Fixed(0.0, 0.0), 1);
    faint.canvas = (0..6).fold(faint.canvas, |sky, n| sky.star((20.0 + 30.0 * f64::from(n), 6.0), 0.4, FLUX));
    let stars = faint.canvas.measure().stars;
    let is_found =
        |&&place: &&(f64, f64)| stars.iter().any(|star| distance(star, place) < 0.3 && star.flux > 700.0);
    assert!(faint.places.iter().filter(is_found).count() >= STARS - 2, "{stars:#?}");
}

#[test]
fn hot_pixels_pairs_and_columns_among_sharp_stars_are_not_stars() {
    let mut field = field(1.0, FLUX, Sampling::Point, Phase::Random, 2);
    for (n, &(x, y)) in field.places.iter().enumerate() {
        let (at, heat) = (y as usize * 200 + x as usize, 60.0 * 1.15f64.powi(n as i32));
        for offset in [11 * 200, 11 * 200 + 11, 11 * 200 + 12, 5 * 200 + 5] {
            field.canvas.levels[at + offset] += heat;
        }
    }
    field.canvas = field.canvas.paint(|x, _, level| if x == 194 { level + 400.0 } else { level });
    assert_near(field.assert_is_measured(0.03).hfr.unwrap(), 0.5, 0.03);
}

#[test]
fn a_hot_pixel_on_or_beside_a_sharp_star_adds_nothing_to_it() {
    let mut field = field(1.1, 6000.0, Sampling::Point, Phase::Fixed(0.0, 0.0), 3);
    for (&(x, y), offset) in field.places.iter().zip([0, 1, 2, 3, 200, 201, 202, 402].repeat(2)) {
        field.canvas.levels[y as usize * 200 + x as usize + offset] += 30_000.0;
    }
    let measurement = field.canvas.measure();
    assert_eq!(measurement.stars.len(), STARS);
    assert_near(measurement.stars[0].flux, field.fluxes[0], 0.05);
    assert_near(measurement.hfr.unwrap(), 0.55, 0.02);
}
