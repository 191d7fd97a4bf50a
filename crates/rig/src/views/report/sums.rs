//! A night's frames, seconds and journal entries, added up.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use utoipa::ToSchema;

use crate::sequencer::plan::Tonight;
use crate::sequencer::shown;
use crate::views::rounded;
use crate::{Entry, FrameRecord, Kind, NightLog, TimeUse};

const MOST_ROWS: usize = 300;
const MOST_DEEDS: usize = 10;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Integration {
    pub target: String,
    pub filter: Option<String>,
    /// Lights that are not poor.
    pub frames: u32,
    pub seconds: f64,
    pub poor_frames: u32,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Loss {
    #[schema(value_type = String)]
    pub cause: TimeUse,
    /// Completes "lost to …".
    pub label: &'static str,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Spread {
    pub best: f64,
    pub median: f64,
    pub worst: f64,
}

/// Readings are not journaled, and so not counted.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct AgentSum {
    pub agent: String,
    /// Begun, with or without an approval.
    pub actions: u32,
    pub requests: u32,
    pub approved: u32,
    pub denied: u32,
    pub expired: u32,
    pub refused: u32,
    /// The last ten entries about what it asked for or began, in the rig's words.
    pub latest: Vec<Deed>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Deed {
    pub time_utc: Timestamp,
    pub text: String,
}

impl Spread {
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let median = values.get(values.len() / 2)?.midpoint(*values.get((values.len() - 1) / 2)?);
        Some(Self { best: *values.first()?, median: rounded(median, 3), worst: *values.last()? })
    }
}

pub(super) fn integration(lights: &[&FrameRecord]) -> Vec<Integration> {
    let (mut rows, mut places) = (Vec::new(), BTreeMap::new());
    for frame in lights {
        let place = *places.entry((&frame.target, &frame.filter)).or_insert_with(|| {
            let (target, filter) = (shown(&frame.target), frame.filter.as_deref().map(shown));
            rows.push(Integration { target, filter, frames: 0, seconds: 0.0, poor_frames: 0 });
            rows.len() - 1
        });
        match rows.get_mut(place) {
            Some(row) if frame.flaw.is_some() => row.poor_frames += 1,
            Some(row) => {
                (row.frames, row.seconds) = (row.frames + 1, rounded(row.seconds + frame.seconds, 3))
            }
            None => {}
        }
    }
    rows.truncate(MOST_ROWS);
    rows
}

/// With the good lights, these add up to the darkness so far.
pub(super) fn time_lost(
    logs: &[NightLog],
    lights: &[&FrameRecord],
    tonight: &Tonight,
    now: Timestamp,
    exposing: f64,
) -> Option<Vec<Loss>> {
    let mut all =
        logs.first().filter(|_| lights.is_empty() || logs.iter().any(|log| log.had_lights))?.clone();
    for &(cause, seconds) in logs.iter().skip(1).flat_map(|log| &log.seconds) {
        all.charge(Some(cause), seconds);
    }
    let in_runs: f64 = all.seconds.iter().map(|(_, seconds)| seconds).sum();
    all.charge(Some(TimeUse::NoRun), tonight.dark_seconds(Timestamp::MIN, now) - in_runs);
    all.charge(Some(TimeUse::Downloads), -exposing);
    for frame in lights {
        let length = SignedDuration::try_from_secs_f64(frame.seconds).unwrap_or_default();
        let seconds = tonight.dark_seconds(frame.began_utc, frame.began_utc.checked_add(length).ok()?);
        all.charge(Some(TimeUse::Downloads), -seconds);
        all.charge(frame.flaw.as_ref().map(|_| TimeUse::PoorFrames), seconds);
    }
    all.seconds.sort_by(|one, other| other.1.total_cmp(&one.1));
    let losses = all.seconds.into_iter().filter(|&(_, seconds)| seconds >= 0.5);
    Some(
        losses
            .map(|(cause, seconds)| Loss { cause, label: cause.label(), seconds: seconds.round() })
            .collect(),
    )
}

pub(super) fn agents(entries: &[Entry]) -> Vec<AgentSum> {
    let mut sums = BTreeMap::new();
    for (agent, entry) in entries.iter().filter_map(|entry| Some((entry.agent.as_ref()?, entry))) {
        let sum =
            sums.entry(agent).or_insert_with(|| AgentSum { agent: agent.clone(), ..AgentSum::default() });
        let count = match entry.kind {
            Kind::Action if entry.actor == *agent => &mut sum.actions,
            Kind::Request => &mut sum.requests,
            Kind::Approved => &mut sum.approved,
            Kind::Denied => &mut sum.denied,
            Kind::Expired => &mut sum.expired,
            Kind::Refused => &mut sum.refused,
            _ => continue,
        };
        *count = count.saturating_add(entry.repeats.max(1));
        if sum.latest.len() == MOST_DEEDS {
            sum.latest.remove(0);
        }
        sum.latest.push(Deed { time_utc: entry.time, text: entry.text.clone() });
    }
    sums.into_values().filter(|sum| !sum.latest.is_empty()).collect()
}
