//! A run, from its start to its end.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use plans::{FrameKind, Sequence};
use serde::Serialize;
use utoipa::ToSchema;

use super::plan::{Baseline, Counts, FocusMemory, Pointing, RowId, Signs, View};
use super::{Checkpoint, FrameRecord};
use crate::Change;
use crate::journal::Actor;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    #[default]
    Idle,
    Running,
    Paused,
    /// Waiting after a restart.
    Checkpoint,
    Finished,
    Stopped,
    Failed,
}

impl RunState {
    pub fn is_over(self) -> bool {
        !matches!(self, Self::Running | Self::Paused | Self::Checkpoint)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pause {
    /// A clause.
    pub because: String,
    pub by: Pauser,
    /// Its cause, such as cloud, goes away by itself and leaves the telescope on its target.
    pub passes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pauser {
    /// Or an agent of theirs.
    Person,
    /// The run itself, on meeting trouble.
    Run,
    Guardian,
    Operator,
}

impl Pauser {
    pub fn gives_way_to(self, actor: &Actor) -> bool {
        self != Self::Person && (*actor == Actor::Operator || self != Self::Operator)
    }
}

impl Pause {
    pub fn asked(because: impl Into<String>) -> Self {
        Self { because: because.into(), by: Pauser::Person, passes: false }
    }

    pub fn trouble(because: impl ToString) -> Self {
        Self { because: because.to_string(), by: Pauser::Run, passes: false }
    }

    pub fn is_by_the_rig(&self) -> bool {
        self.by != Pauser::Person
    }
}

pub(crate) struct Run {
    pub sequence: Arc<Sequence>,
    pub checkpoint: Checkpoint,
    pub state: RunState,
    /// What it is doing, or how it ended.
    pub message: String,
    /// Why it is paused or, while it is still running, about to be.
    pub pause: Option<Pause>,
    /// Like the other times here, monotonic.
    pub paused_at: Duration,
    pub has_lights: bool,
    /// It has lights or flats.
    pub needs_light: bool,
    /// Of the night that its latest leg began in.
    pub dawn: Option<jiff::Timestamp>,
    pub row: Option<RowId>,
    /// When the exposure in progress began, in monotonic time, and its length in seconds.
    pub exposing: Option<(Duration, f64)>,
    /// A frame that has arrived and is not on disk yet.
    pub unsaved: Option<RowId>,
    pub frames: VecDeque<FrameRecord>,
    pub baselines: BTreeMap<RowId, Baseline>,
    pub focus: FocusMemory,
    pub last_pointing: Option<Pointing>,
    pub signs: Signs,
    pub last_light_at: Duration,
    pub clear_view: Option<View>,
    /// Guardian or the operator has asked for it before the next light.
    pub wants_recentering: bool,
}

impl Run {
    pub fn new(sequence: Arc<Sequence>, checkpoint: Checkpoint, state: RunState) -> Self {
        let needs_light =
            RowId::all(&sequence).any(|(.., row)| matches!(row.kind, FrameKind::Light | FrameKind::Flat));
        Self {
            has_lights: sequence.has_lights(),
            needs_light,
            sequence,
            checkpoint,
            state,
            message: String::new(),
            pause: None,
            paused_at: Duration::ZERO,
            dawn: None,
            signs: Signs::default(),
            last_light_at: Duration::ZERO,
            clear_view: None,
            wants_recentering: false,
            row: None,
            exposing: None,
            unsaved: None,
            frames: VecDeque::new(),
            baselines: BTreeMap::new(),
            focus: FocusMemory::default(),
            last_pointing: None,
        }
    }

    pub fn to_keep(&self) -> Change {
        Change::Checkpoint((!self.state.is_over()).then(|| Box::new(self.checkpoint.clone())))
    }

    /// With the frame that is on its way to the disk, so that it is not taken twice.
    pub fn counts_taken(&self) -> Counts {
        let mut counts = self.checkpoint.counts.clone();
        self.unsaved.into_iter().for_each(|row| counts.add(row, 1));
        counts
    }

    pub fn frames_in_words(&self) -> String {
        match (self.checkpoint.frames_done, self.checkpoint.frames_total) {
            (done, Some(total)) => format!("{done} of {total} frames"),
            (1, None) => "1 frame".into(),
            (done, None) => format!("{done} frames"),
        }
    }
}
