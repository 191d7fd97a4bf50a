//! The list of sign-ins, ending one, and the way back to the page that was asked for.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};
use store::{Token, TokenKind};

use crate::harness::{PASSWORD, Served};

const PHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1";

async fn sign_in(served: &Served, browser: &str) -> String {
    served.login(PASSWORD).header("user-agent", browser).await.ok()["token"].as_str().unwrap().into()
}

async fn as_seen_by(served: &Served, token: &str) -> Vec<Value> {
    served.anyone("GET", "/api/sign-ins").bearer(token).await.ok()["sign_ins"].as_array().unwrap().clone()
}

#[tokio::test(start_paused = true)]
async fn each_sign_in_shows_its_browser_its_start_and_its_last_use_and_keeps_them_over_a_restart() {
    let served = Served::claimed().await;
    served.wall_clock.step_utc(60);
    let phone = sign_in(&served, PHONE).await;
    served.wall_clock.step_utc(3600);
    served.anyone("GET", "/api/status").bearer(&phone).await.ok();
    tokio::time::sleep(Duration::from_millis(1)).await;
    let served = served.restarted().await;
    let listed = as_seen_by(&served, &served.token).await;
    assert_eq!([&listed[0]["current"], &listed[1]["current"]], [true, false]);
    assert_eq!(listed[1]["browser"], "Safari on iPhone");
    assert_eq!(listed[1]["began_utc"], "2027-03-01T04:01:00Z");
    assert_eq!(listed[1]["last_used_utc"], "2027-03-01T05:01:00Z");
}

#[tokio::test(start_paused = true)]
async fn browsers_are_named_by_what_sets_them_apart() {
    let served = Served::claimed().await;
    for (header, name) in [
        ("Mozilla/5.0 (Linux; Android 10; K) Chrome/140.0 Mobile Safari/537.36", "Chrome on Android"),
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/140.0 Safari/537.36 Edg/140.0", "Edge on Windows"),
        ("Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15) Gecko/20100101 Firefox/140.0", "Firefox on Mac"),
        ("curl/8.5.0", "curl"),
    ] {
        assert_eq!(as_seen_by(&served, &sign_in(&served, header).await).await[0]["browser"], name);
    }
}

#[tokio::test(start_paused = true)]
async fn a_sign_in_from_before_the_list_still_works_and_is_named_at_its_next_use() {
    let served = Served::claimed().await;
    let expires = "2027-05-01T00:00:00Z".parse().unwrap();
    let old = Token { fingerprint: rig::fingerprint("nwo_old"), kind: TokenKind::Session, expires };
    served.store.change_tokens(vec![old], Vec::new()).await.unwrap();
    let served = served.restarted().await;
    let listed = &as_seen_by(&served, &served.token).await[1];
    let known = json!([listed["browser"], listed["began_utc"], listed["last_used_utc"]]);
    assert_eq!(known, json!([null, "2027-01-31T00:00:00Z", null]));
    served.anyone("GET", "/api/status").bearer("nwo_old").header("user-agent", PHONE).await.ok();
    assert_eq!(as_seen_by(&served, "nwo_old").await[0]["browser"], "Safari on iPhone");
}

#[tokio::test(start_paused = true)]
async fn a_device_that_is_signed_out_loses_its_stream_at_once_and_stays_out() {
    let served = Served::claimed().await;
    let phone = sign_in(&served, PHONE).await;
    let mut events =
        served.anyone("GET", "/api/events").bearer(&phone).open().await.into_body().into_data_stream();
    events.next().await.unwrap().unwrap();
    let address = format!("/api/sign-ins/{}", as_seen_by(&served, &phone).await[0]["id"].as_str().unwrap());
    assert_eq!(served.owner("DELETE", &address).await.status, 204);
    assert!(matches!(futures_util::poll!(events.next()), std::task::Poll::Ready(None)));
    served.owner("DELETE", &address).await.assert_problem(404, "no such sign-in");
    let served = served.restarted().await;
    assert_eq!(served.anyone("GET", "/api/status").bearer(&phone).await.status, 401);
}

#[tokio::test(start_paused = true)]
async fn all_others_can_be_signed_out_together() {
    let served = Served::claimed().await;
    let kept = sign_in(&served, PHONE).await;
    sign_in(&served, PHONE).await;
    assert_eq!(served.anyone("DELETE", "/api/sign-ins").bearer(&kept).await.status, 204);
    assert_eq!(as_seen_by(&served, &kept).await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn signing_in_leads_back_to_the_page_that_was_asked_for_and_never_to_another_site() {
    let served = Served::claimed().await;
    let sent_to = served.anyone("GET", "/journal?night=2027-02-28&x=%26").await.headers["location"].clone();
    let page = served.anyone("GET", sent_to.to_str().unwrap()).await;
    assert!(page.text.contains(r#"data-then="/journal?night=2027-02-28&amp;x=%26""#), "{page:?}");
    for next in [
        "//other.example",
        "/%5Cother.example",
        "/%09/other.example",
        "https://other.example",
        "javascript:1",
        "/sign-in",
        "",
    ] {
        let page = served.anyone("GET", &format!("/sign-in?next={next}")).await;
        assert!(page.text.contains(r#"data-then="/""#), "{next}");
    }
}
