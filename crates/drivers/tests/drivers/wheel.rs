//! The filter wheel.

use std::sync::Arc;
use std::time::Duration;

use devices::FilterWheel;

use crate::assert_fault;
use crate::mock::{DEVICE, Server, pass};

const SLOT: &str = "FILTER_SLOT";

async fn wheel_in_first_slot(state: &str) -> (Server, Arc<dyn FilterWheel>) {
    let server = Server::connected();
    server.define("Number", SLOT, state, "FILTER_SLOT_VALUE=1");
    server.define("Text", "FILTER_NAME", "Idle", "N1=Red,N2=H&#x3b1; &amp; NII,N3=Blue");
    let wheel = server.client().filter_wheel(DEVICE);
    pass(0.5).await;
    (server, wheel)
}

fn slot_and_motion(wheel: &Arc<dyn FilterWheel>) -> (Option<usize>, bool) {
    let wheel = wheel.read().unwrap().value;
    (wheel.slot, wheel.moving)
}

#[tokio::test(start_paused = true)]
async fn slots_count_from_one_on_the_wire_and_are_unknown_until_a_turn_ends() {
    let (server, wheel) = wheel_in_first_slot("Ok").await;
    assert_eq!(wheel.read().unwrap().value.filter(), Some("Red"));
    wheel.turn_to(1).await.unwrap();
    assert_eq!(server.writes().await, ["FILTER_SLOT FILTER_SLOT_VALUE=2"]);
    for state_with_the_old_slot in ["Ok", "Busy"] {
        server.set(SLOT, state_with_the_old_slot, "").await;
        assert_eq!(slot_and_motion(&wheel), (None, true));
    }
    server.set(SLOT, "Ok", "FILTER_SLOT_VALUE=2").await;
    assert_eq!(wheel.read().unwrap().value.filter(), Some("Hα & NII"));
}

#[tokio::test(start_paused = true)]
async fn a_failed_turn_or_an_impossible_number_leaves_the_slot_unknown() {
    let (server, wheel) = wheel_in_first_slot("Ok").await;
    for (state, number) in [("Alert", "1"), ("Ok", "0"), ("Ok", "-1"), ("Ok", "4"), ("Ok", "1.5")] {
        server.set(SLOT, state, &format!("FILTER_SLOT_VALUE={number}")).await;
        assert_eq!(slot_and_motion(&wheel), (None, false), "{state} {number}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_slot_that_the_wheel_lacks_is_never_sent() {
    let (server, wheel) = wheel_in_first_slot("Ok").await;
    assert_fault(wheel.turn_to(3).await, "only 3 slots");
    assert!(server.writes().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_slot_that_the_driver_only_guesses_is_reached_by_a_real_turn() {
    let (server, wheel) = wheel_in_first_slot("Idle").await;
    assert_eq!(slot_and_motion(&wheel), (None, false));
    tokio::join!(biased; wheel.turn_to(0), server.set(SLOT, "Ok", "FILTER_SLOT_VALUE=2")).0.unwrap();
    assert_eq!(server.writes().await, ["FILTER_SLOT FILTER_SLOT_VALUE=2", "FILTER_SLOT FILTER_SLOT_VALUE=1"]);
    assert_eq!(slot_and_motion(&wheel), (None, true));
}

#[tokio::test(start_paused = true)]
async fn a_wheel_that_jams_on_that_turn_is_a_fault() {
    for (state, cause) in [("Alert", "did not turn"), ("Busy", "did not finish")] {
        let (server, wheel) = wheel_in_first_slot("Idle").await;
        assert_fault(tokio::join!(biased; wheel.turn_to(0), server.set(SLOT, state, "")).0, cause);
        assert_eq!(server.writes().await.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_wheel_at_rest_stays_fresh() {
    let (server, wheel) = wheel_in_first_slot("Ok").await;
    pass(60.0).await;
    assert!(wheel.read().unwrap().age(server.clock.now()) < Duration::from_secs(2));
}
