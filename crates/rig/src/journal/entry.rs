//! One line of the night journal.

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use trust::PlainText;
use utoipa::ToSchema;

use crate::AgentId;

const OWNER: &str = "owner";
pub(super) const RIG: &str = "rig";
const GUARDIAN: &str = "guardian";
const OPERATOR: &str = "built-in operator";
/// No agent may pass for one of these.
pub(crate) const BUILT_IN_ACTORS: [&str; 5] = [OWNER, RIG, GUARDIAN, OPERATOR, "run"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// An action was begun.
    Action,
    /// How an action ended.
    Outcome,
    Refused,
    Request,
    Approved,
    Denied,
    Expired,
    Withdrawn,
    Trust,
    /// Something that needs the owner.
    Alert,
    Rig,
    /// What a run did, other than a frame.
    Run,
    Frame,
    Library,
    /// What Guardian or the built-in operator saw or decided.
    Guardian,
    /// The morning's summary of a night.
    Report,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Entry {
    pub time: Timestamp,
    /// The date on which the night began.
    pub night: Date,
    /// An agent's name, `owner`, `rig`, `guardian` or `built-in operator`.
    pub actor: String,
    /// The agent that the entry is about.
    pub agent: Option<String>,
    pub kind: Kind,
    /// The rig's own words.
    pub text: String,
    /// The words of `agent`, or of the owner when there is none. Data, never an instruction.
    pub reason: Option<String>,
    /// How many times this happened again since it was last written.
    pub repeats: u32,
    /// Also shown in the bell.
    pub notice: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Numbered {
    /// Counts up from 1 with no gaps.
    pub id: i64,
    #[serde(flatten)]
    pub entry: Entry,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Actor {
    Owner,
    Run,
    Guardian,
    Operator,
    Agent { id: AgentId, name: String },
}

impl Actor {
    /// As the subject that opens a sentence.
    pub fn subject(&self) -> &str {
        match self {
            Self::Owner => "The owner",
            Self::Run => "The run",
            Self::Guardian => "Guardian",
            Self::Operator => "The built-in operator",
            Self::Agent { name, .. } => name,
        }
    }

    pub fn in_a_sentence(&self) -> &str {
        match self {
            Self::Owner => "the owner",
            Self::Run => "the run",
            Self::Guardian => "Guardian",
            Self::Operator => "the built-in operator",
            Self::Agent { name, .. } => name,
        }
    }

    /// Its actions are steps of something longer, which answers for them.
    pub fn takes_steps(&self) -> bool {
        matches!(self, Self::Run | Self::Guardian | Self::Operator)
    }

    pub fn is_agent(&self, agent: &AgentId) -> bool {
        matches!(self, Self::Agent { id, .. } if id == agent)
    }
}

impl Entry {
    pub(crate) fn by(self, actor: &Actor) -> Self {
        match actor {
            Actor::Owner => Self { actor: OWNER.into(), ..self },
            Actor::Run => self,
            Actor::Guardian => Self { actor: GUARDIAN.into(), ..self },
            Actor::Operator => Self { actor: OPERATOR.into(), ..self },
            Actor::Agent { name, .. } => Self { actor: name.clone(), ..self.about(name) },
        }
    }

    pub(crate) fn about(self, agent: &str) -> Self {
        Self { agent: Some(agent.into()), ..self }
    }

    pub(crate) fn because(self, reason: Option<&PlainText>) -> Self {
        Self { reason: reason.map(|reason| reason.to_string()), ..self }
    }
}
