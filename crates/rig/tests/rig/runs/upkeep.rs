//! Focus, guiding, dithering and cooling during a run.

use sim::SimFault;
use sky::J2000;
use trust::{Level, Tool};

use super::*;

fn focus_error(bench: &Bench) -> i32 {
    (bench.truth().focus_position - bench.truth().best_focus_position).abs()
}

async fn in_turns(bench: &Bench) {
    let target = bench.target("A", -3.0, 40.0, [lights("R", 60.0, 3), lights("G", 60.0, 3)]);
    bench.start(sequence([with(target, json!({"order": "interleaved"}))])).await;
    bench.finishes_quietly().await;
}

#[tokio::test(start_paused = true)]
async fn each_filter_is_focused_once_and_then_returned_to() {
    let bench = Bench::for_runs().await;
    in_turns(&bench).await;
    let positions: Vec<_> = bench.captions().iter().map(|caption| caption.focus_position.unwrap()).collect();
    assert_eq!(
        (bench.lines_with("is focusing"), &positions[2..4], &positions[4..]),
        (2, &positions[..2], &positions[..2])
    );
}

#[tokio::test(start_paused = true)]
async fn filter_offsets_stand_in_for_autofocus() {
    let bench = Bench::set_for_runs(|settings| {
        settings.run.filter_offsets = [("R".into(), 10), ("G".into(), 25)].into()
    })
    .await;
    in_turns(&bench).await;
    let positions: Vec<_> = bench.captions().iter().map(|caption| caption.focus_position.unwrap()).collect();
    assert_eq!(
        (bench.lines_with("is focusing"), positions[1] - positions[0], positions[2]),
        (1, 15, positions[0])
    );
}

#[tokio::test(start_paused = true)]
async fn a_change_of_temperature_or_growing_stars_bring_autofocus() {
    for (fault, why) in [
        (SimFault::ColdSnap, "the temperature has changed by 4.0 °C"),
        (SimFault::FocusDrift, "focusing, as the stars have grown"),
    ] {
        let bench = Bench::mid_run().await;
        bench.fault(fault, true);
        bench.ends(RunState::Finished).await;
        assert_eq!((bench.lines_with("is focusing"), bench.lines_with(why)), (2, 1));
        assert!(focus_error(&bench) < 20);
    }
}

#[tokio::test(start_paused = true)]
async fn autofocus_asked_for_in_a_run_waits_for_the_frame_to_end() {
    let bench = Bench::mid_run().await;
    let agent = bench.agent("Ada", Level::Ask).await;
    for _ in 0..2 {
        assert_eq!(bench.verdict(&agent, Tool::RunAutofocus, json!({})).await, "queued");
    }
    let state = async || bench.call(&agent, Tool::GetAutofocusStatus, json!({})).await["state"].clone();
    bench.pass(3 * MINUTE).await;
    assert_eq!(state().await, "queued");
    bench.until_frames(3).await;
    assert_eq!((state().await, bench.lines_with("as it was asked for")), (json!("succeeded"), 1));
    bench.finishes_quietly().await;
}

#[tokio::test(start_paused = true)]
async fn a_failed_autofocus_does_not_end_the_night_and_is_tried_again() {
    let bench = Bench::for_runs().await;
    bench.fault(SimFault::FocuserJam, true);
    bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 300.0, 6)])])).await;
    bench.until_frames(1).await;
    bench.fault(SimFault::FocuserJam, false);
    bench.ends(RunState::Finished).await;
    assert!(bench.lines_with("is focusing") == 2 && focus_error(&bench) < 20);
}

#[tokio::test(start_paused = true)]
async fn settling_is_left_out_of_the_rms_and_restarts_no_frame() {
    let bench = Bench::for_runs().await;
    bench
        .start(sequence([bench.target(
            "A",
            -3.0,
            40.0,
            [with(lights("L", 20.0, 8), json!({"dither_every": 2}))],
        )]))
        .await;
    bench.finishes_quietly().await;
    let captions = bench.captions();
    let gaps: Vec<_> =
        captions.windows(2).map(|pair| pair[1].began.duration_since(pair[0].began).as_secs() > 21).collect();
    assert_eq!(gaps, [false, true, false, true, false, true, false]);
    assert!(captions.iter().all(|caption| caption.guiding_rms_arcseconds.unwrap() < 0.95));
}

#[tokio::test(start_paused = true)]
async fn three_failed_settles_in_a_row_pause_the_run() {
    let bench = Bench::mid_run().await;
    bench.until_frames(2).await;
    bench.fault(SimFault::GuidingUnsettled, true);
    assert!(bench.ends(RunState::Paused).await.contains("failed to settle 3 times"));
    assert_eq!((bench.lines_with("Guiding did not settle"), bench.captions().len()), (2, 3));
}

#[tokio::test(start_paused = true)]
async fn a_guider_that_does_not_answer_refuses_a_start() {
    let bench = Bench::for_runs().await;
    bench.fault(SimFault::GuiderHang, true);
    bench.pass(MINUTE).await;
    let reply = bench.try_start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])])).await;
    assert!(reply.message.contains("the guider is not answering"), "{}", reply.message);
}

#[tokio::test(start_paused = true)]
async fn an_unguided_rig_dithers_with_the_mount_and_never_across_the_meridian() {
    let bench = Bench::imaging(settings(), NIGHT, false).await;
    let target = bench.target("A", -0.3, 30.0, [with(lights("L", 60.0, 24), json!({"dither_every": 1}))]);
    let position =
        J2000::new(target["ra_hours"].as_f64().unwrap(), target["dec_degrees"].as_f64().unwrap()).unwrap();
    bench.start(sequence([target])).await;
    let mut centers = Vec::new();
    for count in 1..=24 {
        bench.until_frames(count).await;
        let frame = bench.rig.last_frame().unwrap();
        centers.push(J2000::new(frame.ra_hours.unwrap(), frame.dec_degrees.unwrap()).unwrap());
    }
    bench.finishes_quietly().await;
    assert!(centers.iter().all(|center| center.separation_degrees(position) * 3600.0 < 85.0));
    assert!(
        centers.windows(2).filter(|pair| pair[0].separation_degrees(pair[1]) * 3600.0 > 10.0).count() >= 15
    );
    assert_eq!(bench.lines_with("The flip is proved"), 1);
}

#[tokio::test(start_paused = true)]
async fn the_camera_is_cooled_and_warmed_no_faster_than_the_ramp() {
    let bench = Bench::for_runs().await;
    let commands = json!({"before": [{"cool_to_celsius": -15}, "unpark"], "after": ["park", "warm"]});
    bench.start(with(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])]), commands)).await;
    while bench.state() == RunState::Running {
        let before = bench.truth().sensor_celsius;
        bench.pass(MINUTE).await;
        assert!((bench.truth().sensor_celsius - before).abs() < 3.5);
    }
    bench.finishes_quietly().await;
    let caption = &bench.captions()[0];
    assert!(caption.set_point_celsius == Some(-15.0) && caption.sensor_celsius.unwrap() < -14.0);
    assert!(!bench.truth().cooler_on && bench.truth().sensor_celsius > 5.0);
}

#[tokio::test(start_paused = true)]
async fn a_cooler_that_falls_short_is_reported_and_the_run_goes_on() {
    let bench = Bench::for_runs().await;
    bench.fault(SimFault::CoolerWeak, true);
    let plan = sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])]);
    bench.start(with(plan, json!({"before": [{"cool_to_celsius": -15}, "unpark"]}))).await;
    bench.ends(RunState::Finished).await;
    assert!(bench.alerted("got only to -2.0 °C").await);
}

#[tokio::test(start_paused = true)]
async fn filter_offsets_apply_even_if_autofocus_has_never_succeeded() {
    let bench = Bench::set_for_runs(|settings| {
        settings.run.filter_offsets = [("R".into(), 10), ("G".into(), 25)].into()
    })
    .await;
    let target = bench.target("A", -3.0, 40.0, [lights("R", 60.0, 1), lights("G", 60.0, 1)]);
    bench.fault(SimFault::FocuserJam, true);
    bench.start(sequence([target])).await;
    bench.until(|| bench.lines_with("Autofocus failed") == 1).await;
    bench.fault(SimFault::FocuserJam, false);
    bench.ends(RunState::Finished).await;
    assert_eq!(bench.captions()[1].focus_position.unwrap() - bench.captions()[0].focus_position.unwrap(), 15);
}
