use serde_json::{from_value, json, to_value};
use sky::{Horizon, Local, Site, Sky};

use crate::{assert_near, site, utc};

#[test]
fn longitude_is_positive_to_the_east() {
    let sidereal_time =
        |longitude| Sky::at(site(47.6, longitude), utc("2026-10-01T00:00Z")).sidereal_time_hours();
    assert_near(sidereal_time(-122.337), 16.493_85, 2e-5);
    assert_near(sidereal_time(122.337), 8.805_45, 2e-5);
    assert!(Site::new(47.6, 237.663, 0.0).unwrap_err().to_string().contains("west negative"));
}

#[test]
fn a_site_is_checked_as_it_is_read() {
    let seattle = site(47.6, -122.3);
    assert_eq!(from_value::<Site>(json!({"latitude": 47.6, "longitude": -122.3})).unwrap(), seattle);
    assert_eq!(from_value::<Site>(to_value(seattle).unwrap()).unwrap(), seattle);
    for bad in [
        json!({"latitude": 91, "longitude": 0}),
        json!({"latitude": 0}),
        json!({"latitude": 0, "longitude": 0, "elevation": 5}),
        json!({"latitude": 0, "longitude": 0, "elevation_m": 1e5}),
    ] {
        assert!(from_value::<Site>(bad.clone()).is_err(), "{bad}");
    }
}

#[test]
fn a_local_position_is_checked_as_it_is_read() {
    let parked = Local::new(-6.0, 90.0).unwrap();
    assert_eq!(from_value::<Local>(to_value(parked).unwrap()).unwrap(), parked);
    assert!(from_value::<Local>(json!({"hour_angle_hours": 90, "dec_degrees": 0})).is_err());
    assert!(from_value::<Local>(json!({"hour_angle_hours": 0, "dec_degrees": 91})).is_err());
}

#[test]
fn a_declination_past_the_pole_comes_down_the_other_side() {
    assert_eq!(Ok(Local::wrapping(1.0, 100.0)), Local::new(-11.0, 80.0));
    assert_eq!(Ok(Local::wrapping(-1.0, -100.0)), Local::new(11.0, -80.0));
    assert_eq!(Ok(Local::wrapping(37.0, 350.0)), Local::new(-11.0, -10.0));
}

#[test]
fn a_position_computed_from_nan_is_never_above_the_horizon() {
    for latitude in [-89.0, 0.0, 52.0] {
        for lost in [Local::wrapping(f64::NAN, 0.0), Local::wrapping(0.0, f64::INFINITY)] {
            assert!(lost.horizontal(site(latitude, 0.0)).altitude_degrees < 0.0);
        }
    }
}

#[test]
fn the_horizon_is_interpolated_through_north_whatever_the_order() {
    let horizon = Horizon::new(vec![(180.0, 5.0), (350.0, 10.0), (10.0, 30.0)]).unwrap();
    for (azimuth, altitude) in [(0.0, 20.0), (360.0, 20.0), (-5.0, 15.0), (10.0, 30.0), (95.0, 17.5)] {
        assert_eq!(horizon.altitude_at(azimuth), Some(altitude), "{azimuth}");
    }
    assert_eq!(horizon.altitude_at(f64::NAN), Some(30.0));
}

#[test]
fn no_points_are_no_horizon_and_one_point_is_a_level_one() {
    assert_eq!(Horizon::default().altitude_at(10.0), None);
    assert_eq!(Horizon::new(vec![(360.0, 25.0)]).unwrap().altitude_at(0.0), Some(25.0));
}

#[test]
fn two_points_at_one_azimuth_are_the_edge_of_a_wall() {
    let wall = Horizon::new(vec![(0.0, 10.0), (90.0, 10.0), (90.0, 50.0), (360.0, 50.0)]).unwrap();
    for (azimuth, altitude) in [(0.0, 10.0), (89.9, 10.0), (90.0, 50.0), (359.9, 50.0)] {
        assert_eq!(wall.altitude_at(azimuth), Some(altitude), "{azimuth}");
    }
}

#[test]
fn a_horizon_is_checked_as_it_is_read() {
    let points = json!([[0.0, 10.0], [90.0, 20.0]]);
    assert_eq!(to_value(from_value::<Horizon>(points.clone()).unwrap()).unwrap(), points);
    for bad in [json!([[361, 10]]), json!([[0, 91]]), json!([[0]]), json!([[0, 1, 2]])] {
        assert!(from_value::<Horizon>(bad.clone()).is_err(), "{bad}");
    }
}
