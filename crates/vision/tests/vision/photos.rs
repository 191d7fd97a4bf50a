use png::{BitDepth, ColorType};
use vision::{PREVIEW_MAX_BYTES, preview_of_photo};

use crate::previews::colour_at;

/// `left` fills the left half, and the rest is black.
fn png(size: (usize, usize), colours: ColorType, depth: BitDepth, left: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.0 as u32, size.1 as u32);
    encoder.set_color(colours);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::Fastest);
    if colours == ColorType::Indexed {
        encoder.set_palette(vec![0, 0, 0, 200, 100, 50]);
    }
    let row = [left.repeat(size.0 / 2), vec![0; left.len() * size.0 / 2]].concat();
    encoder.write_header().unwrap().write_image_data(&row.repeat(size.1)).unwrap();
    bytes
}

fn jpeg(side: u16, progressive: bool) -> Vec<u8> {
    let noise =
        (0..3 * u32::from(side).pow(2)).map(|index| (index.wrapping_mul(index ^ 0x9e37_79b9) >> 13) as u8);
    let mut bytes = Vec::new();
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 90);
    encoder.set_progressive(progressive);
    // What a thumbnail looks like to a search for the end of the picture.
    encoder.add_app_segment(5, b"private \xff\xd8\xff\xda\xff\xd9".to_vec()).unwrap();
    encoder.encode(&noise.collect::<Vec<_>>(), side, side, jpeg_encoder::ColorType::Rgb).unwrap();
    bytes
}

#[test]
fn every_kind_of_png_keeps_its_colours_and_its_shape() {
    for (colours, depth, left, shown) in [
        (ColorType::Rgb, BitDepth::Eight, &[200, 100, 50][..], [200, 100, 50]),
        (ColorType::Rgba, BitDepth::Eight, &[200, 100, 50, 255], [200, 100, 50]),
        (ColorType::Indexed, BitDepth::Eight, &[1], [200, 100, 50]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[120, 7], [120; 3]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[120, 255], [120; 3]),
    ] {
        let preview = preview_of_photo(&png((2048, 64), colours, depth, left)).unwrap();
        assert_eq!((preview.width, preview.height), (1024, 32));
        for (x, expected) in [(200, shown), (800, [0; 3])] {
            let seen = colour_at(&preview, x, 16);
            assert!(
                seen.iter().zip(expected).all(|(seen, expected)| seen.abs_diff(expected) < 4),
                "{seen:?}"
            );
        }
    }
}

#[test]
fn a_noisy_jpeg_comes_out_small_and_without_its_metadata() {
    let preview = preview_of_photo(&[jpeg(1100, false), b"trailer".to_vec()].concat()).unwrap();
    assert_eq!((preview.width, preview.height), (1024, 1024));
    assert!(preview.jpeg.len() < PREVIEW_MAX_BYTES);
    assert!(!preview.jpeg.windows(7).any(|window| window == b"private"));
}

#[test]
fn a_picture_cut_anywhere_is_refused_and_no_flipped_byte_panics() {
    for whole in [jpeg(16, false), jpeg(16, true), png((16, 16), ColorType::Rgb, BitDepth::Eight, &[1, 2, 3])]
    {
        assert_eq!(preview_of_photo(&whole).unwrap().width, 16);
        for place in 0..whole.len() {
            let fault = preview_of_photo(&whole[..place]).unwrap_err().to_string();
            assert!(fault.contains("cut short") || whole[..place].ends_with(b"\xff\xd9"), "{place}: {fault}");
            let mut damaged = whole.clone();
            damaged[place] ^= 0x05;
            assert!(preview_of_photo(&damaged).map_or(true, |preview| preview.width <= 1024));
        }
    }
}

#[test]
fn a_header_that_claims_too_many_pixels_is_refused_before_any_is_decoded() {
    let mut bytes = jpeg(16, false);
    let frame = bytes.windows(2).position(|window| window == b"\xff\xc0").unwrap();
    bytes[frame + 5..frame + 9].fill(0xf0);
    let fault = preview_of_photo(&bytes).unwrap_err().to_string();
    assert_eq!(fault, "its 61680 x 61680 pixels are over the limit of 50 megapixels");
}
