//! A sequence as it is stored. Owners keep these for years: add optional fields, and change none.

use std::fmt;

use serde::{Deserialize, Serialize};
use sky::J2000;

use crate::frames::Frames;
use crate::time_of_night::TimeOfNight;

/// A night's work. One that comes from anywhere but [`import`](crate::import) needs [`Self::check`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sequence {
    pub name: String,
    #[serde(default)]
    pub before: Vec<Before>,
    #[serde(default)]
    pub after: Vec<After>,
    pub targets: Vec<Target>,
    /// After the last target, go through them all again for as long as any has time left.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeat_targets: bool,
    /// Frames from earlier nights count towards each row's `count`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub carry_counts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Before {
    Unpark,
    OpenRoof,
    OpenCover,
    CoolToCelsius(f64),
    WaitUntil(TimeOfNight),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum After {
    Park,
    CloseCover,
    CloseRoof,
    Warm,
}

/// Frames to take in one place. Only lights need a position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ra_hours: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dec_degrees: Option<f64>,
    /// The framing angle: the top of the frame, from north through east.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position_angle_degrees: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<TimeOfNight>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<TimeOfNight>,
    /// Adds to the rig's own limits, and never loosens them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_altitude_degrees: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub order: Order,
    pub frames: Vec<Frames>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Each row is finished before the next begins.
    #[default]
    ByFilter,
    /// The rows take turns, and one that is finished drops out.
    Interleaved,
}

impl Sequence {
    /// A draft can be kept and edited but not started: it lacks a target, a position or frames.
    pub fn is_draft(&self) -> bool {
        let unfinished = |target: &Target| {
            target.frames.is_empty() || (target.has_lights() && target.position().is_none())
        };
        self.targets.is_empty() || self.targets.iter().any(unfinished)
    }

    pub fn has_lights(&self) -> bool {
        self.targets.iter().any(Target::has_lights)
    }
}

impl Target {
    pub fn has_lights(&self) -> bool {
        self.frames.iter().any(Frames::is_light)
    }

    pub fn position(&self) -> Option<J2000> {
        J2000::new(self.ra_hours?, self.dec_degrees?).ok()
    }
}

impl fmt::Display for Before {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unpark => f.write_str("unpark"),
            Self::OpenRoof => f.write_str("open the roof"),
            Self::OpenCover => f.write_str("open the cover"),
            Self::CoolToCelsius(celsius) => write!(f, "cool to {celsius} °C"),
            Self::WaitUntil(time) => write!(f, "wait until {time}"),
        }
    }
}

impl fmt::Display for After {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Park => "park",
            Self::CloseCover => "close the cover",
            Self::CloseRoof => "close the roof",
            Self::Warm => "warm the camera",
        })
    }
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
