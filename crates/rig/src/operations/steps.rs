//! An operation that is one step of a longer one, such as a run's slew. It takes the same road as any other.

use std::sync::Arc;
use std::time::Duration;

use trust::Refusal;

use super::{Action, Leash};
use crate::checks;
use crate::journal::Actor;
use crate::keeper::Interruption;
use crate::{Kind, Rig};

/// Why a step was not done. Each `String` is a clause.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Setback {
    Refused {
        wish: String,
        refusal: Refusal,
    },
    Halted(String),
    /// The slew arrived, and centering failed.
    NotCentered(String),
    Failed(String),
}

impl std::fmt::Display for Setback {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused { wish, refusal } => write!(formatter, "the rig cannot {wish}, as {refusal}"),
            Self::Halted(cause) | Self::NotCentered(cause) | Self::Failed(cause) => {
                formatter.write_str(cause)
            }
        }
    }
}

impl Rig {
    /// Runs `action` to its end, or until `whole` is halted. A start or a resume is only set going.
    pub(crate) async fn step(
        self: &Arc<Self>,
        whole: &Leash,
        actor: &Actor,
        action: Action,
    ) -> Result<(), Setback> {
        whole.until_halted(self.keeper.settled()).await.map_err(Setback::Halted)?;
        let reserved = {
            let mut ledger = self.ledger.lock();
            // Under the lock, so that a halt finds either this step running or no step to come.
            whole.halted_because().map_or(Ok(()), |because| Err(Setback::Halted(because)))?;
            self.reserve(&mut ledger, actor, &action)
        };
        let ticket = match reserved {
            Ok(Some(ticket)) => ticket,
            Ok(None) => return Ok(()),
            Err(refusal) => {
                if action.movement().is_some_and(|movement| checks::halts_instead(movement, &refusal)) {
                    self.keeper.halt_unless_still("it could not be parked");
                }
                return Err(Setback::Refused { wish: action.wish(), refusal });
            }
        };
        // The operator's own line says what it is going to do, and why.
        if !action.is_routine()
            && !ticket.operation.goes_unsaid()
            && (*actor != Actor::Operator || action.is_motion())
        {
            let text = format!("{} began to {}.", actor.subject(), action.wish());
            self.recorder.write(self.recorder.entry(Kind::Action, text).by(actor));
        }
        let step = self.launch(ticket);
        if action.is_leg() {
            return Ok(());
        }
        whole.until_halted(step.wait(Duration::MAX)).await.map_err(Setback::Halted)?;
        match step.interruption() {
            None => Ok(()),
            Some(Interruption::Halted(because)) => Err(Setback::Halted(because)),
            Some(Interruption::Failed(cause)) if step.is_centering() => Err(Setback::NotCentered(cause)),
            Some(Interruption::Failed(cause)) => {
                Err(Setback::Failed(format!("{} failed, as {cause}", action.noun())))
            }
        }
    }
}
