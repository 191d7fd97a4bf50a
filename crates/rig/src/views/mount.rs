//! The mount, as agents and the owner see it.

use serde::Serialize;
use sky::Sky;
use utoipa::ToSchema;

use super::rounded;
use crate::Settings;
use crate::checks::Conditions;

/// Positions are J2000, corrected by what centering found, and null while the mount is not answering or its position is unknown.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct MountView {
    pub ra_hours: Option<f64>,
    pub dec_degrees: Option<f64>,
    pub altitude_degrees: Option<f64>,
    pub azimuth_degrees: Option<f64>,
    pub hour_angle_hours: Option<f64>,
    pub pier_side: Option<&'static str>,
    pub parked: Option<bool>,
    pub tracking: Option<bool>,
    pub slewing: Option<bool>,
    /// An operation holds the mount.
    pub busy: bool,
    pub position_unknown: bool,
    pub age_seconds: Option<f64>,
    /// Why there is no reading.
    pub fault: Option<String>,
}

impl MountView {
    pub(super) fn of(conditions: &Conditions, settings: &Settings) -> Self {
        let view = Self {
            busy: conditions.busy.is_some(),
            position_unknown: conditions.position_unknown,
            ..Self::default()
        };
        let mount = match conditions.mount(settings) {
            Ok(mount) => mount,
            Err(silence) => return Self { fault: Some(silence.to_string()), ..view },
        };
        let state = &mount.state;
        let view = Self {
            // A park that the position belies is neither parked nor known to be otherwise.
            parked: Some(state.parked).filter(|&parked| !parked || mount.doubt_about_park().is_none()),
            tracking: Some(state.tracking),
            slewing: Some(state.slewing),
            age_seconds: Some(rounded(
                conditions.now.elapsed.saturating_sub(mount.at.elapsed).as_secs_f64(),
                1,
            )),
            ..view
        };
        if conditions.position_unknown {
            return view;
        }
        let sky = Sky::at(settings.site, mount.at.utc);
        let corrected = |place| conditions.offset.unwrap_or_default().applied_to(place);
        let (position, place) =
            (sky.j2000(sky.equatorial(corrected(sky.local(state.position)))), corrected(mount.place));
        let horizontal = place.horizontal(settings.site);
        Self {
            ra_hours: Some(rounded(position.ra_hours(), 6) % 24.0),
            dec_degrees: Some(rounded(position.dec_degrees(), 5)),
            altitude_degrees: Some(rounded(horizontal.altitude_degrees, 3)),
            azimuth_degrees: Some(rounded(horizontal.azimuth_degrees, 3) % 360.0),
            hour_angle_hours: Some(rounded(place.hour_angle_hours(), 4)),
            pier_side: conditions.pier.side(&mount).filter(|_| settings.flips()).map(|side| side.name()),
            ..view
        }
    }
}
