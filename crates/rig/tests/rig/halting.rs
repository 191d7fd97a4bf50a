use rig::{Kind, Status};
use serde_json::json;
use sim::SimFault;
use trust::{Level, Tool};

use crate::bench::{Bench, DiskState, MILLISECOND, MINUTE, SECOND};

fn is_still(bench: &Bench) -> bool {
    let truth = bench.truth();
    !truth.slewing && !truth.tracking
}

#[tokio::test(start_paused = true)]
async fn halt_stops_a_slew_and_tracking_at_once_even_with_a_stalled_disk() {
    let bench = Bench::unparked().await;
    bench.owner("slew_to_target", json!({"target": "M45"})).await;
    bench.pass(SECOND * 5).await;
    bench.disk.state.send_replace(DiskState::Stalled);
    let began = bench.clock.now().elapsed;
    assert_eq!(bench.owner("halt", json!({})).await.status, Status::Done);
    assert_eq!(bench.clock.now().elapsed, began);
    bench.pass(MILLISECOND).await;
    assert!(is_still(&bench));
    assert_eq!(bench.finish().await, "The slew to M45 (Pleiades) was halted: the owner pressed Halt.");
    assert!(bench.degrees_from("M45") > 10.0 && bench.truth().slews == 1);
}

#[tokio::test(start_paused = true)]
async fn halt_latches_through_a_restart_so_that_autopilot_asks_until_it_is_released() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    bench.owner("halt", json!({})).await;
    let bench = bench.crash_for(MINUTE).await;
    let id = bench.ask(&agent, "M45").await;
    assert!(bench.rig.waiting_requests()[0].why.contains("Halt is on"));
    assert_eq!(bench.truth().slews, 0);
    bench.rig.approve(&id).await.unwrap();
    assert!(bench.finish().await.starts_with("The mount arrived"));
    assert!(bench.rig.status().halted);
    bench.owner("release_halt", json!({})).await;
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "started");
}

#[tokio::test(start_paused = true)]
async fn the_owner_can_park_straight_after_a_halt() {
    let bench = Bench::unparked().await;
    bench.owner("slew_to_target", json!({"target": "M45"})).await;
    bench.pass(SECOND * 5).await;
    bench.owner("halt", json!({})).await;
    assert_eq!(bench.run("park", json!({})).await, "The mount is parked.");
}

#[tokio::test(start_paused = true)]
async fn a_halt_that_cannot_reach_the_mount_says_so_and_is_delivered_when_it_can() {
    let bench = Bench::unparked().await;
    bench.track(-2.0, 30.0).await;
    bench.fault(SimFault::LinkLoss, true);
    let reply = bench.owner("halt", json!({})).await;
    assert!(
        reply.message.contains("may not have reached the mount")
            && reply.code == Some(trust::Code::Unavailable)
    );
    bench.pass(MINUTE).await;
    assert!(bench.truth().tracking && bench.alerted("It will be stopped when it answers").await);
    bench.fault(SimFault::LinkLoss, false);
    bench.pass(SECOND * 5).await;
    assert!(is_still(&bench) && !bench.rig.status().mount.busy && !bench.rig.status().mount.position_unknown);
}

#[tokio::test(start_paused = true)]
async fn a_halt_that_the_mount_only_pretends_to_obey_is_not_taken_on_trust() {
    let bench = Bench::unparked().await;
    bench.track(-2.0, 30.0).await;
    bench.fault(SimFault::IgnoresTrackingOff, true);
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE).await;
    assert!(is_still(&bench));

    bench.track(-2.0, 30.0).await;
    bench.fault(SimFault::IgnoresEveryStop, true);
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE * 2).await;
    assert!(bench.alerted("still follows the sky").await);
    assert_eq!(bench.truth().slews, 2);
}

#[tokio::test(start_paused = true)]
async fn revoking_halts_the_agents_own_slew_and_its_key_fails_at_once() {
    let bench = Bench::unparked().await;
    let new = bench.rig.add_agent("Pilot").await.unwrap();
    let (agent, bystander) = (new.agent.id, bench.agent("Bystander", Level::Autopilot).await);
    bench.dial(&agent, Level::Autopilot).await;
    bench.call(&agent, Tool::SlewToTarget, json!({"target": "M45"})).await;
    bench.rig.revoke(&bystander).await.unwrap();
    bench.pass(SECOND * 5).await;
    assert!(bench.truth().slewing && bench.rig.agent_with_key(&new.key).is_some());
    bench.rig.revoke(&agent).await.unwrap();
    assert_eq!(bench.rig.agent_with_key(&new.key), None);
    assert!(bench.finish().await.contains("the owner revoked") && is_still(&bench));
    assert!(!bench.rig.status().halted);
}

#[tokio::test(start_paused = true)]
async fn shutting_down_leaves_the_mount_still() {
    let bench = Bench::unparked().await;
    bench.track(-2.0, 30.0).await;
    bench.rig.shut_down().await.unwrap();
    assert!(is_still(&bench));
    assert_eq!(bench.texts(Kind::Rig).await.last().unwrap(), "The rig shut down.");
    assert_eq!(bench.owner("park", json!({})).await.status, Status::Refused);
}

#[tokio::test(start_paused = true)]
async fn a_tap_or_an_approval_that_was_waiting_when_halt_was_pressed_never_runs() {
    let bench = Bench::unparked().await;
    let id = bench.ask(&bench.agent("Scout", Level::Ask).await, "M45").await;
    bench.owner("halt", json!({})).await;
    let halt_again = async {
        bench.pass(MILLISECOND * 700).await;
        bench.owner("halt", json!({})).await;
    };
    let (approval, tap, ()) =
        tokio::join!(bench.rig.approve(&id), bench.owner("home", json!({})), halt_again);
    assert_eq!((approval.unwrap().status, tap.status), (Status::Refused, Status::Refused));
    bench.pass(MINUTE).await;
    assert_eq!(bench.truth().slews, 0);
}

#[tokio::test(start_paused = true)]
async fn a_halt_that_is_owed_outlasts_a_restart() {
    let bench = Bench::unparked().await;
    bench.track(-2.0, 30.0).await;
    bench.fault(SimFault::LinkLoss, true);
    bench.owner("halt", json!({})).await;
    let bench = bench.crash_for(MINUTE).await;
    bench.fault(SimFault::LinkLoss, false);
    bench.pass(SECOND * 5).await;
    assert!(is_still(&bench));
}

#[tokio::test(start_paused = true)]
async fn a_park_that_cannot_be_made_halts_the_mount_only_if_it_would_have_run() {
    for (level, tracks_on) in [(Level::Ask, true), (Level::Autopilot, false)] {
        let bench = Bench::unparked().await;
        let agent = bench.agent("Scout", level).await;
        bench.track(-2.0, 30.0).await;
        bench.fault(SimFault::LinkLoss, true);
        let reply = bench.call(&agent, Tool::Park, json!({})).await;
        assert_eq!(reply["message"].as_str().unwrap().contains("halting the mount instead"), !tracks_on);
        bench.fault(SimFault::LinkLoss, false);
        bench.pass(SECOND * 5).await;
        assert_eq!(bench.truth().tracking, tracks_on);
    }
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_keeps_trying_to_park_does_not_keep_a_still_mount_busy() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    bench.blip(SimFault::PowerLoss, SECOND).await;
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "needs_homing");
    assert!(!bench.rig.status().mount.busy && bench.alerted("Pilot cannot park").await);
}
