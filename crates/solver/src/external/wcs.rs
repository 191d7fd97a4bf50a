//! Reads the world coordinate system that a solver wrote.

use catalog::direction;

use crate::Point;
use crate::field::Extent;
use crate::plate::Plate;
use crate::tangent::TangentPlane;

const CARD_BYTES: usize = 80;

/// The linear part of a tangent projection. Both programs put its reference pixel at the frame's centre,
/// where their distortion terms vanish.
pub(super) fn plate(header: &[u8], extent: Extent) -> Option<Plate> {
    let pair = |first, second| Some(Point::new(number(header, first)?, number(header, second)?));
    let reference = pair("CRVAL1", "CRVAL2").filter(|place| place.im.abs() <= 90.0)?;
    let pixel = pair("CRPIX1", "CRPIX2")?;
    let radians_per_side = extent.pixels_per_side.to_radians();
    let along_x = pair("CD1_1", "CD2_1")? * radians_per_side;
    let along_y = pair("CD1_2", "CD2_2")? * radians_per_side;

    // FITS counts pixels from one.
    let origin = extent.point(pixel.re - 1.0, pixel.im - 1.0);
    Some(Plate::linear(
        TangentPlane::at(direction(reference.re, reference.im)),
        -(along_x * origin.re + along_y * origin.im),
        (along_x - Point::I * along_y) / 2.0,
        (along_x + Point::I * along_y) / 2.0,
    ))
}

/// Cards are 80 bytes long, or end with a line break in ASTAP's text form.
fn number(header: &[u8], keyword: &str) -> Option<f64> {
    let mut cards = header.split(|byte| *byte == b'\n').flat_map(|line| line.chunks(CARD_BYTES));
    cards.find_map(|card| {
        let card = String::from_utf8_lossy(card);
        let value = card.strip_prefix(keyword)?.trim_start().strip_prefix('=')?.split('/').next()?;
        value.trim().parse().ok().filter(|number: &f64| number.is_finite())
    })
}
