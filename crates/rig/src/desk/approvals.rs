//! The owner's answer to a request.

use std::sync::Arc;

use trust::{Outcome, PlainText, REQUEST_LIFE, Refusal, Verdict, judge};

use super::agent_file::outcome_entry;
use super::{AgentFile, AgentId, Card, Ledger, Reply, When};
use crate::journal::Receipt;
use crate::operations::{Action, Ticket};
use crate::{Change, Kind, Rig};

#[derive(Clone, Debug, PartialEq)]
pub enum AnswerError {
    NoSuchRequest,
    /// With what happened to it.
    AlreadySettled(Box<Reply>),
}

/// An approval that holds the mount and waits for its receipt to reach the disk.
struct Claim {
    action: Action,
    /// None if the move has meanwhile been made by someone else.
    ticket: Option<Ticket>,
    receipt: Receipt,
}

impl Rig {
    /// Oldest first.
    pub fn waiting_requests(&self) -> Vec<Card> {
        let mut ledger = self.ledger.lock();
        let now = self.clock.now();
        ledger.catch_up(&self.recorder, now);
        let mut waiting: Vec<_> =
            ledger.files().filter_map(|file| Some((&file.agent, file.requests.waiting()?))).collect();
        waiting.sort_by_key(|(agent, request)| (request.asked.elapsed, &agent.name));
        let agents = waiting.into_iter().map(|(agent, request)| Card::of_request(agent, request, now));
        let mut cards: Vec<_> = agents.chain(ledger.confirmations.cards(now)).collect();
        cards.sort_by_key(|card| card.asked);
        cards
    }

    /// Repeats every check, and runs the action that the card showed.
    pub async fn approve(self: &Arc<Self>, id: &str) -> Result<Reply, AnswerError> {
        self.approve_for(id, When::Now).await
    }

    /// `when` counts only where the card lets the owner pick.
    pub async fn approve_for(self: &Arc<Self>, id: &str, when: When) -> Result<Reply, AnswerError> {
        if let Some(answered) = self.answer_confirmation(id, Outcome::Approved, when) {
            return answered;
        }
        let id = id.to_owned();
        self.to_the_end(async move |rig| rig.approve_now(&id).await).await
    }

    pub async fn deny(self: &Arc<Self>, id: &str, note: Option<&str>) -> Result<Reply, AnswerError> {
        let denial = Outcome::Denied { note: note.and_then(PlainText::clean) };
        if let Some(answered) = self.answer_confirmation(id, denial.clone(), When::Now) {
            return answered;
        }
        let _turn = self.answering.lock().await;
        let reply = {
            let mut ledger = self.ledger.lock();
            let now = self.clock.now();
            let agent = self.asker_of(&mut ledger, id)?;
            let file = ledger.file(&agent, &self.recorder, now).ok_or(AnswerError::NoSuchRequest)?;
            file.budget.note_denial(now);
            file.settle(denial, &self.recorder, now)
        };
        // A denial stands whether or not the disk takes it.
        let _ = self.recorder.record([]).on_disk().await;
        reply.ok_or(AnswerError::NoSuchRequest)
    }

    async fn approve_now(self: Arc<Self>, id: &str) -> Result<Reply, AnswerError> {
        let halts = self.ledger.lock().halts;
        self.asker_of(&mut self.ledger.lock(), id)?;
        self.settled().await;
        let turn = self.answering.lock().await;
        let (agent, claim) = {
            let mut ledger = self.ledger.lock();
            let agent = self.asker_of(&mut ledger, id)?;
            let claim = ledger.check_no_halt_since(halts).and_then(|()| self.claim(&mut ledger, &agent));
            (agent, claim)
        };
        let cleared = match claim {
            Ok(Claim { action, ticket, receipt }) => {
                self.check_journal(&action, receipt.on_disk().await.err()).map(|()| ticket)
            }
            Err(refusal) => Err(refusal),
        };
        let launched = self.with_file(&agent, |file, now| {
            // A change of level while the receipt was being written has withdrawn the request.
            file.requests.waiting().filter(|request| request.id == id)?;
            let ticket = cleared.map_err(|refusal| self.refuse_approval(file, &refusal)).ok()?;
            let operation = ticket.map(|ticket| self.launch(ticket));
            file.requests.waiting_mut()?.subject.operation = operation.clone();
            file.settle(Outcome::Approved, &self.recorder, now);
            operation
        });
        drop(turn);
        if let Some(operation) = launched.flatten() {
            self.linger(&operation).await;
        }
        let ledger = self.ledger.lock();
        let report = ledger.files_with_departed().find_map(|file| file.report(Some(id), self.clock.now()));
        report.map(|(reply, _)| reply).ok_or(AnswerError::NoSuchRequest)
    }

    /// Claims the agent's waiting request, checks it and takes the mount, all under one lock.
    fn claim(&self, ledger: &mut Ledger, agent: &AgentId) -> Result<Claim, Refusal> {
        let halted = ledger.halted;
        let file = ledger.file(agent, &self.recorder, self.clock.now()).ok_or(Refusal::TrustChanged)?;
        let (actor, grant) = (file.actor(), file.agent.grant);
        let request = file.requests.waiting_mut().ok_or(Refusal::TrustChanged)?;
        request.claim();
        let (id, tool) = (request.id.clone(), request.subject.tool);
        let (action, reason) = (request.subject.action.clone(), request.subject.reason.clone());
        if let Verdict::Refuse(refusal) = judge(grant, tool, halted) {
            return Err(refusal);
        }
        self.check_rules(&action)?;
        self.check_journal(&action, self.recorder.failure())?;
        let ticket = self.reserve(ledger, &actor, &action)?;

        let (name, wish) = (actor.subject(), action.wish());
        let approval = Reply::settled(&Outcome::Approved, &id, name, &wish, REQUEST_LIFE);
        let start = ticket.as_ref().map(|_| {
            self.recorder
                .entry(Kind::Action, format!("{name} began to {wish}, with the owner's approval."))
                .by(&actor)
        });
        let entries = [outcome_entry(&Outcome::Approved, &approval, Some(name), &self.recorder)]
            .into_iter()
            .chain(start);
        let receipt =
            self.recorder.record(entries.map(|entry| Change::Entry(entry.because(reason.as_ref()))));
        Ok(Claim { action, ticket, receipt })
    }

    fn refuse_approval(&self, file: &mut AgentFile, refusal: &Refusal) {
        let Some(action) = file.requests.waiting().map(|request| request.subject.action.clone()) else {
            return;
        };
        let mut reply = Reply::refused(refusal, &file.agent.name, &action.wish());
        let entry = self.refusal_entry(Some(&action), refusal, &mut reply);
        file.settle(
            Outcome::Refused { code: refusal.code(), message: reply.message },
            &self.recorder,
            self.clock.now(),
        );
        if entry.kind == Kind::Alert {
            self.recorder.write(entry.about(&file.agent.name));
        }
    }

    /// The agent whose request this is, if it still waits.
    fn asker_of(&self, ledger: &mut Ledger, id: &str) -> Result<AgentId, AnswerError> {
        let now = self.clock.now();
        ledger.catch_up(&self.recorder, now);
        let found = ledger.files_with_departed().find_map(|file| Some((file, file.report(Some(id), now)?)));
        match found.ok_or(AnswerError::NoSuchRequest)? {
            (file, (_, None)) => Ok(file.agent.id.clone()),
            (_, (reply, Some(_))) => Err(AnswerError::AlreadySettled(Box::new(reply))),
        }
    }
}
