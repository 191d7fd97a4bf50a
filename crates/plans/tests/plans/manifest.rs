//! Real files, from a folder beside the workspace that is not part of it, read as their manifest says.

use std::path::{Path, PathBuf};

use plans::{Before, Count, Import};

use crate::reading::{assert_at, assert_listed, horizon, sequence};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/plans").join(path)
}

/// The figures in the manifest's prose that follow a word: "RA 1.5 h" gives 1.5 for "RA".
fn figures_after(word: &str, reading: &str) -> Vec<f64> {
    let words: Vec<_> = reading.split_whitespace().collect();
    let figures = words.windows(2).filter(|pair| pair[0] == word);
    figures.filter_map(|pair| pair[1].trim_end_matches([';', ',', '.', ':']).parse().ok()).collect()
}

fn assert_horizon(import: &Import, reading: &str) {
    let azimuths = figures_after("az", reading);
    assert!(azimuths.len() >= 4);
    for azimuth in azimuths {
        let expected = figures_after(&format!("{azimuth}:"), reading)[0];
        assert!((horizon(import).altitude_at(azimuth).unwrap() - expected).abs() < 1e-3, "{azimuth}");
    }
}

fn assert_positions(import: &Import, reading: &str) {
    let targets = &sequence(import).targets;
    for (ra, dec) in figures_after("RA", reading).into_iter().zip(figures_after("Dec", reading)) {
        let is_there = |target: &&plans::Target| {
            (target.ra_hours.unwrap() - ra).abs() + (target.dec_degrees.unwrap() - dec).abs() < 2e-6
        };
        assert!(reading.contains(&targets.iter().find(is_there).unwrap().name), "{ra} {dec}");
    }
    if reading.starts_with("No target") {
        assert!(sequence(import).is_draft() && targets.iter().all(|target| target.position().is_none()));
    }
}

fn rows(import: &Import) -> String {
    let row = |row: &plans::Frames| {
        let count = if let Count::Exactly(count) = row.count { count.to_string() } else { "open".to_owned() };
        format!("{:?} {} {count}x{}", row.kind, row.filter.as_deref().unwrap_or("-"), row.seconds)
    };
    let rows: Vec<_> = sequence(import).targets.iter().flat_map(|target| &target.frames).map(row).collect();
    rows.join(", ").replace("Light ", "")
}

fn assert_details(name: &str, import: &Import) {
    let plan = sequence(import);
    let first = &plan.targets[0];
    let angles: Vec<_> = plan.targets.iter().map(|target| target.position_angle_degrees).collect();
    let dithers = plan.targets.iter().flat_map(|target| &target.frames).any(|row| row.dither_every.is_some());
    let cools_to = |celsius| plan.before.contains(&Before::CoolToCelsius(celsius));
    let broadband = "Luminance 5x5, Red 5x5, Green 5x5, Blue 5x5";
    let narrowband = |count| {
        ["Luminance", "SII", "OIII", "H_Alpha", "SII", "OIII"]
            .map(|filter| format!("{filter} {count}x10"))
            .join(", ")
    };
    let calibration = "Flat HaO3 25x3, Dark HaO3 25x3";
    let (expected_rows, holds): (String, bool) = match name {
        "ias_variable_stars_sequence.json" => {
            (["L 60x60"; 7].join(", "), plan.repeat_targets && angles == [Some(0.0); 7] && !dithers)
        }
        "ias_neo_target_v2.json" => {
            ("L 999x30".into(), angles == [Some(0.0)] && first.end.is_some() && !dithers)
        }
        "simple_target_rgb.template.json" => {
            assert_listed(import, "\"Prepare Target\"");
            let rows = "R 180x300, G 180x300, B 180x300, Flat R 50x0.66, Flat G 50x0.66, Flat B 50x0.66";
            (rows.into(), first.frames[0].per_turn == Some(2) && plan.targets[1].frames[0].auto_exposure)
        }
        "take_many_ha_sequence.json" => ("Ha 10x300".into(), cools_to(-10.0)),
        "exoplanet_plugin_sequence.json" => ("R openx30".into(), first.frames[0].gain == Some(56)),
        "basic_sequence_target.template.json" => {
            assert_listed(import, "20 x 0 s");
            ("- 20x300".into(), first.frames[0].dither_every == Some(3))
        }
        "complex_jobs.esl" => (
            format!("{broadband}, {}, {broadband}", narrowband(12)),
            first.min_altitude_degrees == Some(35.0),
        ),
        "LRGB.esq" => (broadband.into(), cools_to(-20.0) && first.frames[0].binning == Some(1)),
        "LSOH_SO.esq" => (narrowband(6), cools_to(-15.0)),
        "NBtarget_plusFlats.esl" => {
            let holds = angles == [Some(0.0), None] && first.min_altitude_degrees == Some(-15.0);
            (format!("HaO3 40x300, {calibration}"), holds)
        }
        "lights_2x_300s_HaO3.esq" => {
            let row = &first.frames[0];
            ("HaO3 2x300".into(), cools_to(-5.0) && (row.gain, row.offset) == (Some(101), Some(100)))
        }
        "flats_HaO3.esq" => (calibration.into(), !plan.is_draft()),
        "telescopius_mosaic_m31.csv" => (String::new(), angles == [Some(0.0); 8]),
        "telescopius_list_rebuilt.csv" => (String::new(), angles == [None, None, Some(0.0), None]),
        "semicolon_catalog.csv" => {
            assert_at(&plan.targets[1], "B59, B65, B66, B67 - Pipe Nebula", 17.4, -26.0);
            (String::new(), plan.targets.len() == 84)
        }
        "variable_stars_decimal_hours.csv" => (String::new(), plan.targets.len() == 7),
        _ => panic!("nothing is expected of {name}"),
    };
    assert_eq!(rows(import), expected_rows, "{name}");
    assert!(holds, "{name}: {plan:?}");
}

#[test]
#[ignore = "needs ../shared/plans"]
fn every_real_file_reads_as_its_manifest_says() {
    let manifest = std::fs::read_to_string(shared("MANIFEST.tsv")).unwrap();
    let entries: Vec<Vec<_>> = manifest.lines().skip(1).map(|line| line.split('\t').collect()).collect();
    assert!(entries.len() >= 19);
    for entry in entries {
        let (path, reading) = (shared(entry[0]), entry[4]);
        let name = path.file_name().unwrap().to_str().unwrap();
        let sibling = |name: &str| std::fs::read(path.with_file_name(name));
        let import = plans::import(name, &std::fs::read(&path).unwrap(), sibling).unwrap();
        if entry[0].starts_with("horizon/") {
            assert_horizon(&import, reading);
        } else {
            assert_positions(&import, reading);
            assert_details(name, &import);
        }
    }
}
