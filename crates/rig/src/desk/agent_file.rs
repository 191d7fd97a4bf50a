//! What the rig holds in memory about each agent.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sky::Moment;
use trust::{
    Budget, Code, Grant, Outcome, PlainText, REQUEST_LIFE, Repeats, Request, Requests, SavedBudget, Tool,
    Withdrawal, spoken,
};
use utoipa::ToSchema;

use super::activity::ActivityLog;
use super::{Fact, Reply, Status, whole_seconds};
use crate::journal::{Actor, Recorder};
use crate::operations::{Action, Operation};
use crate::{Change, Draft, Entry, Kind};

const PUSH_SPACING: Duration = Duration::from_secs(30 * 60);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct AgentId(pub String);

#[derive(Clone, Debug, PartialEq)]
pub struct Agent {
    pub id: AgentId,
    pub name: String,
    pub key_fingerprint: String,
    pub grant: Grant,
    pub added: Timestamp,
}

/// What outlives a restart. The request itself does not: only enough to say what became of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentMemory {
    budget: SavedBudget,
    last_request: Option<RequestStub>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct RequestStub {
    id: String,
    wish: String,
    outcome: Option<Outcome>,
}

/// What a request asks for.
pub(crate) struct Subject {
    pub tool: Tool,
    pub action: Action,
    pub reason: Option<PlainText>,
    pub facts: Vec<Fact>,
    pub why: String,
    pub operation: Option<Arc<Operation>>,
}

pub(crate) struct AgentFile {
    pub agent: Agent,
    /// Counts changes of trust, so that work begun under an earlier grant can tell.
    pub revision: u64,
    /// The grant as the owner last asked for it. A raise still on its way to the disk cannot pass this.
    pub wanted: Grant,
    pub budget: Budget,
    pub requests: Requests<Subject>,
    pub activity: ActivityLog,
    /// Oldest first.
    pub drafts: Vec<Draft>,
    pub last_call: Option<Timestamp>,
    before_restart: Option<RequestStub>,
    /// When the owner was last pushed word of its use of each tool on autopilot.
    pushed: BTreeMap<Tool, Duration>,
    /// The code is None for a call that had nothing to do.
    repeats: Repeats<(Tool, Option<Code>), Entry>,
}

impl AgentFile {
    pub fn new(agent: Agent, memory: AgentMemory, now: Moment) -> Self {
        Self {
            wanted: agent.grant,
            agent,
            revision: 0,
            budget: Budget::restore(&memory.budget, now),
            requests: Requests::default(),
            activity: ActivityLog::default(),
            drafts: Vec::new(),
            last_call: None,
            before_restart: memory.last_request,
            pushed: BTreeMap::new(),
            repeats: Repeats::default(),
        }
    }

    pub fn take_turn_to_push(&mut self, tool: Tool, now: Moment) -> bool {
        let is_due = self.pushed.get(&tool).is_none_or(|&last| now.elapsed >= last + PUSH_SPACING);
        if is_due {
            self.pushed.insert(tool, now.elapsed);
        }
        is_due
    }

    pub fn actor(&self) -> Actor {
        Actor::Agent { id: self.agent.id.clone(), name: self.agent.name.clone() }
    }

    pub fn memory(&self, now: Moment) -> Change {
        let latest = self.requests.latest().map(|request| RequestStub {
            id: request.id.clone(),
            wish: request.subject.action.wish(),
            outcome: request.outcome().cloned(),
        });
        let memory = AgentMemory {
            budget: self.budget.save(now),
            last_request: latest.or_else(|| self.before_restart.clone()),
        };
        Change::AgentMemory(self.agent.id.clone(), memory)
    }

    /// Ends the waiting request, if there is one, and journals how.
    pub fn settle(&mut self, outcome: Outcome, recorder: &Recorder, now: Moment) -> Option<Reply> {
        let request = self.requests.settle(outcome.clone())?;
        let reply = Reply::settled(
            &outcome,
            &request.id,
            &self.agent.name,
            &request.subject.action.wish(),
            REQUEST_LIFE,
        );
        // An approval is journaled before it takes effect, which is before this.
        let entry = (outcome != Outcome::Approved).then(|| {
            outcome_entry(&outcome, &reply, Some(&self.agent.name), recorder)
                .because(request.subject.reason.as_ref())
        });
        self.activity.settle(&reply);
        recorder.record(entry.map(Change::Entry).into_iter().chain([self.memory(now)]));
        Some(reply)
    }

    /// What became of a request, or of the latest one.
    pub fn report(&self, id: Option<&str>, now: Moment) -> Option<(Reply, Option<&Outcome>)> {
        let name = &self.agent.name;
        if let Some(request) = id.map_or(self.requests.latest(), |id| self.requests.find(id)) {
            let Some(outcome) = request.outcome() else {
                return Some((self.waiting_reply(request, now), None));
            };
            let action = request.subject.operation.as_ref().map(|operation| operation.progress());
            let reply =
                Reply::settled(outcome, &request.id, name, &request.subject.action.wish(), REQUEST_LIFE);
            return Some((Reply { action, ..reply }, Some(outcome)));
        }
        let stub = self.before_restart.as_ref().filter(|stub| id.is_none_or(|id| id == stub.id))?;
        let outcome = stub.outcome.as_ref()?;
        let mut reply = Reply::settled(outcome, &stub.id, name, &stub.wish, REQUEST_LIFE);
        if *outcome == Outcome::Approved {
            reply.message.push_str(" The rig has restarted since, so read its state to see how that ended.");
        }
        Some((reply, Some(outcome)))
    }

    pub fn waiting_reply(&self, request: &Request<Subject>, now: Moment) -> Reply {
        let left = request.time_left(now).unwrap_or_default();
        let message = format!(
            "{}'s request to {} is waiting for the owner's approval, and expires in {}. Nothing has moved.",
            self.agent.name,
            request.subject.action.wish(),
            spoken(left)
        );
        Reply {
            request_id: Some(request.id.clone()),
            expires_in_seconds: Some(whole_seconds(left)),
            ..Reply::new(Status::Waiting, message)
        }
    }

    /// For what an agent can cause as often as it likes.
    pub fn write_sparingly(
        &mut self,
        tool: Tool,
        code: Option<Code>,
        entry: Entry,
        recorder: &Recorder,
        now: Moment,
    ) {
        if let Some(entry) = self.repeats.offer((tool, code), entry, now) {
            recorder.write(entry);
        }
    }

    pub fn write_held_repeats(&mut self, recorder: &Recorder) {
        write_counted(self.repeats.drain(), recorder);
    }

    pub(super) fn catch_up(&mut self, recorder: &Recorder, now: Moment) {
        if self.requests.waiting().is_some_and(|request| request.is_overdue(now)) {
            self.settle(Outcome::Expired, recorder, now);
        }
        // Saved again, or a clock that is behind at the next start would bring a lapsed limit back.
        if self.budget.forget_lapsed(now) {
            recorder.record([self.memory(now)]);
        }
        write_counted(self.repeats.due(now), recorder);
    }

    pub(super) fn report_dropped_request(&mut self, recorder: &Recorder, now: Moment) {
        let Some(stub) = self.before_restart.as_mut().filter(|stub| stub.outcome.is_none()) else { return };
        let outcome = stub.outcome.insert(Outcome::Withdrawn(Withdrawal::Restarted));
        let reply = Reply::settled(outcome, &stub.id, &self.agent.name, &stub.wish, REQUEST_LIFE);
        let entry = outcome_entry(outcome, &reply, Some(&self.agent.name), recorder);
        recorder.record([Change::Entry(entry), self.memory(now)]);
    }
}

pub(super) fn outcome_entry(
    outcome: &Outcome,
    reply: &Reply,
    agent: Option<&str>,
    recorder: &Recorder,
) -> Entry {
    let entry =
        |kind| Entry { agent: agent.map(String::from), ..recorder.entry(kind, reply.message.clone()) };
    match outcome {
        Outcome::Approved => entry(Kind::Approved).by(&Actor::Owner),
        Outcome::Denied { .. } => entry(Kind::Denied).by(&Actor::Owner),
        Outcome::Expired => Entry { notice: true, ..entry(Kind::Expired) },
        Outcome::Withdrawn(_) => entry(Kind::Withdrawn),
        Outcome::Refused { .. } => entry(Kind::Refused),
    }
}

fn write_counted(held: Vec<(Entry, u32)>, recorder: &Recorder) {
    for (entry, repeats) in held {
        let now = recorder.entry(entry.kind, "");
        recorder.write(Entry { time: now.time, night: now.night, repeats, ..entry });
    }
}
