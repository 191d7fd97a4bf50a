//! Starting, pausing and ending a run.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::{Checkpoint, Pause, Pauser, Run, RunState, shown};
use crate::desk::Ledger;
use crate::journal::Actor;
use crate::keeper::Interruption;
use crate::operations::{Operation, RunCommand};
use crate::{Change, Kind, Rig};

/// In real time, as it is a caller who waits.
const WIND_DOWN_PATIENCE: Duration = Duration::from_secs(3);

impl Rig {
    /// Called as the operation is launched, so that a status read straight afterwards shows it.
    pub(crate) fn open_leg(&self, operation: &Operation, command: &RunCommand) {
        // A pause, a stop or a halt came while its receipt was being written.
        if operation.is_halted() {
            return;
        }
        let mut slot = self.sequencer.run.lock();
        match (command, slot.as_mut()) {
            (RunCommand::Start { id, sequence }, _) => {
                let counts =
                    self.sequencer.library.lock().get(id).map(|saved| saved.carried()).unwrap_or_default();
                let started = self.clock.now().utc;
                let checkpoint = Checkpoint {
                    // A simulated clock can show the same time twice.
                    run_id: crate::random_hex::<8>().unwrap_or_else(|_| started.to_string()),
                    sequence_id: id.clone(),
                    started,
                    frames_total: counts.left_in_all(sequence),
                    counts,
                    begun: BTreeSet::new(),
                    frames_done: 0,
                    poor_frames: 0,
                    closing: false,
                    failure: None,
                    bound_by_rules: operation.actor != Actor::Owner,
                    closed_cover: false,
                    landing: None,
                };
                let run = slot.insert(Run::new(sequence.clone(), checkpoint, RunState::Running));
                run.message = "The run is starting.".into();
                self.recorder.record([Change::RunSequence(sequence.clone()), run.to_keep()]);
            }
            (RunCommand::Resume { .. }, Some(run)) if !run.state.is_over() => {
                (run.state, run.pause, run.message) =
                    (RunState::Running, None, "The run is resuming.".into());
                run.signs.note_resume();
                if matches!(operation.actor, Actor::Agent { .. } | Actor::Operator) {
                    run.checkpoint.bound_by_rules = true;
                    self.recorder.record([run.to_keep()]);
                }
            }
            _ => {}
        }
    }

    /// Gives the sentence that says how it ended.
    pub(crate) async fn command_run(
        self: &Arc<Self>,
        operation: &Operation,
        command: &RunCommand,
    ) -> Result<String, Interruption> {
        let who = operation.actor.in_a_sentence();
        match command {
            RunCommand::Start { .. } | RunCommand::Resume { .. } => return self.run_leg(operation).await,
            RunCommand::QueueAutofocus => {
                self.sequencer.with_run(|run| run.focus.queued = true);
                return Ok(operation.action.finished());
            }
            RunCommand::Pause => {
                let because = format!("{who} paused it");
                let ledger = self.ledger.lock();
                ledger.running().filter(|each| each.is_leg_to_come()).for_each(|leg| leg.halt(&because));
                self.ask_for_pause(Pause::asked(because));
            }
            RunCommand::Stop => self.stop_run(who),
        }
        let leg = self.leg().filter(|_| *command == RunCommand::Pause);
        if let Some(leg) = leg {
            leg.wait(Duration::MAX).await;
        }
        Ok(self
            .sequencer
            .with_run(|run| run.message.clone())
            .unwrap_or_else(|| "The run did not begin.".into()))
    }

    /// The run pauses when the frame or step in progress has ended.
    pub(crate) fn ask_for_pause(&self, pause: Pause) {
        self.sequencer.with_run(|run| match run.state {
            RunState::Running if run.pause.is_none() || !pause.is_by_the_rig() => run.pause = Some(pause),
            RunState::Paused if !pause.is_by_the_rig() => self.note_pause(run, pause),
            _ => {}
        });
        self.sequencer.pause_asked.notify_waiters();
        self.recorder.signal_change();
    }

    /// Pauses the run at once. The frame in progress is lost, and a move of the run's is halted.
    pub(crate) fn interrupt_run(&self, ledger: &Ledger, pause: Pause) {
        self.halt_leg(ledger, &pause.because);
        self.keeper.halt_moves_of(&Actor::Run, &pause.because);
        self.sequencer.with_run(|run| {
            if run.state == RunState::Running || (run.state == RunState::Paused && !pause.is_by_the_rig()) {
                self.note_pause(run, pause);
            }
        });
    }

    pub(crate) fn take_over_pause(&self, operation: &Operation) {
        let because = format!("{} began to {}", operation.actor.in_a_sentence(), operation.action.wish());
        let is_affected = self.sequencer.with_run(|run| {
            let is_the_rigs = run.pause.as_ref().is_none_or(Pause::is_by_the_rig);
            is_the_rigs && run.has_lights && !run.checkpoint.closing
        });
        if is_affected == Some(true) {
            self.ask_for_pause(Pause::asked(because));
        }
    }

    /// Waits out a leg that has been cut short and is bringing its gear to rest.
    pub(crate) async fn leg_wound_down(&self) {
        let cut_short: Vec<_> = {
            let ledger = self.ledger.lock();
            ledger
                .running()
                .filter(|each| (each.is_part_of_run() || each.actor.takes_steps()) && each.is_halted())
                .cloned()
                .collect()
        };
        for operation in cut_short {
            operation.wait(WIND_DOWN_PATIENCE).await;
        }
    }

    pub(super) fn note_pause(&self, run: &mut Run, pause: Pause) {
        // Whoever asked for a pause expects it to last, whatever else went wrong meanwhile.
        let asked = run.pause.take().filter(|earlier| !earlier.is_by_the_rig() && pause.is_by_the_rig());
        let kind = if pause.by == Pauser::Run { Kind::Alert } else { Kind::Run };
        let text = format!("is paused, with {} saved: {}", run.frames_in_words(), pause.because);
        (run.pause, run.paused_at) = (Some(asked.unwrap_or(pause)), self.clock.now().elapsed);
        self.note_state(run, RunState::Paused, kind, &text);
    }

    /// `text` completes "The run of … ".
    pub(super) fn note_state(&self, run: &mut Run, state: RunState, kind: Kind, text: &str) {
        (run.state, run.exposing) = (state, None);
        run.focus.queued &= !state.is_over();
        run.message = format!("The run of {} {text}.", shown(&run.sequence.name));
        self.recorder.record([Change::Entry(self.recorder.entry(kind, run.message.clone())), run.to_keep()]);
    }

    fn stop_run(self: &Arc<Self>, who: &str) {
        let because = format!("{who} stopped the run");
        let ledger = self.ledger.lock();
        self.halt_leg(&ledger, &because);
        self.sequencer.with_run(|run| {
            let how = match run.state {
                RunState::Checkpoint => "discarded at its checkpoint",
                RunState::Running | RunState::Paused => "stopped",
                _ => return,
            };
            self.keeper.halt_moves_of(&Actor::Run, &because);
            // A checkpoint has no hold on the mount, and a run of darks never had.
            if run.state != RunState::Checkpoint && run.has_lights {
                self.keeper.stop_tracking(&because);
                self.stop_guiding_soon("the end of the run");
            }
            let text = format!(
                "was {how} by {who}, with {} saved. Its after-commands were not run",
                run.frames_in_words()
            );
            self.note_state(run, RunState::Stopped, Kind::Run, &text);
        });
    }

    fn halt_leg(&self, ledger: &Ledger, because: &str) {
        ledger.running().filter(|each| each.is_part_of_run()).for_each(|operation| operation.halt(because));
    }

    fn leg(&self) -> Option<Arc<Operation>> {
        self.ledger.lock().running().find(|each| each.action.is_leg()).cloned()
    }
}
