//! A few random nights. CI runs hundreds more, and sabotages the rig to see that the judge can fail.

#[test]
fn hostile_nights_keep_every_rule_and_take_frames() {
    let report = trials::simulate(6, 0).unwrap();
    assert_eq!(report.traces, []);
    assert!(report.faults > 10 && report.frames > 200 && report.open_shutter_fraction > 0.2, "{report:?}");
}

#[test]
fn a_night_repeats_exactly_from_its_seed() {
    let trace = trials::trace(3, false).unwrap();
    assert!(trace.len() > 100);
    assert_eq!(trace, trials::trace(3, false).unwrap());
}
