//! Claiming, signing in, the throttle, and how long a sign-in lasts.

mod devices;

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::advance;

use crate::harness::{Call, ORIGIN, PASSWORD, Served};

const SECOND: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(1);

/// The answer's status, and how long it took.
async fn timed(served: &Served, call: Call) -> (u16, Duration) {
    let start = served.wall_clock.now().elapsed;
    let status = call.await.status;
    (status, served.wall_clock.now().elapsed - start)
}

async fn after_five_failures() -> Served {
    let served = Served::claimed().await;
    for _ in 0..5 {
        assert_eq!(timed(&served, served.login("wrong")).await, (401, Duration::ZERO));
    }
    served
}

#[tokio::test(start_paused = true)]
async fn a_new_rig_opens_only_to_its_claim_code_and_only_once() {
    let served = Served::unclaimed().await;
    served.anyone("GET", "/api/status").await.assert_problem(401, "Sign in");
    assert_eq!(served.anyone("GET", "/").await.headers["location"], "/claim");
    served.login(PASSWORD).await.assert_problem(401, "not been claimed");
    for code in ["", "0000-0000-0000-0000"] {
        served.claim(code, PASSWORD).await.assert_problem(401, "claim code");
    }
    let as_typed = format!(" {} ", served.claim_code.to_uppercase().replace('-', " "));
    served.claim(&as_typed, PASSWORD).await.ok();
    served.claim(&served.claim_code, "another password").await.assert_problem(409, "already");
    served.login(PASSWORD).await.ok();
}

#[tokio::test(start_paused = true)]
async fn a_password_has_from_8_to_1024_characters() {
    for (refused, taken) in [(7, 8), (1025, 1024)] {
        let served = Served::unclaimed().await;
        served.claim(&served.claim_code, &"é".repeat(refused)).await.assert_problem(400, "8 to 1024");
        served.claim(&served.claim_code, &"é".repeat(taken)).await.ok();
    }
}

#[tokio::test(start_paused = true)]
async fn of_two_claims_at_once_one_wins() {
    let served = Served::unclaimed().await;
    let passwords = ["first password", "second password"];
    let claims =
        join_all(passwords.map(|password| served.claim(&served.claim_code, password).into_future())).await;
    assert_eq!([claims[0].status, claims[1].status], [200, 409]);
    assert_eq!(
        [served.login(passwords[0]).await.status, served.login(passwords[1]).await.status],
        [200, 401]
    );
}

#[tokio::test(start_paused = true)]
async fn a_claim_whose_caller_hangs_up_is_still_made_whole() {
    let served = Served::unclaimed().await;
    let claim = served.claim(&served.claim_code, PASSWORD).into_future();
    assert!(futures_util::FutureExt::now_or_never(claim).is_none());
    tokio::time::sleep(SECOND).await;
    served.login(PASSWORD).await.ok();
}

#[tokio::test(start_paused = true)]
async fn guesses_at_the_claim_code_are_throttled_too() {
    let served = Served::unclaimed().await;
    for _ in 0..5 {
        assert_eq!(served.claim("wrong", PASSWORD).await.status, 401);
    }
    assert_eq!(timed(&served, served.claim("wrong", PASSWORD)).await, (429, SECOND));
}

#[tokio::test(start_paused = true)]
async fn after_five_failures_tries_are_a_second_apart_and_the_password_still_works() {
    let served = after_five_failures().await;
    assert_eq!(timed(&served, served.login("wrong")).await, (429, SECOND));
    advance(SECOND - TICK).await;
    assert_eq!(timed(&served, served.login("wrong")).await, (429, TICK));
    assert_eq!(timed(&served, served.login(PASSWORD)).await, (200, SECOND));
    assert_eq!(timed(&served, served.login("wrong")).await, (401, Duration::ZERO));
}

#[tokio::test(start_paused = true)]
async fn failures_are_forgotten_after_exactly_fifteen_minutes() {
    for (quiet, status) in [(900 * SECOND - TICK, 429), (900 * SECOND, 401)] {
        let served = after_five_failures().await;
        advance(quiet).await;
        assert_eq!(served.login("wrong").await.status, status);
    }
}

#[tokio::test(start_paused = true)]
async fn a_full_queue_keeps_out_neither_a_known_browser_nor_another_machine() {
    let served = Served::claimed().await;
    let signed_in = served.login(PASSWORD).await;
    let guesses = (0..11).map(|_| served.login("wrong"));
    let known = served.login(PASSWORD).header("cookie", signed_in.cookie("nightwarden_device"));
    let calls = guesses.chain([known, served.login(PASSWORD).peer("192.168.1.20")]);
    let answers = join_all(calls.map(|call| timed(&served, call))).await;
    let seconds: Vec<_> = answers.iter().map(|(status, wait)| (*status, wait.as_secs_f64())).collect();
    assert_eq!(seconds[..5], [(401, 0.0); 5]);
    assert_eq!(seconds[5..11], [1.0, 2.0, 3.0, 4.0, 5.0, 0.0].map(|wait| (429, wait)));
    assert_eq!(seconds[11..], [(200, 0.0); 2]);
}

fn forwarded(call: Call, client: &str) -> Call {
    call.header("x-forwarded-proto", "https").header("x-forwarded-for", client)
}

#[tokio::test(start_paused = true)]
async fn a_guesser_behind_a_proxy_does_not_keep_out_the_owners_new_browser() {
    let served = Served::claimed().await;
    let guesses =
        (0..40).map(|made_up| forwarded(served.login("wrong"), &format!("10.0.0.{made_up}, 203.0.113.9")));
    let calls = guesses.chain([forwarded(served.login(PASSWORD), "203.0.113.10")]);
    let answers = join_all(calls.map(|call| timed(&served, call))).await;
    assert_eq!(answers[40], (200, SECOND));
}

#[tokio::test(start_paused = true)]
async fn a_guesser_gains_no_tries_by_claiming_to_be_a_proxy() {
    let served = after_five_failures().await;
    assert_eq!(timed(&served, forwarded(served.login("wrong"), "203.0.113.9")).await, (429, SECOND));
}

#[tokio::test(start_paused = true)]
async fn one_machine_gains_no_tries_by_changing_its_address() {
    let served = Served::claimed().await;
    for network in ["127.0.0.", "fd00::"] {
        let mut statuses = Vec::new();
        for host in 1..=6 {
            statuses.push(served.login("wrong").peer(&format!("{network}{host}")).await.status);
        }
        assert_eq!(statuses, [401, 401, 401, 401, 401, 429], "{network}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_sign_in_lasts_exactly_ninety_days() {
    let served = Served::claimed().await;
    served.wall_clock.step_utc(90 * 24 * 3600 - 1);
    advance(SECOND - TICK).await;
    served.owner("GET", "/api/status").await.ok();
    advance(TICK).await;
    served.owner("GET", "/api/status").await.assert_problem(401, "Sign in");
}

#[tokio::test(start_paused = true)]
async fn signing_out_ends_that_sign_in_and_no_other() {
    let served = Served::claimed().await;
    let other = served.login(PASSWORD).await.ok();
    let answer = served.owner("POST", "/api/logout").await;
    assert!(answer.set_cookie("nightwarden_session").contains("Max-Age=0"));
    served.owner("GET", "/api/status").await.assert_problem(401, "Sign in");
    served.anyone("GET", "/api/status").bearer(other["token"].as_str().unwrap()).await.ok();
}

#[tokio::test(start_paused = true)]
async fn another_site_cannot_use_the_cookie() {
    let served = Served::claimed().await;
    let signed_in = served.login(PASSWORD).await;
    let line = signed_in.set_cookie("nightwarden_session");
    assert!(
        line.contains("HttpOnly") && line.contains("SameSite=Strict") && !line.contains("Secure"),
        "{line}"
    );
    let proxied = served.login(PASSWORD).header("x-forwarded-proto", "https").await;
    assert!(proxied.set_cookie("nightwarden_session").contains("Secure"));

    let cookie = signed_in.cookie("nightwarden_session");
    let unpark = || served.anyone("POST", "/api/actions/unpark").header("cookie", cookie);
    unpark().await.assert_problem(403, "Origin");
    for origin in ["null", "http://127.0.0.1:8080", "http://127.0.0.1:4242.example"] {
        unpark().header("origin", origin).await.assert_problem(403, "Origin");
    }
    assert!(served.simulator.truth().parked);
    assert_eq!(unpark().header("origin", ORIGIN).await.ok()["status"], "done");
}

#[tokio::test(start_paused = true)]
async fn no_secret_is_shown_twice_or_kept_in_the_data_folder() {
    let served = Served::claimed().await;
    let agent = served.agent("Scout", "ask").await;
    let signed_in = served.login(PASSWORD).await;
    served.tool(&agent, "unpark", json!({"reason": format!("My key is {}", agent.key)})).await;
    let mut kept = String::new();
    for path in ["/api/agents", &agent.path, "/api/requests", "/api/journal"] {
        kept += &served.owner("GET", path).await.ok().to_string();
    }
    for file in std::fs::read_dir(served.folder.path()).unwrap() {
        kept += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap());
    }
    assert!(kept.contains("$argon2id$") && kept.contains("My key is"));
    let token = |name| signed_in.cookie(name).rsplit('_').next().unwrap();
    let cookies = [token("nightwarden_session"), token("nightwarden_device")];
    for secret in
        [PASSWORD, &served.claim_code, &served.token[4..], &agent.key[4..]].into_iter().chain(cookies)
    {
        assert!(!kept.contains(secret), "{secret} was kept");
    }
}

#[tokio::test]
async fn a_sign_in_has_a_small_body() {
    Served::claimed().await.login(&"x".repeat(20_000)).await.assert_problem(413, "16384");
}
