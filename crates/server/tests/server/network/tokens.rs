//! The life of a connector's code and tokens.

use std::time::Duration;

use serde_json::json;
use tokio::time::advance;

use super::connector::{Connector, VERIFIER, assert_refused, text};
use crate::harness::Served;

const SECOND: Duration = Duration::from_secs(1);

#[tokio::test(start_paused = true)]
async fn a_code_needs_its_verifier_client_redirect_and_resource_and_outlasts_wrong_tries() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let code = connector.code("App").await;
    for (change, error) in [
        (("code_verifier", ""), "invalid_request"),
        (("code_verifier", &VERIFIER.to_lowercase()), "invalid_grant"),
        (("code", "guess"), "invalid_grant"),
        (("client_id", "another"), "invalid_grant"),
        (("redirect_uri", "https://app.example/other"), "invalid_grant"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
        (("grant_type", "password"), "unsupported_grant_type"),
    ] {
        assert_refused(&connector.redeem(&code, &[change]).await, error);
    }
    let tokens = connector.redeem(&code, &[]).await.ok();
    assert!(connector.is_let_in(&tokens).await);
    assert_refused(&connector.redeem(&code, &[]).await, "invalid_grant");
    assert!(!connector.is_let_in(&tokens).await, "a code that is used twice ends what it gave");
}

#[tokio::test(start_paused = true)]
async fn a_code_lasts_five_minutes_an_access_token_an_hour_and_a_refresh_token_ninety_days() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let (late, idle, tokens) =
        (connector.code("Late").await, connector.connect("Idle").await, connector.connect("App").await);
    assert_eq!(tokens["expires_in"], 3600);
    served.wall_clock.step_utc(300);
    assert_refused(&connector.redeem(&late, &[]).await, "invalid_grant");
    served.wall_clock.step_utc(3299);
    assert!(connector.is_let_in(&tokens).await);
    served.wall_clock.step_utc(1);
    let refusal = connector.call(&tokens, "explain_rig").await;
    assert!(refusal.headers["www-authenticate"].to_str().unwrap().contains("error=\"invalid_token\""));
    served.wall_clock.step_utc(90 * 86_400 - 3601);
    assert!(connector.is_let_in(&connector.refresh(&tokens, &[]).await.ok()).await);
    served.wall_clock.step_utc(1);
    assert_refused(&connector.refresh(&idle, &[]).await, "invalid_grant");
}

#[tokio::test(start_paused = true)]
async fn a_refresh_may_be_retried_for_thirty_seconds_and_either_answer_kept() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    for kept in [0, 1] {
        let first = connector.connect(&format!("App {kept}")).await;
        let answer = connector.refresh(&first, &[]).await.ok();
        advance(30 * SECOND).await;
        let answers = [answer, connector.refresh(&first, &[]).await.ok()];
        assert_ne!(answers[0]["refresh_token"], first["refresh_token"]);
        advance(60 * SECOND).await;
        connector.refresh(&answers[kept], &[]).await.ok();
        advance(31 * SECOND).await;
        assert_refused(&connector.refresh(&answers[1 - kept], &[]).await, "invalid_grant");
    }
}

#[tokio::test(start_paused = true)]
async fn a_spent_refresh_token_ends_the_connection_and_alerts_the_owner() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let (first, other) = (connector.connect("App").await, connector.connect("Other").await);
    let second = connector.refresh(&first, &[]).await.ok();
    advance(31 * SECOND).await;
    assert_refused(&connector.refresh(&first, &[]).await, "invalid_grant");
    assert_refused(&connector.refresh(&second, &[]).await, "invalid_grant");
    assert!(!connector.is_let_in(&second).await && connector.is_let_in(&other).await);
    let newest = &served.owner("GET", "/api/journal?limit=1").await.ok()["entries"][0];
    assert!(newest["kind"] == "alert" && text(&newest["text"]).contains("spent token of App"), "{newest}");
}

#[tokio::test(start_paused = true)]
async fn a_connector_that_refreshes_too_often_is_slowed_and_loses_nothing() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let mut tokens = connector.connect("App").await;
    for _ in 0..9 {
        tokens = connector.refresh(&tokens, &[]).await.ok();
    }
    assert_eq!(connector.refresh(&tokens, &[]).await.status, 429);
    assert!(connector.is_let_in(&tokens).await);
    advance(60 * SECOND).await;
    connector.refresh(&tokens, &[]).await.ok();
}

#[tokio::test(start_paused = true)]
async fn tokens_are_good_only_at_the_address_and_for_the_use_that_they_were_issued_for() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let tokens = connector.connect("App").await;
    assert_eq!(connector.call(&tokens, "explain_rig").header("host", "public.example").await.status, 401);
    let elsewhere = connector.refresh(&tokens, &[("resource", "")]).header("host", "public.example");
    assert_refused(&elsewhere.await, "invalid_grant");
    let swapped = json!({"access_token": tokens["refresh_token"], "refresh_token": tokens["access_token"]});
    assert!(!connector.is_let_in(&swapped).await);
    assert_refused(&connector.refresh(&swapped, &[]).await, "invalid_grant");
    for token in ["access_token", "refresh_token"].map(|name| text(&tokens[name])) {
        served.anyone("GET", "/api/status").bearer(&token).await.assert_problem(403, "agent's key");
        served.owner("GET", "/api/status").header("x-note", &token).await.assert_problem(403, "agent's key");
    }
}

#[tokio::test(start_paused = true)]
async fn revoking_the_agent_ends_its_tokens_on_the_next_call() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let (tokens, code) = (connector.connect("App").await, connector.code("Unfinished").await);
    for agent in served.owner("GET", "/api/agents").await.ok()["agents"].as_array().unwrap() {
        served.owner("DELETE", &format!("/api/agents/{}", text(&agent["id"]))).await.ok();
    }
    assert_eq!(connector.call(&tokens, "explain_rig").await.status, 401);
    assert_refused(&connector.refresh(&tokens, &[]).await, "invalid_grant");
    assert_refused(&connector.redeem(&code, &[]).await, "invalid_grant");
}

#[tokio::test(start_paused = true)]
async fn tokens_outlast_a_restart_and_are_stored_only_as_hashes() {
    let served = Served::claimed().await;
    let connector = Connector::register(&served, "App").await;
    let code = connector.code("App").await;
    let (tokens, id) = (connector.redeem(&code, &[]).await.ok(), connector.id);
    let stored = served.store.load_document::<serde_json::Value>("connections").unwrap().unwrap().to_string();
    let secrets = [code, text(&tokens["access_token"]), text(&tokens["refresh_token"])].join(".");
    assert!(secrets.split(['.', '_']).filter(|part| part.len() == 64).all(|part| !stored.contains(part)));

    let served = served.restarted().await;
    let connector = Connector { served: &served, id };
    assert!(connector.is_let_in(&tokens).await);
    connector.refresh(&tokens, &[]).await.ok();
    connector.connect("With the same registration").await;
}
