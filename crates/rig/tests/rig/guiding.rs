use std::time::Duration;

use rig::{Kind, Status};
use serde_json::{Value, json};
use sim::SimFault;
use trust::{Level, Tool};

use crate::bench::{Bench, MILLISECOND, MINUTE, SECOND};

/// Tracking, and guiding since a minute ago.
async fn guiding() -> Bench {
    let bench = Bench::guided().await;
    bench.track(-1.0, 30.0).await;
    bench.fault(SimFault::Guiding, true);
    bench.pass(MINUTE).await;
    bench
}

fn stats(bench: &Bench) -> Value {
    json!(bench.rig.guiding())
}

fn attention(bench: &Bench) -> Value {
    json!(bench.rig.status().attention)
}

fn is_guiding(bench: &Bench) -> bool {
    bench.truth().faults.contains(&SimFault::Guiding)
}

#[track_caller]
fn assert_only_a_message(stats: &Value, message: &str) {
    let known: Vec<_> = stats.as_object().unwrap().values().filter(|value| !value.is_null()).collect();
    assert_eq!(known, [message]);
}

#[tokio::test(start_paused = true)]
async fn with_no_guider_every_figure_is_null() {
    let bench = Bench::parked().await;
    let agent = bench.agent("Scout", Level::Watch).await;
    let stats = bench.call(&agent, Tool::GetGuidingStats, json!({})).await;
    assert_only_a_message(&stats, "This rig has no guider.");
    assert!(bench.rig.equipment().guider.is_none() && bench.rig.status().guider.is_none());
}

#[tokio::test(start_paused = true)]
async fn the_figures_come_once_the_guider_has_settled() {
    let bench = Bench::guided().await;
    assert_eq!(stats(&bench)["state"], "stopped");
    bench.fault(SimFault::Guiding, true);
    bench.pass(SECOND * 7).await;
    let settling = stats(&bench);
    assert!(settling["state"] == "settling" && settling["rms_total_arcseconds"].is_null(), "{settling}");

    bench.pass(MINUTE * 10).await;
    let stats = stats(&bench);
    let figure = |name: &str| stats[name].as_f64().unwrap();
    let total = figure("rms_total_arcseconds");
    assert!((0.55..0.85).contains(&total) && figure("star_snr") > 20.0, "{stats}");
    assert!((figure("rms_ra_arcseconds").hypot(figure("rms_dec_arcseconds")) - total).abs() < 0.015);
    assert!((figure("rms_total_pixels") * figure("arcseconds_per_pixel") - total).abs() < 0.01);
    assert_eq!((figure("steps"), figure("window_seconds")), (60.0, 120.0));
    assert_eq!(bench.rig.status().guider.unwrap().state.unwrap(), "guiding");
    assert_eq!(attention(&bench), json!([]));
}

#[tokio::test(start_paused = true)]
async fn the_figures_repeat_from_the_seed_however_often_they_are_read() {
    let mut seen = Vec::new();
    for looks in [1, 60] {
        let bench = guiding().await;
        for _ in 0..looks {
            bench.pass(MINUTE / looks).await;
            bench.rig.guiding();
        }
        seen.push(bench.rig.guiding().rms_total_pixels.unwrap());
    }
    assert_eq!(seen[0], seen[1]);
}

#[tokio::test(start_paused = true)]
async fn a_lost_star_is_timed_and_needs_attention_until_it_is_back() {
    for fault in [SimFault::GuideStarLost, SimFault::Cloud] {
        let bench = guiding().await;
        bench.fault(fault, true);
        bench.pass(SECOND * 32).await;
        let lost = stats(&bench);
        assert!(lost["state"] == "star_lost" && lost["star_lost_seconds"] == 30.0, "{lost}");
        assert!(lost["rms_total_arcseconds"].is_null() && lost["star_snr"].is_null(), "{lost}");
        let item =
            json!({"trouble": "guide_star_lost", "message": "The guide star has been lost for 30 seconds."});
        assert!(attention(&bench).as_array().unwrap().contains(&item));

        bench.fault(fault, false);
        bench.pass(SECOND * 2).await;
        assert!(stats(&bench)["state"] == "guiding" && stats(&bench)["star_lost_seconds"].is_null());
        assert_eq!(attention(&bench), json!([]));
    }
}

#[tokio::test(start_paused = true)]
async fn a_hung_guider_shows_no_old_figures() {
    let bench = guiding().await;
    bench.fault(SimFault::GuiderHang, true);
    bench.pass(SECOND * 5).await;
    assert_eq!(stats(&bench)["age_seconds"], 5.0);
    bench.pass(MINUTE).await;
    assert_only_a_message(&stats(&bench), "The guider is not answering (it has gone silent).");
    assert_eq!(attention(&bench)[0]["trouble"], "not_answering");
    assert!(!bench.rig.equipment().guider.unwrap().connected);

    bench.fault(SimFault::GuiderHang, false);
    assert!(stats(&bench)["rms_total_arcseconds"].is_null());
    assert_eq!(attention(&bench)[0]["trouble"], "guiding_stalled");
    bench.pass(SECOND * 2).await;
    assert_eq!(attention(&bench), json!([]));
}

#[tokio::test(start_paused = true)]
async fn guiding_is_stopped_before_each_move_and_journalled() {
    for (action, arguments, noun, star_lost) in [
        ("slew_to_target", json!({"target": "M45"}), "the slew to M45", false),
        ("home", json!({}), "homing", true),
        ("park", json!({}), "the park", false),
    ] {
        let bench = guiding().await;
        bench.fault(SimFault::GuideStarLost, star_lost);
        bench.pass(SECOND * 3).await;
        bench.owner(action, arguments).await;
        assert!(bench.finish().await.starts_with("The mount "));
        assert_eq!((is_guiding(&bench), bench.truth().slews), (false, 2));
        let receipt = format!("The rig is stopping guiding before {noun}");
        assert!(bench.sent().iter().any(|(_, last_entry)| last_entry.starts_with(&receipt)), "{action}");
        assert_eq!(bench.texts(Kind::Alert).await, [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_move_that_meets_a_running_guider_stops_it() {
    let bench = guiding().await;
    bench.run("set_filter", json!({"filter": "Ha"})).await;
    assert_eq!(bench.owner("slew_to_target", bench.place(11.0, -40.0)).await.status, Status::Refused);
    assert!(is_guiding(&bench));
    assert!(!bench.texts(Kind::Rig).await.iter().any(|text| text.contains("guiding")));
}

#[tokio::test(start_paused = true)]
async fn a_hung_guider_delays_a_park_by_four_seconds_at_most_and_raises_an_alert() {
    for (hung_for, delay) in [(Duration::ZERO, SECOND * 4), (MINUTE, Duration::ZERO)] {
        let bench = guiding().await;
        bench.fault(SimFault::GuiderHang, true);
        bench.pass(hung_for).await;
        bench.owner("park", json!({})).await;
        bench.pass(delay + MILLISECOND * 10).await;
        assert_eq!(bench.truth().slews, 2);
        assert_eq!(bench.finish().await, "The mount is parked.");
        assert!(bench.alerted("without knowing that guiding has stopped").await);
    }
}

#[tokio::test(start_paused = true)]
async fn halt_does_not_wait_for_the_guider() {
    let bench = guiding().await;
    bench.fault(SimFault::GuiderHang, true);
    bench.owner("slew_to_target", json!({"target": "M45"})).await;
    bench.owner("halt", json!({})).await;
    bench.pass(MILLISECOND).await;
    assert!(!bench.truth().tracking);
    bench.pass(SECOND * 2).await;
    assert!(bench.rig.status().running.is_empty());
    assert!(bench.finish().await.ends_with("was halted: the owner pressed Halt."));
    bench.pass(MINUTE).await;
    assert_eq!(bench.truth().slews, 1);
}

#[tokio::test(start_paused = true)]
async fn revoking_an_agent_lets_its_park_finish_while_the_guider_is_awaited() {
    let bench = guiding().await;
    let agent = bench.agent("Pilot", Level::Autopilot).await;
    bench.fault(SimFault::GuiderHang, true);
    assert_eq!(bench.verdict(&agent, Tool::Park, json!({})).await, "started");
    bench.rig.revoke(&agent).await.unwrap();
    assert_eq!(bench.finish().await, "The mount is parked.");
}

#[tokio::test(start_paused = true)]
async fn the_meridian_limit_holds_with_a_hung_guider() {
    let bench = guiding().await;
    bench.fault(SimFault::GuiderHang, true);
    while bench.truth().tracking {
        assert!(bench.truth().hour_angle_hours < 0.25);
        bench.pass(SECOND * 10).await;
    }
    assert!(bench.alerted("stopping tracking").await);
}

#[tokio::test(start_paused = true)]
async fn a_card_says_that_guiding_will_be_stopped_only_when_it_runs() {
    for runs in [true, false] {
        let bench = guiding().await;
        bench.fault(SimFault::Guiding, runs);
        bench.ask(&bench.agent("Scout", Level::Ask).await, "M45").await;
        let card = bench.rig.waiting_requests().remove(0);
        assert_eq!(card.facts.iter().any(|fact| fact.label == "Guiding"), runs);
        assert_eq!(is_guiding(&bench), runs);
    }
}
