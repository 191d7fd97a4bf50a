//! Polls, commands, silence and reconnecting.

use devices::{Device, Guider, GuiderMode};
use serde_json::{Value, json};

use super::mock::{Phd2, SCALE, events};
use crate::assert_fault;
use crate::mock::pass;

fn stops(phd2: &Phd2) -> Vec<Value> {
    phd2.calls_of("stop_capture")
}

#[tokio::test(start_paused = true)]
async fn connecting_only_asks_and_each_request_has_its_own_id() {
    let phd2 = Phd2::guiding().await;
    pass(60.0).await;
    let requests = phd2.requests();
    assert!(requests.len() > 60);
    for (request, id) in requests.iter().zip(1..) {
        assert!(request["method"].as_str().unwrap().starts_with("get_"), "{request}");
        assert_eq!(request, &json!({"method": request["method"], "id": id}));
    }
}

#[tokio::test(start_paused = true)]
async fn polls_tell_what_no_event_does() {
    let phd2 = Phd2::guiding().await;
    assert_eq!(phd2.state().arcseconds_per_pixel, Some(SCALE));
    phd2.answer("get_settling", json!(true));
    phd2.answer("get_pixel_scale", Value::Null);
    pass(2.0).await;
    let state = phd2.state();
    assert_eq!((state.mode, state.rms_arcseconds()), (GuiderMode::Settling, None));
    assert!(state.rms_pixels.is_some());
    for (name, mode) in [("LostLock", GuiderMode::StarLost), ("Unknown", GuiderMode::Unknown)] {
        phd2.answer("get_app_state", json!(name));
        pass(2.0).await;
        assert_eq!(phd2.state().mode, mode);
    }
}

#[tokio::test(start_paused = true)]
async fn lines_that_are_unknown_malformed_or_too_long_are_skipped() {
    let phd2 = Phd2::guiding().await;
    let steps = phd2.state().steps;
    let overlong = json!({"Event": "Paused", "Host": "x".repeat(1 << 20)}).to_string();
    for line in [
        r#"{"Event":"SomethingNew","State":"Stopped"}"#,
        r#"{"Event":"GuideStep","RADistanceRaw":"far"}"#,
        r#"{"jsonrpc":"2.0","result":"Stopped","id":9999}"#,
        r#"{"Event":"Pau"#,
        "",
        &"[".repeat(10_000),
        &overlong,
    ] {
        phd2.send(format!("{line}\r\n")).await;
        assert_eq!((phd2.state().mode, phd2.state().steps), (GuiderMode::Guiding, steps));
    }
    phd2.send("{\"Event\":\"Paused\"}\r\n").await;
    assert_eq!((phd2.state().mode, phd2.sockets()), (GuiderMode::Paused, 1));
}

#[tokio::test(start_paused = true)]
async fn a_silent_socket_is_not_answering_and_is_given_up_in_the_end() {
    assert_fault(Phd2::start().await.client.read(), "not told its state");
    let phd2 = Phd2::guiding().await;
    phd2.freeze();
    let asked = phd2.requests().len();
    pass(20.0).await;
    assert_fault(phd2.client.read(), "PHD2 at mock:4400 said nothing for 20 s");
    assert_eq!(phd2.requests().len(), asked + 3);

    let late = json!({"jsonrpc": "2.0", "result": "Guiding", "id": asked + 1});
    phd2.send(format!("{late}\r\n")).await;
    assert_eq!((phd2.state().mode, phd2.sockets()), (GuiderMode::Guiding, 1));
    pass(35.0).await;
    assert_eq!(phd2.sockets(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_stop_ends_with_its_own_reply() {
    let phd2 = Phd2::guiding().await;
    assert_fault(phd2.client.stop().await, "did not answer stop_capture");

    let refuse = async {
        pass(3.0).await;
        let error = json!({"code": -32601, "message": "method not found"});
        for (request, field, value) in [(0, "result", json!(0)), (1, "error", error)] {
            let reply = json!({"jsonrpc": "2.0", field: value, "id": stops(&phd2)[request]["id"]});
            phd2.send(format!("{reply}\r\n")).await;
        }
    };
    assert_fault(tokio::join!(phd2.client.stop(), refuse).0, "method not found");

    phd2.answer("stop_capture", json!(0));
    assert_eq!(phd2.client.stop().await, Ok(()));
    assert_eq!(phd2.state().mode, GuiderMode::Guiding, "an accepted stop is not yet a finished one");
}

#[tokio::test(start_paused = true)]
async fn no_command_and_no_figure_outlives_its_socket() {
    let phd2 = Phd2::guiding().await;
    let die = async {
        pass(1.0).await;
        phd2.set_down(true);
    };
    assert_fault(tokio::join!(phd2.client.stop(), die).0, "did not answer");
    assert_fault(phd2.client.read(), "closed the connection");
    pass(20.0).await;
    assert_fault(phd2.client.stop().await, "nothing listens at mock:4400 (is PHD2 running");

    phd2.set_down(false);
    pass(5.0).await;
    phd2.send(events("06-star-lost.jsonl", 0.5)).await;
    assert_eq!((phd2.state().mode, phd2.state().steps), (GuiderMode::Guiding, 0));
    assert_eq!(stops(&phd2).len(), 1);
}
