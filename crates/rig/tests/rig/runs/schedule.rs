//! What is taken when.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use sim::SimFault;
use sky::{Horizon, Site};
use trust::Code;

use super::*;

fn time(text: &str) -> Timestamp {
    text.parse().unwrap()
}

#[tokio::test(start_paused = true)]
async fn rows_go_filter_by_filter_or_take_turns() {
    for (order, expected) in [("by_filter", "R R R R R G G"), ("interleaved", "R R G R R G R")] {
        let bench = Bench::for_runs().await;
        let red = with(
            lights("r", 30.0, 5),
            if order == "interleaved" { json!({"per_turn": 2}) } else { json!({}) },
        );
        bench
            .start(sequence([with(
                bench.target("A", -3.0, 40.0, [red, lights("G", 30.0, 2)]),
                json!({"order": order}),
            )]))
            .await;
        bench.finishes_quietly().await;
        assert_eq!(bench.filters_saved(), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_target_that_has_set_is_skipped_and_one_yet_to_rise_is_waited_for() {
    let bench = Bench::for_runs().await;
    let row = || [lights("L", 60.0, 2)];
    bench
        .start(sequence([
            bench.target("A", 6.0, 0.0, row()),
            bench.target("B", -6.0, 0.0, row()),
            bench.target("C", 1.0, 60.0, row()),
        ]))
        .await;
    bench.pass(30 * MINUTE).await;
    assert!(bench.truth().slews == 0 && bench.rig.run_progress().message.contains("waits for B"));
    bench.finishes_quietly().await;
    assert_eq!((bench.objects_saved().as_str(), bench.lines_with("No more frames of A")), ("BBCC", 1));
    assert!((15.0..17.0).contains(&bench.captions()[0].pointing.unwrap().altitude_degrees));
}

#[tokio::test(start_paused = true)]
async fn no_frame_crosses_the_floor_or_a_targets_own_minimum() {
    for (minimum, lowest) in [
        (json!({}), 15.0),
        (json!({"min_altitude_degrees": 25}), 25.0),
        (json!({"min_altitude_degrees": 5}), 15.0),
    ] {
        let bench = Bench::for_runs().await;
        bench
            .start(sequence([with(bench.target("A", 3.0, 10.0, [lights("L", 600.0, "until_end")]), minimum)]))
            .await;
        bench.finishes_quietly().await;
        // It sinks by 1.75° in a frame.
        let last = bench.captions().last().unwrap().pointing.unwrap().altitude_degrees - 1.75;
        assert!((lowest..lowest + 2.5).contains(&last), "{last}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_target_behind_a_tree_lets_the_next_one_pass_and_is_taken_up_again() {
    let tree = vec![(0.0, 0.0), (149.0, 0.0), (150.0, 80.0), (160.0, 80.0), (161.0, 0.0)];
    let bench = Bench::set_for_runs(|settings| settings.limits.horizon = Horizon::new(tree).unwrap()).await;
    bench
        .start(sequence([
            bench.target("A", -2.0, 0.0, [lights("L", 300.0, 6)]),
            bench.target("B", 2.0, 60.0, [lights("L", 300.0, 2)]),
        ]))
        .await;
    bench.finishes_quietly().await;
    assert_eq!(bench.objects_saved(), "AAAAABBA");
}

#[tokio::test(start_paused = true)]
async fn a_dawn_just_after_noon_in_greenwich_ends_the_night_that_began_the_day_before() {
    let settings = Settings::new("West", Site::new(37.0, -119.0, 0.0).unwrap());
    let bench = Bench::imaging(settings, "2026-12-21T11:30:00Z", true).await;
    bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 300.0, "until_end")])])).await;
    assert_eq!(bench.rig.run_progress().frames_total, None);
    assert!((7320.0..7440.0).contains(&bench.rig.run_progress().seconds_left.unwrap()));
    bench.finishes_quietly().await;
    let last_ended = bench.captions().last().unwrap().began + 300 * SECOND;
    assert!(
        (time("2026-12-21T13:27:00Z")..time("2026-12-21T13:34:00Z")).contains(&last_ended),
        "{last_ended}"
    );
    assert!(bench.rig.run_frames().iter().all(|frame| frame.night == jiff::civil::date(2026, 12, 20)));
    assert!(bench.truth().parked);
}

#[tokio::test(start_paused = true)]
async fn a_bright_summer_night_is_used_and_the_midnight_sun_is_refused() {
    for (latitude, status) in [(55.0, Status::Started), (65.0, Status::Refused)] {
        let settings = Settings::new("North", Site::new(latitude, 0.0, 0.0).unwrap());
        let bench = Bench::imaging(settings, "2027-06-21T21:00:00Z", true).await;
        let reply = bench.try_start(sequence([bench.target("A", -5.0, 60.0, [lights("L", 30.0, 2)])])).await;
        assert_eq!(
            (reply.status, reply.message.contains("no darkness")),
            (status, status == Status::Refused)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_wait_for_a_time_ends_at_that_time_however_late_it_is_reached() {
    let bench = Bench::set_for_runs(|settings| {
        settings.time_zone = Some(TimeZone::get("America/Denver").unwrap());
        settings.run.ramp_degrees_c_per_minute = 0.6;
    })
    .await;
    let before = json!({"before": [{"cool_to_celsius": -10}, {"wait_until": "22:00"}, "unpark"]});
    bench.start(with(sequence([bench.target("A", -4.0, 40.0, [lights("L", 30.0, 1)])]), before)).await;
    bench.pass(HOUR).await;
    bench.clock.step_utc(20);
    bench.until(|| !bench.truth().parked).await;
    assert_eq!(bench.clock.now().utc.as_second(), time("2027-01-02T05:00:00Z").as_second());
}

#[tokio::test(start_paused = true)]
async fn a_targets_window_is_kept_at_both_ends() {
    let bench = Bench::set_for_runs(|settings| settings.time_zone = Some(TimeZone::UTC)).await;
    let target = bench.target("A", -4.0, 40.0, [lights("L", 300.0, "until_end")]);
    bench.start(sequence([with(target, json!({"start": "04:00", "end": "05:00"}))])).await;
    bench.finishes_quietly().await;
    let captions = bench.captions();
    assert!((time("2027-01-02T04:00:00Z")..time("2027-01-02T04:05:00Z")).contains(&captions[0].began));
    assert!(
        (time("2027-01-02T04:49:00Z")..time("2027-01-02T04:55:00Z"))
            .contains(&captions.last().unwrap().began)
    );
}

#[tokio::test(start_paused = true)]
async fn repeated_targets_go_round_until_they_set() {
    let bench = Bench::for_runs().await;
    let targets = ["A", "B"].map(|name| bench.target(name, 3.5, 0.0, [lights("L", 300.0, 2)]));
    bench.start(with(sequence(targets), json!({"repeat_targets": true}))).await;
    bench.finishes_quietly().await;
    assert!(bench.objects_saved().starts_with("AABBAABB"), "{}", bench.objects_saved());
}

#[tokio::test(start_paused = true)]
async fn counts_carry_over_to_the_next_night_and_through_an_edit() {
    let bench = Bench::for_runs().await;
    let target = bench.target("A", 3.5, 0.0, [lights("L", 600.0, 8)]);
    let mut plan = with(sequence([target]), json!({"carry_counts": true}));
    bench.start(plan.clone()).await;
    bench.finishes_quietly().await;
    assert_eq!(bench.captions().len(), 5);

    let bench = bench.crash_for(22 * HOUR).await;
    let id = bench.rig.library(None, None).sequences[0].id.clone();
    plan["targets"][0]["frames"] = json!([lights("R", 60.0, 1), lights("L", 600.0, 7)]);
    bench.rig.save_sequence(Some(&id), serde_json::from_value(plan).unwrap()).await.unwrap();
    let start = async || bench.owner("start_sequence", json!({"sequence": "test"})).await;
    assert_eq!((start().await.status, bench.rig.run_progress().frames_total), (Status::Started, Some(3)));
    bench.ends(RunState::Finished).await;
    assert_eq!(bench.filters_saved(), "L L L L L R L L");
    assert_eq!(start().await.code, Some(Code::BadArgument));
    bench.rig.reset_counts(&id).await.unwrap();
    assert_eq!((start().await.status, bench.rig.run_progress().frames_total), (Status::Started, Some(8)));
}

#[tokio::test(start_paused = true)]
async fn a_target_that_cannot_be_centered_under_cloud_is_tried_again_later() {
    let bench = Bench::for_runs().await;
    bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 2)])])).await;
    bench.blip(SimFault::Cloud, 40 * MINUTE).await;
    assert!(bench.captions().is_empty());
    bench.pass(20 * MINUTE).await;
    assert_eq!((bench.state(), bench.captions().len()), (RunState::Finished, 2), "{}", bench.journal_text());
}

#[tokio::test(start_paused = true)]
async fn a_wrong_framing_angle_is_reported_and_holds_nothing_up() {
    let bench = Bench::for_runs().await;
    let plan = |angle: f64| {
        sequence([with(
            bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)]),
            json!({"position_angle_degrees": angle}),
        )])
    };
    bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])])).await;
    bench.finishes_quietly().await;
    let rotation = bench.rig.last_frame().unwrap().rotation_degrees.unwrap();
    bench.start(plan((rotation + 181.0) % 360.0)).await;
    bench.finishes_quietly().await;
    bench.start(plan((rotation + 30.0) % 360.0)).await;
    bench.ends(RunState::Finished).await;
    assert!(bench.alerted("stands 30° from the framing angle").await);
}

#[tokio::test(start_paused = true)]
async fn a_run_started_by_day_keeps_the_telescope_shut_until_sunset() {
    let bench = Bench::imaging(settings(), "2027-01-01T17:00:00Z", true).await;
    bench.fault(SimFault::CoverClosed, true);
    let plan = sequence([bench.target("A", 9.0, 60.0, [lights("L", 60.0, 1)])]);
    bench.start(with(plan, json!({"before": ["unpark", "open_cover"]}))).await;
    bench.until(|| !bench.truth().parked || bench.truth().cover != "closed").await;
    assert!(bench.rig.status().sky.sun_altitude_degrees < -0.8);
    bench.finishes_quietly().await;
}

#[tokio::test(start_paused = true)]
async fn a_clock_that_jumps_by_days_pauses_the_run_and_does_not_end_it() {
    let bench = Bench::for_runs().await;
    bench.start(sequence([bench.target("A", -7.0, 0.0, [lights("L", 60.0, 1)])])).await;
    bench.pass(MINUTE).await;
    bench.clock.step_utc(11 * 86_400);
    assert!(bench.ends(RunState::Paused).await.contains("clock has jumped"));
    bench.pass(HOUR).await;
    assert_eq!(bench.state(), RunState::Paused);
}
