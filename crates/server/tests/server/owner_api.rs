//! The names and shapes that scripts rely on.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use serde_json::json;

use crate::harness::{Served, assert_has};

#[tokio::test(start_paused = true)]
async fn an_agent_begins_at_watch_only_and_a_change_touches_only_what_it_names() {
    let served = Served::claimed().await;
    let add = |agent| served.owner("POST", "/api/agents").json(agent);
    add(json!({"name": "Scout", "trust": "autopilot"})).await.assert_problem(400, "trust");
    let added = add(json!({"name": "Scout"})).await.ok();
    assert_has(&added, &["id", "key"]);
    assert_eq!(added["trust"], "watch");
    add(json!({"name": "scout"})).await.assert_problem(409, "taken");

    let path = format!("/api/agents/{}", added["id"].as_str().unwrap());
    served.owner("PATCH", &path).json(json!({"switches": {"filters": false}})).await.ok();
    let changed = served.owner("PATCH", &path).json(json!({"trust": "ask"})).await.ok();
    assert_has(&changed["switches"], &["sequences", "autofocus", "filters", "drafts"]);
    assert_eq!([&changed["switches"]["filters"], &changed["switches"]["sequences"]], [false, true]);
    assert_eq!(served.owner("GET", "/api/agents").await.ok()["agents"], json!([changed]));
}

#[tokio::test(start_paused = true)]
async fn a_revoked_key_fails_on_the_very_next_call() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "autopilot").await;
    served.tool_call(&agent, "get_rig_status", json!({})).await.ok();
    served.owner("DELETE", &agent.path).await.ok();
    served.tool_call(&agent, "get_rig_status", json!({})).await.assert_problem(401, "revoked");
    served
        .owner("GET", "/api/status")
        .header("x-api-key", &agent.key)
        .await
        .assert_problem(403, "agent's key");
    served.owner("DELETE", &agent.path).await.assert_problem(404, "no such agent");
}

#[tokio::test(start_paused = true)]
async fn the_journal_comes_newest_first_in_pages() {
    let served = Served::claimed().await;
    served.agent("Scout", "ask").await;
    let first = served.owner("GET", "/api/journal?limit=2").await.ok();
    assert_has(&first["entries"][0], &["time", "actor", "kind", "text", "reason", "repeats"]);
    assert!(first["entries"][0]["text"].as_str().unwrap().contains("Ask before motion"));
    let next = format!("/api/journal?cursor={}", first["next_cursor"].as_str().unwrap());
    let second = served.owner("GET", &next).await.ok();
    let joined = [&first, &second].map(|page| page["entries"].as_array().unwrap().clone()).concat();
    assert_eq!(
        served.owner("GET", "/api/journal").await.ok(),
        json!({"entries": joined, "next_cursor": null})
    );
}

#[tokio::test(start_paused = true)]
async fn the_owners_slew_reaches_the_simulated_hardware_and_obeys_the_checks() {
    let served = Served::unparked().await;
    let slew = || served.owner("POST", "/api/actions/slew_to_target").json(json!({"target": "M81"}));
    let rain = |on| served.owner("POST", "/api/sim/faults").json(json!({"fault": "rain", "on": on}));
    assert_eq!(slew().await.ok()["status"], "started");
    tokio::time::sleep(Duration::from_secs(120)).await;
    let truth = served.owner("GET", "/api/sim/truth").await.ok();
    assert_has(&truth, &["ra_hours", "altitude_degrees", "hour_angle_hours", "parked", "tracking"]);
    assert!((truth["dec_degrees"].as_f64().unwrap() - 69.07).abs() < 1.0 && truth["slews"] == 1, "{truth}");
    rain(true).await.ok();
    assert_eq!(slew().await.ok()["code"], "unsafe_weather");
}

#[tokio::test(start_paused = true)]
async fn halt_works_whatever_its_body_holds() {
    let served = Served::claimed().await;
    assert_eq!(served.owner("POST", "/api/actions/halt").body("{oops").await.ok()["status"], "done");
    assert_eq!(served.owner("GET", "/api/status").await.ok()["halted"], true);
}

#[tokio::test(start_paused = true)]
async fn notices_cannot_be_seen_before_they_are_raised() {
    let served = Served::claimed().await;
    assert_eq!(served.owner("POST", "/api/notices/seen").json(json!({"id": 1000})).await.status, 204);
    served.tool(&served.agent("Scout", "autopilot").await, "unpark", json!({})).await;
    let bell = served.owner("GET", "/api/notices").await.ok();
    assert!(bell["notices"][0]["id"].as_i64() > bell["seen"].as_i64(), "{bell}");
}

#[tokio::test(start_paused = true)]
async fn the_event_stream_tells_of_each_change_and_ends_with_the_sign_in() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "ask").await;
    let answer = served.owner("GET", "/api/events").open().await;
    assert_eq!(answer.headers()["content-type"], "text/event-stream");
    let mut events = answer.into_body().into_data_stream();
    assert!(events.next().await.unwrap().unwrap().starts_with(b"event: change\n"));
    assert!(events.next().now_or_never().is_none());
    served.tool(&agent, "unpark", json!({})).await;
    assert!(events.next().await.unwrap().unwrap().starts_with(b"event: change\n"));
    served.owner("POST", "/api/logout").await;
    served.tool(&agent, "set_filter", json!({"filter": "Ha"})).await;
    assert!(events.next().await.is_none());
}

#[tokio::test(start_paused = true)]
async fn the_owner_and_an_agent_see_the_same_guiding() {
    let served = Served::unparked().await;
    let agent = served.agent("Scout", "watch").await;
    served.owner("POST", "/api/sim/faults").json(json!({"fault": "guiding", "on": true})).await.ok();
    tokio::time::sleep(Duration::from_secs(61)).await;
    let guiding = served.owner("GET", "/api/guiding").await.ok();
    let total = guiding["rms_total_arcseconds"].as_f64().unwrap();
    assert_eq!(served.tool(&agent, "get_guiding_stats", json!({})).await["rms_total_arcseconds"], total);
    let page = served.owner("GET", "/").await.text;
    assert!(page.contains(&format!("<dt>Total RMS</dt><dd>{total:.2}″</dd>")), "{page}");
}
