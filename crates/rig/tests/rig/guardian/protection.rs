//! Putting the telescope away.

use super::*;

async fn tracking() -> Bench {
    let bench = Bench::unparked().await;
    bench.track(-3.0, 20.0).await;
    bench
}

#[tokio::test(start_paused = true)]
async fn rain_pauses_parks_once_and_only_then_closes_the_roof_and_no_agent_can_stop_it() {
    let bench = Bench::long_run(json!({})).await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.fault(SimFault::Rain, true);
    bench.pass(5 * SECOND).await;
    assert_eq!((bench.state(), bench.truth().slewing), (RunState::Paused, true));
    for tool in [Tool::ResumeSequence, Tool::Unpark, Tool::Home] {
        assert_eq!(bench.verdict(&agent, tool, json!({})).await, "guardian_hold");
    }
    assert_eq!(bench.verdict(&agent, Tool::StopSequence, json!({})).await, "done");
    while !bench.truth().parked {
        assert_eq!(bench.truth().roof, "open");
        bench.pass(SECOND).await;
    }
    bench.pass(HOUR).await;
    assert!(bench.is_put_away() && bench.cards().is_empty());
    assert_eq!((bench.times_sent(MountCommand::Park), bench.times_sent(MountCommand::Abort)), (1, 0));
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "done");
    assert_eq!(bench.call(&agent, Tool::ExplainRig, json!({})).await["motions_left_this_hour"], 10);
}

#[tokio::test(start_paused = true)]
async fn protection_needs_no_run_and_yields_to_no_halt_rule_hold_or_dead_journal() {
    let bench = tracking().await;
    bench
        .policy(json!({"night_mode": false, "rules": {"never_allowed": ["any"], "always_ask": ["any"]}}))
        .await;
    bench.owner("halt", json!({})).await;
    bench.disk.state.send_replace(DiskState::Stalled);
    bench.fault(SimFault::Rain, true);
    bench.within(2 * MINUTE, || bench.is_put_away()).await;
}

#[tokio::test(start_paused = true)]
async fn a_silent_station_counts_as_bad_weather_after_three_minutes() {
    let bench = tracking().await;
    bench.fault(SimFault::WeatherSilent, true);
    bench.pass(175 * SECOND).await;
    assert!(bench.truth().tracking);
    bench.within(2 * MINUTE, || bench.is_put_away()).await;
}

#[tokio::test(start_paused = true)]
async fn a_slew_in_progress_gives_way_to_the_park() {
    let bench = tracking().await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.call(&agent, Tool::SlewToTarget, bench.place(3.0, 20.0)).await;
    bench.fault(SimFault::Rain, true);
    bench.within(2 * MINUTE, || bench.is_put_away()).await;
    assert_eq!(bench.lines_with("was halted: Guardian is protecting the rig from unsafe weather"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_park_that_is_not_proved_leaves_the_roof_open_closes_the_cover_and_alerts() {
    for (fault, parks) in [(SimFault::FalsePark, 1), (SimFault::SlewStopsShort, 3), (SimFault::Brownout, 0)] {
        let bench = tracking().await;
        bench.fault(fault, true);
        bench.pass(5 * SECOND).await;
        bench.fault(SimFault::Rain, true);
        bench.pass(HOUR).await;
        let truth = bench.truth();
        assert_eq!(
            (truth.roof, truth.cover, truth.tracking, bench.times_sent(MountCommand::Park)),
            ("open", "closed", false, parks)
        );
        assert!(bench.alerted("Guardian could not put the telescope away").await);
    }
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_was_out_of_reach_is_parked_when_it_answers_again() {
    let bench = tracking().await;
    bench.fault(SimFault::Rain, true);
    bench.blip(SimFault::LinkLoss, 10 * MINUTE).await;
    assert_eq!(bench.lines_with("Guardian could not put the telescope away"), 1);
    bench.within(3 * MINUTE, || bench.is_put_away()).await;
}

#[tokio::test(start_paused = true)]
async fn the_owners_halt_stops_guardians_park_even_at_sunrise_until_it_is_released() {
    let bench = tracking().await;
    bench.fault(SimFault::Rain, true);
    bench.pass(6 * SECOND).await;
    bench.owner("halt", json!({})).await;
    bench.pass(13 * HOUR).await;
    assert_eq!(
        (bench.truth().parked, bench.truth().roof, bench.times_sent(MountCommand::Park)),
        (false, "open", 1)
    );
    assert!(bench.alerted("the owner pressed Halt").await && bench.truth().cover == "closed");
    bench.owner("release_halt", json!({})).await;
    bench.within(2 * MINUTE, || bench.is_put_away()).await;
}

#[tokio::test(start_paused = true)]
async fn sunrise_puts_the_telescope_away_once_even_across_a_restart() {
    for restarts in [false, true] {
        let mut bench = Bench::with(settings(), "2027-01-02T14:30:00Z").await.unpark().await;
        bench.track(2.0, 50.0).await;
        bench = if restarts { bench.crash_for(40 * MINUTE).await } else { bench };
        bench.within(35 * MINUTE, || bench.is_put_away()).await;
        bench.pass(MINUTE).await;
        assert_eq!(bench.run("open_roof", json!({})).await, "The roof is open.");
        let bench = bench.unpark().await.crash_for(MINUTE).await;
        bench.pass(6 * HOUR).await;
        assert_eq!((bench.truth().parked, bench.truth().roof), (false, "open"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_rig_that_is_first_started_by_day_or_has_protection_off_is_left_alone() {
    let by_day = Bench::with(settings(), "2027-01-02T16:00:00Z").await.unpark().await;
    let unprotected = tracking().await;
    unprotected.policy(json!({"protection": false})).await;
    unprotected.fault(SimFault::Rain, true);
    by_day.pass(HOUR).await;
    assert!(
        !by_day.truth().parked && !unprotected.truth().parked && unprotected.alerted("unsafe weather").await
    );
}

#[tokio::test(start_paused = true)]
async fn a_roof_moves_only_over_a_proved_park_and_opens_only_in_safe_weather_whoever_asks() {
    let bench = tracking().await;
    assert!(bench.run("close_roof", json!({})).await.contains("the roof may touch the telescope"));
    bench.owner("park", json!({})).await;
    assert_eq!(bench.owner("close_roof", json!({})).await.status, Status::Refused);
    bench.finish().await;
    assert_eq!(bench.owner("close_roof", json!({})).await.status, Status::Started);
    assert_eq!(bench.owner("unpark", json!({})).await.status, Status::Refused);
    bench.finish().await;
    bench.fault(SimFault::Rain, true);
    assert_eq!(bench.owner("open_roof", json!({})).await.code, Some(Code::UnsafeWeather));
}

#[tokio::test(start_paused = true)]
async fn a_roof_that_clears_the_telescope_closes_even_if_the_park_fails() {
    let bench =
        Bench::with(rig::Settings { roof_clears_telescope: true, ..settings() }, NIGHT).await.unpark().await;
    bench.track(-3.0, 20.0).await;
    bench.fault(SimFault::FalsePark, true);
    bench.fault(SimFault::Rain, true);
    bench.pass(40 * SECOND).await;
    assert_eq!(bench.truth().roof, "closed");
}

#[tokio::test(start_paused = true)]
async fn rain_that_comes_back_in_a_lull_is_met_afresh() {
    let bench = tracking().await;
    bench.fault(SimFault::SlewStopsShort, true);
    bench.blip(SimFault::Rain, 10 * MINUTE).await;
    bench.fault(SimFault::SlewStopsShort, false);
    bench.pass(2 * MINUTE).await;
    assert!(!bench.truth().parked);
    bench.fault(SimFault::Rain, true);
    bench.within(2 * MINUTE, || bench.is_put_away()).await;
}

#[tokio::test(start_paused = true)]
async fn a_jammed_cover_does_not_use_up_the_tries_of_the_park_and_the_roof() {
    let bench = tracking().await;
    bench.fault(SimFault::CoverJam, true);
    bench.fault(SimFault::Rain, true);
    bench.blip(SimFault::LinkLoss, 15 * MINUTE).await;
    bench.within(3 * MINUTE, || bench.truth().parked && bench.truth().roof == "closed").await;
}

#[tokio::test(start_paused = true)]
async fn a_park_of_somebody_elses_is_waited_for_and_not_aborted() {
    let bench = tracking().await;
    bench.owner("park", json!({})).await;
    bench.fault(SimFault::Rain, true);
    bench.within(2 * MINUTE, || bench.is_put_away()).await;
    assert_eq!((bench.times_sent(MountCommand::Park), bench.times_sent(MountCommand::Abort)), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_is_switched_off_at_its_park_under_a_closed_roof_needs_nobody() {
    let bench = Bench::parked().await;
    bench.run("close_roof", json!({})).await;
    bench.fault(SimFault::PowerLoss, true);
    bench.fault(SimFault::Rain, true);
    bench.pass(HOUR).await;
    assert!(bench.truth().cover == "closed" && !bench.alerted("could not put").await);
}

#[tokio::test(start_paused = true)]
async fn a_clock_that_is_stepped_into_another_days_afternoon_is_no_sunrise() {
    let bench = tracking().await;
    bench.clock.step_utc((11 * 24 + 18) * 3600);
    bench.pass(MINUTE).await;
    assert_eq!(bench.times_sent(MountCommand::Park), 0);
}

#[tokio::test(start_paused = true)]
async fn a_sunrise_park_that_is_halted_in_fair_weather_is_finished_on_the_release() {
    let bench = Bench::with(settings(), "2027-01-02T14:30:00Z").await.unpark().await;
    bench.track(2.0, 50.0).await;
    bench.within(35 * MINUTE, || bench.truth().slewing).await;
    assert!(bench.owner("halt", json!({})).await.message.contains("Guardian will not park"));
    bench.pass(HOUR).await;
    assert!(!bench.truth().parked);
    bench.owner("release_halt", json!({})).await;
    bench.within(2 * MINUTE, || bench.is_put_away()).await;
}

#[tokio::test(start_paused = true)]
async fn a_halt_that_stopped_no_park_holds_none_back() {
    let bench = tracking().await;
    bench.fault(SimFault::LinkLoss, true);
    bench.fault(SimFault::Rain, true);
    bench.pass(5 * MINUTE).await;
    bench.owner("halt", json!({})).await;
    bench.fault(SimFault::LinkLoss, false);
    bench.within(3 * MINUTE, || bench.is_put_away()).await;
}

#[tokio::test(start_paused = true)]
async fn flats_that_sunrise_has_paused_are_not_opened_up_for_by_day() {
    let bench = Bench::imaging(settings(), "2027-01-02T14:30:00Z", true).await;
    bench.policy(json!({"tiers": {"reacquire_target": "notify"}})).await;
    let flats =
        json!({"name": "F", "frames": [{"kind": "flat", "filter": "L", "seconds": 30, "count": 500}]});
    bench.start(sequence([flats])).await;
    bench.within(35 * MINUTE, || bench.is_put_away()).await;
    bench.pass(4 * HOUR).await;
    assert!(bench.is_put_away() && bench.cards().is_empty(), "{}", bench.journal_text());
    assert_eq!(bench.state(), RunState::Paused);
}
