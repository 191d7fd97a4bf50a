//! A camera on the mock server, and the files that it sends.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use devices::{Camera, Exposure, Fault};
use tokio::task::JoinHandle;
use vision::Frame;

use crate::mock::{DEVICE, Server, pass, settle};

pub const EXPOSURE: &str = "CCD_EXPOSURE";

pub type Exposing = JoinHandle<Result<Frame, Fault>>;

impl Server {
    /// A camera on which nothing needs setting.
    pub fn with_camera() -> Self {
        let server = Self::connected();
        server.define("Number", EXPOSURE, "Idle", "CCD_EXPOSURE_VALUE|0.01..3600=1");
        server.define("Switch", "CCD_ABORT_EXPOSURE", "Idle", "ABORT=Off");
        server.define("Number ro", "CCD_INFO", "Idle", "CCD_MAX_X=1280,CCD_MAX_Y=1024,CCD_PIXEL_SIZE=5.2");
        server.define("Number", "CCD_FRAME", "Idle", "X=0,Y=0,WIDTH=1280,HEIGHT=1024");
        server.define("Number", "CCD_BINNING", "Idle", "HOR_BIN=1,VER_BIN=1");
        server.define("Switch", "UPLOAD_MODE", "Idle", "UPLOAD_CLIENT=On,UPLOAD_LOCAL=Off");
        server.define("BLOB ro", "CCD1", "Idle", "CCD1=");
        server
    }

    pub async fn camera(&self) -> Arc<dyn Camera> {
        let camera = self.client().camera(DEVICE, Some(300.0));
        pass(0.5).await;
        camera
    }

    /// Starts an exposure of 5 s, which the driver takes up.
    pub async fn exposing(&self, camera: &Arc<dyn Camera>) -> Exposing {
        let exposing = expose(camera, 5.0).await;
        self.set(EXPOSURE, "Busy", "CCD_EXPOSURE_VALUE=5").await;
        exposing
    }

    /// Waits out the exposure, and then sends the image before the Ok, as drivers do.
    pub async fn finish_exposure(&self, blob: String) {
        pass(5.0).await;
        self.send_to_images(blob).await;
        self.set(EXPOSURE, "Ok", "CCD_EXPOSURE_VALUE=0").await;
    }
}

pub async fn expose(camera: &Arc<dyn Camera>, seconds: f64) -> Exposing {
    take(camera, Exposure::light(seconds)).await
}

pub async fn take(camera: &Arc<dyn Camera>, exposure: Exposure) -> Exposing {
    let camera = camera.clone();
    let exposing = tokio::spawn(async move {
        let image = camera.expose(exposure).await?;
        image.decode().map_err(|error| Fault::new(error.to_string()))
    });
    settle().await;
    exposing
}

/// The width of the frame, which is how tests tell images apart. The exposure must be over already.
pub async fn outcome(exposing: Exposing) -> Result<usize, Fault> {
    settle().await;
    assert!(exposing.is_finished(), "the exposure is still going");
    exposing.await.unwrap().map(|frame| frame.width())
}

/// In lines of 72 characters, as drivers send it. The size is false, since nothing may rest on it.
pub fn blob(format: &str, bytes: &[u8]) -> String {
    let lines: Vec<String> = bytes.chunks(54).map(|line| BASE64_STANDARD.encode(line)).collect();
    format!(
        "<setBLOBVector device='{DEVICE}' name='CCD1' state='Ok'>\n  <oneBLOB name='CCD1' \
         size='1' format='{format}'>\n{}\n  </oneBLOB>\n</setBLOBVector>\n",
        lines.join("\n")
    )
}

/// One header and its data, from cards written as "KEY=value KEY=value".
fn unit(cards: &str, data: &[u8]) -> Vec<u8> {
    let card = |(key, value): (&str, &str)| match value.starts_with('\'') {
        true => format!("{key:8}= {value:70}"),
        false => format!("{key:8}= {value:>20}{:50}", ""),
    };
    let cards: String = cards.split(' ').filter_map(|pair| pair.split_once('=')).map(card).collect();
    let mut bytes = format!("{:2880}", cards + "END").into_bytes();
    bytes.extend(data);
    bytes.resize(bytes.len().next_multiple_of(2880), 0);
    bytes
}

/// 16 rows of 16-bit pixels that all have this level.
pub fn fits(width: usize, level: u16) -> Vec<u8> {
    let cards = format!("SIMPLE=T BITPIX=16 NAXIS=2 NAXIS1={width} NAXIS2=16");
    unit(&cards, &level.to_be_bytes().repeat(width * 16))
}

/// 16 by 16 equal pixels in one Rice tile: the first pixel, and then eight blocks with no differences.
pub fn tiled_fits() -> Vec<u8> {
    let cards = "XTENSION='BINTABLE' BITPIX=8 NAXIS=2 NAXIS1=8 NAXIS2=1 PCOUNT=6 GCOUNT=1 TFIELDS=1 \
                 TTYPE1='COMPRESSED_DATA' TFORM1='1PB(6)' ZIMAGE=T ZCMPTYPE='RICE_1' ZBITPIX=16 ZNAXIS=2 \
                 ZNAXIS1=16 ZNAXIS2=16 ZTILE1=16 ZTILE2=16 ZNAME1='BLOCKSIZE' ZVAL1=32 ZNAME2='BYTEPIX' ZVAL2=2";
    let table_and_tile = [0, 0, 0, 6, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0];
    [unit("SIMPLE=T BITPIX=8 NAXIS=0 EXTEND=T", &[]), unit(cards, &table_and_tile)].concat()
}

pub fn image_of_width(width: usize) -> String {
    blob(".fits", &fits(width, 1000))
}
