//! What each action does, step by step.

use std::time::Duration;

use devices::{Device, Fault, Shutter, WheelState};
use trust::{Refusal, spoken};

use super::{Action, Ticket};
use crate::gear::read;
use crate::keeper::Interruption;
use crate::{Kind, Rig};

const ACCESSORY_LIMIT: Duration = Duration::from_secs(60);
const POLL_PERIOD: Duration = Duration::from_millis(250);

impl Rig {
    pub(super) async fn carry_out(&self, ticket: &Ticket) -> Result<(), Interruption> {
        let action = &ticket.operation.action;
        match (action, action.movement(), &ticket.lease) {
            (&Action::SetFilter { slot, .. }, ..) => {
                self.turn_wheel(slot).await.map_err(Interruption::Failed)
            }
            (&Action::Cover { open }, ..) => self.move_cover(open).await.map_err(Interruption::Failed),
            (_, Some(movement), Some(lease)) => {
                if ticket.cover_first {
                    self.cover_against_the_sun().await;
                }
                lease.perform(movement).await
            }
            _ => Err(Interruption::Failed("the mount was not reserved".into())),
        }
    }

    pub(crate) fn wheel_state(&self) -> Result<WheelState, Refusal> {
        let device = "filter wheel";
        match read(&self.instruments.wheel).ok_or(Refusal::NotFitted(device))? {
            Ok(wheel) => Ok(wheel.value),
            Err(fault) => Err(Refusal::NotAnswering { device, cause: fault.to_string() }),
        }
    }

    /// A mount left out all day fares worse than one that sweeps past the Sun, so the park goes on.
    async fn cover_against_the_sun(&self) {
        let (kind, text) = match self.move_cover(false).await {
            Ok(()) => (
                Kind::Rig,
                "The rig closed the cover, as the way to the park position may pass the Sun.".into(),
            ),
            Err(cause) => (
                Kind::Alert,
                format!("The cover did not close before a park that may pass the Sun: {cause}."),
            ),
        };
        self.recorder.write(self.recorder.entry(kind, text));
    }

    async fn turn_wheel(&self, slot: usize) -> Result<(), String> {
        let wheel = self.wheel.as_deref().ok_or("no filter wheel is fitted")?;
        self.command_and_confirm(wheel, wheel.turn_to(slot), |state| state.slot == Some(slot)).await
    }

    async fn move_cover(&self, open: bool) -> Result<(), String> {
        let cover = self.cover.as_deref().ok_or("no cover is fitted")?;
        self.command_and_confirm(cover, cover.set_open(open), |state| *state == shutter(open)).await
    }

    async fn command_and_confirm<State>(
        &self,
        device: &dyn Device<State>,
        command: impl Future<Output = Result<(), Fault>>,
        is_done: impl Fn(&State) -> bool,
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
        match self.clock.within(ACCESSORY_LIMIT, confirmed).await {
            Some(result) => result.map_err(|fault| fault.to_string()),
            None => {
                Err(format!("{} had not finished after {}", device.identity().name, spoken(ACCESSORY_LIMIT)))
            }
        }
    }
}

pub(super) fn shutter(open: bool) -> Shutter {
    if open { Shutter::Open } else { Shutter::Closed }
}
