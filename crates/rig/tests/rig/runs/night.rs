//! A whole night.

use serde_json::json;

use super::*;

/// Ten hours and more from the start to dawn, with every target still under the floor.
#[tokio::test(start_paused = true)]
async fn a_night_of_three_targets_and_a_flip_reads_as_reviewed() {
    let mut settings = settings();
    settings.time_zone = Some(jiff::tz::TimeZone::get("America/Denver").unwrap());
    let bench = Bench::imaging(settings, "2027-01-02T00:30:00Z", true).await;
    let named = |name: &str, rows: Value| {
        let position = sky::find_target(name).unwrap().position;
        let sky = sky::Sky::at(bench.rig.settings().site, bench.clock.now().utc);
        assert!(sky.horizontal(sky.of_date(position)).altitude_degrees < 15.0);
        json!({"name": name, "ra_hours": position.ra_hours(), "dec_degrees": position.dec_degrees(), "frames": rows})
    };
    let in_turns = json!([
        with(lights("R", 600.0, 4), json!({"per_turn": 2})),
        with(lights("B", 600.0, 4), json!({"per_turn": 2}))
    ]);
    let targets = [
        named("Rosette Nebula", json!([lights("Ha", 900.0, 22)])),
        with(named("M65", in_turns), json!({"order": "interleaved"})),
        named("M51", json!([lights("L", 600.0, "until_end")])),
    ];
    let commands = json!({
        "name": "Winter night",
        "before": [{"cool_to_celsius": -10}, {"wait_until": "dusk"}, "unpark", "open_cover"],
        "after": ["park", "close_cover", "close_roof", "warm"],
    });
    let began = bench.clock.now();
    bench.start(with(sequence(targets), commands)).await;
    while bench.state() == RunState::Running {
        bench.pass(MINUTE).await;
        let truth = bench.truth();
        assert!(!truth.tracking || truth.altitude_degrees > 15.0, "{truth:?}");
        assert!(truth.pier_side == "east" || truth.hour_angle_hours < 0.25 || truth.parked, "{truth:?}");
    }
    bench.finishes_quietly().await;
    assert!(bench.clock.now().elapsed - began.elapsed > 10 * HOUR);
    let truth = bench.truth();
    assert_eq!((truth.parked, truth.cover, truth.roof, truth.cooler_on), (true, "closed", "closed", false));
    insta::assert_snapshot!(bench.journal_text());
}
