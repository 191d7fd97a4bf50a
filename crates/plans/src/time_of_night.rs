//! Times that mean the same on any night.

use std::fmt;
use std::str::FromStr;

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};
use sky::Night;

use crate::error::PlanError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum TimeOfNight {
    Sunset,
    /// The Sun sinks below -18°.
    Dusk,
    /// The Sun climbs above -18°.
    Dawn,
    Sunrise,
    /// On the clock at the site.
    Clock(Time),
}

impl TimeOfNight {
    /// The Sun's events, in the order that they happen.
    const EVENTS: [Self; 4] = [Self::Sunset, Self::Dusk, Self::Dawn, Self::Sunrise];

    /// On every night. A clock time's place among the others depends on the site, so it is never sure.
    pub(crate) fn is_surely_before(self, other: Self) -> bool {
        let rank = |time| Self::EVENTS.iter().position(|event| *event == time);
        rank(self).zip(rank(other)).is_some_and(|(mine, theirs)| mine < theirs)
    }

    /// The instant in that night, or `None` if the Sun does no such thing in it.
    pub fn on(self, night: &Night, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Sunset => night.sunset,
            Self::Dusk => night.dusk,
            Self::Dawn => night.dawn,
            Self::Sunrise => night.sunrise,
            Self::Clock(time) => {
                // The night turns over at solar noon, whatever the zone calls that hour.
                let date = zone.to_datetime(night.midnight).date();
                let on_day =
                    |days: i64| zone.to_timestamp(date.checked_add(days.days()).ok()?.to_datetime(time)).ok();
                (-1..=1).filter_map(on_day).min_by_key(|instant| instant.duration_since(night.midnight).abs())
            }
        }
    }
}

impl FromStr for TimeOfNight {
    type Err = PlanError;

    fn from_str(text: &str) -> Result<Self, PlanError> {
        let event = Self::EVENTS.into_iter().find(|event| event.to_string() == text);
        let clock = || ["%H:%M", "%H:%M:%S"].into_iter().find_map(|form| Time::strptime(form, text).ok());
        event.or_else(|| clock().map(Self::Clock)).ok_or_else(|| {
            PlanError::new(format_args!(
                "it must be sunset, dusk, dawn, sunrise or a 24-hour time such as 22:30, not {text:?}"
            ))
        })
    }
}

impl fmt::Display for TimeOfNight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sunset => f.write_str("sunset"),
            Self::Dusk => f.write_str("dusk"),
            Self::Dawn => f.write_str("dawn"),
            Self::Sunrise => f.write_str("sunrise"),
            Self::Clock(time) => time.strftime(if time.second() == 0 { "%H:%M" } else { "%H:%M:%S" }).fmt(f),
        }
    }
}

impl TryFrom<String> for TimeOfNight {
    type Error = PlanError;

    fn try_from(text: String) -> Result<Self, PlanError> {
        text.parse()
    }
}

impl From<TimeOfNight> for String {
    fn from(time: TimeOfNight) -> Self {
        time.to_string()
    }
}
