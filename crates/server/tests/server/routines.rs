//! Routines and their confirmations, over HTTP.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::Served;

fn wake_up() -> Value {
    json!({
        "name": "Wake up",
        "trigger": {"time": "dusk"},
        "steps": [{"do": "unpark", "ask": true, "limit_minutes": 2.0}, {"do": "park", "ask": false}],
        "check": {"reading": "parked", "hold_minutes": 1.0, "within_minutes": 3.0},
    })
}

/// Gives its address.
async fn add(served: &Served, routine: Value) -> String {
    format!(
        "/api/routines/{}",
        served.owner("POST", "/api/routines").json(routine).await.ok()["id"].as_str().unwrap()
    )
}

/// The address of the confirmation that soon waits.
async fn confirmation(served: &Served) -> String {
    tokio::time::sleep(Duration::from_secs(5)).await;
    let card = served.owner("GET", "/api/requests").await.ok()["requests"][0].take();
    assert_eq!(card["agent_id"], Value::Null);
    format!("/api/requests/{}", card["id"].as_str().unwrap())
}

#[tokio::test(start_paused = true)]
async fn a_routine_is_added_disabled_keeps_its_level_through_a_rename_and_loses_it_to_an_edit() {
    let served = Served::claimed().await;
    let mut routine = wake_up();
    let path = add(&served, routine.clone()).await;
    let listed =
        served.owner("GET", "/api/routines").await.ok()["routines"].as_array_mut().unwrap().pop().unwrap();
    assert_eq!((&listed["level"], &listed["enabled"]), (&json!("assisted"), &json!(false)));
    routine.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(&listed[field], value));

    let raised =
        served.owner("PATCH", &path).json(json!({"enabled": true, "level": "zero_touch"})).await.ok();
    assert_eq!(raised["enabled"], true);
    routine["name"] = json!("Good evening");
    assert_eq!(served.owner("PUT", &path).json(routine.clone()).await.ok()["level"], "zero_touch");
    routine["trigger"] = json!("by_hand");
    assert_eq!(served.owner("PUT", &path).json(routine.clone()).await.ok()["level"], "assisted");

    assert_eq!(served.owner("DELETE", &path).await.status, 204);
    for (method, tail, body) in [
        ("GET", "", json!({})),
        ("PUT", "", routine),
        ("PATCH", "", json!({})),
        ("DELETE", "", json!({})),
        ("POST", "/run", json!({})),
    ] {
        served
            .owner(method, &format!("{path}{tail}"))
            .json(body)
            .await
            .assert_problem(404, "no such routine");
    }
}

#[tokio::test(start_paused = true)]
async fn a_bad_routine_is_refused_with_the_place_and_the_cause() {
    let served = Served::claimed().await;
    let before = served.owner("GET", "/api/routines").await.ok();
    for (place, value, cause) in [
        ("/name", json!(" "), "its name needs"),
        ("/trigger", json!({"incident": "aliens"}), "trigger.incident: unknown variant `aliens`"),
        ("/steps/1/do", json!("dance"), "step 2: \"dance\" is not a step"),
        ("/steps/0/limit_minutes", json!("soon"), "steps[0].limit_minutes"),
        ("/check/reading", json!("roof_closed"), "roof_closed can never be read"),
        ("/check/reading", json!("guide_star_snr"), "needs below or above"),
    ] {
        let mut routine = wake_up();
        *routine.pointer_mut(place).unwrap() = value;
        served.owner("POST", "/api/routines").json(routine).await.assert_problem(400, cause);
    }
    served
        .owner("PATCH", "/api/routines/park-at-dawn")
        .json(json!({"level": "god"}))
        .await
        .assert_problem(400, "level");
    assert_eq!(served.owner("GET", "/api/routines").await.ok(), before);
}

#[tokio::test(start_paused = true)]
async fn a_draft_asks_at_each_step_and_takes_each_answer_once() {
    let served = Served::claimed().await;
    let path = add(&served, wake_up()).await;
    served.owner("POST", &format!("{path}/run")).await.ok();
    served.owner("POST", &format!("{path}/run")).await.assert_problem(409, "busy");
    let first = confirmation(&served).await;
    let approve = |body| served.owner("POST", &format!("{first}/approve")).json(body);
    approve(json!({"when": "tomorrow"})).await.assert_problem(400, "when");
    approve(json!({"when": "after_run"})).await.assert_problem(400, "only for now");
    assert!(served.simulator.truth().parked);
    assert_eq!(approve(json!({"when": "now"})).await.ok()["status"], "approved");
    assert_eq!(approve(json!({})).await.status, 409);

    let second = confirmation(&served).await;
    served.owner("POST", &format!("{second}/deny")).await.ok();
    let late = served.owner("POST", &format!("{second}/approve")).await;
    assert_eq!((late.status, &late.json()["status"]), (409, &json!("denied")));
    tokio::time::sleep(Duration::from_secs(120)).await;
    assert!(!served.simulator.truth().parked);
    assert_eq!(served.owner("GET", &path).await.ok()["record"][0]["result"], "not_counted");
}

#[tokio::test(start_paused = true)]
async fn a_hostile_name_stays_text_on_every_page() {
    let served = Served::claimed().await;
    let mut routine = wake_up();
    routine["name"] = json!("\"><img src=x onerror=alert(1)>");
    let path = add(&served, routine).await;
    served.owner("POST", &format!("{path}/run")).await.ok();
    confirmation(&served).await;
    for page in ["/settings/routines", &path.replace("/api", "/settings"), "/settings/guardian", "/journal"] {
        let text = served.owner("GET", page).await.text;
        assert!(text.contains("&lt;img src=x") && !text.contains("<img src=x"), "{page}");
    }
}
