//! The external solver, played by shell scripts.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use solver::{External, Fits, Hints, Parity, Program, ShouldStop, Solution, Unsolved, solve_frame};
use tempfile::TempDir;
use vision::Frame;

use crate::{at, never};

/// 0.36″ per pixel with north up, and the reference pixel 100 rows past the centre of 200 × 100.
const WRITE_SOLUTION: &str = "printf '%-80s' 'CRPIX1  = 100.5' 'CRPIX2  = 150.5 / row' 'CRVAL1  = 1.5E+002' \
    'CRVAL2  = -30' 'CD1_1   = -1E-4' 'CD1_2   = 0' 'CD2_1   = 0' 'CD2_2   = 1E-4' END > solution.wcs";

struct Script {
    folder: TempDir,
    external: External,
}

impl Script {
    /// The body finds the script's own folder in `$HERE`.
    fn new(program: Program, body: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let (text, path) = (folder.path().join("text"), folder.path().join("a solver"));
        fs::write(&text, format!("#!/bin/sh\nHERE=$(dirname \"$0\")\n{body}\n")).unwrap();
        fs::set_permissions(&text, fs::Permissions::from_mode(0o755)).unwrap();
        // Another test's fork could hold the file just written open, and then it could not be run.
        assert!(Command::new("cp").arg(&text).arg(&path).status().unwrap().success());
        Self { folder, external: External { program, path: Some(path), data: None, arguments: Vec::new() } }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn solve(&self, fits: Fits, stars: u32, should_stop: ShouldStop) -> Result<Solution, Unsolved> {
        let frame = Frame::from_pixels(200, 100, vec![0; 20_000], None).unwrap();
        let star = |index: u32| vision::Star {
            x: f64::from(index * 19),
            y: f64::from(index * index),
            flux: 1.0,
            hfr: 2.0,
            eccentricity: 0.0,
            snr: 50.0,
            saturated: false,
            crowded: false,
        };
        let stars: Vec<_> = (0..stars).map(star).collect();
        let hints = Hints { position: None, radius_degrees: None, scale: Some(0.36) };
        solve_frame(&frame, &stars, &hints, Some((&self.external, fits)), should_stop)
    }
}

#[test]
fn a_field_too_narrow_for_the_catalogue_gets_the_external_solvers_answer() {
    let script = Script::new(
        Program::Astap,
        &format!("cp \"$2\" \"$HERE/input\"; pwd > \"$HERE/folder\"; {WRITE_SOLUTION}"),
    );
    let solution = script.solve(Fits::Bytes(b"the frame"), 10, &never).unwrap();
    assert!(solution.center.separation_degrees(at(150.0, -30.01)) < 1e-6, "{solution:?}");
    assert!((solution.scale - 0.36).abs() < 1e-6 && solution.rotation_degrees.to_radians().cos() > 0.999_999);
    assert_eq!((solution.parity, solution.false_match_probability), (Parity::Normal, None));
    assert_eq!(fs::read(script.file("input")).unwrap(), b"the frame");
    assert!(!Path::new(fs::read_to_string(script.file("folder")).unwrap().trim()).exists());
}

#[test]
fn names_and_extra_arguments_reach_the_program_untouched_by_any_shell() {
    let mut script = Script::new(Program::SolveField, "printf '%s\\n' \"$@\" > \"$HERE/arguments\"");
    script.external.arguments = vec!["two words; $HOME".into()];
    let frame = script.file("-M 31 $(date).fits");
    fs::write(&frame, "").unwrap();
    script.solve(Fits::Path(&frame), 10, &never).unwrap_err();
    let arguments = fs::read_to_string(script.file("arguments")).unwrap();
    assert_eq!(arguments.lines().next().map(PathBuf::from), frame.canonicalize().ok());
    assert_eq!(arguments.lines().last(), Some("two words; $HOME"));
}

#[test]
fn a_starless_frame_is_not_passed_on() {
    let outcome = Script::new(Program::Astap, WRITE_SOLUTION).solve(Fits::Bytes(b""), 0, &never);
    assert_eq!(outcome, Err(Unsolved::TooFewStars { found: 0 }));
}

#[test]
fn each_kind_of_failure_is_explained() {
    let reason = |script: &Script| script.solve(Fits::Bytes(b""), 10, &never).unwrap_err().to_string();
    let mut script = Script::new(Program::Astap, "echo Start; echo 'No database' >&2; exit 32");
    assert_eq!(reason(&script), "ASTAP found no solution (No database)");
    script.external.path = Some(script.file("missing"));
    assert!(reason(&script).starts_with("ASTAP could not be run: "));
    for body in ["echo nonsense > solution.wcs", &WRITE_SOLUTION.replace("1E-4", "0")] {
        assert_eq!(reason(&Script::new(Program::Astap, body)), "ASTAP wrote a solution that cannot be read");
    }
}

#[test]
fn at_the_deadline_the_program_and_its_children_are_killed() {
    let script = Script::new(Program::SolveField, "sleep 60 & echo $! > pid; mv pid \"$HERE\"; wait");
    let reason = script.solve(Fits::Bytes(b""), 10, &|| script.file("pid").exists()).unwrap_err();
    assert_eq!(reason.to_string(), "solve-field ran out of time");

    let pid = fs::read_to_string(script.file("pid")).unwrap();
    let has_ended = || {
        sleep(Duration::from_millis(10));
        let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
        state.trim_ascii().first().is_none_or(|state| *state == b'Z')
    };
    assert!((0..1000).any(|_| has_ended()));
}

#[test]
fn the_configuration_names_a_known_program_and_nothing_misspelt() {
    let read = toml::from_str::<External>;
    let external = read("program = 'solve-field'\ndata = '/indexes'").unwrap();
    assert_eq!((external.program, external.data), (Program::SolveField, Some("/indexes".into())));
    assert!(read("program = 'astap'\npth = '/opt/astap'").unwrap_err().to_string().contains("pth"));
    assert!(read("program = 'other'").unwrap_err().to_string().contains("solve-field"));
}
