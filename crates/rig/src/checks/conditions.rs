//! Everything a check may look at, gathered at one moment.

use std::time::Duration;

use devices::{MountState, Reading, Safety, Shutter, WeatherState};
use sky::{Local, Moment, Site, Sky, wrap_signed};
use trust::{Refusal, spoken};

use super::{Offset, PierBelief};
use crate::Settings;

/// Drivers ask a quiet mount every second or so, so this much silence means it is gone.
const MOUNT_SILENCE: Duration = Duration::from_secs(10);
/// Hand controllers keep the site to the arcminute.
const SITE_TOLERANCE_DEGREES: f64 = 0.05;
/// Nearer a pole than this, some mounts report any hour angle and pier side at all.
pub(super) const POLE_DEGREES: f64 = 89.5;
pub(crate) const PARK_TOLERANCE_DEGREES: f64 = 2.0;

/// A device that is not fitted is None.
#[derive(Clone, Debug)]
pub struct Conditions {
    pub now: Moment,
    pub mount: Option<Reading<MountState>>,
    pub cover: Option<Reading<Shutter>>,
    pub roof: Option<Reading<Shutter>>,
    pub weather: Option<Reading<WeatherState>>,
    pub safety_monitor: Option<Reading<Safety>>,
    /// The link on which the mount has been given its site and had its position checked.
    pub introduced_link: Option<u64>,
    pub position_unknown: bool,
    pub pier: PierBelief,
    pub offset: Option<Offset>,
    /// Where a park that is still unproved should have ended, going by earlier ones.
    pub expected_park: Option<Local>,
    pub polar_aligning: bool,
    /// What holds the mount, as a clause.
    pub busy: Option<String>,
}

/// A recent reading from a mount that answers.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub state: MountState,
    pub at: Moment,
    /// Where the tube stands. Worked out on the mount's own time, so a wrong clock does not shift it.
    pub place: Local,
}

impl Sighting {
    pub fn of(reading: Option<&Reading<MountState>>, site: Site, now: Moment) -> Result<Self, Refusal> {
        let reading = reading.ok_or(Refusal::NotFitted("mount"))?;
        let stamped = reading.as_ref().map_err(|fault| not_answering(fault.to_string()))?;
        if stamped.age(now) > MOUNT_SILENCE {
            return Err(not_answering(format!("its last reading is over {} old", spoken(MOUNT_SILENCE))));
        }
        let state = stamped.value.clone();
        let place = match state.sidereal_hours {
            Some(sidereal) => {
                Local::wrapping(sidereal - state.position.ra_hours(), state.position.dec_degrees())
            }
            None => Sky::at(site, state.clock.unwrap_or(stamped.at.utc)).local(state.position),
        };
        Ok(Self { state, at: stamped.at, place })
    }

    /// The driver's own word on its park position stands, if it has one.
    pub fn expecting_park_at(mut self, place: Option<Local>) -> Self {
        self.state.park_position = self.state.park_position.or(place);
        self
    }

    pub fn is_at_the_pole(&self) -> bool {
        self.place.dec_degrees().abs() > POLE_DEGREES
    }

    pub fn holds_site(&self, site: Site) -> bool {
        self.state.site.is_none_or(|held| {
            (held.latitude() - site.latitude()).abs() <= SITE_TOLERANCE_DEGREES
                && wrap_signed(held.longitude() - site.longitude(), 360.0).abs() <= SITE_TOLERANCE_DEGREES
        })
    }

    /// Why the mount cannot be believed to be parked, whatever its flag says.
    pub fn doubt_about_park(&self) -> Option<String> {
        let state = &self.state;
        if !state.parked || state.slewing || state.tracking {
            return Some("the mount does not show itself parked and still".into());
        }
        let distance = self.place.separation_degrees(state.park_position?);
        (distance > PARK_TOLERANCE_DEGREES)
            .then(|| format!("the mount says it is parked but is {distance:.0}° from its park position"))
    }

    /// The mount picks its pier side by its own time and site, so they have to be right.
    pub fn check_clock(&self, settings: &Settings) -> Result<(), Refusal> {
        let too_far = |seconds: &f64| seconds.is_nan() || seconds.abs() > settings.limits.clock_error_seconds;
        let clock = self.state.clock.map(|clock| clock.duration_since(self.at.utc).as_secs_f64());
        if let Some(seconds_ahead) = clock.filter(too_far) {
            return Err(Refusal::MountClock { seconds_ahead });
        }
        let ours = || Sky::at(settings.site, self.at.utc).sidereal_time_hours();
        let sidereal = self.state.sidereal_hours.map(|theirs| wrap_signed(theirs - ours(), 24.0) * 3600.0);
        if let Some(seconds_ahead) = sidereal.filter(too_far) {
            return Err(Refusal::MountSiderealTime { seconds_ahead });
        }
        if self.holds_site(settings.site) { Ok(()) } else { Err(Refusal::MountSite) }
    }
}

impl Conditions {
    /// The mount, once it answers and has been introduced to the rig.
    pub fn mount(&self, settings: &Settings) -> Result<Sighting, Refusal> {
        let sighting = Sighting::of(self.mount.as_ref(), settings.site, self.now)?;
        if self.introduced_link != Some(sighting.state.link) {
            return Err(not_answering("it is still being connected".into()));
        }
        Ok(sighting.expecting_park_at(self.expected_park))
    }

    pub fn is_covered(&self) -> bool {
        matches!(&self.cover, Some(Ok(stamped)) if stamped.value == Shutter::Closed)
    }
}

/// How a fitted cover or roof stands, unless it is known to be open.
pub(super) fn unless_open(shutter: Option<&Reading<Shutter>>) -> Option<String> {
    match shutter? {
        Ok(stamped) => (stamped.value != Shutter::Open).then(|| stamped.value.name().into()),
        Err(fault) => Some(format!("not known to be open ({fault})")),
    }
}

fn not_answering(cause: String) -> Refusal {
    Refusal::NotAnswering { device: "mount", cause }
}
