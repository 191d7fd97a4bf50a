//! Requests from Guardian and the built-in operator. They share their cards, answers and outcomes with
//! agents' requests. Only what follows an approval differs: the errand that asked goes on.

use serde::{Deserialize, Serialize};
use sky::Moment;
use trust::{CONFIRMATION_LIFE, Outcome, Request, Requests, Withdrawal};
use utoipa::ToSchema;

use super::agent_file::outcome_entry;
use super::{AnswerError, Card, Fact, Ledger, Reply};
use crate::guardian::Errand;
use crate::journal::{Actor, Recorder};
use crate::operations::{Leash, Setback};
use crate::{Kind, Rig, RunState, random_hex};

/// When a restart is to happen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum When {
    #[default]
    Now,
    AfterFrame,
    AfterRun,
}

pub(crate) struct Question {
    pub name: &'static str,
    pub wish: String,
    pub facts: Vec<Fact>,
    pub why: String,
    /// None unless the owner picks the time.
    pub when: Option<When>,
}

pub(crate) struct Confirmations([(Actor, Requests<Question>); 2]);

impl Default for Confirmations {
    fn default() -> Self {
        Self([Actor::Guardian, Actor::Operator].map(|asker| (asker, Requests::default())))
    }
}

impl Confirmations {
    fn of(&mut self, asker: &Actor) -> Option<&mut Requests<Question>> {
        self.0.iter_mut().find(|(each, _)| each == asker).map(|(_, requests)| requests)
    }

    fn find(&self, id: &str) -> Option<(&Actor, &Request<Question>)> {
        self.0.iter().find_map(|(asker, requests)| Some((asker, requests.find(id)?)))
    }

    pub(super) fn cards(&self, now: Moment) -> impl Iterator<Item = Card> {
        self.0
            .iter()
            .filter_map(move |(asker, requests)| Some(Card::of_confirmation(asker, requests.waiting()?, now)))
    }

    fn settle(&mut self, asker: &Actor, outcome: Outcome, recorder: &Recorder) -> Option<Reply> {
        let reply = reply(asker, self.of(asker)?.settle(outcome.clone())?)?;
        recorder.write(outcome_entry(&outcome, &reply, None, recorder));
        Some(reply)
    }

    pub(super) fn catch_up(&mut self, recorder: &Recorder, now: Moment) {
        for asker in [Actor::Guardian, Actor::Operator] {
            if self
                .of(&asker)
                .and_then(|requests| requests.waiting())
                .is_some_and(|request| request.is_overdue(now))
            {
                self.settle(&asker, Outcome::Expired, recorder);
            }
        }
    }
}

fn reply(asker: &Actor, request: &Request<Question>) -> Option<Reply> {
    let mut reply = Reply::settled(
        request.outcome()?,
        &request.id,
        asker.in_a_sentence(),
        &request.subject.wish,
        request.life,
    );
    reply.message = trust::capitalized(&reply.message);
    Some(reply)
}

impl Ledger {
    pub fn withdraw_confirmation(&mut self, asker: &Actor, why: Withdrawal, recorder: &Recorder) {
        self.confirmations.settle(asker, Outcome::Withdrawn(why), recorder);
    }
}

impl Rig {
    /// Puts a question to the owner, and waits for what becomes of it.
    pub(crate) async fn confirm(
        &self,
        asker: &Actor,
        leash: &Leash,
        question: Question,
    ) -> Result<When, Outcome> {
        let withdrawn = || Outcome::Withdrawn(Withdrawal::NoLongerNeeded);
        let id = random_hex::<16>().map_err(|_| withdrawn())?;
        let mut changes = self.changes();
        {
            let mut ledger = self.ledger.lock();
            let requests = ledger
                .confirmations
                .of(asker)
                .filter(|requests| requests.waiting().is_none() && leash.halted_because().is_none());
            let text = format!("{} asks to {}.", asker.subject(), question.wish);
            requests.ok_or_else(withdrawn)?.file(id.clone(), question, self.clock.now(), CONFIRMATION_LIFE);
            self.recorder.write(self.recorder.entry(Kind::Request, text).by(asker));
        }
        loop {
            let is_called_off = leash.until_halted(changes.changed()).await.is_err();
            let mut ledger = self.ledger.lock();
            if is_called_off {
                ledger.withdraw_confirmation(asker, Withdrawal::NoLongerNeeded, &self.recorder);
            }
            let (_, request) = ledger.confirmations.find(&id).ok_or_else(withdrawn)?;
            match request.outcome() {
                Some(Outcome::Approved) => return Ok(request.subject.when.unwrap_or_default()),
                Some(outcome) => return Err(outcome.clone()),
                None => {}
            }
        }
    }

    /// None if the id is not that of a confirmation.
    pub(super) fn answer_confirmation(
        &self,
        id: &str,
        outcome: Outcome,
        when: When,
    ) -> Option<Result<Reply, AnswerError>> {
        let mut ledger = self.ledger.lock();
        ledger.catch_up(&self.recorder, self.clock.now());
        let (asker, request) = ledger.confirmations.find(id)?;
        if let Some(reply) = reply(asker, request) {
            return Some(Err(AnswerError::AlreadySettled(Box::new(reply))));
        }
        let asker = asker.clone();
        let picked = &mut ledger.confirmations.of(&asker)?.waiting_mut()?.subject.when;
        *picked = picked.and(Some(when));
        ledger.confirmations.settle(&asker, outcome, &self.recorder).map(Ok)
    }

    /// Until the time that the owner picked.
    pub(crate) async fn wait_for(&self, errand: &Errand, when: When) -> Result<(), Setback> {
        let exposure = || {
            self.sequencer.with_run(|run| run.exposing.filter(|_| run.state == RunState::Running)).flatten()
        };
        let in_progress = exposure();
        match when {
            When::Now => Ok(()),
            When::AfterFrame => {
                self.wait_while(errand, || in_progress.is_some() && exposure() == in_progress).await
            }
            // A run that has paused for want of this very restart would never end.
            When::AfterRun if errand.remedy.is_some() => {
                self.wait_while(errand, || self.sequencer.state() == RunState::Running).await
            }
            When::AfterRun => self.wait_while(errand, || !self.sequencer.state().is_over()).await,
        }
    }
}
