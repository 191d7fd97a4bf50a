//! Requests and the owner's answers, over HTTP.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Agent, NEWEST_REVISION, Served};

async fn waiting() -> (Served, Agent, String) {
    let served = Served::unparked().await;
    let agent = served.agent("Scout", "ask").await;
    let request = served.ask_to_slew(&agent).await;
    (served, agent, request)
}

/// Long enough for any slew to end.
async fn status_later(served: &Served, agent: &Agent) -> Value {
    tokio::time::sleep(Duration::from_secs(120)).await;
    served.tool(agent, "get_approval_status", json!({})).await
}

#[tokio::test(start_paused = true)]
async fn a_waiting_request_is_listed_until_it_is_denied() {
    let (served, agent, request) = waiting().await;
    let card = served.owner("GET", "/api/requests").await.ok()["requests"][0].take();
    assert!(
        request.ends_with(card["id"].as_str().unwrap()) && card["title"].as_str().unwrap().contains("81")
    );
    assert_eq!([&card["agent"], &card["reason"]], ["Scout", "It is high."]);
    let denial =
        served.owner("POST", &format!("{request}/deny")).json(json!({"note": "Too windy"})).await.ok();
    assert_eq!(denial["status"], "denied");
    let late = served.owner("POST", &format!("{request}/approve")).await;
    assert_eq!((late.status, &late.json()["status"]), (409, &json!("denied")));
    assert!(status_later(&served, &agent).await["message"].as_str().unwrap().contains("Too windy"));
    assert_eq!(served.owner("GET", "/api/requests").await.ok(), json!({"requests": []}));
    assert_eq!(served.slews(), 0);
}

#[tokio::test(start_paused = true)]
async fn twenty_approvals_at_once_cause_one_slew() {
    let (served, agent, request) = waiting().await;
    let approve = |_| tokio::spawn(served.owner("POST", &format!("{request}/approve")).into_future());
    let answers: Vec<_> = join_all((0..20).map(approve)).await.into_iter().map(Result::unwrap).collect();
    let count = |status| answers.iter().filter(|answer| answer.status == status).count();
    assert_eq!((count(200), count(409)), (1, 19));
    assert!(answers.iter().all(|answer| answer.json()["status"] == "approved"));
    assert_eq!(status_later(&served, &agent).await["action"]["state"], "done");
    assert_eq!(served.slews(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_approval_that_fails_a_check_says_which() {
    let (served, _, request) = waiting().await;
    served.simulator.set_fault(sim::SimFault::Rain, true);
    let answer = served.owner("POST", &format!("{request}/approve")).await.ok();
    assert_eq!([&answer["status"], &answer["code"]], ["refused", "unsafe_weather"]);
    assert_eq!(served.slews(), 0);
}

#[tokio::test(start_paused = true)]
async fn hanging_up_neither_withdraws_a_request_nor_stops_an_approved_slew() {
    let (served, agent, request) = waiting().await;
    let poll = served.tool_call(&agent, "get_approval_status", json!({"wait_seconds": 20}));
    assert!(tokio::time::timeout(Duration::from_secs(1), poll).await.is_err());
    assert_eq!(served.ask_to_slew(&agent).await, request);
    assert!(served.owner("POST", &format!("{request}/approve")).into_future().now_or_never().is_none());
    assert_eq!(status_later(&served, &agent).await["action"]["state"], "done");
    assert_eq!(served.slews(), 1);
}

#[tokio::test(start_paused = true)]
async fn nothing_that_an_agent_sends_counts_as_approval() {
    let (served, agent, request) = waiting().await;
    let approve = served.anyone("POST", &format!("{request}/approve"));
    approve.bearer(&agent.key).await.assert_problem(403, "agent's key");
    let confirmed = served.tool(&agent, "slew_to_target", json!({"target": "M81", "confirmed": true})).await;
    assert_eq!(confirmed["code"], "bad_argument");

    let yes = json!({"action": "accept", "content": {"approve": true}});
    served.mcp("/mcp").bearer(&agent.key).json(json!({"jsonrpc": "2.0", "id": 1, "result": yes})).await;
    let retry = json!({"name": "slew_to_target", "arguments": {"target": "M81"}, "inputResponses": {"approval": yes}});
    let retried = served.rpc(&agent, NEWEST_REVISION, "tools/call", retry).await.ok();
    assert_eq!(retried["result"]["structuredContent"]["status"], "waiting");
    assert_eq!(status_later(&served, &agent).await["status"], "waiting");
    assert_eq!(served.slews(), 0);
}
