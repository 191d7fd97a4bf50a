//! Directions that are fixed to the ground.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use sofars::coords::{ae2hd, hd2ae};
use sofars::vm::sepp;

use crate::equatorial::{DECLINATION, DEGREES_PER_HOUR, direction, wrap, wrap_signed};
use crate::invalid::{Bounds, InvalidValue};
use crate::site::Site;
use crate::time::SIDEREAL_HOUR_SECONDS;

const HOUR_ANGLE: Bounds = Bounds {
    field: "hour_angle_hours",
    range: -24.0..=24.0,
    rule: "it must be in hours from -24 to 24, west of the meridian positive",
};

/// Hour angle and declination of date: where a mount that is not tracking stays pointed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedLocal")]
pub struct Local {
    hour_angle_hours: f64,
    dec_degrees: f64,
}

impl Local {
    /// Never above the horizon at any site.
    const UNDERFOOT: Self = Self { hour_angle_hours: 12.0, dec_degrees: 0.0 };

    pub fn new(hour_angle_hours: f64, dec_degrees: f64) -> Result<Self, InvalidValue> {
        Ok(Self::wrapping(HOUR_ANGLE.check(hour_angle_hours)?, DECLINATION.check(dec_degrees)?))
    }

    /// For values computed from finite ones: wraps the hour angle, and folds a declination beyond ±90°
    /// over the pole. Should one not be finite, the result is below the horizon, where checks refuse it.
    pub fn wrapping(hour_angle_hours: f64, dec_degrees: f64) -> Self {
        if !(hour_angle_hours.is_finite() && dec_degrees.is_finite()) {
            return Self::UNDERFOOT;
        }
        let dec = wrap_signed(dec_degrees, 360.0);
        let (hour_angle, dec_degrees) = if dec.abs() > 90.0 {
            (hour_angle_hours + 12.0, 180_f64.copysign(dec) - dec)
        } else {
            (hour_angle_hours, dec)
        };
        Self { hour_angle_hours: wrap_signed(hour_angle, 24.0), dec_degrees }
    }

    /// From -12 to 12, negative while east of the meridian.
    pub fn hour_angle_hours(&self) -> f64 {
        self.hour_angle_hours
    }

    pub fn dec_degrees(&self) -> f64 {
        self.dec_degrees
    }

    pub fn separation_degrees(&self, other: Self) -> f64 {
        let [from, to] = [*self, other].map(|point| direction(point.hour_angle_hours, point.dec_degrees));
        sepp(&from, &to).to_degrees()
    }

    pub fn horizontal(&self, site: Site) -> Horizontal {
        let hour_angle = (self.hour_angle_hours * DEGREES_PER_HOUR).to_radians();
        let [azimuth, altitude] =
            hd2ae(hour_angle, self.dec_degrees.to_radians(), site.latitude().to_radians())
                .map(f64::to_degrees);
        Horizontal { altitude_degrees: altitude, azimuth_degrees: wrap(azimuth, 360.0) }
    }

    /// Where a tracked point will be that much later.
    pub fn after(&self, duration: Duration) -> Self {
        Self::wrapping(
            self.hour_angle_hours + duration.as_secs_f64() / SIDEREAL_HOUR_SECONDS,
            self.dec_degrees,
        )
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a position with hour_angle_hours and dec_degrees")]
struct UncheckedLocal {
    hour_angle_hours: f64,
    dec_degrees: f64,
}

impl TryFrom<UncheckedLocal> for Local {
    type Error = InvalidValue;

    fn try_from(local: UncheckedLocal) -> Result<Self, InvalidValue> {
        Self::new(local.hour_angle_hours, local.dec_degrees)
    }
}

/// Altitude without refraction, and azimuth from north through east.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Horizontal {
    pub altitude_degrees: f64,
    pub azimuth_degrees: f64,
}

impl Horizontal {
    pub fn local(&self, site: Site) -> Local {
        let [azimuth, altitude] = [self.azimuth_degrees, self.altitude_degrees].map(f64::to_radians);
        let [hour_angle, dec] = ae2hd(azimuth, altitude, site.latitude().to_radians()).map(f64::to_degrees);
        Local::wrapping(hour_angle / DEGREES_PER_HOUR, dec)
    }
}
