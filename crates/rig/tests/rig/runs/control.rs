//! Starting, pausing and stopping a run, and what may be done beside one.

use devices::MountCommand;
use rig::GrantChange;
use sim::SimFault;
use trust::{Code, Level, Tool};

use super::*;
use crate::bench::{DiskState, MILLISECOND};

async fn asked_to_start() -> (Bench, rig::AgentId, String, Value) {
    let bench = Bench::for_runs().await;
    let plan = sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 2)])]);
    bench.save(plan.clone()).await;
    let agent = bench.agent("Ada", Level::Ask).await;
    let reply = bench.call(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await;
    (bench, agent, reply["request_id"].as_str().unwrap().into(), plan)
}

#[tokio::test(start_paused = true)]
async fn the_card_lists_the_steps_and_an_approval_runs_them_on_one_motion_of_the_budget() {
    let (bench, agent, request, _) = asked_to_start().await;
    let card = &bench.rig.waiting_requests()[0];
    let facts: Vec<_> = card.facts.iter().map(|fact| format!("{}: {}", fact.label, fact.value)).collect();
    insta::assert_snapshot!(format!("{}\n{}", card.title, facts.join("\n")));
    assert_eq!((bench.state(), bench.truth().parked), (RunState::Idle, true));
    assert_eq!(bench.rig.approve(&request).await.unwrap().status, Status::Approved);
    assert_eq!(
        bench.verdict(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await,
        "sequence_running"
    );
    bench.finishes_quietly().await;
    assert_eq!(bench.request_status(&agent).await["action"]["state"], "done");
    assert_eq!(bench.call(&agent, Tool::ExplainRig, json!({})).await["motions_left_this_hour"], 9);
}

#[tokio::test(start_paused = true)]
async fn the_card_does_not_promise_a_stop_from_an_agent_whose_switch_is_off() {
    let bench = Bench::for_runs().await;
    bench.save(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 2)])])).await;
    let agent = bench.agent("Ada", Level::Ask).await;
    let off: GrantChange = serde_json::from_value(json!({"switches": {"sequences": false}})).unwrap();
    bench.rig.change_grant(&agent, off).await.unwrap();
    bench.call(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await;
    assert!(bench.rig.waiting_requests()[0].facts.iter().all(|fact| !fact.value.contains("Ada")));
}

#[tokio::test(start_paused = true)]
async fn an_approval_starts_nothing_once_the_sequence_or_the_conditions_have_changed() {
    for code in [Code::SequenceChanged, Code::UnsafeWeather, Code::CoverClosed, Code::SequenceRunning] {
        let (bench, _, request, plan) = asked_to_start().await;
        let id = bench.rig.library(None, None).sequences[0].id.clone();
        match code {
            Code::SequenceChanged => {
                let changed = serde_json::from_value(with(plan, json!({"after": []}))).unwrap();
                bench.rig.save_sequence(Some(&id), changed).await.unwrap();
            }
            Code::UnsafeWeather => bench.fault(SimFault::Rain, true),
            Code::CoverClosed => bench.fault(SimFault::CoverClosed, true),
            _ => bench.start(json!({"name": "Darks", "targets": [{"name": "D", "frames": [{"kind": "dark", "seconds": 600, "count": 1}]}]})).await,
        }
        assert_eq!(bench.rig.approve(&request).await.unwrap().code, Some(code));
        bench.pass(MINUTE).await;
        assert!(bench.truth().parked);
    }
}

#[tokio::test(start_paused = true)]
async fn a_start_allows_for_what_the_run_does_first_and_for_nothing_else() {
    let bench = Bench::for_runs().await;
    bench.fault(SimFault::CoverClosed, true);
    bench.fault(SimFault::RoofClosed, true);
    let plan = |before| {
        with(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])]), json!({"before": before}))
    };
    assert_eq!(bench.try_start(plan(json!([]))).await.code, Some(Code::Parked));
    assert_eq!(bench.try_start(plan(json!(["unpark"]))).await.code, Some(Code::CoverClosed));
    assert_eq!(bench.try_start(plan(json!(["unpark", "open_cover"]))).await.code, Some(Code::RoofClosed));
    assert_eq!(
        bench.sent().iter().filter(|(command, _)| !matches!(command, MountCommand::SetSite(_))).count(),
        0
    );
    bench.start(plan(json!(["open_roof", "unpark", "open_cover"]))).await;
    bench.finishes_quietly().await;
}

#[tokio::test(start_paused = true)]
async fn a_run_that_is_going_and_one_that_is_paused_refuse_what_would_spoil_them() {
    let bench = Bench::mid_run().await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    let calls = [
        (Tool::SlewToTarget, json!({"target": "M31"})),
        (Tool::SetFilter, json!({"filter": "Ha"})),
        (Tool::StartSequence, json!({"sequence": "Test"})),
        (Tool::Unpark, json!({})),
        (Tool::Home, json!({})),
        (Tool::Park, json!({})),
    ];
    for (tool, arguments) in &calls {
        assert_eq!(bench.verdict(&agent, *tool, arguments.clone()).await, "sequence_running");
    }
    assert_eq!(bench.owner("take_frame", json!({"seconds": 1})).await.code, Some(Code::SequenceRunning));
    assert_eq!(bench.verdict(&agent, Tool::PauseSequence, json!({})).await, "started");
    assert!(bench.rig.run_progress().pausing);
    assert!(bench.ends(RunState::Paused).await.contains("Ada paused it"));
    assert!(bench.captions().len() == 2 && bench.truth().tracking);
    let mut verdicts = Vec::new();
    for (tool, arguments) in calls {
        verdicts.push(bench.verdict(&agent, tool, arguments).await);
        bench.pass(2 * MINUTE).await;
    }
    assert_eq!(
        verdicts,
        ["sequence_running", "sequence_running", "sequence_running", "done", "started", "started"]
    );
    assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "started");
    bench.finishes_quietly().await;
    assert_eq!(bench.captions().len(), 10);
}

#[tokio::test(start_paused = true)]
async fn a_stop_is_at_once_and_final_and_runs_no_after_command() {
    let bench = Bench::mid_run().await;
    let agent = bench.agent("Ada", Level::Ask).await;
    assert_eq!(bench.verdict(&agent, Tool::StopSequence, json!({})).await, "done");
    assert_eq!(bench.state(), RunState::Stopped);
    assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "unavailable");
    bench.pass(HOUR).await;
    let truth = bench.truth();
    assert_eq!((truth.parked, truth.tracking, bench.captions().len()), (false, false, 1));
    assert_eq!(bench.rig.guiding().state, Some("stopped"));
    assert_eq!(bench.crash_for(MINUTE).await.state(), RunState::Idle);
}

#[tokio::test(start_paused = true)]
async fn a_stop_at_any_moment_leaves_the_mount_still() {
    for seconds in (0..200).step_by(7) {
        let bench = Bench::for_runs().await;
        bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 9)])])).await;
        bench.pass(seconds * SECOND).await;
        bench.owner("stop_sequence", json!({})).await;
        bench.pass(5 * SECOND).await;
        let stopped = bench.truth();
        bench.pass(10 * MINUTE).await;
        assert!(!stopped.slewing && !stopped.tracking, "after {seconds} s");
        assert_eq!((bench.truth().slews, bench.rig.guiding().state), (stopped.slews, Some("stopped")));
        assert!(bench.rig.status().running.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_stop_does_not_wait_for_a_camera_that_has_gone_and_a_park_still_works() {
    let bench = Bench::mid_run().await;
    bench.fault(SimFault::CameraHang, true);
    bench.until_frames(2).await;
    bench.pass(10 * SECOND).await;
    let asked = bench.clock.now().elapsed;
    assert_eq!(bench.owner("stop_sequence", json!({})).await.status, Status::Done);
    bench.pass(MILLISECOND).await;
    assert!(!bench.truth().tracking && bench.clock.now().elapsed - asked < 20 * MILLISECOND);
    assert_eq!(bench.run("park", json!({})).await, "The mount is parked.");
}

#[tokio::test(start_paused = true)]
async fn a_stop_and_a_pause_need_no_journal() {
    for state in [DiskState::Full, DiskState::Stalled] {
        let bench = Bench::mid_run().await;
        let agent = bench.agent("Ada", Level::Autopilot).await;
        bench.disk.state.send_replace(state);
        let asked = bench.clock.now().elapsed;
        assert_eq!(bench.verdict(&agent, Tool::StopSequence, json!({})).await, "done");
        assert!(bench.clock.now().elapsed - asked < 20 * MILLISECOND);
        bench.pass(MINUTE).await;
        assert_eq!(
            bench.verdict(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await,
            "unavailable"
        );
        bench.disk.state.send_replace(DiskState::Working);
        bench.pass(MINUTE).await;
        assert_eq!(bench.lines_with("Ada began to stop the run"), 1);

        bench.owner("start_sequence", json!({"sequence": "Test"})).await;
        bench.disk.state.send_replace(state);
        assert_ne!(bench.call(&agent, Tool::PauseSequence, json!({})).await["status"], "refused");
        bench.ends(RunState::Paused).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_owners_park_and_halt_pause_the_run_at_once_and_a_stop_leaves_that_park_alone() {
    let bench = Bench::mid_run().await;
    let agent = bench.agent("Ada", Level::Ask).await;
    bench.owner("halt", json!({})).await;
    assert_eq!(bench.state(), RunState::Paused);
    bench.pass(10 * MINUTE).await;
    assert_eq!(
        (bench.truth().tracking, bench.rig.guiding().state, bench.captions().len()),
        (false, Some("stopped"), 1)
    );
    bench.resume().await;
    bench.pass(2 * SECOND).await;
    assert_eq!(
        (bench.owner("park", json!({})).await.status, bench.state()),
        (Status::Started, RunState::Paused)
    );
    bench.pass(5 * SECOND).await;
    assert_eq!(bench.verdict(&agent, Tool::StopSequence, json!({})).await, "done");
    bench.pass(2 * MINUTE).await;
    assert!(bench.truth().parked);
}

#[tokio::test(start_paused = true)]
async fn the_run_pauses_and_does_not_slew_back_when_its_view_or_its_mount_is_taken() {
    for fault in [SimFault::CoverClosed, SimFault::Brownout, SimFault::PowerLoss] {
        let bench = Bench::mid_run().await;
        let slews = bench.truth().slews;
        bench.fault(fault, true);
        bench.ends(RunState::Paused).await;
        assert!(
            bench.alerted("is paused").await
                && bench.captions().iter().skip(1).all(|caption| caption.flaw.is_some())
        );
        assert_eq!(bench.truth().slews, slews);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stop_or_pause_that_comes_while_a_start_or_resume_writes_its_receipt_is_not_lost() {
    let bench = Bench::for_runs().await;
    bench.save(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 9)])])).await;
    let cut_short = async |first: &str, given: Value, second: &str| {
        bench.disk.state.send_replace(DiskState::Stalled);
        let later = async {
            bench.pass(SECOND).await;
            let recovery = async {
                bench.pass(SECOND).await;
                bench.disk.state.send_replace(DiskState::Working);
            };
            tokio::join!(bench.owner(second, json!({})), recovery)
        };
        tokio::join!(bench.owner(first, given), later);
        bench.pass(10 * MINUTE).await;
    };
    cut_short("start_sequence", json!({"sequence": "Test"}), "stop_sequence").await;
    assert!(bench.truth().parked && bench.state().is_over());
    bench.owner("start_sequence", json!({"sequence": "Test"})).await;
    bench.owner("pause_sequence", json!({})).await;
    bench.ends(RunState::Paused).await;
    cut_short("resume_sequence", json!({}), "pause_sequence").await;
    assert_eq!((bench.state(), bench.captions().len()), (RunState::Paused, 0));
}

#[tokio::test(start_paused = true)]
async fn a_resume_is_not_answered_as_started_while_the_run_is_about_to_pause() {
    let bench = Bench::mid_run().await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.owner("pause_sequence", json!({})).await;
    bench.ends(RunState::Paused).await;
    assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "started");
    bench.pass(2 * MINUTE).await;
    assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "started");
    bench.call(&agent, Tool::PauseSequence, json!({})).await;
    assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "sequence_running");
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_is_moved_by_hand_in_a_targets_last_frame_is_not_slewed_to_the_next() {
    let bench = Bench::for_runs().await;
    bench
        .start(sequence(["A", "B"].map(|name| bench.target(name, -3.0, 40.0, [lights("L", 300.0, 1)]))))
        .await;
    bench.pass(4 * MINUTE).await;
    let slews = bench.truth().slews;
    bench.fault(SimFault::HandController, true);
    assert!(bench.ends(RunState::Paused).await.contains("has been moved"));
    assert_eq!(bench.truth().slews, slews);
}

#[tokio::test(start_paused = true)]
async fn a_centering_move_that_fails_pauses_the_run_and_is_not_sent_again() {
    let bench = Bench::for_runs().await;
    bench.start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])])).await;
    bench.pass(5 * SECOND).await;
    bench.fault(SimFault::SlewHang, true);
    bench.ends(RunState::Paused).await;
    bench.pass(HOUR).await;
    assert_eq!(bench.truth().slews, 2);
}

#[tokio::test(start_paused = true)]
async fn a_roof_does_not_close_on_a_park_that_failed() {
    let bench = Bench::for_runs().await;
    let plan = sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])]);
    bench.start(with(plan, json!({"after": ["park", "close_roof", "close_cover"]}))).await;
    bench.fault(SimFault::FalsePark, true);
    assert!(bench.ends(RunState::Failed).await.contains("the roof may touch the telescope"));
    assert_eq!((bench.truth().roof, bench.truth().cover), ("open", "closed"));
}
