//! The owner's controls for tracking, the roof, the cooler, the panel and the switch.

use rig::{Kind, RunState, Status};
use serde_json::json;
use sim::SimFault;

use crate::bench::{Bench, MINUTE, SECOND};
use crate::runs::{lights, sequence, with};

#[tokio::test(start_paused = true)]
async fn tracking_stops_without_latching_halt_and_starts_again_where_it_stands() {
    let bench = Bench::unparked().await;
    bench.track(-2.0, 40.0).await;
    bench.owner("stop_tracking", json!({})).await;
    bench.pass(MINUTE).await;
    assert!(!bench.truth().tracking && !bench.rig.status().halted);
    assert_eq!(bench.run("start_tracking", json!({})).await, "The mount is tracking.");
    assert_eq!((bench.truth().tracking, bench.truth().slews), (true, 1));
    bench.pass(MINUTE).await;
    assert_eq!(bench.texts(Kind::Alert).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn tracking_that_was_stopped_at_a_limit_does_not_start_again() {
    for (hour_angle, dec, limit) in [(-0.1, 30.0, "meridian limit"), (4.4, 0.0, "altitude floor")] {
        let bench = Bench::unparked().await;
        bench.track(hour_angle, dec).await;
        bench.pass(30 * MINUTE).await;
        let refusal = bench.run("start_tracking", json!({})).await;
        assert!(refusal.contains(limit) && !bench.truth().tracking, "{refusal}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_keeps_its_tracking_and_its_cooler_but_not_the_dew_heaters() {
    let bench = Bench::mid_run().await;
    for (action, arguments) in
        [("stop_tracking", json!({})), ("warm_camera", json!({})), ("start_polar_alignment", json!({}))]
    {
        assert_eq!(bench.owner(action, arguments).await.code, Some(trust::Code::SequenceRunning), "{action}");
    }
    let heated = bench.run("set_switch", json!({"outlet": "Main dew heater", "value": "60"})).await;
    assert_eq!(heated, "Main dew heater is 60.");
    assert_eq!(bench.rig.equipment().outlets.unwrap()[0].value, Some(60.0));
    bench.fault(SimFault::Dew, true);
    bench.finishes_quietly().await;
}

#[tokio::test(start_paused = true)]
async fn a_switch_refuses_what_an_outlet_cannot_do() {
    let bench = Bench::parked().await;
    for (outlet, value, cause) in [
        ("Main dew heater", 101.0, "from 0 to 100"),
        ("Spare socket", 0.5, "either 0 or 1"),
        ("Supply volts", 5.0, "one of Main dew heater, Guider dew heater, Spare socket"),
    ] {
        let refusal = bench.run("set_switch", json!({"outlet": outlet, "value": value})).await;
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(
        bench.run("set_switch", json!({"outlet": "Spare socket", "value": 1})).await,
        "Spare socket is on."
    );
}

#[tokio::test(start_paused = true)]
async fn the_cooler_ramps_and_a_later_setting_takes_over() {
    let bench = Bench::for_runs().await;
    bench.owner("cool_camera", json!({"celsius": -20})).await;
    bench.pass(2 * MINUTE).await;
    assert!((1.0..4.0).contains(&bench.truth().sensor_celsius), "{}", bench.truth().sensor_celsius);
    assert_eq!(bench.run("cool_camera", json!({"celsius": -5})).await, "The camera is at -5 °C.");
    bench.pass(10 * MINUTE).await;
    let cooler = bench.rig.equipment().cooler.unwrap();
    assert_eq!(
        (cooler.on, cooler.sensor_celsius, cooler.set_point_celsius),
        (Some(true), Some(-5.0), Some(-5.0))
    );
    bench.run("warm_camera", json!({})).await;
    assert!(!bench.truth().cooler_on && bench.truth().sensor_celsius > 6.0);
}

#[tokio::test(start_paused = true)]
async fn a_run_starts_during_the_owners_ramp_and_takes_the_cooler_over() {
    let bench = Bench::for_runs().await;
    bench.owner("cool_camera", json!({"celsius": -25})).await;
    let target = bench.target("A", -3.0, 40.0, [lights("L", 300.0, 3)]);
    bench.start(with(sequence([target]), json!({"before": ["unpark", {"cool_to_celsius": 0}]}))).await;
    bench.finishes_quietly().await;
    assert!(bench.captions().iter().all(|caption| caption.sensor_celsius.unwrap().abs() < 1.0));
}

#[tokio::test(start_paused = true)]
async fn a_run_leaves_the_panel_lit_for_flats_and_for_nothing_else() {
    for (kind, stays_lit) in [("flat", true), ("dark", false), ("light", false)] {
        let bench = Bench::for_runs().await;
        assert_eq!(
            bench.run("set_flat_panel", json!({"brightness_percent": 40})).await,
            "The flat panel is lit."
        );
        bench
            .start(sequence([bench.target(
                "A",
                -3.0,
                40.0,
                [with(lights("L", 2.0, 1), json!({"kind": kind}))],
            )]))
            .await;
        bench.ends(RunState::Finished).await;
        assert_eq!(bench.truth().panel_percent.is_some(), stays_lit, "{kind}");
        assert_eq!(bench.sim.last_frame().unwrap().background > 10_000.0, stays_lit, "{kind}");
    }
}

#[tokio::test(start_paused = true)]
async fn halt_stops_a_roof_and_lets_a_cover_close() {
    let bench = Bench::parked().await;
    for action in ["close_roof", "close_cover"] {
        assert_eq!(bench.owner(action, json!({})).await.status, Status::Started);
    }
    bench.pass(2 * SECOND).await;
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE).await;
    assert_eq!((bench.truth().roof, bench.truth().cover), ("ajar", "closed"));
    assert!(bench.run("unpark", json!({})).await.contains("ajar"));
    assert_eq!(bench.run("open_roof", json!({})).await, "The roof is open.");
}

#[tokio::test(start_paused = true)]
async fn a_cover_that_jams_is_told_to_stop_at_its_deadline() {
    let bench = Bench::parked().await;
    bench.fault(SimFault::CoverJam, true);
    assert!(bench.run("close_cover", json!({})).await.contains("had not finished after"));
    assert_eq!(bench.truth().cover, "ajar");
}

#[tokio::test(start_paused = true)]
async fn a_roof_halted_as_guardian_closes_it_waits_for_the_release() {
    let bench = Bench::parked().await;
    bench.fault(SimFault::Rain, true);
    bench.until(|| bench.truth().roof == "moving").await;
    assert!(bench.owner("halt", json!({})).await.message.contains("Guardian will not close the roof"));
    bench.pass(10 * MINUTE).await;
    assert_eq!(bench.truth().roof, "ajar");
    assert!(bench.alerted("could not put the telescope away").await);
    bench.owner("release_halt", json!({})).await;
    bench.pass(2 * MINUTE).await;
    assert_eq!(bench.truth().roof, "closed");
}

#[tokio::test(start_paused = true)]
async fn a_safety_monitor_alone_has_guardian_close_up() {
    let bench = Bench::monitored().await;
    bench.track(-2.0, 40.0).await;
    bench.fault(SimFault::WeatherUnjudged, true);
    bench.fault(SimFault::MonitorUnsafe, true);
    bench.pass(90 * SECOND).await;
    assert_eq!((bench.truth().parked, bench.truth().roof), (true, "closed"));
    assert_eq!(bench.rig.weather().message, "The weather is not safe: the safety monitor says so.");
}

#[tokio::test(start_paused = true)]
async fn a_roof_that_jams_is_reported_within_half_a_minute() {
    let bench = Bench::parked().await;
    bench.fault(SimFault::RoofJam, true);
    bench.owner("close_roof", json!({})).await;
    bench.pass(25 * SECOND).await;
    assert!(bench.alerted("Simulated roof stopped, and is ajar").await);
}

#[tokio::test(start_paused = true)]
async fn a_roof_whose_driver_has_hung_is_not_taken_to_be_open() {
    let bench = Bench::unparked().await;
    bench.fault(SimFault::ShuttersSilent, true);
    bench.pass(31 * SECOND).await;
    assert!(bench.run("home", json!({})).await.contains("not known to be open"));
    assert_eq!((bench.rig.status().roof.unwrap().state, bench.truth().slews), (None, 0));
}

#[tokio::test(start_paused = true)]
async fn a_false_park_is_caught_by_where_the_last_one_ended_when_the_driver_does_not_say() {
    let bench = Bench::unparked().await;
    bench.fault(SimFault::ParkPositionUnknown, true);
    bench.track(-2.0, 40.0).await;
    assert_eq!(bench.run("park", json!({})).await, "The mount is parked.");
    let bench = bench.crash_for(MINUTE).await.unpark().await;
    bench.track(-2.0, 40.0).await;
    bench.fault(SimFault::FalsePark, true);
    assert!(bench.run("park", json!({})).await.contains("from its park position"));
    assert_eq!(bench.owner("close_roof", json!({})).await.status, Status::Refused);

    bench.owner("confirm_position", json!({})).await;
    assert_eq!(bench.run("close_roof", json!({})).await, "The roof is closed.");
}

#[tokio::test(start_paused = true)]
async fn a_home_that_never_moves_does_not_restore_a_lost_position() {
    let bench = Bench::unparked().await;
    bench.track(-2.0, 40.0).await;
    bench.blip(SimFault::PowerLoss, 20 * SECOND).await;
    bench.pass(20 * SECOND).await;
    bench.fault(SimFault::FalseHome, true);
    assert!(bench.run("home", json!({})).await.contains("without moving"));
    assert!(bench.rig.status().mount.position_unknown);
}

#[tokio::test(start_paused = true)]
async fn a_lapse_in_mid_slew_sends_no_stop_until_the_mount_has_been_seen_again() {
    let bench = Bench::unparked().await;
    bench.owner("slew_to_target", bench.place(-3.0, 10.0)).await;
    bench.pass(2 * SECOND).await;
    let sent = bench.sent().len();
    bench.blip(SimFault::LinkLoss, 6 * SECOND).await;
    assert_eq!(bench.sent().len(), sent);
    assert!(bench.finish().await.contains("failed"));
    bench.pass(10 * SECOND).await;
    assert!(!bench.truth().slewing && !bench.truth().tracking && !bench.rig.status().mount.position_unknown);
}
