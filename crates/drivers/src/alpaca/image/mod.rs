//! Decodes an image as it arrives, in pieces of any size.

mod binary;
mod json;

use devices::{Fault, Image};
use vision::{Columns, Frame, MAX_PIXELS, Readout};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    ImageBytes,
    Json,
}

/// However the body is split, the result is the same. After a fault it is of no more use.
pub struct ImageDecoder(Decoder);

enum Decoder {
    Binary(binary::Decoder),
    Json(json::Decoder),
}

/// Width, height and colours, with the values.
type Pixels = ([usize; 3], Columns);

impl ImageDecoder {
    /// An image of more than `most_pixels` is refused, as is one of over 1 GiB.
    pub fn new(format: ImageFormat, most_pixels: usize) -> Self {
        let most_pixels = most_pixels.min(MAX_PIXELS as usize);
        Self(match format {
            ImageFormat::ImageBytes => Decoder::Binary(binary::Decoder::new(most_pixels)),
            ImageFormat::Json => Decoder::Json(json::Decoder::new(most_pixels)),
        })
    }

    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        match &mut self.0 {
            Decoder::Binary(decoder) => decoder.feed(chunk),
            Decoder::Json(decoder) => decoder.feed(chunk),
        }
    }

    /// At the end of the body. `readout` becomes the frame's header.
    pub fn finish(self, readout: Readout) -> Result<Image, Fault> {
        let (shape, columns) = match self.0 {
            Decoder::Binary(decoder) => decoder.finish(),
            Decoder::Json(decoder) => decoder.finish(),
        }?;
        Ok(Image::new(move || Frame::from_columns(shape, columns, &readout)))
    }
}

/// The number of values in an image of this shape.
fn check_shape([width, height, colours]: [usize; 3], most_pixels: usize) -> Result<usize, Fault> {
    let pixels = width.saturating_mul(height);
    match colours {
        _ if pixels == 0 => Err(Fault::new("the image is empty")),
        1 | 3 if pixels <= most_pixels && pixels * colours <= Columns::MAX_VALUES => Ok(pixels * colours),
        1 | 3 => Err(Fault::new(format!("an image of {width} by {height} pixels is too large"))),
        _ => Err(Fault::new(format!("the image has {colours} colours"))),
    }
}

fn too_large() -> Fault {
    Fault::new("the image is too large")
}

/// Adds values that may be fractions.
fn extend_with_reals<T: Copy>(columns: &mut Columns, items: &[T], exact: impl Fn(T) -> f64) -> bool {
    let level = |item| {
        let value = exact(item);
        (value as u16, f64::from(value as u16) == value)
    };
    columns.extend(items, level, &exact)
}
