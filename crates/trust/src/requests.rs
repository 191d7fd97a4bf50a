//! Requests for the owner's approval, and what becomes of them.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sky::Moment;

use crate::budget::left;
use crate::{Code, DENIAL_PAUSE, PlainText, spoken};

pub const REQUEST_LIFE: Duration = Duration::from_secs(10 * 60);
/// Of a request from Guardian or the built-in operator, which comes while the owner sleeps.
pub const CONFIRMATION_LIFE: Duration = Duration::from_secs(30 * 60);
/// More than an agent can file in two hours.
const KEPT_PER_AGENT: usize = 24;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approved,
    Denied {
        note: Option<PlainText>,
    },
    Expired,
    Withdrawn(Withdrawal),
    /// The rig's checks failed when the owner approved.
    Refused {
        code: Code,
        message: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Withdrawal {
    LevelChanged,
    Revoked,
    Restarted,
    NoLongerNeeded,
}

impl Outcome {
    /// What happened, where `wish` completes "request to …".
    pub fn sentence(&self, agent: &str, wish: &str, life: Duration) -> String {
        let request = format!("{agent}'s request to {wish}");
        match self {
            Self::Approved => format!("The owner approved {request}."),
            Self::Denied { note: None } => format!("The owner denied {request}."),
            Self::Denied { note: Some(note) } => {
                format!("The owner denied {request}, with the note \"{}\".", &**note)
            }
            Self::Expired => format!("{request} expired after {} with no answer.", spoken(life)),
            Self::Withdrawn(why) => {
                let cause = match why {
                    Withdrawal::LevelChanged => "the owner changed its trust level",
                    Withdrawal::Revoked => "the owner revoked its key",
                    Withdrawal::Restarted => "a restart of the rig dropped it",
                    Withdrawal::NoLongerNeeded => "things have changed since",
                };
                format!("{request} was withdrawn because {cause}.")
            }
            Self::Refused { message, .. } => format!("{message} Nothing moved."),
        }
    }

    /// What the agent should do next.
    pub fn advice(&self) -> Option<String> {
        match self {
            Self::Approved | Self::Refused { .. } => None,
            Self::Denied { .. } => Some(format!(
                "Ask the person before you try again; motion is refused for {} after a denial.",
                spoken(DENIAL_PAUSE)
            )),
            Self::Expired | Self::Withdrawn(_) => {
                Some("Nothing moved. Tell the person before you ask again.".into())
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Request<Subject> {
    pub id: String,
    pub asked: Moment,
    pub life: Duration,
    pub subject: Subject,
    /// An approval has it in hand, so it can no longer expire.
    claimed: bool,
    outcome: Option<Outcome>,
}

impl<Subject> Request<Subject> {
    /// None while it waits.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    pub fn time_left(&self, now: Moment) -> Option<Duration> {
        left(self.asked.elapsed + self.life, now)
    }

    pub fn is_overdue(&self, now: Moment) -> bool {
        self.outcome.is_none() && !self.claimed && self.time_left(now).is_none()
    }

    pub fn claim(&mut self) {
        self.claimed = true;
    }
}

/// One asker's recent requests. Only the latest can be waiting.
#[derive(Clone, Debug)]
pub struct Requests<Subject>(VecDeque<Request<Subject>>);

impl<Subject> Default for Requests<Subject> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<Subject> Requests<Subject> {
    pub fn file(&mut self, id: String, subject: Subject, now: Moment, life: Duration) {
        debug_assert!(self.waiting().is_none());
        self.0.truncate(KEPT_PER_AGENT - 1);
        self.0.push_front(Request { id, asked: now, life, subject, claimed: false, outcome: None });
    }

    /// Ends the waiting request, if there is one: the first outcome stands.
    pub fn settle(&mut self, outcome: Outcome) -> Option<&Request<Subject>> {
        let request = self.waiting_mut()?;
        request.outcome = Some(outcome);
        Some(request)
    }

    pub fn latest(&self) -> Option<&Request<Subject>> {
        self.0.front()
    }

    pub fn find(&self, id: &str) -> Option<&Request<Subject>> {
        self.0.iter().find(|request| request.id == id)
    }

    pub fn waiting(&self) -> Option<&Request<Subject>> {
        self.latest().filter(|request| request.outcome.is_none())
    }

    pub fn waiting_mut(&mut self) -> Option<&mut Request<Subject>> {
        self.0.front_mut().filter(|request| request.outcome.is_none())
    }
}
