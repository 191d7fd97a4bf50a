//! A small, stretched JPEG of a frame.

mod photo;
mod shrink;
mod stretch;

use jpeg_encoder::{ColorType, Encoder};
pub use photo::{PhotoError, preview_of_photo};
use shrink::{Size, shrink};
use stretch::Stretch;

use crate::buffer::{Buffer, Plane};
use crate::despike::Despiked;
use crate::stars::Peaks;
use crate::{Bayer, Frame, Measurement, RowOrder};

/// The long side of a preview in pixels. Smaller frames keep their size.
pub const PREVIEW_SIDE: usize = 1024;
/// Every preview is smaller than this.
pub const PREVIEW_MAX_BYTES: usize = 200_000;
const CLOSE_UP_SIDE: usize = 6400;
/// Tried in turn. At the last, even pure noise takes a fraction of the limit.
const QUALITIES: [u8; 6] = [75, 55, 35, 20, 10, 1];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preview {
    pub jpeg: Vec<u8>,
    pub width: usize,
    pub height: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("the preview could not be encoded")]
pub struct PreviewError(#[from] jpeg_encoder::EncodingError);

/// The frame the right way up, without its hot pixels, in colour if it has any.
pub fn preview(frame: &Frame) -> Result<Preview, PreviewError> {
    draw(frame, None, PREVIEW_SIDE)
}

/// As [`preview`], with as many of the frame's pixels as a phone can hold, and no limit in bytes.
pub fn close_up(frame: &Frame) -> Result<Preview, PreviewError> {
    draw(frame, None, CLOSE_UP_SIDE)
}

/// Faster than [`measure`](crate::measure) and then [`preview`]: a large mono frame is drawn from the
/// binned copy that detection leaves, and one core encodes while the others measure.
pub fn measure_and_preview(frame: &Frame) -> (Measurement, Result<Preview, PreviewError>) {
    let peaks = Peaks::of(frame);
    let (preview, measurement) = rayon::join(
        || draw(frame, peaks.binned(PREVIEW_SIDE), PREVIEW_SIDE),
        || Measurement::from_peaks(frame, &peaks),
    );
    (measurement, preview)
}

fn draw(frame: &Frame, binned: Option<Plane<'_, f32>>, side: usize) -> Result<Preview, PreviewError> {
    let size = fitted(Size { width: frame.width(), height: frame.height() }, side);
    let from_plane = |plane| {
        let rows = Despiked::new(plane, &frame.sky);
        let [channel] = shrink(size_of(plane), size, |y, row| rows.row(y, row));
        channel
    };
    let channels = match (frame.bayer(), frame.red_and_blue(), binned) {
        (Some(pattern), ..) => from_mosaic(frame, pattern, size),
        (_, Some([red, blue]), _) => {
            let [red, mut green, blue] = [red, frame.brightness(), blue].map(from_plane);
            for ((mean, &red), &blue) in green.iter_mut().zip(&*red).zip(&*blue) {
                *mean = (3.0 * f32::from(*mean) - f32::from(red) - f32::from(blue)) as u16;
            }
            vec![red, green, blue]
        }
        (.., Some(plane)) => {
            shrink::<_, 1>(size_of(plane), size, |y, row| row.copy_from_slice(plane.row(y))).into()
        }
        _ => vec![from_plane(frame.brightness())],
    };
    let top_down = frame.header().row_order == Some(RowOrder::TopDown);
    encode(
        &shades(&channels, size, top_down),
        size,
        if side > PREVIEW_SIDE { usize::MAX } else { PREVIEW_MAX_BYTES },
    )
}

fn fitted(Size { width, height }: Size, longest: usize) -> Size {
    let long_side = width.max(height);
    let fit = |side: usize| ((side * long_side.min(longest) + long_side / 2) / long_side).max(1);
    Size { width: fit(width), height: fit(height) }
}

fn size_of<T>(plane: Plane<'_, T>) -> Size {
    Size { width: plane.width, height: plane.height }
}

/// Shrinks each place in the 2 x 2 cell by itself, which needs no interpolation between colours.
fn from_mosaic(frame: &Frame, pattern: Bayer, size: Size) -> Vec<Buffer<u16>> {
    let rows = Despiked::by_colour(frame.brightness(), &frame.sky);
    let half = Size { width: frame.width(), height: frame.height() / 2 };
    let sites_of_row = |site: usize| {
        let [even, odd] = shrink(half, size, |y, row| rows.row(2 * y + site / 2, row));
        if site.is_multiple_of(2) { (even, odd) } else { (odd, even) }
    };
    let (red, mut green) = sites_of_row(pattern.red_site());
    let (blue, other_green) = sites_of_row(3 - pattern.red_site());
    green.iter_mut().zip(&*other_green).for_each(|(green, &other)| *green = green.midpoint(other));
    vec![red, green, blue]
}

/// Interleaved, with the top row first.
fn shades(channels: &[Buffer<u16>], size: Size, top_down: bool) -> Buffer<u8> {
    let mut shades = Buffer::zeroed(channels.len() * size.width * size.height);
    for (index, channel) in channels.iter().enumerate() {
        let stretch = Stretch::of(channel);
        let mut rows: Vec<&[u16]> = channel.chunks(size.width).collect();
        if !top_down {
            rows.reverse();
        }
        for (into, row) in shades.chunks_mut(channels.len() * size.width).zip(rows) {
            for (shade, &level) in into.iter_mut().skip(index).step_by(channels.len()).zip(row) {
                *shade = stretch.shade(level);
            }
        }
    }
    shades
}

fn encode(shades: &[u8], Size { width, height }: Size, most_bytes: usize) -> Result<Preview, PreviewError> {
    let colours = if shades.len() == width * height { ColorType::Luma } else { ColorType::Rgb };
    let mut jpeg = Vec::with_capacity(PREVIEW_MAX_BYTES);
    for quality in QUALITIES {
        jpeg.clear();
        Encoder::new(&mut jpeg, quality).encode(shades, width as u16, height as u16, colours)?;
        if jpeg.len() < most_bytes {
            break;
        }
    }
    Ok(Preview { jpeg, width, height })
}
