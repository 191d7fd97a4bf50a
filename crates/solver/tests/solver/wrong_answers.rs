//! Frames that must not solve, and the reasons given.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use solver::{Hints, Star, Unsolved, solve};

use crate::scene::Scene;
use crate::{at, moved, never};

#[test]
fn a_hint_in_the_wrong_part_of_the_sky_gives_no_solution() {
    for (seed, width_degrees) in (0..).zip([1.5, 4.0]) {
        let scene = Scene::random(seed, width_degrees);
        let position = Some(moved(scene.center, 150.0, 40.0));
        assert_eq!(scene.solve(&Hints { position, ..scene.hints() }), Err(Unsolved::NoMatch));
    }
}

#[test]
fn stars_from_no_sky_match_nowhere_in_the_whole_sky() {
    let scene = Scene { missing_share: 1.0, ..Scene::random(10, 12.0) };
    assert_eq!(scene.solve(&Hints { position: None, ..scene.hints() }), Err(Unsolved::NoMatch));
}

#[test]
fn a_made_up_cluster_is_not_taken_for_a_real_one() {
    let mut rng = SmallRng::seed_from_u64(20);
    let mut near_middle = || 500.0 + rng.random_range(-1.0..1f64).powi(3) * 300.0;
    let stars: Vec<_> = (0..200).map(|_| Star { x: near_middle(), y: near_middle(), flux: 1.0 }).collect();
    let double_cluster =
        Hints { position: Some(at(35.0, 57.14)), radius_degrees: Some(0.5), scale: Some(6.0) };
    assert_eq!(solve(&stars, 1000, 1000, &double_cluster, &never), Err(Unsolved::NoMatch));
}

#[test]
fn five_stars_are_too_few() {
    let scene = Scene::random(30, 2.0);
    let outcome = solve(&scene.stars()[..5], scene.width, scene.height, &scene.hints(), &never);
    assert_eq!(outcome, Err(Unsolved::TooFewStars { found: 5 }));
}

#[test]
fn a_field_too_narrow_for_the_catalogue_says_so_and_names_the_remedy() {
    let scene = Scene { center: at(190.0, 27.0), ..Scene::random(40, 0.15) };
    let reason = scene.solve(&scene.hints()).unwrap_err();
    assert!(matches!(reason, Unsolved::FieldTooNarrow { .. }), "{reason:?}");
    assert!(reason.to_string().contains("0.15° × 0.10°") && reason.to_string().contains("ASTAP"), "{reason}");
}

#[test]
fn with_no_hint_at_all_the_scale_is_asked_for() {
    assert_eq!(Scene::random(50, 2.0).solve(&Hints::default()), Err(Unsolved::ScaleUnknown));
}

#[test]
fn the_search_ends_as_soon_as_it_is_told_to() {
    let scene = Scene { missing_share: 1.0, ..Scene::random(60, 1.0) };
    let asked = AtomicUsize::new(0);
    let should_stop = || asked.fetch_add(1, Relaxed) >= 500;
    let hints = Hints { position: None, ..scene.hints() };
    assert_eq!(
        solve(&scene.stars(), scene.width, scene.height, &hints, &should_stop),
        Err(Unsolved::Deadline)
    );
    assert!(asked.into_inner() < 600);
}
