use vision::{Bayer, Frame, FrameKind, Header};

use crate::drawing::{Canvas, assert_near};
use crate::files::{camera_file, camera_frame};

fn read(cards: &[&str]) -> Header {
    camera_frame(&[&Canvas::even(4, 4, 0.0)], cards).header().clone()
}

#[track_caller]
fn assert_points_at(cards: &[&str], ra_degrees: f64, dec_degrees: f64) {
    let position = read(cards).position.unwrap();
    let error = (position.ra_degrees - ra_degrees).hypot(position.dec_degrees - dec_degrees);
    assert!(error < 0.002, "{position:?} from {cards:?}");
}

#[test]
fn a_position_is_read_in_every_dialect_and_keeps_the_sign_of_minus_zero() {
    assert_points_at(&["RA=202.5", "DEC=-0.5"], 202.5, -0.5);
    assert_points_at(&["RA='13:30:00'", "DEC='-00:30:00'"], 202.5, -0.5);
    assert_points_at(&["RA=''", "OBJCTRA='13 30 00.0'", "OBJCTDEC='-00 30 00'"], 202.5, -0.5);
    assert_points_at(&["CTYPE1='RA---TAN'", "CRVAL1=-157.5", "CRVAL2=-0.5"], 202.5, -0.5);
}

#[test]
fn the_pointing_is_preferred_to_a_reference_point_outside_the_frame() {
    let cards = ["CTYPE1='RA---TAN'", "CRVAL1=10", "CRVAL2=10", "CRPIX1=-9000", "RA=12", "DEC=11"];
    assert_points_at(&cards, 12.0, 11.0);
}

#[test]
fn a_position_of_another_equinox_is_precessed() {
    // M31, in the FK5 system of 1950 and of 2000.
    assert_points_at(&["RA=10.0004", "DEC=40.9951", "EQUINOX=1950"], 10.6847, 41.2690);
}

#[test]
fn placeholders_and_impossible_values_are_absent() {
    let cards = [
        "RA=10",
        "DEC=95",
        "CTYPE1=''",
        "CRVAL1=0",
        "CRVAL2=0",
        "CDELT1=1",
        "FOCALLEN=0",
        "OBJECT='Unknown'",
    ];
    assert_eq!(read(&cards), Header::default());
}

#[test]
fn pixel_size_includes_binning_exactly_once() {
    for size in ["XPIXSZ=7.52", "PIXSIZE1=3.76"] {
        let header = read(&[size, "XBINNING=2", "FOCALLEN=530.0"]);
        assert_eq!((header.pixel_size_um, header.binning), (Some(7.52), Some(2)));
        assert_near(header.scale_arcsec_per_px.unwrap(), 2.9266, 1e-4);
    }
}

#[test]
fn a_stated_scale_is_preferred_to_the_optics() {
    for stated in [&["SECPIX1=1.8"][..], &["CDELT1=-0.0005"], &["CD1_1=0.0003", "CD2_1=0.0004"]] {
        let header = read(&[stated, &["CTYPE1='RA---TAN'", "XPIXSZ=9", "FOCALLEN=100"]].concat());
        assert_near(header.scale_arcsec_per_px.unwrap(), 1.8, 1e-9);
    }
}

#[test]
fn light_frames_are_known_by_either_name() {
    assert_eq!(read(&["IMAGETYP='Light Frame'"]).kind, Some(FrameKind::Light));
    assert_eq!(read(&["IMAGETYP='LIGHT'"]).kind, Some(FrameKind::Light));
    assert_eq!(read(&["FRAME='Dark Flat'"]).kind, Some(FrameKind::Dark));
}

#[test]
fn the_bayer_pattern_follows_offsets_and_row_order() {
    assert_eq!(read(&["BAYERPAT='RGGB'", "ROWORDER='TOP-DOWN'"]).bayer, Some(Bayer::Rggb));
    assert_eq!(read(&["BAYERPAT='RGGB'", "ROWORDER='BOTTOM-UP'"]).bayer, Some(Bayer::Gbrg));
    assert_eq!(read(&["BAYERPAT='rggb'", "XBAYROFF=1"]).bayer, Some(Bayer::Grbg));
}

#[test]
fn a_mosaic_is_recognised_without_its_keyword_but_banding_is_not_one() {
    let pattern = |gains| Canvas::sky(200, 200).mosaic(gains).frame().bayer();
    assert_eq!(pattern([0.8, 1.0, 1.0, 0.6]), Some(Bayer::Rggb));
    assert_eq!(pattern([1.0, 0.6, 0.8, 1.0]), Some(Bayer::Gbrg));
    assert_eq!(pattern([1.0, 1.0, 0.6, 0.6]), None);
    assert_eq!(pattern([1.0; 4]), None);
}

#[test]
fn a_latin_1_comment_does_not_cost_its_card() {
    let mut bytes = camera_file(&[&Canvas::even(4, 4, 0.0)], &["XPIXSZ=3.76 / ?m"]);
    *bytes.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xb5;
    assert_eq!(Frame::from_fits(bytes).unwrap().header().pixel_size_um, Some(3.76));
}

#[test]
fn a_decimal_comma_is_read_as_a_point() {
    let header = read(&["XPIXSZ=3,76 / microns, binned", "EXPTIME='2,5'", "OBJECT='M81,82'"]);
    assert_eq!((header.pixel_size_um, header.exposure_seconds), (Some(3.76), Some(2.5)));
    assert_eq!(header.object.as_deref(), Some("M81,82"));
    assert_points_at(&["RA=202,5", "DEC='-0,5'"], 202.5, -0.5);
    assert_points_at(&["OBJCTRA='13 30 00,0'", "OBJCTDEC='-00 30 00,0'"], 202.5, -0.5);
}

#[test]
fn a_position_may_carry_its_units() {
    assert_points_at(&["RA='13h30m00s'", "DEC='-00d30m00s'"], 202.5, -0.5);
}

#[test]
fn the_position_that_programs_write_without_a_mount_is_absent() {
    let unset = ["OBJCTRA='00 00 00'", "OBJCTDEC='+00 00 00'"];
    assert_eq!(read(&unset).position, None);
    assert_points_at(&[&unset[..], &["TELRA=12", "TELDEC=0"]].concat(), 12.0, 0.0);
}
