//! The files that a night leaves behind.

use std::process::Command;

use vision::{Bayer, Caption, Frame, FrameKind, Pointing, Position, Wcs};

use crate::drawing::Canvas;
use crate::files::{file, rice_file};

fn caption() -> Caption {
    Caption {
        kind: FrameKind::Light,
        object: "M81".into(),
        sequence: "Galaxies".into(),
        began: "2027-01-02T03:04:05.678Z".parse().unwrap(),
        exposure_seconds: 120.0,
        filter: Some("L".into()),
        binning: 1,
        gain: Some(100.0),
        offset: None,
        camera: "ASI2600MM".into(),
        telescope: None,
        pixel_size_um: Some(3.76),
        focal_length_mm: None,
        sensor_celsius: None,
        set_point_celsius: None,
        focus_position: None,
        focuser_celsius: None,
        pointing: None,
        latitude_degrees: 31.5,
        longitude_degrees: -99.4,
        elevation_m: 470.0,
        star_count: None,
        hfr: None,
        guiding_rms_arcseconds: None,
        flaw: None,
        wcs: None,
    }
}

fn aimed(ra_degrees: f64, dec_degrees: f64) -> Caption {
    let target = Position { ra_degrees, dec_degrees };
    let pointing =
        Pointing { target, altitude_degrees: 55.0, azimuth_degrees: 10.5, pier_side: Some("west") };
    Caption {
        binning: 2,
        offset: Some(50.0),
        telescope: Some("Esprit 100".into()),
        focal_length_mm: Some(550.0),
        sensor_celsius: Some(-9.8),
        set_point_celsius: Some(-10.0),
        focus_position: Some(7990),
        focuser_celsius: Some(4.5),
        pointing: Some(pointing),
        star_count: Some(812),
        hfr: Some(2.25),
        guiding_rms_arcseconds: Some(0.6),
        flaw: Some("the stars are trailed".into()),
        wcs: Some(Wcs { center: target, degrees_per_pixel: [[-4e-4, 1e-7], [2e-7, 4e-4]] }),
        ..caption()
    }
}

fn small(cards: &[&str]) -> Frame {
    Frame::from_fits(file(8, &[6, 4], cards, [9; 24])).unwrap()
}

fn saved(frame: &Frame, caption: &Caption) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame.write_captioned(caption, &mut bytes).unwrap();
    bytes
}

fn cards(bytes: &[u8]) -> impl Iterator<Item = &str> {
    bytes.chunks(80).map(|card| str::from_utf8(card).unwrap()).take_while(|card| card.trim() != "END")
}

fn value<'a>(bytes: &'a [u8], keyword: &str) -> Option<&'a str> {
    let card = cards(bytes).find(|card| card[..8].trim() == keyword)?;
    Some(card[10..].split(" / ").next()?.trim().trim_matches('\'').trim())
}

fn data(bytes: &[u8]) -> &[u8] {
    &bytes[((cards(bytes).count() + 1) * 80).next_multiple_of(2880)..]
}

/// Each card is `KEYWORD=value`, or a bare keyword that must be absent.
#[track_caller]
fn assert_cards(bytes: &[u8], expected: &str) {
    for card in expected.split(", ") {
        let (keyword, text) =
            card.split_once('=').map_or((card, None), |(keyword, text)| (keyword, Some(text)));
        assert_eq!(value(bytes, keyword), text, "{keyword}");
    }
}

/// Every encoding, mono and colour, filled with bit patterns that 16 bits cannot hold.
fn camera_files() -> Vec<Vec<u8>> {
    let formats: [(i32, &[&str]); 9] = [
        (8, &[]),
        (16, &[]),
        (16, &["BZERO=32768"]),
        (16, &["BZERO=0.5", "BSCALE=0.25"]),
        (16, &["BZERO=32768", "BLANK=-32768"]),
        (32, &["BZERO=2147483648"]),
        (64, &["BZERO=9223372036854775808"]),
        (-32, &[]),
        (-64, &[]),
    ];
    let files = formats.into_iter().flat_map(|(bitpix, cards)| {
        [&[31, 20][..], &[31, 20, 3]].map(|axes| {
            let len = axes.iter().product::<usize>() * bitpix.unsigned_abs() as usize / 8;
            file(bitpix, axes, cards, (0..len).map(|index| (index * index % 251) as u8))
        })
    });
    files.collect()
}

#[test]
fn the_saved_pixels_are_the_cameras_bit_for_bit() {
    for sent in camera_files() {
        let written = saved(&Frame::from_fits(sent.clone()).unwrap(), &caption());
        let (pixels, padding) = data(&written).split_at(data(&sent).len());
        assert!(pixels == data(&sent), "{:?}", cards(&sent).collect::<Vec<_>>());
        assert!(written.len().is_multiple_of(2880) && padding.iter().all(|&byte| byte == 0));
        for (keyword, default) in
            [("BITPIX", None), ("NAXIS3", None), ("BLANK", None), ("BZERO", Some("0")), ("BSCALE", Some("1"))]
        {
            assert_eq!(value(&written, keyword), value(&sent, keyword).or(default), "{keyword}");
        }
    }
}

#[test]
fn bare_and_compressed_pixels_are_saved_exactly() {
    let canvas = Canvas::sky(64, 48);
    let stored: Vec<u8> = canvas.pixels().iter().flat_map(|level| (level ^ 0x8000).to_be_bytes()).collect();
    let bare = Frame::from_pixels(canvas.width, canvas.height, canvas.pixels(), None).unwrap();
    // A negative scale keeps the pixels from being held as they are.
    let mut inverted = rice_file(&canvas);
    let card = inverted.windows(15).position(|card| card == b"BZERO   = 32768").unwrap();
    inverted[card..card + 15].copy_from_slice(b"BSCALE  = -1   ");
    let [packed, inverted] = [rice_file(&canvas), inverted].map(|bytes| Frame::from_fits(bytes).unwrap());
    for (frame, scaling) in [(bare, "BZERO=32768"), (packed, "BZERO=32768"), (inverted, "BZERO=0, BSCALE=-1")]
    {
        let written = saved(&frame, &caption());
        assert!(data(&written).starts_with(&stored));
        assert_cards(&written, scaling);
    }
}

#[test]
fn the_header_has_what_stacking_programs_read() {
    assert_cards(
        &saved(&small(&[]), &aimed(150.0, -0.5)),
        "IMAGETYP=LIGHT, OBJECT=M81, FILTER=L, EXPTIME=120.0, EXPOSURE=120.0, DATE-OBS=2027-01-02T03:04:05.678, \
         XBINNING=2, YBINNING=2, XPIXSZ=7.52, YPIXSZ=7.52, GAIN=100, OFFSET=50, CCD-TEMP=-9.8, SET-TEMP=-10.0, \
         FOCALLEN=550.0, INSTRUME=ASI2600MM, TELESCOP=Esprit 100, RA=150.0, DEC=-0.5, OBJCTRA=10 00 00.00, \
         OBJCTDEC=-00 30 00.00, PIERSIDE=WEST, CENTALT=55.0, CENTAZ=10.5, SITELAT=31.5, SITELONG=-99.4, \
         SITEELEV=470.0, FOCUSPOS=7990, FOCUSTEM=4.5, HFR=2.25, STARS=812, GUIDERMS=0.6, QUALITY=POOR, \
         FLAW=the stars are trailed, CTYPE1=RA---TAN, CRPIX1=3.5, CRPIX2=2.5, CD1_2=1E-7, CD2_1=2E-7",
    );
}

#[test]
fn rounding_carries_instead_of_writing_sixty() {
    let written = saved(&small(&[]), &aimed(359.999_999_9, 29.999_999_9));
    assert_cards(&written, "OBJCTRA=00 00 00.00, OBJCTDEC=+30 00 00.00");
}

#[test]
fn what_is_unknown_or_not_finite_is_left_out() {
    assert_cards(
        &saved(&small(&[]), &caption()),
        "OFFSET, TELESCOP, RA, CTYPE1, QUALITY, FLAW, BAYERPAT, LONGSTRN",
    );
    let absurd = Caption { hfr: Some(f64::NAN), gain: Some(f64::INFINITY), ..aimed(f64::NAN, 10.0) };
    assert_cards(&saved(&small(&[]), &absurd), "HFR, GAIN, RA, DEC, OBJCTRA, CTYPE1, CD1_1, CENTALT=55.0");
}

#[test]
fn the_cameras_facts_are_kept_but_not_its_claims_of_position() {
    let sent = [
        "EGAIN=0.25",
        "READOUTM='High gain'",
        "OFFSET=30",
        "GAIN=1",
        "RDNOISE=nan",
        "RA=10.0",
        "CRVAL1=10.0",
        "PIERSIDE='EAST'",
        "CHECKSUM='0000'",
    ];
    let written = saved(&small(&sent), &caption());
    assert_cards(
        &written,
        "EGAIN=0.25, READOUTM=High gain, OFFSET=30, GAIN=100, RDNOISE, RA, CRVAL1, PIERSIDE, CHECKSUM",
    );
    assert_eq!(cards(&written).filter(|card| card.starts_with("GAIN ")).count(), 1);
}

#[test]
fn a_mosaics_offset_is_applied_once() {
    let frame = small(&["BAYERPAT='RGGB'", "XBAYROFF=1", "ROWORDER='BOTTOM-UP'"]);
    let written = saved(&frame, &caption());
    assert_cards(&written, "BAYERPAT=GRBG, XBAYROFF=0, ROWORDER=BOTTOM-UP");
    assert_eq!(Frame::from_fits(written).unwrap().header().bayer, Some(Bayer::Bggr));
}

#[test]
fn the_exposure_level_is_a_share_of_the_files_full_scale() {
    let quarters: [(i32, &[&str], &[u8]); 6] = [
        (8, &[], &[64]),
        (16, &["BZERO=32768"], &(-16384i16).to_be_bytes()),
        (16, &[], &8192i16.to_be_bytes()),
        (32, &["BZERO=2147483648"], &(-1i32 << 30).to_be_bytes()),
        (-32, &[], &0.25f32.to_be_bytes()),
        (-32, &[], &16384f32.to_be_bytes()),
    ];
    for (bitpix, cards, pixel) in quarters {
        let level =
            Frame::from_fits(file(bitpix, &[40, 30], cards, pixel.repeat(1200))).unwrap().exposure_level();
        assert!((level - 0.25).abs() < 0.002, "{bitpix} {cards:?}: {level}");
    }
    let mut with_stars = vec![16384; 1200];
    with_stars[..200].fill(u16::MAX);
    assert!((Frame::from_pixels(40, 30, with_stars, None).unwrap().exposure_level() - 0.25).abs() < 0.001);
}

const READ_NAME: &str = r#"
import re, sys
from astropy.io import fits
from astropy.wcs import WCS
for path in sys.argv[1:]:
    with fits.open(path) as units:
        units.verify("exception")
        assert units[0].data.size and WCS(units[0].header, naxis=2).has_celestial
        name = re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), units[0].header["OBJECT"])
        print(name.encode().hex())
"#;

#[test]
#[ignore = "needs fitsverify, and PYTHON with astropy"]
fn other_programs_accept_every_format_and_read_back_every_name() {
    let odd = ["Stephan's Quintet", "a' / b", "'", "η Car 星\0", "R&", "end ", r"\u{41}", "1.5", "x\nEND"];
    let long = ["n", "'", "é", "& ", "&", "a b", "' /"].map(|piece| piece.repeat(300));
    let names =
        odd.map(String::from).into_iter().chain(long).chain([67, 68, 69, 134].map(|len| "m".repeat(len)));
    let folder = tempfile::TempDir::new().unwrap();
    let (mut paths, mut expected) = (Vec::new(), Vec::new());
    let cards =
        ["BAYERPAT='RGGB'", "ROWORDER='TOP-DOWN'", "egain=2.5e-1", "READOUTM='It''s low'", "DATASUM='1'"];
    let sent = std::iter::once(file(8, &[6, 4], &cards, [9; 24])).chain(camera_files());
    for (name, sent) in names.zip(sent.cycle()) {
        let path = folder.path().join(format!("{}.fits", paths.len()));
        let caption = Caption { object: name.clone(), flaw: Some(name.clone()), ..aimed(150.0, -0.5) };
        std::fs::write(&path, saved(&Frame::from_fits(sent).unwrap(), &caption)).unwrap();
        let report =
            String::from_utf8(Command::new("fitsverify").arg(&path).output().unwrap().stdout).unwrap();
        assert!(report.contains("found 0 warning(s) and 0 error(s)"), "{report}");
        expected.push(name.bytes().map(|byte| format!("{byte:02x}")).collect::<String>());
        paths.push(path);
    }
    let python = std::env::var("PYTHON").unwrap();
    let output = Command::new(python).args(["-c", READ_NAME]).args(paths).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert_eq!(String::from_utf8(output.stdout).unwrap().lines().collect::<Vec<_>>(), expected);
}
