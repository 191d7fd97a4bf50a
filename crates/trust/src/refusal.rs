//! Every reason to refuse, and the one place where each is put into words.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::ToSchema;

use crate::{Level, MOTIONS_PER_HOUR, Switch, spoken};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    WatchOnly,
    SwitchedOff,
    RequestPending,
    RecentlyDenied,
    HourlyLimit,
    NeverAllowed,
    BelowFloor,
    NearSun,
    Parked,
    CoverClosed,
    RoofClosed,
    UnsafeWeather,
    NeedsHoming,
    MountClock,
    PolarAligning,
    SequenceRunning,
    CheckpointWaiting,
    SequenceChanged,
    GuardianHold,
    Busy,
    UnknownTarget,
    BadArgument,
    Unavailable,
}

/// An edge of the part of the sky that the rig may point at, with its altitude in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Boundary {
    Floor(f64),
    Horizon(f64),
    Zenith(f64),
}

impl std::fmt::Display for Boundary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Floor(degrees) => write!(formatter, "the altitude floor of {degrees}°"),
            Self::Horizon(degrees) => write!(formatter, "the owner's horizon of {degrees:.1}° there"),
            Self::Zenith(degrees) => write!(formatter, "the zenith limit of {degrees}°"),
        }
    }
}

/// A refusal is an answer, not a fault. Each `String` is a clause written by the rig or a driver.
#[derive(Clone, Debug, PartialEq)]
pub enum Refusal {
    WatchOnly,
    SwitchedOff(Switch),
    RequestPending {
        wish: String,
    },
    RecentlyDenied {
        wait: Duration,
    },
    HourlyLimit {
        wait: Duration,
    },
    /// With the rule.
    NeverAllowed(String),
    /// Names the incident.
    GuardianHold(String),
    /// The owner changed the agent's trust between the gate and the start.
    TrustChanged,
    OutOfBounds {
        altitude_degrees: f64,
        boundary: Boundary,
    },
    LeavingBounds {
        boundary: Boundary,
        within: Duration,
    },
    NearSun {
        degrees: f64,
        limit_degrees: f64,
    },
    /// With the Sun up, from a position that is not known.
    PathUnknown,
    Parked,
    CoverNotOpen(String),
    RoofNotOpen(String),
    UnsafeWeather(String),
    PositionUnknown {
        has_home_sensors: bool,
    },
    MountClock {
        seconds_ahead: f64,
    },
    MountSiderealTime {
        seconds_ahead: f64,
    },
    MountSite,
    PolarAligning,
    /// Completes "a centering correction would …".
    UnsafeCorrection(String),
    SequenceRunning(String),
    /// Names the run.
    CheckpointWaiting(String),
    SequenceChanged,
    /// The sequence does not fit this rig.
    Unsuitable(String),
    NeverUp {
        target: String,
    },
    NothingTonight {
        has_darkness: bool,
    },
    /// Completes "the roof may touch the telescope, and …".
    RoofWouldTouch(String),
    Busy(String),
    UnknownTarget {
        near_matches: Vec<String>,
    },
    /// May quote the caller.
    BadArgument(String),
    NotFitted(&'static str),
    NotAnswering {
        device: &'static str,
        cause: String,
    },
    Unsupported(&'static str),
    JournalUnwritable(String),
    Unavailable(String),
}

impl Refusal {
    pub fn code(&self) -> Code {
        match self {
            Self::WatchOnly => Code::WatchOnly,
            Self::SwitchedOff(_) => Code::SwitchedOff,
            Self::RequestPending { .. } => Code::RequestPending,
            Self::RecentlyDenied { .. } => Code::RecentlyDenied,
            Self::HourlyLimit { .. } => Code::HourlyLimit,
            Self::OutOfBounds { .. }
            | Self::LeavingBounds { .. }
            | Self::NeverUp { .. }
            | Self::NothingTonight { .. } => Code::BelowFloor,
            Self::SequenceRunning(_) => Code::SequenceRunning,
            Self::CheckpointWaiting(_) => Code::CheckpointWaiting,
            Self::NeverAllowed(_) => Code::NeverAllowed,
            Self::GuardianHold(_) => Code::GuardianHold,
            Self::SequenceChanged => Code::SequenceChanged,
            Self::NearSun { .. } | Self::PathUnknown => Code::NearSun,
            Self::Parked => Code::Parked,
            Self::CoverNotOpen(_) => Code::CoverClosed,
            Self::RoofNotOpen(_) => Code::RoofClosed,
            Self::UnsafeWeather(_) => Code::UnsafeWeather,
            Self::PositionUnknown { .. } => Code::NeedsHoming,
            Self::MountClock { .. } | Self::MountSiderealTime { .. } | Self::MountSite => Code::MountClock,
            Self::PolarAligning => Code::PolarAligning,
            Self::Busy(_) => Code::Busy,
            Self::UnknownTarget { .. } => Code::UnknownTarget,
            Self::BadArgument(_) | Self::Unsuitable(_) => Code::BadArgument,
            Self::TrustChanged
            | Self::UnsafeCorrection(_)
            | Self::RoofWouldTouch(_)
            | Self::NotFitted(_)
            | Self::NotAnswering { .. }
            | Self::Unsupported(_)
            | Self::JournalUnwritable(_)
            | Self::Unavailable(_) => Code::Unavailable,
        }
    }

    /// One sentence that `who` can relay, where `wish` completes "cannot …".
    pub fn sentence(&self, who: &str, wish: &str) -> String {
        let place = match self {
            Self::WatchOnly | Self::SwitchedOff(_) => {
                format!(", which the owner can change under Settings → Agents → {who}")
            }
            Self::NeverAllowed(_) => ", which the owner can change under Settings → Rules".into(),
            _ => String::new(),
        };
        format!("{who} cannot {wish}: {}{place}.", self.to_string().trim_end_matches('.'))
    }

    /// The same refusal with none of the caller's words in it, to stand in the rig's own text.
    pub fn unquoted(&self) -> Self {
        match self {
            Self::BadArgument(_) => Self::BadArgument("the call's arguments were not valid".into()),
            other => other.clone(),
        }
    }
}

/// The cause, as a clause.
impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let offset = |seconds: f64| {
            format!("{:.0} s {}", seconds.abs(), if seconds > 0.0 { "ahead of" } else { "behind" })
        };
        let cause = match self {
            Self::WatchOnly => format!("its trust level is {}", Level::Watch.label()),
            Self::SwitchedOff(switch) => format!("its {} switch is off", switch.label()),
            Self::RequestPending { wish } => {
                format!("its request to {wish} still waits for the owner, and only one can wait at a time")
            }
            Self::RecentlyDenied { wait } => format!(
                "the owner denied its last request, so motion is refused for {} more and it should ask the person before trying again",
                spoken(*wait)
            ),
            Self::HourlyLimit { wait } => format!(
                "it has used its {MOTIONS_PER_HOUR} motion actions for the hour, and the next is free in {}",
                spoken(*wait)
            ),
            Self::NeverAllowed(rule) => format!("the owner's never-allowed list has \"{rule}\""),
            Self::GuardianHold(incident) => format!("Guardian is holding the rig for {incident}"),
            Self::TrustChanged => "the owner changed its trust before the action began".into(),
            Self::OutOfBounds { altitude_degrees, boundary } => {
                let side = if matches!(boundary, Boundary::Zenith(_)) { "above" } else { "under" };
                format!("the target is at altitude {altitude_degrees:.1}°, {side} {boundary}")
            }
            Self::LeavingBounds { boundary, within } => {
                format!("the target will cross {boundary} within {}", spoken(*within))
            }
            Self::NearSun { degrees, limit_degrees } => format!(
                "the Sun is up and the telescope would point {degrees:.0}° from it, inside the limit of {limit_degrees}°"
            ),
            Self::PathUnknown => {
                "the Sun is up and the mount's path cannot be predicted, so the telescope must be covered first".into()
            }
            Self::Parked => "the mount is parked and must be unparked first".into(),
            Self::CoverNotOpen(state) => format!("the telescope's cover is {state}"),
            Self::RoofNotOpen(state) => format!("the roof is {state}"),
            Self::UnsafeWeather(cause) => format!("the weather is not safe ({cause})"),
            Self::PositionUnknown { has_home_sensors } => format!(
                "the mount's position is unknown after a loss of power or link, until {}the owner confirms it on the Rig page",
                if *has_home_sensors { "it is homed or " } else { "" }
            ),
            Self::MountClock { seconds_ahead } => format!(
                "the mount's clock is {} the rig's, which the owner can put right on the Rig page",
                offset(*seconds_ahead)
            ),
            Self::MountSiderealTime { seconds_ahead } => format!(
                "the mount's sidereal time is {} the rig's, so its clock or its site is wrong",
                offset(*seconds_ahead)
            ),
            Self::MountSite => "the mount holds another site than the rig's, so its sidereal time cannot be trusted".into(),
            Self::UnsafeCorrection(effect) => format!("a centering correction would {effect}"),
            Self::PolarAligning => "polar alignment is in progress".into(),
            Self::UnknownTarget { near_matches } if near_matches.is_empty() => {
                "no target in the catalogue has that name, so give ra_hours and dec_degrees instead".into()
            }
            Self::UnknownTarget { near_matches } => {
                format!("no target in the catalogue has that name (near matches: {})", near_matches.join(", "))
            }
            Self::CheckpointWaiting(run) => {
                format!("{run} waits at its checkpoint, to be resumed or else discarded by the owner on the Run page")
            }
            Self::SequenceChanged => "the saved sequence has been changed or deleted since it was asked for".into(),
            Self::NeverUp { target } => format!("{target} never rises within the limits at this site"),
            Self::NothingTonight { has_darkness: true } => {
                "none of its frames fits within the limits in what is left of the night".into()
            }
            Self::NothingTonight { has_darkness: false } => "there is no darkness tonight".into(),
            Self::RoofWouldTouch(cause) => format!("the roof may touch the telescope, and {cause}"),
            Self::Busy(cause)
            | Self::BadArgument(cause)
            | Self::Unavailable(cause)
            | Self::SequenceRunning(cause)
            | Self::Unsuitable(cause) => cause.clone(),
            Self::NotFitted(device) => format!("this rig has no {device}"),
            Self::NotAnswering { device, cause } => format!("the {device} is not answering ({cause})"),
            Self::Unsupported(function) => format!("the mount's driver has no {function} function"),
            Self::JournalUnwritable(cause) => format!("the journal cannot be written ({cause})"),
        };
        formatter.write_str(&cause)
    }
}
