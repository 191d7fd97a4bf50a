//! The desk takes calls from agents and the owner, applies the dial, and keeps the requests.

mod activity;
mod agent_file;
mod agents;
mod approvals;
mod calls;
mod card;
mod confirmations;
mod deeds;
mod ledger;
mod owner;
mod reply;

use std::sync::Arc;
use std::time::Duration;

pub use activity::Activity;
pub(crate) use agent_file::AgentFile;
pub use agent_file::{Agent, AgentId, AgentMemory};
pub use agents::{AgentError, AgentView, GrantChange, NewAgent};
pub use approvals::AnswerError;
pub use card::{Card, Fact};
pub(crate) use confirmations::Question;
pub use confirmations::When;
pub(crate) use ledger::Ledger;
pub use owner::OwnerAction;
pub use reply::{Answer, Reply, Status};

use crate::Rig;

/// Rounded up, so that time left is never shown as none.
fn whole_seconds(left: Duration) -> u64 {
    left.as_secs_f64().ceil() as u64
}

impl Rig {
    /// Waits out what is over in moments, so that a caller is not refused for it.
    async fn settled(&self) {
        self.leg_wound_down().await;
        self.keeper.settled().await;
    }

    /// Runs a write in a task of its own, so that a caller who hangs up cannot leave it half done.
    pub(crate) async fn to_the_end<Work>(
        self: &Arc<Self>,
        work: impl FnOnce(Arc<Self>) -> Work,
    ) -> Work::Output
    where
        Work: Future<Output: Send> + Send + 'static,
    {
        match tokio::spawn(work(self.clone())).await {
            Ok(output) => output,
            Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
            // Only a runtime that is shutting down cancels the task, and it is about to drop this one too.
            Err(_) => std::future::pending().await,
        }
    }
}
