//! The built-in operator. It says what is likely wrong, and takes up what Guardian leaves alone, with a
//! routine of the owner's or else a playbook. It needs no network and no language model.

mod diagnosis;

use std::sync::Arc;

use trust::Level;

pub(crate) use diagnosis::Cause;

use crate::guardian::{Errand, IncidentKind, Policy, RESCUED, Readings};
use crate::journal::Actor;
use crate::sequencer::Pauser;
use crate::{Incident, Kind, Rig};

impl Rig {
    /// At any level of its dial, since it moves nothing.
    pub(crate) fn diagnose(&self, kind: IncidentKind, seen: &Readings) {
        let Some((cause, text)) = diagnosis::diagnose(kind, seen) else { return };
        self.recorder.write(self.recorder.entry(Kind::Guardian, text.clone()).by(&Actor::Operator));
        if let Some(incident) = self.guardian.state.lock().incidents.get_mut(kind) {
            (incident.cause, incident.diagnosis) = (Some(cause), Some(text));
        }
    }

    pub(crate) fn operate(self: &Arc<Self>, seen: &Readings, policy: &Policy) {
        if policy.operator == Level::Watch {
            return;
        }
        let is_guarded = self.is_night_mode_on(policy, seen);
        let is_guardians = |kind: IncidentKind| match kind {
            IncidentKind::UnsafeWeather | IncidentKind::Sunrise => policy.protection,
            _ => is_guarded && RESCUED.contains(&kind),
        };
        self.drop_what_is_moot(seen);
        if self.is_operator_free() {
            let open: Vec<_> = self
                .guardian
                .state
                .lock()
                .incidents
                .all()
                .filter(|incident| !incident.is_taken_up && !incident.clearing)
                .cloned()
                .collect();
            if let Some(taken) =
                open.iter().find(|incident| !is_guardians(incident.kind) && self.take_up(incident, seen))
            {
                self.guardian
                    .state
                    .lock()
                    .incidents
                    .get_mut(taken.kind)
                    .into_iter()
                    .for_each(|incident| incident.is_taken_up = true);
            }
        }
        let is_its_pause = seen.run.as_ref().is_some_and(|run| {
            !run.is_going && run.pause.as_ref().is_some_and(|pause| pause.by == Pauser::Operator)
        });
        let resumes: Option<&[Pauser]> = match (is_guarded, is_its_pause) {
            (false, _) => Some(&[Pauser::Operator, Pauser::Run, Pauser::Guardian]),
            (true, true) => Some(&[Pauser::Operator]),
            (true, false) => None,
        };
        self.rescue(Actor::Operator, seen, resumes);
    }

    /// It does one thing at a time, and nothing while the owner is at the rig or Guardian is protecting it.
    pub(crate) fn is_operator_free(&self) -> bool {
        let state = self.guardian.state.lock();
        let is_busy = state.protection.is_under_way()
            || state.errands.iter().any(|errand| errand.actor == Actor::Operator && !errand.is_over());
        drop(state);
        !is_busy && self.guardian.manual_hold_left(self.clock.now().elapsed).is_none()
    }

    /// Withdraws a first question whose reason has passed. A routine must not earn from what mended itself.
    fn drop_what_is_moot(&self, seen: &Readings) {
        let moot = {
            let state = self.guardian.state.lock();
            let is_moot = |errand: &&Arc<Errand>| {
                let Some(&(kind, playbook)) =
                    errand.occasion.get().filter(|_| errand.is_asking() && !errand.has_acted())
                else {
                    return false;
                };
                let incident = state.incidents.first_of(&[kind]);
                incident.is_none_or(|incident| {
                    playbook.is_some() && diagnosis::playbook_for(incident, seen) != playbook
                })
            };
            state.errands.iter().find(is_moot).cloned()
        };
        if let Some(moot) = moot {
            self.call_off(
                &self.ledger.lock(),
                |errand| std::ptr::eq(errand, &*moot),
                "it is no longer needed",
            );
        }
    }

    fn take_up(self: &Arc<Self>, incident: &Incident, seen: &Readings) -> bool {
        if self.start_routine_for(incident, seen) {
            return true;
        }
        let Some(playbook) = diagnosis::playbook_for(incident, seen) else { return false };
        let because = incident.cause.map_or(incident.message.clone(), |cause| {
            format!("{}, most likely from {}", incident.message, cause.label())
        });
        let Some(errand) = self.errand_for(Actor::Operator) else { return false };
        let _ = errand.occasion.set((incident.kind, Some(playbook)));
        errand.spawn(self, async move |rig, errand| rig.try_playbook(&errand, playbook, &because).await);
        true
    }
}
