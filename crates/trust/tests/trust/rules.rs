//! Reading and matching the owner's rules.

use sky::{Horizontal, J2000};
use trust::{Deed, DeedTime, Equipment, Rule, Rules};

#[test]
fn a_rule_applies_when_its_action_and_all_its_conditions_do() {
    let slew = Deed {
        action: "slew_to_target",
        devices: vec![Equipment::Mount],
        filter: None,
        position: J2000::new(23.5, -10.0).ok(),
        place: Some(Horizontal { altitude_degrees: 25.0, azimuth_degrees: 350.0 }),
        clock: DeedTime::Now(Some(jiff::civil::time(1, 30, 0, 0))),
    };
    let forbids = |text: &str| {
        let rules =
            Rules { never_allowed: vec![Rule::try_from(text.to_owned()).unwrap()], ..Rules::default() };
        rules.forbidding(std::slice::from_ref(&slew)).is_some()
    };
    for text in [
        "any",
        " Slew_To_Target  altitude 0 .. 30 ",
        "any azimuth 340..20 ra 23..1",
        "any dec -20..-5 device MOUNT",
        "any time 22:00..06:00",
    ] {
        assert!(forbids(text), "{text}");
    }
    for text in [
        "park",
        "any device camera",
        "any azimuth 20..340",
        "any altitude 0..30 dec 0..90",
        "any time 06:00..22:00",
        "any filter L",
    ] {
        assert!(!forbids(text), "{text}");
    }
}

#[test]
fn a_rule_that_does_not_parse_or_could_never_apply_is_refused_with_the_reason() {
    let cases = [
        ("", "empty"),
        ("slew", "must begin with any"),
        ("any above 30", "\"above\" is not a condition"),
        ("any altitude 30", "needs a range within -90..90"),
        ("any altitude 30..10", "needs a range"),
        ("any ra 0..360", "within 0..24"),
        ("any dec NaN..5", "needs a range"),
        ("any time 10pm..6am", "such as 22:00..06:00"),
        ("any device dome", "a device is one of"),
        ("park altitude 0..30", "only slew_to_target has a position"),
        ("any altitude 0..30 filter Ha", "could never apply"),
        ("unpark device roof", "unpark does not use the roof"),
        ("any device camera filter Ha", "set_filter does not use the camera"),
        ("set_filter filter Halpha", "the wheel has only L, Ha"),
        ("set_filter filter Ha time 22:00..23:00", "must be the last"),
    ];
    for (text, words) in cases {
        let flaw = |rule: Rule| rule.flaw(Some(&["L".into(), "Ha".into()]), true).unwrap();
        let error = Rule::try_from(text.to_owned()).map_or_else(|error| error, flaw);
        assert!(error.contains(words), "{error}");
    }
}
