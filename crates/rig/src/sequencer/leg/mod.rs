//! One leg of a run: from a start or a resume to the next pause or the end.
//!
//! Each turn of its loop asks the schedule afresh and does one thing, so no step acts on an old decision.

mod commands;
mod cooling;
mod exposing;
mod flats;
mod focusing;
mod guiding;
mod pointing;
mod saving;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use plans::{FrameKind, Frames, Sequence, Target};
use sky::Moment;
use tokio::task::JoinHandle;
use trust::{Refusal, capitalized};

use super::plan::{Next, RowId, Schedule, Tonight, slot_of};
use super::{Pause, Run, RunState, shown};
use crate::journal::Actor;
use crate::keeper::Interruption;
use crate::operations::{Action, Operation, RunCommand, Setback};
use crate::{Kind, MilestoneKind, Rig, TimeUse};
use pointing::Acquired;

/// So that a wait for a time of day follows a clock that is stepped meanwhile.
const LONGEST_NAP: Duration = Duration::from_secs(30);
/// After more than this, the night that the leg began in may not be the one at hand.
const LARGEST_CLOCK_STEP: Duration = Duration::from_secs(600);
/// Drivers reconnect by themselves within this.
const SILENCE_PATIENCE: Duration = Duration::from_secs(90);
const SILENCE_POLL: Duration = Duration::from_secs(3);
const MOST_FAILURES_IN_A_ROW: u32 = 3;

/// Why a leg ends before its run does.
enum Break {
    Halted(String),
    Paused(Pause),
    /// The run cannot go on, and has to put the telescope away.
    Failed(String),
}

type Flow<T = ()> = Result<T, Break>;

impl From<Setback> for Break {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Halted(because) => Self::Halted(because),
            other => trouble(other),
        }
    }
}

fn trouble(because: impl ToString) -> Break {
    Break::Paused(Pause::trouble(because))
}

struct Leg<'a> {
    rig: &'a Arc<Rig>,
    operation: &'a Operation,
    sequence: &'a Sequence,
    tonight: Tonight,
    /// When `tonight` was worked out.
    began: Moment,
    acquired: Option<Acquired>,
    /// Guiding and tracking are known to be stopped.
    is_resting: bool,
    not_before: BTreeMap<usize, Timestamp>,
    given_up: BTreeSet<RowId>,
    /// Targets that the journal has said are skipped.
    skipped: BTreeSet<usize>,
    /// What auto-exposure has found for each row of flats.
    flat_seconds: BTreeMap<RowId, f64>,
    saving: Option<JoinHandle<()>>,
    failures: Failures,
    lights_since_dither: u32,
    /// The last frame's row asks for a dither before the next.
    dither_due: bool,
}

/// In a row.
#[derive(Default)]
struct Failures {
    camera: u32,
    centering: u32,
    flips: u32,
    settles: u32,
}

impl Rig {
    pub(super) async fn run_leg(self: &Arc<Self>, operation: &Operation) -> Result<String, Interruption> {
        let going =
            self.sequencer.with_run(|run| (run.state == RunState::Running).then(|| run.sequence.clone()));
        let sequence = going.flatten().ok_or_else(|| {
            let because = operation.leash.halted_because().unwrap_or_default();
            Interruption::Halted(format!("The run did not get under way: {because}."))
        })?;
        if matches!(&operation.action, Action::Run(RunCommand::Start { .. })) && sequence.has_lights() {
            self.recorder
                .write(self.recorder.entry(Kind::Guardian, self.what_would_wait()).by(&Actor::Guardian));
        }
        let mut leg = Leg {
            rig: self,
            operation,
            sequence: &sequence,
            tonight: Tonight::at(self.clock.now().utc, &self.settings),
            began: self.clock.now(),
            acquired: None,
            is_resting: false,
            not_before: BTreeMap::new(),
            given_up: BTreeSet::new(),
            skipped: BTreeSet::new(),
            flat_seconds: BTreeMap::new(),
            saving: None,
            failures: Failures::default(),
            lights_since_dither: 0,
            dither_due: false,
        };
        let ending = leg.go().await;
        // A frame that has arrived is saved, however the leg ends.
        let rest = async {
            if ending.is_err() {
                self.bring_to_rest(&operation.action).await;
            }
        };
        let _ = tokio::join!(leg.frame_saved(), rest);
        let message = self.sequencer.with_run(|run| {
            match &ending {
                _ if run.state != RunState::Running => {}
                Ok(()) => {
                    let text = format!("has finished, with {} saved", run.frames_in_words());
                    self.note_state(run, RunState::Finished, Kind::Run, &text);
                }
                Err(Break::Halted(because)) => self.note_pause(run, Pause::asked(because)),
                Err(Break::Paused(pause)) => self.note_pause(run, pause.clone()),
                Err(Break::Failed(cause)) => {
                    let text = format!("has failed, with {} saved: {cause}", run.frames_in_words());
                    self.note_state(run, RunState::Failed, Kind::Alert, &text);
                }
            }
            run.message.clone()
        });
        let message = message.unwrap_or_default();
        match ending {
            Ok(()) => Ok(message),
            Err(Break::Failed(_)) => Err(Interruption::Failed(message)),
            Err(_) => Err(Interruption::Halted(message)),
        }
    }
}

impl Leg<'_> {
    async fn go(&mut self) -> Flow {
        self.rig.spend_time_on(TimeUse::Commands);
        // Nothing moves before a restart would find the checkpoint.
        let _ = self.unless_halted(self.rig.recorder.record([]).on_disk()).await?;
        let failure = match self.take_frames().await {
            Ok(()) => None,
            Err(Break::Failed(cause)) => Some(cause),
            Err(other) => return Err(other),
        };
        self.rig.spend_time_on(TimeUse::Commands);
        self.close(failure).await
    }

    async fn take_frames(&mut self) -> Flow {
        if self.run(|run| run.checkpoint.closing) {
            return Ok(());
        }
        self.run(|run| run.dawn = self.tonight.dawn().filter(|_| run.has_lights));
        if self.schedule().next() != Next::Finish || self.begin_another_pass() {
            self.prepare().await?;
        }
        loop {
            self.heed()?;
            self.wait_for_gear().await?;
            self.check_undisturbed(&self.rig.keeper.conditions()).map_err(trouble)?;
            let next = self.schedule().next();
            if !matches!(next, Next::Take(_)) && self.saving.is_some() {
                // The frame may yet fail to land, and then has to be taken again.
                self.frame_saved().await?;
                continue;
            }
            self.note_skipped(next);
            match next {
                Next::Take(row) => self.advance(row).await?,
                Next::Wait { until, target } => self.wait_for_target(target, until).await?,
                Next::Finish if self.begin_another_pass() => {}
                Next::Finish => return Ok(()),
            }
        }
    }

    /// Does the next thing that the frame needs, or takes it.
    async fn advance(&mut self, id: RowId) -> Flow {
        let (target, row) =
            id.within(self.sequence).ok_or_else(|| Break::Failed("its checkpoint is damaged".into()))?;
        self.run(|run| {
            run.row = Some(id);
            run.checkpoint.begun.insert(id.target);
        });
        let was_ready = match row.kind {
            FrameKind::Light => self.ready_for_light(id, target, row).await?,
            _ => self.ready_for_calibration(id, row).await?,
        };
        if was_ready { self.expose(id, target, row).await } else { Ok(()) }
    }

    async fn ready_for_light(&mut self, id: RowId, target: &Target, row: &Frames) -> Flow<bool> {
        Ok(self.cover_ready(true).await?
            && self.filter_ready(row).await?
            && self.on_target(id.target, target, row).await?
            && self.in_focus(id.target, target, row).await?
            && self.guiding_ready().await?
            && self.dithered().await?)
    }

    async fn ready_for_calibration(&mut self, id: RowId, row: &Frames) -> Flow<bool> {
        self.rig.spend_time_on(TimeUse::CalibrationFrames);
        if !self.is_resting {
            self.rest().await?;
            return Ok(false);
        }
        Ok(self.cover_ready(row.kind == FrameKind::Flat).await?
            && self.filter_ready(row).await?
            && self.flat_exposure_found(id, row).await?)
    }

    async fn filter_ready(&mut self, row: &Frames) -> Flow<bool> {
        let (Some(name), Some(_)) = (&row.filter, &self.rig.wheel) else { return Ok(true) };
        let wheel = self.rig.wheel_state().map_err(trouble)?;
        let slot = slot_of(&wheel.filters, name)
            .ok_or_else(|| trouble(format!("the wheel no longer has the filter {}", shown(name))))?;
        if wheel.slot == Some(slot) {
            return Ok(true);
        }
        self.step(Action::SetFilter { slot, name: shown(name) }).await?;
        Ok(false)
    }

    fn schedule(&self) -> Schedule<'_> {
        let (counts, begun) = self.run(|run| (run.counts_taken(), run.checkpoint.begun.clone()));
        let (settings, now) = (&*self.rig.settings, self.rig.clock.now().utc);
        Schedule {
            begun,
            acquired: self
                .acquired
                .as_ref()
                .map(|acquired| (acquired.target, acquired.claimed_place(settings, now))),
            not_before: self.not_before.clone(),
            given_up: self.given_up.clone(),
            ..Schedule::new(self.sequence, settings, &self.tonight, now, counts)
        }
    }

    fn begin_another_pass(&mut self) -> bool {
        let schedule = self.schedule();
        let counts = schedule.counts.without_lights(self.sequence);
        let again = self.sequence.repeat_targets
            && Schedule { counts: counts.clone(), ..schedule }.next() != Next::Finish;
        if again {
            // Or the last target, which the telescope is on, would keep its place for ever.
            let is_alone = self.sequence.targets.len() == 1;
            self.acquired.take_if(|_| !is_alone);
            self.keep(|run| run.checkpoint.counts = counts);
        }
        again
    }

    /// Says once, for each target that the run passes over with frames still to take, why it does.
    fn note_skipped(&mut self, next: Next) {
        let reached = match next {
            Next::Take(RowId { target, .. }) | Next::Wait { target, .. } => target,
            Next::Finish => self.sequence.targets.len(),
        };
        if self.acquired.as_ref().is_some_and(|acquired| acquired.target == reached) {
            return;
        }
        let (schedule, has_lights) = (self.schedule(), self.sequence.has_lights());
        let passed = self.sequence.targets.iter().enumerate().take(reached).filter(|&(index, target)| {
            let wants_more =
                schedule.counts.next_row(index, target, |id, _| !self.given_up.contains(&id)).is_some();
            wants_more && !self.skipped.contains(&index) && schedule.prospect(index, has_lights).is_none()
        });
        let passed: Vec<_> = passed.map(|(index, target)| (index, shown(&target.name))).collect();
        self.rig.on_timeline(|timeline, now| {
            for (index, name) in &passed {
                timeline.add_limit(now, *index, name, schedule.obstacle(*index).unwrap_or_default());
            }
        });
        let names: Vec<_> = passed.iter().take(10).map(|(_, name)| name.as_str()).collect();
        if !passed.is_empty() {
            let more = Some(passed.len() - names.len()).filter(|&more| more > 0);
            let more = more.map(|more| format!(" and {more} more")).unwrap_or_default();
            self.tell(format!(
                "No more frames of {}{more} fit tonight, within the limits and before dawn.",
                names.join(", ")
            ));
        }
        self.skipped.extend(passed.into_iter().map(|(index, _)| index));
    }

    /// A link that drops for a moment is not worth a pause.
    async fn wait_for_gear(&self) -> Flow {
        let (rig, began) = (self.rig, self.rig.clock.now().elapsed);
        // A little longer than Guardian gives it, so that it is Guardian that acts on a station that has gone.
        let station_patience =
            Duration::from_secs_f64(rig.settings.limits.weather_silence_seconds) + 3 * SILENCE_POLL;
        let is_worth_waiting = || {
            let (conditions, waited) = (rig.keeper.conditions(), rig.clock.now().elapsed - began);
            let mount = self.acquired.as_ref().and_then(|_| conditions.mount(&rig.settings).err());
            let silences =
                [mount, rig.camera_state().err(), rig.wheel_state().err(), rig.focuser_state().err()];
            let is_silent =
                silences.iter().any(|silence| matches!(silence, Some(Refusal::NotAnswering { .. })));
            let is_unjudged = conditions.awaits_weather_verdict() && self.run(|run| run.has_lights);
            (is_silent && waited < SILENCE_PATIENCE) || (is_unjudged && waited < station_patience)
        };
        while is_worth_waiting() {
            self.rig.spend_time_on(TimeUse::SilentGear);
            self.wait(SILENCE_POLL).await?;
        }
        Ok(())
    }

    async fn wait_for_target(&mut self, index: usize, until: Timestamp) -> Flow {
        let name = self.sequence.targets.get(index).map(|target| shown(&target.name)).unwrap_or_default();
        self.tell(format!("The run waits for {name} until {}.", self.tonight.clock(until)));
        self.rig.mark(MilestoneKind::Wait, Some(index), || {
            format!("Wait for {name} until {}.", self.tonight.clock(until))
        });
        let is_set_aside = self.not_before.get(&index).is_some_and(|&time| time > self.rig.clock.now().utc);
        self.rig.spend_time_on(if is_set_aside { TimeUse::FailedCentering } else { TimeUse::Waiting });
        self.rest().await?;
        self.sleep_until(until).await
    }

    /// For a wait among the commands before the frames.
    async fn wait_until(&self, instant: Timestamp) -> Flow {
        self.rig.mark(MilestoneKind::Wait, None, || format!("Wait until {}.", self.tonight.clock(instant)));
        self.rig.spend_time_on(TimeUse::Waiting);
        self.sleep_until(instant).await?;
        self.rig.spend_time_on(TimeUse::Commands);
        Ok(())
    }

    async fn sleep_until(&self, instant: Timestamp) -> Flow {
        loop {
            let left =
                Duration::try_from(instant.duration_since(self.rig.clock.now().utc)).unwrap_or_default();
            if left.is_zero() {
                return Ok(());
            }
            self.wait(left.min(LONGEST_NAP)).await?;
        }
    }

    async fn wait(&self, time: Duration) -> Flow {
        self.unless_paused(self.rig.clock.sleep(time)).await
    }

    /// For work that a pause need not wait for.
    async fn unless_paused<T>(&self, work: impl Future<Output = T>) -> Flow<T> {
        let mut work = std::pin::pin!(work);
        loop {
            let asked = self.rig.sequencer.pause_asked.notified();
            self.heed()?;
            tokio::select! {
                biased;
                () = asked => {}
                result = self.unless_halted(&mut work) => return result,
            }
        }
    }

    async fn unless_halted<T>(&self, work: impl Future<Output = T>) -> Flow<T> {
        self.operation.leash.until_halted(work).await.map_err(Break::Halted)
    }

    fn heed(&self) -> Flow {
        self.operation.leash.halted_because().map_or(Ok(()), |because| Err(Break::Halted(because)))?;
        let now = self.rig.clock.now();
        let step = now.utc.duration_since(self.began.utc).as_secs_f64()
            - (now.elapsed - self.began.elapsed).as_secs_f64();
        if step.abs() > LARGEST_CLOCK_STEP.as_secs_f64() && !self.run(|run| run.checkpoint.closing) {
            self.run(|run| run.dawn = None);
            return Err(trouble("the computer's clock has jumped, so the night has to be planned again"));
        }
        self.run(|run| run.pause.clone()).map_or(Ok(()), |pause| Err(Break::Paused(pause)))
    }

    async fn step(&self, action: Action) -> Result<(), Setback> {
        self.report(action.under_way());
        match action {
            // Whoever takes these knows better what they are for.
            Action::Slew { .. } | Action::Dither(_) => {}
            Action::Autofocus | Action::MoveFocuser { .. } => self.rig.spend_time_on(TimeUse::Focusing),
            Action::SetFilter { .. } => self.rig.spend_time_on(TimeUse::FilterChanges),
            _ => {
                self.rig.spend_time_on(TimeUse::Commands);
                self.rig.mark(MilestoneKind::Command, None, || format!("{}.", capitalized(&action.wish())));
            }
        }
        if self.run(|run| run.checkpoint.bound_by_rules && !run.checkpoint.closing) {
            self.rig
                .check_rules(&action)
                .map_err(|refusal| Setback::Refused { wish: action.wish(), refusal })?;
        }
        self.rig.step(&self.operation.leash, &Actor::Run, action).await
    }

    /// A leg's run is there for as long as the leg is.
    fn run<T: Default>(&self, work: impl FnOnce(&mut Run) -> T) -> T {
        self.rig.sequencer.with_run(work).unwrap_or_default()
    }

    /// Changes the checkpoint, and stores it.
    fn keep(&self, change: impl FnOnce(&mut Run)) {
        self.run(|run| {
            change(run);
            self.rig.recorder.record([run.to_keep()]);
        });
    }

    fn report(&self, message: String) {
        self.operation.report(message.clone());
        self.run(|run| {
            if run.state == RunState::Running {
                run.message = message;
            }
        });
        self.rig.recorder.signal_change();
    }

    /// Reports, and journals too.
    fn tell(&self, text: String) {
        self.rig.recorder.write(self.rig.recorder.entry(Kind::Run, text.clone()));
        self.report(text);
    }

    fn alert(&self, text: String) {
        self.rig.mark(MilestoneKind::Alert, None, || text.clone());
        self.rig.recorder.write(self.rig.recorder.entry(Kind::Alert, text));
    }
}
