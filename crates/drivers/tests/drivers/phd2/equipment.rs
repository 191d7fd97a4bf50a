//! Having a restarted PHD2 connect its equipment.

use devices::{Fault, Guider};
use serde_json::{Value, json};
use tokio::task::JoinHandle;

use super::mock::{Phd2, events};
use crate::assert_fault;
use crate::mock::pass;

const METHOD: &str = "set_connected";

fn connect(phd2: &Phd2) -> JoinHandle<Result<(), Fault>> {
    let client = phd2.client.clone();
    tokio::spawn(async move { client.connect_equipment().await })
}

async fn reply(phd2: &Phd2, field: &str, value: Value) {
    let reply = json!({"jsonrpc": "2.0", field: value, "id": phd2.calls_of(METHOD)[0]["id"]});
    phd2.send(format!("{reply}\r\n")).await;
}

async fn greet_and_expect_a_second_request(phd2: &Phd2, connecting: JoinHandle<Result<(), Fault>>) {
    assert_eq!((phd2.sockets(), phd2.calls_of(METHOD).len()), (2, 1));
    phd2.answer(METHOD, json!(0));
    phd2.send(events("06-star-lost.jsonl", 0.5)).await;
    pass(3.0).await;
    assert_eq!(phd2.calls_of(METHOD).len(), 2);
    assert_eq!(connecting.await.unwrap(), Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_slow_camera_is_asked_for_once_and_waited_for() {
    let phd2 = Phd2::guiding().await;
    phd2.freeze();
    let connecting = connect(&phd2);
    pass(25.0).await;
    assert!(!connecting.is_finished());
    reply(&phd2, "result", json!(0)).await;
    assert_eq!(connecting.await.unwrap(), Ok(()));
    let params: Vec<_> = phd2.calls_of(METHOD).iter().map(|call| call["params"].clone()).collect();
    assert_eq!(params, [json!([true])]);
}

#[tokio::test(start_paused = true)]
async fn a_refusal_is_told_in_phd2s_words() {
    let phd2 = Phd2::guiding().await;
    let connecting = connect(&phd2);
    pass(1.0).await;
    let cause = "cannot connect equipment when capture is active";
    reply(&phd2, "error", json!({"code": 1, "message": cause})).await;
    assert_fault(connecting.await.unwrap(), cause);
}

#[tokio::test(start_paused = true)]
async fn if_the_old_phd2_dies_when_asked_the_new_one_is_dialled_promptly_and_asked() {
    let phd2 = Phd2::guiding().await;
    let connecting = connect(&phd2);
    pass(1.0).await;
    phd2.set_down(true);
    pass(60.0).await;
    phd2.set_down(false);
    pass(4.1).await;
    greet_and_expect_a_second_request(&phd2, connecting).await;
}

#[tokio::test(start_paused = true)]
async fn a_camera_that_outlasts_the_socket_is_no_failure() {
    let phd2 = Phd2::guiding().await;
    phd2.freeze();
    let connecting = connect(&phd2);
    pass(45.0).await;
    greet_and_expect_a_second_request(&phd2, connecting).await;
}
