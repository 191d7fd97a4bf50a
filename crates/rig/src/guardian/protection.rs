//! When the telescope is put away: for unsafe weather, and at sunrise. It asks nobody, and no agent can
//! stop it.

use std::sync::Arc;
use std::time::Duration;

use super::shelter::Part;
use super::{Errand, IncidentKind, Policy, State};
use crate::checks::Conditions;
use crate::journal::Actor;
use crate::{Change, Rig};

/// Of each part's move, once it has been sent and seen to fail.
const MOST_TRIES: usize = 3;

#[derive(Default)]
pub(crate) struct Protection {
    pub(super) spell: Option<Spell>,
    errand: Option<Arc<Errand>>,
    /// Whoever halted a park or a roof may have seen it about to hit something, so it waits for Halt's release.
    pub(super) halted: Vec<Part>,
    /// What Guardian shut, and so may open again.
    pub closed: Vec<Part>,
}

/// One stretch of bad weather, or one sunrise.
pub(super) struct Spell {
    cause: IncidentKind,
    has_begun: bool,
    is_clearing: bool,
    /// It paused a run or moved the mount, as against finding the rig put away.
    pub took_the_rig: bool,
    /// Each part, as often as its move has failed.
    pub failures: Vec<Part>,
    pub not_before: Duration,
    /// What the owner was last told could not be done.
    pub complaint: Option<String>,
}

impl Protection {
    pub fn holds_for(&self) -> Option<IncidentKind> {
        self.spell.as_ref().filter(|spell| spell.took_the_rig || self.is_under_way()).map(|spell| spell.cause)
    }

    pub fn is_under_way(&self) -> bool {
        self.errand.as_ref().is_some_and(|errand| !errand.is_over())
    }

    pub fn halt(&self, because: &str) {
        self.errand.iter().for_each(|errand| errand.leash.halt(because));
    }

    /// Gives the parts that now wait for Halt's release: those that it was moving, or had failed to move
    /// and was to try again.
    pub fn hold_back(&mut self, is_moving: impl Fn(Part) -> bool) -> &[Part] {
        for part in [Part::Mount, Part::Roof] {
            let was_at_work = (is_moving(part) && self.is_under_way()) || self.failures_of(part) > 0;
            if was_at_work && !self.halted.contains(&part) {
                self.halted.push(part);
            }
        }
        &self.halted
    }

    pub fn release_halt(&mut self) {
        self.halted.clear();
    }

    pub(super) fn may_try(&self, part: Part) -> bool {
        !(self.has_given_up(part) || self.halted.contains(&part))
    }

    fn has_given_up(&self, part: Part) -> bool {
        self.failures_of(part) >= MOST_TRIES
    }

    fn failures_of(&self, part: Part) -> usize {
        self.spell.iter().flat_map(|spell| &spell.failures).filter(|&&failed| failed == part).count()
    }
}

impl State {
    pub(super) fn begin_protection(&mut self, cause: IncidentKind) {
        let took_the_rig = self.protection.spell.as_ref().is_some_and(|spell| spell.took_the_rig);
        let (has_begun, is_clearing, failures, not_before, complaint) = Default::default();
        self.protection.spell =
            Some(Spell { cause, has_begun, is_clearing, took_the_rig, failures, not_before, complaint });
        self.tries = Default::default();
    }
}

impl Rig {
    pub(super) fn protect(self: &Arc<Self>, conditions: &Conditions, policy: &Policy) {
        let state = &mut *self.guardian.state.lock();
        if state.protection.spell.is_none() || state.protection.is_under_way() {
            return;
        }
        let open = state.incidents.first_of(&[IncidentKind::UnsafeWeather, IncidentKind::Sunrise]);
        let has_work = Part::ALL
            .into_iter()
            .any(|part| state.protection.may_try(part) && self.can_shut(part, conditions));
        let is_spent = Part::ALL.into_iter().all(|part| {
            self.is_shut(part, conditions)
                || state.protection.has_given_up(part)
                || (part == Part::Roof && state.protection.has_given_up(Part::Mount))
        });
        let Some((incident, spell)) = open.zip(state.protection.spell.as_mut()) else {
            state.protection.spell = None;
            return;
        };
        // The owner may have opened up in a lull, so weather that comes back is met as if it were new.
        if std::mem::replace(&mut spell.is_clearing, incident.clearing) && !incident.clearing {
            (spell.has_begun, spell.failures) = Default::default();
        }
        spell.cause = incident.kind;
        let is_first = policy.protection && !std::mem::replace(&mut spell.has_begun, true);
        // In a lull it only finishes what it began, and does not fight an owner who opens up.
        let is_owed = !incident.clearing || spell.complaint.is_some();
        if is_first
            || (policy.protection && has_work && is_owed && conditions.now.elapsed >= spell.not_before)
        {
            let (errand, cause) =
                (state.protection.errand.insert(Errand::new(Actor::Guardian, None)).clone(), incident.kind);
            errand.spawn(self, async move |rig, errand| rig.put_away(&errand, cause, is_first).await);
        } else if !policy.protection || spell.complaint.is_none() || (is_spent && !has_work) {
            // Sunrise is acted on once, so that the owner can work on the rig by day.
            if state.incidents.has(IncidentKind::Sunrise) && state.sunrise_due.take().is_some() {
                self.recorder.record([Change::SunriseDue(None)]);
            }
        }
    }
}
