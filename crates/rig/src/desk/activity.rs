//! An agent's recent calls, reads included, for its page.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::Serialize;
use trust::{PlainText, Tool};
use utoipa::ToSchema;

use super::{Reply, Status};

const ROWS_KEPT: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Activity {
    /// Of the latest call in the row.
    pub time: Timestamp,
    pub tool: &'static str,
    pub status: Status,
    /// None for a reading.
    pub message: Option<String>,
    /// The agent's own words.
    pub reason: Option<PlainText>,
    pub request_id: Option<String>,
    /// The same call, made again straight away, shares a row.
    pub calls: u32,
}

#[derive(Default)]
pub(crate) struct ActivityLog(VecDeque<Activity>);

impl ActivityLog {
    /// `reply` is None for a reading that was served.
    pub fn note(&mut self, time: Timestamp, tool: Tool, reply: Option<&Reply>, reason: Option<&PlainText>) {
        let row = Activity {
            time,
            tool: tool.name(),
            status: reply.map_or(Status::Done, |reply| reply.status),
            message: reply.map(|reply| reply.message.clone()),
            reason: reason.cloned(),
            request_id: reply.and_then(|reply| reply.request_id.clone()),
            calls: 1,
        };
        let same = match &row.request_id {
            Some(id) => self.request_row(id),
            None => self.0.front_mut().filter(|last| {
                (last.tool, &last.message, &last.reason, &last.request_id)
                    == (row.tool, &row.message, &row.reason, &None)
            }),
        };
        if let Some(same) = same {
            (same.time, same.calls) = (time, same.calls.saturating_add(1));
            return;
        }
        if self.0.len() >= ROWS_KEPT {
            // Readings make way first, so that polling does not bury what the agent did.
            let is_old_reading =
                |(index, row): &(usize, &Activity)| *index >= ROWS_KEPT / 2 && row.message.is_none();
            let oldest_reading = self.0.iter().enumerate().rfind(is_old_reading).map(|(index, _)| index);
            self.0.remove(oldest_reading.unwrap_or(ROWS_KEPT - 1));
        }
        self.0.push_front(row);
    }

    /// A request and its outcome are one row.
    pub fn settle(&mut self, outcome: &Reply) {
        if let Some(row) = outcome.request_id.as_deref().and_then(|id| self.request_row(id)) {
            (row.status, row.message) = (outcome.status, Some(outcome.message.clone()));
        }
    }

    /// Newest first.
    pub fn rows(&self) -> Vec<Activity> {
        self.0.iter().cloned().collect()
    }

    fn request_row(&mut self, id: &str) -> Option<&mut Activity> {
        self.0.iter_mut().find(|row| row.request_id.as_deref() == Some(id))
    }
}
