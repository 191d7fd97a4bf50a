//! How an equatorial mount's two axes stand when it points somewhere.

use serde::{Deserialize, Serialize};
use sky::{Local, wrap_signed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MountKind {
    /// Has a counterweight, and must change pier side at the meridian.
    #[default]
    German,
    /// Equatorial, with no pier sides.
    Fork,
    /// Turns about the vertical, so it has no pier sides and no polar axis.
    AltAz,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PierSide {
    /// East of the pier, looking west: the side after the flip.
    East,
    /// West of the pier, looking east.
    West,
}

impl PierSide {
    /// The side that keeps the counterweight down at this hour angle.
    pub fn normal_for(hour_angle_hours: f64) -> Self {
        if hour_angle_hours.rem_euclid(24.0) < 12.0 { Self::East } else { Self::West }
    }

    /// Hours since the meridian crossing, above or below the pole, at which this side stopped being
    /// the normal one. From 12 to 24 the side is normal.
    pub fn hours_past_meridian(self, hour_angle_hours: f64) -> f64 {
        match self {
            Self::West => hour_angle_hours.rem_euclid(24.0),
            Self::East => (hour_angle_hours - 12.0).rem_euclid(24.0),
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::East => Self::West,
            Self::West => Self::East,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::East => "east",
            Self::West => "west",
        }
    }
}

/// Axis angles in degrees. Both are zero at home: counterweight down, pointing at the visible pole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axes {
    pub polar: f64,
    /// From the visible pole; positive on the east side of the pier.
    pub declination: f64,
}

impl Axes {
    pub const HOME: Self = Self { polar: 0.0, declination: 0.0 };

    /// A fork has no sides: pass None.
    pub fn pointing_at(place: Local, side: Option<PierSide>, latitude_degrees: f64) -> Self {
        let from_pole = 90.0 - place.dec_degrees() * latitude_degrees.signum();
        let hour_angle = place.hour_angle_hours() * 15.0;
        let wrapped = |degrees: f64| wrap_signed(degrees, 360.0);
        match side {
            Some(PierSide::East) => Self { polar: wrapped(hour_angle - 90.0), declination: from_pole },
            Some(PierSide::West) => Self { polar: wrapped(hour_angle + 90.0), declination: -from_pole },
            // A fork turns through the upper meridian, never through the lower one.
            None => Self { polar: hour_angle - 90.0, declination: from_pole },
        }
    }

    pub fn pier_side(self) -> PierSide {
        if self.declination < 0.0 { PierSide::West } else { PierSide::East }
    }

    pub fn place(self, latitude_degrees: f64) -> Local {
        let quarter_turn = if self.declination < 0.0 { -90.0 } else { 90.0 };
        Local::wrapping(
            (self.polar + quarter_turn) / 15.0,
            (90.0 - self.declination.abs()) * latitude_degrees.signum(),
        )
    }

    /// The larger of the two axes' turns, which sets how long a move takes.
    pub fn travel_degrees(self, to: Self) -> f64 {
        (to.polar - self.polar).abs().max((to.declination - self.declination).abs())
    }

    /// Where the axes stand once each has turned toward `to` by at most its number of degrees.
    pub fn toward(self, to: Self, polar_degrees: f64, declination_degrees: f64) -> Self {
        let step = |from: f64, to: f64, most: f64| from + (to - from).max(-most).min(most);
        Self {
            polar: step(self.polar, to.polar, polar_degrees),
            declination: step(self.declination, to.declination, declination_degrees),
        }
    }
}
