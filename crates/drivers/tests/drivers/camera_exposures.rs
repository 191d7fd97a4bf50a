//! What is set before an exposure, and what ends one early.

use devices::CameraState;

use crate::assert_fault;
use crate::mock::{DEVICE, Server, pass};
use crate::mock_camera::{EXPOSURE, expose, image_of_width, outcome};

const START: &str = "CCD_EXPOSURE CCD_EXPOSURE_VALUE=5";
const ABORT: &str = "CCD_ABORT_EXPOSURE ABORT=On";

#[tokio::test(start_paused = true)]
async fn a_reading_gives_the_sensor_once_the_driver_knows_it() {
    let server = Server::with_camera();
    server.define("Number", "CCD_TEMPERATURE", "Busy", "CCD_TEMPERATURE_VALUE=-10");
    let camera = server.camera().await;
    let known = CameraState {
        cooler_on: None,
        cooler_power_percent: None,
        exposing: false,
        sensor_pixels: Some((1280, 1024)),
        pixel_size_um: Some(5.2),
        temperature_c: Some(-10.0),
        has_cooler: true,
        exposure_seconds: Some(0.01..=3600.0),
        ..CameraState::default()
    };
    assert_eq!(camera.read().unwrap().value, known);
    server.set("CCD_INFO", "Ok", "CCD_MAX_X=0,CCD_MAX_Y=0,CCD_PIXEL_SIZE=0").await;
    let _exposing = expose(&camera, 5.0).await;
    let unknown = CameraState { exposing: true, sensor_pixels: None, pixel_size_um: None, ..known };
    assert_eq!(camera.read().unwrap().value, unknown);
    assert_eq!(server.writes().await, [START]);
}

#[tokio::test(start_paused = true)]
async fn whatever_another_client_left_otherwise_is_put_right_and_confirmed_first() {
    let settings = [
        ("Switch", "CCD_FAST_TOGGLE", "INDI_DISABLED=Off", "INDI_DISABLED=On"),
        ("Switch", "UPLOAD_MODE", "UPLOAD_CLIENT=Off", "UPLOAD_CLIENT=On"),
        ("Switch", "CCD_TRANSFER_FORMAT", "FORMAT_FITS=Off", "FORMAT_FITS=On"),
        ("Switch", "CCD_COMPRESSION", "INDI_DISABLED=Off", "INDI_DISABLED=On"),
        ("Switch", "CCD_FRAME_TYPE", "FRAME_LIGHT=Off,FRAME_BIAS=On", "FRAME_LIGHT=On"),
        ("Number", "CCD_BINNING", "HOR_BIN=2,VER_BIN=2", "HOR_BIN=1,VER_BIN=1"),
        ("Number", "CCD_FRAME", "X=90,Y=0,WIDTH=64,HEIGHT=64", "X=0,Y=0,WIDTH=1280,HEIGHT=1024"),
        ("Number", "SCOPE_INFO", "FOCAL_LENGTH=900,APERTURE=80", "FOCAL_LENGTH=300,APERTURE=80"),
    ];
    let server = Server::with_camera();
    for (kind, name, left, _) in settings {
        server.define(kind, name, "Ok", left);
    }
    let _exposing = expose(&server.camera().await, 5.0).await;
    let mut expected = Vec::new();
    for (_, name, _, wanted) in settings {
        expected.push(format!("{name} {}", wanted.replace(',', " ")));
        server.set(name, "Ok", "").await;
        assert_eq!(server.writes().await, expected, "an older Ok confirms nothing");
        server.set(name, "Ok", wanted).await;
    }
    assert_eq!(server.writes().await[settings.len()..], [START]);
}

#[tokio::test(start_paused = true)]
async fn a_rounded_frame_is_whole_and_an_unset_aperture_is_not_sent_back() {
    let server = Server::with_camera();
    server.set("CCD_FRAME", "Ok", "WIDTH=1272").await;
    server.define("Number", "SCOPE_INFO", "Idle", "FOCAL_LENGTH|10..10000=0,APERTURE|10..3000=0");
    let _exposing = expose(&server.camera().await, 5.0).await;
    // The focal length only labels the image, so a refusal does not stop the exposure.
    server.set("SCOPE_INFO", "Alert", "").await;
    assert_eq!(server.writes().await, ["SCOPE_INFO FOCAL_LENGTH=300", START]);
}

#[tokio::test(start_paused = true)]
async fn a_setting_that_the_driver_will_not_take_is_a_fault_and_nothing_is_exposed() {
    for (answer, cause) in
        [("Alert", "refused to change"), ("Ok", "refused to change"), ("Busy", "did not confirm")]
    {
        let server = Server::with_camera();
        server.set("CCD_BINNING", "Ok", "HOR_BIN=2").await;
        let exposing = expose(&server.camera().await, 5.0).await;
        server.set("CCD_BINNING", answer, "").await;
        pass(10.5).await;
        assert_fault(outcome(exposing).await, &format!("{cause} CCD_BINNING"));
        assert_eq!(server.writes().await.len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_length_outside_the_drivers_range_is_never_sent() {
    let server = Server::with_camera();
    let camera = server.camera().await;
    for seconds in [0.001, 3601.0, -1.0, f64::NAN] {
        assert_fault(outcome(expose(&camera, seconds).await).await, "takes exposures of 0.01 to 3600 s");
    }
    assert!(server.writes().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_running_exposure_is_ended_first_and_its_image_is_not_taken() {
    let server = Server::with_camera();
    server.set(EXPOSURE, "Busy", "").await;
    let exposing = expose(&server.camera().await, 5.0).await;
    assert_eq!(server.writes().await, [ABORT]);
    server.send_to_images(image_of_width(16)).await;
    server.set(EXPOSURE, "Idle", "").await;
    assert_eq!(server.writes().await, [ABORT, START]);
    server.set(EXPOSURE, "Idle", "").await;
    server.set(EXPOSURE, "Busy", "").await;
    server.finish_exposure(image_of_width(32)).await;
    assert_eq!(outcome(exposing).await, Ok(32));
}

#[tokio::test(start_paused = true)]
async fn whatever_ends_an_exposure_is_named_at_once() {
    let about = |tag: &str, rest: &str| format!("<{tag} device='{DEVICE}' {rest}/>");
    for (message, cause) in [
        (
            about("setNumberVector", "name='CCD_EXPOSURE' state='Alert' message='[ERROR] USB timeout'"),
            "the exposure failed (it last said: USB timeout)",
        ),
        (about("setNumberVector", "name='CCD_EXPOSURE' state='Idle'"), "the driver dropped the exposure"),
        (about("newSwitchVector", "name='CCD_ABORT_EXPOSURE'"), "another INDI client aborted"),
        (about("newNumberVector", "name='CCD_EXPOSURE'"), "another INDI client started"),
        (about("delProperty", ""), "the driver died"),
        ("<a></b>".into(), "sent garbage"),
    ] {
        let server = Server::with_camera();
        let exposing = server.exposing(&server.camera().await).await;
        server.send(message).await;
        assert_fault(outcome(exposing).await, cause);
        assert!(!server.has_image_connection());
    }
}

#[tokio::test(start_paused = true)]
async fn an_exposure_that_the_driver_ignores_is_a_fault_within_seconds() {
    let server = Server::with_camera();
    let exposing = expose(&server.camera().await, 300.0).await;
    pass(4.5).await;
    assert_fault(outcome(exposing).await, "dropped the exposure");
}

#[tokio::test(start_paused = true)]
async fn an_abort_ends_the_wait_though_the_driver_hangs() {
    let server = Server::with_camera();
    let camera = server.camera().await;
    let exposing = server.exposing(&camera).await;
    assert_fault(outcome(expose(&camera, 1.0).await).await, "already exposing");
    server.freeze(true);
    camera.abort().await.unwrap();
    assert_fault(outcome(exposing).await, "was aborted");
    assert_eq!(server.writes().await, [START, ABORT]);
}

#[tokio::test(start_paused = true)]
async fn an_exposure_still_being_set_up_does_not_follow_an_abort_out() {
    let server = Server::with_camera();
    server.set("CCD_BINNING", "Ok", "HOR_BIN=2").await;
    let camera = server.camera().await;
    let exposing = expose(&camera, 5.0).await;
    camera.abort().await.unwrap();
    server.set("CCD_BINNING", "Ok", "HOR_BIN=1").await;
    assert_fault(outcome(exposing).await, "was aborted");
    assert_eq!(server.writes().await.last().unwrap(), ABORT);
}
