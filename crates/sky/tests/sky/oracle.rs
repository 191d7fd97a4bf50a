//! Our answers against astropy's, as written by `scripts/sky_oracle.py`.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Deserialize;
use sky::{J2000, OfDate, Site, Sky, Visibility};

use crate::seconds_apart;

#[derive(Debug, Deserialize)]
struct Case {
    site: Site,
    utc: Timestamp,
    ra_hours: f64,
    dec_degrees: f64,
    apparent_ra_hours: f64,
    apparent_dec_degrees: f64,
    altitude: f64,
    azimuth: f64,
    sun_altitude: f64,
    transit_altitude: f64,
    moon_distance: f64,
    moon_illumination: f64,
    night: Date,
    midnight: Timestamp,
    transit: Timestamp,
    sunset: Option<Timestamp>,
    sunrise: Option<Timestamp>,
    dusk: Option<Timestamp>,
    dawn: Option<Timestamp>,
    dark_hours: f64,
    hours_above_30: f64,
}

#[derive(Clone, Copy)]
struct Difference {
    quantity: &'static str,
    size: f64,
    limit: f64,
}

fn differences(case: &Case) -> Vec<Difference> {
    let target = J2000::new(case.ra_hours, case.dec_degrees).unwrap();
    let apparent = OfDate::new(case.apparent_ra_hours, case.apparent_dec_degrees).unwrap();
    let sky = Sky::at(case.site, case.utc);
    let ours = Visibility::of(target, case.site, case.utc);
    let night = &ours.night;
    assert_eq!(night.date, case.night, "{case:?}");

    // Measured along the sky, because azimuth loses its meaning at the zenith.
    let azimuth = (ours.now.azimuth_degrees - case.azimuth + 180.0).rem_euclid(360.0) - 180.0;
    let event = |ours: Option<Timestamp>, theirs: Option<Timestamp>| match (ours, theirs) {
        (Some(ours), Some(theirs)) => seconds_apart(ours, theirs),
        (None, None) => 0.0,
        _ => f64::INFINITY,
    };
    [
        ("position of date (″)", sky.of_date(target).separation_degrees(apparent) * 3_600.0, 2.0),
        ("altitude (°)", ours.now.altitude_degrees - case.altitude, 0.01),
        ("azimuth (°)", azimuth * case.altitude.to_radians().cos(), 0.01),
        ("altitude of the Sun (°)", sky.horizontal(sky.sun()).altitude_degrees - case.sun_altitude, 0.01),
        ("transit (s)", seconds_apart(ours.transit, case.transit), 30.0),
        ("altitude at transit (°)", ours.transit_altitude_degrees - case.transit_altitude, 0.01),
        ("solar midnight (s)", seconds_apart(night.midnight, case.midnight), 5.0),
        ("sunset (s)", event(night.sunset, case.sunset), 60.0),
        ("sunrise (s)", event(night.sunrise, case.sunrise), 60.0),
        ("dusk (s)", event(night.dusk, case.dusk), 60.0),
        ("dawn (s)", event(night.dawn, case.dawn), 60.0),
        ("darkness (s)", (night.dark_hours() - case.dark_hours) * 3_600.0, 120.0),
        (
            "above 30° in darkness (s)",
            (ours.hours_above_30_in_darkness - case.hours_above_30) * 3_600.0,
            120.0,
        ),
        ("distance from the Moon (°)", ours.moon_distance_degrees - case.moon_distance, 0.05),
        ("illumination of the Moon", ours.moon_illumination - case.moon_illumination, 0.001),
    ]
    .map(|(quantity, size, limit)| Difference { quantity, size: size.abs(), limit })
    .into()
}

fn assert_agreement(lines: &str) {
    let cases: Vec<Case> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let table: Vec<_> = cases.iter().map(differences).collect();
    println!("The worst of {} cases:", cases.len());
    let mut failures = Vec::new();
    for column in 0..table.first().expect("the oracle has no cases").len() {
        let by_case = table.iter().map(|row| row[column]).zip(&cases);
        let (worst, case) = by_case.max_by(|a, b| a.0.size.total_cmp(&b.0.size)).unwrap();
        println!("{:<28} {:>9.5}   limit {}", worst.quantity, worst.size, worst.limit);
        if !(0.0..=worst.limit).contains(&worst.size) {
            failures.push((worst.quantity, case));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn two_hundred_random_cases_agree_with_astropy() {
    assert_agreement(include_str!("astropy.jsonl"));
}

#[test]
#[ignore = "needs SKY_ORACLE, the absolute path of a file from scripts/sky_oracle.py"]
fn fresh_random_cases_agree_with_astropy() {
    let path = std::env::var("SKY_ORACLE").expect("SKY_ORACLE is not set");
    assert_agreement(&std::fs::read_to_string(path).unwrap());
}
