//! One frame straight after another.

use std::sync::Arc;

use devices::Camera;

use crate::assert_fault;
use crate::mock::{DEVICE, Server, pass};
use crate::mock_camera::{EXPOSURE, expose, image_of_width, outcome};

/// The first image has come, and its Ok has not.
async fn after_an_image() -> (Server, Arc<dyn Camera>) {
    let server = Server::with_camera();
    let camera = server.camera().await;
    let exposing = server.exposing(&camera).await;
    pass(5.0).await;
    server.send_to_images(image_of_width(16)).await;
    assert_eq!(outcome(exposing).await, Ok(16));
    (server, camera)
}

#[tokio::test(start_paused = true)]
async fn the_next_exposure_goes_out_without_a_word_from_the_server() {
    let (server, camera) = after_an_image().await;
    assert!(!camera.read().unwrap().value.exposing);
    server.freeze(true);
    let _exposing = expose(&camera, 5.0).await;
    assert_eq!(server.writes().await, ["CCD_EXPOSURE CCD_EXPOSURE_VALUE=5"; 2]);
    assert_eq!(server.dials(), 2);
}

#[tokio::test(start_paused = true)]
async fn the_late_end_of_one_exposure_does_not_end_the_next() {
    for late in ["Ok", "Idle"] {
        let (server, camera) = after_an_image().await;
        let exposing = expose(&camera, 600.0).await;
        server.set(EXPOSURE, "Busy", "CCD_EXPOSURE_VALUE=600").await;
        server.set(EXPOSURE, late, "CCD_EXPOSURE_VALUE=0").await;
        pass(605.0).await;
        server.send_to_images(image_of_width(32)).await;
        assert_eq!(outcome(exposing).await, Ok(32));
    }
}

#[tokio::test(start_paused = true)]
async fn an_idle_long_after_the_last_image_is_this_exposures() {
    let (server, camera) = after_an_image().await;
    let exposing = server.exposing(&camera).await;
    pass(3.0).await;
    server.set(EXPOSURE, "Idle", "").await;
    assert_fault(outcome(exposing).await, "dropped the exposure");
}

#[tokio::test(start_paused = true)]
async fn the_image_connection_closes_after_a_pause_or_when_another_client_exposes() {
    let rival = format!("<newNumberVector device='{DEVICE}' name='CCD_EXPOSURE'/>");
    for (message, seconds) in [(String::new(), 5.2), (rival, 0.2)] {
        let (server, _camera) = after_an_image().await;
        assert!(server.has_image_connection());
        server.send(message).await;
        pass(seconds).await;
        assert!(!server.has_image_connection());
    }
}
