//! Writes a frame in the plainest form, which every other program reads.

use std::io::{self, Write};

use super::BLOCK;
use crate::pixel::Pixel;
use crate::{Frame, RowOrder};

pub(crate) fn write(frame: &Frame, mut out: impl Write) -> io::Result<()> {
    out.write_all(header(frame).as_bytes())?;
    let brightness = frame.brightness().values;
    let mut written = 0;
    let mut write_plane = |plane: &[Pixel]| {
        written += size_of_val(plane);
        out.write_all(bytemuck::cast_slice(plane))
    };
    match frame.red_and_blue() {
        None => write_plane(brightness)?,
        Some([red, blue]) => {
            write_plane(red.values)?;
            write_plane(&green(red.values, brightness, blue.values))?;
            write_plane(blue.values)?;
        }
    }
    out.write_all(&vec![0; written.next_multiple_of(BLOCK as usize) - written])?;
    out.flush()
}

fn green(red: &[Pixel], mean: &[Pixel], blue: &[Pixel]) -> Vec<Pixel> {
    let level = |pixel: &Pixel| i32::from(pixel.level());
    let levels =
        red.iter().zip(mean).zip(blue).map(|((red, mean), blue)| 3 * level(mean) - level(red) - level(blue));
    levels.map(|level| Pixel::new(level.clamp(0, u16::MAX.into()) as u16)).collect()
}

fn header(frame: &Frame) -> String {
    let number = |keyword: &str, value: usize| format!("{keyword:8}= {value:>20}");
    let text = |keyword: &str, value: &str| format!("{keyword:8}= '{value:8}'");
    let is_colour = frame.red_and_blue().is_some();
    let mut cards = vec![
        format!("SIMPLE  = {:>20}", "T"),
        number("BITPIX", 16),
        number("NAXIS", if is_colour { 3 } else { 2 }),
        number("NAXIS1", frame.width()),
        number("NAXIS2", frame.height()),
    ];
    cards.extend(is_colour.then(|| number("NAXIS3", 3)));
    cards.extend([number("BZERO", 32768), number("BSCALE", 1)]);
    let row_order = frame.header().row_order;
    cards.extend(row_order.map(|order| match order {
        RowOrder::TopDown => text("ROWORDER", "TOP-DOWN"),
        RowOrder::BottomUp => text("ROWORDER", "BOTTOM-UP"),
    }));
    let top_row = RowOrder::top_row(row_order, frame.height());
    cards.extend(frame.header().bayer.map(|pattern| text("BAYERPAT", pattern.shifted(0, top_row).name())));
    cards.push("END".into());
    let cards: String = cards.iter().map(|card| format!("{card:80}")).collect();
    format!("{cards:0$}", BLOCK as usize)
}
