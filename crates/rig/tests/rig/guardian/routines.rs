//! Routines.

use rig::views::RoutineView;
use rig::{RoutineChange, RoutineError, When};
use trust::{Equipment, RoutineLevel, RunResult};

use super::*;

fn by_hand(steps: Value) -> Value {
    json!({"name": "Mine", "trigger": "by_hand", "steps": steps, "check": {"reading": "parked", "hold_minutes": 1, "within_minutes": 2}})
}

impl Bench {
    async fn try_routine(&self, id: Option<&str>, routine: Value) -> Result<String, RoutineError> {
        self.rig.save_routine(id, serde_json::from_value(routine).unwrap()).await
    }

    async fn enable(&self, id: &str, level: Option<RoutineLevel>) {
        self.rig.change_routine(id, RoutineChange { enabled: Some(true), level }).await.unwrap();
    }

    async fn zero_touch(&self, routine: Value) -> String {
        let id = self.try_routine(None, routine).await.unwrap();
        self.enable(&id, Some(RoutineLevel::ZeroTouch)).await;
        id
    }

    fn routine(&self, id: &str) -> RoutineView {
        self.rig.routine(id).unwrap()
    }

    /// Approves whatever is asked until the routine's run is on its record. Gives why each was asked.
    async fn see_through(&self, id: &str) -> Vec<String> {
        let (latest, mut asked) = (self.routine(id).record.first().cloned(), Vec::new());
        let is_over = || self.routine(id).record.first() != latest.as_ref();
        loop {
            self.within(HOUR, || is_over() || !self.cards().is_empty()).await;
            if is_over() {
                return asked;
            }
            asked.push(self.approve_next().await.why);
        }
    }

    async fn run_by_hand(&self, id: &str) -> Vec<String> {
        self.pass(SECOND).await;
        self.rig.run_routine(id).unwrap();
        self.see_through(id).await
    }

    fn last_run(&self, id: &str) -> (RunResult, String) {
        let run = self.routine(id).record.remove(0);
        (run.result, run.why)
    }
}

#[tokio::test(start_paused = true)]
async fn a_template_climbs_to_zero_touch_on_verified_runs_drops_on_a_failure_and_is_disabled_after_three() {
    let bench = Bench::long_run(json!({"operator": "ask"})).await;
    let standing = || (bench.routine("refocus").standing.level, bench.routine("refocus").standing.enabled);
    assert_eq!(standing(), (RoutineLevel::Assisted, false));
    bench.enable("refocus", None).await;
    let mut is_shifted = false;
    let mut shift_focus = || {
        is_shifted = !is_shifted;
        bench.fault(SimFault::FocusDrift, is_shifted);
    };
    for run in 1..=14 {
        shift_focus();
        let asked = bench.see_through("refocus").await;
        assert_eq!(
            (bench.last_run("refocus").0, asked.len()),
            (RunResult::Verified, usize::from(run <= 13)),
            "{}",
            bench.journal_text()
        );
        let level = [RoutineLevel::Assisted, RoutineLevel::Trusted, RoutineLevel::ZeroTouch]
            [usize::from(run >= 3) + usize::from(run >= 13)];
        assert_eq!(standing(), (level, true));
    }
    bench.fault(SimFault::FocuserJam, true);
    for expected in
        [(RoutineLevel::Trusted, true), (RoutineLevel::Assisted, true), (RoutineLevel::Assisted, false)]
    {
        shift_focus();
        bench.see_through("refocus").await;
        assert_eq!((bench.last_run("refocus").0, standing()), (RunResult::Failed, expected));
        shift_focus();
        bench.within(HOUR, || !bench.has(IncidentKind::FocusDrift)).await;
    }
    let told =
        bench.entries(Kind::Trust).await.into_iter().filter(|entry| entry.notice).map(|entry| entry.text);
    insta::assert_snapshot!(told.collect::<Vec<_>>().join("\n"));
    assert_eq!(bench.crash_for(MINUTE).await.routine("refocus").record.len(), 17);
}

#[tokio::test(start_paused = true)]
async fn a_routine_that_could_never_work_is_refused_with_the_reason() {
    let bench = Bench::parked().await;
    let check = |check: Value| with(by_hand(json!([{"do": "park"}])), json!({"check": check}));
    let cases = [
        (by_hand(json!([{"do": "park"}, {"do": "sync"}])), "step 2: \"sync\" is not a step"),
        (by_hand(json!([])), "needs 1 to 30 steps"),
        (by_hand(json!([{"do": "set_filter", "with": {"filter": "Lum"}}])), "one of L, R"),
        (by_hand(json!([{"do": "set_filter", "with": {"filter": "{colour}"}}])), "not a value to fill in"),
        (by_hand(json!([{"do": "park", "with": {"speed": 2}}])), "park takes no \"speed\""),
        (by_hand(json!([{"do": "rerun_autofocus"}])), "this rig has no focuser"),
        (by_hand(json!([{"do": "restart", "with": {"device": "mount"}}])), "has no restart_command"),
        (
            check(json!({"reading": "guiding_rms_arcseconds", "below": 1, "hold_minutes": 5})),
            "can never be read, as this rig has no guider",
        ),
        (check(json!({"reading": "hfr", "hold_minutes": 5})), "needs below or above"),
        (check(json!({"reading": "parked", "hold_minutes": 0})), "hold_minutes"),
    ];
    for (routine, words) in cases {
        let error = bench.try_routine(None, routine).await.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(
        bench.rig.routines().iter().map(|routine| routine.id.as_str()).collect::<Vec<_>>(),
        ["park-at-a-limit", "park-at-dawn"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_disabled_routine_is_not_triggered_and_as_a_draft_asks_at_each_step_and_earns_nothing() {
    let bench = Bench::unparked().await;
    bench.policy(json!({"operator": "autopilot"})).await;
    let routine = with(
        by_hand(json!([{"do": "set_filter", "with": {"filter": "R"}}, {"do": "park"}])),
        json!({"trigger": {"incident": "limit_reached"}}),
    );
    let id = bench.try_routine(None, routine).await.unwrap();
    bench
        .rig
        .change_routine(&id, RoutineChange { enabled: None, level: Some(RoutineLevel::ZeroTouch) })
        .await
        .unwrap();
    bench.track(-0.05, 30.0).await;
    bench.pass(HOUR).await;
    assert!(bench.has(IncidentKind::LimitReached) && bench.routine(&id).record.is_empty());
    assert_eq!(
        bench.run_by_hand(&id).await,
        ["You are asked because this is a trial of a routine that is disabled."; 2]
    );
    assert!(bench.truth().parked && bench.routine(&id).standing.verified_runs == 0);
    assert!(bench.last_run(&id).1.starts_with("it was a draft; its check"));
}

#[tokio::test(start_paused = true)]
async fn at_zero_touch_only_a_restart_a_marked_step_and_shared_gear_ask_and_below_it_a_long_step_does_too() {
    let bench = Bench::set_for_runs(|settings| settings.shared = [Equipment::Cover].into()).await;
    bench.policy(json!({"operator": "ask", "rules": {"always_ask": ["set_filter"]}})).await;
    let steps = json!([
        {"do": "unpark"},
        {"do": "set_filter", "with": {"filter": "R"}},
        {"do": "wait", "with": {"seconds": 700}},
        {"do": "take_frame", "with": {"seconds": 1}, "ask": true},
        {"do": "restart", "with": {"device": "camera"}},
        {"do": "close_cover"},
        {"do": "safe_park"},
    ]);
    let id = bench.zero_touch(by_hand(steps)).await;
    let gist = |asked: Vec<String>| {
        asked
            .iter()
            .map(|why| why["You are asked because ".len()..].to_owned())
            .collect::<Vec<_>>()
            .join("\n")
    };
    let at_zero_touch = gist(bench.run_by_hand(&id).await);
    assert_eq!(bench.last_run(&id).0, RunResult::Verified);
    bench.enable(&id, Some(RoutineLevel::Trusted)).await;
    insta::assert_snapshot!(format!(
        "Zero-touch:\n{at_zero_touch}\n\nTrusted:\n{}",
        gist(bench.run_by_hand(&id).await)
    ));
}

#[tokio::test(start_paused = true)]
async fn the_owner_picks_when_a_restart_happens() {
    for (when, frames_meanwhile) in [(When::Now, 1), (When::AfterFrame, 2), (When::AfterRun, 10)] {
        let bench = Bench::mid_run().await;
        bench.policy(json!({"operator": "autopilot"})).await;
        let id = bench.zero_touch(by_hand(json!([{"do": "restart", "with": {"device": "camera"}}]))).await;
        bench.rig.run_routine(&id).unwrap();
        let card = bench.next_card().await;
        assert!(card.picks_when);
        bench.rig.approve_for(&card.id, when).await.unwrap();
        bench.until(|| bench.lines_with("The camera has been restarted") == 1).await;
        assert_eq!(bench.captions().len(), frames_meanwhile);
    }
}

#[tokio::test(start_paused = true)]
async fn a_forbidden_step_ends_the_run_with_nothing_sent_even_at_zero_touch() {
    let bench = Bench::parked().await;
    bench
        .policy(json!({"operator": "autopilot", "rules": {"never_allowed": ["slew_to_target dec 40..42"]}}))
        .await;
    let id = bench
        .zero_touch(by_hand(json!([{"do": "unpark"}, {"do": "slew_to_target", "with": {"target": "M31"}}])))
        .await;
    bench.run_by_hand(&id).await;
    assert!(bench.truth().parked && bench.last_run(&id).1.contains("never-allowed"));
}

#[tokio::test(start_paused = true)]
async fn watch_only_is_the_off_switch_even_at_zero_touch_and_a_time_triggers_once() {
    for (dial, runs) in [("watch", 0), ("ask", 1)] {
        let bench = Bench::with(settings(), "2027-01-02T12:30:00Z").await.unpark().await;
        bench.policy(json!({"operator": dial})).await;
        bench.enable("park-at-dawn", Some(RoutineLevel::ZeroTouch)).await;
        bench.pass(40 * MINUTE).await;
        assert!(!bench.truth().parked);
        bench.pass(10 * MINUTE).await;
        let bench = bench.crash_for(SECOND).await;
        bench.pass(HOUR).await;
        assert_eq!((bench.routine("park-at-dawn").record.len(), bench.truth().parked), (runs, runs == 1));
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_check_that_was_false_and_then_held_counts() {
    let bench = Bench::long_run(json!({"operator": "autopilot"})).await;
    let for_wind = |check: Value| {
        let steps = json!([{"do": "wait", "with": {"seconds": 1}}]);
        json!({"name": "Wait it out", "trigger": {"incident": "poor_guiding"}, "steps": steps, "check": check})
    };
    let steady = |minutes| json!({"reading": "guiding_rms_arcseconds", "below": 1, "hold_minutes": minutes, "within_minutes": 15});
    let cases = [
        (steady(5), None, RunResult::Verified),
        (steady(30), Some(20), RunResult::Failed),
        (json!({"reading": "tracking", "hold_minutes": 1}), None, RunResult::NotCounted),
    ];
    for (check, gust_after, result) in cases {
        let id = bench.zero_touch(for_wind(check)).await;
        bench.blip(SimFault::Wind, 4 * MINUTE).await;
        if let Some(minutes) = gust_after {
            bench.pass(minutes * MINUTE).await;
            bench.blip(SimFault::Wind, 30 * SECOND).await;
        }
        bench
            .within(HOUR, || !bench.routine(&id).record.is_empty() && bench.rig.incidents().is_empty())
            .await;
        assert_eq!(bench.last_run(&id).0, result, "{}", bench.journal_text());
        bench.rig.delete_routine(&id).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn values_are_filled_in_from_the_incident() {
    let bench = Bench::long_run(json!({"operator": "autopilot", "night_mode": false})).await;
    let steps = json!([{"do": "restart", "with": {"device": "{device}"}}]);
    bench.zero_touch(with(by_hand(steps), json!({"trigger": {"incident": "guider_silent"}}))).await;
    bench.fault(SimFault::GuiderHang, true);
    assert_eq!(bench.next_card().await.title, "Restart the guider");
}

#[tokio::test(start_paused = true)]
async fn stepping_in_earns_nothing_and_three_times_in_five_runs_costs_a_level() {
    let bench = Bench::parked().await;
    bench.policy(json!({"operator": "autopilot"})).await;
    let id = bench.zero_touch(by_hand(json!([{"do": "wait", "with": {"seconds": 60}}]))).await;
    for (steps_in, level) in [
        (true, RoutineLevel::ZeroTouch),
        (false, RoutineLevel::ZeroTouch),
        (true, RoutineLevel::ZeroTouch),
        (true, RoutineLevel::Trusted),
    ] {
        bench.rig.run_routine(&id).unwrap();
        bench.pass(10 * SECOND).await;
        if steps_in {
            bench.owner("halt", json!({})).await;
        }
        bench.pass(5 * MINUTE).await;
        let result = if steps_in { RunResult::SteppedIn } else { RunResult::Verified };
        assert_eq!((bench.last_run(&id).0, bench.routine(&id).standing.level), (result, level));
    }
    assert!(
        bench.routine(&id).record[0].change.as_ref().unwrap().contains("stepped in on 3 of its last 5 runs")
    );
}

#[tokio::test(start_paused = true)]
async fn a_level_set_by_hand_applies_from_the_next_trigger_and_an_edit_returns_it_to_assisted() {
    let bench = Bench::unparked().await;
    bench.policy(json!({"operator": "ask", "promotion": {"to_trusted": 1}})).await;
    let routine = by_hand(json!([{"do": "wait", "with": {"seconds": 60}}, {"do": "park"}]));
    let id = bench.try_routine(None, routine.clone()).await.unwrap();
    bench.enable(&id, None).await;
    bench.rig.run_routine(&id).unwrap();
    bench.pass(SECOND).await;
    bench.enable(&id, Some(RoutineLevel::ZeroTouch)).await;
    assert_eq!((bench.see_through(&id).await.len(), bench.run_by_hand(&id).await.len()), (1, 0));
    for (edit, level) in [
        (json!({"name": "Renamed"}), RoutineLevel::ZeroTouch),
        (json!({"steps": [{"do": "park"}]}), RoutineLevel::Assisted),
    ] {
        bench.try_routine(Some(&id), with(routine.clone(), edit)).await.unwrap();
        assert_eq!(bench.routine(&id).standing.level, level);
    }
    bench.run_by_hand(&id).await;
    assert_eq!(bench.routine(&id).standing.level, RoutineLevel::Trusted);
}

#[tokio::test(start_paused = true)]
async fn an_edit_to_a_sequence_that_a_routine_starts_returns_it_to_assisted() {
    let bench = Bench::for_runs().await;
    bench.policy(json!({"operator": "ask"})).await;
    let plan = |hour_angle| sequence([bench.target("A", hour_angle, 40.0, [lights("L", 60.0, 1)])]);
    let saved = bench.save(plan(-3.0)).await;
    let id = bench.zero_touch(by_hand(json!([{"do": "start_sequence", "with": {"sequence": "Test"}}, {"do": "wait", "with": {"seconds": 300}}]))).await;
    assert_eq!((bench.run_by_hand(&id).await.len(), bench.captions().len()), (0, 1));
    bench.rig.save_sequence(Some(&saved), serde_json::from_value(plan(3.0)).unwrap()).await.unwrap();
    assert_eq!(
        (bench.run_by_hand(&id).await.len(), bench.routine(&id).standing.level),
        (1, RoutineLevel::Assisted)
    );
}

#[tokio::test(start_paused = true)]
async fn a_resume_that_would_open_a_shared_roof_asks_at_zero_touch() {
    let bench = Bench::set_for_runs(|settings| settings.shared = [Equipment::Roof].into()).await;
    bench.policy(json!({"operator": "autopilot"})).await;
    let plan = sequence([bench.target("A", -5.0, 60.0, [lights("L", 60.0, "until_end")])]);
    bench.start(with(plan, json!({"before": ["open_roof", "unpark", "open_cover"]}))).await;
    bench.blip(SimFault::Rain, 5 * MINUTE).await;
    bench.rig.deny(&bench.next_card().await.id, None).await.unwrap();
    bench.rig.run_routine(&bench.zero_touch(by_hand(json!([{"do": "resume_subs"}]))).await).unwrap();
    assert!(bench.next_card().await.why.contains("shared") && bench.is_put_away());
}

#[tokio::test(start_paused = true)]
async fn one_frame_does_not_hold_a_check_and_a_step_that_overruns_fails() {
    let bench = Bench::for_runs().await.unpark().await;
    bench.policy(json!({"operator": "autopilot"})).await;
    bench.track(-3.0, 40.0).await;
    let check = json!({"check": {"reading": "star_count", "above": 10, "hold_minutes": 5}});
    let id =
        bench.zero_touch(with(by_hand(json!([{"do": "take_frame", "with": {"seconds": 3}}])), check)).await;
    bench.run_by_hand(&id).await;
    assert_eq!(
        bench.last_run(&id),
        (RunResult::Failed, "its check, star count above 10 for 5 minutes, was not met".into())
    );
    let id = bench
        .zero_touch(by_hand(json!([{"do": "take_frame", "with": {"seconds": 300}, "limit_minutes": 1}])))
        .await;
    bench.run_by_hand(&id).await;
    assert_eq!(bench.last_run(&id), (RunResult::Failed, "step 1 had not finished after 60 seconds".into()));
}

#[tokio::test(start_paused = true)]
async fn the_templates_for_focus_and_a_hung_camera_can_be_verified_with_long_exposures() {
    for (id, fault) in [("refocus", SimFault::FocusDrift), ("restart-camera", SimFault::CameraHang)] {
        let bench = Bench::for_runs().await;
        bench.policy(json!({"operator": "autopilot"})).await;
        bench.enable(id, Some(RoutineLevel::ZeroTouch)).await;
        bench.start(sequence([bench.target("A", -5.5, 60.0, [lights("L", 900.0, "until_end")])])).await;
        bench.until_frames(1).await;
        bench.fault(fault, true);
        bench.see_through(id).await;
        assert_eq!(bench.last_run(id).0, RunResult::Verified, "{}", bench.journal_text());
    }
}

#[tokio::test(start_paused = true)]
async fn a_time_in_the_morning_triggers_and_one_that_is_missed_is_reported() {
    for is_busy in [false, true] {
        let settings = rig::Settings { time_zone: Some(jiff::tz::TimeZone::UTC), ..settings() };
        let bench = Bench::with(settings, "2027-01-02T16:50:00Z").await;
        bench.policy(json!({"operator": "autopilot"})).await;
        let id = bench
            .zero_touch(with(by_hand(json!([{"do": "park"}])), json!({"trigger": {"time": "17:00"}})))
            .await;
        if is_busy {
            bench
                .rig
                .run_routine(
                    &bench.zero_touch(by_hand(json!([{"do": "wait", "with": {"seconds": 3600}}]))).await,
                )
                .unwrap();
        }
        bench.pass(2 * HOUR).await;
        assert_eq!(
            (bench.routine(&id).record.len(), bench.alerted("was not run at 17:00").await),
            (usize::from(!is_busy), is_busy)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn disabling_a_routine_ends_its_run_and_a_raise_that_the_disk_refuses_does_not_apply() {
    let bench = Bench::unparked().await;
    bench.policy(json!({"operator": "autopilot"})).await;
    let id =
        bench.zero_touch(by_hand(json!([{"do": "wait", "with": {"seconds": 60}}, {"do": "park"}]))).await;
    bench.rig.run_routine(&id).unwrap();
    bench.rig.change_routine(&id, RoutineChange { enabled: Some(false), level: None }).await.unwrap();
    bench.pass(10 * MINUTE).await;
    assert_eq!((bench.truth().parked, bench.last_run(&id).0), (false, RunResult::NotCounted));
    bench.disk.state.send_replace(DiskState::Full);
    assert!(bench.rig.change_routine(&id, RoutineChange { enabled: Some(true), level: None }).await.is_err());
    bench.disk.state.send_replace(DiskState::Working);
    bench.pass(MINUTE).await;
    assert!(
        !bench.routine(&id).standing.enabled && !bench.crash_for(SECOND).await.routine(&id).standing.enabled
    );
}

#[tokio::test(start_paused = true)]
async fn a_gap_in_the_readings_fails_a_check_only_if_it_is_long() {
    for (gap, expected) in [(5 * MINUTE, RunResult::Verified), (40 * MINUTE, RunResult::Failed)] {
        let bench = Bench::parked().await;
        bench.policy(json!({"operator": "ask"})).await;
        let check = json!({"check": {"reading": "parked", "hold_minutes": 5, "within_minutes": 1}});
        let id =
            bench.zero_touch(with(by_hand(json!([{"do": "wait", "with": {"seconds": 1}}])), check)).await;
        bench.rig.run_routine(&id).unwrap();
        bench.pass(MINUTE).await;
        bench.blip(SimFault::LinkLoss, gap).await;
        bench.pass(10 * MINUTE).await;
        assert_eq!(bench.last_run(&id).0, expected, "{}", bench.journal_text());
    }
}

#[tokio::test(start_paused = true)]
async fn a_routine_earns_nothing_from_the_owners_resume() {
    let bench = Bench::long_run(json!({"operator": "ask"})).await;
    bench.owner("pause_sequence", json!({})).await;
    bench.ends(RunState::Paused).await;
    let check = json!({"check": {"reading": "run_going", "hold_minutes": 1}});
    let id = bench.zero_touch(with(by_hand(json!([{"do": "wait", "with": {"seconds": 60}}])), check)).await;
    bench.rig.run_routine(&id).unwrap();
    bench.pass(10 * SECOND).await;
    bench.resume().await;
    bench.pass(10 * MINUTE).await;
    assert_eq!(bench.last_run(&id).0, RunResult::SteppedIn);
}

#[tokio::test(start_paused = true)]
async fn a_safe_park_leaves_a_closing_run_to_its_after_commands() {
    let bench = Bench::for_runs().await;
    bench.policy(json!({"operator": "ask"})).await;
    let id = bench.zero_touch(by_hand(json!([{"do": "safe_park"}]))).await;
    let plan = sequence([bench.target("A", -3.0, 40.0, [lights("L", 60.0, 1)])]);
    bench.start(with(plan, json!({"after": ["park", "close_roof"]}))).await;
    bench.within(HOUR, || bench.times_sent(MountCommand::Park) == 1).await;
    bench.run_by_hand(&id).await;
    assert_eq!((bench.state(), bench.truth().roof), (RunState::Finished, "closed"));
    assert_eq!((bench.times_sent(MountCommand::Park), bench.last_run(&id).0), (1, RunResult::Verified));
}
