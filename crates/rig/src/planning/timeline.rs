//! What a run does in its night, as a twin notes it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Rig;
use crate::sequencer::plan::RowId;

/// Keeps a result under the size at which clients cut one. The last third is for what went wrong.
const MOST_MILESTONES: usize = 180;
const MOST_ROUTINE: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MilestoneKind {
    /// One of the sequence's commands before or after.
    Command,
    Wait,
    Slew,
    Flip,
    Focus,
    /// A stretch of frames of one target.
    Frames,
    /// Frames that are left do not fit.
    Limit,
    Alert,
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Milestone {
    pub time_utc: Timestamp,
    pub kind: MilestoneKind,
    pub target: Option<String>,
    pub text: String,
    /// Both only for `frames`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until_utc: Option<Timestamp>,
}

pub(super) struct Mark {
    pub time: Timestamp,
    pub target: Option<usize>,
    pub what: Marked,
}

pub(super) enum Marked {
    Said(MilestoneKind, String),
    Frames { until: Timestamp, by_row: BTreeMap<RowId, u32>, refocused: u32 },
}

#[derive(Default)]
pub(crate) struct Timeline {
    pub(super) marks: Vec<Mark>,
    pub(super) left_out: u32,
    /// Frames and their seconds.
    pub(super) rows: BTreeMap<RowId, (u32, f64)>,
    /// What ended each target that had frames left.
    pub(super) limits: BTreeMap<usize, String>,
    pub(super) flips: u32,
}

impl Timeline {
    pub fn add_frame(&mut self, row: RowId, seconds: f64, began: Timestamp, now: Timestamp) {
        let (frames, sum) = self.rows.entry(row).or_default();
        (*frames, *sum) = (*frames + 1, *sum + seconds);
        match self.stretch_of(Some(row.target)) {
            Some(Marked::Frames { until, by_row, .. }) => {
                *until = now;
                *by_row.entry(row).or_default() += 1;
            }
            _ => {
                let what = Marked::Frames { until: now, by_row: [(row, 1)].into(), refocused: 0 };
                self.push(Mark { time: began, target: Some(row.target), what }, MOST_ROUTINE);
            }
        }
    }

    pub fn add_limit(&mut self, time: Timestamp, target: usize, name: &str, limit: String) {
        self.add(
            time,
            MilestoneKind::Limit,
            Some(target),
            format!("No more frames of {name} fit, because of {limit}."),
        );
        self.limits.insert(target, limit);
    }

    pub fn add(&mut self, time: Timestamp, kind: MilestoneKind, target: Option<usize>, text: String) {
        self.flips += u32::from(kind == MilestoneKind::Flip);
        let is_routine = matches!(kind, MilestoneKind::Slew | MilestoneKind::Focus | MilestoneKind::Wait);
        match self.stretch_of(target) {
            Some(Marked::Frames { refocused, .. }) if kind == MilestoneKind::Focus => *refocused += 1,
            _ => {
                let most = if is_routine { MOST_ROUTINE } else { MOST_MILESTONES };
                self.push(Mark { time, target, what: Marked::Said(kind, text) }, most);
            }
        }
    }

    /// The last mark, if it is of this target and nothing has been left out since.
    fn stretch_of(&mut self, target: Option<usize>) -> Option<&mut Marked> {
        let is_whole = self.left_out == 0;
        self.marks.last_mut().filter(|last| is_whole && last.target == target).map(|last| &mut last.what)
    }

    fn push(&mut self, mark: Mark, most: usize) {
        if self.marks.len() < most {
            self.marks.push(mark);
        } else {
            self.left_out += 1;
        }
    }
}

impl Rig {
    /// Does nothing on a real rig.
    pub(crate) fn on_timeline(&self, note: impl FnOnce(&mut Timeline, Timestamp)) {
        if let Some(timeline) = self.planning.timeline.lock().as_mut() {
            note(timeline, self.clock.now().utc);
        }
    }

    pub(crate) fn mark(&self, kind: MilestoneKind, target: Option<usize>, text: impl FnOnce() -> String) {
        self.on_timeline(|timeline, now| timeline.add(now, kind, target, text()));
    }
}
