//! Sequences that agents propose. A draft is kept in its agent's file, where no run looks, and only the
//! owner can copy it to the Library.
//!
//! A draft never changes: a revision is another draft. So an id stands for exactly what the owner was shown.

mod filing;
mod reading;
mod review;

use std::sync::Arc;

use jiff::Timestamp;
use plans::Sequence;
pub use review::{DraftError, DraftSummary, DraftView};
use serde::{Deserialize, Serialize};
use trust::PlainText;
use utoipa::ToSchema;

use crate::{AgentId, Change, Rig, SavedSequence, Tally};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub id: String,
    pub agent: AgentId,
    filed: Timestamp,
    reason: Option<PlainText>,
    sequence: Arc<Sequence>,
    /// One for each target.
    placings: Vec<Placing>,
    /// The id of the draft whose place it took.
    revises: Option<String>,
    state: DraftState,
    /// In the Library, once it is saved.
    sequence_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DraftState {
    Waiting,
    /// A later draft took its place. The owner can still save it.
    Revised,
    Saved,
    Discarded,
}

/// What the catalogue has to say of a target, in the rig's own words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Placing {
    pub text: String,
    /// The telescope would point at something that the rig cannot match to the target's name.
    pub is_unconfirmed: bool,
}

impl Draft {
    fn to_keep(&self) -> Change {
        Change::Draft(self.id.clone(), Some(Box::new(self.clone())))
    }

    fn is_waiting(&self) -> bool {
        self.state == DraftState::Waiting
    }

    /// For a twin's Library, never this rig's.
    pub(super) fn to_rehearse(&self) -> SavedSequence {
        SavedSequence { id: self.id.clone(), sequence: self.sequence.clone(), tally: Tally::default() }
    }
}

impl Rig {
    pub(crate) fn restore_drafts(&self, drafts: Vec<Draft>) {
        for draft in drafts {
            self.with_file(&draft.agent.clone(), |file, _| file.drafts.push(draft));
        }
    }

    pub(super) fn find_draft(&self, id: &str) -> Option<Draft> {
        self.ledger.lock().files().flat_map(|file| &file.drafts).find(|draft| draft.id == id).cloned()
    }
}
