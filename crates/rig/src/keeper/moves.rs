//! Each move, from its command to the readings that prove it.

use std::time::Duration;

use devices::{Homing, MountCommand};
use sky::{J2000, Sky};

use super::Interruption;
use super::task::Task;
use crate::Kind;
use crate::checks::{
    self, Clearance, Correction, Drift, Move, Offset, PARK_TOLERANCE_DEGREES, PierBelief, Route, Sighting,
    Whereabouts, tracking_breach,
};

/// A mount may sit idle this long after a command, or between two legs of a move.
const IDLE_GRACE: Duration = Duration::from_secs(10);
/// A short move may begin in a place that already looks like its end.
const START_GRACE: Duration = Duration::from_secs(3);
const STEADY_TIME: Duration = Duration::from_millis(400);
/// Longer than Wi-Fi takes to find its way back.
const LAPSE_PATIENCE: Duration = Duration::from_secs(15);
const UNPARK_LIMIT: Duration = Duration::from_secs(30);
const ARRIVAL_DEGREES: f64 = 0.25;
/// Assumed for a search for sensors, and for a park position that the driver keeps to itself.
const LONGEST_TRAVEL_DEGREES: f64 = 270.0;

impl Task {
    pub async fn perform(&mut self, lease: u64, movement: Move) -> Result<(), Interruption> {
        if let Some(because) = self.keeper.halted_because(lease) {
            return Err(Interruption::Halted(because));
        }
        let conditions = self.keeper.conditions_for(&self.keeper.0.state.borrow(), Some(lease));
        let settings = &self.keeper.0.settings.clone();
        let refused = |refusal: trust::Refusal| Interruption::Failed(refusal.to_string());
        if checks::check(movement, &conditions, settings).map_err(refused)? == Clearance::DoneAlready {
            return Ok(());
        }
        let mount = conditions.mount(settings).map_err(refused)?;
        (self.halt_reminders, self.out_of_remedies) = (None, false);
        self.keeper.0.state.send_modify(|state| state.stopped_at_limit = None);
        self.look_afresh();
        let result = match movement {
            Move::Slew(target) => self.slew(target, &mount).await,
            Move::Correct(correction) => self.correct(correction, &mount).await,
            Move::Track => self.track().await,
            Move::Unpark => self.unpark().await,
            Move::Home => self.home(&mount).await,
            Move::Park => self.park(&mount).await,
        };
        if result.is_err() {
            self.await_a_reading().await;
            self.keeper.halt("the move failed");
        }
        result.map_err(Interruption::Failed)
    }

    /// A stop that reached the mount before its next reading reached the rig would leave it half way, with
    /// nothing to show that it had not lost its place.
    async fn await_a_reading(&self) {
        let clock = &self.keeper.0.clock;
        let answers = async {
            while self.keeper.sighting().is_err() {
                clock.sleep(STEADY_TIME).await;
            }
        };
        clock.within(LAPSE_PATIENCE, answers).await;
    }

    async fn slew(&self, target: J2000, from: &Sighting) -> Result<(), String> {
        let (settings, now) = (&self.keeper.0.settings, self.keeper.0.clock.now());
        let sky = Sky::at(settings.site, now.utc);
        let aim = sky.of_date(target);
        let (place, pier) = (sky.local(aim), self.keeper.memory().pier);
        let limit = time_allowed(Route::to(place, from, pier, settings).longest_travel_degrees());
        self.set_off(Whereabouts::Slewing { to: place, since: now.utc });
        self.send(MountCommand::Goto(aim)).await?;

        let miss = |mount: &Sighting| mount.state.position.separation_degrees(aim);
        let doubt = |mount: &Sighting| match miss(mount) {
            miss if miss > ARRIVAL_DEGREES => Some(format!("the mount stopped {miss:.1}° from the target")),
            _ => (!mount.state.tracking).then(|| "the mount arrived but is not tracking".into()),
        };
        let side = |mount: &Sighting| pier.after_slew(place.hour_angle_hours(), mount);
        let (arrived, _) = self.wait_for_rest(limit, doubt, side).await?;

        if !settings.flips() {
            return Ok(());
        }
        let after = side(&arrived);
        self.keeper.remember(|memory| memory.pier = after);
        if after.unreliable && !pier.unreliable {
            let text = "The mount reports a pier side that it cannot be on. The rig will judge the side from its own slews.";
            self.write(Kind::Alert, text.into());
        }
        Ok(())
    }

    async fn correct(&self, correction: Correction, from: &Sighting) -> Result<(), String> {
        self.slew(correction.aim, from).await?;
        let sky = Sky::at(self.keeper.0.settings.site, self.keeper.0.clock.now().utc);
        self.keeper.remember(|memory| {
            memory.offset = Some(Offset::between(correction.seen, correction.reported, &sky))
        });
        Ok(())
    }

    async fn track(&self) -> Result<(), String> {
        self.send(MountCommand::StartTracking).await?;
        let tracks =
            self.watch(IDLE_GRACE, |mount, _| mount.state.tracking.then(|| Ok(Whereabouts::of(mount))));
        let whereabouts = tracks.await?;
        self.keeper.remember(|memory| memory.whereabouts = Some(whereabouts));
        Ok(())
    }

    async fn unpark(&self) -> Result<(), String> {
        self.send(MountCommand::Unpark).await?;
        self.watch(UNPARK_LIMIT, |mount, _| (!mount.state.parked && !mount.state.slewing).then_some(Ok(())))
            .await
    }

    async fn home(&self, from: &Sighting) -> Result<(), String> {
        self.set_off(Whereabouts::Moving);
        self.send(MountCommand::Home).await?;
        let doubt = |mount: &Sighting| {
            (!mount.state.at_home).then(|| "the mount stopped without finding home".into())
        };
        let (_, was_seen_moving) = self
            .wait_for_rest(time_allowed(LONGEST_TRAVEL_DEGREES), doubt, |_| self.keeper.memory().pier)
            .await?;
        if from.state.homing == Homing::BySensors && self.keeper.memory().position_unknown {
            // One that has restarted takes itself to be at home, and may see no need to look.
            if !was_seen_moving {
                return Err("the mount reported home without moving, so its position is still unknown".into());
            }
            self.keeper.remember(|memory| memory.position_unknown = false);
            self.write(Kind::Rig, "The mount found its home sensors, so its position is known again.".into());
        }
        Ok(())
    }

    pub async fn park(&self, from: &Sighting) -> Result<(), String> {
        let route = Route::park(from, self.keeper.memory().pier, &self.keeper.0.settings);
        let limit =
            time_allowed(route.map_or(LONGEST_TRAVEL_DEGREES, |route| route.longest_travel_degrees()));
        self.set_off(Whereabouts::Moving);
        self.keeper.remember(|memory| memory.park_unproved = true);
        self.send(MountCommand::Park).await?;
        let expected = self.keeper.memory().park_place;
        let doubt = |mount: &Sighting| mount.clone().expecting_park_at(expected).doubt_about_park();
        let parked = self.wait_for_rest(limit, doubt, |_| self.keeper.memory().pier).await;
        let (parked, _) = parked.map_err(|cause| format!("the park is not confirmed, as {cause}"))?;
        // A mount that is set to park wherever it stands never teaches the rig a place.
        let has_travelled = parked.place.separation_degrees(from.place) > PARK_TOLERANCE_DEGREES;
        let learnt = (has_travelled && parked.state.park_position.is_none()).then_some(parked.place);
        self.keeper
            .remember(|memory| (memory.park_place, memory.park_unproved) = (expected.or(learnt), false));
        Ok(())
    }

    pub async fn set_clock(&self) -> Result<(), String> {
        let settings = &self.keeper.0.settings;
        self.send(MountCommand::SetSite(settings.site)).await?;
        self.send(MountCommand::SetClock(self.keeper.0.clock.now().utc)).await?;
        let set = self.watch(IDLE_GRACE, |mount, _| mount.check_clock(settings).ok().map(Ok)).await;
        set.map_err(|_| "the mount did not take the rig's time and site".into())
    }

    fn set_off(&self, whereabouts: Whereabouts) {
        self.keeper.remember(|memory| {
            memory.whereabouts = Some(whereabouts);
            memory.forget_last_slew();
        });
    }

    /// Waits for readings in a row that are idle and leave no `doubt`. Idle alone proves nothing:
    /// many mounts say so just after a command, and some after giving up half way. Gives the last
    /// reading, and whether any showed motion.
    async fn wait_for_rest(
        &self,
        limit: Duration,
        doubt: impl Fn(&Sighting) -> Option<String>,
        side: impl Fn(&Sighting) -> PierBelief,
    ) -> Result<(Sighting, bool), String> {
        let (mut last_moving, mut good_since, mut drift) = (None, None, Drift::default());
        let (mut left_the_pole, mut is_at_the_pole) = (false, false);
        let rested = self.watch(limit, |mount, waited| {
            is_at_the_pole = mount.is_at_the_pole();
            left_the_pole |= !is_at_the_pole;
            if mount.state.slewing {
                (last_moving, good_since) = (Some(waited), None);
                // A mount that never stops saying "slewing" may be tracking all the same.
                drift.observe(mount).filter(|&follows_sky| follows_sky)?;
                let breach = tracking_breach(mount, false, side(mount), &self.keeper.0.settings)?;
                return Some(Err(breach.to_string()));
            }
            let Some(doubt) = doubt(mount) else {
                let steady = if last_moving.is_some() { STEADY_TIME } else { START_GRACE };
                return (waited >= *good_since.get_or_insert(waited) + steady).then(|| Ok(mount.clone()));
            };
            good_since = None;
            (waited - last_moving.unwrap_or_default() >= IDLE_GRACE).then_some(Err(doubt))
        });
        let rested = rested.await;
        if rested.is_err() && left_the_pole && is_at_the_pole {
            self.lose_position(
                "broke off a move and claims to be at the pole, as after a brief loss of power",
            );
        }
        let mount = rested?;
        self.keeper.remember(|memory| memory.whereabouts = Some(Whereabouts::of(&mount)));
        Ok((mount, last_moving.is_some()))
    }
}

/// Enough for the slowest mounts, which turn at about 1° a second.
fn time_allowed(travel_degrees: f64) -> Duration {
    Duration::from_secs(60) + Duration::try_from_secs_f64(travel_degrees / 0.75).unwrap_or_default()
}
