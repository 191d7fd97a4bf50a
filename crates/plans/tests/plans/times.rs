//! Times of night, resolved to instants.

use jiff::tz::{TimeZone, offset};
use plans::TimeOfNight;
use sky::{Night, Site};

fn resolve(time: &str, site: (f64, f64), zone: &TimeZone, now: &str) -> Option<String> {
    let night = Night::current_or_next(Site::new(site.0, site.1, 0.0).unwrap(), now.parse().unwrap());
    time.parse::<TimeOfNight>().unwrap().on(&night, zone).map(|instant| instant.to_string())
}

#[test]
fn a_clock_time_is_the_same_instant_whenever_in_the_night_it_is_asked_for() {
    let zone = TimeZone::fixed(offset(-8));
    for now in ["2026-12-21T04:00:00Z", "2026-12-21T04:30:00Z", "2026-12-21T12:30:00Z"] {
        assert_eq!(resolve("22:00", (37.0, -119.0), &zone, now).unwrap(), "2026-12-21T06:00:00Z");
        assert_eq!(resolve("03:00", (37.0, -119.0), &zone, now).unwrap(), "2026-12-21T11:00:00Z");
    }
}

#[test]
fn the_night_does_not_turn_over_at_the_clocks_noon() {
    let on_utc = |time| resolve(time, (37.0, -119.0), &TimeZone::UTC, "2026-12-21T04:00:00Z").unwrap();
    assert_eq!(on_utc("13:00"), "2026-12-21T13:00:00Z");
    assert!(on_utc("dawn").starts_with("2026-12-21T13:3"));
}

#[test]
fn a_time_after_the_clocks_change_follows_them() {
    let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
    assert_eq!(
        resolve("04:00", (48.0, 11.0), &zone, "2027-03-27T20:00:00Z").unwrap(),
        "2027-03-28T02:00:00Z"
    );
}

#[test]
fn a_night_with_no_darkness_has_no_dusk() {
    assert_eq!(resolve("dusk", (55.0, 0.0), &TimeZone::UTC, "2027-06-21T20:00:00Z"), None);
}
