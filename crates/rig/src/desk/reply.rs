//! What a caller is told.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use strum::IntoStaticStr;
use trust::{Code, Outcome, Refusal};
use utoipa::ToSchema;

use crate::operations::{Action, Operation, Progress, RunCommand, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Done,
    Started,
    Queued,
    Waiting,
    Refused,
    Approved,
    Denied,
    Expired,
    Withdrawn,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Reply {
    pub status: Status,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_in_seconds: Option<u64>,
    /// How an approved action is going.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Progress>,
}

/// The result of a tool call.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub body: Value,
    pub is_refusal: bool,
    pub jpeg: Option<std::sync::Arc<[u8]>>,
}

impl Reply {
    pub(crate) fn new(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            code: None,
            request_id: None,
            expires_in_seconds: None,
            action: None,
        }
    }

    pub(crate) fn refused(refusal: &Refusal, who: &str, wish: &str) -> Self {
        Self { code: Some(refusal.code()), ..Self::new(Status::Refused, refusal.sentence(who, wish)) }
    }

    pub(crate) fn settled(outcome: &Outcome, id: &str, agent: &str, wish: &str, life: Duration) -> Self {
        let (status, code) = match outcome {
            Outcome::Approved => (Status::Approved, None),
            Outcome::Denied { .. } => (Status::Denied, None),
            Outcome::Expired => (Status::Expired, None),
            Outcome::Withdrawn(_) => (Status::Withdrawn, None),
            Outcome::Refused { code, .. } => (Status::Refused, Some(*code)),
        };
        Self { code, request_id: Some(id.into()), ..Self::new(status, outcome.sentence(agent, wish, life)) }
    }

    pub(crate) fn done(action: &Action, message: String) -> Self {
        let is_queued = *action == Action::Run(RunCommand::QueueAutofocus);
        Self::new(if is_queued { Status::Queued } else { Status::Done }, message)
    }

    pub(crate) fn of_operation(operation: &Operation) -> Self {
        let progress = operation.progress();
        match progress.state {
            Stage::Running => Self::new(Status::Started, progress.message),
            Stage::Done => Self::done(&operation.action, progress.message),
            Stage::Failed | Stage::Halted => {
                Self { code: Some(Code::Unavailable), ..Self::new(Status::Refused, progress.message) }
            }
        }
    }
}

impl Answer {
    pub(crate) fn of(view: impl Serialize) -> Self {
        // Views are plain structs, which always serialize.
        Self { body: serde_json::to_value(view).unwrap_or_default(), is_refusal: false, jpeg: None }
    }
}

impl From<Reply> for Answer {
    fn from(reply: Reply) -> Self {
        Self { is_refusal: reply.status == Status::Refused, ..Self::of(reply) }
    }
}
