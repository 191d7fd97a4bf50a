//! The bundled Tycho-2 star catalogue: 2.5 million stars, nearly complete to magnitude 11.5.
//!
//! The file is part of the program and is read in place, so only the pages that a search touches
//! ever reach memory.

mod cells;
mod cone;

pub use cone::stars_within;

/// The terms that must go with any copy of the catalogue.
pub const LICENSE: &str = include_str!("../data/LICENSE.tycho2");

/// A star at its J2000 position, moved by its proper motion to 2026.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Star {
    pub ra_degrees: f64,
    pub dec_degrees: f64,
    /// Roughly Johnson V, in steps of 0.07.
    pub magnitude: f64,
    /// The same position, as [`direction`] gives it.
    pub direction: [f64; 3],
}

/// The unit vector to a position: x points to RA 0 on the equator, and z to the north pole.
pub fn direction(ra_degrees: f64, dec_degrees: f64) -> [f64; 3] {
    let (sin_ra, cos_ra) = ra_degrees.to_radians().sin_cos();
    let (sin_dec, cos_dec) = dec_degrees.to_radians().sin_cos();
    [cos_dec * cos_ra, cos_dec * sin_ra, sin_dec]
}

/// The dot product, which for two directions is the cosine of the angle between them.
#[inline]
pub fn dot([ax, ay, az]: [f64; 3], [bx, by, bz]: [f64; 3]) -> f64 {
    ax * bx + ay * by + az * bz
}
