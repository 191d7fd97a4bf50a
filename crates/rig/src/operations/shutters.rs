//! Moving the cover and the roof.

use std::time::Duration;

use devices::{Cover, Shutter, Stamped};
use trust::spoken;

use super::Operation;
use super::procedures::{POLL_PERIOD, STOP_LIMIT};
use crate::keeper::Interruption;
use crate::{Kind, Rig};

pub(super) const COVER_LIMIT: Duration = Duration::from_secs(60);
pub(super) const ROOF_LIMIT: Duration = Duration::from_secs(300);
/// Between the two halves of a dome's shutter.
const REST_GRACE: Duration = Duration::from_secs(15);

impl Rig {
    /// Only Halt and the deadline stop it. After any other trouble it may well be closing against rain.
    pub(super) async fn drive_shutter(
        &self,
        operation: &Operation,
        device: Option<&dyn Cover>,
        open: bool,
        limit: Duration,
    ) -> Result<(), Interruption> {
        let began = self.clock.now().elapsed;
        let moved = operation.emergency.until_halted(self.move_shutter(device, open, limit)).await;
        let is_overdue = moved != Ok(Ok(())) && self.clock.now().elapsed - began >= limit;
        if let Some(device) = device.filter(|_| moved.is_err() || is_overdue) {
            let is_still = |state: &Shutter| *state != Shutter::Moving;
            if let Err(cause) = self.command_and_confirm(device, device.halt(), is_still, STOP_LIMIT).await {
                self.alert_not_stopped(&cause);
            }
        }
        moved.map_err(Interruption::Halted)?.map_err(Interruption::Failed)
    }

    /// A mount left out all day fares worse than one that sweeps past the Sun, so the park goes on.
    pub(super) async fn cover_against_the_sun(&self) {
        let (kind, text) = match self.move_shutter(self.cover.as_deref(), false, COVER_LIMIT).await {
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

    async fn move_shutter(
        &self,
        device: Option<&dyn Cover>,
        open: bool,
        limit: Duration,
    ) -> Result<(), String> {
        let device = device.ok_or("it is not fitted")?;
        let sent = self.clock.now().elapsed;
        let (mut last_moving, mut silence) = (None, None);
        let followed = async {
            device.set_open(open).await.map_err(|fault| fault.to_string())?;
            loop {
                self.clock.sleep(POLL_PERIOD).await;
                // A reading that fails for a moment says nothing of the move.
                let reading = device.read();
                silence = reading.clone().err();
                let Some(Stamped { value, at }) = reading.ok().filter(|stamped| stamped.at.elapsed > sent)
                else {
                    continue;
                };
                match value {
                    _ if value == shutter(open) => return Ok(()),
                    Shutter::Moving => last_moving = Some(at.elapsed),
                    _ if last_moving.is_some_and(|then| at.elapsed >= then + REST_GRACE) => {
                        return Err(format!("{} stopped, and is {}", device.identity().name, value.name()));
                    }
                    _ => {}
                }
            }
        };
        let ending = self.clock.within(limit, followed).await;
        let overdue = || format!("{} had not finished after {}", device.identity().name, spoken(limit));
        ending.unwrap_or_else(|| Err(silence.map_or_else(overdue, |fault| fault.to_string())))
    }
}

pub(super) fn shutter(open: bool) -> Shutter {
    if open { Shutter::Open } else { Shutter::Closed }
}
