//! Bad input is told its cause, moves nothing, and leaves the rig serving.

use std::io;

use axum::body::Body;
use futures_util::stream;
use serde_json::json;

use crate::harness::{Agent, REVISIONS, Served};

const LIMIT: usize = 1 << 20;

/// A rig on which any call that got through would move the mount.
async fn ready_to_move() -> (Served, Agent) {
    let served = Served::unparked().await;
    let agent = served.agent("Scout", "autopilot").await;
    (served, agent)
}

async fn assert_unharmed(served: &Served, agent: &Agent) {
    assert_eq!(served.tool(agent, "get_mount_state", json!({})).await["busy"], false);
    assert_eq!(served.slews(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_bad_argument_is_named_to_agent_and_owner_alike() {
    let (served, agent) = ready_to_move().await;
    for (arguments, cause) in [
        (json!({"ra_hours": 202, "dec_degrees": 47}), "ra_hours"),
        (json!({"ra_hours": "NaN", "dec_degrees": 47}), "ra_hours"),
        (json!({"ra_hours": 9, "dec_degrees": "inf"}), "dec_degrees"),
        (json!({"ra_hours": 9}), "dec_degrees"),
        (json!({"target": ["M81"]}), "target"),
        (json!({"target": "M81", "skip_centering": "perhaps"}), "skip_centering"),
        (json!({"tagret": "M81"}), "tagret"),
    ] {
        let owners = served.owner("POST", "/api/actions/slew_to_target").json(arguments.clone()).await.ok();
        for reply in [served.tool(&agent, "slew_to_target", arguments).await, owners] {
            assert!(
                reply["code"] == "bad_argument" && reply["message"].as_str().unwrap().contains(cause),
                "{reply}"
            );
        }
        assert_unharmed(&served, &agent).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_is_not_json_is_told_why() {
    let (served, agent) = ready_to_move().await;
    let nested = format!("{{\"target\":{}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    for (body, cause) in
        [("{\"target\":", "EOF"), ("{\"ra_hours\":NaN}", "column 13"), (&nested, "recursion limit")]
    {
        served
            .owner("POST", "/api/actions/slew_to_target")
            .body(body.to_owned())
            .await
            .assert_problem(400, cause);
        let answer = served.mcp("/mcp").bearer(&agent.key).body(body.to_owned()).await;
        assert!(answer.status == 400 && answer.text.contains(cause), "{answer:?}");
        assert_unharmed(&served, &agent).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_of_the_wrong_shape_is_told_the_right_one() {
    let (served, agent) = ready_to_move().await;
    for revision in REVISIONS {
        for (method, params, cause) in [
            ("tools/call", json!({"name": "move_axis"}), "no tool named"),
            ("tools/call", json!({"name": "slew_to_target", "arguments": "M81"}), "expected a map"),
            ("tools/call", json!({"name": "slew_to_target", "arguments": ["M81"]}), "expected a map"),
            ("tools/call", json!({"name": 7}), "expected a string"),
            ("tools/run", json!({}), "tools/run"),
        ] {
            let answer = served.rpc(&agent, revision, method, params).await;
            assert!(answer.json()["error"].to_string().contains(cause), "{revision}: {answer:?}");
        }
        assert_unharmed(&served, &agent).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_body_that_is_too_large_or_never_ends_is_refused() {
    let (served, agent) = ready_to_move().await;
    let home =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "home"}}).to_string();
    let chunked = |rest| Body::from_stream(stream::iter([Ok(home.clone()), rest]));
    for (path, secret) in [("/mcp", &agent.key), ("/api/actions/home", &served.token)] {
        let post = || served.mcp(path).bearer(secret);
        post().header("content-length", &(LIMIT + 1).to_string()).await.assert_problem(413, "1048576 bytes");
        post()
            .body(chunked(Ok(" ".repeat(LIMIT + 1 - home.len()))))
            .await
            .assert_problem(413, "1048576 bytes");
        post().body(chunked(Err(io::Error::other("reset")))).await.assert_problem(400, "broke off");
        post()
            .body(Body::from_stream(stream::pending::<io::Result<String>>()))
            .await
            .assert_problem(408, "in time");
        assert_unharmed(&served, &agent).await;
    }
    served.owner("POST", "/api/actions/unpark").body(" ".repeat(LIMIT)).await.ok();
}

#[tokio::test(start_paused = true)]
async fn the_owner_api_names_what_it_cannot_use() {
    let (served, agent) = ready_to_move().await;
    for (method, path, body, status, cause) in [
        ("PATCH", &*agent.path, json!({"trust": "full"}), 400, "autopilot"),
        ("PATCH", &agent.path, json!({"switches": {"motion": true}}), 400, "motion"),
        ("POST", "/api/agents", json!({"name": 7}), 400, "name"),
        ("POST", "/api/agents", json!({"name": " "}), 400, "visible characters"),
        ("POST", "/api/sim/faults", json!({"fault": "hail", "on": true}), 400, "rain"),
        ("POST", "/api/actions/get_rig_status", json!({}), 404, "slew_to_target"),
        ("POST", "/api/requests/none/approve", json!({}), 404, "no such request"),
        ("GET", "/api/journal?limit=-1", json!({}), 400, "limit"),
        ("GET", "/api/visibility?ra_hours=202&dec_degrees=47", json!({}), 400, "ra_hours"),
        ("GET", "/api/nothing", json!({}), 404, "nothing at this address"),
    ] {
        served.owner(method, path).json(body).await.assert_problem(status, cause);
    }
    assert_unharmed(&served, &agent).await;
}
