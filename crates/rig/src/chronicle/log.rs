//! What a night keeps on disk. Owners keep these for years: add optional fields, and change none.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{IncidentKind, random_hex};

/// Of incidents, and again of autofocus runs. A night has tens.
pub(super) const MOST_RECORDS: usize = 300;

/// A night has several logs only if the computer's clock has gone back into it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NightLog {
    pub id: String,
    pub night: Date,
    /// A run with lights was going at some time.
    pub had_lights: bool,
    /// The time up to which `seconds` is complete.
    pub(crate) until: Timestamp,
    /// None with no run.
    pub(crate) doing: Option<TimeUse>,
    /// Of darkness.
    pub(crate) seconds: Vec<(TimeUse, f64)>,
    pub(crate) incidents: Vec<IncidentRecord>,
    pub(crate) focus: Vec<FocusRecord>,
    /// The morning's entry has been written.
    pub(crate) is_summed_up: bool,
}

/// What darkness goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeUse {
    /// In a log, this has the lights' own exposures in it as well.
    Downloads,
    UnfinishedFrames,
    PoorFrames,
    CalibrationFrames,
    Commands,
    Slewing,
    FailedCentering,
    MeridianFlip,
    Focusing,
    FilterChanges,
    GuiderSettling,
    Waiting,
    SilentGear,
    Paused,
    Fault,
    Recovery,
    Restart,
    NoRun,
    #[serde(untagged)]
    Incident(IncidentKind),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct IncidentRecord {
    pub kind: IncidentKind,
    pub since_utc: Timestamp,
    /// Null while it lasts.
    pub until_utc: Option<Timestamp>,
    pub message: String,
    pub diagnosis: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FocusRecord {
    pub time_utc: Timestamp,
    pub succeeded: bool,
    pub filter: Option<String>,
    pub position: Option<i32>,
    pub hfr_before: Option<f64>,
    pub hfr_after: Option<f64>,
    pub temperature_c: Option<f64>,
}

impl TimeUse {
    /// Completes "lost to …".
    pub fn label(self) -> &'static str {
        match self {
            Self::Downloads => "downloads between frames",
            Self::UnfinishedFrames => "frames that were cut short",
            Self::PoorFrames => "poor frames",
            Self::CalibrationFrames => "calibration frames",
            Self::Commands => "setting up and putting away",
            Self::Slewing => "slewing and centering",
            Self::FailedCentering => "a target that was set aside",
            Self::MeridianFlip => "meridian flips",
            Self::Focusing => "focusing",
            Self::FilterChanges => "filter changes",
            Self::GuiderSettling => "dithering and settling",
            Self::Waiting => "waiting for a target or a time",
            Self::SilentGear => "gear that was not answering",
            Self::Paused => "a pause that somebody asked for",
            Self::Fault => "a fault that paused the run",
            Self::Recovery => "waiting to resume after an incident",
            Self::Restart => "a restart of the rig",
            Self::NoRun => "having no run going",
            Self::Incident(kind) => kind.label(),
        }
    }
}

impl NightLog {
    pub(super) fn new(night: Date, now: Timestamp) -> Self {
        Self {
            id: random_hex::<8>().unwrap_or_else(|_| now.to_string()),
            night,
            had_lights: false,
            until: now,
            doing: None,
            seconds: Vec::new(),
            incidents: Vec::new(),
            focus: Vec::new(),
            is_summed_up: false,
        }
    }

    pub(crate) fn charge(&mut self, doing: Option<TimeUse>, seconds: f64) {
        let Some(doing) = doing.filter(|_| seconds != 0.0) else { return };
        match self.seconds.iter_mut().find(|(known, _)| *known == doing) {
            Some((_, sum)) => *sum = (*sum + seconds).max(0.0),
            None => self.seconds.push((doing, seconds.max(0.0))),
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.doing.is_none() && self.seconds.is_empty() && self.incidents.is_empty() && self.focus.is_empty()
    }

    pub(super) fn close_incidents(&mut self, is_over: impl Fn(&IncidentRecord) -> bool, at: Timestamp) {
        for record in self.incidents.iter_mut().filter(|record| record.until_utc.is_none() && is_over(record))
        {
            record.until_utc = Some(at.round(jiff::Unit::Second).unwrap_or(at));
        }
    }
}
