//! Right ascension and declination, with the frame in the type.

use std::fmt;
use std::marker::PhantomData;

use sofars::vm::{c2s, s2c, sepp};

use crate::ephemeris::Vector;
use crate::invalid::{Bounds, InvalidValue};
use crate::sexagesimal::{DEGREE_MARKS, HOUR_MARKS, parse_with_marks};

pub(crate) const DEGREES_PER_HOUR: f64 = 15.0;

const RIGHT_ASCENSION: Bounds = Bounds {
    field: "ra_hours",
    range: 0.0..=24.0,
    rule: "it must be in hours from 0 to 24 (if you have degrees, divide by 15)",
};
pub(crate) const DECLINATION: Bounds =
    Bounds { field: "dec_degrees", range: -90.0..=90.0, rule: "it must be in degrees from -90 to 90" };

const RA_FORMS: &str = "it must be in hours, written like 13.498 or 13:29:52.7 with minutes and seconds \
                        under 60 (if you have degrees, divide by 15)";
const DEC_FORMS: &str =
    "it must be in degrees, written like -47.195 or -47:11:43 with minutes and seconds under 60";

/// Marks the frame of catalogues, sequences and plate solutions: ICRS.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Catalogue {}

/// Marks the frame of most mounts: the apparent place on the true equator and equinox of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apparent {}

/// A catalogue position.
pub type J2000 = Equatorial<Catalogue>;

/// An apparent position, some 20′ from the catalogue's. Only [`Sky`](crate::Sky) converts between them.
pub type OfDate = Equatorial<Apparent>;

/// A point on the sky, always finite and in range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Equatorial<Frame> {
    ra_hours: f64,
    dec_degrees: f64,
    frame: PhantomData<Frame>,
}

impl<Frame: Copy> Equatorial<Frame> {
    /// 24 hours wraps to 0. Anything larger is refused, never taken for degrees.
    pub fn new(ra_hours: f64, dec_degrees: f64) -> Result<Self, InvalidValue> {
        Ok(Self::wrapping(RIGHT_ASCENSION.check(ra_hours)?, DECLINATION.check(dec_degrees)?))
    }

    /// Reads hours and degrees, each decimal or sexagesimal.
    pub fn parse(ra: &str, dec: &str) -> Result<Self, InvalidValue> {
        let ra_hours = parse_with_marks(ra, HOUR_MARKS)
            .ok_or_else(|| InvalidValue::text(RIGHT_ASCENSION.field, ra, RA_FORMS))?;
        let dec_degrees = parse_with_marks(dec, DEGREE_MARKS)
            .ok_or_else(|| InvalidValue::text(DECLINATION.field, dec, DEC_FORMS))?;
        Self::new(ra_hours, dec_degrees)
    }

    pub fn ra_hours(&self) -> f64 {
        self.ra_hours
    }

    pub fn dec_degrees(&self) -> f64 {
        self.dec_degrees
    }

    pub fn separation_degrees(&self, other: Self) -> f64 {
        sepp(&self.direction(), &other.direction()).to_degrees()
    }

    pub(crate) fn wrapping(ra_hours: f64, dec_degrees: f64) -> Self {
        Self { ra_hours: wrap(ra_hours, 24.0), dec_degrees, frame: PhantomData }
    }

    pub(crate) fn direction(&self) -> Vector {
        direction(self.ra_hours, self.dec_degrees)
    }

    pub(crate) fn towards(vector: Vector) -> Self {
        let (ra, dec) = c2s(&vector);
        Self::wrapping(ra.to_degrees() / DEGREES_PER_HOUR, dec.to_degrees())
    }
}

impl<Frame> fmt::Display for Equatorial<Frame> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Rounding before splitting lets 59.96 s carry into the minutes.
        let tenths = (self.ra_hours * 36_000.0).round() as u32;
        let (hours, minutes, seconds) = split_seconds(tenths / 10);
        write!(f, "RA {:02}h {minutes:02}m {seconds:02}.{}s, ", hours % 24, tenths % 10)?;

        let arcseconds = (self.dec_degrees * 3_600.0).round() as i32;
        let sign = if arcseconds < 0 { '-' } else { '+' };
        let (degrees, minutes, seconds) = split_seconds(arcseconds.unsigned_abs());
        write!(f, "Dec {sign}{degrees:02}° {minutes:02}′ {seconds:02}″")
    }
}

fn split_seconds(seconds: u32) -> (u32, u32, u32) {
    (seconds / 3_600, seconds / 60 % 60, seconds % 60)
}

pub(crate) fn direction(hours: f64, degrees: f64) -> Vector {
    s2c((hours * DEGREES_PER_HOUR).to_radians(), degrees.to_radians())
}

/// Wraps into `0..turn`.
pub(crate) fn wrap(angle: f64, turn: f64) -> f64 {
    // The remainder of a tiny negative angle rounds up to a whole turn.
    let wrapped = angle.rem_euclid(turn);
    if wrapped < turn { wrapped } else { 0.0 }
}

/// Wraps to within half a turn of zero. An angle already there is returned bit for bit.
pub fn wrap_signed(angle: f64, turn: f64) -> f64 {
    let half = turn / 2.0;
    if angle.abs() <= half { angle } else { wrap(angle + half, turn) - half }
}
