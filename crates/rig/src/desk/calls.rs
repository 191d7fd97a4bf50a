//! An agent's call, from the gate to its receipt.

use std::sync::Arc;
use std::time::Duration;

use sky::Moment;
use trust::{Arguments, Outcome, PlainText, REQUEST_LIFE, Refusal, Tier, Tool, Verdict, WhyAsk, judge};

use super::agent_file::Subject;
use super::{AgentFile, AgentId, Answer, Ledger, Reply};
use crate::checks::{self, Clearance};
use crate::journal::Receipt;
use crate::operations::{Action, Operation, RunCommand, Ticket};
use crate::{Change, Entry, Kind, Rig, StorageError, fingerprint, random_hex};

/// A card that is busy syncing a frame must not keep a telescope moving. In real time.
const STOP_RECEIPT_PATIENCE: Duration = Duration::from_millis(5);

struct Write {
    agent: AgentId,
    tool: Tool,
    action: Result<Action, Refusal>,
    reason: Option<PlainText>,
}

enum Admission {
    /// The same action is already waiting or running.
    Repeat(Reply),
    NothingToDo(Action),
    Filed {
        id: String,
        reply: Reply,
        receipt: Receipt,
    },
    Cleared {
        ticket: Ticket,
        revision: u64,
        receipt: Receipt,
    },
}

impl Rig {
    pub fn agent_with_key(&self, key: &str) -> Option<AgentId> {
        let key_fingerprint = fingerprint(key);
        self.ledger.lock().holder_of(&key_fingerprint).cloned()
    }

    /// The one way in for agents.
    pub async fn call(self: &Arc<Self>, agent: &AgentId, tool: Tool, arguments: Arguments) -> Answer {
        if tool.declaration().tier == Tier::Observe {
            return self.serve_reading(agent, tool, &arguments).await;
        }
        if tool == Tool::ProposeSequence {
            let agent = agent.clone();
            return self.to_the_end(async move |rig| rig.serve_proposal(agent, arguments).await).await;
        }
        let reason = arguments.reason().unwrap_or_default();
        let write = Write { agent: agent.clone(), tool, action: self.resolve(tool, &arguments), reason };
        self.to_the_end(async move |rig| rig.serve_write(write).await).await.into()
    }

    async fn serve_reading(self: &Arc<Self>, agent: &AgentId, tool: Tool, arguments: &Arguments) -> Answer {
        let (result, verb) = (self.observe(agent, tool, arguments).await, tool.declaration().verb);
        let noted = self.with_file(agent, |file, now| {
            let refused = |refusal: &Refusal| Reply::refused(refusal, &file.agent.name, verb);
            let row = result.as_ref().err().map(|refusal| refused(&refusal.unquoted()));
            let answer = result.unwrap_or_else(|refusal| refused(&refusal).into());
            file.last_call = Some(now.utc);
            file.activity.note(now.utc, tool, row.as_ref(), None);
            answer
        });
        noted.unwrap_or_else(|| Reply::revoked(verb).into())
    }

    async fn serve_write(self: Arc<Self>, write: Write) -> Reply {
        if write.tool.declaration().tier == Tier::Motion {
            self.settled().await;
        }
        let admission = self.admit(&mut self.ledger.lock(), &write);
        let result = match admission {
            Ok(Admission::Repeat(reply)) => Ok(reply),
            Ok(Admission::NothingToDo(action)) => Ok(self.nothing_to_do(&write, &action)),
            Ok(Admission::Filed { id, reply, receipt }) => {
                let reply = self.confirm_filing(&write, &id, reply, receipt).await;
                if let Ok(action) = write.action {
                    tokio::spawn(self.add_rehearsal_to_card(write.agent, id, action));
                }
                return reply;
            }
            Ok(Admission::Cleared { ticket, revision, receipt }) => {
                self.begin(&write, ticket, revision, receipt).await
            }
            Err(refusal) => Err(refusal),
        };
        let halted = self.ledger.lock().halted;
        let reply = self.with_file(&write.agent, |file, now| {
            let (reply, row) = match result {
                Ok(reply) => (reply.clone(), reply),
                Err(refusal) => self.refuse(file, &write, &refusal, halted, now),
            };
            file.last_call = Some(now.utc);
            file.activity.note(now.utc, write.tool, Some(&row), write.reason.as_ref());
            reply
        });
        reply.unwrap_or_else(|| Reply::revoked(write.tool.declaration().verb))
    }

    /// The dial, the budgets and the rig's checks, then the request or the reservation: one step.
    fn admit(&self, ledger: &mut Ledger, write: &Write) -> Result<Admission, Refusal> {
        let (now, halted) = (self.clock.now(), ledger.halted);
        let own = |operation: &&Arc<Operation>| operation.actor.is_agent(&write.agent);
        let running: Vec<_> = ledger.running().filter(own).cloned().collect();
        let file = ledger.file(&write.agent, &self.recorder, now).ok_or(Refusal::TrustChanged)?;
        let actor = file.actor();
        let why_ask = match judge(file.agent.grant, write.tool, halted) {
            Verdict::Refuse(refusal) => return Err(refusal),
            Verdict::Ask(why) => Some(why),
            Verdict::Run => None,
        };
        let action = write.action.as_ref().map_err(Refusal::clone)?;
        if let Some(same) = running.iter().find(|operation| self.is_resent(operation, action, why_ask)) {
            return Ok(Admission::Repeat(Reply::of_operation(same)));
        }
        self.check_rules(action)?;
        let why_ask = why_ask.or_else(|| self.is_always_asked(action).then_some(WhyAsk::Rule));
        if action.is_motion() || why_ask.is_some() {
            file.budget.check_pause(now)?;
            if let Some(waiting) = file.requests.waiting() {
                return match &waiting.subject.action {
                    asked if asked.is_same_as(action) => {
                        Ok(Admission::Repeat(file.waiting_reply(waiting, now)))
                    }
                    asked => Err(Refusal::RequestPending { wish: asked.wish() }),
                };
            }
            if action.is_motion() {
                file.budget.check_hour(now)?;
            }
            self.check_journal(action, self.recorder.failure())?;
            if let Some(why) = why_ask {
                self.check_gear(ledger, &actor, action)?;
                let file = ledger.file(&write.agent, &self.recorder, now).ok_or(Refusal::TrustChanged)?;
                return self.file_request(file, write, action, why);
            }
        } else {
            self.check_journal(action, self.recorder.failure())?;
        }

        let Some(ticket) = self.reserve(ledger, &actor, action)? else {
            return Ok(Admission::NothingToDo(action.clone()));
        };
        let file = ledger.file(&write.agent, &self.recorder, now).ok_or(Refusal::TrustChanged)?;
        let on_autopilot = action.is_motion();
        if on_autopilot {
            file.budget.spend(now);
        }
        let text = format!(
            "{} began to {}{}.",
            actor.subject(),
            action.wish(),
            if on_autopilot { ", on autopilot" } else { "" }
        );
        let entry = self.recorder.entry(Kind::Action, text).by(&actor).because(write.reason.as_ref());
        let changes = [Change::Entry(Entry { notice: on_autopilot, ..entry }), file.memory(now)];
        let receipt = self.recorder.record_and_push_if(changes, || file.take_turn_to_push(write.tool, now));
        Ok(Admission::Cleared { ticket, revision: file.revision, receipt })
    }

    /// Whether the call only repeats one whose action is in progress. The start of a run that needed an
    /// approval, or has since been told to pause, is no longer what the caller would be told it is.
    fn is_resent(&self, operation: &Operation, action: &Action, why_ask: Option<WhyAsk>) -> bool {
        let is_pausing =
            || self.sequencer.with_run(|run| run.pause.is_some()) == Some(true) && operation.is_launched();
        let has_moved_on = || operation.is_halted() || why_ask.is_some() || is_pausing();
        operation.action.is_same_as(action) && !(action.is_leg() && has_moved_on())
    }

    fn file_request(
        &self,
        file: &mut AgentFile,
        write: &Write,
        action: &Action,
        why: WhyAsk,
    ) -> Result<Admission, Refusal> {
        let conditions = self.keeper.conditions();
        let now = conditions.now;
        let check = |movement| checks::check(movement, &conditions, &self.settings);
        let clearance = action.movement().map_or(Ok(Clearance::Go), check)?;
        if clearance == Clearance::DoneAlready {
            return Ok(Admission::NothingToDo(action.clone()));
        }
        let id = random_hex::<16>().map_err(|error| Refusal::Unavailable(error.to_string()))?;
        let subject = Subject {
            tool: write.tool,
            action: action.clone(),
            reason: write.reason.clone(),
            facts: [self.facts_about(action, clearance, Some(&file.agent)), self.rehearsal_to_come(action)]
                .concat(),
            why: why.sentence(&file.agent.name),
            operation: None,
        };
        if action.is_motion() {
            file.budget.spend(now);
        }
        file.requests.file(id.clone(), subject, now, REQUEST_LIFE);
        let (reply, _) = file.report(Some(&id), now).ok_or(Refusal::TrustChanged)?;
        file.last_call = Some(now.utc);
        file.activity.note(now.utc, write.tool, Some(&reply), write.reason.as_ref());
        let text = format!("{} asked to {}.", file.agent.name, action.wish());
        let entry = self.recorder.entry(Kind::Request, text).by(&file.actor()).because(write.reason.as_ref());
        let receipt = self.recorder.record([Change::Entry(entry), file.memory(now)]);
        Ok(Admission::Filed { id, reply, receipt })
    }

    async fn confirm_filing(&self, write: &Write, id: &str, reply: Reply, receipt: Receipt) -> Reply {
        let failure = receipt.on_disk().await.err();
        let refused = self.with_file(&write.agent, |file, now| {
            let action = &file.requests.waiting().filter(|request| request.id == id)?.subject.action;
            let refusal = self.check_journal(action, failure).err()?;
            let message = refusal.sentence(&file.agent.name, &action.wish());
            if action.is_motion() {
                file.budget.refund();
            }
            file.settle(Outcome::Refused { code: refusal.code(), message }, &self.recorder, now)
        });
        refused.flatten().unwrap_or(reply)
    }

    /// Starts a cleared action once its receipt is on disk, unless trust was changed meanwhile.
    async fn begin(
        self: &Arc<Self>,
        write: &Write,
        ticket: Ticket,
        revision: u64,
        receipt: Receipt,
    ) -> Result<Reply, Refusal> {
        let action = &ticket.operation.action;
        let journaled = self.check_journal(action, wait_for_receipt(action, receipt).await);
        let launched = self.with_file(&write.agent, |file, now| {
            let unchanged = if file.revision == revision { Ok(()) } else { Err(Refusal::TrustChanged) };
            if let Err(refusal) = journaled.and(unchanged) {
                if ticket.operation.action.is_motion() {
                    file.budget.refund();
                    self.recorder.record([file.memory(now)]);
                }
                return Err(refusal);
            }
            Ok(self.launch(ticket))
        });
        let operation = launched.unwrap_or(Err(Refusal::TrustChanged))?;
        Ok(self.linger(&operation).await)
    }

    fn nothing_to_do(&self, write: &Write, action: &Action) -> Reply {
        self.with_file(&write.agent, |file, now| {
            let text = format!("{} asked to {}, which was done already.", file.agent.name, action.wish());
            let entry =
                self.recorder.entry(Kind::Outcome, text).by(&file.actor()).because(write.reason.as_ref());
            file.write_sparingly(write.tool, None, entry, &self.recorder, now);
        });
        Reply::done(action, action.finished())
    }

    /// The reply for the agent, and the same without its own words for the agent's page.
    fn refuse(
        &self,
        file: &mut AgentFile,
        write: &Write,
        refusal: &Refusal,
        halted: bool,
        now: Moment,
    ) -> (Reply, Reply) {
        let action = write.action.as_ref().ok();
        let wish = action.map_or_else(|| write.tool.declaration().verb.into(), Action::wish);
        let [mut reply, mut row] =
            [refusal, &refusal.unquoted()].map(|refusal| Reply::refused(refusal, &file.agent.name, &wish));
        // A park that would only have been put to the owner stops nothing either.
        let would_have_run = action.filter(|_| judge(file.agent.grant, write.tool, halted) == Verdict::Run);
        let entry = self
            .refusal_entry(would_have_run, refusal, &mut row)
            .by(&file.actor())
            .because(write.reason.as_ref());
        if entry.kind == Kind::Alert {
            reply = row.clone();
        }
        file.write_sparingly(write.tool, Some(refusal.code()), entry, &self.recorder, now);
        (reply, row)
    }

    /// A park that was to run now and cannot be made safely halts the mount instead, as `reply` then says.
    pub(super) fn refusal_entry(
        &self,
        action: Option<&Action>,
        refusal: &Refusal,
        reply: &mut Reply,
    ) -> Entry {
        if !action.and_then(Action::movement).is_some_and(|movement| checks::halts_instead(movement, refusal))
        {
            return self.recorder.entry(Kind::Refused, reply.message.clone());
        }
        if self.keeper.halt_unless_still("it could not be parked") {
            reply.message =
                format!("{}; the rig is halting the mount instead.", reply.message.trim_end_matches('.'));
        }
        self.recorder.entry(Kind::Alert, reply.message.clone())
    }

    /// Without a receipt an agent may only make the rig safer.
    pub(super) fn check_journal(
        &self,
        action: &Action,
        failure: Option<StorageError>,
    ) -> Result<(), Refusal> {
        match failure {
            Some(error) if !action.only_makes_safer() => Err(Refusal::JournalUnwritable(error.to_string())),
            _ => Ok(()),
        }
    }

    /// None once the agent is revoked.
    pub(crate) fn with_file<T>(
        &self,
        agent: &AgentId,
        work: impl FnOnce(&mut AgentFile, Moment) -> T,
    ) -> Option<T> {
        let mut ledger = self.ledger.lock();
        let now = self.clock.now();
        ledger.file(agent, &self.recorder, now).map(|file| work(file, now))
    }

    /// Gives a brief action the time to finish, so that its caller can go straight on.
    pub(super) async fn linger(&self, operation: &Operation) -> Reply {
        let patience = operation.action.patience();
        if !patience.is_zero() {
            operation.wait(patience).await;
        }
        let mut reply = Reply::of_operation(operation);
        if matches!(&operation.action, Action::Run(RunCommand::Start { sequence, .. }) if sequence.has_lights())
        {
            reply.message = format!("{} {}", reply.message, self.what_would_wait());
        }
        reply
    }
}

/// Gives the disk's failure, if it has one.
pub(super) async fn wait_for_receipt(action: &Action, receipt: Receipt) -> Option<StorageError> {
    let patience =
        if *action == Action::Run(RunCommand::Stop) { STOP_RECEIPT_PATIENCE } else { Duration::MAX };
    tokio::time::timeout(patience, receipt.on_disk()).await.ok()?.err()
}

impl Reply {
    pub(crate) fn revoked(verb: &str) -> Self {
        Self::refused(&Refusal::Unavailable("the owner revoked its key".into()), "This agent", verb)
    }
}
