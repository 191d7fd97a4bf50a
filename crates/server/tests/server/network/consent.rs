//! Finding the authorization server, and the owner's consent.

use serde_json::json;

use super::connector::{Connector, REDIRECT, text};
use crate::harness::{ORIGIN, PUBLIC_URL, Served};

async fn agents(served: &Served) -> usize {
    served.owner("GET", "/api/agents").await.ok()["agents"].as_array().unwrap().len()
}

#[tokio::test(start_paused = true)]
async fn a_refused_call_leads_to_the_metadata_of_the_address_that_was_used() {
    let served = Served::claimed().await;
    for (host, origin) in [("127.0.0.1:4242", ORIGIN), ("public.example", PUBLIC_URL)] {
        let get = async |path: &str| served.anyone("GET", path).header("host", host).await.ok();
        let refusal = served.mcp("/mcp").header("host", host).await;
        let path = "/.well-known/oauth-protected-resource/mcp";
        assert_eq!(
            refusal.headers["www-authenticate"],
            format!("Bearer resource_metadata=\"{origin}{path}\"")
        );
        let resource = get(path).await;
        assert_eq!(resource["resource"], format!("{origin}/mcp"));
        assert_eq!(resource["authorization_servers"], json!([origin]));
        let server = get("/.well-known/oauth-authorization-server").await;
        assert_eq!(server["issuer"], origin);
        assert_eq!(server["token_endpoint"], format!("{origin}/oauth/token"));
        assert_eq!(server["code_challenge_methods_supported"], json!(["S256"]));
    }
    assert_eq!(served.anyone("GET", "/.well-known/openid-configuration").await.status, 404);
}

#[tokio::test(start_paused = true)]
async fn oauth_is_not_offered_over_plain_http_on_a_network() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let refusal = served.mcp("/mcp").header("host", "192.168.1.5").await;
    assert_eq!(refusal.headers["www-authenticate"], "Bearer");
    for call in [
        served.anyone("GET", "/.well-known/oauth-authorization-server"),
        connector.consent("App", &[("resource", "")]),
        connector.redeem("code", &[]),
    ] {
        call.header("host", "192.168.1.5").await.assert_problem(404, "needs HTTPS");
    }
}

#[tokio::test(start_paused = true)]
async fn consent_adds_an_agent_at_watch_only_whatever_scope_is_asked_for() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let consented = connector.consent("Hosted", &[("scope", "autopilot")]).await.ok();
    assert_eq!((&consented["name"], &consented["trust"]), (&json!("Hosted"), &json!("watch")));
    assert!(consented.get("key").is_none());
    let redirect = text(&consented["redirect"]);
    let (code, rest) = redirect.strip_prefix(&format!("{REDIRECT}?code=")).unwrap().split_once('&').unwrap();
    assert_eq!(rest, "state=a+b%26c&iss=http%3A%2F%2F127.0.0.1%3A4242");
    let tokens = connector.redeem(code, &[]).await.ok();
    assert_eq!(
        connector.call(&tokens, "unpark").await.ok()["result"]["structuredContent"]["code"],
        "watch_only"
    );
    connector.consent("hosted", &[]).await.assert_problem(409, "taken");
}

#[tokio::test(start_paused = true)]
async fn a_faulty_request_is_shown_to_the_owner_and_sends_the_browser_nowhere() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    for (changes, cause) in [
        (&[("code_challenge", "")][..], "S256"),
        (&[("code_challenge_method", "")], "S256"),
        (&[("code_challenge_method", "plain")], "S256"),
        (&[("response_type", "token")], "must be code"),
        (&[("redirect_uri", "https://other.example/back")], "not one of those"),
        (&[("redirect_uri", REDIRECT), ("redirect_uri", "https://other.example/")], "duplicate field"),
        (&[("resource", "https://other.example/mcp")], "only for the resource"),
        (&[("client_id", "stranger")], "client_id is neither"),
    ] {
        let page = served.owner("GET", &format!("/oauth/authorize?{}", connector.query(changes))).await;
        assert!(page.status == 400 && page.text.contains(cause) && !page.text.contains("<form"), "{page:?}");
        connector.consent("App", changes).await.assert_problem(400, cause);
    }
    assert_eq!(agents(&served).await, 0);
}

#[tokio::test(start_paused = true)]
async fn only_the_owners_own_post_is_consent() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "<script>alert(1)</script>").await;
    let address = format!("/oauth/authorize?{}", connector.query(&[]));
    assert_eq!(served.anyone("GET", &address).await.status, 303);
    let page = served.owner("GET", &address).await;
    assert!(page.text.contains("&lt;script&gt;alert(1)") && page.text.contains(">app.example<"), "{page:?}");
    assert!(page.headers["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));

    let post =
        || served.anyone("POST", "/api/consent").json(json!({"request": connector.query(&[]), "name": "A"}));
    let by_cookie = || post().header("cookie", &format!("nightwarden_session={}", served.token));
    assert_eq!(post().await.status, 401);
    assert_eq!(by_cookie().await.status, 403);
    assert_eq!(by_cookie().header("origin", "https://app.example").await.status, 403);
    assert_eq!(agents(&served).await, 0);
    by_cookie().header("origin", ORIGIN).await.ok();
}

#[tokio::test(start_paused = true)]
async fn a_flood_at_the_open_routes_stores_nothing_and_keeps_no_connector_out() {
    let served = Served::claimed().await;
    let real = Connector::register(&served, "Real").await;
    let code = real.code("Real").await;
    let stored = || served.store.load_document::<serde_json::Value>("connections").unwrap();
    let before = stored();
    for number in 0..300 {
        let stranger = Connector::register(&served, &format!("Stranger {number}")).await;
        assert_eq!(stranger.redeem(&code, &[]).await.status, 400);
    }
    for route in ["/oauth/register", "/oauth/token"] {
        served.anyone("POST", route).body(vec![b' '; 17 << 10]).await.assert_problem(413, "16384");
    }
    assert_eq!(stored(), before);
    assert!(real.is_let_in(&real.redeem(&code, &[]).await.ok()).await);
}
