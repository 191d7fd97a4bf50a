//! Setting a remedy going: Guardian's in Night mode, and the operator's where Guardian leaves it.

use std::sync::Arc;
use std::time::Duration;

use trust::{Doer, Equipment, Outcome, Playbook, PlaybookTier, Refusal};

use super::remedy::{Remedy, remedy};
use super::{Errand, IncidentKind, Policy, Readings, Stop};
use crate::journal::Actor;
use crate::operations::Setback;
use crate::sequencer::Pauser;
use crate::{Kind, Rig, RunState};

const LOOK_PERIOD: Duration = Duration::from_secs(30);
const CONCLUDE_RETRY: Duration = Duration::from_secs(600);

impl Rig {
    pub(super) fn recover(self: &Arc<Self>, seen: &Readings, policy: &Policy) {
        // Guide pulses would drag a mount that has been stopped.
        let has_reached_limit = self
            .guardian
            .state
            .lock()
            .incidents
            .first_of(&[IncidentKind::LimitReached])
            .is_some_and(|incident| incident.opened == seen.now.elapsed);
        if has_reached_limit && self.is_guiding() {
            self.stop_guiding_soon("the mount's rest");
        }
        let is_on = self.is_night_mode_on(policy, seen);
        self.rescue(Actor::Guardian, seen, is_on.then_some(&[Pauser::Guardian, Pauser::Run]));
    }

    /// `resumes` is None if this actor is not to act at all.
    pub(crate) fn rescue(self: &Arc<Self>, actor: Actor, seen: &Readings, resumes: Option<&[Pauser]>) {
        let now = seen.now.elapsed;
        let can_restart = self.restarts.contains_key(&Equipment::Guider);
        let wanted = resumes
            .and_then(|resumes| remedy(seen, &self.guardian.state.lock().incidents, resumes, can_restart))
            // The run's own after-commands are no choice of the operator's.
            .filter(|wanted| actor == Actor::Guardian || *wanted != Remedy::Conclude);
        let playbook =
            if let Some(Remedy::Playbook { playbook, .. }) = wanted { Some(playbook) } else { None };
        let is_moot = |errand: &Errand| {
            errand.actor == actor
                && errand.is_asking()
                && errand.remedy.is_some_and(|asked| Some(asked) != playbook)
        };
        if wanted.is_none() && !self.guardian.state.lock().errands.iter().any(|errand| is_moot(errand)) {
            return;
        }
        let ledger = self.ledger.lock();
        self.call_off(&ledger, is_moot, "it is no longer needed");
        let Some(wanted) = wanted else { return };
        if ledger.halted || self.guardian.manual_hold_left(now).is_some() {
            return;
        }
        let mut state = self.guardian.state.lock();
        let is_busy =
            state.protection.is_under_way() || state.errands.iter().any(|errand| errand.actor == actor);
        if is_busy || playbook.is_some_and(|playbook| !state.tries.allow(playbook, now)) {
            return;
        }
        let errand = Errand::new(actor, playbook);
        state.errands.push(errand.clone());
        errand.spawn(self, async move |rig, errand| match wanted {
            Remedy::Playbook { playbook, because } => rig.try_playbook(&errand, playbook, &because).await,
            Remedy::Look => {
                let _ = rig.look_at_the_sky(&errand).await;
                let _ = errand.leash.until_halted(rig.clock.sleep(LOOK_PERIOD)).await;
            }
            Remedy::Conclude => rig.conclude_run(&errand).await,
        });
    }

    pub(crate) async fn try_playbook(self: &Arc<Self>, errand: &Errand, playbook: Playbook, because: &str) {
        let doer = || {
            if errand.actor == Actor::Guardian {
                Doer::Guardian
            } else {
                Doer::Operator(self.guardian.policy().operator)
            }
        };
        let played = async {
            self.clear_step(errand, doer, || self.propose_playbook(playbook, because)).await?;
            Ok(self.play(errand, playbook, because).await?)
        };
        let result: Result<(), Stop> = played.await;
        let is_spent = {
            let tries = &mut self.guardian.state.lock().tries;
            match result {
                Err(Stop::Unapproved(Outcome::Denied { .. })) => tries.give_up(playbook),
                Err(
                    Stop::Unapproved(Outcome::Withdrawn(_)) | Stop::Setback(Setback::Halted(_)) | Stop::Off,
                ) => return,
                _ => tries.count(playbook, self.clock.now().elapsed),
            }
            tries.is_spent(playbook)
        };
        let cause = match result {
            Err(Stop::Setback(setback)) => setback.to_string(),
            Err(Stop::Forbidden(rule)) => Refusal::NeverAllowed(rule).to_string(),
            _ => return,
        };
        let sequel = if is_spent { " It will not try again." } else { "" };
        let text = format!("{} could not {}: {cause}.{sequel}", errand.actor.subject(), playbook.wish());
        self.recorder.write(self.recorder.entry(Kind::Alert, text).by(&errand.actor));
    }

    async fn conclude_run(self: &Arc<Self>, errand: &Errand) {
        let is_taken_over = self.sequencer.with_run(|run| {
            let pause =
                run.pause.as_mut().filter(|pause| pause.is_by_the_rig() && run.state == RunState::Paused)?;
            (pause.by, run.checkpoint.closing) = (Pauser::Guardian, true);
            Some(())
        });
        if is_taken_over.flatten().is_some() {
            let text = "The night is over, so Guardian lets the paused run do its after-commands.";
            self.recorder.write(self.recorder.entry(Kind::Guardian, text).by(&errand.actor));
            if self.resume_for(errand).await.is_ok() {
                return;
            }
        }
        let _ = errand.leash.until_halted(self.clock.sleep(CONCLUDE_RETRY)).await;
    }

    /// For whoever starts a run and goes to bed.
    pub(crate) fn what_would_wait(&self) -> String {
        let policy = self.guardian.policy();
        let asks = |playbook| self.would_wait(playbook, &policy);
        let can_restart = self.restarts.contains_key(&Equipment::Guider);
        let waits = [
            (
                asks(Playbook::ReacquireTarget),
                "reacquiring the target, which includes reopening after bad weather",
            ),
            (can_restart && asks(Playbook::RestartPhd2), "restarting PHD2"),
        ];
        let waits: Vec<_> = waits.into_iter().filter_map(|(asks, what)| asks.then_some(what)).collect();
        let protection = match (policy.protection, self.keeper.conditions().has_weather_sensor()) {
            (false, _) => "Guardian's protection is off, so nothing parks for weather or sunrise.",
            (true, false) => "Guardian watches the run, but with no weather station it cannot know of rain.",
            (true, true) => "Guardian watches the run.",
        };
        let recovery = match (policy.night_mode, waits.is_empty()) {
            (false, _) => "Night mode is off, so it makes no recovery.".into(),
            (true, true) => "None of its recoveries would wait for the owner.".into(),
            (true, false) => format!("It would wait for the owner before {}.", waits.join(", and before ")),
        };
        format!("{protection} {recovery}")
    }

    fn would_wait(&self, playbook: Playbook, policy: &Policy) -> bool {
        let deeds = self.deeds_of_playbook(playbook);
        let is_shared =
            deeds.iter().flat_map(|deed| &deed.devices).any(|device| self.settings.shared.contains(device));
        policy.tier(playbook) == PlaybookTier::Ask
            || is_shared
            || policy.rules.asking(&deeds).or(policy.rules.forbidding(&deeds)).is_some()
    }
}
