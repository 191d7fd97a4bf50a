//! Keeps a mount from tracking into a limit, judging by its position whatever its flags claim.

use std::time::Duration;

use devices::MountCommand;

use super::task::Task;
use crate::Kind;
use crate::checks::{self, Breach, Clearance, Drift, Move, Sighting, tracking_breach};

/// Two of these and the cover's fit within the look-ahead of the tracking limits.
const TRACKING_STOP_LIMIT: Duration = Duration::from_secs(20);
const COVER_LIMIT: Duration = Duration::from_secs(10);

impl Task {
    pub async fn keep_limits(&mut self, mount: &Sighting) {
        let state = &mount.state;
        let follows_sky = self.drift.observe(mount);
        if let Some(follows_sky) = follows_sky {
            self.follow_up_halt(follows_sky && !state.tracking && !state.parked).await;
        }
        if follows_sky == Some(false) && !state.slewing {
            self.out_of_remedies = false;
        }
        self.tracking_flag_stuck &= state.tracking;
        let says_tracking = state.tracking && !state.slewing && !self.tracking_flag_stuck;
        if follows_sky != Some(true) && !says_tracking {
            return;
        }
        let memory = self.keeper.memory();
        let breach = |mount: &Sighting| {
            tracking_breach(mount, memory.position_unknown, memory.pier, &self.keeper.0.settings)
        };
        // After centering the limits hold both for where the mount says it points and for where it does.
        let corrected =
            || breach(&Sighting { place: memory.offset?.applied_to(mount.place), ..mount.clone() });
        let Some(breach) = breach(mount).or_else(corrected) else { return };
        if self.out_of_remedies || state.parked {
            self.send_stops().await;
            // Some drivers only stop updating the position of a parked mount, so this is said once.
            if !std::mem::replace(&mut self.out_of_remedies, true) {
                self.write(
                    Kind::Alert,
                    format!(
                        "The mount says that it is parked, but seems to follow the sky: {breach}. Check it."
                    ),
                );
            }
        } else {
            self.keeper.0.state.send_modify(|state| {
                state.stopping_at_limit = true;
                state.stopped_at_limit = Some(breach).filter(|&breach| breach != Breach::PositionUnknown);
            });
            // A mount that goes silent meanwhile is the patrol's to report, and to judge again when it is back.
            self.tracking_flag_stuck = self.stop_tracking(breach).await.is_ok() && !self.out_of_remedies;
            self.keeper.0.state.send_modify(|state| state.stopping_at_limit = false);
        }
        self.drift = Drift::default();
    }

    /// Tracking off, then abort, then park, each only if the last left the mount following the sky.
    async fn stop_tracking(&mut self, breach: Breach) -> Result<(), String> {
        self.write(Kind::Alert, format!("The rig is stopping tracking: {breach}."));
        if self.send(MountCommand::StopTracking).await.is_ok() && !self.still_tracks().await? {
            return Ok(());
        }
        self.send_stops().await;
        if !self.still_tracks().await? {
            return Ok(());
        }
        self.out_of_remedies = true;
        self.look_afresh();
        if let Err(cause) = self.park_as_last_resort().await {
            self.send_stops().await;
            self.write(
                Kind::Alert,
                format!(
                    "The mount would not stop tracking, and could not be parked: {cause}. Cut its power now."
                ),
            );
        }
        Ok(())
    }

    async fn still_tracks(&self) -> Result<bool, String> {
        let mut drift = Drift::default();
        let verdict = self.watch(2 * TRACKING_STOP_LIMIT, |mount, waited| {
            // The flag going off says when to start measuring, and no more.
            if mount.state.tracking && waited < TRACKING_STOP_LIMIT / 2 {
                return None;
            }
            drift.observe(mount).map(Ok)
        });
        verdict.await
    }

    async fn park_as_last_resort(&self) -> Result<(), String> {
        let settings = &self.keeper.0.settings;
        let conditions = checks::Conditions { busy: None, ..self.keeper.conditions() };
        let cleared = checks::check(Move::Park, &conditions, settings)
            .and_then(|clearance| Ok((clearance, conditions.mount(settings)?)));
        let (clearance, mount) = cleared.map_err(|refusal| refusal.to_string())?;
        self.write(Kind::Alert, "The mount would not stop tracking, so the rig is parking it.".into());
        if let Some(cover) = self.cover.as_deref().filter(|_| clearance == Clearance::CoverFirst) {
            let closing = async {
                cover.set_open(false).await.ok()?;
                self.watch(COVER_LIMIT, |_, _| self.keeper.conditions().is_covered().then_some(Ok(())))
                    .await
                    .ok()
            };
            if self.keeper.0.clock.within(COVER_LIMIT, closing).await.flatten().is_none() {
                self.write(
                    Kind::Alert,
                    "The cover had not closed in time for a park that may pass the Sun.".into(),
                );
            }
        }
        self.park(&mount).await?;
        self.write(Kind::Outcome, "The mount is parked.".into());
        Ok(())
    }
}
