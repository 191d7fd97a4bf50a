//! Operations belong to the rig: a call starts one and returns, and it runs to its end whoever is
//! still listening.

mod action;
mod adjustment;
mod guiding;
mod leash;
mod procedures;
mod resolve;
mod shutters;
mod steps;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::watch;
use trust::{Refusal, capitalized};
use utoipa::ToSchema;

pub(crate) use action::{Action, Centering, RunCommand};
pub(crate) use adjustment::Adjustment;
pub(crate) use leash::Leash;
pub(crate) use resolve::Destination;
pub(crate) use steps::Setback;

use crate::checks::{self, Clearance};
use crate::desk::Ledger;
use crate::journal::Actor;
use crate::keeper::{Interruption, Lease};
use crate::{Change, Kind, Rig};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Running,
    Done,
    Failed,
    Halted,
}

/// How an action is going.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Progress {
    pub state: Stage,
    pub message: String,
}

pub(crate) struct Operation {
    pub actor: Actor,
    pub action: Action,
    progress: watch::Sender<Progress>,
    pub leash: Leash,
    /// Pulled by the owner's Halt alone, for a roof, which a mere pause must not leave half open.
    pub emergency: Leash,
    /// A slew has arrived and is centering, so the wheel and the focuser have to keep still.
    centering: AtomicBool,
    launched: AtomicBool,
    interruption: OnceLock<Interruption>,
}

impl Operation {
    pub fn progress(&self) -> Progress {
        self.progress.borrow().clone()
    }

    pub fn is_running(&self) -> bool {
        self.progress.borrow().state == Stage::Running
    }

    pub fn is_centering(&self) -> bool {
        self.centering.load(Ordering::Relaxed)
    }

    /// Its receipt is on disk, and it has begun.
    pub fn is_launched(&self) -> bool {
        self.launched.load(Ordering::Relaxed)
    }

    /// A start or a resume that is still waiting for its receipt.
    pub fn is_leg_to_come(&self) -> bool {
        self.action.is_leg() && !self.is_launched() && !self.is_halted()
    }

    pub fn is_part_of_run(&self) -> bool {
        self.actor == Actor::Run || self.action.is_leg()
    }

    /// A run's checkpoint and journal lines speak for the run and its steps.
    fn is_its_own_story(&self) -> bool {
        self.actor != Actor::Run && !matches!(self.action, Action::Run(_)) && !self.goes_unsaid()
    }

    pub fn is_halted(&self) -> bool {
        self.leash.halted_because().is_some()
    }

    /// A run's changes of filter and focus, and Guardian's looks at the sky, would flood the journal.
    fn goes_unsaid(&self) -> bool {
        match self.actor {
            Actor::Run => self.action.moves_optics(),
            Actor::Guardian => matches!(self.action, Action::TakeFrame { .. }),
            _ => false,
        }
    }

    /// A correction was sent and failed, which is a fault of the mount's and not of the sky.
    pub fn end_centering(&self) {
        self.centering.store(false, Ordering::Relaxed);
    }

    /// What cut it short, once it has ended.
    pub fn interruption(&self) -> Option<Interruption> {
        self.interruption.get().cloned()
    }

    /// Waits for the end, for at most `patience` of real time.
    pub async fn wait(&self, patience: Duration) -> Progress {
        let mut progress = self.progress.subscribe();
        let _ =
            tokio::time::timeout(patience, progress.wait_for(|progress| progress.state != Stage::Running))
                .await;
        self.progress()
    }

    /// Ends its camera and focuser work. Its moves of the mount are the keeper's to halt.
    pub fn halt(&self, because: &str) {
        self.leash.halt(because);
    }

    /// Drops `work`, wherever it is waiting, as soon as the operation is halted.
    pub async fn unless_halted<T>(
        &self,
        work: impl Future<Output = Result<T, String>>,
    ) -> Result<T, Interruption> {
        self.leash.until_halted(work).await.map_err(Interruption::Halted)?.map_err(Interruption::Failed)
    }

    pub fn report(&self, message: String) {
        self.progress.send_modify(|progress| progress.message = message);
    }

    fn end(&self, state: Stage, message: String) {
        self.progress.send_replace(Progress { state, message });
    }
}

/// An operation that has passed its checks and holds its gear. Dropping it gives the gear back.
pub(crate) struct Ticket {
    pub operation: Arc<Operation>,
    lease: Option<Lease>,
    cover_first: bool,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if self.operation.is_running() {
            self.operation.end(Stage::Failed, format!("The rig did not {}.", self.operation.action.wish()));
        }
    }
}

impl Rig {
    /// Checks an action and reserves its gear, by the same rules whoever asks. None if there is
    /// nothing left to do.
    pub(crate) fn reserve(
        &self,
        ledger: &mut Ledger,
        actor: &Actor,
        action: &Action,
    ) -> Result<Option<Ticket>, Refusal> {
        let (clearance, lease) = match (self.check_gear(ledger, actor, action)?, action.movement()) {
            (_, Some(movement)) => self.keeper.reserve(movement, actor, action)?,
            (clearance, None) => (clearance, None),
        };
        if clearance == Clearance::DoneAlready {
            return Ok(None);
        }
        let operation = Arc::new(Operation {
            actor: actor.clone(),
            action: action.clone(),
            progress: watch::Sender::new(Progress { state: Stage::Running, message: action.under_way() }),
            leash: Leash::default(),
            emergency: Leash::default(),
            centering: AtomicBool::default(),
            launched: AtomicBool::default(),
            interruption: OnceLock::new(),
        });
        ledger.add_operation(operation.clone());
        Ok(Some(Ticket { operation, lease, cover_first: clearance == Clearance::CoverFirst }))
    }

    /// The checks on everything but the mount, which are the keeper's.
    pub(crate) fn check_gear(
        &self,
        ledger: &Ledger,
        actor: &Actor,
        action: &Action,
    ) -> Result<Clearance, Refusal> {
        let is_protection = *actor == Actor::Guardian
            && matches!(action, Action::Park | Action::Cover { open: false } | Action::Roof { open: false });
        let opens_up = matches!(action, Action::Cover { open: true } | Action::Roof { open: true });
        if matches!(actor, Actor::Agent { .. } | Actor::Operator)
            && (opens_up || action.is_motion())
            && *action != Action::Park
        {
            self.check_no_hold()?;
        }
        if *actor != Actor::Run && !is_protection {
            self.check_beside_run(ledger, actor, action)?;
        }
        if let Action::Run(command) = action {
            return self.check_run_command(ledger, command);
        }
        let clashes = |other: &&Arc<Operation>| {
            action.clashes_with(&other.action) || (action.moves_optics() && other.is_centering())
        };
        if let Some(other) = ledger.running().find(clashes) {
            return Err(Refusal::Busy(format!("the rig is busy with {}", other.action.noun())));
        }
        if action.uses_focuser() {
            self.focuser_state()?;
        }
        match self.camera_state() {
            Err(silence) if action.uses_camera() && matches!(action, Action::Slew { .. }) => {
                return Err(Refusal::Unavailable(format!(
                    "{silence}, so it can only slew with skip_centering"
                )));
            }
            Err(silence) if action.uses_camera() => return Err(silence),
            _ => {}
        }
        let done_already = match *action {
            Action::SetFilter { slot, .. } => self.wheel_state()?.slot == Some(slot),
            Action::Autofocus => checks::check_view(&self.keeper.conditions()).map(|()| false)?,
            Action::Cover { open } => {
                let cover = self.keeper.conditions().cover.ok_or(Refusal::NotFitted("cover"))?;
                let done_already = cover.is_ok_and(|cover| cover.value == shutters::shutter(open));
                if open && !done_already {
                    checks::check_cover_opening(&self.keeper.conditions(), &self.settings)?;
                }
                done_already
            }
            Action::Roof { open } => {
                let roof = self.keeper.conditions().roof.ok_or(Refusal::NotFitted("roof"))?;
                let done_already = roof.is_ok_and(|roof| roof.value == shutters::shutter(open));
                if !done_already {
                    checks::check_roof(open, &self.keeper.conditions(), &self.settings)?;
                }
                done_already
            }
            _ => false,
        };
        Ok(if done_already { Clearance::DoneAlready } else { Clearance::Go })
    }

    fn note_running(&self) {
        let ledger = self.ledger.lock();
        let running = ledger.running().filter(|operation| operation.is_its_own_story());
        self.recorder.record([Change::Running(running.map(|operation| operation.action.noun()).collect())]);
    }

    pub(crate) fn launch(self: &Arc<Self>, mut ticket: Ticket) -> Arc<Operation> {
        let (rig, operation) = (self.clone(), ticket.operation.clone());
        if operation.action.is_leg() {
            // From here on the run opens what it needs.
            self.guardian.state.lock().protection.closed.clear();
        }
        match &operation.action {
            Action::Autofocus => self.open_autofocus_run(operation.clone()),
            Action::Align(_) => self.open_alignment(operation.clone()),
            Action::Run(command) => self.open_leg(&operation, command),
            // Guardian must not open up again what a person, or an agent of theirs, has put away.
            Action::Park | Action::Home | Action::Cover { open: false } | Action::Roof { open: false }
                if !operation.actor.takes_steps() =>
            {
                self.take_over_pause(&operation);
            }
            _ => {}
        }
        operation.launched.store(true, Ordering::Relaxed);
        tokio::spawn(async move {
            let note_running =
                |operation: &Operation| operation.is_its_own_story().then(|| rig.note_running());
            note_running(&ticket.operation);
            let result = rig.carry_out(&ticket).await;
            // The mount is freed first, so that a park never waits on a camera that has hung.
            ticket.lease = None;
            rig.conclude(&ticket.operation, result).await;
            note_running(&ticket.operation);
        });
        operation
    }

    async fn conclude(&self, operation: &Operation, result: Result<String, Interruption>) {
        let Operation { actor, action, .. } = operation;
        if let Err(interruption) = &result {
            let _ = operation.interruption.set(interruption.clone());
        }
        // A run has done both of these in its own way.
        let is_run = matches!(action, Action::Run(_));
        if result.is_err() && !is_run {
            self.bring_to_rest(action).await;
        }
        let worded = |how, cause| {
            if is_run { cause } else { format!("{} {how}: {cause}.", capitalized(&action.noun())) }
        };
        let (stage, text) = match result {
            Ok(text) => (Stage::Done, text),
            Err(Interruption::Halted(cause)) => (Stage::Halted, worded("was halted", cause)),
            Err(Interruption::Failed(cause)) => (Stage::Failed, worded("failed", cause)),
        };
        // Whatever took a step decides whether its failure needs the owner.
        let kind = if stage == Stage::Failed && !actor.takes_steps() { Kind::Alert } else { Kind::Outcome };
        let goes_unsaid = is_run
            || (stage == Stage::Done && (operation.goes_unsaid() || matches!(action, Action::Dither(_))));
        if !goes_unsaid {
            let entry = self.recorder.entry(kind, text.clone());
            self.recorder.write(match actor {
                Actor::Agent { name, .. } => entry.about(name),
                Actor::Guardian | Actor::Operator => entry.by(actor),
                _ => entry,
            });
        }
        operation.end(stage, text);
    }
}
