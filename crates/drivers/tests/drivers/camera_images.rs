//! How an image travels, and which one counts.

use devices::MountCommand;
use miniz_oxide::deflate::compress_to_vec_zlib;

use crate::mock::{COORDINATES, DEVICE, Server, pass, state};
use crate::mock_camera::{EXPOSURE, blob, expose, fits, image_of_width, outcome, tiled_fits};
use crate::{assert_fault, of_date, site};

#[tokio::test(start_paused = true)]
async fn images_are_enabled_afresh_after_a_reconnect() {
    let server = Server::with_camera();
    let camera = server.camera().await;
    for width in [16, 32] {
        let before = server.requests().len();
        let exposing = server.exposing(&camera).await;
        let enable = r#"<enableBLOB device="Scope" name="CCD1">Only</enableBLOB>"#;
        assert!(server.requests()[before..].iter().any(|request| request == enable));
        server.finish_exposure(image_of_width(width)).await;
        assert_eq!(outcome(exposing).await, Ok(width));
        server.hang_up().await;
        pass(1.0).await;
    }
    assert_eq!(server.writes().await, ["CCD_EXPOSURE CCD_EXPOSURE_VALUE=5"; 2]);
}

#[tokio::test(start_paused = true)]
async fn no_exposure_starts_until_the_server_is_known_to_send_images() {
    let server = Server::with_camera();
    let camera = server.camera().await;
    server.freeze(true);
    let exposing = expose(&camera, 5.0).await;
    pass(10.5).await;
    assert_fault(outcome(exposing).await, "did not answer a request for its images");
    assert!(server.writes().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn fits_is_read_plain_tiled_or_deflated_and_anything_else_is_named() {
    let plain = fits(16, 1000);
    let deflated = compress_to_vec_zlib(&plain, 6);
    for (message, expected) in [
        (blob(".fits", &plain).replace('\n', ""), Ok(16)),
        (blob(".fits", &plain).replace('\n', "\r\n"), Ok(16)),
        (blob(".fits", &fits(65_536, 1000)), Ok(65_536)),
        (blob(".fits.fz", &tiled_fits()), Ok(16)),
        (blob(".fits.z", &deflated), Ok(16)),
        (blob(".fits.z", &deflated[..40]), Err("zlib stream is broken")),
        (blob(".fits", &plain[..3000]), Err("truncated")),
        (blob(".cr2", &plain), Err(r#"as ".cr2", not as FITS"#)),
        (blob(".fits", &plain).replacen("AAAA", "A°A", 1), Err("broken base64")),
        (blob(".fits", &plain).replacen("AAAA", "AAA", 1), Err("broken base64")),
    ] {
        let server = Server::with_camera();
        let exposing = server.exposing(&server.camera().await).await;
        server.finish_exposure(message).await;
        match expected {
            Ok(width) => assert_eq!(outcome(exposing).await, Ok(width)),
            Err(cause) => assert_fault(outcome(exposing).await, cause),
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_earlier_exposures_image_video_guide_frames_and_empty_blobs_are_passed_over() {
    let server = Server::with_camera();
    let exposing = server.exposing(&server.camera().await).await;
    server.send_to_images(image_of_width(16)).await;
    server.set(EXPOSURE, "Ok", "CCD_EXPOSURE_VALUE=0").await;
    let others = [
        blob(".stream", &fits(16, 1000)),
        image_of_width(16).replace("CCD1", "CCD2"),
        image_of_width(16).replace(DEVICE, "Guider"),
        blob(".fits", &[]),
    ];
    server.finish_exposure(others.concat() + &image_of_width(32)).await;
    assert_eq!(outcome(exposing).await, Ok(32));
}

#[tokio::test(start_paused = true)]
async fn an_exposure_that_ends_without_its_image_is_a_fault() {
    for (early, cause) in [(String::new(), "without sending an image"), (image_of_width(16), "too soon")] {
        let server = Server::with_camera();
        let exposing = server.exposing(&server.camera().await).await;
        server.send_to_images(early).await;
        server.finish_exposure(String::new()).await;
        pass(31.5).await;
        assert_fault(outcome(exposing).await, cause);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_image_outlasts_its_ok_and_delays_neither_readings_nor_a_halt() {
    let server = Server::with_camera();
    server.define_mount();
    let client = server.client();
    let (camera, mount) = (client.camera(DEVICE, None), client.mount(DEVICE, site(), None));
    pass(0.5).await;
    let exposing = server.exposing(&camera).await;
    let image = image_of_width(16_000);
    let (first_half, second_half) = image.as_bytes().split_at(600_000);
    server.finish_exposure(String::new()).await;
    for piece in first_half.chunks(10_000) {
        server.send_to_images(piece).await;
        pass(1.0).await;
    }

    server.set(COORDINATES, "Ok", "DEC=21").await;
    assert_eq!(state(&mount).position, of_date(5.5, 21.0));
    mount.send(MountCommand::Abort).await.unwrap();
    assert_eq!(server.writes().await.last().unwrap(), "TELESCOPE_ABORT_MOTION ABORT=On");
    server.send_to_images(second_half).await;
    assert_eq!(outcome(exposing).await, Ok(16_000));
}

#[tokio::test(start_paused = true)]
async fn an_image_that_is_cut_off_is_a_fault_and_the_next_one_arrives() {
    let server = Server::with_camera();
    let camera = server.camera().await;
    let exposing = server.exposing(&camera).await;
    server.finish_exposure(image_of_width(16)[..4000].into()).await;
    server.hang_up_on_images();
    assert_fault(outcome(exposing).await, "the image was lost: the INDI server at rig:7624 closed");

    let exposing = server.exposing(&camera).await;
    server.finish_exposure(image_of_width(32)).await;
    assert_eq!(outcome(exposing).await, Ok(32));
}

#[tokio::test(start_paused = true)]
async fn an_image_that_strays_onto_the_main_connection_is_skipped() {
    let server = Server::tracking();
    let mount = server.mount().await;
    server.send(image_of_width(65_536)).await;
    server.set(COORDINATES, "Ok", "DEC=21").await;
    assert_eq!((state(&mount).position, server.dials()), (of_date(5.5, 21.0), 1));
}
