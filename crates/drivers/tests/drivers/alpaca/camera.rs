use std::sync::Arc;

use devices::{Adjustable, Camera, Exposure};
use drivers::alpaca::Which;
use serde_json::{Value, json};
use vision::{Bayer, FrameKind};

use super::images::{COLUMNS, image_bytes, saved};
use super::mock::{Mock, NEVER, Reply, http, pass, state};
use crate::assert_fault;

const CAMERA: &str = "camera/0";
const START: &str = "PUT camera/0/startexposure";
const IMAGE: &str = "GET camera/0/imagearray";

/// Each of its exposures takes ten seconds.
async fn camera_with(changes: Value) -> (Mock, Arc<dyn Camera>) {
    let properties = json!({
        "cameraxsize": 3, "cameraysize": 2, "pixelsizex": 3.76, "pixelsizey": 3.76, "maxbinx": 2, "maxbiny": 2,
        "binx": 1, "biny": 1, "startx": 0, "starty": 0, "numx": 3, "numy": 2, "exposuremin": 0.001, "exposuremax": 3600,
        "gain": 100, "gainmin": 0, "gainmax": 300, "camerastate": 0, "imageready": false, "canabortexposure": true,
        "cansetccdtemperature": true, "cooleron": false, "ccdtemperature": -9.5,
    });
    let mock = Mock::new().with(CAMERA, properties);
    mock.set(CAMERA, changes);
    mock.reply(
        IMAGE,
        Reply::Raw(http("200 OK", "application/imagebytes", &image_bytes(6, &[3, 2], &COLUMNS))),
    );
    mock.on(START, |mock| {
        mock.set(CAMERA, json!({"camerastate": 2, "imageready": false}));
        mock.later(10.0, CAMERA, json!({"camerastate": 0, "imageready": true}));
    });
    mock.on("PUT camera/0/abortexposure", |mock| mock.set(CAMERA, json!({"camerastate": 0})));
    let camera = mock.settled(mock.client().camera(Which::default(), Some(530.0))).await;
    (mock, camera)
}

async fn expose(camera: &dyn Camera) -> Result<(), devices::Fault> {
    camera.expose(Exposure::light(10.0)).await.map(drop)
}

#[tokio::test(start_paused = true)]
async fn a_frame_carries_what_the_camera_knows_into_the_saved_file() {
    let colour = json!({
        "sensortype": 2, "bayeroffsetx": 1, "bayeroffsety": 0, "offset": 30, "offsetmin": 0, "offsetmax": 80,
        "cooleron": true, "setccdtemperature": -10, "electronsperadu": 0.25, "maxadu": 10,
        "readoutmodes": ["Normal", "Low noise"], "readoutmode": 1,
    });
    let (mock, camera) = camera_with(colour).await;
    let frame = camera.expose(Exposure::light(10.0)).await.unwrap().decode().unwrap();
    assert!(mock.clock.now().elapsed.as_secs_f64() < 10.15);
    let header = frame.header();
    assert_eq!(
        (header.bayer, header.pixel_size_um, header.focal_length_mm),
        (Some(Bayer::Grbg), Some(3.76), Some(530.0))
    );
    assert!((0.1..=0.6).contains(&frame.exposure_level()), "of the camera's own full scale");
    let (cards, values) = saved(&frame);
    assert_eq!(values, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let expected = [
        "NAXIS1=3",
        "BAYERPAT='GRBG'",
        "ROWORDER='TOP-DOWN'",
        "XPIXSZ=3.76",
        "GAIN=100",
        "OFFSET=30",
        "EGAIN=0.25",
        "CCD-TEMP=-9.5",
        "SET-TEMP=-10",
        "READOUTM='Lownoise'",
    ];
    assert!(expected.iter().all(|card| cards.contains(card)), "{cards}");
    let download = mock.requests().into_iter().find(|request| request.line == IMAGE).unwrap();
    assert!(download.head.contains("Accept: application/imagebytes"));
}

#[tokio::test(start_paused = true)]
async fn json_may_come_though_image_bytes_were_asked_for() {
    let (mock, camera) = camera_with(json!({})).await;
    mock.reply(IMAGE, Reply::Value(json!([[1, 4], [2, 5], [3, 6]])));
    let frame = camera.expose(Exposure::light(10.0)).await.unwrap().decode().unwrap();
    assert_eq!(saved(&frame).1, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[tokio::test(start_paused = true)]
async fn a_running_exposure_is_ended_and_binning_is_set_before_the_frame_in_binned_pixels() {
    let (mock, camera) =
        camera_with(json!({"camerastate": 2, "cameraxsize": 6249, "cameraysize": 4176, "startx": 9})).await;
    assert!(state(&*camera).exposing);
    let dark = Exposure { kind: FrameKind::Dark, gain: Some(0), binning: 2, ..Exposure::light(10.0) };
    camera.expose(dark).await.unwrap();
    let writes = [
        "abortexposure",
        "binx BinX=2",
        "biny BinY=2",
        "startx StartX=0",
        "numx NumX=3124",
        "numy NumY=2088",
        "gain Gain=0",
        "startexposure Duration=10 Light=false",
    ];
    assert_eq!(mock.writes(), writes);
    camera.expose(Exposure { kind: FrameKind::Bias, ..dark }).await.unwrap();
    assert_eq!(mock.writes(), ["startexposure Duration=0.001 Light=false"]);
}

#[tokio::test(start_paused = true)]
async fn what_the_camera_cannot_do_is_refused_before_anything_is_written() {
    let (mock, camera) = camera_with(json!({})).await;
    let light = Exposure::light(10.0);
    let cases = [
        (Exposure::light(4000.0), "0.001 to 3600 s"),
        (Exposure { binning: 3, ..light }, "cannot bin by 3"),
        (Exposure { gain: Some(301), binning: 2, ..light }, "gain goes from 0 to 300"),
        (Exposure { offset: Some(1), ..light }, "no offset"),
    ];
    for (exposure, cause) in cases {
        assert_fault(camera.expose(exposure).await.map(drop), cause);
    }
    assert!(mock.writes().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_list_of_iso_speeds_is_set_by_its_numbers() {
    let (mock, camera) =
        camera_with(json!({"gainmin": null, "gains": ["100", "ISO 800", "1600"], "gain": 0})).await;
    assert_eq!(state(&*camera).gain, Some(Adjustable { value: 100.0, range: 100.0..=1600.0 }));
    let frame =
        camera.expose(Exposure { gain: Some(800), ..Exposure::light(10.0) }).await.unwrap().decode().unwrap();
    assert_eq!(mock.writes()[0], "gain Gain=1");
    assert!(saved(&frame).0.contains("GAIN=800"));
}

#[tokio::test(start_paused = true)]
async fn a_flag_left_up_by_the_last_image_does_not_end_the_exposure() {
    let (mock, camera) = camera_with(json!({"imageready": true})).await;
    mock.on(START, |mock| {
        mock.later(0.5, CAMERA, json!({"camerastate": 3}));
        mock.later(15.0, CAMERA, json!({"camerastate": 0}));
    });
    camera.expose(Exposure::light(0.1)).await.unwrap();
    assert!(mock.clock.now().elapsed.as_secs() >= 15);
}

#[tokio::test(start_paused = true)]
async fn a_driver_that_answers_nothing_during_its_readout_loses_neither_frame_nor_link() {
    let (mock, camera) = camera_with(json!({})).await;
    let read_out = async {
        pass(9.9).await;
        mock.delay("GET camera/0/camerastate", NEVER);
        pass(20.0).await;
        assert!(camera.read().unwrap().age(mock.clock.now()).as_secs() >= 20);
        mock.delay("GET camera/0/camerastate", 0.0);
    };
    tokio::join!(expose(&*camera), read_out).0.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_request_that_is_lost_in_mid_exposure_costs_no_frame() {
    let (mock, camera) = camera_with(json!({})).await;
    let lapse = async {
        pass(0.5).await;
        mock.delay("GET camera/0/imageready", NEVER);
        pass(2.0).await;
        mock.delay("GET camera/0/imageready", 0.0);
    };
    tokio::join!(expose(&*camera), lapse).0.unwrap();
}

#[tokio::test(start_paused = true)]
async fn an_exposure_that_goes_wrong_is_a_fault_and_no_image_is_fetched() {
    type Mishap = fn(&Mock);
    let cases: [(Mishap, &str); 6] = [
        (|mock| mock.set(CAMERA, json!({"camerastate": 5})), "the exposure failed"),
        (|mock| mock.set(CAMERA, json!({"camerastate": 0})), "dropped the exposure"),
        (|mock| mock.reply("GET camera/0/imageready", Reply::Error(0x501, "USB reset")), "USB reset"),
        (|mock| mock.later(6.5, CAMERA, json!({"lastexposureduration": 2})), "another client"),
        (|mock| mock.reply("GET camera/0/imageready", Reply::HangUp), "hung up"),
        (|mock| mock.set_down(true), "nothing listens"),
    ];
    for (mishap, cause) in cases {
        let (mock, camera) = camera_with(json!({})).await;
        let strike = async {
            pass(3.1).await;
            mishap(&mock);
        };
        let fault = tokio::join!(expose(&*camera), strike).0.unwrap_err().to_string();
        assert!(fault.contains(cause) || fault.contains("link to the device was lost"), "{fault}");
        assert!(mock.requests().iter().all(|request| request.line != IMAGE));
    }
}

#[tokio::test(start_paused = true)]
async fn a_download_that_is_huge_stalls_or_fails_is_cut_off_and_the_next_frame_comes() {
    let announce = |shape: &[u32]| {
        let head =
            b"HTTP/1.1 200 OK\r\nContent-Type: application/imagebytes\r\nContent-Length: 10000000044\r\n\r\n";
        Reply::Raw([head.as_slice(), &image_bytes(8, shape, &[1, 2, 3])].concat())
    };
    let (mock, camera) = camera_with(json!({})).await;
    let cases = [
        (announce(&[100_000, 50_000]), "too large"),
        (announce(&[3, 2]), "said nothing for 15 s"),
        (Reply::Raw(http("500 Internal Server Error", "text/plain", b"Out of memory")), "Out of memory"),
        (Reply::Error(1035, "No image"), "No image"),
    ];
    for (reply, cause) in cases {
        mock.reply(IMAGE, reply);
        assert_fault(expose(&*camera).await, cause);
    }
    mock.reply(IMAGE, Reply::Value(json!([[1]])));
    expose(&*camera).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn an_abort_ends_an_exposure_at_once_and_one_in_its_preparations_never_starts() {
    for (is_preparing, writes) in [
        (false, ["startexposure Duration=10 Light=true", "abortexposure"]),
        (true, ["binx BinX=1", "abortexposure"]),
    ] {
        let (mock, camera) = camera_with(json!({"binx": if is_preparing { 2 } else { 1 }})).await;
        mock.delay("PUT camera/0/binx", 2.0);
        let abort = async {
            pass(1.0).await;
            assert_fault(expose(&*camera).await, "already exposing");
            camera.abort().await.unwrap();
        };
        assert_fault(tokio::join!(expose(&*camera), abort).0, "aborted");
        assert_eq!(mock.clock.now().elapsed.as_secs(), 1);
        pass(20.0).await;
        assert_eq!(mock.writes(), writes);
    }
}

#[tokio::test(start_paused = true)]
async fn the_cooler_gets_its_set_point_before_it_is_switched_on() {
    let (mock, camera) = camera_with(json!({})).await;
    for celsius in [Some(-5.5), Some(-10.0), None] {
        camera.set_cooler(celsius).await.unwrap();
    }
    let writes = [
        "setccdtemperature SetCCDTemperature=-5.5",
        "cooleron CoolerOn=true",
        "setccdtemperature SetCCDTemperature=-10",
        "cooleron CoolerOn=false",
    ];
    assert_eq!(mock.writes(), writes);
}
