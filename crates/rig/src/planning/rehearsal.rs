//! What a rehearsal found.

use jiff::Timestamp;
use jiff::civil::Date;
use plans::{Frames, Target};
use serde::Serialize;
use utoipa::ToSchema;

use super::timeline::{Mark, Marked};
use super::{Milestone, MilestoneKind, Script, Timeline};
use crate::sequencer::plan::{Counts, RowId, Tonight};
use crate::sequencer::shown;
use crate::views::{hours_and_minutes, rounded};

const MOST_ON_A_CARD: usize = 6;
const MOST_ROWS_IN_A_LINE: usize = 8;
/// In all. Past these, a target gives only its totals.
const MOST_ROWS_LISTED: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    /// The run would not start.
    Refused,
    /// It would pause or fail.
    Interrupted,
    /// It outlasted what a rehearsal may simulate.
    CutShort,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Rehearsal {
    pub sequence: String,
    pub night: Date,
    pub ending: Ending,
    pub message: String,
    /// Why the real rig would refuse to start it at this moment. The twin has clear weather and is made ready.
    pub start_refused_now: Option<String>,
    pub started_utc: Timestamp,
    pub ended_utc: Timestamp,
    pub frames_done: u32,
    /// Without those carried over. Null if it goes on until its time is up.
    pub frames_total: Option<u32>,
    /// Of its lights.
    pub integration_seconds: f64,
    pub flips: u32,
    pub targets: Vec<RehearsedTarget>,
    pub timeline: Vec<Milestone>,
    pub timeline_left_out: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RehearsedTarget {
    pub name: String,
    pub frames_done: u32,
    pub frames_total: Option<u32>,
    /// Of the rows that have a count.
    pub frames_not_fitting: u32,
    /// What ends it while it has frames left.
    pub limit: Option<String>,
    pub rows: Vec<RehearsedRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct RehearsedRow {
    pub kind: &'static str,
    pub filter: Option<String>,
    pub seconds: f64,
    pub frames_done: u32,
    pub frames_total: Option<u32>,
}

impl Rehearsal {
    /// `cause` is the run's last word.
    pub(super) fn of(
        script: &Script,
        timeline: Timeline,
        ending: Ending,
        cause: &str,
        ended: Timestamp,
    ) -> Self {
        let (sequence, carried) = (&*script.sequence.sequence, script.sequence.carried());
        let tonight = Tonight::at(script.start, &script.settings);
        let mut room = MOST_ROWS_LISTED;
        let targets = sequence.targets.iter().enumerate().map(|(index, target)| {
            let mut rehearsed =
                RehearsedTarget::of(index, target, &timeline, &carried, sequence.repeat_targets);
            rehearsed.rows.truncate(room);
            room -= rehearsed.rows.len();
            rehearsed
        });
        let is_light = |id: &RowId| id.within(sequence).is_some_and(|(_, row)| row.is_light());
        let lights = timeline.rows.iter().filter(|(id, _)| is_light(id));
        let end = Mark { time: ended, target: None, what: Marked::Said(MilestoneKind::End, cause.into()) };
        let mut rehearsal = Self {
            sequence: shown(&sequence.name),
            night: tonight.night.date,
            ending,
            message: String::new(),
            start_refused_now: script.start_refused_now.clone(),
            started_utc: to_the_second(script.start),
            ended_utc: to_the_second(ended),
            frames_done: timeline.rows.values().map(|(frames, _)| frames).sum(),
            frames_total: carried.left_in_all(sequence),
            integration_seconds: rounded(lights.fold(0.0, |sum, (_, (_, seconds))| sum + seconds), 3),
            flips: timeline.flips,
            targets: targets.collect(),
            timeline: timeline.marks.iter().chain([&end]).map(|mark| milestone(mark, script)).collect(),
            timeline_left_out: timeline.left_out,
        };
        rehearsal.message = rehearsal.in_words(cause, &tonight.clock(ended));
        rehearsal
    }

    fn in_words(&self, cause: &str, ends: &str) -> String {
        let frames = frames_in_words(self.frames_done, self.frames_total);
        let light = Some(self.integration_seconds).filter(|&seconds| seconds > 0.0);
        let light =
            light.map(|seconds| format!(" ({} of lights)", hours_and_minutes(seconds))).unwrap_or_default();
        let flips = match self.flips {
            0 => String::new(),
            1 => ", with 1 meridian flip".into(),
            flips => format!(", with {flips} meridian flips"),
        };
        match self.ending {
            Ending::Finished => {
                format!("Under a clear sky it takes {frames}{light} and ends at {ends}{flips}.")
            }
            Ending::Refused => cause.into(),
            Ending::Interrupted | Ending::CutShort => {
                format!("By {ends} it takes {frames}{light}{flips}. {cause}")
            }
        }
    }

    /// For an approval card.
    pub(crate) fn lines(&self) -> Vec<String> {
        let listed = self.targets.iter().take(MOST_ON_A_CARD).filter(|_| self.ending != Ending::Refused);
        let targets = listed.map(|target| {
            let limit = target.limit.as_ref().map(|limit| format!(", ended by {limit}")).unwrap_or_default();
            format!("{}: {}{limit}.", target.name, frames_in_words(target.frames_done, target.frames_total))
        });
        let more = self.targets.len().checked_sub(MOST_ON_A_CARD).filter(|&more| more > 0);
        let alerts = self.timeline.iter().filter(|milestone| milestone.kind == MilestoneKind::Alert).take(2);
        ([self.message.clone()].into_iter().chain(targets))
            .chain(more.map(|more| format!("And {more} more targets.")))
            .chain(alerts.map(|alert| alert.text.clone()))
            .collect()
    }
}

impl RehearsedTarget {
    fn of(index: usize, target: &Target, timeline: &Timeline, carried: &Counts, repeats: bool) -> Self {
        let row = |(row, frames): (usize, &Frames)| {
            let id = RowId { target: index, row };
            RehearsedRow {
                kind: frames.kind.name(),
                filter: frames.filter.as_deref().map(shown),
                seconds: frames.seconds,
                frames_done: timeline.rows.get(&id).map_or(0, |&(frames, _)| frames),
                frames_total: carried.left(id, frames).filter(|_| !(repeats && frames.is_light())),
            }
        };
        let rows: Vec<_> = target.frames.iter().enumerate().map(row).collect();
        let missing = rows.iter().filter_map(|row| Some(row.frames_total?.saturating_sub(row.frames_done)));
        Self {
            name: shown(&target.name),
            frames_done: rows.iter().map(|row| row.frames_done).sum(),
            frames_total: rows.iter().map(|row| row.frames_total).sum(),
            frames_not_fitting: missing.sum(),
            limit: timeline.limits.get(&index).cloned(),
            rows,
        }
    }
}

fn milestone(mark: &Mark, script: &Script) -> Milestone {
    let sequence = &*script.sequence.sequence;
    let target = mark.target.and_then(|index| sequence.targets.get(index)).map(|target| shown(&target.name));
    let (kind, text, frames, until_utc) = match &mark.what {
        Marked::Said(kind, text) => (*kind, text.clone(), None, None),
        Marked::Frames { until, by_row, refocused } => {
            let rows = by_row.iter().take(MOST_ROWS_IN_A_LINE).filter_map(|(id, count)| {
                let (_, row) = id.within(sequence)?;
                let kind = (!row.is_light()).then(|| row.kind.name().to_owned());
                let seconds = (!row.auto_exposure).then(|| format!("{} s", row.seconds));
                let words: Vec<_> =
                    [seconds, row.filter.as_deref().map(shown), kind].into_iter().flatten().collect();
                Some(format!("{count} × {}", words.join(" ")))
            });
            let more = (by_row.len() > MOST_ROWS_IN_A_LINE).then(|| "and more".into());
            let refocused = (*refocused > 0).then(|| format!("refocusing {refocused} ×"));
            let parts: Vec<_> = rows.chain(more).chain(refocused).collect();
            let text = format!("{}: {}.", target.as_deref().unwrap_or_default(), parts.join(", "));
            (MilestoneKind::Frames, text, Some(by_row.values().sum()), Some(to_the_second(*until)))
        }
    };
    Milestone { time_utc: to_the_second(mark.time), kind, target, text, frames, until_utc }
}

fn frames_in_words(done: u32, total: Option<u32>) -> String {
    match total {
        Some(total) if total != done => format!("{done} of {total} frames"),
        _ if done == 1 => "1 frame".into(),
        Some(_) => format!("all {done} frames"),
        None => format!("{done} frames"),
    }
}

fn to_the_second(time: Timestamp) -> Timestamp {
    time.round(jiff::Unit::Second).unwrap_or(time)
}
