//! Starting to guide, dithering, and whose settle has ended.

use std::time::Duration;

use devices::{Fault, Guider, Settle};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::mock::{Phd2, copied, rows};
use crate::assert_fault;
use crate::mock::pass;

const SETTLE: Settle =
    Settle { pixels: 1.5, time: Duration::from_millis(4500), timeout: Duration::from_secs(60) };

type Waiting = JoinHandle<Result<(), Fault>>;

impl Phd2 {
    async fn begin(&self, method: &str) -> Waiting {
        let client = self.client.clone();
        let waiting = match method {
            "guide" => tokio::spawn(async move { client.guide(SETTLE).await }),
            _ => tokio::spawn(async move { client.dither(5.0, SETTLE).await }),
        };
        pass(0.001).await;
        waiting
    }

    async fn in_state(state: &str) -> Self {
        let phd2 = Self::guiding().await;
        phd2.answer("get_app_state", json!(state));
        phd2
    }

    fn commands(&self) -> Vec<Value> {
        self.requests().into_iter().filter(|it| !it["method"].as_str().unwrap().starts_with("get_")).collect()
    }

    fn methods(&self) -> Vec<Value> {
        self.commands().iter().map(|command| command["method"].clone()).collect()
    }

    async fn say(&self, message: Value) {
        self.send(format!("{message}\r\n")).await;
    }

    async fn reply(&self, field: &str, value: Value) {
        self.say(json!({field: value, "id": self.commands().last().unwrap()["id"]})).await;
    }

    async fn accept(&self) {
        self.reply("result", json!(0)).await;
    }

    async fn settled(&self) {
        self.say(json!({"Event": "SettleDone", "Status": 0})).await;
    }

    async fn step(&self, dec: f64) {
        self.say(json!({"Event": "GuideStep", "RADistanceRaw": 0.0, "DECDistanceRaw": dec})).await;
    }
}

async fn outcome(waiting: Waiting) -> Result<(), Fault> {
    pass(0.001).await;
    assert!(waiting.is_finished(), "the wait is still going");
    waiting.await.unwrap()
}

/// Makes the request that a recording makes at `from`, and plays what the real PHD2 said to it.
async fn recorded(name: &str, from: f64) -> (f64, Result<(), Fault>) {
    let mut rows = rows(&copied(name)).into_iter().skip_while(|row| row.t < from);
    let (phd2, request) = (Phd2::in_state("Stopped").await, rows.next().unwrap().fields());
    let waiting = phd2.begin(request["method"].as_str().unwrap()).await;
    for row in rows.filter(|row| row.dir == "in") {
        let mut fields = row.fields();
        if fields["id"] == request["id"] {
            fields["id"] = phd2.commands()[0]["id"].clone();
        } else if !row.is_event() {
            continue;
        }
        phd2.say(fields).await;
        if waiting.is_finished() {
            return (row.t, waiting.await.unwrap());
        }
    }
    panic!("{name} ended first");
}

#[tokio::test(start_paused = true)]
async fn each_wait_ends_where_the_recording_says() {
    let first_run = "01-connect-calibrate-guide.jsonl";
    let done =
        rows(&copied(first_run)).into_iter().find(|row| row.fields()["Event"] == "SettleDone").unwrap();
    assert_eq!(recorded(first_run, 0.249).await, (done.t, Ok(())));
    assert_eq!(recorded("03-dither.jsonl", 2.285).await, (11.364, Ok(())));
    for (name, from, end, cause) in [
        ("03-dither.jsonl", 17.052, 17.052, "refused dither: \"Cannot initiate dither"),
        ("03-dither.jsonl", 27.202, 27.202, "Dither error"),
        ("06b-clouds-no-star.jsonl", 6.947, 15.583, "timed-out waiting for guider to settle"),
        ("06b-clouds-no-star.jsonl", 15.703, 19.639, "failed to find a suitable guide star"),
    ] {
        let (ended, outcome) = recorded(name, from).await;
        assert_eq!(ended, end, "{cause}");
        assert_fault(outcome, cause);
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_settle_that_ends_after_the_request_was_accepted_counts() {
    let settle = json!({"pixels": 1.5, "time": 5, "timeout": 60});
    for (method, params) in [
        ("guide", json!({"settle": settle, "recalibrate": false})),
        ("dither", json!({"amount": 5.0, "raOnly": false, "settle": settle})),
    ] {
        // A start polls as stopped until its first frame.
        let phd2 = Phd2::in_state("Stopped").await;
        let waiting = phd2.begin(method).await;
        assert_eq!(phd2.commands()[0]["params"], params);
        phd2.settled().await;
        phd2.accept().await;
        pass(100.0).await;
        assert!(!waiting.is_finished());
        phd2.settled().await;
        assert_eq!(outcome(waiting).await, Ok(()));
    }
}

#[tokio::test(start_paused = true)]
async fn whatever_ends_a_settle_is_named_in_few_words() {
    for (event, cause) in [
        (json!({"Event": "SettleDone", "Status": 1, "Error": "cloud ".repeat(900)}), "cloud cloud"),
        (json!({"Event": "SettleDone"}), "no reason given"),
        (json!({"Event": "CalibrationFailed", "Reason": "star did not move"}), "star did not move"),
        (json!({"Event": "GuidingStopped"}), "guiding stopped"),
        (json!({"Event": "LoopingExposuresStopped"}), "guiding stopped"),
        (Value::Null, "cut off"),
    ] {
        let phd2 = Phd2::in_state("Guiding").await;
        let waiting = phd2.begin("guide").await;
        phd2.accept().await;
        if event.is_null() {
            phd2.set_down(true)
        } else {
            phd2.say(event).await
        }
        let outcome = outcome(waiting).await;
        assert!(outcome.clone().unwrap_err().to_string().len() < 300);
        assert_fault(outcome, cause);
    }
}

#[tokio::test(start_paused = true)]
async fn a_paused_guider_is_resumed_and_one_without_its_star_looks_for_another() {
    for (state, first, then) in [("Paused", "set_paused", "Guiding"), ("LostLock", "stop_capture", "Stopped")]
    {
        let phd2 = Phd2::in_state(state).await;
        let waiting = phd2.begin("guide").await;
        if state == "LostLock" {
            phd2.accept().await;
            pass(3.0).await;
            phd2.say(json!({"Event": "GuidingStopped"})).await;
        }
        assert_eq!(phd2.methods(), [first]);
        phd2.answer("get_app_state", json!(then));
        phd2.accept().await;
        pass(0.3).await;
        assert_eq!(phd2.methods(), [first, "guide"]);
        phd2.accept().await;
        phd2.settled().await;
        assert_eq!(outcome(waiting).await, Ok(()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_start_waits_out_an_abandoned_dither_and_then_settles_for_itself() {
    let phd2 = Phd2::in_state("Guiding").await;
    let abandoned = phd2.begin("dither").await;
    phd2.accept().await;
    abandoned.abort();
    let waiting = phd2.begin("guide").await;
    phd2.reply("error", json!({"code": 1, "message": "Cannot initiate guide while dither is in progress"}))
        .await;
    phd2.settled().await;
    phd2.accept().await;
    assert_eq!(phd2.methods(), ["dither", "guide", "guide"]);
    assert!(!waiting.is_finished());
    phd2.settled().await;
    assert_eq!(outcome(waiting).await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_start_does_not_follow_a_stop_out() {
    let phd2 = Phd2::in_state("LostLock").await;
    phd2.answer("stop_capture", json!(0));
    let waiting = phd2.begin("guide").await;
    phd2.client.stop().await.unwrap();
    phd2.answer("get_app_state", json!("Stopped"));
    pass(1.0).await;
    assert_fault(outcome(waiting).await, "told to stop");
    assert_eq!(phd2.methods(), ["stop_capture"; 2]);
}

#[tokio::test(start_paused = true)]
async fn error_while_settling_is_left_out_and_error_that_doubles_is_a_runaway() {
    let phd2 = Phd2::guiding().await;
    let before = phd2.state().rms_pixels.unwrap();
    let waiting = phd2.begin("dither").await;
    phd2.say(json!({"Event": "GuidingDithered"})).await;
    phd2.accept().await;
    phd2.step(3.2).await;
    phd2.settled().await;
    assert_eq!((outcome(waiting).await, phd2.state().rms_pixels), (Ok(()), Some(before)));
    for dec in [1.0, 2.0, 4.0, 8.0, 16.0] {
        assert!(!phd2.state().running_away);
        phd2.step(dec).await;
    }
    assert!(phd2.state().running_away);
}
