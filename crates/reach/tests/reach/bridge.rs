//! The bridge, against a mock that answers each method in a way of its own.

use std::future::pending;

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::FutureExt;
use reach::bridge::{self, Link};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};

use crate::{assert_says, listener};

fn key() -> String {
    format!("nwk_{}", "0".repeat(64))
}

async fn answer(headers: HeaderMap, Json(message): Json<Value>) -> Response {
    let result = |result: Value| json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
    let seen =
        ["mcp-protocol-version", "mcp-method", "mcp-name"].map(|name| headers.get(name)?.to_str().ok());
    match message["method"].as_str().unwrap() {
        "initialize" => Json(result(json!({"protocolVersion": "2025-11-25"}))).into_response(),
        "hang" => pending().await,
        "stream" => {
            let events =
                format!("data: {}\n\n: wait\n\ndata: {}\n\n", json!({"method": "note"}), result(json!(7)));
            ([("content-type", "text/event-stream")], events).into_response()
        }
        "revoked" => StatusCode::UNAUTHORIZED.into_response(),
        "refused" => (StatusCode::FORBIDDEN, Json(json!({"message": "Wrong Host."}))).into_response(),
        "moved" => Redirect::temporary("/mcp").into_response(),
        "proxied" => (StatusCode::BAD_GATEWAY, "<h1>Down</h1>").into_response(),
        _ => Json(result(json!(seen))).into_response(),
    }
}

struct Pipe(BufReader<DuplexStream>);

impl Pipe {
    fn to(port: u16) -> Self {
        let (ours, theirs) = duplex(1 << 16);
        let (input, output) = tokio::io::split(theirs);
        let link = Link::new(format!("http://127.0.0.1:{port}").parse().unwrap(), &key(), None).unwrap();
        tokio::spawn(bridge::run(link, BufReader::new(input), output));
        Self(BufReader::new(ours))
    }

    async fn to_mock() -> Self {
        let (listener, port) = listener().await;
        tokio::spawn(reach::serve(listener, None, Router::new().route("/mcp", post(answer))));
        Self::to(port)
    }

    async fn say(&mut self, line: impl ToString) {
        self.0.write_all(format!("{}\n", line.to_string()).as_bytes()).await.unwrap();
    }

    /// Null once the bridge has ended.
    async fn hear(&mut self) -> Value {
        let mut line = String::new();
        self.0.read_line(&mut line).await.unwrap();
        if line.is_empty() { Value::Null } else { serde_json::from_str(&line).unwrap() }
    }

    async fn call(&mut self, method: &str, params: Value) -> Value {
        self.say(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).await;
        self.hear().await
    }
}

#[tokio::test]
async fn each_revision_gets_the_headers_that_it_needs() {
    let mut pipe = Pipe::to_mock().await;
    let newest = json!({"name": "é\n", "_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}});
    let seen = pipe.call("tools/call", newest).await;
    assert_eq!(seen["result"], json!(["2026-07-28", "tools/call", "=?base64?w6kK?="]));
    pipe.call("initialize", json!({})).await;
    assert_eq!(pipe.call("ping", json!({})).await["result"], json!(["2025-11-25", "ping", null]));
}

#[tokio::test]
async fn a_call_that_waits_holds_up_no_other_and_can_be_cancelled() {
    let mut pipe = Pipe::to_mock().await;
    pipe.say(json!({"id": "slow", "method": "hang"})).await;
    assert_eq!(pipe.call("stream", json!({})).await["method"], "note");
    assert_eq!(pipe.hear().await["result"], 7);
    pipe.say(json!({"method": "notifications/cancelled", "params": {"requestId": "slow"}})).await;
    pipe.call("ping", json!({})).await;
    // Were it still waiting, it would be given up on and answered in this time.
    tokio::time::pause();
    assert!(tokio::time::timeout(std::time::Duration::from_secs(100), pipe.hear()).await.is_err());
}

#[tokio::test]
async fn calls_are_still_answered_after_the_input_ends() {
    let mut pipe = Pipe::to_mock().await;
    pipe.say(json!({"id": 4, "method": "ping"})).await;
    pipe.0.shutdown().await.unwrap();
    assert_eq!(pipe.hear().await["id"], 4);
    assert_eq!(pipe.hear().await, Value::Null);
}

#[tokio::test]
async fn an_answer_that_is_not_mcp_becomes_a_sentence() {
    let mut pipe = Pipe::to_mock().await;
    for (method, cause) in [
        ("revoked", "does not know the bridge's key"),
        ("refused", "Wrong Host."),
        ("moved", "307 Temporary Redirect"),
        ("proxied", "may have reached it"),
    ] {
        assert_says(&pipe.call(method, json!({})).await["error"]["message"], cause);
    }
}

#[tokio::test]
async fn a_bad_line_is_refused_and_the_next_is_served() {
    let mut pipe = Pipe::to_mock().await;
    for (line, cause) in
        [("{", "not JSON"), ("[1]", "one JSON-RPC message"), (&"x".repeat(3 << 20), "bytes at most")]
    {
        pipe.say(line).await;
        assert_says(&pipe.hear().await["error"]["message"], cause);
    }
    pipe.say("").await;
    assert_eq!(pipe.call("ping", json!({})).await["result"][1], "ping");
}

#[tokio::test]
async fn a_write_whose_answer_is_lost_is_not_sent_again() {
    let (mock, port) = listener().await;
    let mut pipe = Pipe::to(port);
    let hang_up = async { mock.accept().await.unwrap().0.read(&mut [0; 4096]).await.unwrap() };
    let (answer, _) = tokio::join!(pipe.call("tools/call", json!({"name": "park"})), hang_up);
    assert_eq!(answer["result"]["isError"], true);
    assert_says(&answer["result"]["content"][0]["text"], "may have reached it, and was not sent again");
    assert!(mock.accept().now_or_never().is_none());
}

#[tokio::test]
async fn a_rig_that_is_down_is_named_and_is_used_once_it_is_back() {
    // Bound and not yet listening, the port refuses connections and stays ours.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let port = socket.local_addr().unwrap().port();
    let mut pipe = Pipe::to(port);
    let cause = format!("127.0.0.1:{port} cannot be reached (Connection refused");
    assert_says(&pipe.call("ping", json!({})).await["error"]["message"], &cause);
    tokio::spawn(reach::serve(socket.listen(1).unwrap(), None, Router::new().route("/mcp", post(answer))));
    assert_eq!(pipe.call("ping", json!({})).await["result"][1], "ping");
}

#[test]
fn no_link_is_made_that_would_send_the_wrong_secret_or_send_it_in_the_clear() {
    let refusal = |url: &str, key: &str| Link::new(url.parse().unwrap(), key, Some(b"")).err().unwrap();
    assert_says(refusal("http://127.0.0.1", "the owner's password"), "not an agent's key");
    assert_says(refusal("http://203.0.113.9", &key()), "plain HTTP");
    assert_says(refusal("https://rig.example", &key()), "holds none");
}
