//! Stopping the guider before the mount moves or stops, since guide pulses would drag it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use devices::Guider;

use crate::gear::read;
use crate::{Kind, Rig};

/// The most that a guider can delay a move, which may be a park in the rain.
const STOP_LIMIT: Duration = Duration::from_secs(4);

impl Rig {
    /// Whether the guider is seen to be in a state that a move would stop.
    pub(crate) fn is_guiding(&self) -> bool {
        matches!(read(&self.instruments.guider), Some(Ok(guider)) if guider.value.mode.may_pulse())
    }

    /// It never fails: `before` names what goes ahead regardless. The keeper never waits on this.
    pub(crate) async fn stop_guiding(&self, before: &str) {
        let Some(guider) = self.guider.as_deref() else { return };
        if let Err(cause) = self.stop_guider(guider, before).await {
            let text =
                format!("The rig goes on with {before} without knowing that guiding has stopped: {cause}.");
            self.recorder.write(self.recorder.entry(Kind::Alert, text));
        }
    }

    /// For a caller that cannot wait.
    pub(crate) fn stop_guiding_soon(self: &Arc<Self>, before: &'static str) {
        let rig = self.clone();
        tokio::spawn(async move { rig.stop_guiding_if_heard(before).await });
    }

    /// A guider that does not answer is in the status already.
    pub(crate) async fn stop_guiding_if_heard(&self, before: &str) {
        if self.guider_state().is_ok() {
            self.stop_guiding(before).await;
        }
    }

    async fn stop_guider(&self, guider: &dyn Guider, before: &str) -> Result<(), String> {
        let mode = self.guider_state().map_err(|silence| silence.to_string())?.mode;
        // A guider that has been told to guide still looks idle while it searches for its star.
        if !self.guider_was_started.swap(false, Ordering::Relaxed) && !mode.may_pulse() {
            return Ok(());
        }
        // Written first, so that a halt in the next moment does not leave the stop unexplained.
        let text = format!("The rig is stopping guiding before {before}.");
        self.recorder.write(self.recorder.entry(Kind::Rig, text));
        self.command_and_confirm(guider, guider.stop(), |state| !state.mode.may_pulse(), STOP_LIMIT).await
    }
}
