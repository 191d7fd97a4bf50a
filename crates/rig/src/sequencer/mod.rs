//! The Library, and the run of one of its sequences.
//!
//! [`plan`] decides what comes next and is pure. [`leg`] carries that out, from a start or a resume to
//! the next pause or the end. What lasts from one leg to the next is the [`Run`].

mod admission;
mod checkpoint;
mod control;
mod leg;
mod library;
mod outline;
pub(crate) mod plan;
mod run;

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

pub use checkpoint::{Checkpoint, FrameRecord, SavedRun};
pub(crate) use library::Library;
pub use library::{LibraryError, SavedSequence, Tally};
pub use run::RunState;
pub(crate) use run::{Pause, Pauser, Run};

use crate::Archive;

/// Locks are taken in the order ledger, run, library.
pub(crate) struct Sequencer {
    /// The latest, which may be over.
    pub run: Mutex<Option<Run>>,
    pub library: Mutex<Library>,
    pub archive: Option<Arc<dyn Archive>>,
    /// Wakes a leg that is only waiting.
    pause_asked: Notify,
}

impl Sequencer {
    pub fn new(library: Vec<SavedSequence>, archive: Option<Arc<dyn Archive>>) -> Self {
        Self {
            run: Mutex::default(),
            library: Mutex::new(library.into()),
            archive,
            pause_asked: Notify::new(),
        }
    }

    pub fn with_run<T>(&self, work: impl FnOnce(&mut Run) -> T) -> Option<T> {
        self.run.lock().as_mut().map(work)
    }

    pub fn state(&self) -> RunState {
        self.with_run(|run| run.state).unwrap_or_default()
    }
}

/// A name from a sequence, which may have come from anybody's file, made fit to stand in a sentence.
pub(crate) fn shown(name: &str) -> String {
    trust::PlainText::capped(name, 80).map_or_else(|| "(no name)".into(), |name| name.to_string())
}
