//! The port through which the rig reaches a disk.

use async_trait::async_trait;
use jiff::civil::Date;

use crate::{Agent, AgentId, AgentMemory, Entry, MountMemory, Numbered};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StorageError(pub String);

/// Apart from `Entry`, each replaces what was stored under the same name.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Entry(Entry),
    Agent(Agent),
    AgentMemory(AgentId, AgentMemory),
    AgentRevoked(AgentId),
    Mount(MountMemory),
    Halted(bool),
    /// What each running operation is called, for after a crash.
    Running(Vec<String>),
}

impl Change {
    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::AgentMemory(id, _), Self::AgentMemory(other, _)) => id == other,
            (Self::Mount(_), Self::Mount(_))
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
}

#[derive(Clone, Copy, Debug, Default)]
pub struct JournalQuery {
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
}
