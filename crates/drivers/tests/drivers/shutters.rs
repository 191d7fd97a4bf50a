//! Dust caps, domes and roll-off roofs.

use std::sync::Arc;

use devices::{Cover, Shutter};

use crate::assert_fault;
use crate::mock::{DEVICE, Server, pass};

const CAP: &str = "CAP_PARK";
const DOME: &str = "DOME_SHUTTER";
const ROOF: &str = "DOME_PARK";
const ROLLING: &str = "DOME_MOTION";
const PARKED: &str = "PARK=On,UNPARK=Off";
const UNPARKED: &str = "PARK=Off,UNPARK=On";
const NEITHER: &str = "PARK=Off,UNPARK=Off";

async fn closed_cap() -> (Server, Arc<dyn Cover>) {
    let server = Server::connected();
    server.define("Switch", CAP, "Ok", PARKED);
    let cap = server.client().cover(DEVICE);
    pass(0.5).await;
    (server, cap)
}

async fn closed_roof() -> (Server, Arc<dyn Cover>) {
    let server = Server::connected();
    server.define("Switch", ROLLING, "Ok", "DOME_CW=Off,DOME_CCW=Off");
    server.define("Switch", "DOME_ABORT_MOTION", "Idle", "ABORT=Off");
    server.define("Switch", ROOF, "Ok", PARKED);
    let roof = server.client().roof(DEVICE);
    pass(0.5).await;
    (server, roof)
}

/// After time for the driver to be asked again, whose answer must change nothing.
async fn lasting(cover: &Arc<dyn Cover>) -> Shutter {
    let before = cover.read().unwrap().value;
    pass(2.0).await;
    assert_eq!(cover.read().unwrap().value, before);
    before
}

#[tokio::test(start_paused = true)]
async fn a_parked_cap_is_closed_and_one_that_shows_its_goal_is_still_moving() {
    let (server, cap) = closed_cap().await;
    assert_eq!(lasting(&cap).await, Shutter::Closed);
    cap.set_open(true).await.unwrap();
    assert_eq!(cap.read().unwrap().value, Shutter::Moving);
    server.set(CAP, "Busy", UNPARKED).await;
    cap.set_open(true).await.unwrap();
    assert_eq!(lasting(&cap).await, Shutter::Moving);
    server.set(CAP, "Ok", "").await;
    assert_eq!(lasting(&cap).await, Shutter::Open);
    assert_eq!(server.writes().await, ["CAP_PARK UNPARK=On"]);
}

#[tokio::test(start_paused = true)]
async fn a_cap_is_ajar_after_an_abort_and_one_that_cannot_abort_says_so() {
    let (server, cap) = closed_cap().await;
    assert_eq!(cap.halt().await, Ok(()));
    server.set(CAP, "Busy", UNPARKED).await;
    assert_fault(cap.halt().await, "cannot be stopped");
    server.define("Switch", "CAP_ABORT", "Idle", "ABORT=Off");
    pass(0.1).await;
    cap.halt().await.unwrap();
    server.set(CAP, "Alert", NEITHER).await;
    assert_eq!(lasting(&cap).await, Shutter::Ajar);
    assert_eq!(server.writes().await, ["CAP_ABORT ABORT=On"]);
}

#[tokio::test(start_paused = true)]
async fn a_refusal_leaves_a_roof_where_it_was_and_a_failed_move_leaves_it_ajar() {
    let (server, roof) = closed_roof().await;
    roof.set_open(true).await.unwrap();
    server.set(ROOF, "Alert", PARKED).await;
    assert_eq!(lasting(&roof).await, Shutter::Closed);
    for ending in ["Alert", "Idle"] {
        server.set(ROOF, "Busy", UNPARKED).await;
        // After an abort the base class shows the end that the roof set out from.
        server.set(ROOF, ending, PARKED).await;
        assert_eq!(lasting(&roof).await, Shutter::Ajar, "{ending}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_roof_that_answers_already_unparked_has_not_opened() {
    let (server, roof) = closed_roof().await;
    roof.set_open(true).await.unwrap();
    server.set(ROOF, "Ok", UNPARKED).await;
    assert_eq!(lasting(&roof).await, Shutter::Ajar);
}

#[tokio::test(start_paused = true)]
async fn a_roof_is_aborted_only_while_it_moves_and_is_not_unparked_while_it_closes() {
    let (server, roof) = closed_roof().await;
    roof.halt().await.unwrap();
    server.set(ROOF, "Ok", UNPARKED).await;
    roof.set_open(false).await.unwrap();
    server.set(ROOF, "Busy", PARKED).await;
    assert_fault(roof.set_open(true).await, "still closing");
    roof.halt().await.unwrap();
    assert_eq!(server.writes().await, ["DOME_PARK PARK=On", "DOME_ABORT_MOTION ABORT=On"]);
}

#[tokio::test(start_paused = true)]
async fn a_roof_that_another_client_rolls_is_no_longer_closed_though_it_shows_parked() {
    let (server, roof) = closed_roof().await;
    server.set(ROLLING, "Busy", "DOME_CW=On").await;
    assert_eq!(lasting(&roof).await, Shutter::Moving);
    server.set(ROLLING, "Idle", "DOME_CW=Off").await;
    assert_eq!(lasting(&roof).await, Shutter::Ajar);
    server.set(ROOF, "Ok", UNPARKED).await;
    assert_eq!(lasting(&roof).await, Shutter::Open);
}

#[tokio::test(start_paused = true)]
async fn a_dome_goes_by_its_shutter_and_is_never_parked_or_turned() {
    let (server, dome) = closed_roof().await;
    server.define("Number", "ABS_DOME_POSITION", "Ok", "DOME_ABSOLUTE_POSITION=90");
    pass(0.1).await;
    assert_fault(dome.read(), "no shutter");
    assert_fault(dome.set_open(false).await, "no shutter");

    server.define("Switch", DOME, "Ok", "SHUTTER_OPEN=On,SHUTTER_CLOSE=Off");
    server.set(ROLLING, "Busy", "DOME_CW=On").await;
    assert_eq!(lasting(&dome).await, Shutter::Open);
    dome.set_open(false).await.unwrap();
    assert_eq!(server.writes().await, ["DOME_SHUTTER SHUTTER_CLOSE=On"]);
}

#[tokio::test(start_paused = true)]
async fn the_closed_shutter_that_a_new_driver_starts_with_is_not_a_reading() {
    let server = Server::named(DEVICE);
    server.define("Switch", "CONNECTION", "Idle", "CONNECT=Off,DISCONNECT=On");
    let dome = server.client().roof(DEVICE);
    pass(0.5).await;
    server.set("CONNECTION", "Ok", "CONNECT=On,DISCONNECT=Off").await;
    server.define("Switch", DOME, "Ok", "SHUTTER_OPEN=Off,SHUTTER_CLOSE=On");
    pass(1.0).await;
    assert_fault(dome.read(), "has not said yet");
    server.set(DOME, "Ok", "SHUTTER_OPEN=On,SHUTTER_CLOSE=Off").await;
    assert_eq!(lasting(&dome).await, Shutter::Open);
}
