//! Night mode.

use trust::Equipment;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_star_lost_for_five_seconds_changes_nothing_and_for_two_minutes_holds_the_run_and_marks_the_frame()
{
    let bench = Bench::mid_run().await;
    bench.blip(SimFault::GuideStarLost, 5 * SECOND).await;
    bench.until_frames(2).await;
    assert_eq!((bench.rig.run_progress().poor_frames, bench.texts(Kind::Alert).await.len()), (0, 0));
    bench.blip(SimFault::GuideStarLost, 2 * MINUTE).await;
    bench.ends(RunState::Paused).await;
    assert_eq!(bench.captions()[2].flaw.as_deref(), Some("it was not guided throughout"));
    bench.within(HOUR, || bench.state() == RunState::Finished).await;
}

#[tokio::test(start_paused = true)]
async fn cloud_or_a_lost_star_pauses_the_run_until_five_safe_minutes_in_a_row_whatever_the_tiers() {
    for (fault, is_guided) in
        [(SimFault::Cloud, true), (SimFault::Cloud, false), (SimFault::GuideStarLost, true)]
    {
        let bench = Bench::imaging(settings(), NIGHT, is_guided).await.begin_long_run().await;
        let agent = bench.agent("Ada", Level::Autopilot).await;
        bench.blip(fault, 30 * MINUTE).await;
        assert_eq!(bench.state(), RunState::Paused);
        assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "guardian_hold");
        bench.pass(4 * MINUTE).await;
        bench.blip(fault, 2 * MINUTE).await;
        bench.pass(295 * SECOND).await;
        assert_eq!(bench.state(), RunState::Paused, "{}", bench.journal_text());
        bench.takes_a_good_frame_within(5 * MINUTE).await;
        assert!(bench.rig.run_progress().poor_frames <= 3 && bench.lines_with("asks to") == 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cloud_that_outlasts_the_meridian_limit_still_does_not_cost_the_night() {
    let bench = Bench::for_runs().await;
    bench.start(sequence([bench.target("A", -0.5, 30.0, [lights("L", 60.0, "until_end")])])).await;
    bench.until_frames(4).await;
    bench.blip(SimFault::Cloud, 90 * MINUTE).await;
    assert!(!bench.truth().tracking);
    bench.takes_a_good_frame_within(10 * MINUTE).await;
    assert_eq!((bench.lines_with("The flip is proved"), bench.lines_with("asks to")), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn reopening_after_rain_follows_its_tier() {
    for tier in ["ask", "notify", "silent"] {
        let bench = Bench::long_run(json!({"tiers": {"reacquire_target": tier}})).await;
        bench.blip(SimFault::Rain, 20 * MINUTE).await;
        bench.pass(295 * SECOND).await;
        assert!(bench.is_put_away() && bench.cards().is_empty());
        if tier == "ask" {
            bench.pass(20 * MINUTE).await;
            assert!(bench.is_put_away());
            assert_eq!(
                (bench.cards(), bench.approve_next().await.agent_id),
                (vec!["Guardian: reacquire_target".into()], None)
            );
        }
        bench.takes_a_good_frame_within(5 * MINUTE).await;
        let told = bench
            .entries(Kind::Guardian)
            .await
            .into_iter()
            .find(|entry| entry.text.contains("is going to reacquire"))
            .unwrap();
        assert_eq!(told.notice, tier == "notify");
    }
}

#[tokio::test(start_paused = true)]
async fn a_confirmation_waits_half_an_hour_is_withdrawn_when_it_rains_again_and_a_denial_runs_nothing() {
    let bench = Bench::long_run(json!({})).await;
    bench.blip(SimFault::Rain, 5 * MINUTE).await;
    let outcome = async |card: Card| match bench.rig.approve(&card.id).await {
        Err(rig::AnswerError::AlreadySettled(reply)) => reply.status,
        other => panic!("{other:?}"),
    };
    let first = bench.next_card().await;
    assert!((1795..=1800).contains(&first.expires_in_seconds));
    bench.pass(30 * MINUTE).await;
    assert_eq!(outcome(first).await, Status::Expired);
    let second = bench.next_card().await;
    bench.blip(SimFault::Rain, MINUTE).await;
    assert_eq!(outcome(second).await, Status::Withdrawn);
    let third = bench.next_card().await;
    assert_eq!(bench.rig.deny(&third.id, None).await.unwrap().status, Status::Denied);
    bench.pass(2 * HOUR).await;
    assert!(bench.is_put_away() && bench.cards().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_silent_guider_is_restarted_by_its_tier_and_asked_about_if_it_is_shared() {
    for (tier, is_shared) in [("ask", false), ("notify", false), ("silent", true)] {
        let bench =
            Bench::set_for_runs(|settings| settings.shared.extend(is_shared.then_some(Equipment::Guider)))
                .await;
        bench.policy(json!({"tiers": {"restart_phd2": tier}})).await;
        let bench = bench.begin_long_run().await;
        bench.fault(SimFault::GuiderHang, true);
        bench.pass(MINUTE).await;
        if tier != "notify" {
            bench.pass(10 * MINUTE).await;
            assert_eq!((bench.state(), bench.approve_next().await.tool), (RunState::Paused, "restart_phd2"));
        }
        bench.takes_a_good_frame_within(5 * MINUTE).await;
        assert_eq!(bench.lines_with("The guider has been restarted"), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn trailed_frames_pause_a_run_whose_mount_says_it_tracks_and_reacquiring_mends_that_and_a_drift() {
    let bench = Bench::long_run(json!({})).await;
    bench.fault(SimFault::CableSnag, true);
    assert!(bench.ends(RunState::Paused).await.contains("frames in a row are trailed"));
    assert!(bench.rig.status().mount.tracking == Some(true) && bench.rig.run_progress().poor_frames <= 4);
    assert_eq!(bench.approve_next().await.tool, "reacquire_target");
    bench.takes_a_good_frame_within(5 * MINUTE).await;

    bench.fault(SimFault::Knock, true);
    assert_eq!((bench.approve_next().await.tool, bench.state()), ("reacquire_target", RunState::Running));
    bench.within(5 * MINUTE, || bench.rig.incidents().is_empty()).await;
    assert_eq!(bench.lines_with("began to slew"), 3);
}

#[tokio::test(start_paused = true)]
async fn retries_are_bounded_and_the_run_is_finished_at_dawn() {
    let bench = Bench::long_run(json!({"tiers": {"reacquire_target": "notify"}})).await;
    bench.fault(SimFault::CameraHang, true);
    bench.within(11 * HOUR, || bench.state() == RunState::Finished).await;
    assert!(
        bench.truth().parked && bench.lines_with("is going to reacquire") <= 4,
        "{}",
        bench.journal_text()
    );
}

#[tokio::test(start_paused = true)]
async fn guardian_resumes_only_what_it_paused_itself() {
    for taken_over_by in ["pause before", "pause during", "park", "restart"] {
        let mut bench = Bench::long_run(json!({"operator": "autopilot", "tiers": {"reacquire_target": "notify", "resume_subs": "notify"}})).await;
        let agent = bench.agent("Ada", Level::Autopilot).await;
        if taken_over_by == "pause before" {
            bench.call(&agent, Tool::PauseSequence, json!({})).await;
        }
        bench.blip(SimFault::Cloud, 10 * MINUTE).await;
        match taken_over_by {
            "pause during" => assert_eq!(bench.verdict(&agent, Tool::PauseSequence, json!({})).await, "done"),
            "park" => assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "started"),
            "restart" => bench = bench.crash_for(SECOND).await,
            _ => {}
        }
        bench.pass(2 * HOUR).await;
        assert!(bench.state() != RunState::Running && bench.cards().is_empty(), "{taken_over_by}");
    }
}

#[tokio::test(start_paused = true)]
async fn recovery_stands_back_for_ten_minutes_after_the_owners_manual_control_and_not_after_an_agents() {
    for by_owner in [true, false] {
        let bench = Bench::long_run(json!({})).await;
        let agent = bench.agent("Ada", Level::Ask).await;
        bench.blip(SimFault::GuideStarLost, 5 * MINUTE).await;
        match by_owner {
            true => assert_eq!(bench.owner("run_autofocus", json!({})).await.status, Status::Started),
            false => bench.within(MINUTE, || bench.rig.status().running.is_empty()).await,
        }
        if !by_owner {
            assert_eq!(bench.verdict(&agent, Tool::RunAutofocus, json!({})).await, "started");
        }
        bench.pass(595 * SECOND).await;
        assert_eq!(bench.state() == RunState::Paused, by_owner);
        bench.takes_a_good_frame_within(5 * MINUTE).await;
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_recovered_while_halt_is_on_or_night_mode_is_off() {
    let bench = Bench::long_run(json!({"night_mode": false})).await;
    bench.blip(SimFault::GuideStarLost, 20 * MINUTE).await;
    bench.pass(HOUR).await;
    assert_eq!((bench.state(), bench.lines_with("Guardian is going to")), (RunState::Paused, 0));

    let bench = Bench::long_run(json!({})).await;
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE).await;
    bench.resume().await;
    bench.pass(15 * MINUTE).await;
    bench.blip(SimFault::GuideStarLost, 20 * MINUTE).await;
    bench.pass(HOUR).await;
    assert_eq!(bench.state(), RunState::Paused);
    bench.owner("release_halt", json!({})).await;
    bench.takes_a_good_frame_within(10 * MINUTE).await;
}

#[tokio::test(start_paused = true)]
async fn starting_a_run_says_which_recoveries_would_wait() {
    for (tiers, words) in [
        (
            json!({}),
            "before reacquiring the target, which includes reopening after bad weather, and before restarting PHD2.",
        ),
        (json!({"reacquire_target": "notify"}), "It would wait for the owner before restarting PHD2."),
        (
            json!({"reacquire_target": "notify", "restart_phd2": "silent"}),
            "None of its recoveries would wait for the owner.",
        ),
    ] {
        let bench = Bench::for_runs().await;
        bench.policy(json!({"tiers": tiers})).await;
        let reply = bench.try_start(sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])])).await;
        assert!(reply.message.ends_with(words), "{}", reply.message);
    }
}

#[tokio::test(start_paused = true)]
async fn the_owners_own_restart_runs_one_at_a_time_and_ends_with_halt() {
    let bench = Bench::for_runs().await;
    bench.fault(SimFault::CameraHang, true);
    let restart = async |device: &str| bench.owner("restart", json!({"device": device})).await;
    assert_eq!(restart("mount").await.code, Some(Code::BadArgument));
    assert_eq!(
        (restart("camera").await.status, restart("camera").await.code),
        (Status::Started, Some(Code::Busy))
    );
    bench.owner("halt", json!({})).await;
    bench.pass(MINUTE).await;
    assert_eq!(bench.truth().faults, [SimFault::CameraHang]);
    restart("camera").await;
    bench.pass(MINUTE).await;
    assert_eq!(bench.truth().faults, []);
}

#[tokio::test(start_paused = true)]
async fn a_station_that_has_no_verdict_for_a_minute_costs_only_that_minute() {
    let bench = Bench::long_run(json!({})).await;
    bench.blip(SimFault::WeatherUnjudged, 150 * SECOND).await;
    bench.takes_a_good_frame_within(2 * MINUTE).await;
    assert_eq!(bench.texts(Kind::Alert).await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_guide_frame_that_is_dropped_now_and_then_does_not_restart_the_safe_minutes() {
    let bench = Bench::long_run(json!({})).await;
    bench.blip(SimFault::GuideStarLost, 5 * MINUTE).await;
    for _ in 0..6 {
        bench.pass(MINUTE).await;
        bench.blip(SimFault::GuideStarLost, 4 * SECOND).await;
    }
    assert_eq!(bench.state(), RunState::Running);
}

#[tokio::test(start_paused = true)]
async fn after_an_hour_with_no_stars_the_run_is_tried_again_in_case_it_is_a_tree() {
    let bench = Bench::long_run(json!({})).await;
    bench.fault(SimFault::Cloud, true);
    bench.pass(55 * MINUTE).await;
    let frames = bench.captions().len();
    bench.pass(30 * MINUTE).await;
    assert!(
        bench.state() == RunState::Running
            && bench.lines_with("sets A aside") > 1
            && bench.captions().len() == frames
    );
}

#[tokio::test(start_paused = true)]
async fn cloud_from_before_the_rain_does_not_pause_the_run_again_after_it() {
    let bench = Bench::imaging(settings(), NIGHT, false).await.begin_long_run().await;
    bench.policy(json!({"tiers": {"reacquire_target": "notify"}})).await;
    bench.fault(SimFault::Cloud, true);
    bench.pass(10 * MINUTE).await;
    bench.blip(SimFault::Rain, 5 * MINUTE).await;
    bench.fault(SimFault::Cloud, false);
    bench.takes_a_good_frame_within(10 * MINUTE).await;
    assert_eq!(bench.lines_with("is going to pause"), 1);
}

#[tokio::test(start_paused = true)]
async fn an_afternoon_shower_does_not_have_the_telescope_opened_before_sunset() {
    let bench = Bench::imaging(settings(), "2027-01-01T20:00:00Z", true).await;
    bench.policy(json!({"tiers": {"reacquire_target": "notify"}})).await;
    bench.start(sequence([bench.target("A", -9.0, 60.0, [lights("L", 60.0, 1)])])).await;
    bench.blip(SimFault::Rain, 10 * MINUTE).await;
    bench.until(|| !bench.is_put_away()).await;
    assert!(bench.rig.status().sky.sun_altitude_degrees < -0.8);
    bench.within(2 * HOUR, || bench.state() == RunState::Finished).await;
}

#[tokio::test(start_paused = true)]
async fn a_denied_recentering_is_not_asked_again_after_each_frame() {
    let bench = Bench::long_run(json!({})).await;
    bench.fault(SimFault::Knock, true);
    bench.rig.deny(&bench.next_card().await.id, None).await.unwrap();
    bench.pass(HOUR).await;
    assert_eq!(bench.lines_with("asks to"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_restart_of_the_guider_that_is_put_off_until_after_the_run_comes_when_the_run_has_to_pause() {
    let bench = Bench::mid_run().await;
    bench.fault(SimFault::GuiderHang, true);
    bench.rig.approve_for(&bench.next_card().await.id, rig::When::AfterRun).await.unwrap();
    bench.within(HOUR, || bench.state() == RunState::Finished).await;
}
