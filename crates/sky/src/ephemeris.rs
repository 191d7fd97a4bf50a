//! The Earth's orientation and orbit, and the Moon's, from SOFA's models.
//!
//! Precession, nutation and the orbit take some fifty microseconds to compute but change slowly. They are
//! evaluated on a fixed grid of times and remembered, so a result never depends on what was asked before.

use std::cell::{Cell, RefCell};

use sofars::consts::{DAYSEC, DC, DJ00};
use sofars::eph::{epv00, moon98};
use sofars::erst::{ee00, era00, gmst06};
use sofars::pnp::pn00b;
use sofars::vm::{pdp, pn, ppsp, rxp, sxp, trxp};

pub(crate) type Vector = [f64; 3];
type Matrix = [Vector; 3];

/// Three hours from a grid point, the slow terms are out by less than 0.1″.
const GRID_DAYS: f64 = 0.25;
const REMEMBERED_GRID_POINTS: usize = 16;
/// For a minute the Moon keeps to a straight line, to a thousandth of an arcsecond.
const MOON_GRID_DAYS: f64 = 60.0 / DAYSEC;

const J2000_UNIX_SECONDS: f64 = 946_728_000.0;
/// True since 2017. A further leap second would move the Moon by 0.5″ and everything else by far less.
const TT_MINUS_UTC_DAYS: f64 = 69.184 / DAYSEC;
const SIDEREAL_YEAR_DAYS: f64 = 365.256_363;

thread_local! {
    static REMEMBERED: RefCell<[Option<SlowTerms>; REMEMBERED_GRID_POINTS]> =
        const { RefCell::new([None; REMEMBERED_GRID_POINTS]) };
    static LAST_MOON: Cell<Option<(f64, [Vector; 2])>> = const { Cell::new(None) };
}

/// The view from the Earth's centre at one instant. Vectors are in au, on the true equator and equinox.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ephemeris {
    /// UTC days since J2000. UTC stands in for UT1, which costs at most 0.9 s or 0.004°.
    days: f64,
    slow: SlowTerms,
}

impl Ephemeris {
    pub fn at(unix_seconds: f64) -> Self {
        let days = (unix_seconds - J2000_UNIX_SECONDS) / DAYSEC;
        Self { days, slow: SlowTerms::nearest(days) }
    }

    /// Greenwich apparent sidereal time in radians, not wrapped.
    pub fn sidereal_angle(&self) -> f64 {
        era00(DJ00, self.days) + self.slow.sidereal_minus_rotation_angle
    }

    /// Applies precession, nutation and annual aberration to a catalogue direction.
    pub fn apparent(&self, catalogue: Vector) -> Vector {
        ppsp(&rotate(&self.slow.to_date, catalogue), 1.0 / DC, &self.slow.earth_velocity)
    }

    /// The exact inverse of [`Self::apparent`], for a unit vector.
    pub fn catalogue(&self, apparent: Vector) -> Vector {
        // Aberration added the velocity to a unit vector: find the length that this sum had.
        let velocity = sxp(1.0 / DC, &self.slow.earth_velocity);
        let along = pdp(&apparent, &velocity);
        let length = along + (1.0 + along * along - pdp(&velocity, &velocity)).sqrt();
        let mut catalogue = Vector::default();
        trxp(&self.slow.to_date, &ppsp(&sxp(length, &apparent), -1.0, &velocity), &mut catalogue);
        catalogue
    }

    pub fn sun(&self) -> Vector {
        let SlowTerms { days, earth_position, earth_velocity, .. } = self.slow;
        // The Sun is seen where it was, relative to us, when its light left.
        let light_days = pn(&earth_position).0 / DC;
        sxp(-1.0, &ppsp(&earth_position, self.days - days - light_days, &earth_velocity))
    }

    pub fn moon(&self) -> Vector {
        let days = (self.days / MOON_GRID_DAYS).round() * MOON_GRID_DAYS;
        let remembered = LAST_MOON.get().filter(|&(at, _)| at == days);
        let (_, [position, velocity]) =
            remembered.unwrap_or_else(|| (days, moon98(DJ00, days + TT_MINUS_UTC_DAYS)));
        LAST_MOON.set(Some((days, [position, velocity])));
        rotate(&self.slow.to_date, ppsp(&position, self.days - days, &velocity))
    }
}

#[derive(Clone, Copy, Debug)]
struct SlowTerms {
    days: f64,
    to_date: Matrix,
    sidereal_minus_rotation_angle: f64,
    /// From the Sun, in au.
    earth_position: Vector,
    /// In au a day.
    earth_velocity: Vector,
}

impl SlowTerms {
    fn nearest(days: f64) -> Self {
        let index = (days / GRID_DAYS).round();
        let days = index * GRID_DAYS;
        let slot = (index as i64).rem_euclid(REMEMBERED_GRID_POINTS as i64) as usize;
        REMEMBERED.with_borrow_mut(|remembered| match remembered.get_mut(slot) {
            Some(Some(terms)) if terms.days == days => *terms,
            Some(stale) => *stale.insert(Self::compute(days)),
            None => Self::compute(days),
        })
    }

    fn compute(days: f64) -> Self {
        let tt = days + TT_MINUS_UTC_DAYS;
        let (nutation_in_longitude, _, obliquity, .., to_date) = pn00b(DJ00, tt);
        let sidereal_angle = gmst06(DJ00, days, DJ00, tt) + ee00(DJ00, tt, obliquity, nutation_in_longitude);
        let [earth_position, earth_velocity] = earth_orbit(tt).map(|vector| rotate(&to_date, vector));
        Self {
            days,
            to_date,
            sidereal_minus_rotation_angle: sidereal_angle - era00(DJ00, days),
            earth_position,
            earth_velocity,
        }
    }
}

/// The Earth's heliocentric position and velocity.
fn earth_orbit(tt: f64) -> [Vector; 2] {
    // The model covers 1900 to 2100. The orbit repeats, so a clock that is far out gets the same season.
    let heliocentric = |tt| epv00(DJ00, tt).map(|(heliocentric, _)| heliocentric);
    heliocentric(tt).or_else(|| heliocentric(tt % SIDEREAL_YEAR_DAYS)).unwrap_or_default()
}

fn rotate(matrix: &Matrix, vector: Vector) -> Vector {
    let mut rotated = Vector::default();
    rxp(matrix, &vector, &mut rotated);
    rotated
}
