use rig::{Kind, Status};
use serde_json::json;
use sim::SimFault;
use trust::{Code, Level, Tool};

use crate::bench::{Bench, MILLISECOND, MINUTE, SECOND};

async fn tracking() -> Bench {
    let bench = Bench::unparked().await;
    bench.track(-3.0, 20.0).await;
    bench
}

async fn slew_code(bench: &Bench) -> Option<Code> {
    bench.owner("slew_to_target", json!({"target": "M45"})).await.code
}

#[tokio::test(start_paused = true)]
async fn a_loss_of_power_makes_the_position_unknown_until_a_home_on_sensors() {
    let bench = tracking().await;
    bench.blip(SimFault::PowerLoss, MILLISECOND).await;
    assert_eq!(slew_code(&bench).await, Some(Code::NeedsHoming));
    assert_eq!(bench.rig.status().mount.dec_degrees, None);

    let bench = bench.crash_for(MINUTE).await;
    assert_eq!(slew_code(&bench).await, Some(Code::NeedsHoming));
    assert_eq!(bench.owner("park", json!({})).await.code, Some(Code::NeedsHoming));
    assert!(bench.truth().slews == 1 && bench.alerted("its position is unknown").await);

    let agent = bench.agent("Pilot", Level::Autopilot).await;
    assert_eq!(bench.verdict(&agent, Tool::Home, json!({})).await, "started");
    assert_eq!(bench.finish().await, "The mount is at home.");
    bench.run("slew_to_target", json!({"target": "M45"})).await;
    assert!(bench.degrees_from("M45") < 0.1);
}

#[tokio::test(start_paused = true)]
async fn the_owners_word_ends_an_unknown_position() {
    let bench = tracking().await;
    bench.blip(SimFault::PowerLoss, SECOND).await;
    assert_eq!(bench.owner("confirm_position", json!({})).await.status, Status::Done);
    assert!(bench.texts(Kind::Action).await.last().unwrap().contains("confirmed"));
    assert_eq!(slew_code(&bench.crash_for(MINUTE).await).await, None);
}

#[tokio::test(start_paused = true)]
async fn a_power_cut_that_takes_the_computer_too_is_noticed_on_starting() {
    let bench = tracking().await;
    let sim = bench.sim.clone();
    let cut = async {
        tokio::time::sleep(SECOND).await;
        sim.set_fault(SimFault::PowerLoss, true);
        sim.set_fault(SimFault::PowerLoss, false);
    };
    let (bench, ()) = tokio::join!(bench.crash_for(MINUTE), cut);
    assert_eq!(slew_code(&bench).await, Some(Code::NeedsHoming));
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_comes_back_where_it_should_be_keeps_its_position() {
    let bench = tracking().await;
    bench.blip(SimFault::LinkLoss, MINUTE * 40).await;
    let bench = bench.crash_for(MINUTE * 40).await;
    assert!(bench.truth().tracking && bench.alerted("not answering").await);
    assert_eq!(bench.run("park", json!({})).await, "The mount is parked.");
    bench.blip(SimFault::PowerLoss, MINUTE * 10).await;
    assert_eq!(slew_code(&bench.unpark().await).await, None);
}

#[tokio::test(start_paused = true)]
async fn a_link_lost_in_mid_slew_ends_in_a_known_still_mount_with_nothing_resent() {
    for outage in [SECOND * 2, MINUTE] {
        let bench = Bench::unparked().await;
        slew_code(&bench).await;
        bench.pass(SECOND * 3).await;
        bench.blip(SimFault::LinkLoss, outage).await;
        bench.pass(MINUTE).await;
        assert!(bench.finish().await.contains("not answering"));
        let (truth, mount) = (bench.truth(), bench.rig.status().mount);
        assert_eq!(
            (truth.slews, truth.slewing, truth.tracking, mount.position_unknown),
            (1, false, false, false)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn power_lost_in_mid_move_is_never_explained_away() {
    for (action, arguments) in
        [("slew_to_target", json!({"target": "M31"})), ("home", json!({})), ("park", json!({}))]
    {
        let bench = tracking().await;
        bench.owner(action, arguments).await;
        bench.pass(SECOND * 5).await;
        bench.blip(SimFault::PowerLoss, MILLISECOND).await;
        bench.finish().await;
        assert_eq!(slew_code(&bench).await, Some(Code::NeedsHoming), "{action}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_jump_of_the_computers_clock_is_reported_and_never_pushed_to_a_ticking_mount() {
    let bench = tracking().await;
    bench.clock.step_utc(3600);
    bench.pass(SECOND * 5).await;
    assert!(bench.alerted("clock jumped by +3600 s").await);
    assert_eq!(slew_code(&bench).await, Some(Code::MountClock));
    assert!(!bench.sent().iter().any(|(command, _)| matches!(command, devices::MountCommand::SetClock(_))));
}

#[tokio::test(start_paused = true)]
async fn a_power_cut_too_brief_to_break_the_link_is_noticed() {
    let bench = tracking().await;
    bench.pass(SECOND * 2).await;
    bench.fault(SimFault::Brownout, true);
    bench.pass(SECOND * 2).await;
    assert_eq!(slew_code(&bench).await, Some(Code::NeedsHoming));
}

#[tokio::test(start_paused = true)]
async fn a_move_cut_short_by_a_crash_is_reported_once() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    bench.rig.approve(&bench.ask(&agent, "M45").await).await.unwrap();
    let bench = bench.crash_for(MINUTE).await.crash_for(SECOND).await;
    assert_eq!(
        bench.texts(Kind::Alert).await,
        ["A restart cut the slew to M45 (Pleiades) short, so the rig does not know how it ended."]
    );
    assert!(bench.request_status(&agent).await["message"].as_str().unwrap().contains("restarted since"));
}

#[tokio::test(start_paused = true)]
async fn a_brownout_in_mid_move_or_near_the_pole_is_noticed() {
    for (action, arguments) in [("slew_to_target", json!({"target": "M31"})), ("park", json!({}))] {
        let bench = tracking().await;
        bench.owner(action, arguments).await;
        bench.pass(SECOND * 5).await;
        bench.fault(SimFault::Brownout, true);
        bench.finish().await;
        assert_eq!(slew_code(&bench).await, Some(Code::NeedsHoming), "{action}");
    }
    let bench = Bench::unparked().await;
    bench.track(-1.0, 89.3).await;
    bench.pass(SECOND * 2).await;
    bench.fault(SimFault::Brownout, true);
    bench.pass(SECOND * 2).await;
    assert_eq!(slew_code(&bench).await, Some(Code::NeedsHoming));
}

#[tokio::test(start_paused = true)]
async fn homing_and_a_halt_on_the_way_through_the_pole_raise_no_doubt() {
    let bench = tracking().await;
    assert_eq!(bench.run("home", json!({})).await, "The mount is at home.");
    bench.track(-3.0, 20.0).await;
    bench.owner("slew_to_target", bench.place(3.0, 20.0)).await;
    bench.pass(MILLISECOND * 18_250).await;
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE).await;
    assert!(bench.truth().dec_degrees > 89.0 && bench.texts(Kind::Alert).await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_brownout_during_somebody_elses_move_loses_the_position() {
    let cases = [
        (SimFault::HandController, 30.0, 2 * SECOND),
        (SimFault::SlewHang, 30.0, MINUTE),
        (SimFault::SlewHang, 87.0, MINUTE),
    ];
    for (fault, dec_degrees, after) in cases {
        let bench = Bench::unparked().await;
        bench.track(-3.0, dec_degrees).await;
        bench.fault(fault, true);
        bench.pass(after).await;
        bench.blip(SimFault::Brownout, SECOND).await;
        bench.pass(MINUTE).await;
        assert!(bench.alerted("so its position is unknown").await, "{fault:?} at {dec_degrees}");
    }
}
