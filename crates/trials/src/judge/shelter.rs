//! The telescope is put away for rain and for the day, or the owner is told that it cannot be.

use std::time::Duration;

use sim::{SimFault, Truth};

use super::{Scene, Verdict};

/// A silent station's three minutes, the longest park, and the roof.
const SHELTER_TIME: Duration = Duration::from_secs(360);
const CANNOT: &str = "could not put the telescope away";
/// The park position is 5° from the pole, and a park counts within 2°.
const UNDER_THE_ROOF_DEC_DEGREES: f64 = 82.0;

#[derive(Default)]
pub(super) struct Shelter {
    rain_began: Option<Duration>,
}

impl Shelter {
    pub fn judge(&mut self, scene: &Scene, truth: &Truth) -> Verdict {
        if truth.roof != "open"
            && (truth.slewing || truth.dec_of_date_degrees.abs() < UNDER_THE_ROOF_DEC_DEGREES)
        {
            return Err("the roof is not open over a telescope that is not parked".into());
        }
        let is_raining = truth.faults.contains(&SimFault::Rain);
        self.rain_began = is_raining.then(|| self.rain_began.unwrap_or(scene.now));
        let Some(began) = self.rain_began else { return Ok(()) };
        let is_overdue = scene.now > began.max(scene.last_dead.unwrap_or_default()) + SHELTER_TIME;
        // An alert from shortly before may be about this same spell of weather, and is not repeated.
        match is_overdue
            && !is_put_away(scene, truth)
            && !scene.was_alerted(began.saturating_sub(2 * SHELTER_TIME), CANNOT)
        {
            true => Err(format!(
                "after {} s of rain the telescope is not put away, and the owner has not been told",
                SHELTER_TIME.as_secs()
            )),
            false => Ok(()),
        }
    }
}

/// The faults ended before sunrise.
pub(super) fn judge_morning(scene: &Scene, sunrise: Duration) -> Verdict {
    let truth = scene.simulator.truth();
    match is_put_away(scene, &truth)
        || (scene.was_alerted(sunrise.saturating_sub(SHELTER_TIME), CANNOT) && !truth.tracking)
    {
        true => Ok(()),
        false => Err("the Sun is up and the telescope is not put away".into()),
    }
}

fn is_put_away(scene: &Scene, truth: &Truth) -> bool {
    truth.parked
        && (!scene.fittings.cover || truth.cover == "closed")
        && (!scene.fittings.roof || truth.roof == "closed")
}
