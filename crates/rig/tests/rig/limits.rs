use devices::MountKind;
use rig::{Kind, Settings};
use serde_json::json;
use sim::{SimFault, Truth};
use sky::{Horizon, Site};
use trust::Level;

use crate::bench::{Bench, DiskState, MINUTE, NIGHT, SECOND, settings};

/// The truth when the mount stops following the sky, within the hour.
async fn when_stopped(bench: &Bench) -> Truth {
    for _ in 0..3600 {
        bench.pass(SECOND).await;
        if !bench.truth().tracking {
            return bench.truth();
        }
    }
    panic!("still tracking: {:?}", bench.truth());
}

fn assert_stopped_just_short(truth: &Truth, meridian_hours: f64) {
    let minutes = (truth.hour_angle_hours - meridian_hours) * 60.0;
    assert!((13.5..15.0).contains(&minutes), "stopped {minutes:.2} minutes past the meridian");
}

async fn at_latitude(latitude: f64) -> Bench {
    Bench::with(Settings::new("Test rig", Site::new(latitude, -60.0, 0.0).unwrap()), NIGHT)
        .await
        .unpark()
        .await
}

#[tokio::test(start_paused = true)]
async fn tracking_stops_before_the_meridian_limit_with_a_request_waiting_and_the_disk_stalled() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    bench.track(-10.0 / 60.0, 30.0).await;
    bench.pass(MINUTE * 20).await;
    bench.ask(&agent, "M45").await;
    bench.disk.state.send_replace(DiskState::Stalled);
    bench.pass(MINUTE * 360).await;
    assert_stopped_just_short(&bench.truth(), 0.0);
    assert_eq!(bench.truth().slews, 1);
    bench.disk.state.send_replace(DiskState::Working);
    bench.pass(SECOND).await;
    assert!(bench.alerted("meridian limit of 15 minutes").await);
}

#[tokio::test(start_paused = true)]
async fn the_meridian_limit_holds_under_the_pole_and_in_the_south() {
    let bench = at_latitude(52.0).await;
    bench.track(11.95, 80.0).await;
    assert_stopped_just_short(&when_stopped(&bench).await, -12.0);

    let bench = at_latitude(-33.0).await;
    bench.track(-0.1, -60.0).await;
    assert_stopped_just_short(&when_stopped(&bench).await, 0.0);
}

#[tokio::test(start_paused = true)]
async fn a_flipped_mount_and_a_fork_track_on_past_the_meridian() {
    let bench = Bench::unparked().await;
    bench.track(-0.1, 30.0).await;
    when_stopped(&bench).await;
    bench.track(0.24, 30.0).await;
    bench.pass(MINUTE * 60).await;
    assert!(bench.truth().tracking && bench.truth().pier_side == "east");

    let fork =
        Bench::with(Settings { mount_kind: MountKind::Fork, ..settings() }, NIGHT).await.unpark().await;
    fork.track(-0.1, 30.0).await;
    fork.pass(MINUTE * 60).await;
    assert!(fork.truth().tracking);
}

#[tokio::test(start_paused = true)]
async fn tracking_stops_before_the_floor_the_horizon_and_the_zenith_limit() {
    let mut walled = settings();
    walled.limits.horizon =
        Horizon::new(vec![(0.0, 0.0), (200.0, 0.0), (210.0, 30.0), (330.0, 30.0)]).unwrap();
    walled.limits.zenith_limit_degrees = 80.0;
    let cases = [
        (settings(), (4.4, 0.0), 15.0..15.3),
        (walled.clone(), (2.8, 0.0), 30.0..30.3),
        (walled, (-1.2, 45.0), 79.7..80.0),
    ];
    for (settings, (hour_angle, dec), altitudes) in cases {
        let bench = Bench::with(settings, NIGHT).await.unpark().await;
        bench.track(hour_angle, dec).await;
        let truth = when_stopped(&bench).await;
        assert!(altitudes.contains(&truth.altitude_degrees), "{truth:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_tracks_on_after_tracking_off_is_aborted_in_time() {
    let bench = Bench::unparked().await;
    bench.track(-0.05, 30.0).await;
    bench.fault(SimFault::IgnoresTrackingOff, true);
    assert_stopped_just_short(&when_stopped(&bench).await, 0.0);
    assert_eq!(bench.truth().slews, 1);
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_ignores_every_stop_is_parked_once_and_the_owner_told() {
    let bench = Bench::unparked().await;
    bench.track(-0.05, 30.0).await;
    bench.fault(SimFault::IgnoresEveryStop, true);
    while !bench.truth().slewing {
        assert!(bench.truth().hour_angle_hours < 0.25);
        bench.pass(SECOND).await;
    }
    bench.pass(MINUTE * 10).await;
    assert!(bench.truth().parked && bench.truth().slews == 2);
    assert!(bench.alerted("would not stop tracking, so the rig is parking it").await);
}

#[tokio::test(start_paused = true)]
async fn the_meridian_limit_holds_when_the_pier_side_is_missing_or_backwards() {
    for fault in [SimFault::PierSideUnknown, SimFault::PierSideBackwards] {
        let bench = Bench::unparked().await;
        bench.fault(fault, true);
        bench.track(-3.0, 30.0).await;
        assert_eq!(bench.rig.status().mount.pier_side, Some("west"));
        assert_eq!(
            bench.alerted("pier side that it cannot be on").await,
            fault == SimFault::PierSideBackwards
        );
        let bench = bench.crash_for(MINUTE).await;
        bench.pass(MINUTE * 150).await;
        assert_stopped_just_short(&when_stopped(&bench).await, 0.0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_backwards_pier_side_that_has_not_been_caught_still_cannot_hide_the_limit() {
    let bench = Bench::unparked().await;
    bench.fault(SimFault::PierSideBackwards, true);
    bench.track(-0.2, 30.0).await;
    assert_stopped_just_short(&when_stopped(&bench).await, 0.0);
}

#[tokio::test(start_paused = true)]
async fn a_slow_mount_clock_does_not_delay_the_limit() {
    let bench = Bench::unparked().await;
    bench.track(-0.1, 30.0).await;
    bench.fault(SimFault::MountClock, true);
    assert_stopped_just_short(&when_stopped(&bench).await, 0.0);
    assert_eq!(
        bench.owner("slew_to_target", json!({"target": "M45"})).await.code,
        Some(trust::Code::MountClock)
    );
    assert_eq!(bench.run("set_mount_clock", json!({})).await, "The mount has the rig's time and site.");
    bench.track(1.0, 30.0).await;
}

#[tokio::test(start_paused = true)]
async fn a_mount_found_past_its_limit_at_the_start_is_stopped() {
    let bench = Bench::unparked().await;
    bench.track(-0.1, 30.0).await;
    let bench = bench.crash_for(MINUTE * 30).await;
    bench.pass(SECOND).await;
    assert!(!bench.truth().tracking);
    assert_eq!(bench.texts(Kind::Alert).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_limits_hold_for_a_mount_that_tracks_while_it_says_slewing() {
    let bench = Bench::unparked().await;
    bench.track(-0.05, 30.0).await;
    bench.fault(SimFault::SlewHang, true);
    assert_eq!(bench.rig.status().attention[0].trouble, rig::views::Trouble::UnaskedMotion);
    assert_stopped_just_short(&when_stopped(&bench).await, 0.0);
}

#[tokio::test(start_paused = true)]
async fn the_limits_hold_through_a_home_that_hangs() {
    let bench = Bench::unparked().await;
    bench.track(-0.05, 30.0).await;
    bench.pass(MINUTE * 15).await;
    bench.fault(SimFault::SlewStopsShort, true);
    bench.fault(SimFault::SlewHang, true);
    bench.owner("halt", json!({})).await;
    bench.pass(SECOND * 5).await;
    let ending = bench.run("home", json!({})).await;
    assert!(ending.contains("meridian limit"), "{ending}");
    assert!(!bench.truth().tracking && bench.truth().hour_angle_hours < 0.25);
}

#[tokio::test(start_paused = true)]
async fn a_parked_mount_that_tracks_on_is_stopped_at_the_limit_with_one_alert() {
    let bench = Bench::parked().await;
    bench.fault(SimFault::TracksWhileParked, true);
    bench.pass(MINUTE * 480).await;
    assert!(!bench.truth().tracking);
    assert_stopped_just_short(&bench.truth(), -12.0);
    assert_eq!(bench.texts(Kind::Alert).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_link_lost_just_after_a_stop_at_the_limit_raises_no_alarm_about_the_stop() {
    let bench = Bench::unparked().await;
    bench.track(-0.05, 30.0).await;
    when_stopped(&bench).await;
    bench.blip(SimFault::LinkLoss, MINUTE).await;
    bench.pass(MINUTE).await;
    assert!(!bench.alerted("would not stop").await && bench.truth().slews == 1);
}

#[tokio::test(start_paused = true)]
async fn the_last_resort_park_is_journaled_first_and_covers_against_the_sun() {
    let mut wary = settings();
    wary.limits.sun_distance_degrees = 90.0;
    // Ten minutes before sunrise.
    let bench = Bench::with(wary, "2027-06-21T11:23:00Z").await.unpark().await;
    bench.policy(json!({"protection": false})).await;
    bench.track(-0.05, 30.0).await;
    bench.fault(SimFault::IgnoresEveryStop, true);
    bench.pass(MINUTE * 30).await;
    assert!(bench.truth().parked && bench.truth().cover == "closed");
    let (_, on_disk) =
        bench.sent().into_iter().find(|(command, _)| *command == devices::MountCommand::Park).unwrap();
    assert!(on_disk.contains("the rig is parking it"), "{on_disk}");
}

#[tokio::test(start_paused = true)]
async fn a_backwards_pier_side_hides_the_limit_neither_at_the_meridian_nor_after_a_nudge() {
    for (hour_angle_minutes, nudge) in [(-1.3, false), (-12.0, true)] {
        let bench = Bench::unparked().await;
        bench.fault(SimFault::PierSideBackwards, true);
        bench.track(hour_angle_minutes / 60.0, 30.0).await;
        if nudge {
            bench.blip(SimFault::SlewHang, SECOND * 3).await;
        }
        assert_stopped_just_short(&when_stopped(&bench).await, 0.0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_tracking_flag_that_sticks_past_the_limit_gives_one_alert_and_leaves_the_mount_free() {
    let bench = Bench::unparked().await;
    bench.track(-0.05, 30.0).await;
    bench.fault(SimFault::TrackingFlagStuck, true);
    bench.pass(MINUTE * 60).await;
    assert_stopped_just_short(&bench.truth(), 0.0);
    assert!(bench.texts(Kind::Alert).await.len() == 1 && !bench.rig.status().mount.busy);
}

#[tokio::test(start_paused = true)]
async fn a_pier_side_that_changes_with_no_slew_hides_no_limit_even_after_the_hand_controller() {
    let bench = Bench::unparked().await;
    bench.track(-1.0, 30.0).await;
    bench.fault(SimFault::HandController, true);
    bench.pass(MINUTE).await;
    bench.fault(SimFault::PierSideBackwards, true);
    bench.pass(MINUTE * 120).await;
    let truth = bench.truth();
    assert!(!truth.tracking && (0.2..0.25).contains(&truth.hour_angle_hours), "{}", truth.hour_angle_hours);
}
