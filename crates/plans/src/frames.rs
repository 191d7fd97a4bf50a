//! One row of a target's frames.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::sequence::is_default;

const UNTIL_END: &str = "until_end";

/// Frames that are all alike. A setting that is left out stays as the rig has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frames {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// For a bias, 0 is the camera's shortest. With `auto_exposure`, this is the first try.
    pub seconds: f64,
    /// The total, however the rows take turns.
    pub count: Count,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: FrameKind,
    /// When interleaved, how many to take before the next row's turn; 1 if left out.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub per_turn: Option<u32>,
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub gain: Option<u32>,
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    /// The same along both axes.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub binning: Option<u32>,
    /// After one of these frames, dither if this many lights were taken since the last dither.
    /// 0 is never.
    #[serde(default, deserialize_with = "whole", skip_serializing_if = "Option::is_none")]
    pub dither_every: Option<u32>,
    /// The rig finds the exposure of these flats.
    #[serde(default, skip_serializing_if = "is_default")]
    pub auto_exposure: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FrameKind {
    #[default]
    Light,
    Dark,
    Flat,
    Bias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exactly(u32),
    /// Until the target's time is up. It is spelled out, so that no slip can make a row endless.
    UntilEnd,
}

impl Frames {
    pub fn is_light(&self) -> bool {
        self.kind == FrameKind::Light
    }

    /// Of one frame.
    pub fn duration(&self) -> Duration {
        Duration::try_from_secs_f64(self.seconds).unwrap_or_default()
    }
}

impl FrameKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Light => "light",
            Self::Dark => "dark",
            Self::Flat => "flat",
            Self::Bias => "bias",
        }
    }
}

impl Default for Count {
    fn default() -> Self {
        Self::Exactly(1)
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Exactly(count) => serializer.serialize_u32(*count),
            Self::UntilEnd => serializer.serialize_str(UNTIL_END),
        }
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        match value.as_f64().and_then(whole_number) {
            Some(count) => Ok(Self::Exactly(count)),
            None if value == UNTIL_END => Ok(Self::UntilEnd),
            None => Err(de::Error::custom(format_args!(
                "it must be a whole number of frames or \"{UNTIL_END}\", not {value}"
            ))),
        }
    }
}

impl fmt::Display for Frames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_light() {
            write!(f, "{}, ", self.kind.name())?;
        }
        write!(f, "{}, ", self.filter.as_deref().unwrap_or("no filter"))?;
        match self.count {
            Count::Exactly(count) => write!(f, "{count} x {} s", self.seconds)?,
            Count::UntilEnd => write!(f, "{} s until time is up", self.seconds)?,
        }
        let settings = [
            ("per turn", self.per_turn),
            ("gain", self.gain),
            ("offset", self.offset),
            ("binning", self.binning),
            ("dither every", self.dither_every.filter(|&every| every > 0)),
        ];
        for (label, value) in settings {
            if let Some(value) = value {
                write!(f, ", {label} {value}")?;
            }
        }
        f.write_str(if self.dither_every == Some(0) { ", no dither" } else { "" })?;
        f.write_str(if self.auto_exposure { ", auto-exposed" } else { "" })
    }
}

pub(crate) fn whole_number(number: f64) -> Option<u32> {
    let whole = number as u32;
    (f64::from(whole) == number).then_some(whole)
}

/// Many programs write 100 as 100.0.
fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    let not_whole =
        |number| de::Error::custom(format_args!("it must be a whole number from 0 up, not {number:?}"));
    Option::deserialize(deserializer)?
        .map(|number| whole_number(number).ok_or_else(|| not_whole(number)))
        .transpose()
}
