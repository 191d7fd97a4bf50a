use vision::{brightest_stars, measure_and_preview};

use crate::drawing::{Canvas, GRID_STARS, NOISE, SKY, assert_finds_the_grid, assert_near, distance, grid};

#[test]
fn hfr_and_centroids_are_right_from_sharp_to_soft() {
    for hfr in [1.5, 2.2, 3.5, 6.0, 11.0] {
        let measurement = Canvas::field(hfr, 20_000.0 * hfr * hfr).measure();
        assert_finds_the_grid(&measurement, 0.1);
        assert_near(measurement.hfr.unwrap(), hfr, 0.05);
        assert!(measurement.eccentricity.unwrap() < 0.2);
    }
}

#[test]
fn undersampled_stars_are_not_taken_for_hot_pixels() {
    let measurement = Canvas::field(0.6, 8000.0).hot_pixels(200).measure();
    assert_finds_the_grid(&measurement, 0.15);
    assert!((0.6..0.85).contains(&measurement.hfr.unwrap()), "{:?}", measurement.hfr);
}

#[test]
fn noise_and_hot_pixels_give_no_stars_and_no_hfr() {
    let hot_pair_and_column = |x, y, level| if x == 400 || (x / 2, y) == (50, 50) { 40_000.0 } else { level };
    let measurement = Canvas::sky(1000, 800).hot_pixels(200).paint(hot_pair_and_column).measure();
    assert_eq!((measurement.stars.len(), measurement.hfr, measurement.eccentricity), (0, None, None));
    assert_near(measurement.background, SKY, 0.002);
    assert_near(measurement.noise, NOISE, 0.05);
}

#[test]
fn gradients_nebulae_and_hot_pixels_leave_the_stars_as_they_were() {
    let measurement = Canvas::field(2.0, 30_000.0)
        .paint(|x, y, level| level + 2.0 * x as f64 + y as f64)
        .star((300.0, 260.0), 70.0, 2e7)
        .hot_pixels(500)
        .measure();
    assert_finds_the_grid(&measurement, 0.2);
    assert_near(measurement.hfr.unwrap(), 2.0, 0.05);
}

#[test]
fn a_galaxy_and_a_satellite_are_not_stars() {
    let satellite = |x: usize, y: usize, level| {
        level + 900.0 * (-(y as f64 - 140.0 - 0.05 * x as f64).powi(2) / 6.0).exp()
    };
    let measurement = Canvas::field(2.0, 30_000.0).star((310.0, 320.0), 12.0, 1e6).paint(satellite).measure();
    assert_finds_the_grid(&measurement, 0.2);
}

#[test]
fn a_ring_is_one_star_with_or_without_noise() {
    for canvas in [Canvas::sky(256, 256), Canvas::even(256, 256, SKY), Canvas::sky(100, 100)] {
        let centre = (canvas.width as f64 / 2.0 + 0.3, canvas.height as f64 / 2.0 - 2.0);
        let measurement = canvas.ring(centre, 8.0, 20.0, 2000.0).measure();
        assert_eq!(measurement.stars.len(), 1, "{measurement:#?}");
        assert!(distance(&measurement.stars[0], centre) < 0.3);
        assert_near(measurement.hfr.unwrap(), 15.2, 0.02);
    }
}

#[test]
fn thin_and_faint_donuts_stay_whole() {
    for (inner, outer, level) in
        [(2.0, 5.0, 300.0), (9.0, 12.0, 500.0), (8.0, 20.0, 25.0), (18.0, 28.0, 200.0)]
    {
        let measurement =
            grid().fold(Canvas::sky(640, 480), |sky, at| sky.ring(at, inner, outer, level)).measure();
        assert_finds_the_grid(&measurement, 1.0);
        assert_near(measurement.hfr.unwrap(), f64::midpoint(inner * inner, outer * outer).sqrt(), 0.04);
    }
}

#[test]
fn saturated_stars_lead_the_list_in_order_but_stay_out_of_the_hfr() {
    for ceiling in [65535.0, 16383.0] {
        let bright =
            grid().take(7).enumerate().map(|(n, (x, y))| ((x + 60.0, y + 70.0), 3e9 / 3f64.powi(n as i32)));
        let bright: Vec<_> = bright.collect();
        let canvas =
            bright.iter().fold(Canvas::field(2.0, 30_000.0), |sky, &(at, flux)| sky.star(at, 2.0, flux));
        let measurement = canvas.paint(|_, _, level| level.min(ceiling)).measure();
        assert_eq!(measurement.stars.len(), GRID_STARS + bright.len(), "{measurement:#?}");
        for (star, &(at, _)) in measurement.stars.iter().zip(&bright) {
            assert!(star.saturated && distance(star, at) < 0.2, "{star:?} is not at {at:?}");
        }
        assert_near(measurement.hfr.unwrap(), 2.0, 0.04);
    }
}

#[test]
fn a_frame_of_saturated_stars_has_no_hfr() {
    let measurement = Canvas::field(2.0, 1e7).measure();
    assert_finds_the_grid(&measurement, 0.2);
    assert_eq!(measurement.hfr, None);
}

#[test]
fn a_close_pair_is_two_stars() {
    let pair = [(320.0, 160.0), (326.0, 163.0)];
    let stars = pair
        .iter()
        .fold(Canvas::field(1.8, 30_000.0), |sky, &at| sky.star(at, 1.8, 30_000.0))
        .measure()
        .stars;
    for at in pair {
        assert!(stars.iter().any(|star| distance(star, at) < 0.3 && star.crowded), "{stars:#?}");
    }
}

#[test]
fn eccentricity_is_that_of_the_ellipse_at_any_angle() {
    for angle in [0.0f64, 0.6, 1.57] {
        let ellipse = |x: f64, y: f64| {
            let (along, across) = (x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin());
            3000.0 * (-((along / 2.5).powi(2) + (across / 2.0).powi(2)) / 2.0).exp()
        };
        let measurement = grid().fold(Canvas::sky(640, 480), |sky, at| sky.add(at, 15.0, ellipse)).measure();
        assert_near(measurement.eccentricity.unwrap(), 0.6, 0.05);
    }
}

#[test]
fn trails_of_thirty_pixels_are_counted_once_and_show_in_the_eccentricity() {
    let trail = |x: f64, y: f64| if x.abs() < 15.0 { 800.0 * (-y * y / 4.0).exp() } else { 0.0 };
    let measurement = grid().fold(Canvas::sky(640, 480), |sky, at| sky.add(at, 20.0, trail)).measure();
    assert_finds_the_grid(&measurement, 4.0);
    assert!(measurement.eccentricity.unwrap() > 0.95);
}

#[test]
fn a_mosaic_is_measured_at_full_resolution() {
    let measurement = Canvas::field(2.0, 30_000.0).mosaic([0.7, 1.0, 1.0, 0.45]).hot_pixels(200).measure();
    assert_finds_the_grid(&measurement, 0.2);
    assert_near(measurement.hfr.unwrap(), 2.0, 0.05);
}

#[test]
fn the_brightest_stars_are_the_head_of_the_full_list() {
    let places = (0..99).map(|n| ((30.0 + f64::from(n % 11) * 40.0, 30.0 + f64::from(n / 11) * 40.0), n));
    let canvas =
        places.fold(Canvas::sky(480, 400), |sky, (at, n)| sky.star(at, 2.0, 9000.0 + 900.0 * f64::from(n)));
    assert_eq!(brightest_stars(&canvas.frame(), 10), canvas.measure().stars[..10]);
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let canvas = Canvas::field(2.0, 30_000.0).hot_pixels(100);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (measurement, preview) = pool.install(|| measure_and_preview(&canvas.frame()));
        (measurement, preview.unwrap())
    };
    assert_eq!(on(1), on(5));
}
