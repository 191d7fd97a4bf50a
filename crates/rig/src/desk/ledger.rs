//! Everything that the desk holds in memory, behind one lock.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use sky::Moment;
use trust::Refusal;

use super::confirmations::Confirmations;
use super::{Agent, AgentFile, AgentId, AgentMemory};
use crate::journal::Recorder;
use crate::operations::{Action, Operation};

/// Revoked agents are kept a while, so that a late answer to one's request can be told what happened.
const DEPARTED_KEPT: usize = 16;

pub(crate) struct Ledger {
    files: HashMap<AgentId, AgentFile>,
    by_key: HashMap<String, AgentId>,
    departed: VecDeque<AgentFile>,
    /// Those running, and the last to have ended.
    operations: Vec<Arc<Operation>>,
    pub(super) confirmations: Confirmations,
    /// The latch that the owner's Halt sets.
    pub halted: bool,
    /// Counts presses of Halt, so that a command which was waiting through one can tell.
    pub halts: u64,
}

impl Ledger {
    pub fn restore(
        agents: Vec<(Agent, AgentMemory)>,
        halted: bool,
        recorder: &Recorder,
        now: Moment,
    ) -> Self {
        let mut ledger = Self {
            files: HashMap::new(),
            by_key: HashMap::new(),
            departed: VecDeque::new(),
            operations: Vec::new(),
            confirmations: Confirmations::default(),
            halted,
            halts: 0,
        };
        for (agent, memory) in agents {
            let mut file = AgentFile::new(agent, memory, now);
            file.report_dropped_request(recorder, now);
            ledger.add(file);
        }
        ledger
    }

    pub fn add(&mut self, file: AgentFile) {
        self.by_key.insert(file.agent.key_fingerprint.clone(), file.agent.id.clone());
        self.files.insert(file.agent.id.clone(), file);
    }

    pub fn remove(&mut self, id: &AgentId) {
        if let Some(file) = self.files.remove(id) {
            self.by_key.remove(&file.agent.key_fingerprint);
            self.departed.truncate(DEPARTED_KEPT - 1);
            self.departed.push_front(file);
        }
    }

    pub fn holder_of(&self, key_fingerprint: &str) -> Option<&AgentId> {
        self.by_key.get(key_fingerprint)
    }

    /// An agent's file, with whatever has fallen due by `now` applied.
    pub fn file(&mut self, id: &AgentId, recorder: &Recorder, now: Moment) -> Option<&mut AgentFile> {
        let file = self.files.get_mut(id)?;
        file.catch_up(recorder, now);
        Some(file)
    }

    pub fn files(&self) -> impl Iterator<Item = &AgentFile> {
        self.files.values()
    }

    pub fn files_with_departed(&self) -> impl Iterator<Item = &AgentFile> {
        self.files().chain(&self.departed)
    }

    pub fn catch_up(&mut self, recorder: &Recorder, now: Moment) {
        self.files.values_mut().for_each(|file| file.catch_up(recorder, now));
        self.confirmations.catch_up(recorder, now);
    }

    pub fn write_held_repeats(&mut self, recorder: &Recorder) {
        self.files.values_mut().for_each(|file| file.write_held_repeats(recorder));
    }

    /// `halts` is the count when the command was given.
    pub fn check_no_halt_since(&self, halts: u64) -> Result<(), Refusal> {
        if self.halts == halts {
            Ok(())
        } else {
            Err(Refusal::Busy("the owner pressed Halt before it could begin".into()))
        }
    }

    pub fn add_operation(&mut self, operation: Arc<Operation>) {
        let last_ended = self.last_ended().cloned();
        self.operations.retain(|kept| {
            kept.is_running() || last_ended.as_ref().is_some_and(|last| Arc::ptr_eq(last, kept))
        });
        self.operations.push(operation);
    }

    pub fn running(&self) -> impl Iterator<Item = &Arc<Operation>> {
        self.operations.iter().filter(|operation| operation.is_running())
    }

    pub fn is_running(&self, action: &Action) -> bool {
        self.running().any(|operation| operation.action == *action)
    }

    pub fn last_ended(&self) -> Option<&Arc<Operation>> {
        self.operations.iter().rfind(|operation| !operation.is_running() && !operation.actor.takes_steps())
    }
}
