use std::time::Duration;

use jiff::Timestamp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sky::{J2000, Local, Night, Site, Sky, Visibility, find_target, night_of, parse_sexagesimal};

const ARCSECOND: f64 = 1.0 / 3_600.0;

fn sites() -> impl Strategy<Value = Site> {
    let latitudes = prop_oneof![8 => -90.0..=90.0, 1 => Just(90.0), 1 => Just(-90.0)];
    (latitudes, -180.0..=180.0).prop_map(|(latitude, longitude)| crate::site(latitude, longitude))
}

fn positions() -> impl Strategy<Value = J2000> {
    let declinations = prop_oneof![8 => -90.0..=90.0, 1 => Just(90.0), 1 => Just(-90.0)];
    (0.0..=24.0, declinations).prop_map(|(ra, dec)| J2000::new(ra, dec).unwrap())
}

fn this_century() -> impl Strategy<Value = Timestamp> {
    (946_684_800..4_102_444_800_i64).prop_map(|seconds| Timestamp::from_second(seconds).unwrap())
}

fn any_time() -> impl Strategy<Value = Timestamp> {
    (Timestamp::MIN.as_second()..=Timestamp::MAX.as_second()).prop_map(|s| Timestamp::from_second(s).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_position_survives_the_trip_through_every_frame(site in sites(), time in any_time(), start in positions()) {
        let sky = Sky::at(site, time);
        let horizontal = sky.horizontal(sky.of_date(start));
        let end = sky.j2000(sky.equatorial(horizontal.local(site)));
        prop_assert!(start.separation_degrees(end) < 1e-6 * ARCSECOND);
    }

    #[test]
    fn a_displayed_position_reads_back(position in positions()) {
        let shown = position.to_string();
        let (ra, dec) = shown.strip_prefix("RA ").unwrap().split_once(", Dec ").unwrap();
        prop_assert!(J2000::parse(ra, dec).unwrap().separation_degrees(position) < ARCSECOND);
    }

    #[test]
    fn whatever_is_parsed_is_finite(text in "[-+−]?[0-9.eE:; ]{0,12}|\\PC{0,12}") {
        prop_assert!(parse_sexagesimal(&text).is_none_or(f64::is_finite));
    }

    #[test]
    fn wrapping_gives_a_valid_position(hour_angle in any::<f64>(), dec in any::<f64>()) {
        let wrapped = Local::wrapping(hour_angle, dec);
        prop_assert!(wrapped.hour_angle_hours().abs() <= 12.0 && wrapped.dec_degrees().abs() <= 90.0);
    }

    #[test]
    fn a_tracked_point_goes_where_the_sky_takes_it(
        site in sites(), time in this_century(), position in positions(), seconds in 0..86_400_u64,
    ) {
        let wait = Duration::from_secs(seconds);
        let [now, later] = [time, time + wait].map(|time| Sky::at(site, time));
        let tracked = now.of_date(position);
        prop_assert!(now.local(tracked).after(wait).separation_degrees(later.local(tracked)) < 0.5 * ARCSECOND);
    }

    #[test]
    fn an_answer_does_not_depend_on_what_was_asked_before(site in sites(), time in this_century(), hours in 1..200_u64) {
        let sun = move |time| Sky::at(site, time).sun();
        let on_a_fresh_thread = std::thread::spawn(move || sun(time)).join().unwrap();
        sun(time - Duration::from_hours(hours));
        prop_assert_eq!(sun(time), on_a_fresh_thread);
    }

    #[test]
    fn a_night_names_its_own_midnight_and_is_not_over(site in sites(), time in this_century()) {
        let night = Night::current_or_next(site, time);
        prop_assert_eq!(night_of(site, night.midnight), night.date);
        prop_assert!(crate::seconds_apart(night.midnight, time) < 24.1 * 3_600.0);
        prop_assert!(night.sunrise.is_none_or(|sunrise| sunrise > time || sunrise < night.midnight));
    }

    #[test]
    fn visibility_is_in_range_at_any_date(site in sites(), time in any_time(), target in positions()) {
        let seen = Visibility::of(target, site, time);
        prop_assert!((0.0..360.0).contains(&seen.now.azimuth_degrees));
        prop_assert!(seen.now.altitude_degrees <= seen.transit_altitude_degrees + ARCSECOND);
        prop_assert!((0.0..=seen.night.dark_hours() + 1e-9).contains(&seen.hours_above_30_in_darkness));
        prop_assert!((0.0..=180.0).contains(&seen.moon_distance_degrees));
        prop_assert!((0.0..=1.0).contains(&seen.moon_illumination));
    }

    #[test]
    fn every_near_match_resolves(name in "(M|NGC|Sh2-|ic )?[0-9]{1,5}|[a-z]{4}|(the |alpha )?\\PC{0,20}") {
        let near_matches = find_target(&name).err().map(|unknown| unknown.near_matches).unwrap_or_default();
        prop_assert!(near_matches.len() <= 5);
        prop_assert!(near_matches.iter().all(|near| find_target(near).is_ok()), "{near_matches:?}");
    }
}
