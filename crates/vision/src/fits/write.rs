//! Writes a frame as one uncompressed image, which every other program reads.

use std::io::{self, Write};

use super::card_writer::CardWriter;
use super::pixels::Scaling;
use super::{BLOCK, captions};
use crate::pixel::Pixel;
use crate::{Caption, Frame, RowOrder};

pub(crate) fn write(frame: &Frame, out: impl Write) -> io::Result<()> {
    write_held(frame, layout(frame, Scaling::default()), out)
}

pub(crate) fn write_captioned(frame: &Frame, caption: &Caption, out: impl Write) -> io::Result<()> {
    let original = &frame.original;
    let header = |scaling| {
        let mut cards = layout(frame, scaling);
        captions::write(&mut cards, caption, frame);
        // Last, so that they only fill the caption's gaps.
        original.cards.write(&mut cards);
        cards
    };
    match original.data() {
        Some(data) => write_unit(header(original.scaling), &[data], out),
        None => write_held(frame, header(Scaling::of_held(frame.units)), out),
    }
}

fn write_held(frame: &Frame, cards: CardWriter, out: impl Write) -> io::Result<()> {
    let brightness = frame.brightness().values;
    match frame.red_and_blue() {
        None => write_unit(cards, &[bytemuck::cast_slice(brightness)], out),
        Some([red, blue]) => {
            let green = green(red.values, brightness, blue.values);
            write_unit(cards, &[red.values, &green, blue.values].map(bytemuck::cast_slice), out)
        }
    }
}

fn write_unit(cards: CardWriter, data: &[&[u8]], mut out: impl Write) -> io::Result<()> {
    out.write_all(&cards.finish())?;
    data.iter().try_for_each(|part| out.write_all(part))?;
    let written: usize = data.iter().map(|part| part.len()).sum();
    out.write_all(&vec![0; written.next_multiple_of(BLOCK as usize) - written])?;
    out.flush()
}

fn green(red: &[Pixel], mean: &[Pixel], blue: &[Pixel]) -> Vec<Pixel> {
    let level = |pixel: &Pixel| i32::from(pixel.level());
    let levels =
        red.iter().zip(mean).zip(blue).map(|((red, mean), blue)| 3 * level(mean) - level(red) - level(blue));
    levels.map(|level| Pixel::new(level.clamp(0, u16::MAX.into()) as u16)).collect()
}

/// The cards without which the pixels cannot be read.
fn layout(frame: &Frame, scaling: Scaling) -> CardWriter {
    let mut cards = CardWriter::default();
    let is_colour = frame.red_and_blue().is_some();
    cards.plain("SIMPLE", Some('T'), "");
    cards.plain("BITPIX", Some(scaling.encoding.bitpix()), "");
    cards.plain("NAXIS", Some(if is_colour { 3 } else { 2 }), "");
    cards.plain("NAXIS1", Some(frame.width()), "");
    cards.plain("NAXIS2", Some(frame.height()), "");
    cards.plain("NAXIS3", is_colour.then_some(3), "");
    cards.number("BZERO", scaling.zero, "");
    cards.number("BSCALE", scaling.scale, "");
    cards.number("BLANK", scaling.blank.filter(|blank| blank.fract() == 0.0), "");
    let row_order = frame.header().row_order;
    let order_name = row_order.map(|order| match order {
        RowOrder::TopDown => "TOP-DOWN",
        RowOrder::BottomUp => "BOTTOM-UP",
    });
    cards.text("ROWORDER", order_name, "");
    if let Some(pattern) = frame.header().bayer {
        cards.text("BAYERPAT", pattern.shifted(0, RowOrder::top_row(row_order, frame.height())).name(), "");
        // The camera's offsets are in the pattern already, which also suits programs that ignore them.
        cards.plain("XBAYROFF", Some(0), "");
        cards.plain("YBAYROFF", Some(0), "");
    }
    cards
}
