//! Which side of the pier the tube is on. Some mounts do not say, and some say it backwards.

use devices::PierSide;
use serde::{Deserialize, Serialize};

use super::Sighting;

/// This close to the meridian, a mount's own clock may put the target on either side of it.
const UNDECIDED_HOURS: f64 = 2.0 / 60.0;
/// No goto leaves the counterweight this far up, so a report of it is the report's fault.
const IMPOSSIBLE_HOURS: std::ops::RangeInclusive<f64> = 2.5..=11.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PierBelief {
    /// The side that the rig's last slew should have ended on.
    expected: Option<PierSide>,
    /// The mount has been caught reporting the wrong side.
    pub unreliable: bool,
    /// It reported the right side after the last slew that left no doubt.
    confirmed: bool,
}

impl PierBelief {
    /// The best guess.
    pub fn side(self, mount: &Sighting) -> Option<PierSide> {
        self.reported(mount).or(self.expected)
    }

    /// Every side that the tube may be on. Limits have to hold for each of them.
    pub fn possible_sides(self, mount: &Sighting) -> impl Iterator<Item = PierSide> {
        self.reported(mount).into_iter().chain(self.expected)
    }

    /// After a slew to a target that stood at `hour_angle_hours` when the goto was sent.
    pub fn after_slew(self, hour_angle_hours: f64, mount: &Sighting) -> Self {
        let [earlier, later] =
            [-UNDECIDED_HOURS, UNDECIDED_HOURS].map(|by| PierSide::normal_for(hour_angle_hours + by));
        let decided = earlier == later;
        let unreliable = match mount.state.pier_side {
            Some(side) if decided && side == earlier => false,
            Some(side) if IMPOSSIBLE_HOURS.contains(&side.hours_past_meridian(hour_angle_hours)) => true,
            _ => self.unreliable,
        };
        let confirmed = if decided { mount.state.pier_side == Some(earlier) } else { self.confirmed };
        let has_own_word = mount.state.pier_side.is_some() && confirmed;
        Self { expected: (decided || !has_own_word).then_some(earlier), unreliable, confirmed }
    }

    /// After any other motion, which says nothing about the side.
    pub fn after_other_motion(self) -> Self {
        Self { expected: None, ..self }
    }

    /// A tube cannot change sides without a slew, so a report that does is doubted, not followed.
    pub fn after_look(self, before: &Sighting, now: &Sighting) -> Self {
        let (earlier, later) = (self.reported(before), self.reported(now));
        let has_slewed = before.state.slewing || now.state.slewing;
        Self { expected: self.expected.or(earlier.filter(|_| earlier != later && !has_slewed)), ..self }
    }

    /// After solved frames have shown that the tube went over to `side`.
    pub fn after_proof(self, side: PierSide, mount: &Sighting) -> Self {
        let unreliable = self.unreliable || mount.state.pier_side == Some(side.other());
        Self { expected: Some(side), unreliable, ..self }
    }

    pub fn reported(self, mount: &Sighting) -> Option<PierSide> {
        mount.state.pier_side.filter(|_| !self.unreliable)
    }
}
