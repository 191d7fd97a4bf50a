use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vision::{Bayer, Frame, PREVIEW_MAX_BYTES, measure_and_preview};

use crate::drawing::{Canvas, Dice};
use crate::files::{camera_file, file, rice_file};

fn error_of(bytes: Vec<u8>) -> String {
    Frame::from_fits(bytes).unwrap_err().to_string()
}

fn small_field() -> Canvas {
    Canvas::sky(48, 40).star((20.0, 20.0), 2.0, 30_000.0)
}

#[test]
fn a_truncated_file_says_how_much_is_missing() {
    let whole = camera_file(&[&small_field()], &[]);
    assert!(
        error_of(whole[..3880].to_vec()).contains("claims 3840 bytes of pixels, but the file holds 1000")
    );
    assert!(error_of(whole[..500].to_vec()).contains("ends inside a header"));
    assert!(error_of(rice_file(&small_field())[..6000].to_vec()).contains("truncated"));
}

#[test]
fn a_header_is_not_believed_about_its_size() {
    assert!(error_of(file(16, &[20_000, 15_000], &[], [0; 100])).contains("claims 600000000 bytes"));
    assert!(error_of(file(16, &[20_001, 20_000], &[], [])).contains("over the limit of 400 megapixels"));
    assert!(error_of(file(-64, &[1 << 40, 1 << 40], &[], [])).contains("over the limit"));
    let mut tiled = rice_file(&small_field());
    let height = tiled.windows(12).position(|card| card == b"ZNAXIS2 = 40").unwrap();
    tiled[height + 12] = b'0';
    assert!(error_of(tiled).contains("claims 400 tiles, but the file holds 40"));
}

#[test]
fn a_tile_that_breaks_the_decoder_is_an_error() {
    // One tile only: with more, another's ordinary error can win the race against this one's panic.
    let mut tiled = rice_file(&Canvas::sky(200, 1));
    for (card, damaged) in [(&b"'1PB'"[..], &b"'1QB'"[..]), (b"'RICE_1'", b"'GZIP_1'")] {
        let at = tiled.windows(card.len()).position(|bytes| bytes == card).unwrap();
        tiled[at..][..card.len()].copy_from_slice(damaged);
    }
    // A length so large that the tile's end wraps round to inside the file.
    tiled[5760..][..16].copy_from_slice(&[[0xff; 8], [0; 8]].concat());
    assert!(error_of(tiled).contains("a tile is damaged"));
}

#[test]
fn the_decoders_panic_is_not_printed() {
    let only_that_test = ["a_tile_that_breaks_the_decoder_is_an_error", "--nocapture"];
    let run = Command::new(std::env::current_exe().unwrap()).args(only_that_test).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("1 passed"), "{run:?}");
    assert_eq!(String::from_utf8_lossy(&run.stderr), "");
}

#[test]
fn what_is_not_a_frame_is_named() {
    assert!(error_of(Vec::new()).contains("empty"));
    assert!(error_of(b"\x1f\x8b\x08".to_vec()).contains("gzipped"));
    assert!(error_of(vec![b'x'; 9000]).contains("not a FITS file"));
    assert!(error_of(file(12, &[2, 2], &[], [0; 8])).contains("BITPIX"));
    assert!(error_of(file(8, &[2, 2, 5], &[], [0; 20])).contains("5 planes"));
    assert!(error_of(file(8, &[0, 7], &[], [])).contains("no image"));
    assert!(Frame::from_pixels(3, 3, vec![0; 8], None).unwrap_err().to_string().contains("do not fill"));
}

#[test]
fn constant_frames_have_no_stars_and_no_hfr() {
    for value in [0.0, 1.0, 65535.0, -3e38, f32::NAN, f32::INFINITY] {
        let frame = Frame::from_fits(file(-32, &[90, 70], &[], value.to_be_bytes().repeat(6300))).unwrap();
        let (measurement, preview) = measure_and_preview(&frame);
        assert_eq!((measurement.stars.len(), measurement.hfr, measurement.noise), (0, None, 0.0));
        assert_eq!(preview.unwrap().width, 90);
    }
}

fn assert_gives_sane_results(frame: &Frame) {
    let (measurement, preview) = measure_and_preview(frame);
    assert!(preview.unwrap().jpeg.len() < PREVIEW_MAX_BYTES);
    assert!(measurement.hfr.is_none_or(|hfr| hfr > 0.0));
    for star in measurement.stars {
        assert!((-1.0..frame.width() as f64).contains(&star.x), "{star:?}");
        assert!((-1.0..frame.height() as f64).contains(&star.y), "{star:?}");
        assert!(star.hfr > 0.0 && (0.0..=1.0).contains(&star.eccentricity), "{star:?}");
    }
}

fn side() -> impl Strategy<Value = usize> {
    prop_oneof![3 => 1..10usize, 4 => 10..300usize]
}

const VALUES: [&str; 14] = [
    "0",
    "1",
    "-1",
    "3",
    "8",
    "-32",
    "64",
    "47",
    "1E300",
    "1E-300",
    "9223372036854775807",
    "T",
    "'GZIP_1'",
    "",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn frames_of_any_size_and_content_give_sane_results(width in side(), height in side(), seed: u64, colour: bool) {
        let mut dice = Dice(seed);
        let mut canvas = Canvas::sky(width, height).hot_pixels(3);
        for _ in 0..4 {
            let at = (dice.uniform() * width as f64, dice.uniform() * height as f64);
            canvas = canvas.star(at, 0.3 + 9.0 * dice.uniform().powi(2), 10f64.powf(3.0 + 5.0 * dice.uniform()));
        }
        let bayer = colour.then_some(Bayer::Gbrg);
        assert_gives_sane_results(&Frame::from_pixels(width, height, canvas.pixels(), bayer).unwrap());
    }

    #[test]
    fn any_bytes_can_be_pixels(
        bitpix in prop::sample::select(vec![8, 16, 32, 64, -32, -64]),
        (width, height, colour) in (1..40usize, 1..40usize, any::<bool>()),
        seed: u64,
    ) {
        let mut dice = Dice(seed);
        let data = (0..width * height * 24).map(|_| (dice.uniform() * 256.0) as u8);
        let bytes = file(bitpix, &[width, height, if colour { 3 } else { 1 }], &[], data);
        assert_gives_sane_results(&Frame::from_fits(bytes).unwrap());
    }

    #[test]
    fn a_mutated_file_gives_sane_results_or_an_error(
        compressed: bool,
        cards in prop::collection::vec((0..23usize, prop::sample::select(&VALUES[..])), 0..3),
        flips in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..6),
    ) {
        let facts = ["BSCALE=1", "XBINNING=1", "XPIXSZ=4", "FOCALLEN=9", "RA=1", "DEC=1", "BAYERPAT='RGGB'", "YBAYROFF=0"];
        let mut bytes = if compressed { rice_file(&small_field()) } else { camera_file(&[&small_field()], &facts) };
        for (card, value) in cards {
            bytes[usize::from(compressed) * 2880 + card * 80 + 10..][..70].copy_from_slice(format!("{value:70}").as_bytes());
        }
        for (index, byte) in flips {
            *index.get_mut(&mut bytes) = byte;
        }
        if let Ok(frame) = Frame::from_fits(bytes) {
            assert_gives_sane_results(&frame);
        }
    }
}
