#![cfg(test)]

use catalog::{Star, stars_within};
use sky::J2000;

fn at(ra_degrees: f64, dec_degrees: f64) -> J2000 {
    J2000::new(ra_degrees / 15.0, dec_degrees).unwrap()
}

fn degrees_from(center: J2000, star: &Star) -> f64 {
    center.separation_degrees(at(star.ra_degrees, star.dec_degrees))
}

#[test]
fn the_whole_sky_holds_every_star_with_sirius_first() {
    let mut stars = stars_within(at(0.0, 0.0), f64::INFINITY);
    assert!(degrees_from(at(101.287, -16.716), &stars.next().unwrap()) < 0.02);
    assert_eq!(stars.count() + 1, 2_557_501);
}

#[test]
fn a_fast_star_is_where_its_proper_motion_has_taken_it() {
    // Arcturus moves 1.093″ west and 2.000″ south a year from its place in 2000.
    let (ra, dec) = (213.915_300, 19.182_409_f64);
    let expected = at(ra - 26.0 * 1.093 / 3600.0 / dec.to_radians().cos(), dec - 26.0 * 2.0 / 3600.0);
    let star = stars_within(expected, 0.1).next().unwrap();
    assert!(degrees_from(expected, &star) * 3600.0 < 0.3, "{star:?}");
    assert!(star.magnitude.abs() < 0.3, "{star:?}");
}

#[test]
fn a_circle_holds_exactly_its_stars_at_the_poles_and_across_ra_zero() {
    let places = [(0.0, 90.0), (77.0, -90.0), (200.0, 88.7), (10.0, -87.9), (0.1, 20.0), (359.8, -63.0)];
    for (ra, dec) in places {
        let center = at(ra, dec);
        // Wide enough to hold a pole, this circle takes in whole bands and so skips no cell.
        let bands: Vec<_> = stars_within(at(0.0, 90f64.copysign(dec)), 93.0 - dec.abs())
            .filter(|star| (star.dec_degrees - dec).abs() < 2.5)
            .collect();
        for radius in [0.3, 2.0] {
            let expected = bands.iter().filter(|star| degrees_from(center, star) <= radius).count();
            assert!(expected > 0);
            assert_eq!(stars_within(center, radius).count(), expected, "{center}, {radius}°");
        }
    }
}

#[test]
fn stars_come_brightest_first() {
    let magnitudes: Vec<_> = stars_within(at(300.0, 35.0), 4.0).map(|star| star.magnitude).collect();
    assert!(magnitudes.len() > 1000 && magnitudes.is_sorted());
}

#[test]
fn a_radius_that_is_no_radius_holds_no_stars() {
    for radius in [-1.0, f64::NAN, f64::NEG_INFINITY] {
        assert_eq!(stars_within(at(10.0, 10.0), radius).count(), 0);
    }
}
