//! Looking at drafts, and the owner's answer to one.

use std::sync::Arc;

use jiff::Timestamp;
use plans::Sequence;
use serde::Serialize;
use trust::PlainText;
use utoipa::ToSchema;

use super::{Draft, DraftState, Placing};
use crate::desk::AgentFile;
use crate::journal::Actor;
use crate::sequencer::plan::Counts;
use crate::{AgentId, Change, Kind, LibraryError, Rig};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DraftError {
    #[error("There is no such draft. Drafts go when their agent is revoked.")]
    NoSuchDraft,
    #[error("This draft has been saved to the Library already.")]
    Saved,
    #[error("This draft has been discarded.")]
    Discarded,
    #[error(transparent)]
    Library(#[from] LibraryError),
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DraftSummary {
    pub id: String,
    pub agent: String,
    /// The agent's own words, as is `reason`.
    pub name: String,
    pub reason: Option<PlainText>,
    pub filed_utc: Timestamp,
    pub state: DraftState,
    /// The id of its latest revision.
    pub revised_as: Option<String>,
    /// What the owner saved it as.
    pub sequence_id: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DraftView {
    #[serde(flatten)]
    pub summary: DraftSummary,
    /// Its names are the agent's own words.
    #[schema(value_type = Object)]
    pub sequence: Arc<Sequence>,
    /// One for each target.
    pub placings: Vec<Placing>,
    /// Its name, with a number if the Library has that name already.
    pub saves_as: String,
    /// Why a start would be refused on any night.
    pub problems: Vec<String>,
    /// What a run would do if it were started now.
    pub steps: Vec<String>,
}

impl DraftState {
    /// Fails once the owner has answered.
    pub fn check_open(self) -> Result<(), DraftError> {
        match self {
            Self::Waiting | Self::Revised => Ok(()),
            Self::Saved => Err(DraftError::Saved),
            Self::Discarded => Err(DraftError::Discarded),
        }
    }
}

impl Rig {
    /// Every agent's, newest first.
    pub fn waiting_drafts(&self) -> Vec<DraftSummary> {
        let ledger = self.ledger.lock();
        let waiting = ledger.files().flat_map(|file| {
            file.drafts.iter().rev().filter(|draft| draft.is_waiting()).map(move |draft| summary(file, draft))
        });
        let mut waiting: Vec<_> = waiting.collect();
        waiting.sort_by_key(|draft| std::cmp::Reverse(draft.filed_utc));
        waiting
    }

    /// Newest first, without those that it has revised.
    pub(crate) fn drafts_of(&self, agent: &AgentId) -> Vec<DraftSummary> {
        let listed = self.with_file(agent, |file, _| {
            let latest = file.drafts.iter().rev().filter(|draft| draft.state != DraftState::Revised);
            latest.map(|draft| summary(file, draft)).collect()
        });
        listed.unwrap_or_default()
    }

    pub fn draft(&self, id: &str) -> Option<DraftView> {
        let draft = self.find_draft(id)?;
        let summary = self.with_file(&draft.agent, |file, _| summary(file, &draft))?;
        let saves_as = self.sequencer.library.lock().free_name(&draft.sequence.name);
        Some(DraftView {
            summary,
            saves_as,
            problems: self.problems_in_words(&draft.sequence),
            steps: self.outline(&draft.sequence, Counts::default(), false),
            sequence: draft.sequence,
            placings: draft.placings,
        })
    }

    /// Copies a draft to the Library as a new sequence, and gives that sequence's id.
    pub async fn save_draft(&self, id: &str) -> Result<String, DraftError> {
        self.answer_draft(id, "saved", |draft| {
            let mut library = self.sequencer.library.lock();
            let name = library.free_name(&draft.sequence.name);
            let sequence = Arc::new(Sequence { name, ..Sequence::clone(&draft.sequence) });
            let id = library.add(sequence.clone())?;
            (draft.state, draft.sequence_id) = (DraftState::Saved, Some(id.clone()));
            Ok((id.clone(), Some(Change::Sequence(id, Some(sequence)))))
        })
        .await
    }

    pub async fn discard_draft(&self, id: &str) -> Result<(), DraftError> {
        self.answer_draft(id, "discarded", |draft| {
            draft.state = DraftState::Discarded;
            Ok(((), None))
        })
        .await
    }

    /// The first answer wins, and reaches the disk together with whatever else it changes.
    async fn answer_draft<T>(
        &self,
        id: &str,
        verb: &str,
        answer: impl FnOnce(&mut Draft) -> Result<(T, Option<Change>), DraftError>,
    ) -> Result<T, DraftError> {
        let _turn = self.planning.drafting.lock().await;
        let agent = self.find_draft(id).ok_or(DraftError::NoSuchDraft)?.agent;
        let answered = self.with_file(&agent, |file, _| {
            let draft = file.drafts.iter_mut().find(|draft| draft.id == id).ok_or(DraftError::NoSuchDraft)?;
            draft.state.check_open()?;
            let (result, change) = answer(draft)?;
            let text = format!("The owner {verb} {}'s {id}.", file.agent.name);
            let entry = self.recorder.entry(Kind::Library, text).about(&file.agent.name).by(&Actor::Owner);
            let changes = [Change::Entry(entry), draft.to_keep()].into_iter().chain(change);
            Ok((result, self.recorder.record(changes)))
        });
        let (result, receipt) = answered.unwrap_or(Err(DraftError::NoSuchDraft))?;
        receipt.on_disk().await.map_err(LibraryError::Unwritten)?;
        Ok(result)
    }
}

fn summary(file: &AgentFile, draft: &Draft) -> DraftSummary {
    let revision = |of: &Draft| file.drafts.iter().find(|later| later.revises.as_ref() == Some(&of.id));
    let latest = std::iter::successors(revision(draft), |later| revision(later)).last();
    DraftSummary {
        id: draft.id.clone(),
        agent: file.agent.name.clone(),
        name: draft.sequence.name.clone(),
        reason: draft.reason.clone(),
        filed_utc: draft.filed,
        state: draft.state,
        revised_as: latest.map(|later| later.id.clone()),
        sequence_id: draft.sequence_id.clone(),
    }
}
