//! The port through which the rig reaches a disk.

use std::sync::Arc;

use async_trait::async_trait;
use jiff::civil::Date;
use plans::Sequence;

use crate::{
    Agent, AgentId, AgentMemory, Checkpoint, Draft, Entry, FrameRecord, Kind, MountMemory, NightLog,
    Numbered, Policy, SavedRoutine, SavedRun, SavedSequence, Tally,
};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StorageError(pub String);

/// Apart from `Entry` and `Frame`, each replaces what was stored under the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Entry(Entry),
    Agent(Agent),
    AgentMemory(AgentId, AgentMemory),
    /// Its drafts go with it.
    AgentRevoked(AgentId),
    /// By id. None deletes it.
    Draft(String, Option<Box<Draft>>),
    Mount(MountMemory),
    Halted(bool),
    /// What each running operation is called, for after a crash.
    Running(Vec<String>),
    /// By id. None deletes it, with its tally.
    Sequence(String, Option<Arc<Sequence>>),
    Tally(String, Tally),
    RunSequence(Arc<Sequence>),
    /// None once the run is over.
    Checkpoint(Option<Box<Checkpoint>>),
    Frame(FrameRecord),
    /// By its id.
    Night(Box<NightLog>),
    Policy(Arc<Policy>),
    /// The night whose sunrise Guardian has yet to act on.
    SunriseDue(Option<Date>),
    /// By id. None deletes it.
    Routine(String, Option<Box<SavedRoutine>>),
}

impl Change {
    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::AgentMemory(id, _), Self::AgentMemory(other, _)) => id == other,
            (Self::Tally(id, _), Self::Tally(other, _)) => id == other,
            (Self::Night(log), Self::Night(other)) => log.id == other.id,
            (Self::Mount(_), Self::Mount(_))
            | (Self::Checkpoint(_), Self::Checkpoint(_))
            | (Self::Running(_), Self::Running(_))
            | (Self::Halted(_), Self::Halted(_)) => true,
            _ => false,
        }
    }
}

/// All that the rig carries over a restart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Saved {
    /// Oldest first.
    pub agents: Vec<(Agent, AgentMemory)>,
    pub mount: MountMemory,
    pub halted: bool,
    pub running: Vec<String>,
    /// Oldest first.
    pub library: Vec<SavedSequence>,
    /// Oldest first.
    pub drafts: Vec<Draft>,
    /// One that was not over.
    pub run: Option<SavedRun>,
    pub policy: Policy,
    pub sunrise_due: Option<Date>,
    /// Oldest first. None if there has never been one.
    pub routines: Option<Vec<SavedRoutine>>,
    /// The one that was written last.
    pub night: Option<NightLog>,
}

/// What is stored of one night, oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NightRecord {
    pub logs: Vec<NightLog>,
    pub frames: Vec<FrameRecord>,
    /// The journal's entries that are about an agent.
    pub agent_entries: Vec<Entry>,
}

#[derive(Clone, Debug, Default)]
pub struct JournalQuery {
    pub kind: Option<Kind>,
    /// The agent that an entry is about, or else its actor.
    pub who: Option<String>,
    pub night: Option<Date>,
    /// Only entries with a lower id.
    pub before: Option<i64>,
    pub notices_only: bool,
    pub limit: usize,
}

#[async_trait]
pub trait Storage: Send + Sync {
    /// All or nothing, and synced to disk before it returns.
    async fn commit(&self, changes: Vec<Change>) -> Result<(), StorageError>;

    /// Newest first.
    async fn journal(&self, query: JournalQuery) -> Result<Vec<Numbered>, StorageError>;

    async fn night(&self, night: Date) -> Result<NightRecord, StorageError>;

    /// That has a frame, or had a run with lights.
    async fn latest_night(&self) -> Result<Option<Date>, StorageError>;
}
