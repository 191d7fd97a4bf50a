//! The real ASTAP and solve-field, from Debian's `astap-cli`, `astrometry.net` and
//! `astrometry-data-tycho2-10-19-littleendian`.

use std::fs;
use std::path::Path;

use sky::J2000;
use solver::{External, Fits, Hints, Program, Star, solve_frame};
use tempfile::TempDir;

use crate::real_frames::{RealFrame, real_frames};
use crate::{moved, never};

/// How many files an ASTAP `.290` database has in each ring of declination.
const ASTAP_RINGS: [u32; 18] = [1, 4, 8, 12, 16, 20, 24, 28, 32, 32, 28, 24, 20, 16, 12, 8, 4, 1];

/// ASTAP's own databases are not packaged. This one holds the bundled stars round one place.
fn write_astap_database(folder: &Path, center: J2000) {
    // The files cover equal areas, but for the polar two, which cover half as much.
    let mut south = -290.0 / 289.0;
    for (ring, files) in (1..).zip(ASTAP_RINGS) {
        let sines = south..south + f64::from(files) * 2.0 / 289.0;
        south = sines.end;
        for index in 0..files {
            let in_file = |star: &catalog::Star| {
                sines.contains(&star.direction[2])
                    && (star.ra_degrees / 360.0 * f64::from(files)) as u32 == index
            };
            let mut file = vec![b' '; 109];
            file.push(5);
            file.extend(catalog::stars_within(center, 3.0).filter(in_file).flat_map(astap_records));
            fs::write(folder.join(format!("g17_{ring:02}{:02}.290", index + 1)), file).unwrap();
        }
    }
}

/// A marker that sets the magnitude and the top byte of the declination, then the star's own five bytes.
fn astap_records(star: catalog::Star) -> [u8; 10] {
    let ra = ((star.ra_degrees / 360.0 * 16_777_215.0) as u32).to_le_bytes();
    let dec = ((star.dec_degrees / 90.0 * 8_388_607.0) as i32).to_le_bytes();
    let magnitude = (star.magnitude * 10.0 + 16.0) as u8;
    [255, 255, 255, dec[2].wrapping_add(128), magnitude, ra[0], ra[1], ra[2], dec[0], dec[1]]
}

fn assert_agrees_with_the_bundled_solver(external: &External, real: &RealFrame) {
    let truth = real.truth.unwrap();
    let position = Some(moved(truth.center, 0.3, 60.0));
    let hints = Hints { position, radius_degrees: Some(3.0), scale: Some(truth.scale) };
    let ours = solve_frame(&real.frame, &real.stars, &hints, None, &never).unwrap();
    let stars: Vec<_> =
        real.stars.iter().map(|star| Star { x: star.x, y: star.y, flux: star.flux }).collect();
    for fits in [Fits::Path(&real.path), Fits::Bytes(&fs::read(&real.path).unwrap())] {
        let theirs =
            external.solve(fits, &stars, real.frame.width(), real.frame.height(), &hints, &never).unwrap();
        real.assert_right(&theirs);
        assert_eq!(theirs.parity, ours.parity);
        assert!((theirs.rotation_degrees - ours.rotation_degrees).abs() < 0.2, "{theirs:?}, {ours:?}");
        assert!(theirs.matched > ours.matched / 2, "{theirs:?}, {ours:?}");
    }
}

#[test]
#[ignore = "needs astap_cli and the real frames"]
fn astap_solves_a_real_frame() {
    let real = &real_frames("panoptes_unsolved")[0];
    let folder = TempDir::new().unwrap();
    write_astap_database(folder.path(), real.truth.unwrap().center);
    let data = Some(folder.path().into());
    assert_agrees_with_the_bundled_solver(
        &External { program: Program::Astap, path: None, data, arguments: vec![] },
        real,
    );
}

#[test]
#[ignore = "needs solve-field, its indexes and the real frames"]
fn solve_field_solves_a_real_frame_with_its_own_indexes_or_a_named_folder() {
    let real = &real_frames("panoptes_unsolved")[0];
    for data in [None, Some("/usr/share/astrometry".into())] {
        let external = External { program: Program::SolveField, path: None, data, arguments: vec![] };
        assert_agrees_with_the_bundled_solver(&external, real);
    }
}
