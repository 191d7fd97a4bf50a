//! Centering: look, solve, and correct by an offset slew. The mount is never synced.

use sky::J2000;
use solver::Hints;

use super::Solved;
use super::frames::LONGER_EXPOSURE;
use crate::Rig;
use crate::checks::{Correction, Move};
use crate::keeper::{Interruption, Lease};
use crate::operations::Operation;

/// Twice the largest correction, so that a mount further off than that is told apart from cloud.
const SEARCH_RADIUS_DEGREES: f64 = 10.0;

impl Rig {
    /// The mount has just arrived at `target`. Gives how many arcseconds from it the last frame is.
    pub(crate) async fn center(
        &self,
        operation: &Operation,
        lease: &Lease,
        target: J2000,
    ) -> Result<f64, Interruption> {
        let wanted = &self.settings.centering;
        let mut seconds = wanted.exposure_seconds;
        let (mut last_aim, mut last_miss, mut corrections) = (None, f64::INFINITY, 0);
        loop {
            let seen = operation.unless_halted(self.locate(operation, target, &mut seconds)).await?;
            let reported = lease
                .note_solution(seen.center)
                .map_err(|silence| Interruption::Failed(silence.to_string()))?;
            let miss = seen.center.separation_degrees(target) * 3600.0;
            let is_good_enough = miss <= wanted.tolerance_pixels * seen.arcseconds_per_pixel;
            let is_out_of_tries = corrections == wanted.tries;
            // The tolerance in pixels is for a mount that can do no better, so it waits until that shows.
            if miss <= wanted.tolerance_arcseconds
                || (is_good_enough && (is_out_of_tries || miss > last_miss / 2.0))
            {
                return Ok(miss);
            }
            if is_out_of_tries {
                return Err(Interruption::Failed(format!(
                    "it is still {miss:.0}″ off after {corrections} corrections"
                )));
            }
            // A short move misses its aim as the last one did, but not as the long slew before it did.
            let correction = Correction::new(target, seen.center, reported, last_aim.unwrap_or(reported));
            if is_good_enough
                && !correction.is_some_and(|correction| lease.would_clear(Move::Correct(correction)))
            {
                return Ok(miss);
            }
            let correction = correction
                .ok_or_else(|| Interruption::Failed("the correction would pass over the pole".into()))?;
            operation.report(format!("The rig is centering: the last frame is {miss:.0}″ off."));
            let is_sent = lease.would_clear(Move::Correct(correction));
            lease.perform(Move::Correct(correction)).await.inspect_err(|_| {
                if is_sent {
                    operation.end_centering();
                }
            })?;
            (last_aim, last_miss, corrections) = (Some(correction.aim), miss, corrections + 1);
        }
    }

    /// Keeps the longer exposure for later frames if it turns out to be needed.
    pub(crate) async fn locate(
        &self,
        operation: &Operation,
        near: J2000,
        seconds: &mut f64,
    ) -> Result<Solved, String> {
        if let Ok(solved) = self.look(operation, near, *seconds).await? {
            return Ok(solved);
        }
        *seconds = self.settings.centering.exposure_seconds * LONGER_EXPOSURE;
        self.look(operation, near, *seconds).await?
    }

    /// The outer error is the camera's, and the inner one the solver's.
    pub(crate) async fn look(
        &self,
        operation: &Operation,
        near: J2000,
        seconds: f64,
    ) -> Result<Result<Solved, String>, String> {
        let hints = Hints {
            position: Some(near),
            radius_degrees: Some(SEARCH_RADIUS_DEGREES),
            scale: self.expected_scale(),
        };
        let frame = self.take_frame(operation, seconds, Some(hints)).await?;
        Ok(frame.solution.unwrap_or_else(|| Err("it was not solved".into())))
    }
}
