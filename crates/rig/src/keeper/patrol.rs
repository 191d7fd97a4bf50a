//! What the keeper does each second, unasked: greet a mount that has connected, note where it is,
//! and look to its limits.

use std::mem::discriminant;
use std::time::Duration;

use devices::MountCommand;
use sky::Moment;

use super::task::Task;
use crate::checks::{Sighting, Whereabouts, has_jumped};
use crate::{Entry, Kind};

/// Time for drivers to connect before their silence is worth an alert.
const START_UP_GRACE: Duration = Duration::from_secs(10);
const READ_BACK_LIMIT: Duration = Duration::from_secs(5);
const NUDGE_DEGREES: f64 = 5.0;
const CLOCK_STEP_SECONDS: f64 = 30.0;

impl Task {
    pub async fn patrol(&mut self) {
        let now = self.keeper.0.clock.now();
        for (entry, repeats) in self.repeats.due(now) {
            self.keeper.0.recorder.write(Entry { repeats, ..entry });
        }
        self.notice_clock_step(now);
        let mut mount = match self.keeper.sighting() {
            Ok(mount) => mount,
            Err(silence) => return self.notice_silence(&silence.to_string(), now),
        };
        if !self.is_introduced(&mount) {
            match self.introduce(&mount).await {
                Ok(introduced) => mount = introduced,
                Err(_) => return,
            }
        }
        match self.last_sighting.replace(mount.clone()) {
            Some(before) if has_jumped(&before, &mount, self.drift) => self
                .lose_position("reports a new place that it did not slew to, as after a brief loss of power"),
            Some(before) if before.state.pier_side != mount.state.pier_side => {
                self.keeper.remember(|memory| memory.pier = memory.pier.after_look(&before, &mount))
            }
            _ => {}
        }
        self.note_whereabouts(&mount);
        self.keep_limits(&mount).await;
    }

    fn notice_silence(&mut self, cause: &str, now: Moment) {
        self.forget_introduction();
        if !self.reported_silent && now.elapsed >= START_UP_GRACE {
            self.reported_silent = true;
            self.write_sparingly(
                "silent",
                Kind::Alert,
                format!("The rig cannot keep the mount's limits: {cause}."),
            );
        }
    }

    /// A mount that was given the time before the step has the wrong one now.
    fn notice_clock_step(&mut self, now: Moment) {
        let before = std::mem::replace(&mut self.last_patrol, now);
        let step =
            now.utc.duration_since(before.utc).as_secs_f64() - (now.elapsed - before.elapsed).as_secs_f64();
        if step.abs() < CLOCK_STEP_SECONDS {
            return;
        }
        self.write(Kind::Alert, format!("The computer's clock jumped by {step:+.0} s."));
        if self.keeper.sighting().is_ok_and(|mount| self.is_introduced(&mount)) {
            // The link never broke, and positions from before the step cannot be compared with new ones.
            self.keeper.remember(|memory| memory.whereabouts = None);
            self.forget_introduction();
        }
    }

    fn is_introduced(&self, mount: &Sighting) -> bool {
        self.keeper.0.state.borrow().introduced_link == Some(mount.state.link)
    }

    fn forget_introduction(&mut self) {
        self.look_afresh();
        self.keeper.0.state.send_if_modified(|state| state.introduced_link.take().is_some());
    }

    /// A mount that carried on with the move it was last seen making has not lost its place.
    pub fn vouch_for_unbroken_move(&self, mount: &Sighting) {
        let carried_on = |left: Whereabouts| {
            matches!(left, Whereabouts::Slewing { .. } | Whereabouts::Moving) && left.explains(mount)
        };
        if !self.is_introduced(mount) && self.keeper.memory().whereabouts.is_some_and(carried_on) {
            self.keeper.remember(|memory| memory.whereabouts = None);
        }
    }

    /// Gives the mount its site and time, and checks that it is where it was left. Moves nothing.
    async fn introduce(&mut self, found: &Sighting) -> Result<Sighting, String> {
        self.forget_introduction();
        self.vouch_for_unbroken_move(found);
        let site = self.keeper.0.settings.site;
        let mut mount =
            self.tell_and_read_back(found.state.site.map(|_| MountCommand::SetSite(site))).await?;
        // A clock that ticks may be better than ours, so it is only compared.
        if mount.state.clock.is_none() && mount.state.sidereal_hours.is_none() {
            mount =
                self.tell_and_read_back(Some(MountCommand::SetClock(self.keeper.0.clock.now().utc))).await?;
        }
        if self.keeper.memory().whereabouts.is_some_and(|left| !left.explains(&mount)) {
            self.lose_position("came back somewhere it should not be");
        }
        self.keeper.0.state.send_modify(|state| state.introduced_link = Some(mount.state.link));
        if std::mem::take(&mut self.reported_silent) {
            self.write_sparingly("answers", Kind::Rig, "The mount answers again.".into());
        }
        Ok(mount)
    }

    async fn tell_and_read_back(&self, setting: Option<MountCommand>) -> Result<Sighting, String> {
        if let Some(command) = setting
            && let Err(cause) = self.send(command).await
        {
            tracing::warn!("{command:?}: {cause}");
        }
        // The first reading after a setting may still hold a position worked out without it.
        let mut readings = 0;
        let read_back = self.watch(2 * READ_BACK_LIMIT, |mount, waited| {
            readings += u32::from(mount.holds_site(self.keeper.0.settings.site) || waited >= READ_BACK_LIMIT);
            (readings >= 2).then(|| Ok(mount.clone()))
        });
        read_back.await
    }

    pub fn lose_position(&self, how: &str) {
        if self.keeper.memory().position_unknown {
            return;
        }
        self.keeper.remember(|memory| {
            memory.position_unknown = true;
            memory.forget_last_slew();
        });
        let sequel =
            "It will not slew or park until it is homed on sensors or the owner confirms its position.";
        self.write(Kind::Alert, format!("The mount {how}, so its position is unknown. {sequel}"));
    }

    /// Saved only when the last note no longer fits, to spare a memory card a write each second.
    fn note_whereabouts(&mut self, mount: &Sighting) {
        // A nudge from a hand controller changes neither the pier side nor the pointing error.
        let origin = self.outside_move_began.take().or(mount.state.slewing.then_some(mount.place));
        self.outside_move_began = origin.filter(|_| mount.state.slewing);
        let has_gone_far =
            origin.is_some_and(|origin| origin.separation_degrees(mount.place) > NUDGE_DEGREES);
        let now = Whereabouts::of(mount);
        self.keeper.remember(|memory| {
            let still_fits = match (memory.whereabouts, now) {
                (Some(Whereabouts::Resting { parked: then, .. }), Whereabouts::Resting { parked, .. })
                    if then != parked =>
                {
                    false
                }
                (then, _) => {
                    then.is_some_and(|then| discriminant(&then) == discriminant(&now) && then.explains(mount))
                }
            };
            if !still_fits {
                memory.whereabouts = Some(now);
            }
            if has_gone_far {
                memory.forget_last_slew();
            }
        });
    }
}
