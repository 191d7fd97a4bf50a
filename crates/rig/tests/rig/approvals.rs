use rig::{AnswerError, Kind, Status};
use serde_json::json;
use sim::SimFault;
use trust::{Level, Tool};

use crate::bench::{Bench, DiskState, MILLISECOND, MINUTE, SECOND};

async fn asking() -> (Bench, rig::AgentId) {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    (bench, agent)
}

fn settled_as(answer: Result<rig::Reply, AnswerError>) -> Status {
    match answer {
        Err(AnswerError::AlreadySettled(reply)) => reply.status,
        other => panic!("not settled: {other:?}"),
    }
}

#[tokio::test(start_paused = true)]
async fn a_slew_moves_nothing_until_approved_and_then_arrives() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    bench.pass(MINUTE).await;
    assert_eq!(bench.truth().slews, 0);
    assert_eq!(bench.rig.approve(&id).await.unwrap().status, Status::Approved);
    assert_eq!(bench.request_status(&agent).await["action"]["state"], "running");
    assert!(bench.rig.waiting_requests().is_empty());
    bench.finish().await;
    assert_eq!(bench.request_status(&agent).await["action"]["state"], "done");
    assert!(bench.degrees_from("M45") < 0.1 && bench.truth().tracking);
}

#[tokio::test(start_paused = true)]
async fn a_move_that_the_checks_refuse_is_put_to_nobody() {
    let (bench, agent) = asking().await;
    assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M8"})).await, "below_floor");
    assert_eq!(bench.verdict(&agent, Tool::Unpark, json!({})).await, "done");
    assert!(bench.rig.waiting_requests().is_empty());
    assert_eq!(bench.rig.agents()[0].motions_left_this_hour, 10);
}

#[tokio::test(start_paused = true)]
async fn a_slews_card_is_written_by_the_rig_from_the_resolved_action() {
    let (bench, agent) = asking().await;
    bench.run("slew_to_target", json!({"target": "M31"})).await;
    bench.ask(&agent, "pleiades").await;
    let card = bench.rig.waiting_requests().remove(0);
    let facts: Vec<_> = card.facts.iter().map(|fact| format!("{}: {}", fact.label, fact.value)).collect();
    let reason = card.reason.unwrap();
    insta::assert_snapshot!(
        "slew_card",
        [&card.agent, &card.title, &facts.join("\n"), &*reason, card.limits, &card.why].join("\n")
    );
}

#[tokio::test(start_paused = true)]
async fn coordinates_are_headed_as_coordinates_whatever_the_agent_calls_them() {
    let (bench, agent) = asking().await;
    let arguments = json!({"target": "Harmless Nebula", "ra_hours": "03:30:00", "dec_degrees": "-00:30:00", "reason": "M31"});
    assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, arguments).await, "waiting");
    let card = bench.rig.waiting_requests().remove(0);
    assert!(card.title.starts_with("Slew to coordinates RA 03h 30m 00.0s, Dec"), "{}", card.title);
    assert!(!format!("{:?}", (card.title, card.facts)).contains("Harmless"));
}

#[tokio::test(start_paused = true)]
async fn twenty_simultaneous_approvals_cause_one_slew() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    let mut answers = tokio::task::JoinSet::new();
    for _ in 0..20 {
        let (rig, id) = (bench.rig.clone(), id.clone());
        answers.spawn(async move { rig.approve(&id).await });
    }
    let (won, late): (Vec<_>, Vec<_>) = answers.join_all().await.into_iter().partition(Result::is_ok);
    assert_eq!(won.len(), 1);
    assert!(late.into_iter().all(|answer| settled_as(answer) == Status::Approved));
    bench.finish().await;
    assert_eq!((bench.truth().slews, bench.texts(Kind::Approved).await.len()), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn an_approval_racing_a_denial_has_one_winner() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    let (approval, denial) = tokio::join!(bench.rig.approve(&id), bench.rig.deny(&id, None));
    assert_ne!(approval.is_ok(), denial.is_ok());
    bench.pass(MINUTE).await;
    assert_eq!(bench.truth().slews, u32::from(approval.is_ok()));
}

#[tokio::test(start_paused = true)]
async fn a_request_expires_at_exactly_ten_minutes_whatever_the_wall_clock_does() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    bench.clock.step_utc(-3600);
    bench.pass(MINUTE * 10 - MILLISECOND).await;
    assert_eq!(bench.request_status(&agent).await["status"], "waiting");
    bench.pass(MILLISECOND).await;
    assert_eq!(settled_as(bench.rig.approve(&id).await), Status::Expired);
    assert_eq!(bench.request_status(&agent).await["status"], "expired");
    assert_eq!((bench.truth().slews, bench.texts(Kind::Expired).await.len()), (0, 1));
}

#[tokio::test(start_paused = true)]
async fn the_same_action_returns_the_waiting_request_without_extending_it() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    bench.pass(MINUTE * 9).await;
    let again =
        bench.call(&agent, Tool::SlewToTarget, json!({"target": "the Pleiades", "reason": "urgent!"})).await;
    assert_eq!((&again["request_id"], &again["expires_in_seconds"]), (&json!(id), &json!(60)));
    assert_eq!(&*bench.rig.waiting_requests()[0].reason.clone().unwrap(), "a fine sight");
    assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M31"})).await, "request_pending");
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "request_pending");
    assert_eq!(bench.rig.agents()[0].motions_left_this_hour, 9);
}

#[tokio::test(start_paused = true)]
async fn a_denial_is_relayed_with_its_note_and_refuses_motion_for_exactly_five_minutes() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    bench.rig.deny(&id, Some("not\ntonight")).await.unwrap();
    let told = bench.request_status(&agent).await;
    assert_eq!(told["status"], "denied");
    assert!(
        told["message"].as_str().unwrap().contains("\"not tonight\". Ask the person before you try again"),
        "{told}"
    );
    assert_eq!(settled_as(bench.rig.approve(&id).await), Status::Denied);
    bench.pass(MINUTE * 5 - MILLISECOND).await;
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "recently_denied");
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "L"})).await, "done");
    bench.pass(MILLISECOND).await;
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "waiting");
}

#[tokio::test(start_paused = true)]
async fn any_change_of_level_and_a_revocation_withdraw_the_request() {
    let (bench, agent) = asking().await;
    for level in [Level::Autopilot, Level::Watch] {
        let id = bench.ask(&agent, "M45").await;
        bench.dial(&agent, Level::Ask).await;
        assert_eq!(bench.request_status(&agent).await["status"], "waiting");
        bench.dial(&agent, level).await;
        assert_eq!(settled_as(bench.rig.approve(&id).await), Status::Withdrawn);
        bench.dial(&agent, Level::Ask).await;
    }
    let id = bench.ask(&agent, "M45").await;
    bench.rig.revoke(&agent).await.unwrap();
    assert_eq!(settled_as(bench.rig.approve(&id).await), Status::Withdrawn);
    assert_eq!((bench.truth().slews, bench.texts(Kind::Withdrawn).await.len()), (0, 3));
}

#[tokio::test(start_paused = true)]
async fn a_revocation_or_a_halt_beats_an_approval_that_is_waiting_for_the_disk() {
    for revoke in [true, false] {
        let (bench, agent) = asking().await;
        let id = bench.ask(&agent, "M45").await;
        bench.disk.state.send_replace(DiskState::Stalled);
        let meddle = async {
            bench.pass(SECOND).await;
            if revoke {
                bench.rig.revoke(&agent).await.unwrap()
            } else {
                drop(bench.owner("halt", json!({})).await)
            }
        };
        let mend = async {
            bench.pass(SECOND * 2).await;
            bench.disk.state.send_replace(DiskState::Working);
        };
        let _ = tokio::join!(bench.rig.approve(&id), meddle, mend);
        bench.pass(MINUTE).await;
        assert_eq!((bench.truth().slews, bench.rig.status().mount.busy), (0, false));
    }
}

#[tokio::test(start_paused = true)]
async fn a_restart_drops_the_request_says_so_and_keeps_the_counts() {
    let (bench, agent) = asking().await;
    let denied = bench.agent("Denied", Level::Ask).await;
    bench.rig.deny(&bench.ask(&denied, "M31").await, None).await.unwrap();
    let id = bench.ask(&agent, "M45").await;
    let bench = bench.crash_for(MINUTE).await;

    assert!(bench.rig.waiting_requests().is_empty());
    let told = bench.call(&agent, Tool::GetApprovalStatus, json!({"request_id": id})).await;
    assert!(told["status"] == "withdrawn" && told["message"].as_str().unwrap().contains("restart"), "{told}");
    assert!(bench.texts(Kind::Withdrawn).await[0].contains("restart"));
    assert_ne!(bench.ask(&agent, "M45").await, id);
    assert_eq!(settled_as(bench.rig.approve(&id).await), Status::Withdrawn);
    assert_eq!(bench.rig.agent(&agent).unwrap().0.motions_left_this_hour, 8);
    assert_eq!(bench.verdict(&denied, Tool::Park, json!({})).await, "recently_denied");
    assert_eq!(bench.truth().slews, 0);
}

#[tokio::test(start_paused = true)]
async fn approving_repeats_every_check_and_tells_both_sides_which_failed() {
    let cases = [
        (SimFault::Rain, "unsafe_weather"),
        (SimFault::CoverClosed, "cover_closed"),
        (SimFault::MountClock, "mount_clock"),
        (SimFault::PowerLoss, "needs_homing"),
        (SimFault::RoofClosed, "roof_closed"),
    ];
    for (fault, code) in cases {
        let (bench, agent) = asking().await;
        let id = bench.ask(&agent, "M45").await;
        bench.fault(fault, true);
        bench.fault(SimFault::PowerLoss, false);
        let reply = bench.rig.approve(&id).await.unwrap();
        assert_eq!((reply.status, reply.code.map(<&str>::from)), (Status::Refused, Some(code)));
        assert_eq!(bench.request_status(&agent).await["code"], code);
        assert_eq!(bench.truth().slews, 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_target_that_sets_or_a_mount_that_is_taken_while_the_request_waits_is_refused() {
    let (bench, agent) = asking().await;
    let low = bench.call(&agent, Tool::SlewToTarget, bench.place(4.48, 0.0)).await;
    bench.pass(MINUTE * 9).await;
    assert_eq!(
        bench.rig.approve(low["request_id"].as_str().unwrap()).await.unwrap().code,
        Some(trust::Code::BelowFloor)
    );

    let id = bench.ask(&agent, "M45").await;
    bench.owner("slew_to_target", json!({"target": "M31"})).await;
    assert_eq!(bench.rig.approve(&id).await.unwrap().code, Some(trust::Code::Busy));
    bench.finish().await;
    assert_eq!(bench.truth().slews, 1);
}

#[tokio::test(start_paused = true)]
async fn an_agent_sees_only_its_own_requests() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    let other = bench.agent("Other", Level::Ask).await;
    assert_eq!(bench.verdict(&other, Tool::GetApprovalStatus, json!({"request_id": id})).await, "unknown");
    assert_eq!(bench.rig.approve("0123").await, Err(AnswerError::NoSuchRequest));
}

#[tokio::test(start_paused = true)]
async fn waiting_for_an_answer_ends_with_the_answer_or_within_25_seconds() {
    let (bench, agent) = asking().await;
    let id = bench.ask(&agent, "M45").await;
    let wait = || bench.verdict(&agent, Tool::GetApprovalStatus, json!({"wait_seconds": "600"}));
    let began = bench.clock.now().elapsed;
    assert_eq!(wait().await, "waiting");
    assert!((SECOND * 24..SECOND * 25).contains(&(bench.clock.now().elapsed - began)));

    let began = bench.clock.now().elapsed;
    let answer = async {
        bench.pass(SECOND * 3).await;
        bench.rig.deny(&id, None).await.unwrap();
    };
    assert_eq!(tokio::join!(wait(), answer).0, "denied");
    assert_eq!(bench.clock.now().elapsed - began, SECOND * 3);
}

#[tokio::test(start_paused = true)]
async fn limits_that_have_lapsed_stay_lapsed_when_the_clock_is_behind_at_the_next_start() {
    let (bench, agent) = asking().await;
    bench.rig.deny(&bench.ask(&agent, "M45").await, None).await.unwrap();
    bench.pass(MINUTE * 61).await;
    bench.clock.step_utc(-7200);
    let agent = bench.crash_for(SECOND).await.rig.agents().remove(0);
    assert_eq!((agent.motions_left_this_hour, agent.motion_refused_for_seconds), (10, None));
}
