//! When the app lets set-up happen. What set-up does is tested through the binary.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::json;
use server::setup::{Answers, Check, Proposal, Search, Setback, Setup};

use crate::harness::Served;

const WRITES: [(&str, &str); 2] = [("PUT", "/api/setup"), ("POST", "/api/setup/search")];

#[derive(Default)]
struct Recording {
    awaits_set_up: bool,
    calls: Mutex<Vec<&'static str>>,
}

#[async_trait]
impl Setup for Recording {
    fn is_set_up(&self) -> bool {
        !self.awaits_set_up
    }

    async fn search(&self, _: Search) -> Result<(), Setback> {
        self.calls.lock().push("search");
        Ok(())
    }

    fn propose(&self, _: &Answers) -> Result<Proposal, Setback> {
        Ok(Proposal { advice: vec!["<b>Nothing</b>".into()], ..Proposal::default() })
    }

    fn save(&self, _: &Answers) -> Result<Vec<String>, Setback> {
        self.calls.lock().push("save");
        Ok(vec!["Mount: EQ6.".into()])
    }

    fn restart(&self) {
        self.calls.lock().push("restart");
    }

    async fn check(&self) -> Vec<Check> {
        Vec::new()
    }
}

async fn assert_refused(served: &Served, cause: &str) {
    for (method, path) in WRITES {
        served.owner(method, path).await.assert_problem(409, cause);
    }
}

async fn act(served: &Served, action: &str, arguments: serde_json::Value) {
    let answer = served.owner("POST", &format!("/api/actions/{action}")).json(arguments).await.ok();
    assert_ne!(answer["status"], "refused", "{answer}");
}

async fn minutes(count: u64) {
    tokio::time::sleep(std::time::Duration::from_secs(60 * count)).await;
}

#[tokio::test(start_paused = true)]
async fn it_waits_for_a_move_for_tracking_and_for_a_run_and_is_then_journalled() {
    let setup = Arc::new(Recording::default());
    let served = Served::with_setup(setup.clone()).await;
    act(&served, "unpark", json!({})).await;
    act(&served, "slew_to_target", json!({"target": "M81", "skip_centering": true})).await;
    assert_refused(&served, "in the middle of something").await;
    minutes(3).await;
    assert_refused(&served, "tracking").await;
    act(&served, "park", json!({})).await;
    minutes(3).await;

    let darks = json!({"name": "Darks", "targets": [{"name": "Darks", "frames": [{"kind": "dark", "seconds": 600, "count": 5}]}]});
    served.owner("POST", "/api/sequences").json(darks).await.ok();
    act(&served, "start_sequence", json!({"sequence": "Darks"})).await;
    assert_refused(&served, "A run is going").await;
    act(&served, "stop_sequence", json!({})).await;
    minutes(1).await;
    assert!(setup.calls.lock().is_empty());

    for (method, path) in WRITES {
        served.owner(method, path).await.ok();
    }
    assert_eq!(*setup.calls.lock(), ["save", "restart", "search"]);
    let newest = served.owner("GET", "/api/journal?limit=1").await.text;
    assert!(newest.contains("The owner saved") && newest.contains("Mount: EQ6."), "{newest}");
}

#[tokio::test(start_paused = true)]
async fn before_set_up_no_route_speaks_of_the_rig() {
    let served =
        Served::with_setup(Arc::new(Recording { awaits_set_up: true, ..Recording::default() })).await;
    let mut reached = Vec::new();
    let description = served.anyone("GET", "/api/openapi.json").await.ok();
    let described = description["paths"].as_object().unwrap().keys().map(String::as_str);
    for route in described.chain(["/mcp", "/", "/journal", "/library/new", "/nowhere", "/settings/setup"]) {
        let answer = served.owner("GET", &route.replace(['{', '}'], "")).await;
        let leads_to_set_up = answer.headers.get("location").is_some_and(|to| to == "/settings/setup");
        if answer.status != 503 && !leads_to_set_up {
            assert!(!answer.text.contains("Backyard"), "{route}");
            reached.push(route);
        }
    }
    reached.sort();
    let entrance = "/api/claim /api/health /api/login /api/logout /api/openapi.json";
    let rest = "/api/setup /api/setup/preview /api/setup/search /settings/setup";
    assert_eq!(reached.join(" "), format!("{entrance} {rest}"));
    assert!(served.owner("GET", "/settings/setup").await.text.contains("&lt;b&gt;Nothing"));
}

#[tokio::test(start_paused = true)]
async fn a_simulated_rig_offers_no_set_up() {
    let (simulated, real) =
        (Served::claimed().await, Served::with_setup(Arc::new(Recording::default())).await);
    assert!(real.owner("GET", "/settings/agents").await.text.contains("/settings/setup"));
    assert!(!simulated.owner("GET", "/settings/agents").await.text.contains("/settings/setup"));
    for (method, path) in WRITES.into_iter().chain([("GET", "/api/doctor")]) {
        simulated.owner(method, path).await.assert_problem(404, "simulated");
    }
}
