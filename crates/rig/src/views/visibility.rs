//! A target's night.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use sky::{Sky, Visibility};
use trust::{Arguments, Refusal};
use utoipa::ToSchema;

use super::rounded;
use crate::Rig;
use crate::checks::check_target;
use crate::operations::Destination;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct VisibilityView {
    pub target: String,
    pub kind: Option<&'static str>,
    pub ra_hours: f64,
    pub dec_degrees: f64,
    pub altitude_degrees: f64,
    pub azimuth_degrees: f64,
    pub within_limits_now: bool,
    /// Which limit, when it is not.
    pub limit: Option<String>,
    /// The night in progress or, after sunrise, the next.
    pub night: Date,
    /// Null on a night with no full darkness.
    pub dusk_utc: Option<Timestamp>,
    pub dawn_utc: Option<Timestamp>,
    pub dark_hours: f64,
    pub transit_utc: Timestamp,
    pub transit_altitude_degrees: f64,
    pub hours_above_30_in_darkness: f64,
    pub moon_distance_degrees: f64,
    pub moon_illumination: f64,
}

impl Rig {
    /// `arguments` are those of `check_target_visibility`.
    pub fn visibility(&self, arguments: &Arguments) -> Result<VisibilityView, Refusal> {
        let destination = Destination::from_arguments(arguments)?;
        let (position, site, now) = (destination.position(), self.settings.site, self.clock.now().utc);
        let visibility = Visibility::of(position, site, now);
        let limit = check_target(position, &Sky::at(site, now), &self.settings).err();
        let to_the_second = |time: Timestamp| time.round(jiff::Unit::Second).unwrap_or(time);
        Ok(VisibilityView {
            target: destination.label(),
            kind: match destination {
                Destination::Named(target) => Some(target.kind),
                _ => None,
            },
            ra_hours: rounded(position.ra_hours(), 6) % 24.0,
            dec_degrees: rounded(position.dec_degrees(), 5),
            altitude_degrees: rounded(visibility.now.altitude_degrees, 3),
            azimuth_degrees: rounded(visibility.now.azimuth_degrees, 3) % 360.0,
            within_limits_now: limit.is_none(),
            limit: limit.map(|refusal| refusal.to_string()),
            night: visibility.night.date,
            dusk_utc: visibility.night.dusk.map(to_the_second),
            dawn_utc: visibility.night.dawn.map(to_the_second),
            dark_hours: rounded(visibility.night.dark_hours(), 3),
            transit_utc: to_the_second(visibility.transit),
            transit_altitude_degrees: rounded(visibility.transit_altitude_degrees, 2),
            hours_above_30_in_darkness: rounded(visibility.hours_above_30_in_darkness, 3),
            moon_distance_degrees: rounded(visibility.moon_distance_degrees, 3),
            moon_illumination: rounded(visibility.moon_illumination, 2),
        })
    }
}
