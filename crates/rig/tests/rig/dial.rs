use rig::{AgentError, GrantChange, Kind};
use serde_json::json;
use sim::SimFault;
use trust::{Level, Switch, Tool};

use crate::bench::Bench;

fn filters(on: bool) -> GrantChange {
    GrantChange { trust: None, switches: [(Switch::Filters, on)].into() }
}

#[tokio::test(start_paused = true)]
async fn the_level_is_read_afresh_on_every_call() {
    let bench = Bench::unparked().await;
    let agent = bench.rig.add_agent("Scout").await.unwrap().agent.id;
    let slew = || bench.verdict(&agent, Tool::SlewToTarget, json!({"target": "M45"}));
    assert_eq!(slew().await, "watch_only");
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "R"})).await, "watch_only");
    bench.dial(&agent, Level::Ask).await;
    assert_eq!(slew().await, "waiting");
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "ha"})).await, "done");
    assert_eq!((bench.truth().slews, bench.truth().filter), (0, Some("Ha")));
    bench.dial(&agent, Level::Autopilot).await;
    assert_eq!(slew().await, "started");
    bench.dial(&agent, Level::Watch).await;
    assert_eq!(slew().await, "watch_only");
}

#[tokio::test(start_paused = true)]
async fn a_switch_that_is_off_holds_at_every_level_and_through_watch_only() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Ask).await;
    bench.rig.change_grant(&agent, filters(false)).await.unwrap();
    for (level, code) in
        [(Level::Ask, "switched_off"), (Level::Watch, "watch_only"), (Level::Autopilot, "switched_off")]
    {
        bench.dial(&agent, level).await;
        assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "R"})).await, code);
    }
    bench.rig.change_grant(&agent, filters(true)).await.unwrap();
    assert_eq!(bench.verdict(&agent, Tool::SetFilter, json!({"filter": "R"})).await, "done");
    let changes = bench.texts(Kind::Trust).await;
    assert_eq!(
        changes[1..3],
        [
            "The owner changed Scout: from Watch only to Ask before motion.",
            "The owner changed Scout: Filters off."
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn the_rigs_checks_bind_the_owner_and_every_level_alike() {
    let bench = Bench::unparked().await;
    let agents = [bench.agent("Asker", Level::Ask).await, bench.agent("Pilot", Level::Autopilot).await];
    let cases = [
        (SimFault::Rain, "unsafe_weather"),
        (SimFault::CoverClosed, "cover_closed"),
        (SimFault::RoofClosed, "roof_closed"),
        (SimFault::MountClock, "mount_clock"),
        (SimFault::LinkLoss, "unavailable"),
    ];
    for (fault, code) in cases {
        bench.fault(fault, true);
        assert_eq!(
            bench.owner("slew_to_target", json!({"target": "M45"})).await.code.map(<&str>::from),
            Some(code)
        );
        for agent in &agents {
            assert_eq!(bench.verdict(agent, Tool::SlewToTarget, json!({"target": "M45"})).await, code);
        }
        bench.fault(fault, false);
    }
    assert_eq!(bench.truth().slews, 0);
}

#[tokio::test(start_paused = true)]
async fn bad_arguments_are_refused_with_their_cause_and_move_nothing() {
    let bench = Bench::unparked().await;
    let agent = bench.agent("Scout", Level::Autopilot).await;
    let cases = [
        (json!({"ra_hours": 202.47, "dec_degrees": 47.2}), "bad_argument", "divide by 15"),
        (json!({"ra_hours": "NaN", "dec_degrees": 47.2}), "bad_argument", "ra_hours"),
        (json!({"ra_hours": 3, "dec_degrees": 91}), "bad_argument", "dec_degrees"),
        (json!({"ra_hours": 3}), "bad_argument", "both ra_hours and dec_degrees"),
        (json!({"target": "M45", "ra_hours": 0.7, "dec_degrees": 41}), "bad_argument", "from M45"),
        (json!({"target": "M45", "skip_centering": "maybe"}), "bad_argument", "true or false"),
        (json!({"target": "M45", "confirmed": true}), "bad_argument", "\"confirmed\""),
        (
            json!({"target": "Andromida Galaxy", "ra_hours": 0, "dec_degrees": 41}),
            "unknown_target",
            "Andromeda Galaxy",
        ),
        (json!({"target": "Andromida Galaxy"}), "unknown_target", "Andromeda Galaxy"),
    ];
    for (arguments, code, cause) in cases {
        let reply = bench.call(&agent, Tool::SlewToTarget, arguments).await;
        assert!(reply["code"] == code && reply["message"].as_str().unwrap().contains(cause), "{reply}");
    }
    let reply = bench.call(&agent, Tool::SetFilter, json!({"filter": "UV"})).await;
    assert!(reply["message"].as_str().unwrap().contains("one of L, R, G, B, Ha, OIII, SII"), "{reply}");
    assert_eq!(bench.truth().slews, 0);
}

#[tokio::test(start_paused = true)]
async fn a_name_with_zero_coordinates_means_the_name() {
    let bench = Bench::unparked().await;
    bench.run("slew_to_target", json!({"target": "M45", "ra_hours": 0, "dec_degrees": "0"})).await;
    assert!(bench.degrees_from("M45") < 0.1);
}

#[tokio::test(start_paused = true)]
async fn an_agent_cannot_share_a_name_with_another_or_with_the_owner() {
    let bench = Bench::parked().await;
    bench.agent("Scout", Level::Watch).await;
    for name in [" scout\u{200B}", "Owner", "The owner", "rig"] {
        assert!(matches!(bench.rig.add_agent(name).await, Err(AgentError::NameTaken)), "{name}");
    }
    assert!(matches!(bench.rig.add_agent("\u{202E}").await, Err(AgentError::BadName)));
}
