//! Stopping the guider before the mount moves, since guide pulses would drag a slew.

use std::time::Duration;

use devices::Guider;

use super::{Action, Operation};
use crate::gear::read;
use crate::keeper::Interruption;
use crate::{Kind, Rig};

/// The most that a guider can delay a move, which may be a park in the rain.
const STOP_LIMIT: Duration = Duration::from_secs(4);

impl Rig {
    /// Whether the guider is seen to be in a state that a move would stop.
    pub(crate) fn is_guiding(&self) -> bool {
        matches!(read(&self.instruments.guider), Some(Ok(guider)) if guider.value.mode.may_pulse())
    }

    /// Only a halt makes this fail. It runs in the operation's task, so the keeper never waits on it.
    pub(super) async fn stop_guiding_for(&self, operation: &Operation) -> Result<(), Interruption> {
        let action = &operation.action;
        let Some(guider) = self.guider.as_deref().filter(|_| action.ends_guiding()) else {
            return Ok(());
        };
        let attempt = async {
            if let Err(cause) = self.stop_guider(guider, action).await {
                let text = format!(
                    "The rig goes on with {} without knowing that guiding has stopped: {cause}.",
                    action.noun()
                );
                self.recorder.write(self.recorder.entry(Kind::Alert, text));
            }
            Ok(())
        };
        operation.unless_halted(attempt).await
    }

    async fn stop_guider(&self, guider: &dyn Guider, action: &Action) -> Result<(), String> {
        if !self.guider_state().map_err(|silence| silence.to_string())?.mode.may_pulse() {
            return Ok(());
        }
        // Written first, so that a halt in the next moment does not leave the stop unexplained.
        let text = format!("The rig is stopping guiding before {}.", action.noun());
        self.recorder.write(self.recorder.entry(Kind::Rig, text));
        self.command_and_confirm(guider, guider.stop(), |state| !state.mode.may_pulse(), STOP_LIMIT).await
    }
}
