//! Stopping the mount, and seeing that it has stopped.

use std::time::Duration;

use devices::MountCommand;
use sky::Local;

use super::task::Task;
use crate::Kind;
use crate::checks::Drift;

/// A stop is safe to repeat, and some mounts take up tracking again as an aborted slew ends.
/// The later rounds are long enough for a driver that takes seconds over each reading.
const STOP_ROUND_SECONDS: [f64; 6] = [1.5, 1.5, 1.5, 1.5, 4.0, 8.0];
/// Longer than a driver's poll, for which an aborted mount can look still before it tracks again.
const STILL_TIME: Duration = Duration::from_millis(1500);
const HALT_REMINDERS: u32 = 2;
const STILL_DEGREES: f64 = 0.02;

impl Task {
    pub async fn stop_if_asked(&mut self) {
        let (asked, made, owed) = {
            let state = self.keeper.0.state.borrow();
            (state.stops_asked, state.stops_made, state.stop_owed)
        };
        if asked == made || (owed && self.keeper.sighting().is_err()) {
            return;
        }
        // This stop takes over from any that was being made at a limit.
        self.keeper.0.state.send_modify(|state| (state.stop_owed, state.stopping_at_limit) = (false, false));
        // The stop will change where the mount is, so a mount just back is judged before it.
        if let Ok(mount) = self.keeper.sighting() {
            self.vouch_for_unbroken_move(&mount);
        }
        let stopped = self.come_to_rest().await;
        self.drift = Drift::default();
        self.halt_reminders = Some(0);
        let out_of_reach = stopped.is_err() && self.keeper.sighting().is_err();
        self.keeper.remember(|memory| memory.stop_owed = out_of_reach);
        self.keeper.0.state.send_modify(|state| match out_of_reach {
            true => state.stop_owed = state.stops_asked == asked,
            false => state.stops_made = asked,
        });
        if let Err(cause) = stopped {
            let sequel =
                if out_of_reach { "It will be stopped when it answers." } else { "Check the mount now." };
            let text = format!("The rig could not confirm that the mount stopped: {cause}. {sequel}");
            self.write_sparingly(sequel, Kind::Alert, text);
        }
    }

    async fn come_to_rest(&self) -> Result<(), String> {
        let mut resting: Option<(Local, Duration)> = None;
        for limit in STOP_ROUND_SECONDS.map(Duration::from_secs_f64) {
            self.send_stops().await;
            let still = self.watch(limit, |mount, _| {
                let stayed =
                    resting.filter(|(place, _)| place.separation_degrees(mount.place) <= STILL_DEGREES);
                let claims_rest = !mount.state.slewing && !mount.state.tracking;
                resting = claims_rest.then(|| stayed.unwrap_or((mount.place, mount.at.elapsed)));
                resting.filter(|&(_, since)| mount.at.elapsed >= since + STILL_TIME).map(|_| Ok(()))
            });
            if still.await.is_ok() {
                return Ok(());
            }
            self.keeper.sighting().map_err(|silence| silence.to_string())?;
        }
        Err("it still reports motion".into())
    }

    /// Tracking is too slow to show within a stop, so the patrol follows a halt up.
    pub async fn follow_up_halt(&mut self, follows_sky: bool) {
        match self.halt_reminders.take() {
            Some(sent) if follows_sky && sent < HALT_REMINDERS => {
                self.send_stops().await;
                self.drift = Drift::default();
                self.halt_reminders = Some(sent + 1);
            }
            Some(_) if follows_sky => {
                self.write(
                    Kind::Alert,
                    "The mount says that it has stopped, but still follows the sky. Check it now.".into(),
                );
            }
            _ => {}
        }
    }

    /// Either may be rejected by a mount that is already still, so only readings are believed.
    pub async fn send_stops(&self) {
        for command in [MountCommand::Abort, MountCommand::StopTracking] {
            if let Err(cause) = self.send(command).await {
                tracing::debug!("{command:?}: {cause}");
            }
        }
    }
}
