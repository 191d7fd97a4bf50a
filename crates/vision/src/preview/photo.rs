//! A preview of a picture that some other program has stretched already.

use std::io::Cursor;

use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::shrink::{Size, shrink};
use super::{PREVIEW_MAX_BYTES, PREVIEW_SIDE, Preview, PreviewError, encode, fitted};

const MOST_PIXELS: usize = 50_000_000;
const JPEG_START: &[u8] = b"\xff\xd8";
const JPEG_END: &[u8] = b"\xff\xd9";
const PNG_START: &[u8] = b"\x89PNG\r\n\x1a\n";
const PNG_END: &[u8] = b"IEND\xae\x42\x60\x82";

/// Each message is a clause about "it", and quotes none of the bytes.
#[derive(Debug, thiserror::Error)]
pub enum PhotoError {
    #[error("it is not a JPEG or PNG picture")]
    OtherFormat,
    #[error("it is cut short, as when it is still being written")]
    CutShort,
    #[error("it is damaged")]
    Damaged,
    #[error("its {0} x {1} pixels are over the limit of {most} megapixels", most = MOST_PIXELS / 1_000_000)]
    TooLarge(usize, usize),
    #[error(transparent)]
    Encoding(#[from] PreviewError),
}

/// Eight bits a sample: grey or RGB, either of them with or without alpha.
struct Photo {
    samples: Vec<u8>,
    size: Size,
    channels: usize,
}

/// Takes a JPEG or a PNG. It is always encoded afresh, which leaves its metadata behind.
pub fn preview_of_photo(bytes: &[u8]) -> Result<Preview, PhotoError> {
    let photo = match bytes {
        _ if bytes.starts_with(JPEG_START) => from_jpeg(bytes)?,
        _ if bytes.starts_with(PNG_START) => from_png(bytes)?,
        _ if JPEG_START.starts_with(bytes) || PNG_START.starts_with(bytes) => {
            return Err(PhotoError::CutShort);
        }
        _ => return Err(PhotoError::OtherFormat),
    };
    let size = fitted(photo.size, PREVIEW_SIDE);
    let shades = match photo.channels {
        1 => photo.shades::<1>(size, 1),
        2 => photo.shades::<2>(size, 1),
        3 => photo.shades::<3>(size, 3),
        _ => photo.shades::<4>(size, 3),
    };
    Ok(encode(&shades, size, PREVIEW_MAX_BYTES)?)
}

impl Photo {
    /// The first `colours` of its `N` channels, interleaved.
    fn shades<const N: usize>(&self, size: Size, colours: usize) -> Vec<u8> {
        let from = Size { width: N * self.size.width, ..self.size };
        let planes = shrink::<u8, N>(from, size, |y, row| {
            self.samples
                .chunks_exact(from.width)
                .nth(y)
                .into_iter()
                .for_each(|each| row.copy_from_slice(each));
        });
        let mut shades = vec![0; colours * size.width * size.height];
        for (index, plane) in planes.iter().take(colours).enumerate() {
            for (shade, &level) in shades.iter_mut().skip(index).step_by(colours).zip(&**plane) {
                *shade = level.min(255) as u8;
            }
        }
        shades
    }
}

fn bounded(width: usize, height: usize) -> Result<Size, PhotoError> {
    match width.saturating_mul(height) {
        0 => Err(PhotoError::Damaged),
        1..=MOST_PIXELS => Ok(Size { width, height }),
        _ => Err(PhotoError::TooLarge(width, height)),
    }
}

fn holds(bytes: &[u8], marker: &[u8]) -> bool {
    bytes.windows(marker.len()).rev().any(|window| window == marker)
}

fn from_jpeg(bytes: &[u8]) -> Result<Photo, PhotoError> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(u16::MAX.into())
        .set_max_height(u16::MAX.into())
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut cursor = Cursor::new(bytes);
    let mut headers = JpegDecoder::new_with_options(&mut cursor, options);
    let unreadable = if bytes.ends_with(JPEG_END) { PhotoError::Damaged } else { PhotoError::CutShort };
    let (width, height) = headers.decode_headers().ok().and(headers.dimensions()).ok_or(unreadable)?;
    let size = bounded(width, height)?;
    // The decoder would fill a missing end with grey. A thumbnail in the headers has an end of its own.
    if !holds(bytes.get(cursor.position() as usize..).unwrap_or_default(), JPEG_END) {
        return Err(PhotoError::CutShort);
    }
    let decoded = JpegDecoder::new_with_options(Cursor::new(bytes), options).decode();
    let samples = decoded.map_err(|_| PhotoError::Damaged)?;
    Ok(Photo { channels: samples.len() / (width * height), samples, size })
}

fn from_png(bytes: &[u8]) -> Result<Photo, PhotoError> {
    if !holds(bytes, PNG_END) {
        return Err(PhotoError::CutShort);
    }
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(|_| PhotoError::Damaged)?;
    let size = bounded(header.width as usize, header.height as usize)?;
    let mut reader = decoder.read_info().map_err(|_| PhotoError::Damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or(PhotoError::Damaged)?];
    let frame = reader.next_frame(&mut samples).map_err(|_| PhotoError::Damaged)?;
    Ok(Photo { samples, size, channels: frame.color_type.samples() })
}
