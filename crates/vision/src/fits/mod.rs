//! Finds the image in a FITS file and checks its claims before reading it.

mod camera_cards;
mod captions;
mod card_writer;
mod cards;
mod columns;
mod dialects;
mod guard;
mod original;
mod pixels;
mod readout;
mod rescale;
mod source;
mod tiles;
mod write;

use std::sync::Arc;

use camera_cards::CameraCards;
use cards::Cards;
pub use columns::Columns;
use fitsio_pure::image::serialize_image;
pub(crate) use original::Original;
use pixels::{Encoding, Scaling};
pub use readout::Readout;
pub(crate) use source::{Bytes, Source};
pub(crate) use write::{write, write_captioned};

use crate::frame::Shape;
use crate::{Frame, FrameError};

const BLOCK: u64 = 2880;
const SIGNATURE: &[u8] = b"SIMPLE";

/// One header with the place of its data.
struct Unit {
    cards: Cards,
    data_start: u64,
    data_len: u64,
}

/// Only a frame that may be saved is worth the memory for a second, exact form of its pixels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Measuring,
    Saving,
}

pub(crate) fn read(source: Source, purpose: Purpose) -> Result<Frame, FrameError> {
    check_signature(&source)?;
    let mut primary = Cards::default();
    let mut start = 0;
    while start < source.len() {
        let unit = Unit::read(&source, start)?;
        if let Some(shape) = unit.image_shape()? {
            return read_image(source, unit, shape, primary, purpose);
        }
        unit.check_length(&source)?;
        let next = unit.data_start + unit.data_len.next_multiple_of(BLOCK);
        if start == 0 {
            primary = unit.cards;
        }
        start = next;
    }
    Err(FrameError::NoImage)
}

fn read_image(
    source: Source,
    unit: Unit,
    shape: Shape,
    mut primary: Cards,
    purpose: Purpose,
) -> Result<Frame, FrameError> {
    unit.check_length(&source)?;
    let scaling = Scaling::of(&unit.cards)?;
    let is_held_exactly = shape.planes == 1 && scaling.direct_units().is_some();
    let keeps_data = purpose == Purpose::Saving && !is_held_exactly;
    let data_at = |bytes: Bytes, start: usize| (bytes, start..start + shape.len() * scaling.encoding.len());
    let (data, (pixels, units)) = if unit.is_compressed() {
        let image = tiles::unpack(source, &unit)?;
        let data = keeps_data.then(|| data_at(Arc::new(serialize_image(&image)), 0));
        (data, tiles::hold(image, shape, scaling)?)
    } else {
        let data = match &source {
            Source::Memory(bytes) if keeps_data => Some(data_at(bytes.clone(), unit.data_start as usize)),
            _ => None,
        };
        (data, pixels::read(source, &unit, shape.len(), scaling)?)
    };
    // An image in an extension leaves the facts of the exposure to the primary header.
    let mut cards = unit.cards;
    cards.0.append(&mut primary.0);
    let original = Original { scaling, cards: CameraCards::of(&cards), data, ceiling: None };
    Ok(Frame::new(shape, pixels, units, dialects::header(&cards, shape), original))
}

fn check_signature(source: &Source) -> Result<(), FrameError> {
    let mut start = vec![0; source.len().min(SIGNATURE.len() as u64) as usize];
    source.read_at(0, &mut start)?;
    Err(FrameError::NotFits(match start.as_slice() {
        SIGNATURE => return Ok(()),
        [] => "it is empty",
        [0x1f, 0x8b, ..] => "it is gzipped, so unpack it first",
        [b'X', b'I', b'S', b'F', ..] => "it is XISF, so save it as FITS first",
        _ => "it does not begin with SIMPLE",
    }))
}

fn product(lengths: &[u64]) -> u64 {
    lengths.iter().fold(1, |product, &length| product.saturating_mul(length))
}

impl Unit {
    fn read(source: &Source, start: u64) -> Result<Self, FrameError> {
        let (cards, data_start) = Cards::read(source, start)?;
        let axes = cards.axes("NAXIS")?;
        let values = if axes.is_empty() { 0 } else { product(&axes) };
        let value_len = Encoding::of(&cards, "BITPIX")?.len() as u64;
        let data_len = values.saturating_add(cards.count("PCOUNT").unwrap_or(0)).saturating_mul(value_len);
        Ok(Self { cards, data_start, data_len })
    }

    fn is_compressed(&self) -> bool {
        self.cards.is_true("ZIMAGE")
    }

    /// `None` for a table, or a header with no picture of its own.
    fn image_shape(&self) -> Result<Option<Shape>, FrameError> {
        let axes = match self.cards.text("XTENSION") {
            _ if self.is_compressed() => self.cards.axes("ZNAXIS")?,
            None | Some("IMAGE") => self.cards.axes("NAXIS")?,
            Some(_) => return Ok(None),
        };
        match axes.as_slice() {
            [width, height, planes @ ..] if product(&axes) > 0 => {
                Shape::new(*width, *height, product(planes)).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The padding after the data may be missing; some programs leave it off.
    fn check_length(&self, source: &Source) -> Result<(), FrameError> {
        let held = source.len() - self.data_start;
        if held < self.data_len {
            return Err(FrameError::Truncated { claimed: self.data_len, held });
        }
        Ok(())
    }
}
