//! The owner's horizon: trees, roofs and hills.

use serde::{Deserialize, Serialize};

use crate::equatorial::wrap;
use crate::invalid::{Bounds, InvalidValue};

const AZIMUTH: Bounds = Bounds {
    field: "a horizon azimuth",
    range: 0.0..=360.0,
    rule: "it must be in degrees from 0 to 360, from north through east",
};
const ALTITUDE: Bounds =
    Bounds { field: "a horizon altitude", range: -90.0..=90.0, rule: "it must be in degrees from -90 to 90" };

/// Points of (azimuth, altitude) in degrees, joined by straight lines. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>")]
pub struct Horizon(Vec<(f64, f64)>);

impl Horizon {
    /// Takes the points in any order. Two at one azimuth are a vertical edge, met in the order given.
    pub fn new(points: Vec<(f64, f64)>) -> Result<Self, InvalidValue> {
        let mut points = points
            .into_iter()
            .map(|(azimuth, altitude)| Ok((AZIMUTH.check(azimuth)?, ALTITUDE.check(altitude)?)))
            .collect::<Result<Vec<_>, InvalidValue>>()?;
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self(points))
    }

    /// In order of azimuth.
    pub fn points(&self) -> &[(f64, f64)] {
        &self.0
    }

    /// The altitude of the horizon in that direction, or `None` if there are no points.
    pub fn altitude_at(&self, azimuth_degrees: f64) -> Option<f64> {
        let (first, last) = (self.0.first()?, self.0.last()?);
        // In an unknown direction, the highest obstacle is the only safe answer.
        if !azimuth_degrees.is_finite() {
            return self.0.iter().map(|point| point.1).reduce(f64::max);
        }
        let azimuth = wrap(azimuth_degrees, 360.0);
        let (before, after) = self.0.split_at(self.0.partition_point(|point| point.0 <= azimuth));
        let left = before.last().copied().unwrap_or((last.0 - 360.0, last.1));
        let right = after.first().copied().unwrap_or((first.0 + 360.0, first.1));
        Some(left.1 + (right.1 - left.1) * (azimuth - left.0) / (right.0 - left.0))
    }
}

impl TryFrom<Vec<(f64, f64)>> for Horizon {
    type Error = InvalidValue;

    fn try_from(points: Vec<(f64, f64)>) -> Result<Self, InvalidValue> {
        Self::new(points)
    }
}
