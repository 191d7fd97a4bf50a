//! The built-in operator and its dial.

use super::*;

fn all_tiers(tier: &str) -> Value {
    json!({"pause_subs": tier, "resume_subs": tier, "rerun_autofocus": tier, "safe_park": "notify", "reacquire_target": tier})
}

#[tokio::test(start_paused = true)]
async fn at_watch_only_which_is_the_default_it_explains_and_runs_nothing() {
    let bench = Bench::long_run(json!({"tiers": all_tiers("notify")})).await;
    bench.blip(SimFault::Wind, 30 * MINUTE).await;
    assert_eq!(
        (bench.state(), bench.cards().len(), bench.lines_with("The likely cause is wind")),
        (RunState::Running, 0, 1)
    );
}

#[tokio::test(start_paused = true)]
async fn it_pauses_for_wind_by_its_tier_and_below_autopilot_asks_before_the_resume_that_moves_the_mount() {
    for dial in ["ask", "autopilot"] {
        let bench = Bench::long_run(json!({"operator": dial, "tiers": all_tiers("notify")})).await;
        bench.blip(SimFault::Wind, 30 * MINUTE).await;
        assert_eq!((bench.state(), bench.cards().len()), (RunState::Paused, 0));
        if dial == "ask" {
            let card = bench.approve_next().await;
            assert!(card.tool == "resume_subs" && card.why.contains("Ask before motion"), "{card:?}");
        }
        bench.takes_a_good_frame_within(10 * MINUTE).await;
    }
}

#[tokio::test(start_paused = true)]
async fn turning_the_dial_to_watch_only_withdraws_its_confirmations_refuses_a_late_answer_and_keeps_the_tiers()
 {
    let bench = Bench::long_run(json!({"operator": "autopilot", "tiers": {"resume_subs": "silent"}})).await;
    let tiers = bench.rig.policy().tiers.clone();
    bench.fault(SimFault::Wind, true);
    let card = bench.next_card().await;
    assert_eq!((card.agent.as_str(), card.tool), ("The built-in operator", "pause_subs"));
    bench.policy(json!({"operator": "watch"})).await;
    assert!(bench.cards().is_empty());
    assert!(
        matches!(bench.rig.approve(&card.id).await, Err(rig::AnswerError::AlreadySettled(reply)) if reply.status == Status::Withdrawn)
    );
    bench.policy(json!({"operator": "ask"})).await;
    bench.pass(5 * MINUTE).await;
    assert_eq!((bench.state(), &bench.rig.policy().tiers), (RunState::Running, &tiers));
}

#[tokio::test(start_paused = true)]
async fn it_takes_up_cloud_and_rain_only_where_guardian_leaves_them() {
    for guardian_is_on in [true, false] {
        let policy = json!({"operator": "autopilot", "tiers": all_tiers("notify"), "night_mode": guardian_is_on, "protection": guardian_is_on});
        let bench = Bench::long_run(policy).await;
        bench.blip(SimFault::Cloud, 15 * MINUTE).await;
        assert_eq!(bench.state(), RunState::Paused);
        bench.takes_a_good_frame_within(10 * MINUTE).await;
        bench.blip(SimFault::Rain, 3 * MINUTE).await;
        assert!(bench.truth().parked);
        let acts = ["Guardian is going to", "The built-in operator is going to"]
            .map(|words| bench.lines_with(words));
        assert_eq!(acts, if guardian_is_on { [2, 0] } else { [0, 3] }, "{}", bench.journal_text());
    }
}

#[tokio::test(start_paused = true)]
async fn it_refocuses_for_soft_stars_and_parks_a_run_that_is_stuck() {
    let bench = Bench::set_for_runs(|settings| settings.run.refocus_hfr_percent = 1000.0).await;
    bench.policy(json!({"operator": "autopilot", "tiers": all_tiers("notify")})).await;
    let bench = bench.begin_long_run().await;
    bench.fault(SimFault::FocusDrift, true);
    bench.pass(10 * MINUTE).await;
    assert!(
        (bench.truth().focus_position - bench.truth().best_focus_position).abs() < 20
            && bench.rig.incidents().is_empty()
    );
    bench.disk.state.send_replace(DiskState::NoRoomForFrames);
    bench.pass(29 * MINUTE).await;
    assert!(!bench.truth().parked);
    bench.within(5 * MINUTE, || bench.truth().parked).await;
}

#[tokio::test(start_paused = true)]
async fn its_question_is_withdrawn_when_the_trouble_has_passed() {
    let bench = Bench::long_run(json!({"operator": "autopilot"})).await;
    bench.blip(SimFault::Wind, 5 * MINUTE).await;
    assert_eq!(bench.cards(), ["The built-in operator: pause_subs"]);
    bench.within(5 * MINUTE, || bench.cards().is_empty()).await;
}

#[tokio::test(start_paused = true)]
async fn a_run_that_it_paused_for_wind_is_still_finished_at_dawn() {
    let bench = Bench::imaging(settings(), "2027-01-02T12:45:00Z", true).await;
    bench.policy(json!({"operator": "autopilot", "tiers": all_tiers("notify")})).await;
    let bench = bench.begin_long_run().await;
    bench.fault(SimFault::Wind, true);
    bench.within(30 * MINUTE, || bench.state() == RunState::Finished).await;
}
