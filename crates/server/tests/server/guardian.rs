//! Guardian's settings, the rules and pushes, over HTTP.

use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use serde_json::json;
use sim::SimFault;

use crate::harness::Served;

#[tokio::test(start_paused = true)]
async fn a_change_to_guardian_leaves_the_rest_as_it_was() {
    let served = Served::claimed().await;
    let mut expected = served.owner("GET", "/api/guardian").await.ok();
    let patch =
        json!({"operator": "ask", "tiers": {"pause_subs": "silent"}, "thresholds": {"safe_minutes": 7}});
    served.owner("PATCH", "/api/guardian").json(patch).await.ok();
    expected["operator"] = json!("ask");
    expected["tiers"]["pause_subs"] = json!("silent");
    expected["thresholds"]["safe_minutes"] = json!(7.0);
    assert_eq!(served.owner("GET", "/api/guardian").await.ok(), expected);
    let page = served.owner("GET", "/settings/guardian").await.text;
    assert!(
        page.contains("By itself it may pause the subs, within your rules. It must ask to resume"),
        "{page}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_bad_change_to_guardian_names_its_place_and_changes_nothing() {
    let served = Served::claimed().await;
    let before = served.owner("GET", "/api/guardian").await.ok();
    for (patch, cause) in [
        (json!({"muted": true, "tiers": {"safe_park": "silent"}}), "safe_park cannot be silent"),
        (json!({"thresholds": {"cloud_clear_percent": 30}}), "cloud_clear_percent"),
        (json!({"thresholds": {"safe_minutes": "five"}}), "thresholds.safe_minutes"),
        (json!({"operator": "reckless"}), "operator"),
        (json!({"protektion": false}), "protektion"),
        (json!([]), "expected a map"),
    ] {
        served.owner("PATCH", "/api/guardian").json(patch).await.assert_problem(400, cause);
    }
    assert_eq!(served.owner("GET", "/api/guardian").await.ok(), before);
}

#[tokio::test(start_paused = true)]
async fn saved_rules_bind_an_agent_and_outlast_a_bad_save() {
    let served = Served::claimed().await;
    let rules = json!({"never_allowed": ["unpark"], "always_ask": ["any dec 80..90"]});
    assert_eq!(served.owner("PUT", "/api/rules").json(rules.clone()).await.ok(), rules);
    for (bad, cause) in [
        (
            json!({"never_allowed": [], "always_ask": ["park", "any dec up"]}),
            "always_ask[1]: the rule \"any dec up\"",
        ),
        (json!({"always_ask": []}), "never_allowed"),
    ] {
        served.owner("PUT", "/api/rules").json(bad).await.assert_problem(400, cause);
    }
    assert_eq!(served.owner("GET", "/api/rules").await.ok(), rules);
    let agent = served.agent("Scout", "autopilot").await;
    assert_eq!(served.tool(&agent, "unpark", json!({})).await["code"], "never_allowed");
}

#[tokio::test(start_paused = true)]
async fn every_example_on_the_rules_page_is_a_rule() {
    let page = Served::claimed().await.owner("GET", "/settings/rules").await.text;
    let examples = page.split("<code class=\"example\">").skip(1).map(|rest| rest.split('<').next().unwrap());
    let rules: Vec<_> = examples.map(|text| trust::Rule::try_from(text.to_owned()).unwrap()).collect();
    assert!(rules.len() >= 5, "{page}");
}

#[tokio::test(start_paused = true)]
async fn an_agents_key_changes_no_setting_rule_or_routine() {
    let served = Served::claimed().await;
    let key = served.agent("Scout", "autopilot").await.key;
    let state = async || {
        [served.owner("GET", "/api/guardian").await.ok(), served.owner("GET", "/api/routines").await.ok()]
    };
    let before = state().await;
    for (method, path, body) in [
        ("PATCH", "/api/guardian", json!({"protection": false})),
        ("PUT", "/api/rules", json!({"never_allowed": ["park"], "always_ask": []})),
        ("PATCH", "/api/routines/park-at-dawn", json!({"level": "zero_touch"})),
        ("POST", "/api/routines/park-at-dawn/run", json!({})),
        ("DELETE", "/api/routines/park-at-dawn", json!({})),
    ] {
        assert_eq!(served.anyone(method, path).bearer(&key).json(body).await.status, 403, "{method} {path}");
    }
    assert_eq!(state().await, before);
}

#[tokio::test(start_paused = true)]
async fn an_open_incident_shows_on_the_rig_run_and_guardian_pages() {
    let served = Served::unparked().await;
    for is_raining in [false, true] {
        served.simulator.set_fault(SimFault::Rain, is_raining);
        tokio::time::sleep(Duration::from_secs(60)).await;
        for path in ["/", "/run", "/settings/guardian"] {
            let page = served.owner("GET", path).await.text;
            assert_eq!(page.contains(">Unsafe weather</strong>"), is_raining, "{path}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn mute_silences_pushes_and_leaves_the_card() {
    for muted in [false, true] {
        let served = Served::unparked().await;
        let agent = served.agent("Scout", "ask").await;
        served.owner("PATCH", "/api/guardian").json(json!({"muted": muted})).await.ok();
        let mut events = served.owner("GET", "/api/events").open().await.into_body().into_data_stream();
        served.ask_to_slew(&agent).await;
        let mut heard = String::new();
        while let Some(Some(event)) = events.next().now_or_never() {
            heard += std::str::from_utf8(&event.unwrap()).unwrap();
        }
        assert!(heard.contains("event: change\n"), "{heard}");
        assert_eq!(heard.contains("event: push\n") && heard.contains("Scout"), !muted, "{heard}");
        assert!(served.owner("GET", "/").await.text.contains("class=\"sheet card\""));
    }
}
