//! What may be done to a run, and beside one.

use std::sync::Arc;

use plans::Sequence;
use trust::Refusal;

use super::plan::{Counts, Needs, Next, Outfit, Schedule, Tonight, problems};
use super::{RunState, shown};
use crate::Rig;
use crate::checks::{self, Clearance};
use crate::desk::Ledger;
use crate::journal::Actor;
use crate::operations::{Action, Adjustment, RunCommand};

impl Rig {
    /// A run owns the mount, the camera, the wheel and the focuser. Its own steps do not come here.
    pub(crate) fn check_beside_run(
        &self,
        ledger: &Ledger,
        actor: &Actor,
        action: &Action,
    ) -> Result<(), Refusal> {
        let is_starting = || ledger.running().any(|other| other.is_leg_to_come());
        let state = if is_starting() { RunState::Running } else { self.sequencer.state() };
        let refusal = || {
            let name = self.sequencer.with_run(|run| shown(&run.sequence.name)).filter(|_| !is_starting());
            let run = name.map_or("a run".into(), |name| format!("the run of {name}"));
            Err(match (state, action) {
                (RunState::Checkpoint, _) => Refusal::CheckpointWaiting(run),
                (RunState::Paused, _) => Refusal::SequenceRunning(format!(
                    "{run} is paused, not over, and keeps the telescope until it is stopped"
                )),
                (_, Action::Park) => {
                    Refusal::SequenceRunning(format!("{run} is going, and has to be paused first"))
                }
                _ => Refusal::SequenceRunning(format!("{run} is going")),
            })
        };
        match (state, action) {
            (RunState::Checkpoint, Action::Run(RunCommand::Start { .. })) => refusal(),
            (RunState::Checkpoint, Action::Run(RunCommand::Stop)) if *actor != Actor::Owner => refusal(),
            (
                RunState::Paused,
                Action::Slew { .. }
                | Action::Align(_)
                | Action::SetFilter { .. }
                | Action::Run(RunCommand::Start { .. }),
            ) => refusal(),
            (
                RunState::Running,
                Action::Run(RunCommand::Pause | RunCommand::Stop | RunCommand::QueueAutofocus),
            ) => Ok(()),
            // The run pauses by itself when it finds its view gone.
            (RunState::Running, Action::Cover { open: false }) => Ok(()),
            // Dew does not wait for a run, and nor does cutting the power.
            (_, Action::Adjust(Adjustment::Outlet { .. } | Adjustment::Panel(_))) => Ok(()),
            (RunState::Running, _) => refusal(),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_run_command(
        &self,
        ledger: &Ledger,
        command: &RunCommand,
    ) -> Result<Clearance, Refusal> {
        let state = self.sequencer.state();
        let done_already = match command {
            RunCommand::Start { id, sequence } => {
                self.check_start(id, sequence)?;
                self.check_gear_is_free(ledger).map(|()| false)?
            }
            RunCommand::Resume { run_id, .. } => {
                self.check_resume(run_id)?;
                self.check_gear_is_free(ledger).map(|()| false)?
            }
            RunCommand::Stop | RunCommand::Pause if ledger.running().any(|other| other.is_leg_to_come()) => {
                false
            }
            RunCommand::Stop if state == RunState::Stopped => true,
            _ if state.is_over() => return Err(Refusal::Unavailable("no sequence is running".into())),
            RunCommand::Stop => false,
            // A pause by a person takes over from one by the rig, which the rig might end by itself.
            RunCommand::Pause => {
                let by_the_rig = self
                    .sequencer
                    .with_run(|run| run.pause.as_ref().is_some_and(|pause| pause.is_by_the_rig()));
                state != RunState::Running && by_the_rig != Some(true)
            }
            RunCommand::QueueAutofocus => {
                self.focuser_state()?;
                let run = self.sequencer.with_run(|run| (run.sequence.has_lights(), run.focus.queued));
                let no_stars = || {
                    Refusal::SequenceRunning("the run takes no lights, so it has no stars to focus on".into())
                };
                run.filter(|&(has_lights, _)| has_lights).ok_or_else(no_stars)?.1
            }
        };
        Ok(if done_already { Clearance::DoneAlready } else { Clearance::Go })
    }

    pub(crate) fn sequence_problems(&self, sequence: &Sequence) -> Vec<Refusal> {
        let outfit = Outfit {
            camera: self.camera_state(),
            wheel: self.wheel_state(),
            has_mount: self.instruments.mount.is_some(),
            has_cover: self.cover.is_some(),
            has_roof: self.roof.is_some(),
        };
        problems(sequence, &outfit, &self.settings)
    }

    fn check_gear_is_free(&self, ledger: &Ledger) -> Result<(), Refusal> {
        let is_saving = self.sequencer.with_run(|run| run.unsaved.is_some()) == Some(true);
        match ledger.running().find(|other| other.action.holds_gear()) {
            Some(other) => Err(Refusal::Busy(format!("the rig is busy with {}", other.action.noun()))),
            None if is_saving => Err(Refusal::Busy("the last frame is still being saved".into())),
            None => Ok(()),
        }
    }

    fn check_start(&self, id: &str, sequence: &Arc<Sequence>) -> Result<(), Refusal> {
        let saved = self.sequencer.library.lock().get(id).cloned();
        let carried =
            saved.filter(|saved| saved.sequence == *sequence).ok_or(Refusal::SequenceChanged)?.carried();
        self.check_can_run(sequence, Needs::of(sequence))?;
        self.check_has_work(sequence, carried)
    }

    fn check_resume(&self, run_id: &str) -> Result<(), Refusal> {
        let run = self.sequencer.with_run(|run| {
            let is_waiting = run.checkpoint.run_id == run_id && !run.state.is_over();
            is_waiting.then(|| (run.sequence.clone(), run.checkpoint.closing, run.checkpoint.closed_cover))
        });
        let (sequence, closing, closed_cover) =
            run.flatten().ok_or_else(|| Refusal::Unavailable("that run is over".into()))?;
        // Putting the telescope away is wanted in any weather, and each such step has its own checks.
        if closing {
            return Ok(());
        }
        let mut needs = Needs::of(&sequence);
        needs.first.opens_cover |= closed_cover && needs.slews;
        self.check_can_run(&sequence, needs)
    }

    pub(crate) fn check_can_run(&self, sequence: &Sequence, needs: Needs) -> Result<(), Refusal> {
        self.sequence_problems(sequence).into_iter().next().map_or(Ok(()), Err)?;
        self.sequencer.archive.as_ref().ok_or(Refusal::NotFitted("folder for frames"))?;
        checks::check_run(needs.slews, needs.first, &self.keeper.conditions(), &self.settings)?;
        let helpers = [self.focuser_state().err(), self.guider_state().err()];
        let mut silent =
            helpers.into_iter().flatten().filter(|silence| matches!(silence, Refusal::NotAnswering { .. }));
        silent.next().filter(|_| needs.slews).map_or(Ok(()), Err)
    }

    fn check_has_work(&self, sequence: &Sequence, carried: Counts) -> Result<(), Refusal> {
        if carried.left_in_all(sequence) == Some(0) {
            return Err(Refusal::Unsuitable("earlier nights have taken all of its frames".into()));
        }
        let now = self.clock.now().utc;
        let tonight = Tonight::at(now, &self.settings);
        let counts = if sequence.repeat_targets { carried.without_lights(sequence) } else { carried };
        match Schedule::new(sequence, &self.settings, &tonight, now, counts).next() {
            Next::Finish => Err(Refusal::NothingTonight { has_darkness: tonight.dark.is_some() }),
            _ => Ok(()),
        }
    }
}
