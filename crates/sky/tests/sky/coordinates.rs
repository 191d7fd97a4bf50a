use sky::{J2000, Sky, parse_sexagesimal};

use crate::{assert_near, site, utc};

fn refusal(ra: &str, dec: &str) -> String {
    J2000::parse(ra, dec).unwrap_err().to_string()
}

#[test]
fn a_catalogue_position_is_nineteen_arcminutes_from_the_apparent_one() {
    let sky = Sky::at(site(48.0, 11.0), utc("2026-10-01T00:00Z"));
    let andromeda = J2000::new(10.6847 / 15.0, 41.2690).unwrap();
    let apparent = sky.of_date(andromeda);
    assert_near(apparent.ra_hours(), 0.737_291, 3e-6);
    assert_near(apparent.dec_degrees(), 41.418_14, 3e-5);
    let mistaken = J2000::new(apparent.ra_hours(), apparent.dec_degrees()).unwrap();
    assert_near(andromeda.separation_degrees(mistaken) * 60.0, 19.1, 0.05);
}

#[test]
fn precession_carries_right_ascension_through_zero() {
    let sky = Sky::at(site(48.0, 11.0), utc("2026-10-01T00:00Z"));
    let apparent = sky.of_date(J2000::new(359.9 / 15.0, 0.0).unwrap());
    assert_near(apparent.ra_hours(), 0.016_664, 3e-6);
    assert_near(apparent.dec_degrees(), 0.152_05, 3e-5);
}

#[test]
fn a_declination_just_south_of_the_equator_keeps_its_sign() {
    for south in ["-00:30:00", "−00° 30′", "–0 30", "- 0 30 0", "-.5"] {
        assert_eq!(J2000::parse("0", south).unwrap().dec_degrees(), -0.5, "{south}");
    }
    assert_near(parse_sexagesimal("-01:00:30").unwrap(), -1.008_333, 1e-6);
    assert!(J2000::new(0.0, -0.5).unwrap().to_string().ends_with("Dec -00° 30′ 00″"));
}

#[test]
fn coordinates_are_read_as_people_type_them() {
    let whirlpool = J2000::new(13.497_972_2, 47.195_277_8).unwrap();
    for (ra, dec) in [
        ("13:29:52.7", "+47:11:43"),
        (" 13 29 52.7 ", "47 11 43"),
        ("13h29m52.7s", "+47° 11′ 43″"),
        ("13H 29M 52.7S", "47d11m43s"),
        ("13ʰ 29ᵐ 52.7ˢ", "47º11’43”"),
        ("13h 29' 52.7\"", "47°11'43''"),
        ("13:29.87833", "47° 11.71667'"),
        ("13.4979722 hours", "47.1952778 deg"),
    ] {
        assert!(J2000::parse(ra, dec).unwrap().separation_degrees(whirlpool) < 1e-5, "{ra} {dec}");
    }
}

#[test]
fn text_that_is_not_one_finite_number_is_refused() {
    let junk = ["", " ", "-", ".", "NaN", "inf", "-infinity", "1e999", "twelve", "0x10", "5,5", "--5", "+-5"];
    let fields =
        ["12:60", "12:30:60", "12:-30", "12::30", "12:", ":30", "1:2:3:4", "13.5 47.2", "1.2.3", "1:2e1"];
    for text in junk.into_iter().chain(fields) {
        assert_eq!(parse_sexagesimal(text), None, "{text}");
        assert!(refusal(text, "0").starts_with("ra_hours is"), "{text}");
        assert!(refusal("0", text).starts_with("dec_degrees is"), "{text}");
    }
}

#[test]
fn a_unit_in_the_wrong_place_is_refused() {
    for (ra, dec) in [("10.68°", "41"), ("10d41m", "41"), ("1", "13h"), ("13h52s", "0"), ("30m", "0")] {
        assert!(J2000::parse(ra, dec).is_err(), "{ra} {dec}");
    }
}

#[test]
fn device_numbers_may_have_exponents_or_semicolons() {
    for (text, value) in [("\n 1.5e-3 \n", 0.0015), ("-2E2", -200.0), ("12;30;00", 12.5), ("237:45", 237.75)]
    {
        assert_eq!(parse_sexagesimal(text), Some(value), "{text}");
    }
}

#[test]
fn degrees_given_as_hours_are_refused_with_the_cure() {
    assert_eq!(
        refusal("202.47", "47"),
        "ra_hours is 202.47, but it must be in hours from 0 to 24 (if you have degrees, divide by 15)"
    );
}

#[test]
fn only_finite_values_in_range_make_a_position() {
    for (ra, dec) in
        [(f64::NAN, 0.0), (0.0, f64::NAN), (f64::INFINITY, 0.0), (-0.1, 0.0), (24.1, 0.0), (0.0, 90.1)]
    {
        assert!(J2000::new(ra, dec).is_err(), "{ra} {dec}");
    }
    assert_eq!(J2000::new(24.0, -90.0), J2000::new(0.0, -90.0));
}

#[test]
fn a_refusal_echoes_only_a_short_printable_part_of_the_input() {
    let message = refusal("0", &format!("a\n\u{202e}{}", "é".repeat(10_000)));
    assert!(message.starts_with(&format!("dec_degrees is \"a??{}…\", but", "é".repeat(37))), "{message}");
    assert!(refusal("1e300", "0").starts_with("ra_hours is 1e300, but"));
}

#[test]
fn rounding_for_display_carries_into_minutes_and_hours() {
    let shown = |ra, dec| J2000::parse(ra, dec).unwrap().to_string();
    assert_eq!(shown("13:29:52.7", "47:11:43"), "RA 13h 29m 52.7s, Dec +47° 11′ 43″");
    assert_eq!(shown("5:59:59.96", "-9:59:59.6"), "RA 06h 00m 00.0s, Dec -10° 00′ 00″");
    assert_eq!(shown("23:59:59.96", "-0:00:00.4"), "RA 00h 00m 00.0s, Dec +00° 00′ 00″");
}
