use rig::Kind;
use serde_json::json;
use trust::{Level, Tool};

use crate::bench::{Bench, MILLISECOND, MINUTE, SECOND};

#[tokio::test(start_paused = true)]
async fn each_move_on_autopilot_rings_the_bell() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    assert_eq!(bench.verdict(&agent, Tool::Unpark, json!({})).await, "done");
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "R"})).await, "done");
    assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M45"})).await, "started");
    let rung: Vec<_> = bench
        .entries(Kind::Action)
        .await
        .into_iter()
        .filter(|entry| entry.notice)
        .map(|entry| entry.text)
        .collect();
    assert_eq!(
        rung,
        [
            "Pilot began to unpark the mount, on autopilot.",
            "Pilot began to slew to M45 (Pleiades), on autopilot."
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn a_resent_call_returns_the_action_in_progress_and_counts_once() {
    let bench = Bench::unparked().await;
    let (agent, other) =
        (bench.agent("Pilot", Level::Autopilot).await, bench.agent("Rival", Level::Autopilot).await);
    for _ in 0..3 {
        assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M45"})).await, "started");
        bench.pass(SECOND).await;
    }
    assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M31"})).await, "busy");
    assert_eq!(bench.verdict(&other, Tool::SlewToTarget, json!({"target": "M45"})).await, "busy");
    bench.finish().await;
    assert_eq!((bench.truth().slews, bench.rig.agent(&agent).unwrap().0.motions_left_this_hour), (1, 9));
}

#[tokio::test(start_paused = true)]
async fn ten_motions_an_hour_count_queued_and_run_alike_and_refusals_not_at_all() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Pilot", Level::Ask).await;
    let began = bench.clock.now().elapsed;
    bench.rig.approve(&bench.ask(&agent, "M45").await).await.unwrap();
    bench.dial(&agent, Level::Autopilot).await;
    for _ in 0..9 {
        bench.finish().await;
        assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M8"})).await, "below_floor");
        assert_eq!(bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M45"})).await, "started");
    }
    let bench = bench.crash_for(MINUTE).await;
    bench.pass(began + MINUTE * 60 - MILLISECOND - bench.clock.now().elapsed).await;
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "hourly_limit");
    bench.pass(MILLISECOND).await;
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "started");
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_hangs_up_leaves_nothing_half_done() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    let call = bench.call(&agent, Tool::Unpark, json!({}));
    assert!(bench.clock.within(std::time::Duration::ZERO, call).await.is_none());
    bench.pass(SECOND).await;
    assert_eq!(bench.finish().await, "The mount is unparked.");
}

#[tokio::test(start_paused = true)]
async fn pushes_about_one_agents_use_of_one_tool_are_half_an_hour_apart() {
    let bench = Bench::unparked().await;
    let [one, other] =
        [bench.agent("One", Level::Autopilot).await, bench.agent("Other", Level::Autopilot).await];
    let (mut pushes, began) = (bench.rig.pushes(), bench.clock.now().elapsed);
    for (second, agent, tool, is_pushed) in [
        (0, &one, Tool::SlewToTarget, true),
        (120, &one, Tool::SlewToTarget, false),
        (240, &other, Tool::SlewToTarget, true),
        (360, &one, Tool::Home, true),
        (1799, &one, Tool::SlewToTarget, false),
        (1900, &one, Tool::SlewToTarget, true),
        (2000, &one, Tool::SlewToTarget, false),
    ] {
        bench.pass(began + second * crate::bench::SECOND - bench.clock.now().elapsed).await;
        let arguments = if tool == Tool::Home { json!({}) } else { bench.place(-3.0, 50.0) };
        assert_eq!(bench.verdict(agent, tool, arguments).await, "started");
        assert_eq!(pushes.try_recv().is_ok(), is_pushed, "at {second} s");
    }
    assert_eq!(bench.entries(rig::Kind::Action).await.iter().filter(|entry| entry.notice).count(), 7);
}
