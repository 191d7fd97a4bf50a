//! A solution, as a saved frame's header gives it to other programs.

use std::process::Command;

use solver::{Parity, Solution};
use vision::{Caption, Frame, FrameKind};

use crate::scene::Scene;
use crate::{at, moved};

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

/// The corners and one more.
const PIXELS: [(f64, f64); 5] = [(0.0, 0.0), (1199.0, 0.0), (0.0, 799.0), (1199.0, 799.0), (600.0, 300.0)];

fn solved_files() -> impl Iterator<Item = (Solution, Vec<u8>)> {
    let places = [(150.0, 69.0), (359.9, -0.5), (40.0, 89.8)];
    let cases =
        places.into_iter().flat_map(|place| [Parity::Normal, Parity::Mirrored].map(|parity| (place, parity)));
    cases.zip(900..).map(|(((ra, dec), parity), seed)| {
        let (width, height) = (1200, 800);
        let scene = Scene {
            center: at(ra, dec),
            parity,
            width,
            height,
            scale: 9.0,
            noise_pixels: 0.02,
            ..Scene::random(seed, 3.0)
        };
        let solution = scene.assert_solves(&scene.hints());
        let frame = Frame::from_pixels(width, height, vec![0; width * height], None).unwrap();
        let mut file = Vec::new();
        frame.write_captioned(&Caption { wcs: solution.wcs(), ..caption() }, &mut file).unwrap();
        (solution, file)
    })
}

#[track_caller]
fn assert_within_a_tenth_of_a_pixel(solution: &Solution, (x, y): (f64, f64), read: sky::J2000) {
    let miss = solution.pixel_to_sky(x, y).unwrap().separation_degrees(read) * 3600.0 / solution.scale;
    assert!(miss < 0.1, "{miss} pixels at {x}, {y} in {solution:?}");
}

#[test]
fn the_written_header_maps_pixels_as_the_solution_does_in_both_parities() {
    for (solution, file) in solved_files() {
        let number = |keyword: &str| -> f64 {
            let card = file.chunks(80).find(|card| card.starts_with(keyword.as_bytes())).unwrap();
            str::from_utf8(&card[10..]).unwrap().trim().parse().unwrap()
        };
        for (x, y) in PIXELS {
            let (across, up) = (x + 1.0 - number("CRPIX1"), y + 1.0 - number("CRPIX2"));
            let east = number("CD1_1") * across + number("CD1_2") * up;
            let north = number("CD2_1") * across + number("CD2_2") * up;
            let away = east.hypot(north).to_radians().atan().to_degrees();
            let read = moved(at(number("CRVAL1"), number("CRVAL2")), away, east.atan2(north).to_degrees());
            assert_within_a_tenth_of_a_pixel(&solution, (x, y), read);
        }
    }
}

#[test]
#[ignore = "needs PYTHON with astropy"]
fn astropy_maps_pixels_as_the_solution_does() {
    let script = format!(
        "import sys; from astropy.wcs import WCS\n\
         for ra, dec in WCS(sys.argv[1]).all_pix2world({PIXELS:?}, 0): print(ra, dec)"
    );
    for (solution, bytes) in solved_files() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let python = std::env::var("PYTHON").unwrap();
        let output = Command::new(python).args(["-c", &script]).arg(file.path()).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert_eq!(printed.lines().count(), PIXELS.len(), "{}", String::from_utf8_lossy(&output.stderr));
        for (pixel, line) in PIXELS.into_iter().zip(printed.lines()) {
            let (ra, dec) = line.split_once(' ').unwrap();
            assert_within_a_tenth_of_a_pixel(&solution, pixel, at(ra.parse().unwrap(), dec.parse().unwrap()));
        }
    }
}
