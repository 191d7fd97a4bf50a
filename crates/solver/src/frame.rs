//! Solves a frame by every means that the owner has.

use std::time::Duration;

use vision::Frame;

use crate::{External, Fits, Hints, ShouldStop, Solution, Star, Unsolved, solve};

/// The time to allow: a failure is known within five seconds, unless an external solver gets its turn.
pub fn usual_time_limit(external: Option<&External>) -> Duration {
    Duration::from_millis(if external.is_some() { 60_000 } else { 4500 })
}

/// Solves on the bundled catalogue and, failing that, with the external solver, which needs the frame's file.
///
/// The hints are used as they are; [`Hints::from_header`] gives the frame's own. Both solvers share the
/// time that `should_stop` allows. This blocks, so async callers move it off their runtime.
pub fn solve_frame(
    frame: &Frame,
    stars: &[vision::Star],
    hints: &Hints,
    fallback: Option<(&External, Fits)>,
    should_stop: ShouldStop,
) -> Result<Solution, Unsolved> {
    let stars: Vec<_> = stars.iter().map(|star| Star { x: star.x, y: star.y, flux: star.flux }).collect();
    let (width, height) = (frame.width(), frame.height());
    match (solve(&stars, width, height, hints, should_stop), fallback) {
        // A starless frame would only keep the other solver busy until the deadline.
        (Err(reason), Some((external, fits)))
            if !matches!(reason, Unsolved::TooFewStars { .. }) && !should_stop() =>
        {
            external.solve(fits, &stars, width, height, hints, should_stop)
        }
        (outcome, _) => outcome,
    }
}
