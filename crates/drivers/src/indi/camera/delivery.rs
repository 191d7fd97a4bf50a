//! The connection that images arrive on.
//!
//! It is apart from the main one, where an image would hold up the mount's readings. It lasts for one
//! unbroken run of exposures, so no earlier image is waiting in it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use devices::{Clock, Fault, Image};
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use vision::{Frame, FrameError};

use super::IMAGE;
use crate::indi::hub::Hub;
use crate::indi::remote::Remote;
use crate::indi::wire::{self, Blob, Body, Decoder, Parser, WireError};
use crate::link::Stream;

/// Room for 500 megapixels of 16 bits.
const MAX_IMAGE_MIB: usize = 1024;
/// Few system calls, yet decoded in well under a millisecond.
const READ_BYTES: usize = 256 * 1024;
/// Not sooner, so that the frame before has given its own memory back.
const RESERVING_LEAD: Duration = Duration::from_millis(250);
/// A download that brings less than this in so long has stalled. A 26-megapixel image would take hours.
const LEAST_PROGRESS: (usize, Duration) = (32 * 1024, Duration::from_secs(10));

pub struct Delivery {
    parser: Parser<Stream>,
    last_image_bytes: usize,
}

/// What has come so far, for whoever is waiting beside the download.
#[derive(Default)]
pub struct Progress {
    pub downloading: AtomicBool,
    pub dropped_early_image: AtomicBool,
}

impl Delivery {
    /// Returns once the server is known to send the camera's images here.
    pub async fn open(remote: &Remote) -> Result<Self, Fault> {
        let (hub, device) = (remote.hub(), remote.name.as_str());
        let mut stream = remote.dial().await?;
        // The first request has no answer, but the server takes them in order and the second has one.
        let requests = wire::ask_for_only_blobs(device, IMAGE) + &wire::ask_for(device, IMAGE);
        stream.write_all(requests.as_bytes()).await.map_err(|error| lost(hub, error.into()))?;
        let mut parser = Parser::with_capacity(READ_BYTES, stream);
        while !matches!(parser.next().await.map_err(|error| lost(hub, error))?.body, Body::Define(_)) {}
        Ok(Self { parser, last_image_bytes: 0 })
    }

    /// The first image that starts to arrive at `earliest` or later. Its memory is made ready while the
    /// shutter is open, so that the next exposure does not wait for it.
    pub async fn receive(
        &mut self,
        remote: &Remote,
        earliest: Duration,
        due: Duration,
        progress: &Progress,
    ) -> Result<Image, Fault> {
        let (clock, bytes, ready) = (&remote.hub().clock, self.last_image_bytes, Mutex::new(None));
        let make_ready = async {
            clock.sleep(due.saturating_sub(clock.now().elapsed + RESERVING_LEAD)).await;
            if bytes > 0 && !progress.downloading.load(Ordering::Relaxed) {
                let reserve = move || Some(Decoder::new(MAX_IMAGE_MIB).ok()?.reserving(bytes));
                let decoder = tokio::task::spawn_blocking(reserve).await.ok().flatten();
                *ready.lock() = decoder;
            }
            std::future::pending().await
        };
        tokio::select! {
            biased;
            image = self.download(remote, earliest, progress, &ready) => image,
            never = make_ready => never,
        }
    }

    async fn download(
        &mut self,
        remote: &Remote,
        earliest: Duration,
        progress: &Progress,
        ready: &Mutex<Option<Decoder>>,
    ) -> Result<Image, Fault> {
        let lost = |error| lost(remote.hub(), error);
        loop {
            let message = self.parser.next().await.map_err(lost)?;
            let Body::Blob { property, format, announced_bytes } = message.body else { continue };
            // Video frames share the property with images.
            if message.device != remote.name || property != IMAGE || format.starts_with(".stream") {
                continue;
            }
            if announced_bytes > (MAX_IMAGE_MIB as u64) << 20 {
                let mib = announced_bytes >> 20;
                let cause =
                    format!("the driver announced an image of {mib} MiB, and the most is {MAX_IMAGE_MIB}");
                return Err(Fault::new(cause));
            }
            if remote.hub().clock.now().elapsed < earliest {
                progress.dropped_early_image.store(true, Ordering::Relaxed);
                continue;
            }
            progress.downloading.store(true, Ordering::Relaxed);
            let decoder =
                ready.lock().take().map_or_else(|| Decoder::new(MAX_IMAGE_MIB), Ok).map_err(lost)?;
            let arrived = AtomicUsize::new(0);
            let bytes = tokio::select! {
                biased;
                bytes = self.parser.blob(decoder, |bytes| arrived.store(bytes, Ordering::Relaxed)) => bytes,
                () = stall(&remote.hub().clock, &arrived) => Err(WireError::Stalled),
            };
            let bytes = bytes.map_err(lost)?;
            // An empty BLOB only carries a change of state.
            if !bytes.is_empty() {
                self.last_image_bytes = bytes.len();
                return image(&format, bytes);
            }
            progress.downloading.store(false, Ordering::Relaxed);
        }
    }
}

async fn stall(clock: &Clock, arrived: &AtomicUsize) {
    let (least_bytes, period) = LEAST_PROGRESS;
    let (mut mark, mut marked_at) = (0, clock.now().elapsed);
    while clock.now().elapsed < marked_at + period {
        clock.sleep(period / 10).await;
        let bytes = arrived.load(Ordering::Relaxed);
        if bytes >= mark + least_bytes {
            (mark, marked_at) = (bytes, clock.now().elapsed);
        }
    }
}

fn lost(hub: &Hub, error: WireError) -> Fault {
    Fault::new(format!("the image was lost: {}", hub.fault(&error.to_string())))
}

fn image(format: &str, bytes: Blob) -> Result<Image, Fault> {
    match format.to_ascii_lowercase().as_str() {
        ".fits" | ".fits.fz" => Ok(Image::new(|| Frame::from_fits(bytes))),
        ".fits.z" => Ok(Image::new(move || Frame::from_fits(inflate(&bytes)?))),
        _ => Err(Fault::new(format!("the driver sent its image as {format:?}, not as FITS"))),
    }
}

fn inflate(packed: &[u8]) -> Result<Vec<u8>, FrameError> {
    decompress_to_vec_zlib_with_limit(packed, MAX_IMAGE_MIB << 20).map_err(|_| {
        FrameError::Compression(format!("the zlib stream is broken or holds over {MAX_IMAGE_MIB} MiB"))
    })
}
