//! What became of an agent's own request.

use std::sync::Arc;
use std::time::Duration;

use trust::{Arguments, Refusal};

use crate::operations::Operation;
use crate::{AgentId, Reply, Rig, Status};

/// Just under the 25 s that no call may pass. In real time, as it is a client that waits.
const LONGEST_WAIT_SECONDS: f64 = 24.5;

impl Rig {
    pub(super) async fn approval_status(
        &self,
        agent: &AgentId,
        arguments: &Arguments,
    ) -> Result<Reply, Refusal> {
        let id = arguments.text("request_id")?;
        let wait = Duration::from_secs_f64(
            arguments.amount("wait_seconds")?.unwrap_or(0.0).min(LONGEST_WAIT_SECONDS),
        );
        let mut changes = self.changes();
        let (first, operation) = self.look_up(agent, id.as_deref());
        let id = first.request_id.as_deref().or(id.as_deref());
        if let Some(operation) = operation {
            operation.wait(wait).await;
        } else if first.status == Status::Waiting {
            let answered = async {
                while changes.changed().await.is_ok() && self.look_up(agent, id).0.status == Status::Waiting {
                }
            };
            let _ = tokio::time::timeout(wait, answered).await;
        }
        Ok(self.look_up(agent, id).0)
    }

    fn look_up(&self, agent: &AgentId, id: Option<&str>) -> (Reply, Option<Arc<Operation>>) {
        let found = self.with_file(agent, |file, now| {
            let (mut reply, outcome) = file.report(id, now)?;
            let sequel =
                reply.action.as_ref().map(|action| action.message.clone()).or_else(|| outcome?.advice());
            reply.message.extend(sequel.map(|sequel| format!(" {sequel}")));
            let operation = file
                .requests
                .find(reply.request_id.as_deref()?)
                .and_then(|request| request.subject.operation.clone());
            Some((reply, operation))
        });
        found.flatten().unwrap_or_else(|| {
            let message = match id {
                Some(_) => "The rig knows no request of yours with that id. It forgets old ones, and drops any that wait when it restarts.",
                None => "You have made no request.",
            };
            (Reply::new(Status::Unknown, message), None)
        })
    }
}
