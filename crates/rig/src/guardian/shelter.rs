//! How the telescope is put away: pause, park, prove the park, and only then close the roof.

use std::sync::Arc;
use std::time::Duration;

use devices::Shutter;
use trust::{Code, Refusal};

use super::{Errand, IncidentKind};
use crate::checks::{self, Clearance, Conditions, Move};
use crate::journal::Actor;
use crate::operations::{Action, Setback};
use crate::sequencer::{Pause, Pauser};
use crate::{Kind, Rig, RunState};

const RETRY: Duration = Duration::from_secs(30);
/// For gear that something else is just letting go of.
const BUSY_PATIENCE: Duration = Duration::from_secs(90);
const BUSY_RETRY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Roof,
    Mount,
    Cover,
}

impl Part {
    /// In the order in which they are opened.
    pub const ALL: [Self; 3] = [Self::Roof, Self::Mount, Self::Cover];

    pub fn action(self, open: bool) -> Action {
        match self {
            Self::Roof => Action::Roof { open },
            Self::Mount if open => Action::Unpark,
            Self::Mount => Action::Park,
            Self::Cover => Action::Cover { open },
        }
    }
}

impl Rig {
    /// A part that is not fitted has nothing to shut. Nor has a mount that was switched off at its park.
    pub(crate) fn is_shut(&self, part: Part, conditions: &Conditions) -> bool {
        let shutter = match (part, conditions.mount(&self.settings)) {
            (Part::Mount, Ok(mount)) => return mount.doubt_about_park().is_none(),
            (Part::Mount, Err(_)) => return conditions.mount.is_none() || self.keeper.was_left_parked(),
            (Part::Cover, _) => &conditions.cover,
            (Part::Roof, _) => &conditions.roof,
        };
        shutter
            .as_ref()
            .is_none_or(|reading| reading.as_ref().is_ok_and(|stamped| stamped.value == Shutter::Closed))
    }

    /// Whether it is still open, and the checks would now let it be shut.
    pub(super) fn can_shut(&self, part: Part, conditions: &Conditions) -> bool {
        !self.is_shut(part, conditions)
            && match part {
                Part::Mount => checks::check(Move::Park, conditions, &self.settings)
                    .is_ok_and(|clearance| clearance != Clearance::DoneAlready),
                Part::Cover => matches!(conditions.cover, Some(Ok(_))),
                Part::Roof => {
                    matches!(conditions.roof, Some(Ok(_)))
                        && checks::check_roof(false, conditions, &self.settings).is_ok()
                }
            }
    }

    pub(super) async fn put_away(self: &Arc<Self>, errand: &Errand, cause: IncidentKind, is_first: bool) {
        let conditions = self.keeper.conditions();
        let open: Vec<_> = Part::ALL.into_iter().filter(|&part| !self.is_shut(part, &conditions)).collect();
        let paused_a_run = is_first && self.clear_the_way(cause);
        let was_told = self.guardian.state.lock().protection.spell.as_mut().is_some_and(|spell| {
            spell.took_the_rig |= paused_a_run || open.contains(&Part::Mount);
            spell.complaint.is_some()
        });
        if paused_a_run || (is_first && !was_told && !open.is_empty()) {
            self.alert_from_guardian(format!(
                "Guardian is putting the telescope away, for {}.",
                cause.label()
            ));
        }
        let shut = async |part| (part, self.shut(errand, part).await);
        let park_then_roof = async {
            match self.settings.roof_clears_telescope {
                true => <[_; 2]>::from(tokio::join!(shut(Part::Mount), shut(Part::Roof))),
                false => [shut(Part::Mount).await, shut(Part::Roof).await],
            }
        };
        // The cover does not wait for the park, and closes even if that fails.
        let ([park, roof], cover) = tokio::join!(park_then_roof, shut(Part::Cover));
        let setbacks: Vec<_> = [park, roof, cover]
            .into_iter()
            .filter_map(|(part, result)| Some((part, result.err()?)))
            .collect();

        let protection = &mut self.guardian.state.lock().protection;
        protection.closed.retain(|part| !open.contains(part));
        protection.closed.extend(open);
        let Some(spell) = &mut protection.spell else { return };
        spell.failures.extend(
            setbacks
                .iter()
                .filter(|(_, setback)| matches!(setback, Setback::Failed(_)))
                .map(|(part, _)| part),
        );
        spell.not_before =
            self.clock.now().elapsed + if setbacks.is_empty() { Duration::ZERO } else { RETRY };
        let mut causes: Vec<_> = setbacks.iter().map(|(_, setback)| setback.to_string()).collect();
        causes.dedup();
        let complaint = (!causes.is_empty()).then(|| causes.join("; "));
        if let Some(complaint) = complaint.as_ref().filter(|_| complaint != spell.complaint) {
            self.alert_from_guardian(format!(
                "Guardian could not put the telescope away: {complaint}. Go to it now."
            ));
        }
        spell.complaint = complaint;
    }

    fn alert_from_guardian(&self, text: String) {
        self.recorder.write(self.recorder.entry(Kind::Alert, text).by(&Actor::Guardian));
    }

    /// Ends whatever would stand in the way of the park. True if that paused a run.
    fn clear_the_way(&self, cause: IncidentKind) -> bool {
        let because = format!("Guardian is protecting the rig from {}", cause.label());
        let ledger = self.ledger.lock();
        self.call_off(&ledger, |errand| errand.actor != Actor::Owner, &because);
        let is_exposed = self.sequencer.with_run(|run| {
            // A run that is closing is doing this very work.
            run.state == RunState::Running && run.needs_light && !run.checkpoint.closing
        });
        let is_exposed = is_exposed == Some(true);
        if is_exposed {
            self.interrupt_run(
                &ledger,
                Pause { because: because.clone(), by: Pauser::Guardian, passes: false },
            );
        }
        let is_in_the_way = |action: &Action| {
            action.movement().is_some_and(|movement| movement != Move::Park) || *action == Action::Autofocus
        };
        for operation in ledger.running().filter(|operation| is_in_the_way(&operation.action)) {
            operation.halt(&because);
            self.keeper.halt_moves_of(&operation.actor, &because);
        }
        is_exposed
    }

    async fn shut(self: &Arc<Self>, errand: &Errand, part: Part) -> Result<(), Setback> {
        let action = part.action(false);
        let mut deadline = self.clock.now().elapsed + BUSY_PATIENCE;
        loop {
            // Somebody else's move that is in the way has a deadline of its own, and is not cut short.
            let is_awaited = |other: &Action| {
                *other == action || (part == Part::Mount && matches!(other, Action::Roof { .. }))
            };
            if self.ledger.lock().running().any(|other| is_awaited(&other.action)) {
                deadline = self.clock.now().elapsed + BUSY_PATIENCE;
            } else if self.is_shut(part, &self.keeper.conditions()) {
                return Ok(());
            } else {
                self.check_may_try(part, &action)?;
                match self.step(&errand.leash, &Actor::Guardian, action.clone()).await {
                    Err(Setback::Refused { refusal, .. })
                        if self.is_passing(&refusal, part) && self.clock.now().elapsed < deadline => {}
                    Err(refused @ Setback::Refused { .. }) if part == Part::Mount => {
                        self.keeper.halt_unless_still("it could not be parked");
                        return Err(refused);
                    }
                    ending => return ending,
                }
            }
            errand.leash.until_halted(self.clock.sleep(BUSY_RETRY)).await.map_err(Setback::Halted)?;
        }
    }

    fn check_may_try(&self, part: Part, action: &Action) -> Result<(), Setback> {
        let protection = &self.guardian.state.lock().protection;
        let cause = match (protection.halted.contains(&part), part) {
            (true, Part::Mount) => "the owner halted its park, and Halt is still on",
            (true, _) => "the owner halted it, and Halt is still on",
            (false, _) => "that has failed three times",
        };
        let refusal =
            || Setback::Refused { wish: action.wish(), refusal: Refusal::Unavailable(cause.into()) };
        protection.may_try(part).then_some(()).ok_or_else(refusal)
    }

    /// A roof waits for a mount that is just coming to rest, but not for one that is out of reach.
    fn is_passing(&self, refusal: &Refusal, part: Part) -> bool {
        let conditions = self.keeper.conditions();
        refusal.code() == Code::Busy
            || (part == Part::Roof && conditions.busy.is_some() && conditions.mount(&self.settings).is_ok())
    }
}
