use vision::focus::{NoFit, Sample, Side, fit};

use crate::drawing::{Dice, assert_near};

fn true_hfr(position: i32, best: i32) -> f64 {
    2.0f64.hypot(f64::from(position - best) / 50.0)
}

/// Nine points from 4600 to 5400.
fn sweep(best: i32) -> Vec<Sample> {
    (4600..=5400).step_by(100).map(|position| (position, Some(true_hfr(position, best)), 80)).collect()
}

#[test]
fn a_clean_sweep_in_any_order_gives_its_own_curve() {
    let mut samples = sweep(5030);
    samples.swap(0, 5);
    let curve = fit(&samples).unwrap();
    assert_eq!((curve.best_position, curve.points), (5030, 9));
    assert_near(curve.best_hfr, 2.0, 1e-6);
    assert_near(curve.hfr_at(6000), true_hfr(6000, 5030), 1e-6);
    assert!(curve.quality > 0.999);
}

#[test]
fn seeing_moves_the_minimum_by_a_fraction_of_a_step() {
    let mut dice = Dice(11);
    for best in 4850..5150 {
        let mut samples = sweep(best);
        samples
            .iter_mut()
            .for_each(|sample| sample.1 = sample.1.map(|hfr| hfr * (1.0 + 0.03 * dice.normal())));
        assert!(fit(&samples).unwrap().best_position.abs_diff(best) < 25, "{samples:?}");
    }
}

#[test]
fn one_wrong_or_missing_point_anywhere_changes_nothing() {
    for index in 0..9 {
        for factor in [Some(0.3), Some(2.5), Some(0.0), Some(f64::NAN), None] {
            let mut samples = sweep(5030);
            samples[index].1 = factor.map(|factor| factor * true_hfr(samples[index].0, 5030));
            assert_eq!(fit(&samples).map(|curve| curve.best_position), Ok(5030), "{samples:?}");
        }
    }
}

#[test]
fn ends_where_the_stars_have_faded_away_are_dropped() {
    let mut samples = sweep(5030);
    for index in [0, 1, 8] {
        samples[index] = (samples[index].0, Some(1.1), 3);
    }
    assert_eq!(fit(&samples).map(|curve| (curve.best_position, curve.points)), Ok((5030, 6)));
}

#[test]
fn cloud_fails_at_once() {
    let samples = [(1, None, 0), (2, None, 0), (3, Some(6.1), 4), (4, None, 0), (5, None, 0)];
    assert_eq!(fit(&samples), Err(NoFit::TooFewPoints { usable: 1 }));
    assert_eq!(fit(&[(7, Some(2.0), 9); 20]), Err(NoFit::TooFewPoints { usable: 1 }));
}

#[test]
fn one_arm_says_which_way_to_extend() {
    let mut dice = Dice(5);
    for (best, side) in [(3000, Side::Lower), (4600, Side::Lower), (5380, Side::Higher), (5900, Side::Higher)]
    {
        for _ in 0..50 {
            let mut samples = sweep(best);
            samples
                .iter_mut()
                .for_each(|sample| sample.1 = sample.1.map(|hfr| hfr * (1.0 + 0.01 * dice.normal())));
            assert_eq!(fit(&samples), Err(NoFit::OneSided(side)), "{samples:?}");
        }
    }
}

#[test]
fn flat_and_random_sweeps_are_refused() {
    let of =
        |sizes: [f64; 7]| fit(&(0..).zip(sizes).map(|(step, hfr)| (step, Some(hfr), 50)).collect::<Vec<_>>());
    assert_eq!(of([3.0; 7]), Err(NoFit::Flat));
    assert_eq!(of([3.1, 3.05, 3.0, 2.95, 3.0, 3.05, 3.1]), Err(NoFit::Flat));
    assert_eq!(of([3.0, 7.0, 2.0, 8.0, 3.0, 6.0, 2.5]), Err(NoFit::Scattered));
}

#[test]
fn a_huge_sweep_across_the_whole_range_of_positions_still_fits() {
    let sample = |position: i32| (position, Some(2.0f64.hypot(f64::from(position) / 3e8)), usize::MAX);
    let samples: Vec<Sample> = (i32::MIN..=i32::MAX).step_by(40_000).map(sample).collect();
    assert!(fit(&samples).unwrap().best_position.abs() < 1000);
}
