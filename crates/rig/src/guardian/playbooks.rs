//! What each playbook does.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use trust::{Equipment, Playbook, Refusal, Weighing, spoken};

use super::{Errand, Part, Proposal};
use crate::desk::Fact;
use crate::journal::Actor;
use crate::operations::{Action, RunCommand, Setback};
use crate::sequencer::{Pause, Pauser, shown};
use crate::views::AutofocusState;
use crate::{Kind, Rig, RunState};

/// For the command, and again for the device to answer. PHD2 takes a while to open on a Pi.
const RESTART_LIMIT: Duration = Duration::from_secs(120);
const CLEAR_VIEW_LIFE: Duration = Duration::from_secs(30 * 60);
const POLL_PERIOD: Duration = Duration::from_secs(2);

/// Restarts the program behind a device. Only the configuration file can supply one.
#[async_trait]
pub trait Restart: Send + Sync {
    /// The error is a clause.
    async fn restart(&self) -> Result<(), String>;
}

impl Rig {
    pub(crate) fn propose_playbook(&self, playbook: Playbook, because: &str) -> Proposal {
        let mut facts = vec![Fact { label: "Effect", value: playbook.effect().into() }];
        let target =
            self.target_in_hand().filter(|_| playbook.moves_mount() && playbook != Playbook::SafePark);
        facts.extend(target.map(|(name, _)| Fact { label: "Target", value: name }));
        Proposal {
            name: playbook.name(),
            wish: playbook.wish().into(),
            deeds: self.deeds_of_playbook(playbook),
            weighing: Weighing {
                playbook: Some((playbook, self.guardian.policy().tier(playbook))),
                moves: playbook.moves_mount(),
                restarts: playbook == Playbook::RestartPhd2,
                ..Weighing::default()
            },
            facts,
            because: because.into(),
        }
    }

    pub(crate) async fn play(
        self: &Arc<Self>,
        errand: &Errand,
        playbook: Playbook,
        because: &str,
    ) -> Result<(), Setback> {
        let (leash, actor) = (&errand.leash, &errand.actor);
        let is_going = self.sequencer.state() == RunState::Running;
        match playbook {
            Playbook::PauseSubs => {
                let by = if *actor == Actor::Guardian { Pauser::Guardian } else { Pauser::Operator };
                self.ask_for_pause(Pause { because: because.into(), by, passes: true });
                Ok(())
            }
            Playbook::ResumeSubs if is_going => Ok(()),
            Playbook::ResumeSubs => self.resume_for(errand).await,
            Playbook::RerunAutofocus if is_going => {
                self.step(leash, actor, Action::Run(RunCommand::QueueAutofocus)).await?;
                let is_pending = || {
                    matches!(self.autofocus_status().state, AutofocusState::Queued | AutofocusState::Running)
                };
                self.wait_while(errand, is_pending).await?;
                let status = self.autofocus_status();
                (status.state == AutofocusState::Succeeded)
                    .then_some(())
                    .ok_or(Setback::Failed("autofocus did not succeed".into()))
            }
            Playbook::RerunAutofocus => self.step(leash, actor, Action::Autofocus).await,
            Playbook::RestartPhd2 => self.restart(errand, Equipment::Guider).await,
            Playbook::SafePark => {
                // A run that is closing has a park of its own, and more to do after it.
                let is_parked = || self.is_shut(Part::Mount, &self.keeper.conditions());
                let is_closing = || {
                    self.sequencer.with_run(|run| run.state == RunState::Running && run.checkpoint.closing)
                        == Some(true)
                };
                self.wait_while(errand, || is_closing() && !is_parked()).await?;
                if is_closing() {
                    return Ok(());
                }
                self.interrupt_run(
                    &self.ledger.lock(),
                    Pause::asked(format!("{} is parking the mount", actor.in_a_sentence())),
                );
                self.step(leash, actor, Action::Park).await
            }
            Playbook::ReacquireTarget if is_going => {
                self.sequencer.with_run(|run| (run.wants_recentering, run.signs.is_stale) = (true, true));
                Ok(())
            }
            Playbook::ReacquireTarget => {
                self.own_pause(actor)?;
                for opening in self.reopenings() {
                    self.step(leash, actor, opening).await?;
                }
                self.resume_for(errand).await
            }
        }
    }

    /// What would undo Guardian's protection, and nothing that somebody else closed.
    pub(crate) fn reopenings(&self) -> Vec<Action> {
        let closed = self.guardian.state.lock().protection.closed.clone();
        let stays_shut = |part| {
            self.sequencer
                .with_run(|run| !run.needs_light || (part == Part::Cover && run.checkpoint.closed_cover))
        };
        let is_owed = |part: &Part| closed.contains(part) && stays_shut(*part) != Some(true);
        Part::ALL.into_iter().filter(is_owed).map(|part| part.action(true)).collect()
    }

    pub(crate) async fn resume_for(self: &Arc<Self>, errand: &Errand) -> Result<(), Setback> {
        let resume = self.own_pause(&errand.actor)?;
        errand.leash.until_halted(self.leg_wound_down()).await.map_err(Setback::Halted)?;
        self.step(&errand.leash, &errand.actor, Action::Run(resume)).await
    }

    /// The resume of a run that neither a person nor a restart has paused.
    pub(crate) fn own_pause(&self, actor: &Actor) -> Result<RunCommand, Setback> {
        let resume = self.sequencer.with_run(|run| {
            let is_its_own = run.state == RunState::Paused
                && run.pause.as_ref().is_some_and(|pause| pause.by.gives_way_to(actor));
            is_its_own.then(|| RunCommand::Resume {
                run_id: run.checkpoint.run_id.clone(),
                name: shown(&run.sequence.name),
            })
        });
        let refusal = Refusal::Unavailable("no run is paused, or somebody else paused it".into());
        resume.flatten().ok_or(Setback::Refused { wish: "resume the run".into(), refusal })
    }

    pub(crate) async fn restart(&self, errand: &Errand, device: Equipment) -> Result<(), Setback> {
        let name = device.label();
        let command = self
            .restarts
            .get(&device)
            .ok_or_else(|| Setback::Failed(format!("the {name} has no restart_command")))?;
        let restarted = async {
            let timed_out = || Err(format!("it had not ended after {}", spoken(RESTART_LIMIT)));
            let ran = self.clock.within(RESTART_LIMIT, command.restart()).await.unwrap_or_else(timed_out);
            ran.map_err(|cause| format!("the {name}'s restart command failed, as {cause}"))?;
            let since = self.clock.now().elapsed;
            let answers = async {
                while self.instruments.heard_at(device).flatten().is_none_or(|heard| heard <= since) {
                    self.clock.sleep(POLL_PERIOD).await;
                }
                match self.guider.as_ref().filter(|_| device == Equipment::Guider) {
                    Some(guider) => guider
                        .connect_equipment()
                        .await
                        .map_err(|fault| format!("the guider did not connect its equipment ({fault})")),
                    None => Ok(()),
                }
            };
            let silent =
                || Err(format!("the {name} had not answered {} after its restart", spoken(RESTART_LIMIT)));
            self.clock.within(RESTART_LIMIT, answers).await.unwrap_or_else(silent)
        };
        errand.leash.until_halted(restarted).await.map_err(Setback::Halted)?.map_err(Setback::Failed)?;
        let text = format!("The {name} has been restarted, and answers.");
        self.recorder.write(self.recorder.entry(Kind::Outcome, text).by(&errand.actor));
        Ok(())
    }

    pub(crate) async fn wait_while(&self, errand: &Errand, holds: impl Fn() -> bool) -> Result<(), Setback> {
        while holds() {
            errand.leash.until_halted(self.clock.sleep(POLL_PERIOD)).await.map_err(Setback::Halted)?;
        }
        Ok(())
    }

    /// Sees whether the sky is back, while a run is paused for it. Nothing slews.
    pub(super) async fn look_at_the_sky(self: &Arc<Self>, errand: &Errand) -> Result<(), Setback> {
        let (filter, thresholds) = (self.filter_in_place(), self.guardian.policy().thresholds);
        let is_tracking =
            self.keeper.conditions().mount(&self.settings).is_ok_and(|mount| mount.state.tracking);
        // Another field drifts into a mount that has stopped, and in time the Moon rises.
        let reference = self.sequencer.with_run(|run| {
            let still_holds = is_tracking && self.clock.now().elapsed < run.paused_at + CLEAR_VIEW_LIFE;
            run.clear_view.clone().filter(|view| still_holds && view.filter == filter)
        });
        let reference = reference.flatten();
        let seconds = reference
            .as_ref()
            .map_or(self.settings.centering.exposure_seconds * crate::imaging::LONGER_EXPOSURE, |view| {
                view.seconds
            });
        self.step(&errand.leash, &Actor::Guardian, Action::TakeFrame { seconds }).await?;
        let stars = self.last_view().map_or(0, |view| view.star_count);
        let is_cloudy = self
            .sequencer
            .with_run(|run| run.signs.note_look(stars, reference.map(|view| view.star_count), &thresholds));
        let has_its_star =
            self.guider_state().is_ok_and(|guider| guider.mode == devices::GuiderMode::Guiding);
        // A star that was lost for long has drifted out of the guider's reach, and has to be found afresh.
        if let Some(guider) =
            self.guider.as_ref().filter(|_| is_cloudy == Some(false) && is_tracking && !has_its_star)
        {
            let settle = self.settings.run.settle();
            self.guider_was_started.store(true, Ordering::Relaxed);
            let search = self.clock.within(2 * settle.timeout, guider.guide(settle));
            let _ = errand.leash.until_halted(search).await;
        }
        Ok(())
    }
}
