use jiff::civil::date;
use jiff::{SignedDuration, Timestamp};
use sky::{J2000, Night, Sky, Twilight, Visibility, night_of};

use crate::{assert_near, seconds_apart, site, utc};

const SECOND: SignedDuration = SignedDuration::from_secs(1);

#[test]
fn a_dawn_after_noon_in_greenwich_belongs_to_the_night_before() {
    let california = site(37.0, -119.0);
    let night = Night::current_or_next(california, utc("2026-12-21T12:30Z"));
    assert_eq!(night.date, date(2026, 12, 20));
    assert!(seconds_apart(night.dawn.unwrap(), utc("2026-12-21T13:33Z")) < 90.0);
    assert_eq!(night_of(california, night.dawn.unwrap()), date(2026, 12, 20));
}

#[test]
fn midsummer_at_55_north_has_a_sunset_but_no_darkness() {
    let north = site(55.0, 0.0);
    let night = Night::current_or_next(north, utc("2026-06-21T18:00Z"));
    assert!(night.sunset.is_some() && night.sunrise.is_some());
    assert_eq!((night.dusk, night.dawn, night.dark_hours()), (None, None, 0.0));
    let midnight = Sky::at(north, night.midnight);
    assert_near(midnight.horizontal(midnight.sun()).altitude_degrees, -11.6, 0.05);
}

#[test]
fn the_date_changes_at_noon_by_the_sun() {
    // In early November the Sun runs 16 minutes ahead of the clock.
    let greenwich = site(51.5, 0.0);
    assert_eq!(night_of(greenwich, utc("2026-11-03T11:43Z")), date(2026, 11, 2));
    assert_eq!(night_of(greenwich, utc("2026-11-03T11:44Z")), date(2026, 11, 3));
}

#[test]
fn sunrise_moves_on_to_the_next_night() {
    let sydney = site(-33.9, 151.2);
    let night = Night::current_or_next(sydney, utc("2026-03-10T12:00Z"));
    let sunrise = night.sunrise.unwrap();
    assert_eq!(Night::current_or_next(sydney, sunrise - SECOND), night);
    assert_eq!(Night::current_or_next(sydney, sunrise).date, date(2026, 3, 11));
}

#[test]
fn under_the_midnight_sun_the_next_night_is_the_coming_midnight() {
    let night = Night::current_or_next(site(78.2, 15.6), utc("2026-06-21T03:00Z"));
    assert_eq!((night.date, night.sunset, night.sunrise), (date(2026, 6, 21), None, None));
}

#[test]
fn a_winter_night_at_the_pole_is_dark_from_noon_to_noon() {
    let overhead = J2000::new(0.0, -80.0).unwrap();
    let visibility = Visibility::of(overhead, site(-90.0, 0.0), utc("2026-06-21T09:00Z"));
    let night = &visibility.night;
    assert_eq!((night.date, night.dusk, night.dawn), (date(2026, 6, 20), None, None));
    assert_near(night.dark_hours(), 24.0, 0.01);
    assert_near(visibility.hours_above_30_in_darkness, night.dark_hours(), 1e-9);
}

#[test]
fn an_evening_passes_through_each_twilight_in_turn() {
    let minutes = (0..600).map(|minute| utc("2026-10-01T13:00Z") + SignedDuration::from_mins(minute));
    let mut stages: Vec<Twilight> = minutes.map(|time| Sky::at(site(48.0, 11.0), time).twilight()).collect();
    stages.dedup();
    let names: Vec<_> = stages.iter().map(|stage| stage.name()).collect();
    assert_eq!(names, ["day", "civil", "nautical", "astronomical", "dark"]);
    assert_eq!(serde_json::json!(stages), serde_json::json!(names));
}

#[test]
fn the_first_and_last_timestamps_have_a_night() {
    for (time, longitude) in
        [Timestamp::MIN, Timestamp::MAX].into_iter().flat_map(|t| [(t, -180.0), (t, 180.0)])
    {
        let visibility = Visibility::of(J2000::new(0.0, 90.0).unwrap(), site(45.0, longitude), time);
        assert_eq!(visibility.night.date.year().abs(), 9999);
        assert!(visibility.moon_distance_degrees.is_finite());
    }
}
