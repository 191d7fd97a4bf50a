//! Nothing that a caller passes may cause a panic or a solution out of nothing.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use solver::{Hints, Star, Unsolved, solve};

use crate::scene::Scene;
use crate::{at, never};

const ODD_NUMBERS: [f64; 8] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -1.0, 0.0, 1e-300, 1e300, f64::MAX];

/// Stands in for a deadline, the same on any machine.
fn after(questions: usize) -> impl Fn() -> bool + Sync {
    let asked = AtomicUsize::new(0);
    move || asked.fetch_add(1, Relaxed) >= questions
}

#[test]
fn stars_that_are_nowhere_or_listed_twice_are_ignored() {
    let scene = Scene::random(1, 2.0);
    let mut stars = scene.stars().repeat(3);
    for odd in ODD_NUMBERS {
        stars.extend([Star { x: odd, y: odd, flux: 1.0 }, Star { x: 9.0, y: 9.0, flux: odd }]);
    }
    scene.assert_is(&solve(&stars, scene.width, scene.height, &scene.hints(), &never).unwrap());
}

#[test]
fn one_star_listed_many_times_is_one_star() {
    let stars = [Star { x: 5.0, y: 5.0, flux: 1.0 }; 50];
    let hints = Scene::random(2, 2.0).hints();
    assert_eq!(solve(&stars, 100, 100, &hints, &never), Err(Unsolved::TooFewStars { found: 1 }));
}

#[test]
fn stars_on_a_line_or_a_grid_match_nothing() {
    let hints = Hints { position: Some(at(300.0, 35.0)), radius_degrees: Some(1.0), scale: Some(5.0) };
    for columns in [1, 12] {
        let place =
            |index: u32| (f64::from(index % columns) * 80.0, f64::from(index / columns * columns) * 6.5);
        let stars: Vec<_> = (0..144).map(place).map(|(x, y)| Star { x, y, flux: 1.0 }).collect();
        assert!(solve(&stars, 1000, 1000, &hints, &after(2000)).is_err());
    }
}

#[test]
fn a_frame_of_an_absurd_size_is_not_solved() {
    let scene = Scene::random(3, 2.0);
    for (width, height) in
        [(0, 0), (0, 900), (1, 1), (1, usize::MAX), (usize::MAX, 900), (usize::MAX, usize::MAX)]
    {
        assert!(solve(&scene.stars(), width, height, &scene.hints(), &after(2000)).is_err());
    }
    let strip: Vec<_> =
        (0..50).map(|index| Star { x: f64::from(index * index) * 400.0, y: 0.0, flux: 1.0 }).collect();
    assert!(solve(&strip, 1_000_000, 1, &scene.hints(), &after(2000)).is_err());
}

#[test]
fn an_absurd_radius_or_scale_does_not_spoil_a_good_position() {
    let scene = Scene::random(4, 3.0);
    for odd in ODD_NUMBERS {
        scene.assert_solves(&Hints { radius_degrees: Some(odd), ..scene.hints() });
        scene.assert_solves(&Hints { scale: Some(odd), ..scene.hints() });
    }
}
