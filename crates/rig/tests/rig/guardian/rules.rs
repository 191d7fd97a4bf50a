//! The never-allowed and always-ask lists.

use super::*;

#[tokio::test(start_paused = true)]
async fn a_forbidden_action_is_refused_to_an_agent_as_it_resolves_and_not_to_the_owner() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.policy(json!({"rules": {"never_allowed": ["slew_to_target ra 0..1 dec 40..42", "set_filter filter ha"]}})).await;
    let reply = bench.call(&agent, Tool::SlewToTarget, json!({"target": "Andromeda Galaxy"})).await;
    assert!(
        reply["code"] == "never_allowed" && reply["message"].as_str().unwrap().contains("Settings → Rules"),
        "{reply}"
    );
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "Ha"})).await, "never_allowed");
    assert_eq!(
        (bench.verdict(&agent, Tool::SetFilter, json!({"filter": "R"})).await.as_str(), bench.truth().slews),
        ("done", 0)
    );
    assert_eq!(bench.owner("slew_to_target", json!({"target": "M31"})).await.status, Status::Started);
}

#[tokio::test(start_paused = true)]
async fn a_rule_made_while_a_request_waits_stops_its_approval() {
    let bench = Bench::unparked().await;
    let request = bench.ask(&bench.agent("Ada", Level::Ask).await, "M31").await;
    bench.policy(json!({"rules": {"never_allowed": ["any device mount"]}})).await;
    assert_eq!(
        (bench.rig.approve(&request).await.unwrap().code, bench.truth().slews),
        (Some(Code::NeverAllowed), 0)
    );
}

#[tokio::test(start_paused = true)]
async fn always_ask_turns_even_an_operate_tool_at_autopilot_into_a_request() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.policy(json!({"rules": {"always_ask": ["any device filter_wheel"]}})).await;
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "Ha"})).await, "waiting");
    assert_eq!(bench.truth().filter, Some("L"));
    assert!(bench.approve_next().await.why.contains("always-ask"));
    assert_eq!(bench.truth().filter, Some("Ha"));
    assert_eq!(bench.call(&agent, Tool::ExplainRig, json!({})).await["motions_left_this_hour"], 10);
}

#[tokio::test(start_paused = true)]
async fn an_agent_cannot_get_round_a_rule_by_starting_a_sequence() {
    let bench = Bench::for_runs().await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.save(sequence([bench.target("A", -4.0, 20.0, [lights("L", 60.0, 1)])])).await;
    let start = async || bench.verdict(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await;
    bench.policy(json!({"rules": {"never_allowed": ["slew_to_target dec 10..30"]}})).await;
    assert_eq!(start().await, "never_allowed");
    bench.policy(json!({"rules": {"never_allowed": ["slew_to_target altitude 0..45"]}})).await;
    assert_eq!(start().await, "started");
    bench.ends(RunState::Finished).await;
    assert!((45.0..47.0).contains(&bench.captions()[0].pointing.unwrap().altitude_degrees));
    bench
        .policy(json!({"rules": {"never_allowed": [], "always_ask": ["slew_to_target azimuth 300..60"]}}))
        .await;
    assert_eq!(start().await, "waiting");
}

#[tokio::test(start_paused = true)]
async fn no_rule_blocks_halt_or_the_tracking_limits() {
    let bench = Bench::unparked().await;
    bench.policy(json!({"rules": {"never_allowed": ["any"]}})).await;
    bench.track(-0.05, 30.0).await;
    bench.pass(20 * MINUTE).await;
    assert!(!bench.truth().tracking);
    bench.track(2.0, 30.0).await;
    bench.owner("halt", json!({})).await;
    bench.pass(SECOND).await;
    assert!(!bench.truth().tracking);
}

#[tokio::test(start_paused = true)]
async fn a_rule_about_the_time_needs_the_sites_clock_and_follows_it() {
    let rules = json!({"rules": {"never_allowed": ["unpark time 23:00..03:30"]}});
    let error = Bench::parked().await.rig.change_policy(rules.clone()).await.unwrap_err();
    assert!(error.to_string().contains("time_zone"));
    let bench = Bench::set_for_runs(|settings| settings.time_zone = Some(jiff::tz::TimeZone::UTC)).await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.policy(rules).await;
    assert_eq!(bench.verdict(&agent, Tool::Unpark, json!({})).await, "never_allowed");
    bench.pass(31 * MINUTE).await;
    assert_eq!(bench.verdict(&agent, Tool::Unpark, json!({})).await, "done");
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_resumes_the_owners_run_brings_the_rules_with_it() {
    let bench = Bench::mid_run().await.crash_for(SECOND).await;
    let (agent, slews) = (bench.agent("Ada", Level::Autopilot).await, bench.truth().slews);
    bench.policy(json!({"rules": {"never_allowed": ["slew_to_target azimuth 0..180"]}})).await;
    assert_eq!(bench.verdict(&agent, Tool::ResumeSequence, json!({})).await, "started");
    bench.pass(30 * MINUTE).await;
    assert_eq!(bench.truth().slews, slews);
}

#[tokio::test(start_paused = true)]
async fn a_start_is_also_the_focusing_and_guiding_that_its_sequence_does_not_spell_out() {
    let bench = Bench::for_runs().await;
    let agent = bench.agent("Ada", Level::Autopilot).await;
    bench.save(sequence([bench.target("A", -4.0, 20.0, [lights("L", 60.0, 1)])])).await;
    for rule in ["run_autofocus", "any device guider", "start_sequence device mount"] {
        bench.policy(json!({"rules": {"never_allowed": [rule]}})).await;
        assert_eq!(
            bench.verdict(&agent, Tool::StartSequence, json!({"sequence": "Test"})).await,
            "never_allowed"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn rules_bind_guardians_recoveries_and_the_operators_playbooks() {
    let tiers = json!({"reacquire_target": "notify", "pause_subs": "notify"});
    let rules = json!({"never_allowed": ["open_roof"], "always_ask": ["pause_subs"]});
    let bench = Bench::long_run(json!({"operator": "autopilot", "tiers": tiers, "rules": rules})).await;
    bench.fault(SimFault::Wind, true);
    assert!(bench.next_card().await.why.contains("always-ask"));
    bench.fault(SimFault::Wind, false);
    bench.blip(SimFault::Rain, 5 * MINUTE).await;
    bench.pass(HOUR).await;
    assert!(bench.is_put_away() && bench.alerted("never-allowed list has \"open_roof\"").await);
}
