//! `analyze` and `solve`, on a frame from the simulated camera.

use std::fs::{self, File};

use devices::{Clock, Exposure};
use serde_json::Value;
use sim::{Sensor, SimFault, Simulator, Truth};
use sky::{J2000, Site};

use crate::daemon::Home;

const SCALE: &str = "--scale=7.756";

/// Saves `frame.fits`, which has no hints in its header.
async fn home_with_frame(cloudy: bool) -> (Home, Truth) {
    let clock = Clock::starting_at("2027-01-02T03:00:00Z".parse().unwrap(), 1.0);
    let simulator = Simulator::new(clock, Site::new(45.0, -110.0, 0.0).unwrap(), 1);
    simulator.set_fault(SimFault::Cloud, cloudy);
    let camera =
        simulator.camera(Sensor { width: 1200, height: 900, focal_length_mm: 100.0, ..Sensor::default() });
    let image = camera.expose(Exposure::light(3.0)).await.unwrap();
    let (home, truth) = (Home::new(), simulator.truth());
    image.decode().unwrap().write_fits(File::create(home.path("frame.fits")).unwrap()).unwrap();
    (home, truth)
}

fn run_for_json(home: &Home, arguments: &[&str]) -> (i32, Value) {
    let (code, output) = home.run(&[arguments, &["frame.fits", "--json"]].concat());
    (code, serde_json::from_str(&output).unwrap_or_else(|_| panic!("{output}")))
}

#[tokio::test(start_paused = true)]
async fn analyze_gives_the_size_the_stars_and_a_preview() {
    let (home, _) = home_with_frame(false).await;
    let (code, report) = run_for_json(&home, &["analyze", "--stars", "--preview", "out.jpg"]);
    assert_eq!((code, report["width"].as_u64(), report["height"].as_u64()), (0, Some(1200), Some(900)));
    assert!((1.3..2.0).contains(&report["hfr"].as_f64().unwrap()), "{}", report["hfr"]);
    let stars = report["stars"].as_array().unwrap();
    assert!(stars.len() > 50 && report["star_count"] == stars.len());
    assert!(stars.iter().all(|star| ["x", "y", "hfr", "flux"].iter().all(|field| star[field].is_number())));
    assert!(fs::read(home.path("out.jpg")).unwrap().starts_with(&[0xFF, 0xD8]));
    assert_eq!(run_for_json(&home, &["analyze"]).1.get("stars"), None);
}

#[tokio::test(start_paused = true)]
async fn solve_finds_the_centre_from_a_hint_and_blind_ignores_a_wrong_one() {
    let (home, truth) = home_with_frame(false).await;
    let near = [
        format!("--ra-degrees={}", truth.ra_hours * 15.0),
        format!("--dec-degrees={}", truth.dec_degrees - 1.0),
    ];
    let wrong = [
        "solve",
        SCALE,
        "--ra-degrees=10",
        "--dec-degrees=-40",
        "--radius-degrees=1",
        "--timeout-seconds=60",
    ];
    for arguments in [&["solve", SCALE, &near[0], &near[1]], [&wrong[..], &["--blind"]].concat().as_slice()] {
        let (code, answer) = run_for_json(&home, arguments);
        assert!(code == 0 && answer["solved"] == true && answer["matched"].as_u64() > Some(20), "{answer}");
        let number = |field: &str| answer[field].as_f64().unwrap();
        let centre = J2000::new(number("ra_degrees") / 15.0, number("dec_degrees")).unwrap();
        assert!(
            centre.separation_degrees(J2000::new(truth.ra_hours, truth.dec_degrees).unwrap()) < 5.0 / 3600.0,
            "{answer}"
        );
        assert!((number("scale") - 7.756).abs() < 0.01 && (0.0..360.0).contains(&number("rotation_degrees")));
    }
    let (code, answer) = run_for_json(&home, &wrong);
    assert!(code == 1 && answer["solved"] == false && answer["ra_degrees"].is_null(), "{answer}");
}

#[tokio::test(start_paused = true)]
async fn a_frame_with_no_stars_has_a_null_hfr_and_is_unsolved() {
    let (home, _) = home_with_frame(true).await;
    let (code, report) = run_for_json(&home, &["analyze"]);
    assert!(code == 0 && report["star_count"] == 0 && report.get("hfr") == Some(&Value::Null), "{report}");
    let (code, answer) = run_for_json(&home, &["solve", SCALE]);
    assert!(code == 1 && answer["reason"].as_str().unwrap().contains("shows 0"), "{answer}");
}

#[tokio::test(start_paused = true)]
async fn a_bad_file_exits_with_2_and_a_preview_never_replaces_the_frame() {
    let (home, _) = home_with_frame(true).await;
    let whole = fs::read(home.path("frame.fits")).unwrap();
    let (code, output) = home.run(&["analyze", "frame.fits", "--preview", "./frame.fits"]);
    assert!(code == 2 && output.contains("overwrite") && fs::read(home.path("frame.fits")).unwrap() == whole);
    fs::write(home.path("cut.fits"), &whole[..whole.len() / 2]).unwrap();
    for command in ["analyze", "solve"] {
        let (code, output) = home.run(&[command, "cut.fits"]);
        assert!(code == 2 && output.contains("cannot read cut.fits"), "{output}");
    }
}
