//! The sky over one site at one instant.

use jiff::Timestamp;
use serde::Serialize;
use sofars::consts::{DAU, WGS84};
use sofars::coords::gd2gc;
use sofars::vm::{pmp, ppsp, sepp};

use crate::ephemeris::{Ephemeris, Vector};
use crate::equatorial::{DEGREES_PER_HOUR, J2000, OfDate, wrap};
use crate::local::{Horizontal, Local};
use crate::site::Site;

/// The altitude of the Sun's centre when refraction lifts its upper limb to the horizon.
pub(crate) const SUNSET_ALTITUDE: f64 = -0.833;
pub(crate) const DARKNESS_ALTITUDE: f64 = -18.0;

/// Converts between frames and places the Sun and Moon. It is cheap to make one for every reading.
#[derive(Clone, Copy, Debug)]
pub struct Sky {
    site: Site,
    ephemeris: Ephemeris,
    sidereal_time_hours: f64,
}

impl Sky {
    pub fn at(site: Site, utc: Timestamp) -> Self {
        Self::at_unix_seconds(site, utc.as_duration().as_secs_f64())
    }

    pub(crate) fn at_unix_seconds(site: Site, seconds: f64) -> Self {
        let ephemeris = Ephemeris::at(seconds);
        let sidereal_degrees = ephemeris.sidereal_angle().to_degrees() + site.longitude();
        Self { site, ephemeris, sidereal_time_hours: wrap(sidereal_degrees / DEGREES_PER_HOUR, 24.0) }
    }

    pub fn site(&self) -> Site {
        self.site
    }

    /// Local apparent sidereal time.
    pub fn sidereal_time_hours(&self) -> f64 {
        self.sidereal_time_hours
    }

    pub fn of_date(&self, position: J2000) -> OfDate {
        OfDate::towards(self.ephemeris.apparent(position.direction()))
    }

    pub fn j2000(&self, position: OfDate) -> J2000 {
        J2000::towards(self.ephemeris.catalogue(position.direction()))
    }

    pub fn local(&self, position: OfDate) -> Local {
        Local::wrapping(self.sidereal_time_hours - position.ra_hours(), position.dec_degrees())
    }

    pub fn equatorial(&self, position: Local) -> OfDate {
        OfDate::wrapping(self.sidereal_time_hours - position.hour_angle_hours(), position.dec_degrees())
    }

    pub fn horizontal(&self, position: OfDate) -> Horizontal {
        self.local(position).horizontal(self.site)
    }

    /// The Sun's centre, seen from the site.
    pub fn sun(&self) -> OfDate {
        self.seen_from_site(self.ephemeris.sun())
    }

    /// The Moon's centre, seen from the site: up to 1° from where an almanac puts it.
    pub fn moon(&self) -> OfDate {
        self.seen_from_site(self.ephemeris.moon())
    }

    /// The lit fraction of the Moon's disc, from 0 to 1.
    pub fn moon_illumination(&self) -> f64 {
        let moon = self.ephemeris.moon();
        let phase_angle = sepp(&moon, &pmp(&moon, &self.ephemeris.sun()));
        (1.0 + phase_angle.cos()) / 2.0
    }

    /// Whether the Sun's upper limb shows above a level horizon.
    pub fn sun_is_up(&self) -> bool {
        self.twilight() == Twilight::Day
    }

    pub fn twilight(&self) -> Twilight {
        match self.sun_altitude_degrees() {
            ..DARKNESS_ALTITUDE => Twilight::Dark,
            ..-12.0 => Twilight::Astronomical,
            ..-6.0 => Twilight::Nautical,
            ..SUNSET_ALTITUDE => Twilight::Civil,
            _ => Twilight::Day,
        }
    }

    pub(crate) fn sun_altitude_degrees(&self) -> f64 {
        self.horizontal(self.sun()).altitude_degrees
    }

    fn seen_from_site(&self, geocentric: Vector) -> OfDate {
        // Sidereal time in place of longitude gives the site's position on the equinox of date.
        let sidereal_angle = (self.sidereal_time_hours * DEGREES_PER_HOUR).to_radians();
        let site_metres =
            gd2gc(WGS84, sidereal_angle, self.site.latitude().to_radians(), self.site.elevation_m());
        OfDate::towards(ppsp(&geocentric, -1.0 / DAU, &site_metres.unwrap_or_default()))
    }
}

/// How dark the sky is, by the Sun's altitude.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Twilight {
    Day,
    /// From sunset to -6°.
    Civil,
    /// From -6° to -12°.
    Nautical,
    /// From -12° to -18°.
    Astronomical,
    Dark,
}

impl Twilight {
    /// The same word that it is serialized as.
    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Civil => "civil",
            Self::Nautical => "nautical",
            Self::Astronomical => "astronomical",
            Self::Dark => "dark",
        }
    }
}
