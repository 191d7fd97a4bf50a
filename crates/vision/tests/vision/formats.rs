use vision::{Frame, Measurement, measure};

use crate::drawing::{Canvas, NOISE, SKY, assert_finds_the_grid, assert_near};
use crate::files::{camera_file, camera_frame, file, header, rice_file};

const HFR: f64 = 2.5;
const FLUX: f64 = 40_000.0;

fn field() -> Canvas {
    Canvas::field(HFR, FLUX)
}

fn encoded<const N: usize>(
    canvas: &Canvas,
    bitpix: i32,
    cards: &[&str],
    encode: fn(f64) -> [u8; N],
) -> Measurement {
    let data = canvas.levels.iter().flat_map(|&level| encode(level));
    measure(&Frame::from_fits(file(bitpix, &[canvas.width, canvas.height], cards, data)).unwrap())
}

/// `unit` is what one level of the canvas became in the file.
#[track_caller]
fn assert_shows_the_field(measurement: &Measurement, unit: f64) {
    assert_finds_the_grid(measurement, 0.15);
    assert_near(measurement.hfr.unwrap(), HFR, 0.03);
    assert_near(measurement.background, SKY * unit, 0.01);
    assert_near(measurement.noise, NOISE * unit, 0.1);
    assert_near(measurement.stars[6].flux, FLUX * unit, 0.03);
    assert!(measurement.stars.iter().all(|star| !star.saturated));
}

#[test]
fn a_file_measures_the_same_from_disk_mapped_in_memory_or_compressed() {
    let (field, folder) = (field(), tempfile::tempdir().unwrap());
    let expected = field.measure();
    assert_shows_the_field(&expected, 1.0);
    for bytes in [camera_file(&[&field], &[]), rice_file(&field)] {
        let path = folder.path().join("frame.fits");
        std::fs::write(&path, &bytes).unwrap();
        for frame in [Frame::open(&path), Frame::map(&path), Frame::from_fits(bytes)] {
            assert_eq!(measure(&frame.unwrap()), expected);
        }
    }
}

#[test]
fn integers_of_every_width_are_read_in_the_units_of_the_file() {
    let field = field();
    assert_shows_the_field(&encoded(&field, 8, &[], |level| [(level / 10.0).round() as u8]), 0.1);
    assert_shows_the_field(&encoded(&field, 16, &[], |level| (level as i16).to_be_bytes()), 1.0);
    let scaled = ["BSCALE=0.25", "BZERO=2000.0"];
    assert_shows_the_field(
        &encoded(&field, 16, &scaled, |l| (((l - 2000.0) * 4.0) as i16).to_be_bytes()),
        1.0,
    );
    let unsigned = |level: f64| ((level * 1e5) as u32 ^ 1 << 31).to_be_bytes();
    assert_shows_the_field(&encoded(&field, 32, &["BZERO=2147483648"], unsigned), 1e5);
    assert_shows_the_field(&encoded(&field, 64, &[], |level| ((level * 1e9) as i64).to_be_bytes()), 1e9);
}

#[test]
fn floats_are_read_at_any_scale() {
    let field = field();
    assert_shows_the_field(&encoded(&field, -32, &[], |level| (level as f32).to_be_bytes()), 1.0);
    assert_shows_the_field(&encoded(&field, -32, &[], |l| (l as f32 / 65535.0).to_be_bytes()), 1.0 / 65535.0);
    assert_shows_the_field(&encoded(&field, -64, &[], |level| (level * 1e-19).to_be_bytes()), 1e-19);
}

#[test]
fn missing_infinite_and_wild_floats_do_not_drown_the_stars() {
    let mut field = field().paint(|x, _, level| if x < 30 { f64::NAN } else { level });
    field.levels[5000..5004].copy_from_slice(&[f64::INFINITY, f64::NEG_INFINITY, 1e30, -1e30]);
    assert_shows_the_field(&encoded(&field, -32, &[], |level| (level as f32).to_be_bytes()), 1.0);
}

#[test]
fn blank_integers_count_as_sky() {
    let field =
        field().star((320.0, 20.0), HFR, FLUX).paint(|_, y, level| if y < 40 { 32767.0 } else { level });
    assert_shows_the_field(&encoded(&field, 16, &["BLANK=32767"], |level| (level as i16).to_be_bytes()), 1.0);
}

#[test]
fn three_planes_are_measured_on_their_mean() {
    let planes = [0.5, 1.0, 1.5].map(|gain| field().mosaic([gain; 4]));
    let frame = camera_frame(&planes.each_ref(), &["BAYERPAT='RGGB'"]);
    assert_eq!(frame.bayer(), None);
    assert_shows_the_field(&measure(&frame), 1.0);
}

#[test]
fn an_image_in_an_extension_takes_its_facts_from_both_headers() {
    let layout = ["XTENSION='IMAGE'", "BITPIX=8", "NAXIS=2", "NAXIS1=3", "NAXIS2=2", "PCOUNT=0", "EXPTIME=4"];
    let frame =
        Frame::from_fits([file(8, &[], &["FILTER='Ha'"], []), header(&layout), vec![9; 6]].concat()).unwrap();
    assert_eq!((frame.width(), frame.height()), (3, 2));
    assert_eq!((frame.header().filter.as_deref(), frame.header().exposure_seconds), (Some("Ha"), Some(4.0)));
}

#[test]
fn a_written_frame_keeps_its_pixels_planes_mosaic_and_row_order() {
    let (mosaic, colours) = (field(), [0.5, 1.0, 1.5].map(|gain| field().mosaic([gain; 4])));
    for (planes, cards) in [
        (vec![&mosaic], vec![]),
        (vec![&mosaic], vec!["BAYERPAT='GRBG'", "ROWORDER='BOTTOM-UP'"]),
        (vec![&mosaic], vec!["BAYERPAT='RGGB'", "XBAYROFF=1", "ROWORDER='TOP-DOWN'"]),
        (colours.iter().collect(), vec![]),
    ] {
        let (frame, mut written) = (camera_frame(&planes, &cards), Vec::new());
        frame.write_fits(&mut written).unwrap();
        assert_eq!(written.len() % 2880, 0);
        let levels = written[2880..].as_chunks().0.iter().map(|&bytes| u16::from_be_bytes(bytes) ^ 0x8000);
        let mut pairs = levels.zip(planes.iter().flat_map(|plane| plane.pixels()));
        assert!(pairs.all(|(level, drawn)| level.abs_diff(drawn) <= u16::from(planes.len() == 3)));
        let read = Frame::from_fits(written).unwrap();
        assert_eq!((read.header(), measure(&read)), (frame.header(), measure(&frame)));
    }
}
