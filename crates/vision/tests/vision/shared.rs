//! Real frames and large drawn ones, from a folder beside the workspace that is not part of it.

use std::path::{Path, PathBuf};
use std::process::Command;

use vision::{Bayer, Frame, Measurement, PREVIEW_MAX_BYTES, focus, measure, measure_and_preview};

use crate::drawing::{assert_near, distance};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(path)
}

fn real(name: &str) -> Frame {
    Frame::open(shared("frames").join(name)).unwrap()
}

fn manifest() -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(shared("frames/MANIFEST.tsv")).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect()
}

fn python() -> Command {
    Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()))
}

struct Score {
    found: f64,
    spurious: f64,
    hfr_error: f64,
}

fn score_drawn(options: &str) -> Score {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("frame.fits");
    assert!(
        python()
            .arg(shared("tools/make_frame.py"))
            .arg(&path)
            .args(options.split(' '))
            .status()
            .unwrap()
            .success()
    );
    let truth: serde_json::Value =
        serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
    let places: Vec<(f64, f64)> = serde_json::from_value(truth["stars"].clone()).unwrap();
    let true_hfr = truth["hfr"].as_f64().unwrap();

    let Measurement { stars, hfr, .. } = measure(&Frame::open(&path).unwrap());
    let matches = |star, place| distance(star, place) < true_hfr.max(1.5);
    let found = places.iter().filter(|&&place| stars.iter().any(|star| matches(star, place))).count();
    let spurious = stars.iter().filter(|star| !places.iter().any(|&place| matches(star, place))).count();
    let score = Score {
        found: found as f64 / places.len() as f64,
        spurious: spurious as f64 / stars.len() as f64,
        hfr_error: hfr.unwrap() / true_hfr - 1.0,
    };
    let [found, spurious, error] = [score.found, score.spurious, score.hfr_error].map(|share| 100.0 * share);
    println!("{options}: {found:.1}% found, {spurious:.2}% false, HFR {error:+.1}%");
    assert!(score.spurious < 0.005 && score.hfr_error.abs() < 0.05);
    score
}

#[test]
#[ignore = "needs ../shared, numpy and astropy"]
fn nearly_every_star_of_the_default_width_is_found() {
    for options in ["--seed 9001", "--seed 9002 --width 4145 --height 2823 --stars 1500 --ra 300 --dec 40"] {
        assert!(score_drawn(options).found >= 0.97);
    }
}

#[test]
#[ignore = "needs ../shared, numpy and astropy"]
fn hfr_is_within_five_percent_at_every_width() {
    for (fwhm, seed) in [2.0, 2.6, 4.1, 6.3, 9.5, 12.0].into_iter().zip(9100..) {
        let score =
            score_drawn(&format!("--fwhm {fwhm} --seed {seed} --width 3011 --height 2207 --stars 800"));
        assert!(score.found > 0.35);
    }
}

#[test]
#[ignore = "needs ../shared, numpy and astropy"]
fn every_compression_that_astropy_writes_is_read() {
    const COMPRESS: &str = "import sys; from astropy.io import fits; source, out, kind, dtype = sys.argv[1:]; \
        fits.CompImageHDU(fits.getdata(source).astype(dtype), compression_type=kind).writeto(out)";
    let folder = tempfile::tempdir().unwrap();
    let expected = measure(&real("m101.fits"));
    for (kind, dtype) in
        [("RICE_1", "f4"), ("RICE_1", "i4"), ("GZIP_1", "u2"), ("GZIP_2", "f4"), ("HCOMPRESS_1", "u2")]
    {
        let path = folder.path().join(format!("{kind}-{dtype}.fz"));
        let status = python()
            .args(["-c", COMPRESS])
            .args([&shared("frames/m101.fits"), &path])
            .args([kind, dtype])
            .status();
        assert!(status.unwrap().success());
        let measurement = measure(&Frame::open(&path).unwrap());
        assert_near(measurement.stars.len() as f64, expected.stars.len() as f64, 0.05);
        assert_near(measurement.hfr.unwrap(), expected.hfr.unwrap(), 0.03);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_frame_is_read_and_agrees_with_its_manifest() {
    let rows = manifest();
    assert!(rows.len() >= 26);
    for row in rows {
        let (name, frame) = (&row[0], real(&row[0]));
        let (measurement, preview) = measure_and_preview(&frame);
        assert!(preview.unwrap().jpeg.len() < PREVIEW_MAX_BYTES, "{name}");
        let [Ok(ra), Ok(dec), Ok(scale)] = [4, 5, 6].map(|column| row[column].parse::<f64>()) else {
            continue;
        };
        assert!(measurement.stars.len() >= 15 && measurement.hfr.unwrap() < 4.0, "{name}");
        if let Some(stated) = frame.header().scale_arcsec_per_px {
            assert_near(stated, scale, 0.03);
        }
        if let Some(hint) = frame.header().position {
            assert!((hint.ra_degrees - ra).abs() < 2.0 && (hint.dec_degrees - dec).abs() < 2.0, "{name}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_frames_with_no_star_or_one_are_counted_right() {
    assert_eq!(measure(&real("pifinder_empty.fits")).hfr, None);
    assert_eq!(measure(&real("phd2_simimage.fits")).stars.len(), 1);
    assert!(
        measure(&real("panoptes_rotation.fits")).eccentricity.is_none_or(|eccentricity| eccentricity > 0.95)
    );
}

#[test]
#[ignore = "needs ../shared"]
fn only_the_real_mosaics_are_taken_for_mosaics() {
    for row in manifest() {
        let expected = match row[0].split('_').next() {
            Some("als") => Some(Bayer::Rggb),
            Some("panoptes") => Some(Bayer::Gbrg),
            _ => None,
        };
        assert_eq!(real(&row[0]).bayer(), expected, "{}", row[0]);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_real_focus_sweep_is_a_clean_v() {
    let mut samples = Vec::new();
    for row in manifest().iter().filter(|row| row[0].starts_with("sweep")) {
        let frame = real(&row[0]);
        let Measurement { stars, hfr, .. } = measure(&frame);
        let peer_hfr: f64 = row[8].rsplit(' ').nth(1).unwrap().parse().unwrap();
        assert_near(hfr.unwrap(), peer_hfr, 0.11);
        samples.push((frame.header().focus_position.unwrap(), hfr, stars.len()));
    }
    let turns = samples.windows(3).filter(|three| (three[0].1 < three[1].1) != (three[1].1 < three[2].1));
    assert_eq!(turns.count(), 1, "{samples:?}");
    let curve = focus::fit(&samples).unwrap();
    println!("{curve:?}");
    assert!((7950..=8020).contains(&curve.best_position) && curve.quality > 0.98);
}
