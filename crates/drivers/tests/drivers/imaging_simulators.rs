//! The camera and the focuser against a real `indiserver`. Run as `contract` says.

use std::sync::Arc;

use devices::{Camera, Exposure};
use vision::FrameKind;

use crate::indiserver::IndiServer;
use crate::mock_camera::expose;
use crate::{assert_fault, site, until};

const CAMERA: &str = "CCD Simulator";

async fn camera_on(server: &IndiServer) -> Arc<dyn Camera> {
    let camera = server.client().camera(CAMERA, Some(300.0));
    until(&*camera, |camera| camera.sensor_pixels.is_some()).await;
    camera
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_whole_frame_arrives_with_stars_that_sharpen_as_the_focuser_moves() {
    let server = IndiServer::start("indi_simulator_ccd indi_simulator_focus indi_simulator_telescope");
    let camera = camera_on(&server).await;
    let focuser = server.client().focuser("Focuser Simulator");
    let mount = server.client().mount("Telescope Simulator", site(), None);
    until(&*mount, |_| true).await;
    assert_eq!(until(&*focuser, |_| true).await.travel, 0..=100_000);
    let _other_clients = [
        server.write(CAMERA, "Switch", "UPLOAD_MODE", "UPLOAD_LOCAL", "On"),
        server.write(CAMERA, "Switch", "CCD_FRAME_TYPE", "FRAME_BIAS", "On"),
        // With the default seeing, a star in focus is one pixel wide and passes for a hot pixel.
        server.write(CAMERA, "Number", "SIM_FOCUSING", "SIM_SEEING", "9"),
    ];
    assert!(server.confirms(&format!(r#""{CAMERA}.SIM_FOCUSING.SIM_SEEING"==9"#)));
    assert!(server.confirms(&format!(
        r#""{CAMERA}.UPLOAD_MODE.UPLOAD_LOCAL"==1 && "{CAMERA}.CCD_FRAME_TYPE.FRAME_BIAS"==1"#
    )));

    let mut widths = Vec::new();
    for position in [50_000, 36_700] {
        focuser.move_to(position).await.unwrap();
        assert_eq!(until(&*focuser, |focuser| !focuser.moving).await.position, position);
        let frame = camera.expose(Exposure::light(2.0)).await.unwrap().decode().unwrap();
        assert_eq!(
            (frame.width(), frame.height(), frame.header().focal_length_mm),
            (1280, 1024, Some(300.0))
        );
        let measured = vision::measure(&frame);
        assert!(measured.stars.len() >= 10, "{} stars", measured.stars.len());
        widths.push(measured.hfr.unwrap());
    }
    assert!(widths[1] < widths[0], "{widths:?}");
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn another_clients_abort_or_a_killed_server_ends_an_exposure_and_the_next_one_works() {
    let mut server = IndiServer::start("indi_simulator_ccd");
    let camera = camera_on(&server).await;
    for cause in ["another INDI client aborted", "the INDI server"] {
        let exposing = expose(&camera, 600.0).await;
        until(&*camera, |camera| camera.exposing).await;
        let mut _other_client = None;
        match cause {
            "the INDI server" => server.restart(),
            _ => _other_client = Some(server.write(CAMERA, "Switch", "CCD_ABORT_EXPOSURE", "ABORT", "On")),
        }
        assert_fault(exposing.await.unwrap().map(drop), cause);
        // The main connection may learn of the loss after the image's does.
        crate::mock::pass(0.1).await;
        until(&*camera, |camera| !camera.exposing).await;
        let frame = expose(&camera, 0.1).await.await.unwrap().unwrap();
        assert_eq!(frame.header().exposure_seconds, Some(0.1));
    }
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn each_kind_of_frame_is_taken_as_that_kind() {
    let server = IndiServer::start("indi_simulator_ccd");
    let camera = camera_on(&server).await;
    for kind in [FrameKind::Dark, FrameKind::Bias, FrameKind::Flat, FrameKind::Light] {
        let frame = camera.expose(Exposure { kind, ..Exposure::light(0.2) }).await.unwrap().decode().unwrap();
        assert_eq!(frame.header().kind, Some(kind));
    }
}
