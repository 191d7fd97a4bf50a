//! Fetches an image, on a connection of its own.

use std::time::Duration;

use devices::{Fault, Image};
use hyper::StatusCode;
use hyper::header::CONTENT_TYPE;
use vision::Readout;

use crate::alpaca::http::{ANSWER_LIMIT, Call};
use crate::alpaca::image::{ImageDecoder, ImageFormat};
use crate::alpaca::orders::Order;

const IMAGE_BYTES: &str = "application/imagebytes";
/// A server may build a whole JSON image before it sends a byte.
const FIRST_BYTE_LIMIT: Duration = Duration::from_secs(45);
const STALL_LIMIT: Duration = Duration::from_secs(15);

pub async fn download(
    order: &mut Order,
    sensor: Option<(u32, u32)>,
    readout: Readout,
) -> Result<Image, Fault> {
    let image = receive(order, sensor).await.and_then(|decoder| decoder.finish(readout));
    image.map_err(|fault| Fault::new(format!("the image was lost: {fault}")))
}

async fn receive(order: &mut Order, sensor: Option<(u32, u32)>) -> Result<ImageDecoder, Fault> {
    let (server, call) = (&order.session.server, Call::get("ImageArray"));
    let silent = |limit| move || server.peer.silent_for(limit);
    let mut connection = server.dial().await?;
    let request = server.request(&mut connection, &order.folder, &call, IMAGE_BYTES);
    let mut response =
        server.clock.within(FIRST_BYTE_LIMIT, request).await.ok_or_else(silent(FIRST_BYTE_LIMIT))??;
    if response.status() != StatusCode::OK {
        let refusal =
            server.clock.within(ANSWER_LIMIT, server.read_answer(&mut connection, response, &call)).await;
        return Err(refusal.and_then(Result::err).map_or_else(silent(ANSWER_LIMIT), Fault::from));
    }
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let is_binary = content_type.is_some_and(|it| it.to_ascii_lowercase().contains(IMAGE_BYTES));
    // Some cameras add their overscan to the size that they state.
    let most_pixels =
        sensor.map_or(usize::MAX, |(width, height)| (width as usize).saturating_mul(2 * height as usize));
    let mut decoder =
        ImageDecoder::new(if is_binary { ImageFormat::ImageBytes } else { ImageFormat::Json }, most_pixels);
    loop {
        let chunk = server.clock.within(STALL_LIMIT, server.next_chunk(&mut connection, response.body_mut()));
        match chunk.await.ok_or_else(silent(STALL_LIMIT))?? {
            Some(chunk) => decoder.feed(&chunk)?,
            None => return Ok(decoder),
        }
    }
}
