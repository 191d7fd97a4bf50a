//! Anything at all as the body of an Alpaca image: ImageBytes, or JSON after a `j`.
#![no_main]

use drivers::alpaca::{ImageDecoder, ImageFormat};
use nightwarden_fuzz::assert_same_whole_and_split;

/// A small sensor, so that no round is spent on clearing memory.
const MOST_PIXELS: usize = 1 << 16;

libfuzzer_sys::fuzz_target!(|input: &[u8]| if let Some((&first, rest)) = input.split_first() {
    let format = || if first == b'j' { ImageFormat::Json } else { ImageFormat::ImageBytes };
    assert_same_whole_and_split(rest, |body, piece| saved(format(), body, piece));
});

/// The file that the frame would be saved as.
fn saved(format: ImageFormat, body: &[u8], piece: usize) -> Option<Vec<u8>> {
    let mut decoder = ImageDecoder::new(format, MOST_PIXELS);
    body.chunks(piece).try_for_each(|chunk| decoder.feed(chunk)).ok()?;
    let frame = decoder.finish(vision::Readout::default()).ok()?.decode().ok()?;
    let mut file = Vec::new();
    frame.write_fits(&mut file).unwrap();
    Some(file)
}
