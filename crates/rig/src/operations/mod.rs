//! Operations belong to the rig: a call starts one and returns, and it runs to its end whoever is
//! still listening.

mod action;
mod procedures;

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::watch;
use trust::Refusal;
use utoipa::ToSchema;

pub(crate) use action::{Action, Destination};

use crate::checks::{self, Clearance};
use crate::desk::Ledger;
use crate::gear::read;
use crate::journal::Actor;
use crate::keeper::{Interruption, Lease};
use crate::{Kind, Rig};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Running,
    Done,
    Failed,
    Halted,
}

/// How an action is going.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Progress {
    pub state: Stage,
    pub message: String,
}

pub(crate) struct Operation {
    pub actor: Actor,
    pub action: Action,
    progress: watch::Sender<Progress>,
}

impl Operation {
    pub fn progress(&self) -> Progress {
        self.progress.borrow().clone()
    }

    pub fn is_running(&self) -> bool {
        self.progress.borrow().state == Stage::Running
    }

    /// Waits for the end, for at most `patience` of real time.
    pub async fn wait(&self, patience: Duration) -> Progress {
        let mut progress = self.progress.subscribe();
        let _ =
            tokio::time::timeout(patience, progress.wait_for(|progress| progress.state != Stage::Running))
                .await;
        self.progress()
    }

    fn end(&self, state: Stage, message: String) {
        self.progress.send_replace(Progress { state, message });
    }
}

/// An operation that has passed its checks and holds its gear. Dropping it gives the gear back.
pub(crate) struct Ticket {
    pub operation: Arc<Operation>,
    lease: Option<Lease>,
    cover_first: bool,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if self.operation.is_running() {
            self.operation.end(Stage::Failed, format!("The rig did not {}.", self.operation.action.wish()));
        }
    }
}

impl Rig {
    /// Checks an action and reserves its gear, by the same rules whoever asks. None if there is
    /// nothing left to do.
    pub(crate) fn reserve(
        &self,
        ledger: &mut Ledger,
        actor: &Actor,
        action: &Action,
    ) -> Result<Option<Ticket>, Refusal> {
        let (clearance, lease) = match action.movement() {
            Some(movement) => self.keeper.reserve(movement, actor, action.wish())?,
            None => (self.check_accessory(ledger, action)?, None),
        };
        if clearance == Clearance::DoneAlready {
            return Ok(None);
        }
        let progress = watch::Sender::new(Progress { state: Stage::Running, message: action.under_way() });
        let operation = Arc::new(Operation { actor: actor.clone(), action: action.clone(), progress });
        ledger.add_operation(operation.clone());
        Ok(Some(Ticket { operation, lease, cover_first: clearance == Clearance::CoverFirst }))
    }

    fn check_accessory(&self, ledger: &Ledger, action: &Action) -> Result<Clearance, Refusal> {
        let same_device =
            |other: &&Arc<Operation>| std::mem::discriminant(&other.action) == std::mem::discriminant(action);
        if let Some(other) = ledger.running().find(same_device) {
            return Err(Refusal::Busy(format!("the rig is busy with a move to {}", other.action.wish())));
        }
        let done_already = match *action {
            Action::SetFilter { slot, .. } => self.wheel_state()?.slot == Some(slot),
            Action::Cover { open } => {
                let cover = read(&self.instruments.cover).ok_or(Refusal::NotFitted("cover"))?;
                let done_already = cover.is_ok_and(|cover| cover.value == procedures::shutter(open));
                if open && !done_already {
                    checks::check_cover_opening(&self.keeper.conditions(), &self.settings)?;
                }
                done_already
            }
            _ => false,
        };
        Ok(if done_already { Clearance::DoneAlready } else { Clearance::Go })
    }

    pub(crate) fn launch(self: &Arc<Self>, mut ticket: Ticket) -> Arc<Operation> {
        let (rig, operation) = (self.clone(), ticket.operation.clone());
        tokio::spawn(async move {
            let result = rig.carry_out(&ticket).await;
            // Whoever hears that it is over finds the mount free.
            ticket.lease = None;
            let Operation { actor, action, .. } = &*ticket.operation;
            let (stage, kind, text) = match result {
                Ok(()) => (Stage::Done, Kind::Outcome, action.finished()),
                Err(Interruption::Halted(cause)) => (
                    Stage::Halted,
                    Kind::Outcome,
                    format!("The move to {} was halted: {cause}.", action.wish()),
                ),
                Err(Interruption::Failed(cause)) => {
                    (Stage::Failed, Kind::Alert, format!("The rig failed to {}: {cause}.", action.wish()))
                }
            };
            let entry = rig.recorder.entry(kind, text.clone());
            rig.recorder.write(match actor {
                Actor::Agent { name, .. } => entry.about(name),
                Actor::Owner => entry,
            });
            ticket.operation.end(stage, text);
        });
        operation
    }
}
