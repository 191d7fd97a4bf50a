//! Frames from real cameras. They belong to other people, so they lie outside the project, in
//! `../shared/frames`, with their truth in `MANIFEST.tsv`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sky::J2000;
use solver::{Hints, ShouldStop, Solution, Unsolved, solve_frame};
use vision::Frame;

use crate::{at, moved, never};

pub struct RealFrame {
    pub path: PathBuf,
    pub frame: Frame,
    pub stars: Vec<vision::Star>,
    pub truth: Option<Truth>,
}

#[derive(Clone, Copy)]
pub struct Truth {
    pub center: J2000,
    pub scale: f64,
    confirmed: bool,
}

pub fn real_frames(name_start: &str) -> Vec<RealFrame> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap().join("shared/frames");
    let manifest = fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap();
    let read = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        let number = |column: usize| cells[column].parse::<f64>().unwrap();
        let truth = (!cells[4].is_empty()).then(|| Truth {
            center: at(number(4), number(5)),
            scale: number(6),
            confirmed: !cells[8].contains("not confirmed"),
        });
        let path = folder.join(cells[0]);
        let frame = Frame::open(&path).unwrap();
        RealFrame { stars: vision::brightest_stars(&frame, solver::MOST_STARS), path, frame, truth }
    };
    manifest.lines().skip(1).filter(|line| line.starts_with(name_start)).map(read).collect()
}

impl RealFrame {
    fn solve(&self, hints: Hints, should_stop: ShouldStop) -> Result<Solution, Unsolved> {
        solve_frame(&self.frame, &self.stars, &hints, None, should_stop)
    }

    fn width_degrees(&self, truth: Truth) -> f64 {
        self.frame.width() as f64 * truth.scale / 3600.0
    }

    #[track_caller]
    pub fn assert_right(&self, solution: &Solution) {
        let name = self.path.display();
        let truth = self.truth.unwrap_or_else(|| panic!("{name} has no known place: {solution:?}"));
        // An unconfirmed position is only where the mount said that it pointed.
        let allowed = if truth.confirmed { (2.0 * truth.scale).max(5.0) } else { 300.0 };
        let arcsec_off = solution.center.separation_degrees(truth.center) * 3600.0;
        assert!(arcsec_off <= allowed, "{name} is {arcsec_off:.1}″ off: {solution:?}");
        assert!((solution.scale / truth.scale - 1.0).abs() < 0.01, "{name}: {solution:?}");
    }
}

fn confirmed() -> Vec<(RealFrame, Truth)> {
    let with_truth = |real: RealFrame| real.truth.filter(|truth| truth.confirmed).map(|truth| (real, truth));
    let frames: Vec<_> = real_frames("").into_iter().filter_map(with_truth).collect();
    assert!(frames.len() >= 8);
    frames
}

#[test]
#[ignore = "needs the real frames"]
fn every_confirmed_field_solves_from_a_quarter_of_a_field_off_with_or_without_its_scale() {
    for (real, truth) in confirmed() {
        let scales = [Some(1.0), Some(0.96), Some(1.04), Some(1.0), Some(0.98), Some(1.02), None, Some(1.0)];
        for (step, factor) in (0..).zip(scales) {
            let position = moved(truth.center, real.width_degrees(truth) / 4.0, 45.0 * f64::from(step));
            let scale = factor.map(|factor| factor * truth.scale);
            let hints = Hints { position: Some(position), radius_degrees: None, scale };
            let outcome = real.solve(hints, &never);
            real.assert_right(
                &outcome.unwrap_or_else(|reason| panic!("{:?}, {hints:?}: {reason}", real.path)),
            );
        }
    }
}

#[test]
#[ignore = "needs the real frames"]
fn every_confirmed_field_in_visible_light_solves_blind() {
    for (real, truth) in confirmed().iter().filter(|(real, _)| !real.path.ends_with("gc_2mass_j.fits")) {
        real.assert_right(
            &real.solve(Hints { scale: Some(truth.scale), ..Hints::default() }, &never).unwrap(),
        );
    }
}

#[test]
#[ignore = "needs the real frames"]
fn no_frame_gets_a_wrong_solution_from_wrong_hints_or_none() {
    let mut solved = 0;
    for real in real_frames("") {
        let header = Hints::from_header(real.frame.header());
        let scale = real.truth.map(|truth| truth.scale).or(header.scale).unwrap_or(20.0);
        let near = real.truth.map_or(at(83.8, -5.4), |truth| truth.center);
        let hint = |position, scale| Hints { position, radius_degrees: Some(2.0), scale };
        let trials = [
            hint(Some(moved(near, 40.0, 100.0)), Some(scale)),
            hint(Some(at(130.1, 19.7)), None),
            hint(real.truth.map(|truth| truth.center), Some(scale * 1.5)),
            hint(None, Some(scale)),
        ];
        for hints in trials {
            // The search asks once for each anchor, so this bounds its work as a deadline would.
            let asked = AtomicUsize::new(0);
            if let Ok(solution) = real.solve(hints, &|| asked.fetch_add(1, Relaxed) > 100_000) {
                real.assert_right(&solution);
                solved += 1;
            }
        }
    }
    assert!(solved > 0, "a solver that solves nothing is never wrong");
}
