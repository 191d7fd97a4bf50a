//! The owner's saved sequences. No agent's call leads here, except to read.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use plans::{Count, Frames, Sequence, Target};
use serde::{Deserialize, Serialize};
use trust::Refusal;

use super::plan::{Counts, RowId};
use super::shown;
use crate::journal::{Actor, Receipt};
use crate::{Change, Kind, Rig, StorageError, random_hex};

const MOST_SEQUENCES: usize = 5000;

#[derive(Clone, Debug, PartialEq)]
pub struct SavedSequence {
    pub id: String,
    pub sequence: Arc<Sequence>,
    pub tally: Tally,
}

/// The frames that a sequence's runs have saved. They are filed by what they show and how, so that an
/// edit which reorders rows or raises a count keeps them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally(BTreeMap<String, u32>);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LibraryError {
    #[error("The Library has no such sequence.")]
    NoSuchSequence,
    #[error("The sequence was not saved: {0}.")]
    Invalid(String),
    #[error("The Library is full, at {MOST_SEQUENCES} sequences.")]
    Full,
    #[error("The change holds, but is not on disk yet ({0}). It will be written when the disk recovers.")]
    Unwritten(StorageError),
}

/// Oldest first.
pub(crate) struct Library(Vec<SavedSequence>);

impl From<Vec<SavedSequence>> for Library {
    fn from(saved: Vec<SavedSequence>) -> Self {
        Self(saved)
    }
}

impl Tally {
    fn key(target: &Target, row: &Frames) -> String {
        let Frames { kind, filter, seconds, gain, offset, binning, .. } = row;
        serde_json::json!([target.name, kind, filter, seconds, gain, offset, binning.unwrap_or(1)])
            .to_string()
    }
}

impl SavedSequence {
    /// What a run would start from. Rows that are alike share out their frames in order.
    pub(crate) fn carried(&self) -> Counts {
        let mut counts = Counts::default();
        let mut left = self.tally.0.clone();
        for (id, target, row) in RowId::all(&self.sequence).filter(|_| self.sequence.carry_counts) {
            if let (Some(left), Count::Exactly(count)) = (left.get_mut(&Tally::key(target, row)), row.count) {
                let share = count.min(*left);
                counts.add(id, share);
                *left -= share;
            }
        }
        counts
    }
}

impl Library {
    pub fn all(&self) -> &[SavedSequence] {
        &self.0
    }

    pub fn get(&self, id: &str) -> Option<&SavedSequence> {
        self.0.iter().find(|saved| saved.id == id)
    }

    fn get_mut(&mut self, id: &str) -> Result<&mut SavedSequence, LibraryError> {
        self.0.iter_mut().find(|saved| saved.id == id).ok_or(LibraryError::NoSuchSequence)
    }

    /// By id, or else by name. It never picks between two.
    pub fn find(&self, wanted: &str) -> Result<&SavedSequence, Refusal> {
        if let Some(saved) = self.get(wanted) {
            return Ok(saved);
        }
        let named = |fold: fn(&str) -> String| -> Vec<_> {
            let wanted = fold(wanted);
            self.0.iter().filter(|saved| fold(&saved.sequence.name) == wanted).collect()
        };
        let exact = Some(named(shown)).filter(|found| !found.is_empty());
        match exact.unwrap_or_else(|| named(|name| shown(name).to_lowercase())).as_slice() {
            [only] => Ok(only),
            [] => Err(Refusal::Unsuitable("the Library has no sequence with that name or id".into())),
            several => Err(Refusal::Unsuitable(format!(
                "{} sequences have that name, so give the id of one",
                several.len()
            ))),
        }
    }

    /// Gives its id.
    pub fn add(&mut self, sequence: Arc<Sequence>) -> Result<String, LibraryError> {
        if self.0.len() >= MOST_SEQUENCES {
            return Err(LibraryError::Full);
        }
        let id = random_hex::<8>().map_err(|error| LibraryError::Invalid(error.to_string()))?;
        self.0.push(SavedSequence { id: id.clone(), sequence, tally: Tally::default() });
        Ok(id)
    }

    /// The name, numbered if need be, so that `find` still knows which sequence each name means.
    pub fn free_name(&self, name: &str) -> String {
        let taken: HashSet<_> =
            self.0.iter().map(|saved| shown(&saved.sequence.name).to_lowercase()).collect();
        let mut names =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} ({number})")));
        names.find(|name| !taken.contains(&name.to_lowercase())).unwrap_or_default()
    }

    pub(super) fn count(&mut self, id: &str, as_run: &Sequence, row: RowId) -> Option<Change> {
        let (target, row) = row.within(as_run)?;
        let saved = self.get_mut(id).ok()?;
        *saved.tally.0.entry(Tally::key(target, row)).or_default() += 1;
        Some(Change::Tally(saved.id.clone(), saved.tally.clone()))
    }
}

impl Rig {
    /// Adds a sequence or, given an id, replaces one. A run in progress keeps the copy that it began with.
    pub async fn save_sequence(&self, id: Option<&str>, sequence: Sequence) -> Result<String, LibraryError> {
        sequence.check().map_err(|error| LibraryError::Invalid(error.to_string()))?;
        let (name, sequence) = (shown(&sequence.name), Arc::new(sequence));
        let (id, receipt) = {
            let mut library = self.sequencer.library.lock();
            let (id, verb) = match id {
                Some(id) => {
                    library.get_mut(id)?.sequence = sequence.clone();
                    (id.to_owned(), "changed")
                }
                None => (library.add(sequence.clone())?, "added"),
            };
            let text = format!("The sequence {name} was {verb}.");
            (id.clone(), self.record_edit(text, Change::Sequence(id, Some(sequence))))
        };
        receipt.on_disk().await.map(|()| id).map_err(LibraryError::Unwritten)
    }

    /// Its frames stay on disk.
    pub async fn delete_sequence(&self, id: &str) -> Result<(), LibraryError> {
        let receipt = {
            let mut library = self.sequencer.library.lock();
            let text = format!("The sequence {} was deleted.", shown(&library.get_mut(id)?.sequence.name));
            library.0.retain(|saved| saved.id != id);
            self.record_edit(text, Change::Sequence(id.into(), None))
        };
        receipt.on_disk().await.map_err(LibraryError::Unwritten)
    }

    /// So that a sequence which carries its counts begins again from nothing.
    pub async fn reset_counts(&self, id: &str) -> Result<(), LibraryError> {
        let receipt = {
            let mut library = self.sequencer.library.lock();
            let saved = library.get_mut(id)?;
            saved.tally = Tally::default();
            let text = format!("The counts of {} were set back to zero.", shown(&saved.sequence.name));
            self.record_edit(text, Change::Tally(id.into(), Tally::default()))
        };
        receipt.on_disk().await.map_err(LibraryError::Unwritten)
    }

    fn record_edit(&self, text: String, change: Change) -> Receipt {
        self.recorder
            .record([Change::Entry(self.recorder.entry(Kind::Library, text).by(&Actor::Owner)), change])
    }
}
