//! What a run keeps on disk. Owners keep these for years: add optional fields, and change none.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use plans::{FrameKind, Sequence};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::plan::{Counts, RowId};
use super::{Run, RunState, shown};
use crate::{Change, Kind, Rig};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub run_id: String,
    pub(crate) sequence_id: String,
    pub(crate) started: Timestamp,
    pub(crate) counts: Counts,
    pub(crate) begun: BTreeSet<usize>,
    pub(crate) frames_done: u32,
    pub(crate) frames_total: Option<u32>,
    pub(crate) poor_frames: u32,
    /// Only the after-commands are left.
    pub(crate) closing: bool,
    /// Why it could not go on, if that is why it is closing.
    #[serde(default)]
    pub(crate) failure: Option<String>,
    /// An agent or the operator set it going, so the owner's rules apply to its steps.
    #[serde(default)]
    pub(crate) bound_by_rules: bool,
    /// The run closed the cover for darks, so it may open it again.
    pub(crate) closed_cover: bool,
    /// A frame that is about to be given its name. After a crash it counts if the file is there.
    pub(crate) landing: Option<(RowId, FrameRecord)>,
}

/// A frame that is on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FrameRecord {
    pub run_id: String,
    pub night: Date,
    pub began_utc: Timestamp,
    pub target: String,
    #[schema(value_type = String)]
    pub kind: FrameKind,
    pub filter: Option<String>,
    pub seconds: f64,
    pub star_count: usize,
    pub hfr: Option<f64>,
    pub guiding_rms_arcseconds: Option<f64>,
    /// Why the frame is marked as poor.
    pub flaw: Option<String>,
    /// Within the folder of frames.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SavedRun {
    /// As it was at the start, whatever has happened in the Library since.
    pub sequence: Arc<Sequence>,
    pub checkpoint: Checkpoint,
    /// The latest [`Self::FRAMES_KEPT`], oldest first.
    pub frames: Vec<FrameRecord>,
}

impl SavedRun {
    pub const FRAMES_KEPT: usize = 1000;
}

impl Rig {
    /// Moves nothing: the run waits until it is resumed.
    pub(crate) fn restore_run(&self, saved: SavedRun) {
        let mut run = Run::new(saved.sequence, saved.checkpoint, RunState::Checkpoint);
        run.frames = saved.frames.into();
        if let Some((row, frame)) = run.checkpoint.landing.take() {
            if self.sequencer.archive.as_ref().is_some_and(|archive| archive.holds(&frame.path)) {
                self.count_frame(&mut run, row, frame);
            }
            self.recorder.record([run.to_keep()]);
        }
        run.message = format!(
            "The run of {} waits at its checkpoint after a restart, with {} saved. Nothing moves until it is resumed.",
            shown(&run.sequence.name),
            run.frames_in_words()
        );
        self.recorder.write(self.recorder.entry(Kind::Alert, run.message.clone()));
        *self.sequencer.run.lock() = Some(run);
    }

    /// The frame, its line in the journal and every count of it reach the disk together.
    pub(super) fn count_frame(&self, run: &mut Run, row: RowId, frame: FrameRecord) {
        let checkpoint = &mut run.checkpoint;
        checkpoint.landing = None;
        checkpoint.counts.add(row, 1);
        checkpoint.frames_done += 1;
        checkpoint.poor_frames += u32::from(frame.flaw.is_some());
        let tally = self.sequencer.library.lock().count(&checkpoint.sequence_id, &run.sequence, row);
        let entry = self.recorder.entry(Kind::Frame, frame.in_words(checkpoint));
        let changes =
            [Change::Entry(entry), Change::Frame(frame.clone()), run.to_keep(), self.night_to_keep()];
        self.recorder.record(changes.into_iter().chain(tally));
        if run.frames.len() >= SavedRun::FRAMES_KEPT {
            run.frames.pop_front();
        }
        run.frames.push_back(frame);
    }
}

impl FrameRecord {
    fn in_words(&self, checkpoint: &Checkpoint) -> String {
        let of = checkpoint.frames_total.map(|total| format!(" of {total}")).unwrap_or_default();
        let mut parts = vec![shown(&self.target)];
        parts.extend((self.kind != FrameKind::Light).then(|| self.kind.name().into()));
        parts.extend(self.filter.as_deref().map(shown));
        parts.push(format!("{} s", self.seconds));
        if self.kind == FrameKind::Light {
            parts.push(format!("{} stars", self.star_count));
            parts.extend(self.hfr.map(|hfr| format!("HFR {hfr:.2} px")));
            parts.extend(self.guiding_rms_arcseconds.map(|rms| format!("guiding {rms:.2}″")));
        }
        let mark = self.flaw.as_ref().map(|flaw| format!(" It is marked as poor: {flaw}."));
        format!(
            "Frame {}{of} is saved: {}.{}",
            checkpoint.frames_done,
            parts.join(", "),
            mark.unwrap_or_default()
        )
    }
}
