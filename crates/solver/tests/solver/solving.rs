//! Frames that must solve.

use solver::Hints;

use crate::scene::Scene;
use crate::{at, moved};

#[test]
fn fields_from_one_to_thirty_degrees_solve_anywhere_at_any_rotation_and_parity() {
    for seed in 0..120 {
        let scene = Scene::random(seed, [1.4, 2.5, 5.0, 10.0, 20.0, 30.0][seed as usize % 6]);
        let solution = scene.assert_solves(&scene.hints());
        assert!(solution.false_match_probability.unwrap() <= 1e-8);
        assert!(solution.rms_arcsec.unwrap() < scene.scale, "{solution:?}");
    }
}

#[test]
fn the_poles_and_ra_zero_are_like_anywhere_else() {
    let places = [(0.0, 90.0), (0.0, -90.0), (123.0, 89.7), (300.0, -89.2), (0.0, 0.0), (359.99, 61.0)];
    for (seed, (ra, dec)) in (200..).zip(places) {
        let scene = Scene { center: at(ra, dec), ..Scene::random(seed, 2.0) };
        scene.assert_solves(&scene.hints());
    }
}

#[test]
fn nearly_every_narrow_field_with_ten_catalogue_stars_solves() {
    let scenes = (300..500).map(|seed| Scene { false_stars: 0, ..Scene::random(seed, 0.6) });
    let rich: Vec<_> = scenes.filter(|scene| scene.stars().len() >= 110).collect();
    let mut solved = 0;
    for scene in &rich {
        if let Ok(solution) = scene.solve(&scene.hints()) {
            scene.assert_is(&solution);
            solved += 1;
        }
    }
    assert!(rich.len() > 50 && solved * 100 >= rich.len() * 97, "{solved} of {}", rich.len());
}

#[test]
fn a_mount_that_is_ten_degrees_out_is_found() {
    for seed in 500..506 {
        let scene = Scene::random(seed, 1.5);
        let position = Some(moved(scene.center, 10.0, seed as f64));
        scene.assert_solves(&Hints { position, radius_degrees: None, ..scene.hints() });
    }
}

#[test]
fn with_a_scale_no_position_is_needed() {
    for (seed, width_degrees) in (600..).zip([1.5, 2.5, 2.5, 4.0, 12.0, 25.0]) {
        let scene = Scene::random(seed, width_degrees);
        scene.assert_solves(&Hints { position: None, ..scene.hints() });
    }
}

#[test]
fn a_dusty_field_beside_rich_ones_solves_blind() {
    for (seed, (ra, dec)) in (650..).zip([(264.5, -16.9), (249.5, -14.1), (44.4, 62.5)]) {
        let scene = Scene { center: at(ra, dec), ..Scene::random(seed, 10.0) };
        scene.assert_solves(&Hints { position: None, ..scene.hints() });
    }
}

#[test]
fn with_a_position_the_scale_may_be_missing_or_wrong() {
    for (seed, width_degrees) in (700..).zip([1.2, 1.7, 3.0, 6.5, 14.0]) {
        let scene = Scene::random(seed, width_degrees);
        for scale in [None, Some(scene.scale * 2.0), Some(0.0)] {
            scene.assert_solves(&Hints { scale, ..scene.hints() });
        }
    }
}

#[test]
fn a_distorted_wide_field_is_mapped_into_its_corners_and_back() {
    for (seed, distortion) in (800..).zip([0.01, -0.01, 0.03, -0.03]) {
        let scene = Scene { distortion, ..Scene::random(seed, 15.0) };
        let solution = scene.assert_solves(&scene.hints());
        for (x, y) in [(20.0, 20.0), (scene.width as f64 - 20.0, scene.height as f64 - 20.0)] {
            let position = solution.pixel_to_sky(x, y).unwrap();
            let (true_x, true_y) = scene.pixel(position);
            let (back_x, back_y) = solution.sky_to_pixel(position).unwrap();
            assert!((true_x - x).hypot(true_y - y) < 1.5, "{true_x}, {true_y} in {scene:?}");
            assert!((back_x - x).hypot(back_y - y) < 0.01);
        }
        assert_eq!(solution.sky_to_pixel(moved(scene.center, 120.0, 0.0)), None);
    }
}

#[test]
fn lost_stars_false_stars_and_scrambled_brightness_are_survived_together() {
    for seed in 900..920 {
        let usual = Scene::random(seed, 2.5);
        let scene = Scene { missing_share: 0.4, false_stars: 40, noise_magnitudes: 1.5, ..usual };
        scene.assert_solves(&scene.hints());
    }
}

#[test]
fn a_frame_half_hidden_by_cloud_solves() {
    for seed in 1000..1010 {
        let scene = Scene::random(seed, 2.5);
        let mut stars = scene.stars();
        stars.retain(|star| star.x < scene.width as f64 / 2.0);
        let solution = solver::solve(&stars, scene.width, scene.height, &scene.hints(), &crate::never);
        scene.assert_is(&solution.unwrap());
    }
}

#[test]
fn the_same_frame_always_gets_the_same_answer() {
    let scene = Scene::random(1100, 8.0);
    let hints = Hints { position: None, ..scene.hints() };
    let first = scene.assert_solves(&hints);
    assert!((0..5).all(|_| scene.solve(&hints).as_ref() == Ok(&first)));
}
