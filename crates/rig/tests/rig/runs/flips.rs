//! The meridian.

use devices::MountKind;
use sim::SimFault;
use sky::Site;
use trust::{Level, Tool};

use super::*;

/// The first frame comes before the meridian, and the last after the limit.
async fn across_the_meridian(bench: &Bench) {
    bench.start(sequence([bench.target("A", -0.3, 30.0, [lights("L", 120.0, 20)])])).await;
    bench.until_frames(1).await;
}

fn sides(bench: &Bench) -> Vec<&'static str> {
    let mut sides: Vec<_> =
        bench.captions().iter().map(|caption| caption.pointing.unwrap().pier_side.unwrap()).collect();
    sides.dedup();
    sides
}

/// Gives the furthest that the tube truly went past the meridian on the west side, in minutes.
async fn furthest_before_the_end(bench: &Bench) -> f64 {
    let mut furthest: f64 = 0.0;
    while bench.state() == RunState::Running {
        let truth = bench.truth();
        if truth.pier_side == "west" && !truth.slewing && !truth.parked {
            furthest = furthest.max(truth.hour_angle_hours * 60.0);
        }
        bench.pass(5 * SECOND).await;
    }
    furthest
}

#[tokio::test(start_paused = true)]
async fn a_flip_is_proved_by_the_field_whatever_the_mount_says_of_its_side() {
    for fault in [None, Some(SimFault::PierSideUnknown), Some(SimFault::PierSideBackwards)] {
        let bench = Bench::for_runs().await;
        across_the_meridian(&bench).await;
        fault.into_iter().for_each(|fault| bench.fault(fault, true));
        assert!(furthest_before_the_end(&bench).await < 14.0);
        bench.finishes_quietly().await;
        assert_eq!(sides(&bench), ["west", "east"]);
        assert_eq!(bench.lines_with("the field has turned by half a circle"), 1);
        assert_eq!(bench.lines_with("Guiding has started"), 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_will_not_flip_gets_three_tries_and_is_parked() {
    for also in [None, Some(SimFault::PierSideUnknown)] {
        let bench = Bench::set_for_runs(|settings| settings.run.flip_after_minutes = 2.0).await;
        also.into_iter().for_each(|fault| bench.fault(fault, true));
        across_the_meridian(&bench).await;
        bench.fault(SimFault::FlipRefused, true);
        bench.until(|| bench.lines_with("The mount did not flip.") == 1).await;
        let frames = bench.captions().len();
        assert!(!bench.truth().tracking);
        assert!(furthest_before_the_end(&bench).await < 15.0);
        assert!(bench.ends(RunState::Failed).await.contains("did not flip in 3 tries"));
        assert!(bench.truth().parked && bench.alerted("has failed").await);
        assert_eq!((bench.captions().len(), sides(&bench)), (frames, vec!["west"]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_flip_is_not_tried_again_past_the_limit() {
    let bench = Bench::set_for_runs(|settings| settings.limits.meridian_limit_minutes = 8.0).await;
    across_the_meridian(&bench).await;
    bench.fault(SimFault::FlipRefused, true);
    assert!(furthest_before_the_end(&bench).await < 8.0);
    assert!(bench.ends(RunState::Failed).await.contains("the one try"));
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_flips_late_is_waited_for_and_takes_no_frame_on_the_old_side() {
    let bench = Bench::set_for_runs(|settings| settings.run.flip_after_minutes = 2.0).await;
    bench.start(sequence([bench.target("A", -0.3, 30.0, [lights("L", 30.0, 60)])])).await;
    bench.until_frames(1).await;
    bench.fault(SimFault::FlipLate, true);
    bench.until(|| bench.lines_with("The mount did not flip.") == 1).await;
    let frames = bench.captions().len();
    bench.until(|| bench.truth().pier_side == "east").await;
    assert_eq!(bench.captions().len(), frames);
    bench.ends(RunState::Finished).await;
    assert_eq!(sides(&bench), ["west", "east"]);
}

#[tokio::test(start_paused = true)]
async fn a_mount_whose_clock_is_slow_is_not_flipped_and_the_run_pauses() {
    let bench = Bench::set_for_runs(|settings| settings.run.flip_after_minutes = 2.0).await;
    across_the_meridian(&bench).await;
    let slews = bench.truth().slews;
    bench.fault(SimFault::MountClock, true);
    bench.ends(RunState::Paused).await;
    assert!(bench.truth().hour_angle_hours < 4.0 / 60.0);
    let reply = bench.owner("resume_sequence", json!({})).await;
    assert_eq!((reply.code, bench.truth().slews), (Some(trust::Code::MountClock), slews));
}

#[tokio::test(start_paused = true)]
async fn a_frame_that_would_cross_the_limit_under_the_pole_waits_for_the_flip() {
    let bench = Bench::set_for_runs(|settings| {
        settings.site = Site::new(52.0, -110.0, 0.0).unwrap();
        settings.limits.meridian_limit_minutes = 2.0;
    })
    .await;
    bench.start(sequence([bench.target("A", 11.7, 80.0, [lights("L", 300.0, 4)])])).await;
    bench.finishes_quietly().await;
    assert_eq!((sides(&bench), bench.lines_with("to pass the meridian")), (vec!["east", "west"], 1));
    let start: jiff::Timestamp = NIGHT.parse().unwrap();
    for caption in bench.captions() {
        let minutes_past = caption.began.duration_since(start).as_secs_f64() / 60.0 - 18.0;
        assert!(!(-5.0..5.0).contains(&(minutes_past + 0.1)), "a frame began at {minutes_past}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_run_paused_short_of_the_meridian_stops_tracking_while_a_request_waits() {
    let bench = Bench::for_runs().await;
    across_the_meridian(&bench).await;
    bench.owner("pause_sequence", json!({})).await;
    bench.ends(RunState::Paused).await;
    let agent = bench.agent("Ada", Level::Ask).await;
    assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "waiting");
    bench.pass(6 * HOUR).await;
    let truth = bench.truth();
    assert!(!truth.tracking && (0.2..0.25).contains(&truth.hour_angle_hours), "{truth:?}");
}

#[tokio::test(start_paused = true)]
async fn a_flip_that_falls_in_a_pause_is_proved_on_resuming() {
    let bench = Bench::for_runs().await;
    across_the_meridian(&bench).await;
    bench.owner("pause_sequence", json!({})).await;
    bench.pass(HOUR).await;
    bench.resume().await;
    bench.ends(RunState::Finished).await;
    assert_eq!(bench.lines_with("The flip is proved"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_fork_mount_does_not_flip() {
    let bench = Bench::set_for_runs(|settings| settings.mount_kind = MountKind::Fork).await;
    across_the_meridian(&bench).await;
    bench.finishes_quietly().await;
    assert_eq!(bench.lines_with("began to slew"), 1);
}

#[tokio::test(start_paused = true)]
async fn guiding_that_runs_away_after_a_flip_is_stopped_with_an_alert() {
    let bench = Bench::for_runs().await;
    across_the_meridian(&bench).await;
    bench.until(|| bench.lines_with("The flip is proved") == 1).await;
    bench.fault(SimFault::GuidingRunaway, true);
    bench.pass(MINUTE).await;
    assert_eq!((bench.state(), bench.rig.guiding().state), (RunState::Paused, Some("stopped")));
    assert!(bench.alerted("driving the star away").await);
}

#[tokio::test(start_paused = true)]
async fn a_flip_that_cloud_hides_on_a_mount_with_no_pier_side_is_not_tried_past_the_limit() {
    let bench = Bench::imaging(settings(), NIGHT, false).await;
    bench.policy(json!({"night_mode": false})).await;
    bench.fault(SimFault::PierSideUnknown, true);
    across_the_meridian(&bench).await;
    bench.fault(SimFault::FlipRefused, true);
    bench.fault(SimFault::Cloud, true);
    assert!(furthest_before_the_end(&bench).await < 15.0);
    assert!(bench.alerted("gives up A for tonight").await);
}

#[tokio::test(start_paused = true)]
async fn a_target_that_was_never_solved_before_the_meridian_is_taken_up_after_it() {
    let bench = Bench::for_runs().await;
    bench.fault(SimFault::PierSideUnknown, true);
    bench.start(sequence([bench.target("A", -0.3, 30.0, [lights("L", 60.0, 2)])])).await;
    bench.blip(SimFault::Cloud, 15 * MINUTE).await;
    bench.ends(RunState::Finished).await;
    assert_eq!(bench.captions().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_failed_flip_is_remembered_through_a_halt_of_its_park() {
    let bench = Bench::for_runs().await;
    bench
        .start(with(
            sequence([bench.target("A", -0.3, 30.0, [lights("L", 120.0, 20)])]),
            json!({"after": []}),
        ))
        .await;
    bench.until_frames(1).await;
    bench.fault(SimFault::FlipRefused, true);
    bench.until(|| bench.lines_with("began to park") == 1).await;
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE).await;
    bench.resume().await;
    bench.ends(RunState::Failed).await;
    assert!(bench.truth().parked);
}
