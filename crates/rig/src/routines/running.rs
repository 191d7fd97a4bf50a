//! A routine's run, from its trigger to what it earns.

use std::sync::Arc;
use std::time::Duration;

use jiff::SignedDuration;
use trust::{Doer, Equipment, Level, Outcome, Playbook, Refusal, RunResult, spoken};

use super::steps::{Resolved, Values};
use super::{Check, RoutineError, RoutineRun, SavedRoutine, Step, Trigger};
use crate::guardian::{Errand, Readings, Stop, minutes};
use crate::journal::Actor;
use crate::operations::Setback;
use crate::sequencer::plan::Tonight;
use crate::{Change, Entry, Incident, IncidentKind, Kind, Rig, RunState};

const RUNS_KEPT: usize = 50;
const CHECK_PERIOD: Duration = Duration::from_secs(5);
/// In all, in a stretch that has begun. A meridian flip with its autofocus fits well within it.
const LONGEST_GAPS: Duration = Duration::from_secs(30 * 60);
/// A rig that starts, or an operator that comes free, later than this lets the routine's time go by.
const LATEST_START: SignedDuration = SignedDuration::from_mins(30);
const LAST_CHANCE: SignedDuration = SignedDuration::from_mins(2);

impl Rig {
    /// The owner's own start. A disabled routine runs as a draft, which asks at each step and earns nothing.
    pub fn run_routine(self: &Arc<Self>, id: &str) -> Result<(), RoutineError> {
        let saved = self.routines.lock().get_mut(id)?.clone();
        self.start_routine(saved, Trigger::ByHand, None).then_some(()).ok_or(RoutineError::Busy)
    }

    pub(crate) fn start_routine_for(self: &Arc<Self>, incident: &Incident, seen: &Readings) -> bool {
        let trigger = Trigger::Incident(incident.kind);
        let found = self
            .routines
            .lock()
            .saved
            .iter()
            .find(|saved| saved.standing.enabled && saved.routine.trigger == trigger)
            .cloned();
        let device = match (incident.kind, &seen.imaging_silence) {
            (IncidentKind::CameraTrouble, Some(Refusal::NotAnswering { device, .. })) => {
                device.replace(' ', "_").parse().ok()
            }
            (IncidentKind::CameraTrouble, _) => Some(Equipment::Camera),
            (IncidentKind::GuiderSilent | IncidentKind::GuideStarLost | IncidentKind::PoorGuiding, _) => {
                Some(Equipment::Guider)
            }
            (IncidentKind::MountSilent | IncidentKind::PositionUnknown, _) => Some(Equipment::Mount),
            _ => None,
        };
        found.is_some_and(|saved| self.start_routine(saved, trigger, device))
    }

    pub(crate) fn start_timed_routines(self: &Arc<Self>) {
        let is_timed = |saved: &&SavedRoutine| {
            saved.standing.enabled && matches!(saved.routine.trigger, Trigger::Time(_))
        };
        let timed: Vec<_> = self.routines.lock().saved.iter().filter(is_timed).cloned().collect();
        if timed.is_empty() || self.guardian.policy().operator == Level::Watch {
            return;
        }
        let now = self.clock.now().utc;
        // A time in the morning belongs to the night that has just ended.
        let nights = [now, now - SignedDuration::from_hours(12)].map(|utc| Tonight::at(utc, &self.settings));
        for saved in timed {
            let trigger @ Trigger::Time(time) = saved.routine.trigger else { continue };
            let come = nights
                .iter()
                .filter_map(|tonight| Some((tonight.night.date, now.duration_since(tonight.instant(time)?))));
            let mut due = come.filter(|&(night, late)| {
                (SignedDuration::ZERO..LATEST_START).contains(&late) && saved.last_timed != Some(night)
            });
            let Some((night, late)) = due.next() else { continue };
            let is_free = self.is_operator_free();
            if !is_free && late < LATEST_START - LAST_CHANCE {
                continue;
            }
            if let Ok(saved) = self.routines.lock().get_mut(&saved.id) {
                saved.last_timed = Some(night);
                self.recorder.record([saved.to_keep()]);
            }
            let name = saved.routine.name.clone();
            if !(is_free && self.start_routine(saved, trigger, None)) {
                let text = format!(
                    "The routine {name} was not run at {time}, as the operator was busy or standing back for the owner."
                );
                self.recorder.write(self.recorder.entry(Kind::Alert, text).by(&Actor::Operator));
            }
        }
    }

    fn start_routine(
        self: &Arc<Self>,
        saved: SavedRoutine,
        trigger: Trigger,
        device: Option<Equipment>,
    ) -> bool {
        let Some(errand) = self.errand_for(Actor::Operator) else { return false };
        if let Trigger::Incident(kind) = trigger {
            let _ = errand.occasion.set((kind, None));
        }
        let saved = self.with_sequences_reviewed(saved);
        let position = self.target_in_hand().map(|(_, position)| position);
        let values = [
            ("{ra_hours}", position.map(|position| position.ra_hours().into())),
            ("{dec_degrees}", position.map(|position| position.dec_degrees().into())),
            ("{filter}", self.filter_in_place().map(Into::into)),
            ("{device}", device.map(|device| device.name().into())),
        ];
        let values: Values = values.into_iter().filter_map(|(blank, value)| Some((blank, value?))).collect();
        self.routines.lock().running = Some((saved.id.clone(), errand.clone(), "Starting".into()));
        errand.spawn(self, async move |rig, errand| {
            rig.run_and_record(&errand, &saved, trigger, &values).await
        });
        true
    }

    async fn run_and_record(
        self: &Arc<Self>,
        errand: &Errand,
        saved: &SavedRoutine,
        trigger: Trigger,
        values: &Values,
    ) {
        let (name, began_utc) = (&saved.routine.name, self.clock.now().utc);
        let occasion = match trigger {
            Trigger::Incident(kind) => format!("for {}", kind.label()),
            Trigger::Time(time) => format!("at {time}"),
            Trigger::ByHand if saved.standing.enabled => "by hand".into(),
            Trigger::ByHand => "as a draft".into(),
        };
        let text = format!("The built-in operator is running the routine {name}, {occasion}.");
        self.recorder.write(self.recorder.entry(Kind::Guardian, text).by(&Actor::Operator));
        let check = &saved.routine.check;
        let at_first = self.read_check(check).map(|reading| reading.is_true);
        // The last frame from before a camera hung says nothing for it.
        let has_no_frames = check.reading.is_of_frames()
            && self.guardian.state.lock().incidents.has(IncidentKind::CameraTrouble);
        let at_first = if has_no_frames { Some(false) } else { at_first };
        let ending = async {
            self.take_steps(
                errand,
                saved,
                trigger,
                values,
                &format!("the routine {name} is running {occasion}"),
            )
            .await?;
            Ok::<_, Stop>(self.check_holds(errand, check).await?)
        };
        let (result, why) = match ending.await {
            _ if errand.owner_stepped_in() => (RunResult::SteppedIn, "the owner took over".into()),
            Ok(false) => (RunResult::Failed, format!("its check, {check}, was not met")),
            // A routine that is meant for an incident has proved nothing unless it had something to mend.
            Ok(true) => match at_first.filter(|_| matches!(saved.routine.trigger, Trigger::Incident(_))) {
                Some(true) => (RunResult::NotCounted, "its check was true before it began".into()),
                None if matches!(saved.routine.trigger, Trigger::Incident(_)) => {
                    (RunResult::NotCounted, "its check could not be read when it began".into())
                }
                _ => (RunResult::Verified, format!("its check, {check}, was met")),
            },
            Err(Stop::Unapproved(Outcome::Denied { .. })) => {
                (RunResult::SteppedIn, "the owner denied a step".into())
            }
            Err(Stop::Unapproved(_)) => {
                (RunResult::NotCounted, "a step was not approved while it was needed".into())
            }
            Err(Stop::Forbidden(rule)) => (RunResult::NotCounted, Refusal::NeverAllowed(rule).to_string()),
            Err(Stop::Off) => (RunResult::NotCounted, "the operator is at Watch only".into()),
            Err(Stop::Setback(Setback::Halted(because))) => (RunResult::NotCounted, because),
            Err(Stop::Setback(setback)) => (RunResult::Failed, setback.to_string()),
        };
        let began_utc = began_utc.round(jiff::Unit::Second).unwrap_or(began_utc);
        self.record_run(saved, RoutineRun { began_utc, trigger: occasion, result, why, change: None });
    }

    async fn take_steps(
        self: &Arc<Self>,
        errand: &Errand,
        saved: &SavedRoutine,
        trigger: Trigger,
        values: &Values,
        because: &str,
    ) -> Result<(), Stop> {
        // The level is the one that it had when it was triggered, and the dial the one that stands now.
        let doer = || match saved.standing.enabled {
            true => Doer::Routine {
                dial: self.guardian.policy().operator,
                level: saved.standing.level,
                by_hand: trigger == Trigger::ByHand,
            },
            false => Doer::Draft,
        };
        let resolve = |step: &Step| {
            self.resolve_step(step, values)
                .map_err(|refusal| Setback::Refused { wish: step.action.replace('_', " "), refusal })
        };
        let steps: Vec<_> =
            saved.routine.steps.iter().map(|step| Ok((step, resolve(step)?))).collect::<Result<_, Stop>>()?;
        // A run that would be cut short by a rule sends nothing at all.
        for (step, resolved) in &steps {
            self.weigh(doer(), &self.propose_step(step, resolved, because))?;
        }
        for (number, (step, resolved)) in (1..).zip(&steps) {
            self.note_routine(format!("Step {number} of {}: {}", steps.len(), step.action.replace('_', " ")));
            self.clear_step(errand, doer, || self.propose_step(step, resolved, because)).await?;
            let waits_for_frame =
                matches!(resolved, Resolved::Playbook(Playbook::PauseSubs | Playbook::RerunAutofocus));
            let limit = self.step_limit(step, resolved)
                + if waits_for_frame { self.exposure_time() } else { Duration::ZERO };
            let done = async {
                match resolved {
                    Resolved::Playbook(playbook) => {
                        self.play(errand, *playbook, because).await?;
                        // Later steps may need the gear that the run still holds.
                        self.wait_while(errand, || {
                            *playbook == Playbook::PauseSubs && self.sequencer.state() == RunState::Running
                        })
                        .await
                    }
                    Resolved::Action(action) => self.step(&errand.leash, &errand.actor, action.clone()).await,
                    Resolved::Restart(device) => self.restart(errand, *device).await,
                    Resolved::Wait(_) => self.wait_while(errand, || true).await,
                }
            };
            match self.clock.within(limit, done).await {
                Some(result) => result?,
                None if matches!(resolved, Resolved::Wait(_)) => {}
                None => {
                    let cause = format!("step {number} had not finished after {}", spoken(limit));
                    self.call_off(&self.ledger.lock(), |each| std::ptr::eq(each, errand), &cause);
                    return Err(Setback::Failed(cause).into());
                }
            }
        }
        Ok(())
    }

    /// A gap in the readings, as in a dither, neither breaks the stretch nor adds to it.
    async fn check_holds(&self, errand: &Errand, check: &Check) -> Result<bool, Setback> {
        self.note_routine(format!("Checking for {check}"));
        let began = self.clock.now().elapsed;
        let (patience, hold) =
            (minutes(check.within_minutes) + self.exposure_time(), minutes(check.hold_minutes));
        let had_a_run = !self.sequencer.state().is_over();
        // The last step's own frame, such as the check frame of an autofocus, is a reading of its result.
        let mut last = began.saturating_sub(CHECK_PERIOD);
        let mut held = Duration::ZERO;
        loop {
            errand.leash.until_halted(self.clock.sleep(CHECK_PERIOD)).await.map_err(Setback::Halted)?;
            match self.read_check(check).filter(|reading| reading.at > last) {
                Some(reading) => {
                    held = if reading.is_true {
                        held + (reading.at - last).min(reading.speaks_for)
                    } else {
                        Duration::ZERO
                    };
                    last = reading.at;
                }
                None if had_a_run && self.sequencer.state() == RunState::Finished => {
                    return Err(Setback::Halted("the run finished before its check could be read".into()));
                }
                None => {}
            }
            let allowed = if held.is_zero() { patience } else { patience + held + LONGEST_GAPS };
            if held >= hold || self.clock.now().elapsed - began > allowed {
                return Ok(held >= hold);
            }
        }
    }

    /// Of the run's present row. Whatever waits for a frame to end is allowed this on top.
    fn exposure_time(&self) -> Duration {
        let row = self.sequencer.with_run(|run| {
            Some(run.row.filter(|_| !run.state.is_over())?.within(&run.sequence)?.1.duration())
        });
        row.flatten().unwrap_or_default()
    }

    fn note_routine(&self, doing: String) {
        if let Some((.., message)) = &mut self.routines.lock().running {
            *message = doing;
        }
        self.recorder.signal_change();
    }

    fn record_run(&self, as_begun: &SavedRoutine, mut run: RoutineRun) {
        let promotion = self.guardian.policy().promotion;
        let mut routines = self.routines.lock();
        routines.running = None;
        let Ok(saved) = routines.get_mut(&as_begun.id) else { return };
        let name = saved.routine.name.clone();
        let excuse = match (as_begun.standing.enabled, saved.revision == as_begun.revision) {
            (false, _) => Some("it was a draft"),
            (_, false) => Some("the owner changed the routine meanwhile"),
            _ => None,
        };
        match excuse {
            Some(excuse) => (run.result, run.why) = (RunResult::NotCounted, format!("{excuse}; {}", run.why)),
            None => run.change = saved.standing.record(run.result, promotion),
        }
        let (kind, verdict) = match run.result {
            RunResult::Verified => (Kind::Guardian, "is verified"),
            RunResult::Failed => (Kind::Alert, "failed"),
            RunResult::SteppedIn | RunResult::NotCounted => (Kind::Guardian, "earns nothing"),
        };
        let entry = |kind, text| self.recorder.entry(kind, text).by(&Actor::Operator);
        let outcome = entry(kind, format!("The run of the routine {name} {verdict}: {}.", run.why));
        let change = run.change.as_ref().map(|change| Entry {
            notice: true,
            ..entry(Kind::Trust, format!("The routine {name} {change}."))
        });
        saved.record.insert(0, run);
        saved.record.truncate(RUNS_KEPT);
        self.recorder.record([outcome].into_iter().chain(change).map(Change::Entry).chain([saved.to_keep()]));
    }
}
