use vision::{Bayer, Frame, PREVIEW_MAX_BYTES, Preview, measure_and_preview, preview};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;

use crate::drawing::{Canvas, Dice};
use crate::files::camera_frame;

/// The colour at a place, as a decoder sees it.
pub fn colour_at(preview: &Preview, x: usize, y: usize) -> [u8; 3] {
    let decoded = JpegDecoder::new(ZCursor::new(&preview.jpeg)).decode().unwrap();
    let channels = decoded.len() / (preview.width * preview.height);
    [0, 1, 2].map(|channel| decoded[(y * preview.width + x) * channels + channel % channels])
}

fn glow() -> Canvas {
    Canvas::sky(200, 160).star((50.0, 40.0), 12.0, 2e6)
}

#[test]
fn the_first_row_is_at_the_top_only_when_the_file_says_so() {
    for (cards, y) in [(&["ROWORDER='TOP-DOWN'"][..], 40), (&["ROWORDER='BOTTOM-UP'"], 119), (&[], 119)] {
        let preview = preview(&camera_frame(&[&glow()], cards)).unwrap();
        assert!(colour_at(&preview, 50, y)[0] > 200);
        assert!((15..90).contains(&colour_at(&preview, 50, 159 - y)[0]), "the sky is dark but not black");
    }
}

#[test]
fn red_light_is_shown_red_under_every_pattern_and_in_three_planes() {
    let (glow, sky) = (glow(), Canvas::sky(200, 160));
    let mosaic = |(red_site, pattern)| {
        let red_only =
            |x, y, level| if y % 2 * 2 + x % 2 == red_site { glow.levels[y * 200 + x] } else { level };
        Frame::from_pixels(200, 160, sky.clone().paint(red_only).pixels(), Some(pattern)).unwrap()
    };
    let mosaics = [Bayer::Rggb, Bayer::Grbg, Bayer::Gbrg, Bayer::Bggr].into_iter().enumerate().map(mosaic);
    for frame in mosaics.chain([camera_frame(&[&glow, &sky, &sky], &["ROWORDER='TOP-DOWN'"])]) {
        let [red, green, blue] = colour_at(&preview(&frame).unwrap(), 50, 40);
        assert!(red > 200 && green < 110 && blue < 110, "{red} {green} {blue} in {frame:?}");
    }
}

#[test]
fn a_large_frame_is_shrunk_alike_with_and_without_measuring_and_loses_its_hot_pixels() {
    let hot = |x, y, level| if (x, y) == (4002, 202) { 65535.0 } else { level };
    let frame = Canvas::sky(5120, 400).star((1002.0, 102.0), 10.0, 2e6).paint(hot).frame();
    for preview in [preview(&frame).unwrap(), measure_and_preview(&frame).1.unwrap()] {
        assert_eq!((preview.width, preview.height), (1024, 80));
        assert!(colour_at(&preview, 200, 20)[0] > 200);
        assert!(colour_at(&preview, 800, 40)[0] < 110);
    }
}

#[test]
fn even_pure_noise_fits_the_size_limit() {
    let mut dice = Dice(3);
    let mut noise = || Canvas::even(1024, 1024, 0.0).paint(|_, _, _| dice.uniform() * 65535.0);
    let planes = [noise(), noise(), noise()];
    for frame in [planes[0].frame(), camera_frame(&planes.each_ref(), &[])] {
        assert!(preview(&frame).unwrap().jpeg.len() < PREVIEW_MAX_BYTES);
    }
}
