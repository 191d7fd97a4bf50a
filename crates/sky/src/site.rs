//! Where the rig stands.

use serde::{Deserialize, Serialize};

use crate::invalid::{Bounds, InvalidValue};

const LATITUDE: Bounds = Bounds {
    field: "latitude",
    range: -90.0..=90.0,
    rule: "it must be from -90 to 90 degrees, north positive",
};
const LONGITUDE: Bounds = Bounds {
    field: "longitude",
    range: -180.0..=180.0,
    rule: "it must be from -180 to 180 degrees, east positive and west negative",
};
const ELEVATION: Bounds =
    Bounds { field: "elevation_m", range: -500.0..=9_000.0, rule: "it must be from -500 to 9000 metres" };

/// A place on Earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedSite")]
pub struct Site {
    latitude: f64,
    longitude: f64,
    elevation_m: f64,
}

impl Site {
    pub fn new(latitude: f64, longitude: f64, elevation_m: f64) -> Result<Self, InvalidValue> {
        Ok(Self {
            latitude: LATITUDE.check(latitude)?,
            longitude: LONGITUDE.check(longitude)?,
            elevation_m: ELEVATION.check(elevation_m)?,
        })
    }

    /// Degrees, north positive.
    pub fn latitude(&self) -> f64 {
        self.latitude
    }

    /// Degrees from -180 to 180, east positive.
    pub fn longitude(&self) -> f64 {
        self.longitude
    }

    pub fn elevation_m(&self) -> f64 {
        self.elevation_m
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a site with latitude and longitude")]
struct UncheckedSite {
    latitude: f64,
    longitude: f64,
    #[serde(default)]
    elevation_m: f64,
}

impl TryFrom<UncheckedSite> for Site {
    type Error = InvalidValue;

    fn try_from(site: UncheckedSite) -> Result<Self, InvalidValue> {
        Self::new(site.latitude, site.longitude, site.elevation_m)
    }
}
