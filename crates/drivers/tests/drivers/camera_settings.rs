//! Frame type, binning, gain and offset.

use devices::{Adjustable, Exposure};
use vision::FrameKind;

use crate::assert_fault;
use crate::mock::Server;
use crate::mock_camera::{image_of_width, outcome, take};

const START: &str = "CCD_EXPOSURE CCD_EXPOSURE_VALUE=5";

fn with_gain() -> Exposure {
    Exposure { gain: Some(100), offset: Some(50), ..Exposure::light(5.0) }
}

#[tokio::test(start_paused = true)]
async fn gain_and_offset_are_read_set_and_confirmed_in_each_makers_spelling() {
    for [(gain_in, gain), (offset_in, offset)] in [
        [("CCD_GAIN", "GAIN"), ("CCD_OFFSET", "OFFSET")],
        [("CCD_CONTROLS", "Gain"), ("CCD_CONTROLS", "Offset")],
        [("CCD_CONTROLS", "Gain"), ("CCD_OFFSET", "OFFSET")],
    ] {
        let server = Server::with_camera();
        server.define("Number", "CCD_CONTROLS", "Ok", "AutoExpMaxGain=7,Gain|0..300=1,Offset|0..80=2");
        for (name, list) in [("CCD_GAIN", "GAIN|0..300=1"), ("CCD_OFFSET", "OFFSET|0..80=2")] {
            if [gain_in, offset_in].contains(&name) {
                server.define("Number", name, "Ok", list);
            }
        }
        let camera = server.camera().await;
        let _exposing = take(&camera, with_gain()).await;
        let expected = [format!("{gain_in} {gain}=100"), format!("{offset_in} {offset}=50"), START.into()];
        server.set(gain_in, "Ok", &format!("{gain}=100")).await;
        assert_eq!(server.writes().await, expected[..2]);
        server.set(offset_in, "Ok", &format!("{offset}=50")).await;
        assert_eq!(server.writes().await, expected);
        let state = camera.read().unwrap().value;
        assert_eq!(state.gain, Some(Adjustable { value: 100.0, range: 0.0..=300.0 }));
        assert_eq!(state.offset, Some(Adjustable { value: 50.0, range: 0.0..=80.0 }));
    }
}

#[tokio::test(start_paused = true)]
async fn what_the_camera_cannot_do_is_named_and_nothing_is_written() {
    let server = Server::with_camera();
    server.define("Number", "CCD_GAIN", "Ok", "GAIN|0..60=1");
    server.define("Number", "CCD_BINNING", "Ok", "HOR_BIN|1..4=1,VER_BIN|1..2=1");
    let (camera, light) = (server.camera().await, Exposure::light(5.0));
    for (exposure, cause) in [
        (with_gain(), "gain goes from 0 to 60, not to 100"),
        (Exposure { gain: Some(5), ..with_gain() }, "has no offset"),
        (Exposure { binning: 3, ..light }, "cannot bin by 3: the most is 2"),
        (Exposure { binning: 0, ..light }, "cannot bin by 0"),
        (Exposure { kind: FrameKind::Dark, ..light }, "only light frames"),
    ] {
        assert_fault(outcome(take(&camera, exposure).await).await, cause);
    }
    server.delete("CCD_BINNING").await;
    assert_fault(outcome(take(&camera, Exposure { binning: 2, ..light }).await).await, "cannot bin by 2");
    assert!(server.writes().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_value_that_is_shown_with_an_alert_was_refused() {
    let server = Server::with_camera();
    server.define("Number", "CCD_CONTROLS", "Ok", "Gain=1,Offset=2");
    let exposing = take(&server.camera().await, with_gain()).await;
    server.set("CCD_CONTROLS", "Ok", "Gain=100").await;
    server.set("CCD_CONTROLS", "Alert", "Offset=50").await;
    assert_fault(outcome(exposing).await, "refused to change CCD_CONTROLS.Offset");
}

#[tokio::test(start_paused = true)]
async fn a_change_of_binning_asks_for_the_whole_frame_and_takes_it_rounded() {
    let server = Server::with_camera();
    let _exposing = take(&server.camera().await, Exposure { binning: 3, ..Exposure::light(5.0) }).await;
    server.set("CCD_FRAME", "Ok", "WIDTH=1260").await;
    server.set("CCD_BINNING", "Ok", "HOR_BIN=3,VER_BIN=3").await;
    server.set("CCD_FRAME", "Ok", "WIDTH=1260").await;
    let expected = ["CCD_BINNING HOR_BIN=3 VER_BIN=3", "CCD_FRAME X=0 Y=0 WIDTH=1280 HEIGHT=1024", START];
    assert_eq!(server.writes().await, expected);
}

#[tokio::test(start_paused = true)]
async fn a_bias_frame_is_the_shortest_exposure_whatever_length_is_asked() {
    let server = Server::with_camera();
    server.define("Switch", "CCD_FRAME_TYPE", "Ok", "FRAME_BIAS=Off");
    let exposing =
        take(&server.camera().await, Exposure { kind: FrameKind::Bias, ..Exposure::light(5.0) }).await;
    server.set("CCD_FRAME_TYPE", "Ok", "FRAME_BIAS=On").await;
    assert_eq!(
        server.writes().await,
        ["CCD_FRAME_TYPE FRAME_BIAS=On", "CCD_EXPOSURE CCD_EXPOSURE_VALUE=0.01"]
    );
    crate::mock::pass(0.01).await;
    server.send_to_images(image_of_width(16)).await;
    assert_eq!(outcome(exposing).await, Ok(16));
}
