//! What each action does, step by step.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use devices::{Device, Fault, WheelState};
use trust::{Refusal, spoken};

use super::shutters::{COVER_LIMIT, ROOF_LIMIT};
use super::{Action, Centering, Operation, Ticket};
use crate::gear::state_of;
use crate::keeper::Interruption;
use crate::{Kind, Rig};

const WHEEL_LIMIT: Duration = Duration::from_secs(60);
pub(super) const STOP_LIMIT: Duration = Duration::from_secs(10);
pub(super) const POLL_PERIOD: Duration = Duration::from_millis(100);

impl Rig {
    /// Gives the sentence that says how it ended.
    pub(super) async fn carry_out(self: &Arc<Self>, ticket: &Ticket) -> Result<String, Interruption> {
        let operation = &*ticket.operation;
        let action = &operation.action;
        let finished = |()| action.finished();
        match *action {
            Action::Slew { .. }
            | Action::Home
            | Action::Park
            | Action::Unpark
            | Action::Dither(_)
            | Action::Track
            | Action::Align(_) => self.move_mount(ticket).await,
            Action::Adjust(ref adjustment) => {
                self.end_adjustments_like(adjustment, Some(operation));
                operation.unless_halted(self.adjust(adjustment)).await.map(finished)
            }
            // A wheel cannot be stopped half way, so a halt leaves it to finish.
            Action::SetFilter { slot, .. } => {
                self.turn_wheel(slot).await.map(finished).map_err(Interruption::Failed)
            }
            Action::Cover { open } => {
                self.drive_shutter(operation, self.cover.as_deref(), open, COVER_LIMIT).await.map(finished)
            }
            Action::Roof { open } => {
                self.drive_shutter(operation, self.roof.as_deref(), open, ROOF_LIMIT).await.map(finished)
            }
            Action::Run(ref command) => self.command_run(operation, command).await,
            Action::Autofocus => operation.unless_halted(self.autofocus(operation)).await,
            Action::MoveFocuser { position } => {
                operation.unless_halted(self.approach_focus(position, false)).await.map(finished)
            }
            Action::TakeFrame { seconds } => {
                let frame = operation.unless_halted(self.take_frame(operation, seconds, None)).await?;
                let stars =
                    frame.hfr.map(|hfr| format!("{} stars with an HFR of {hfr:.2} px", frame.star_count));
                Ok(format!(
                    "{} It shows {}.",
                    action.finished(),
                    stars.as_deref().unwrap_or("no stars to measure")
                ))
            }
        }
    }

    async fn move_mount(&self, ticket: &Ticket) -> Result<String, Interruption> {
        let operation = &*ticket.operation;
        let (Some(movement), Some(lease)) = (operation.action.movement(), &ticket.lease) else {
            return Err(Interruption::Failed("the mount was not reserved".into()));
        };
        if operation.action.ends_guiding() {
            operation
                .leash
                .until_halted(self.stop_guiding(&operation.action.noun()))
                .await
                .map_err(Interruption::Halted)?;
        }
        if ticket.cover_first {
            self.cover_against_the_sun().await;
        }
        lease.perform(movement).await?;
        if let Action::Align(points) = &operation.action {
            return self.align(operation, lease, points).await;
        }
        let Action::Slew { to, centering: Centering::Wanted } = &operation.action else {
            return Ok(operation.action.finished());
        };
        operation.report(format!("The rig is centering {}.", to.label()));
        operation.unless_halted(self.still_the_optics(operation)).await?;
        match self.center(operation, lease, to.position()).await {
            Ok(miss) => Ok(format!(
                "{} It is centered to within {}″.",
                operation.action.finished(),
                miss.ceil().max(1.0)
            )),
            Err(Interruption::Failed(cause)) => {
                Err(Interruption::Failed(format!("the mount arrived but is not centered, as {cause}")))
            }
            Err(halted) => Err(halted),
        }
    }

    /// Lets a filter or focuser move that was made during the slew finish, and shuts out further ones.
    async fn still_the_optics(&self, slew: &Operation) -> Result<(), String> {
        let moves: Vec<_> = {
            let ledger = self.ledger.lock();
            slew.centering.store(true, Ordering::Relaxed);
            ledger.running().filter(|other| other.action.moves_optics()).cloned().collect()
        };
        for other in moves {
            // Each has a deadline of its own.
            other.wait(Duration::MAX).await;
        }
        Ok(())
    }

    /// Stops what an interrupted action left going, and waits until it is seen to be still.
    pub(crate) async fn bring_to_rest(&self, action: &Action) {
        let focuser = async {
            let focuser = self.imaging.focuser.as_deref().filter(|_| action.uses_focuser())?;
            self.focuser_state().ok().filter(|state| state.moving)?;
            self.command_and_confirm(focuser, focuser.halt(), |state| !state.moving, STOP_LIMIT).await.err()
        };
        let camera = async {
            let camera = self.imaging.camera.as_deref().filter(|_| action.uses_camera())?;
            self.camera_state().ok().filter(|state| state.exposing)?;
            self.command_and_confirm(camera, camera.abort(), |state| !state.exposing, STOP_LIMIT).await.err()
        };
        let (focuser, camera) = tokio::join!(focuser, camera);
        focuser.into_iter().chain(camera).for_each(|cause| self.alert_not_stopped(&cause));
        if action.is_motion() {
            self.keeper.stopped().await;
        }
    }

    pub(crate) fn wheel_state(&self) -> Result<WheelState, Refusal> {
        state_of(&self.instruments.wheel, "filter wheel")
    }

    async fn turn_wheel(&self, slot: usize) -> Result<(), String> {
        let wheel = self.wheel.as_deref().ok_or("no filter wheel is fitted")?;
        self.command_and_confirm(wheel, wheel.turn_to(slot), |state| state.slot == Some(slot), WHEEL_LIMIT)
            .await
    }

    pub(super) fn alert_not_stopped(&self, cause: &str) {
        self.recorder.write(self.recorder.entry(Kind::Alert, format!("A device did not stop: {cause}.")));
    }

    pub(crate) async fn command_and_confirm<State>(
        &self,
        device: &dyn Device<State>,
        command: impl Future<Output = Result<(), Fault>>,
        is_done: impl Fn(&State) -> bool,
        limit: Duration,
    ) -> Result<(), String> {
        let sent = self.clock.now().elapsed;
        let confirmed = async {
            command.await?;
            loop {
                self.clock.sleep(POLL_PERIOD).await;
                let reading = device.read()?;
                if reading.at.elapsed > sent && is_done(&reading.value) {
                    return Ok::<_, Fault>(());
                }
            }
        };
        match self.clock.within(limit, confirmed).await {
            Some(result) => result.map_err(|fault| fault.to_string()),
            None => Err(format!("{} had not finished after {}", device.identity().name, spoken(limit))),
        }
    }
}
