//! A disk in memory, for the journal and for frames.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use jiff::civil::Date;
use parking_lot::Mutex;
use plans::Sequence;
use rig::{
    Archive, Change, Entry, FrameRecord, JournalQuery, Negative, NightLog, NightRecord, Numbered, Saved,
    SavedRun, SavedSequence, Storage, StorageError,
};
use tokio::sync::watch;
use vision::Caption;

/// Each half of saving a frame takes this long, so that a crash can fall between any two of its steps.
const WRITING_TIME: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DiskState {
    #[default]
    Working,
    /// The journal still has its reserve.
    NoRoomForFrames,
    Full,
    Stalled,
}

#[derive(Clone, Debug)]
pub struct Filed {
    pub path: String,
    pub caption: Caption,
}

#[derive(Default)]
pub struct Disk {
    pub state: watch::Sender<DiskState>,
    pub entries: Mutex<Vec<Entry>>,
    /// The frames that have been published.
    pub files: Mutex<Vec<Filed>>,
    /// The frames that the rig has counted.
    pub records: Mutex<Vec<FrameRecord>>,
    nights: Mutex<Vec<NightLog>>,
    staged: Mutex<Vec<Filed>>,
    saved: Mutex<Saved>,
    run_sequence: Mutex<Arc<Sequence>>,
}

impl Disk {
    /// What a rig that starts now is given.
    pub fn load(&self) -> Saved {
        let mut saved = Saved { night: self.nights.lock().last().cloned(), ..self.saved.lock().clone() };
        if let Some(run) = &mut saved.run {
            run.frames = self
                .records
                .lock()
                .iter()
                .filter(|frame| frame.run_id == run.checkpoint.run_id)
                .cloned()
                .collect();
        }
        saved
    }

    async fn takes(&self, is_frame: bool) -> Result<(), StorageError> {
        let state =
            self.state.subscribe().wait_for(|state| *state != DiskState::Stalled).await.map(|state| *state);
        match state {
            Ok(DiskState::Working) => Ok(()),
            Ok(DiskState::NoRoomForFrames) if !is_frame => Ok(()),
            _ => Err(StorageError("no space left on device".into())),
        }
    }

    fn apply(&self, saved: &mut Saved, change: Change) {
        match change {
            Change::Entry(entry) => self.entries.lock().push(entry),
            Change::Frame(frame) => self.records.lock().push(frame),
            Change::Night(log) => {
                let mut nights = self.nights.lock();
                nights.retain(|kept| kept.id != log.id);
                nights.push(*log);
            }
            Change::Agent(agent) => match saved.agents.iter_mut().find(|(kept, _)| kept.id == agent.id) {
                Some((kept, _)) => *kept = agent,
                None => saved.agents.push((agent, Default::default())),
            },
            Change::AgentMemory(id, memory) => {
                if let Some((_, kept)) = saved.agents.iter_mut().find(|(kept, _)| kept.id == id) {
                    *kept = memory;
                }
            }
            Change::AgentRevoked(id) => {
                saved.agents.retain(|(kept, _)| kept.id != id);
                saved.drafts.retain(|kept| kept.agent != id);
            }
            Change::Draft(id, None) => saved.drafts.retain(|kept| kept.id != id),
            Change::Draft(id, Some(draft)) => match saved.drafts.iter_mut().find(|kept| kept.id == id) {
                Some(kept) => *kept = *draft,
                None => saved.drafts.push(*draft),
            },
            Change::Policy(policy) => saved.policy = (*policy).clone(),
            Change::SunriseDue(night) => saved.sunrise_due = night,
            Change::Routine(id, routine) => {
                let routines = saved.routines.get_or_insert_default();
                match (routines.iter_mut().find(|kept| kept.id == id), routine) {
                    (Some(kept), Some(routine)) => *kept = *routine,
                    (None, Some(routine)) => routines.push(*routine),
                    (_, None) => routines.retain(|kept| kept.id != id),
                }
            }
            Change::Mount(memory) => saved.mount = memory,
            Change::Running(nouns) => saved.running = nouns,
            Change::Halted(halted) => saved.halted = halted,
            Change::Sequence(id, None) => saved.library.retain(|kept| kept.id != id),
            Change::Sequence(id, Some(sequence)) => match saved.library.iter_mut().find(|kept| kept.id == id)
            {
                Some(kept) => kept.sequence = sequence,
                None => saved.library.push(SavedSequence { id, sequence, tally: Default::default() }),
            },
            Change::Tally(id, tally) => {
                if let Some(kept) = saved.library.iter_mut().find(|kept| kept.id == id) {
                    kept.tally = tally;
                }
            }
            Change::RunSequence(sequence) => *self.run_sequence.lock() = sequence,
            Change::Checkpoint(checkpoint) => {
                let sequence = self.run_sequence.lock().clone();
                saved.run = checkpoint.map(|checkpoint| SavedRun {
                    sequence,
                    checkpoint: *checkpoint,
                    frames: Vec::new(),
                });
            }
        }
    }
}

#[async_trait]
impl Storage for Disk {
    async fn commit(&self, changes: Vec<Change>) -> Result<(), StorageError> {
        self.takes(false).await?;
        let mut saved = self.saved.lock();
        changes.into_iter().for_each(|change| self.apply(&mut saved, change));
        Ok(())
    }

    async fn journal(&self, query: JournalQuery) -> Result<Vec<Numbered>, StorageError> {
        let entries = self.entries.lock();
        let is_wanted = |&(id, entry): &(i64, &Entry)| {
            query.before.is_none_or(|before| id < before)
                && query.kind.is_none_or(|kind| kind == entry.kind)
                && query.who.as_ref().is_none_or(|who| who == entry.agent.as_ref().unwrap_or(&entry.actor))
                && query.night.is_none_or(|night| entry.night == night)
                && (entry.notice || !query.notices_only)
        };
        let newest_first = entries.iter().enumerate().rev().map(|(index, entry)| (index as i64 + 1, entry));
        Ok(newest_first
            .filter(is_wanted)
            .take(query.limit)
            .map(|(id, entry)| Numbered { id, entry: entry.clone() })
            .collect())
    }

    async fn night(&self, night: Date) -> Result<NightRecord, StorageError> {
        let is_about_an_agent = |entry: &&Entry| entry.night == night && entry.agent.is_some();
        Ok(NightRecord {
            logs: self.nights.lock().iter().filter(|log| log.night == night).cloned().collect(),
            frames: self.records.lock().iter().filter(|frame| frame.night == night).cloned().collect(),
            agent_entries: self.entries.lock().iter().filter(is_about_an_agent).cloned().collect(),
        })
    }

    async fn latest_night(&self) -> Result<Option<Date>, StorageError> {
        let logged = self.nights.lock().iter().filter(|log| log.had_lights).map(|log| log.night).max();
        Ok(logged.max(self.records.lock().iter().map(|frame| frame.night).max()))
    }
}

#[async_trait]
impl Archive for Disk {
    async fn check_room(&self, _: u64) -> Result<(), StorageError> {
        self.takes(true).await
    }

    async fn stage(
        &self,
        night: Date,
        number: u32,
        caption: Caption,
        _: Negative,
    ) -> Result<String, StorageError> {
        tokio::time::sleep(WRITING_TIME).await;
        self.takes(true).await?;
        let path = format!("{night}/{number}-{}.fits", self.files.lock().len());
        *self.staged.lock() = vec![Filed { path: path.clone(), caption }];
        Ok(path)
    }

    async fn publish(&self, path: &str) -> Result<(), StorageError> {
        let staged = self.staged.lock().pop_if(|staged| staged.path == path);
        self.files.lock().push(staged.ok_or_else(|| StorageError("no such frame is staged".into()))?);
        tokio::time::sleep(WRITING_TIME).await;
        Ok(())
    }

    fn holds(&self, path: &str) -> bool {
        self.files.lock().iter().any(|file| file.path == path)
    }
}
