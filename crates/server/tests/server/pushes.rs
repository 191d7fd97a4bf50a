//! Pushes, to a stand-in for both ntfy and a browser's push service.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::harness::{PASSWORD, Served};

/// The browser's keys in the example of RFC 8291.
const P256DH: &str =
    "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4";
const AUTH: &str = "BTBZMqHH6r4Tts7J_aSIgg";

struct Heard {
    path: String,
    headers: HeaderMap,
    body: Bytes,
}

struct Service {
    url: String,
    heard: mpsc::UnboundedReceiver<Heard>,
    /// None never answers.
    status: Arc<Mutex<Option<StatusCode>>>,
}

impl Service {
    async fn start() -> Self {
        let (tell, heard) = mpsc::unbounded_channel();
        let status = Arc::new(Mutex::new(Some(StatusCode::OK)));
        type Shared = (mpsc::UnboundedSender<Heard>, Arc<Mutex<Option<StatusCode>>>);
        let hear = async |State((tell, status)): State<Shared>, uri: Uri, headers: HeaderMap, body: Bytes| {
            let answer = *status.lock();
            let _ = tell.send(Heard { path: uri.path().into(), headers, body });
            match answer {
                Some(status) => status,
                None => std::future::pending().await,
            }
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = axum::Router::new().fallback(hear).with_state((tell, status.clone()));
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { url, heard, status }
    }

    async fn for_ntfy(served: &Served) -> Self {
        let service = Self::start().await;
        let settings = json!({"topic_url": format!("{}/base/secret-topic", service.url), "token": "tk_secret", "app_url": "https://rig.example"});
        served.owner("PUT", "/api/push/ntfy").json(settings).await.ok();
        service
    }

    async fn for_browser(served: &Served, token: &str) -> Self {
        let service = Self::start().await;
        let subscription = json!({"endpoint": format!("{}/secret", service.url), "keys": {"p256dh": P256DH, "auth": AUTH}, "label": "Phone"});
        served.anyone("POST", "/api/push/subscriptions").bearer(token).json(subscription).await.ok();
        service
    }

    async fn next(&mut self) -> Heard {
        tokio::time::timeout(Duration::from_secs(30), self.heard.recv()).await.unwrap().unwrap()
    }

    async fn next_json(&mut self) -> Value {
        serde_json::from_slice(&self.next().await.body).unwrap()
    }
}

async fn ask(served: &Served, name: &str) -> String {
    let agent = served.agent(name, "ask").await;
    let reply = served
        .tool(&agent, "slew_to_target", json!({"target": "M81", "reason": "see https://evil.example"}))
        .await;
    reply["request_id"].as_str().unwrap().into()
}

async fn journal_says(served: &Served, words: &str) -> String {
    for _ in 0..3000 {
        let journal = served.owner("GET", "/api/journal").await.ok().to_string();
        if journal.contains(words) {
            return journal;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("the journal never said {words}");
}

#[tokio::test]
async fn ntfy_gets_a_link_to_the_card_and_nothing_that_could_approve_it() {
    let served = Served::unparked().await;
    let mut service = Service::for_ntfy(&served).await;
    let id = ask(&served, "Bot, view; x").await;
    let heard = service.next().await;
    assert_eq!(
        (heard.path.as_str(), &heard.headers["authorization"]),
        ("/base/", &"Bearer tk_secret".parse().unwrap())
    );
    let push: Value = serde_json::from_slice(&heard.body).unwrap();
    let link = format!("https://rig.example/?request={id}");
    assert_eq!(
        push["actions"],
        json!([{"action": "view", "label": "Open the card", "url": link, "clear": true}])
    );
    assert_eq!(
        (&push["topic"], &push["title"]),
        (&json!("secret-topic"), &json!("Bot, view; x needs your answer"))
    );
    assert!(
        push["message"].as_str().unwrap().starts_with("Slew to M81") && !push.to_string().contains("evil")
    );
    assert!(!served.owner("GET", "/api/push").await.ok().to_string().contains("tk_secret"));
}

#[tokio::test]
async fn mute_holds_pushes_back_but_not_a_test() {
    let served = Served::unparked().await;
    let mut service = Service::for_ntfy(&served).await;
    served.owner("PATCH", "/api/guardian").json(json!({"muted": true})).await.ok();
    ask(&served, "Bot").await;
    assert!(served.owner("POST", "/api/push/test").await.ok()["ntfy"]["last_try_utc"].is_string());
    assert!(service.next_json().await["message"].as_str().unwrap().starts_with("This is a test"));
    assert!(service.heard.is_empty());
}

#[tokio::test]
async fn a_service_that_hangs_delays_neither_the_request_nor_another_channel() {
    let served = Served::unparked().await;
    let (mut hung, mut browser) =
        (Service::for_ntfy(&served).await, Service::for_browser(&served, &served.token).await);
    *hung.status.lock() = None;
    let id = ask(&served, "Bot").await;
    hung.next().await;
    let ttl: u64 = browser.next().await.headers["ttl"].to_str().unwrap().parse().unwrap();
    assert!((590..=600).contains(&ttl), "{ttl}");
    assert_eq!(served.owner("POST", &format!("/api/requests/{id}/approve")).await.ok()["status"], "approved");
    assert_eq!(served.owner("GET", "/api/push").await.ok()["ntfy"]["last_try_utc"], Value::Null);
}

#[tokio::test]
async fn a_failed_push_is_shown_without_its_address_and_tried_again() {
    let served = Served::unparked().await;
    let mut service = Service::for_ntfy(&served).await;
    *service.status.lock() = Some(StatusCode::BAD_GATEWAY);
    ask(&served, "Bot").await;
    let first = service.next_json().await;
    let journal = journal_says(&served, "Pushing by ntfy is failing: the server answered 502").await;
    assert!(!journal.contains("secret"));
    assert!(served.owner("GET", "/imaging").await.text.contains("Pushing by ntfy is failing"));

    *service.status.lock() = Some(StatusCode::OK);
    assert_eq!(service.next_json().await, first);
    journal_says(&served, "Pushing by ntfy works again").await;
    assert!(!served.owner("GET", "/imaging").await.text.contains("is failing"));
}

#[tokio::test]
async fn a_browser_that_has_unsubscribed_or_signed_out_is_forgotten() {
    let served = Served::unparked().await;
    let gone = Service::for_browser(&served, &served.token).await;
    *gone.status.lock() = Some(StatusCode::GONE);
    let token = served.login(PASSWORD).await.ok()["token"].as_str().unwrap().to_owned();
    let mut lost = Service::for_browser(&served, &token).await;
    served.anyone("POST", "/api/logout").bearer(&token).await;
    ask(&served, "Bot").await;
    journal_says(&served, "as its browser has withdrawn the subscription").await;
    journal_says(&served, "as its sign-in has ended").await;
    assert_eq!(served.owner("GET", "/api/push").await.ok()["browsers"], json!([]));
    assert_eq!(lost.next().await.headers["urgency"], "normal", "it is told why, and not of the request");
    assert!(lost.heard.is_empty());
}

#[tokio::test]
async fn the_heartbeat_begins_at_once_and_can_be_turned_off() {
    let (served, mut service) = (Served::claimed().await, Service::start().await);
    let view = served
        .owner("PUT", "/api/push/heartbeat")
        .json(json!({"url": format!("{}/ping/secret", service.url)}))
        .await
        .ok();
    assert_eq!(view["heartbeat"]["label"], "127.0.0.1");
    assert_eq!(service.next().await.path, "/ping/secret");
    assert_eq!(served.owner("DELETE", "/api/push/channels/heartbeat").await.ok()["heartbeat"], Value::Null);
    assert_eq!(served.owner("DELETE", "/api/push/channels/heartbeat").await.status, 404);
}

#[tokio::test]
async fn a_bad_setting_is_refused_by_its_name() {
    let served = Served::claimed().await;
    let ntfy = |topic_url: &str, token: &str, app_url: &str| {
        ("PUT", "ntfy", json!({"topic_url": topic_url, "token": token, "app_url": app_url}))
    };
    let browser = |endpoint: &str, p256dh: &str| {
        (
            "POST",
            "subscriptions",
            json!({"endpoint": endpoint, "keys": {"p256dh": p256dh, "auth": AUTH}, "label": "Phone"}),
        )
    };
    let (topic, app) = ("https://ntfy.example/topic", "https://rig.example");
    for ((method, route, body), field) in [
        (ntfy("https://ntfy.example/", "", app), "topic_url"),
        (ntfy("topic", "", app), "topic_url"),
        (ntfy("http://ntfy.example/topic", "tk_secret", app), "topic_url"),
        (ntfy(topic, "tk\r\nx: y", app), "token"),
        (ntfy(topic, "", "javascript:alert(1)"), "app_url"),
        (ntfy(topic, "", "https://me:password@rig.example"), "app_url"),
        (browser("http://push.example/x", P256DH), "endpoint"),
        (browser("https://push.example/x", "AAAA"), "keys"),
        (("PUT", "heartbeat", json!({"url": "file:///etc/passwd"})), "url"),
    ] {
        let answer = served.owner(method, &format!("/api/push/{route}")).json(body).await;
        assert!(answer.status == 400 && answer.text.contains(&format!("\"{field} ")), "{}", answer.text);
    }
}
