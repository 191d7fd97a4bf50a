//! From signals to incidents, which open when one has been bad for long enough and close likewise.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sky::Moment;
use strum::{IntoStaticStr, VariantArray};
use utoipa::ToSchema;

use super::signals::Signal;
use crate::operator::Cause;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum IncidentKind {
    UnsafeWeather,
    Sunrise,
    Cloud,
    GuideStarLost,
    PoorGuiding,
    GuiderSilent,
    FocusDrift,
    OffTarget,
    TrailedFrames,
    LimitReached,
    UnaskedMotion,
    MountSilent,
    PositionUnknown,
    CameraTrouble,
    DiskLow,
}

impl IncidentKind {
    /// Completes "holding the rig for …".
    pub fn label(self) -> &'static str {
        match self {
            Self::UnsafeWeather => "unsafe weather",
            Self::Sunrise => "sunrise",
            Self::Cloud => "cloud",
            Self::GuideStarLost => "a lost guide star",
            Self::PoorGuiding => "poor guiding",
            Self::GuiderSilent => "a silent guider",
            Self::FocusDrift => "soft focus",
            Self::OffTarget => "drift off the target",
            Self::TrailedFrames => "trailed frames",
            Self::LimitReached => "a tracking limit",
            Self::UnaskedMotion => "motion that nobody here commanded",
            Self::MountSilent => "a silent mount",
            Self::PositionUnknown => "a lost position",
            Self::CameraTrouble => "trouble with the imaging gear",
            Self::DiskLow => "a disk that is running out",
        }
    }

    /// The keeper has raised its own alert already.
    pub(super) fn is_the_keepers(self) -> bool {
        matches!(self, Self::LimitReached | Self::MountSilent | Self::PositionUnknown)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Incident {
    pub kind: IncidentKind,
    pub since_utc: Timestamp,
    /// What Guardian saw.
    pub message: String,
    /// The built-in operator's reading of it.
    pub diagnosis: Option<String>,
    /// It looks over, and is waited on to stay so.
    pub clearing: bool,
    #[serde(skip)]
    pub(crate) opened: Duration,
    #[serde(skip)]
    pub(crate) cause: Option<Cause>,
    /// The operator has done what it will about this one.
    #[serde(skip)]
    pub(crate) is_taken_up: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Event {
    Opened(String),
    Closed(Duration),
}

#[derive(Default)]
pub(crate) struct Incidents {
    open: BTreeMap<IncidentKind, Incident>,
    /// Since when each signal has disagreed with whether its incident is open.
    turning: BTreeMap<IncidentKind, Duration>,
}

impl Incidents {
    pub fn has(&self, kind: IncidentKind) -> bool {
        self.open.contains_key(&kind)
    }

    pub fn first_of(&self, kinds: &[IncidentKind]) -> Option<&Incident> {
        kinds.iter().find_map(|kind| self.open.get(kind))
    }

    pub fn all(&self) -> impl Iterator<Item = &Incident> {
        self.open.values()
    }

    pub fn get_mut(&mut self, kind: IncidentKind) -> Option<&mut Incident> {
        self.open.get_mut(&kind)
    }

    pub(super) fn observe(&mut self, kind: IncidentKind, signal: Signal, now: Moment) -> Option<Event> {
        if let Some(incident) = self.open.get_mut(&kind) {
            incident.clearing = matches!(signal, Signal::Good(_));
        }
        let needs = match (&signal, self.has(kind)) {
            (Signal::Bad(_, time), false) | (Signal::Good(time), true) => *time,
            _ => return self.turning.remove(&kind).and(None),
        };
        if now.elapsed < *self.turning.entry(kind).or_insert(now.elapsed) + needs {
            return None;
        }
        self.turning.remove(&kind);
        let Signal::Bad(message, _) = signal else {
            return self
                .open
                .remove(&kind)
                .map(|incident| Event::Closed(now.elapsed.saturating_sub(incident.opened)));
        };
        let incident = Incident {
            kind,
            since_utc: now.utc.round(jiff::Unit::Second).unwrap_or(now.utc),
            message: message.clone(),
            diagnosis: None,
            clearing: false,
            opened: now.elapsed,
            cause: None,
            is_taken_up: false,
        };
        self.open.insert(kind, incident);
        Some(Event::Opened(message))
    }
}
