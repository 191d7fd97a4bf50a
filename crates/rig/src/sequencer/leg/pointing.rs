//! Getting the telescope onto a target, keeping it there, and across the meridian.

use std::time::Duration;

use devices::PierSide;
use jiff::Timestamp;
use plans::{Frames, Target};
use sky::{J2000, Local, Sky, wrap_signed};
use trust::{Code, spoken};

use super::{Break, Flow, Leg, MOST_FAILURES_IN_A_ROW, trouble};
use crate::checks::{self, Conditions, Sighting};
use crate::operations::{Action, Centering, Destination, Setback};
use crate::sequencer::plan::{Crossing, Flip, Pointing, RowId, crossing, flip_made, may_retry_flip};
use crate::sequencer::shown;
use crate::{MilestoneKind, Settings, Solved, TimeUse};

const FLIP_RETRY: Duration = Duration::from_secs(120);
/// A first failure to center may be a wisp. Later ones leave time for another target.
const CENTERING_RETRIES: [Duration; 2] = [Duration::from_secs(30), Duration::from_secs(300)];
/// Well beyond any dither or guide correction.
const STRAYED_DEGREES: f64 = 0.5;
const FRAMING_TOLERANCE_DEGREES: f64 = 5.0;

pub(super) struct Acquired {
    pub target: usize,
    pub position: J2000,
    pub side: PierSide,
    pub solved: Solved,
    /// Where the mount said it pointed, once centered.
    pub reported: J2000,
    pub dithers: u32,
}

impl Acquired {
    pub fn claimed_place(&self, settings: &Settings, utc: Timestamp) -> Local {
        place_of(self.reported, settings, utc)
    }
}

pub(super) fn place_of(position: J2000, settings: &Settings, utc: Timestamp) -> Local {
    let sky = Sky::at(settings.site, utc);
    sky.local(sky.of_date(position))
}

impl Leg<'_> {
    pub(super) async fn on_target(&mut self, index: usize, target: &Target, row: &Frames) -> Flow<bool> {
        let position = target.position().ok_or_else(|| Break::Failed("a target has no position".into()))?;
        let wants_recentering = self.run(|run| std::mem::take(&mut run.wants_recentering));
        self.acquired.take_if(|acquired| acquired.target != index || wants_recentering);
        if self.acquired.is_some() {
            checks::check_imaging(&self.rig.keeper.conditions(), &self.rig.settings).map_err(trouble)?;
        }
        match self.crossing(position, row.duration()) {
            Crossing::Clear if self.acquired.is_some() => return Ok(true),
            Crossing::Clear | Crossing::Flip => self.acquire(index, target, position).await?,
            Crossing::Wait(time) => self.wait_for_meridian(index, target, time).await?,
        }
        Ok(false)
    }

    pub(super) fn crossing(&self, position: J2000, need: Duration) -> Crossing {
        let (settings, now) = (&*self.rig.settings, self.rig.clock.now().utc);
        let on_target =
            self.acquired.as_ref().map(|acquired| (acquired.side, acquired.claimed_place(settings, now)));
        if settings.flips() {
            crossing(place_of(position, settings, now), on_target, need, settings)
        } else {
            Crossing::Clear
        }
    }

    async fn wait_for_meridian(&mut self, index: usize, target: &Target, time: Duration) -> Flow {
        self.rig.spend_time_on(TimeUse::MeridianFlip);
        self.rig.mark(MilestoneKind::Wait, Some(index), || {
            format!("Wait {} for {} to pass the meridian.", spoken(time), shown(&target.name))
        });
        self.tell(format!(
            "The run waits {} for {} to pass the meridian.",
            spoken(time),
            shown(&target.name)
        ));
        self.rest().await?;
        self.wait(time).await
    }

    /// Whoever stopped or moved the mount may be standing next to it, so the run makes no further move.
    /// A mount that is silent shows nothing either way.
    pub(super) fn check_undisturbed(&self, conditions: &Conditions) -> Result<(), String> {
        let settings = &*self.rig.settings;
        let (Some(acquired), Ok(mount)) = (&self.acquired, conditions.mount(settings)) else { return Ok(()) };
        let now_at = Sky::at(settings.site, mount.at.utc).j2000(mount.state.position);
        match acquired.reported.separation_degrees(now_at) {
            _ if !mount.state.tracking => Err("the mount has stopped tracking".into()),
            degrees if degrees > STRAYED_DEGREES => {
                Err(format!("the mount has been moved {degrees:.1}° off the target"))
            }
            _ => Ok(()),
        }
    }

    /// Stops guiding and tracking, for a wait in which the mount would run into a limit.
    pub(super) async fn rest(&mut self) -> Flow {
        (self.acquired, self.is_resting) = (None, true);
        if self.sequence.has_lights() {
            self.unless_halted(self.rig.stop_guiding("the mount's rest")).await?;
            self.rig.keeper.stop_tracking("the run is waiting");
            self.unless_halted(self.rig.keeper.stopped()).await?;
        }
        Ok(())
    }

    async fn acquire(&mut self, index: usize, target: &Target, position: J2000) -> Flow {
        self.frame_saved().await?;
        self.heed()?;
        (self.acquired, self.dither_due, self.lights_since_dither) = (None, false, 0);
        let (name, night) = (shown(&target.name), self.tonight.night.date);
        let side = PierSide::normal_for(self.place(position).hour_angle_hours());
        let before =
            self.run(|run| run.last_pointing).filter(|last| (last.night, last.target) == (night, index));
        let flips_from = before.filter(|last| last.side != side && self.rig.settings.flips());
        if flips_from.is_some() {
            self.tell(format!("The run is flipping the mount, as {name} has passed the meridian."));
            self.rig.spend_time_on(TimeUse::MeridianFlip);
            self.rig.mark(MilestoneKind::Flip, Some(index), || {
                format!("Flip at the meridian, and center {name} again.")
            });
        } else {
            self.rig.spend_time_on(TimeUse::Slewing);
            self.rig.mark(MilestoneKind::Slew, Some(index), || {
                let altitude = self.place(position).horizontal(self.rig.settings.site).altitude_degrees;
                format!("Slew to {name}, {altitude:.0}° high, and center it.")
            });
        }
        self.is_resting = false;
        let frames_before = self.rig.frames_taken();
        let to = Destination::Planned { name: name.clone(), position };
        let uncentered = match self.step(Action::Slew { to, centering: Centering::Wanted }).await {
            Ok(()) => None,
            Err(Setback::NotCentered(cause)) => Some(cause),
            // The sky changes, so these pass by themselves.
            Err(Setback::Refused { refusal, .. })
                if matches!(refusal.code(), Code::BelowFloor | Code::NearSun | Code::NeverAllowed) =>
            {
                return self.set_aside(index, &name, &refusal.to_string()).await;
            }
            Err(setback) => return Err(setback.into()),
        };
        let solved = self.rig.solution_since(frames_before);
        let conditions = self.rig.keeper.conditions();
        let mount = conditions.mount(&self.rig.settings).map_err(trouble)?;
        let rotation_degrees = solved.map(|solved| solved.rotation_degrees);
        let reported = conditions.pier.reported(&mount);
        let on_old_side = reported.is_some_and(|reported| {
            checks::minutes_past_meridian(reported, self.place(position)) > 0.0 && reported != side
        });
        // With no earlier frame and no word from the mount, this is like any first slew to the west.
        let can_be_told =
            flips_from.is_some_and(|last| last.rotation_degrees.is_some() || reported.is_some());
        if self.rig.settings.flips() && (can_be_told || on_old_side) {
            let rotations = flips_from.and_then(|last| last.rotation_degrees).zip(rotation_degrees);
            match flip_made(rotations, reported, side) {
                Flip::NotMade => {
                    let stuck = Pointing { night, target: index, side: side.other(), rotation_degrees };
                    self.run(|run| run.last_pointing = flips_from.or(Some(stuck)));
                    return self.retry_flip(position, side.other()).await;
                }
                Flip::Unknown => return self.doubt_flip(index, target, position, side.other()).await,
                proof => self.note_flip(proof, side),
            }
        }
        let known = before.filter(|last| last.side == side).and_then(|last| last.rotation_degrees);
        let pointing = Pointing { night, target: index, side, rotation_degrees: rotation_degrees.or(known) };
        self.run(|run| run.last_pointing = Some(pointing));
        match (uncentered, solved) {
            (None, Some(solved)) => {
                if before.is_none_or(|last| last.rotation_degrees.is_none()) {
                    self.check_framing(target, solved.rotation_degrees);
                }
                self.note_arrival(index, position, side, solved, &mount);
                Ok(())
            }
            (cause, _) => self.set_aside(index, &name, cause.as_deref().unwrap_or("it was not solved")).await,
        }
    }

    fn note_arrival(
        &mut self,
        target: usize,
        position: J2000,
        side: PierSide,
        solved: Solved,
        mount: &Sighting,
    ) {
        let reported = Sky::at(self.rig.settings.site, mount.at.utc).j2000(mount.state.position);
        self.acquired = Some(Acquired { target, position, side, solved, reported, dithers: 0 });
        self.failures.centering = 0;
        let view = self.rig.last_view();
        self.run(|run| {
            run.clear_view = view;
            run.signs.note_arrival();
        });
    }

    fn note_flip(&mut self, proof: Flip, side: PierSide) {
        self.failures.flips = 0;
        let evidence = if proof == Flip::Seen {
            self.rig.keeper.note_proved_side(side);
            "the field has turned by half a circle"
        } else {
            "the mount reports its new side"
        };
        self.tell(format!("The flip is proved: {evidence}. The telescope is {} of the pier.", side.name()));
    }

    async fn retry_flip(&mut self, position: J2000, stuck_on: PierSide) -> Flow {
        self.failures.flips += 1;
        self.rest().await?;
        let tries = self.failures.flips;
        if tries >= MOST_FAILURES_IN_A_ROW
            || !may_retry_flip(self.place(position), stuck_on, FLIP_RETRY, &self.rig.settings)
        {
            let tries = if tries == 1 {
                "the one try that the limit allowed".into()
            } else {
                format!("{tries} tries")
            };
            return Err(Break::Failed(format!("the mount did not flip in {tries}")));
        }
        self.alert(format!(
            "The mount did not flip. Tracking is off, and the run tries again in {}.",
            spoken(FLIP_RETRY)
        ));
        self.wait(FLIP_RETRY).await
    }

    /// Cloud hides whether the mount flipped. If it did not, each further goto would take it nearer the pier.
    async fn doubt_flip(
        &mut self,
        index: usize,
        target: &Target,
        position: J2000,
        old_side: PierSide,
    ) -> Flow {
        let (name, [_, longest_wait]) = (shown(&target.name), CENTERING_RETRIES);
        if may_retry_flip(self.place(position), old_side, longest_wait, &self.rig.settings) {
            return self.set_aside(index, &name, "nothing shows whether the mount flipped").await;
        }
        self.alert(format!("The run gives up {name} for tonight: nothing shows whether the mount flipped."));
        self.given_up.extend((0..target.frames.len()).map(|row| RowId { target: index, row }));
        self.rest().await
    }

    async fn set_aside(&mut self, index: usize, name: &str, cause: &str) -> Flow {
        let [first, later] = CENTERING_RETRIES;
        let time = if self.failures.centering == 0 { first } else { later };
        self.failures.centering += 1;
        let text = format!("The run sets {name} aside for {}: {cause}.", spoken(time));
        if self.failures.centering == MOST_FAILURES_IN_A_ROW {
            self.alert(text);
        } else {
            self.rig.mark(MilestoneKind::Limit, Some(index), || text.clone());
            self.tell(text);
        }
        self.rig.spend_time_on(TimeUse::FailedCentering);
        self.rest().await?;
        if time == first {
            return self.wait(time).await;
        }
        self.not_before
            .insert(index, self.rig.clock.now().utc.saturating_add(time).unwrap_or(Timestamp::MAX));
        Ok(())
    }

    /// Only a hand can turn the camera, and nobody is asked at night: the run says so and goes on.
    fn check_framing(&self, target: &Target, rotation_degrees: f64) {
        // A twin's camera is at no particular angle.
        let is_real = self.rig.planning.timeline.lock().is_none();
        let Some(wanted) = target.position_angle_degrees.filter(|_| is_real) else { return };
        let turn = wrap_signed(wanted - rotation_degrees, 180.0);
        if turn.abs() > FRAMING_TOLERANCE_DEGREES {
            self.alert(format!(
                "The camera stands {:.0}° from the framing angle of {wanted}° for {}. The run goes on as it is.",
                turn.abs(),
                shown(&target.name)
            ));
        }
    }

    pub(super) fn place(&self, position: J2000) -> Local {
        place_of(position, &self.rig.settings, self.rig.clock.now().utc)
    }
}
