//! `propose_sequence`, from the gate to its receipt.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use trust::{Arguments, PlainText, Refusal, Tool, Verdict, judge, spoken};

use super::reading::Proposal;
use super::{Draft, DraftState};
use crate::desk::AgentFile;
use crate::{AgentId, Answer, Change, Entry, Kind, Reply, Rig, Status, random_hex};

const TOOL: Tool = Tool::ProposeSequence;
const MOST_WAITING: usize = 10;
const MOST_IN_AN_HOUR: usize = 30;
/// Enough that the hour's drafts can be counted from those that are kept.
const MOST_KEPT: usize = MOST_WAITING + MOST_IN_AN_HOUR;
const HOUR: SignedDuration = SignedDuration::from_hours(1);
/// For this long, the same call is taken for a resent one even if its draft no longer waits.
const RESENDING_TIME: SignedDuration = SignedDuration::from_mins(10);

#[derive(Serialize)]
struct Filed {
    #[serde(flatten)]
    reply: Reply,
    draft_id: String,
    state: DraftState,
    sequence_id: Option<String>,
    /// Where each target is.
    targets: Vec<String>,
    /// Why a start would be refused on any night.
    problems: Vec<String>,
    start_refused_now: Option<String>,
}

impl Rig {
    pub(crate) async fn serve_proposal(self: Arc<Self>, agent: AgentId, arguments: Arguments) -> Answer {
        let (reason, verb) = (arguments.reason().unwrap_or_default(), TOOL.declaration().verb);
        let filed = self.file_draft(&agent, arguments, reason.as_ref()).await.map(|draft| self.filed(draft));
        let answer = self.with_file(&agent, |file, now| {
            let (answer, row) = match filed {
                Ok(filed) => (Answer::of(&filed), filed.reply),
                Err(refusal) => {
                    let [reply, row] = [&refusal, &refusal.unquoted()]
                        .map(|each| Reply::refused(each, &file.agent.name, verb));
                    let entry = self.recorder.entry(Kind::Refused, row.message.clone());
                    let entry = entry.by(&file.actor()).because(reason.as_ref());
                    file.write_sparingly(TOOL, Some(refusal.code()), entry, &self.recorder, now);
                    (reply.into(), row)
                }
            };
            file.last_call = Some(now.utc);
            file.activity.note(now.utc, TOOL, Some(&row), reason.as_ref());
            answer
        });
        answer.unwrap_or_else(|| Reply::revoked(verb).into())
    }

    /// Nobody sees the draft until it is on disk with its receipt.
    async fn file_draft(
        &self,
        agent: &AgentId,
        arguments: Arguments,
        reason: Option<&PlainText>,
    ) -> Result<Draft, Refusal> {
        self.if_trusted(agent, |_| Ok(()))?;
        let read = tokio::task::spawn_blocking(move || Proposal::read(&arguments)).await;
        let proposal = read.map_err(|error| Refusal::Unavailable(error.to_string()))??;
        let _turn = self.planning.drafting.lock().await;
        let now = self.clock.now();
        let resent = |file: &mut AgentFile| {
            Ok(file.drafts.iter().rfind(|draft| draft.answers(&proposal, now.utc)).cloned())
        };
        if let Some(first) = self.if_trusted(agent, resent)? {
            return Ok(first);
        }
        let draft = Draft {
            id: format!(
                "draft-{}",
                random_hex::<8>().map_err(|error| Refusal::Unavailable(error.to_string()))?
            ),
            agent: agent.clone(),
            filed: now.utc,
            reason: reason.cloned(),
            sequence: Arc::new(proposal.sequence),
            placings: proposal.placings,
            revises: proposal.revises,
            state: DraftState::Waiting,
            sequence_id: None,
        };
        let unwritable = |error: crate::StorageError| Refusal::JournalUnwritable(error.to_string());
        let (drafts, receipt) = self.if_trusted(agent, |file| {
            let drafts = with_draft(&file.drafts, &draft)?;
            self.recorder.failure().map(unwritable).map_or(Ok(()), Err)?;
            let changes =
                differences(&file.drafts, &drafts).chain([Change::Entry(self.receipt_for(file, &draft))]);
            let changes: Vec<_> = changes.collect();
            Ok((drafts, self.recorder.record_and_push_if(changes, || file.take_turn_to_push(TOOL, now))))
        })?;
        let written = receipt.on_disk().await.map_err(unwritable);
        let kept = self.with_file(agent, |file, _| {
            if let Err(refusal) = written.and_then(|()| check_trust(file)) {
                let text = format!("{}'s {} was not filed after all.", file.agent.name, draft.id);
                let entry = self.recorder.entry(Kind::Outcome, text).by(&file.actor());
                self.recorder.record(differences(&drafts, &file.drafts).chain([Change::Entry(entry)]));
                return Err(refusal);
            }
            file.drafts = drafts;
            self.recorder.signal_change();
            Ok(draft)
        });
        kept.unwrap_or(Err(Refusal::TrustChanged))
    }

    fn if_trusted<T>(
        &self,
        agent: &AgentId,
        work: impl FnOnce(&mut AgentFile) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let done = self.with_file(agent, |file, _| check_trust(file).and_then(|()| work(file)));
        done.unwrap_or(Err(Refusal::TrustChanged))
    }

    /// A revision rings no second bell, so that an agent at work cannot bury the alerts there.
    fn receipt_for(&self, file: &AgentFile, draft: &Draft) -> Entry {
        let (name, id) = (&file.agent.name, &draft.id);
        let text = match &draft.revises {
            Some(earlier) => format!("{name} revised its {earlier}, which is now {id}."),
            None => format!("{name} proposed a sequence, which waits for review in the Library as {id}."),
        };
        let entry = self.recorder.entry(Kind::Action, text).by(&file.actor()).because(draft.reason.as_ref());
        Entry { notice: draft.revises.is_none(), ..entry }
    }

    fn filed(&self, draft: Draft) -> Filed {
        let message = match draft.state {
            DraftState::Waiting => {
                "The draft waits for the owner in the Library. It can be rehearsed by its id, and cannot be started until they save it."
            }
            DraftState::Revised => "This draft was filed already, and has since been revised.",
            DraftState::Saved => "This draft was filed already, and the owner saved it to the Library.",
            DraftState::Discarded => "This draft was filed already, and the owner discarded it.",
        };
        Filed {
            reply: Reply::new(Status::Done, message),
            problems: self.problems_in_words(&draft.sequence),
            start_refused_now: self.start_refused_now(&draft.to_rehearse(), true),
            targets: draft.placings.into_iter().map(|placing| placing.text).collect(),
            draft_id: draft.id,
            state: draft.state,
            sequence_id: draft.sequence_id,
        }
    }
}

impl Draft {
    /// Whether the proposal only repeats the one that this came from. The reason is no part of that.
    fn answers(&self, proposal: &Proposal, now: Timestamp) -> bool {
        let is_same_call = self.revises == proposal.revises;
        let is_repeat = if self.is_waiting() {
            is_same_call || proposal.revises.as_ref().is_none_or(|id| *id == self.id)
        } else {
            is_same_call && self.was_filed_within(RESENDING_TIME, now)
        };
        is_repeat && *self.sequence == proposal.sequence
    }

    /// A clock that was set back does not stretch the period.
    fn was_filed_within(&self, period: SignedDuration, now: Timestamp) -> bool {
        (SignedDuration::ZERO..period).contains(&now.duration_since(self.filed))
    }
}

fn check_trust(file: &AgentFile) -> Result<(), Refusal> {
    match judge(file.agent.grant, TOOL, false) {
        Verdict::Refuse(refusal) => Err(refusal),
        Verdict::Run | Verdict::Ask(_) => Ok(()),
    }
}

/// An agent's drafts once it has filed another, if its limits allow that.
fn with_draft(drafts: &[Draft], new: &Draft) -> Result<Vec<Draft>, Refusal> {
    let mut drafts = drafts.to_vec();
    if let Some(id) = &new.revises {
        let earlier = drafts.iter_mut().find(|draft| draft.id == *id && draft.is_waiting());
        let cause = "revises must be the id of a draft of its own that still waits, as list_saved_sequences shows; leave it out to file a new one";
        earlier.ok_or_else(|| Refusal::Unsuitable(cause.into()))?.state = DraftState::Revised;
    }
    if drafts.iter().filter(|draft| draft.is_waiting()).count() >= MOST_WAITING {
        return Err(Refusal::Busy(format!(
            "{MOST_WAITING} of its drafts wait for the owner already, so it can only revise one of those"
        )));
    }
    let mut latest = drafts.iter().rev().filter(|draft| draft.was_filed_within(HOUR, new.filed));
    if let Some(oldest) = latest.nth(MOST_IN_AN_HOUR - 1) {
        let wait = spoken((HOUR - new.filed.duration_since(oldest.filed)).unsigned_abs());
        return Err(Refusal::Busy(format!(
            "it has filed {MOST_IN_AN_HOUR} drafts in an hour, and can file another in {wait}"
        )));
    }
    let is_full = drafts.len() >= MOST_KEPT;
    if let Some(oldest) = drafts.iter().position(|draft| is_full && !draft.is_waiting()) {
        drafts.remove(oldest);
    }
    drafts.push(new.clone());
    Ok(drafts)
}

/// What turns the one list into the other on disk.
fn differences<'a>(from: &'a [Draft], to: &'a [Draft]) -> impl Iterator<Item = Change> + 'a {
    let gone = from.iter().filter(|old| to.iter().all(|new| new.id != old.id));
    let changed = to.iter().filter(|new| !from.contains(new));
    gone.map(|old| Change::Draft(old.id.clone(), None)).chain(changed.map(Draft::to_keep))
}
