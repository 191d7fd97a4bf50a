//! How the run is going.

use jiff::Timestamp;
use plans::Count;
use serde::Serialize;
use utoipa::ToSchema;

use super::rounded;
use crate::sequencer::plan::{RowId, Schedule, Tonight};
use crate::sequencer::{Run, shown};
use crate::{FrameRecord, Rig, RunState};

const MOST_ROWS_LISTED: usize = 100;

#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct RunView {
    pub state: RunState,
    /// What the run is doing, why it waits, or how it ended.
    pub message: String,
    pub sequence: Option<String>,
    pub sequence_id: Option<String>,
    pub started_utc: Option<Timestamp>,
    /// Saved by this run.
    pub frames_done: u32,
    /// Null if the run goes on until its time is up.
    pub frames_total: Option<u32>,
    /// Among those done.
    pub poor_frames: u32,
    /// It will pause when the frame or step in progress ends.
    pub pausing: bool,
    pub target: Option<String>,
    pub exposure_seconds: Option<f64>,
    pub exposure_elapsed_seconds: Option<f64>,
    /// Exposures and waits for targets, cut off where the night is. Slews and focusing come on top.
    pub seconds_left: Option<f64>,
    /// At most a hundred, about the current one.
    pub rows: Vec<RowProgress>,
    pub last_frame: Option<FrameRecord>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RowProgress {
    pub target: String,
    pub kind: &'static str,
    pub filter: Option<String>,
    pub seconds: f64,
    /// With any that earlier nights carried over.
    pub done: u32,
    /// Null for a row that goes on until its time is up.
    pub count: Option<u32>,
    pub current: bool,
}

impl Rig {
    pub fn run_progress(&self) -> RunView {
        let now = self.clock.now();
        let found = self.sequencer.with_run(|run| {
            let checkpoint = &run.checkpoint;
            let view = RunView {
                state: run.state,
                message: run.message.clone(),
                sequence: Some(shown(&run.sequence.name)),
                sequence_id: Some(checkpoint.sequence_id.clone()),
                started_utc: checkpoint.started.round(jiff::Unit::Second).ok(),
                frames_done: checkpoint.frames_done,
                frames_total: checkpoint.frames_total,
                poor_frames: checkpoint.poor_frames,
                pausing: run.state == RunState::Running && run.pause.is_some(),
                target: run
                    .row
                    .and_then(|row| row.within(&run.sequence))
                    .map(|(target, _)| shown(&target.name)),
                exposure_seconds: run.exposing.map(|(_, seconds)| seconds),
                exposure_elapsed_seconds: run
                    .exposing
                    .map(|(began, _)| rounded(now.elapsed.saturating_sub(began).as_secs_f64(), 1)),
                seconds_left: None,
                rows: rows(run),
                last_frame: run.frames.back().map(|frame| FrameRecord {
                    target: shown(&frame.target),
                    filter: frame.filter.as_deref().map(shown),
                    ..frame.clone()
                }),
            };
            (view, run.sequence.clone(), run.counts_taken(), checkpoint.closing)
        });
        let Some((mut view, sequence, counts, closing)) = found else {
            return RunView {
                message: "No sequence has run since the rig started.".into(),
                ..RunView::default()
            };
        };
        if !view.state.is_over() && !closing {
            let tonight = Tonight::at(now.utc, &self.settings);
            let elapsed = view
                .exposure_elapsed_seconds
                .zip(view.exposure_seconds)
                .map(|(elapsed, all)| elapsed.min(all));
            let from = now.utc - jiff::SignedDuration::from_secs_f64(elapsed.unwrap_or(0.0));
            let end = Schedule::new(&sequence, &self.settings, &tonight, from, counts).likely_end();
            view.seconds_left = Some(end.duration_since(now.utc).as_secs_f64().max(0.0).round());
        }
        view
    }

    /// The latest run's latest frames, oldest first.
    pub fn run_frames(&self) -> Vec<FrameRecord> {
        self.sequencer.with_run(|run| run.frames.iter().cloned().collect()).unwrap_or_default()
    }
}

fn rows(run: &Run) -> Vec<RowProgress> {
    let before =
        RowId::all(&run.sequence).take_while(|&(id, ..)| run.row.is_some_and(|row| id < row)).count();
    let listed = RowId::all(&run.sequence)
        .skip(before.saturating_sub(MOST_ROWS_LISTED / 2))
        .take(MOST_ROWS_LISTED)
        .map(|(id, target, row)| RowProgress {
            target: shown(&target.name),
            kind: row.kind.name(),
            filter: row.filter.as_deref().map(shown),
            seconds: row.seconds,
            done: run.checkpoint.counts.of(id),
            count: if let Count::Exactly(count) = row.count { Some(count) } else { None },
            current: run.row == Some(id) && !run.state.is_over(),
        });
    listed.collect()
}
