//! Registration, redirects, and the fence around metadata documents.

use std::future::{pending, ready};
use std::net::SocketAddr;
use std::sync::Arc;

use futures_util::FutureExt;
use reach::oauth::{Authorization, Code, Documents, Error, register};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use serde_json::{Value, json};

use crate::{assert_says, listener};

/// Gives this address for every name, or never answers.
struct Names(Option<SocketAddr>);

impl Resolve for Names {
    fn resolve(&self, _: Name) -> Resolving {
        match self.0 {
            Some(address) => ready(Ok(Box::new([address].into_iter()) as Addrs)).boxed(),
            None => pending().boxed(),
        }
    }
}

async fn ask(client_id: &str, redirect_uri: &str, names: Names) -> Result<Authorization, Error> {
    let query = serde_urlencoded::to_string([
        ("client_id", client_id),
        ("redirect_uri", redirect_uri),
        ("response_type", "code"),
        ("code_challenge", &"c".repeat(43)),
        ("code_challenge_method", "S256"),
    ]);
    let documents = Documents::looked_up_by(Arc::new(names));
    Authorization::read(&query.unwrap(), &"https://rig.example".parse().unwrap(), &documents).await
}

fn registered(metadata: Value) -> Result<Value, Error> {
    register(metadata.to_string().as_bytes())
}

#[tokio::test]
async fn a_redirect_must_match_exactly_but_for_the_port_on_loopback() {
    let listed = ["https://app.example/back?a=1", "http://127.0.0.1/back", "http://[::1]:7/back"];
    let client = registered(json!({"redirect_uris": listed})).unwrap();
    let id = client["client_id"].as_str().unwrap();
    for uri in [listed[0], "http://127.0.0.1:5000/back", "http://[::1]/back"] {
        assert!(ask(id, uri, Names(None)).await.is_ok(), "{uri}");
    }
    for uri in [
        "https://app.example/back",
        "https://app.example/back?a=1&b=2",
        "https://app.example:444/back?a=1",
        "https://APP.example/back?a=1",
        "https://app.example/x/../back?a=1",
        "https://app.example.other.example/back?a=1",
        "http://app.example/back?a=1",
        "http://localhost/back",
        "http://127.0.0.12/back",
        "http://127.0.0.1:5000/back/",
        "http://127.0.0.1:5000@other.example/back",
        "http://127.0.0.1/back#x",
    ] {
        assert_eq!(ask(id, uri, Names(None)).await.unwrap_err().code, Code::InvalidRedirectUri, "{uri}");
    }
}

#[test]
fn only_addresses_that_are_safe_to_return_to_are_registered() {
    let unsafe_ones = [
        "javascript:alert(1)",
        "app://back",
        "http://app.example/",
        "https://a@app.example/",
        "https://app.example/#",
    ];
    assert_eq!(registered(json!({"redirect_uris": unsafe_ones})).unwrap_err().code, Code::InvalidRedirectUri);
    let mixed = json!({"redirect_uris": ["app://back", "https://app.example/"], "token_endpoint_auth_method": "client_secret_post"});
    let client = registered(mixed).unwrap();
    assert_eq!(client["redirect_uris"], json!(["https://app.example/"]));
    assert_eq!(client["token_endpoint_auth_method"], "none");
    for metadata in [json!([]), json!({}), json!({"redirect_uris": vec!["https://app.example/"; 100]})] {
        assert_eq!(registered(metadata).unwrap_err().code, Code::InvalidClientMetadata);
    }
}

#[tokio::test]
async fn an_id_that_was_made_by_hand_meets_the_same_checks() {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
    let id = |metadata: Value| format!("nwc_{}", BASE64_URL_SAFE_NO_PAD.encode(metadata.to_string()));
    let script = id(json!({"redirect_uris": ["javascript:alert(1)"]}));
    assert_eq!(ask(&script, "", Names(None)).await.unwrap_err().code, Code::InvalidRedirectUri);
    let hostile = id(json!({"client_name": "A\u{202e}\nB", "redirect_uris": ["https://аpp.example/"]}));
    let asked = ask(&hostile, "", Names(None)).await.unwrap();
    assert_eq!((asked.client.name.as_deref(), asked.returns_to()), (Some("A B"), "xn--pp-6kc.example"));
}

#[tokio::test]
async fn a_document_is_never_fetched_from_this_computer_by_address_or_by_name() {
    let (mock, port) = listener().await;
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost", "app.example"] {
        let names = Names(mock.local_addr().ok());
        let refusal = ask(&format!("https://{host}:{port}/client.json"), "", names).await.unwrap_err();
        assert_says(refusal, "not at a public address");
    }
    assert!(mock.accept().now_or_never().is_none());
}

#[tokio::test(start_paused = true)]
async fn a_document_needs_a_plain_https_url_and_must_come_in_time() {
    for (id, cause) in [
        ("http://app.example/client.json", "neither"),
        ("https://app.example", "needs a path"),
        ("https://app.example/a/../client.json", "dot segment"),
        ("https://me@app.example/client.json", "password"),
        ("https://app.example/client.json#a", "fragment"),
        ("https://app.example/client.json", "within 5 seconds"),
    ] {
        assert_says(ask(id, "", Names(None)).await.unwrap_err(), cause);
    }
}
