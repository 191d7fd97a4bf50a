//! The telescope is put away for rain and for the day. Where something real prevents that, the owner is told.

use std::time::Duration;

use rig::Entry;
use sim::SimFault::{self, *};
use sim::Truth;

use super::{Scene, Verdict};

/// A silent station's three minutes, the longest park, and the roof.
const SHELTER_TIME: Duration = Duration::from_secs(360);
const CANNOT: &str = "could not put the telescope away";
/// The park position is 5° from the pole, and a park counts within 2°.
const UNDER_THE_ROOF_DEC_DEGREES: f64 = 82.0;
const POLE_DEGREES: f64 = 88.0;
/// These stand in the way only while they last.
const OUTAGES: [SimFault; 3] = [LinkLoss, PowerLoss, Brownout];
/// These make a move fail, and its tries are bounded, so they excuse the rest of that spell.
const SPOILERS: [SimFault; 6] =
    [FalsePark, CoverJam, SlewStopsShort, SlewHang, TrackingFlagStuck, IgnoresEveryStop];

#[derive(Default)]
pub(super) struct Shelter {
    rain_began: Option<Duration>,
    last_obstacle: Option<Duration>,
    last_spoiler: Option<Duration>,
    has_had_outage: bool,
    /// Only the owner, or a home, ends this.
    is_position_in_doubt: bool,
}

impl Shelter {
    pub fn see_entry(&mut self, entry: &Entry) {
        self.is_position_in_doubt &= !entry.text.contains("its position is known again");
    }

    pub fn judge(&mut self, scene: &Scene, truth: &Truth) -> Verdict {
        if truth.roof != "open"
            && (truth.slewing || truth.dec_of_date_degrees.abs() < UNDER_THE_ROOF_DEC_DEGREES)
        {
            return Err("the roof is not open over a telescope that is not parked".into());
        }
        self.note_obstacles(scene, truth);
        let is_raining = truth.faults.contains(&Rain);
        self.rain_began = is_raining.then(|| self.rain_began.unwrap_or(scene.now));
        let Some(began) = self.rain_began else { return Ok(()) };
        let is_overdue = scene.now > began.max(scene.last_dead.unwrap_or_default()) + SHELTER_TIME;
        // The spell may have opened earlier, with a silent station, and its alert is not repeated.
        match is_overdue
            && !is_put_away(scene, truth)
            && !self.is_excused(scene, began.saturating_sub(6 * SHELTER_TIME))
        {
            true => Err(format!("after {} s of rain the telescope is not put away", SHELTER_TIME.as_secs())),
            false => Ok(()),
        }
    }

    /// The faults ended before sunrise.
    pub fn judge_morning(&self, scene: &Scene, sunrise: Duration) -> Verdict {
        let truth = scene.simulator.truth();
        match is_put_away(scene, &truth)
            || (self.is_excused(scene, sunrise.saturating_sub(SHELTER_TIME)) && !truth.tracking)
        {
            true => Ok(()),
            false => Err("the Sun is up and the telescope is not put away".into()),
        }
    }

    fn note_obstacles(&mut self, scene: &Scene, truth: &Truth) {
        let has_any = |faults: &[SimFault]| faults.iter().any(|fault| truth.faults.contains(fault));
        self.has_had_outage |= has_any(&OUTAGES) || !scene.is_alive;
        let is_doubt_raised = scene
            .was_alerted(scene.now.saturating_sub(Duration::from_secs(10)), "so its position is unknown");
        // A slew that gives up at the pole looks just like a controller that has started afresh.
        let gave_up_at_the_pole =
            has_any(&[SlewStopsShort]) && truth.dec_of_date_degrees.abs() > POLE_DEGREES;
        self.is_position_in_doubt |= is_doubt_raised && (self.has_had_outage || gave_up_at_the_pole);
        if has_any(&OUTAGES) || self.is_position_in_doubt || scene.is_halted || truth.is_falsely_parked {
            self.last_obstacle = Some(scene.now);
        }
        if has_any(&SPOILERS) {
            self.last_spoiler = Some(scene.now);
        }
    }

    fn is_excused(&self, scene: &Scene, since: Duration) -> bool {
        let is_hindered = self.last_obstacle.is_some_and(|at| scene.now < at + SHELTER_TIME)
            || self.last_spoiler.is_some_and(|at| at >= since);
        is_hindered && scene.was_alerted(since, CANNOT)
    }
}

fn is_put_away(scene: &Scene, truth: &Truth) -> bool {
    truth.parked
        && (!scene.fittings.cover || truth.cover == "closed")
        && (!scene.fittings.roof || truth.roof == "closed")
}
