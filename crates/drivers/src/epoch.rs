//! The frame a mount counts its coordinates in. Nothing outside this crate sees any but `OfDate`.

use serde::Deserialize;
use sky::{InvalidValue, J2000, OfDate, Sky};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Epoch {
    J2000,
    OfDate,
}

impl Epoch {
    pub(crate) fn decode(self, ra_hours: f64, dec_degrees: f64, sky: &Sky) -> Result<OfDate, InvalidValue> {
        match self {
            Self::J2000 => Ok(sky.of_date(J2000::new(ra_hours, dec_degrees)?)),
            Self::OfDate => OfDate::new(ra_hours, dec_degrees),
        }
    }

    /// Right ascension in hours and declination in degrees.
    pub(crate) fn encode(self, position: OfDate, sky: &Sky) -> (f64, f64) {
        match self {
            Self::J2000 => {
                let position = sky.j2000(position);
                (position.ra_hours(), position.dec_degrees())
            }
            Self::OfDate => (position.ra_hours(), position.dec_degrees()),
        }
    }
}
