//! A centering correction: a slew that must stay small, whatever a plate solution says.

use devices::PierSide;
use serde::{Deserialize, Serialize};
use sky::{J2000, Local, Sky, wrap_signed};
use trust::Refusal;

use super::{Route, Sighting};
use crate::Settings;

/// All the corrections to one target, together.
const LARGEST_OFFSET_DEGREES: f64 = 5.0;
/// Near the pole a small offset is a large turn of the polar axis.
const LONGEST_TRAVEL_DEGREES: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correction {
    pub target: J2000,
    /// Where the solved frame says that the telescope points.
    pub seen: J2000,
    /// Where the mount says that it does.
    pub reported: J2000,
    /// Where to send the mount so that the telescope points at the target.
    pub aim: J2000,
}

/// Where the telescope truly points, less where the mount says that it does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offset {
    hour_angle_hours: f64,
    dec_degrees: f64,
}

impl Correction {
    /// Shifts `last_aim` by the miss. None if the new aim would lie beyond a pole.
    pub fn new(target: J2000, seen: J2000, reported: J2000, last_aim: J2000) -> Option<Self> {
        let ra_hours = (last_aim.ra_hours() + target.ra_hours() - seen.ra_hours()).rem_euclid(24.0);
        let aim =
            J2000::new(ra_hours, last_aim.dec_degrees() + target.dec_degrees() - seen.dec_degrees()).ok()?;
        Some(Self { target, seen, reported, aim })
    }

    pub(super) fn check(
        &self,
        route: &Route,
        mount: &Sighting,
        sky: &Sky,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        let refuse = |cause: String| Err(Refusal::UnsafeCorrection(cause));
        let offset = self.aim.separation_degrees(self.target);
        if offset > LARGEST_OFFSET_DEGREES {
            return refuse(format!(
                "move the mount {offset:.1}°, over the limit of {LARGEST_OFFSET_DEGREES}°"
            ));
        }
        // The mount's clock, not ours, decides which side of the meridian an aim is on.
        let doubt_hours = settings.limits.clock_error_seconds / 3600.0;
        let hour_angle = |position| sky.local(sky.of_date(position)).hour_angle_hours();
        let hour_angles = [
            mount.place.hour_angle_hours(),
            hour_angle(self.seen),
            hour_angle(self.target),
            hour_angle(self.aim) - doubt_hours,
            hour_angle(self.aim) + doubt_hours,
        ];
        let sides = hour_angles.map(PierSide::normal_for);
        let crosses = sides.contains(&PierSide::East) && sides.contains(&PierSide::West);
        if settings.flips() && (crosses || route.pier_change().is_some()) {
            return refuse("cross the meridian".into());
        }
        match route.travel_degrees() {
            travel if travel > LONGEST_TRAVEL_DEGREES => refuse(format!("turn an axis by {travel:.0}°")),
            _ => Ok(()),
        }
    }
}

impl Offset {
    pub fn between(seen: J2000, reported: J2000, sky: &Sky) -> Self {
        let [seen, reported] = [seen, reported].map(|position| sky.local(sky.of_date(position)));
        Self {
            hour_angle_hours: wrap_signed(seen.hour_angle_hours() - reported.hour_angle_hours(), 24.0),
            dec_degrees: seen.dec_degrees() - reported.dec_degrees(),
        }
    }

    pub fn applied_to(self, place: Local) -> Local {
        Local::wrapping(
            place.hour_angle_hours() + self.hour_angle_hours,
            place.dec_degrees() + self.dec_degrees,
        )
    }
}
