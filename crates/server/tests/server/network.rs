//! Which hosts and peers are served. The addresses are only labels on in-process requests.

mod connector;
mod consent;
mod tokens;

use serde_json::json;

use crate::harness::{PASSWORD, PUBLIC_URL, Served};

#[tokio::test(start_paused = true)]
async fn the_rig_answers_to_its_addresses_and_names_and_to_no_other() {
    let served = Served::claimed().await;
    let health = |host| served.anyone("GET", "/api/health").header("host", host);
    for host in ["localhost:4242", "192.168.1.5", "[::1]:4242", "Observatory.Example:4242"] {
        health(host).header("origin", &format!("https://{host}")).await.ok();
    }
    for host in ["", "elsewhere.example", "localhost.example", "127.0.0.1.example", "who@localhost"] {
        health(host).await.assert_problem(403, "host_names");
    }
}

#[tokio::test(start_paused = true)]
async fn secrets_are_not_accepted_from_a_public_address() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "watch").await;
    for peer in ["203.0.113.9", "::ffff:203.0.113.9", "2001:db8::9"] {
        for call in [
            served.login(PASSWORD),
            served.login(PASSWORD).header("x-forwarded-proto", "https").header("x-forwarded-for", "10.0.0.2"),
            served.claim(&served.claim_code, PASSWORD),
            served.owner("GET", "/api/status"),
            served.tool_call(&agent, "get_rig_status", json!({})),
        ] {
            call.peer(peer).await.assert_problem(403, "public address");
        }
        served.anyone("GET", "/api/health").peer(peer).await.ok();
    }
}

#[tokio::test(start_paused = true)]
async fn home_networks_and_vpns_are_private() {
    let served = Served::claimed().await;
    for peer in
        ["::1", "10.0.0.2", "172.16.0.2", "192.168.1.2", "::ffff:192.168.1.2", "100.64.0.2", "fd00::2"]
    {
        served.owner("GET", "/api/status").peer(peer).await.ok();
    }
}

#[tokio::test(start_paused = true)]
async fn a_proxy_may_forward_for_a_public_client_only_over_https() {
    let served = Served::claimed().await;
    let status = |header, value| served.owner("GET", "/api/status").header(header, value);
    for (header, client) in [
        ("x-forwarded-for", "10.0.0.2, 203.0.113.9"),
        ("x-forwarded-for", "203.0.113.9:50000"),
        ("x-real-ip", "203.0.113.9"),
        ("forwarded", "For=\"[2001:db8::9]\";proto=http"),
    ] {
        status(header, client).await.assert_problem(403, "plain HTTP");
        status(header, client).header("x-forwarded-proto", "https, http").await.ok();
    }
    status("forwarded", "for=203.0.113.9; proto=https").await.ok();
    status("x-forwarded-for", "192.168.1.2").await.ok();
}

#[tokio::test(start_paused = true)]
async fn answers_can_be_neither_framed_nor_cached() {
    let headers = Served::claimed().await.owner("GET", "/api/status").await.headers;
    assert!(headers["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    assert_eq!(headers["cache-control"], "no-store");
}

#[tokio::test(start_paused = true)]
async fn over_the_rigs_own_tls_a_public_address_is_served_and_cookies_are_secure() {
    let served = Served::claimed().await;
    let signed_in = served.login(PASSWORD).peer("203.0.113.9").encrypted().await;
    assert!(signed_in.set_cookie("nightwarden_session").contains("Secure"));
    let from_a_plain_proxy = served.login(PASSWORD).encrypted().header("x-forwarded-for", "203.0.113.9");
    from_a_plain_proxy.await.assert_problem(403, "plain HTTP");
}

#[tokio::test(start_paused = true)]
async fn the_public_url_is_the_rigs_own_origin_even_behind_a_proxy_that_rewrites_the_host() {
    let served = Served::claimed().await;
    let login = |origin| served.login(PASSWORD).header("origin", origin);
    login(PUBLIC_URL).header("host", "public.example").await.ok();
    login(PUBLIC_URL).header("x-forwarded-proto", "https").await.ok();
    login("https://other.example").header("x-forwarded-proto", "https").await.assert_problem(403, "Origin");
    let page = served.owner("GET", "/settings/agents").await.text;
    assert!(page.contains("https://public.example/mcp") && !page.contains("127.0.0.1"));
}
