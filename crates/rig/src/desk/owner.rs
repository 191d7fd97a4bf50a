//! The owner's own taps. They pass no dial, and the same checks as an agent's calls.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use strum::{EnumString, IntoStaticStr, VariantArray};
use trust::{Arguments, Equipment, PlainText, Refusal, Tool};

use super::calls::wait_for_receipt;
use super::{Reply, Status};
use crate::guardian::{Errand, Part};
use crate::journal::{Actor, Receipt};
use crate::operations::{Action, RunCommand};
use crate::sequencer::Pause;
use crate::{Change, Kind, Rig};

/// In real time, as it is a caller who waits.
const ENDING_PATIENCE: Duration = Duration::from_secs(5);

/// An Operate or Motion tool, or something that only the owner can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OwnerAction(Tap);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tap {
    Tool(Tool),
    Own(OwnersOwn),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
enum OwnersOwn {
    Halt,
    ReleaseHalt,
    ConfirmPosition,
    SetMountClock,
    OpenCover,
    CloseCover,
    OpenRoof,
    CloseRoof,
    TakeFrame,
    MoveFocuser,
    StartTracking,
    StopTracking,
    CoolCamera,
    WarmCamera,
    SetFlatPanel,
    SetSwitch,
    StartPolarAlignment,
    StopPolarAlignment,
    Restart,
}

impl OwnerAction {
    pub fn named(name: &str) -> Option<Self> {
        let tool = Tool::from_str(name).ok().filter(|tool| tool.is_action());
        tool.map(Tap::Tool).or_else(|| OwnersOwn::from_str(name).ok().map(Tap::Own)).map(Self)
    }

    pub fn names() -> Vec<&'static str> {
        let tools = Tool::ALL.iter().copied().filter(|tool| tool.is_action()).map(Tool::name);
        tools.chain(OwnersOwn::VARIANTS.iter().map(Into::into)).collect()
    }

    /// Halt is never refused, not even for a bad argument.
    pub fn is_halt(self) -> bool {
        self.0 == Tap::Own(OwnersOwn::Halt)
    }
}

impl Rig {
    pub async fn act(self: &Arc<Self>, action: OwnerAction, arguments: Arguments) -> Reply {
        let reason = arguments.reason().unwrap_or_default();
        let (action, verb) = match action.0 {
            Tap::Own(OwnersOwn::Halt) => return self.halt(reason.as_ref()),
            Tap::Own(OwnersOwn::ReleaseHalt) => return self.release_halt(reason.as_ref()).await,
            Tap::Own(OwnersOwn::ConfirmPosition) => return self.confirm_position(reason.as_ref()).await,
            Tap::Own(OwnersOwn::SetMountClock) => {
                return self.to_the_end(async move |rig| rig.set_mount_clock(reason.as_ref()).await).await;
            }
            Tap::Own(OwnersOwn::Restart) => {
                return self.restart_for_owner(&arguments);
            }
            Tap::Own(OwnersOwn::OpenCover) => (Ok(Action::Cover { open: true }), "open the cover"),
            Tap::Own(OwnersOwn::CloseCover) => (Ok(Action::Cover { open: false }), "close the cover"),
            Tap::Own(OwnersOwn::OpenRoof) => (Ok(Action::Roof { open: true }), "open the roof"),
            Tap::Own(OwnersOwn::CloseRoof) => (Ok(Action::Roof { open: false }), "close the roof"),
            Tap::Own(OwnersOwn::TakeFrame) => (self.resolve_frame(&arguments), "take a frame"),
            Tap::Own(OwnersOwn::MoveFocuser) => (self.resolve_focuser_move(&arguments), "move the focuser"),
            Tap::Own(OwnersOwn::StartTracking) => (Ok(Action::Track), "start tracking"),
            Tap::Own(OwnersOwn::StopTracking) => return self.stop_tracking(reason.as_ref()),
            Tap::Own(OwnersOwn::CoolCamera) => (self.resolve_cooling(&arguments), "cool the camera"),
            Tap::Own(OwnersOwn::WarmCamera) => (self.cooler(None), "warm the camera"),
            Tap::Own(OwnersOwn::SetFlatPanel) => (self.resolve_panel(&arguments), "set the flat panel"),
            Tap::Own(OwnersOwn::SetSwitch) => (self.resolve_outlet(&arguments), "set the switch"),
            Tap::Own(OwnersOwn::StartPolarAlignment) => {
                (self.resolve_alignment(&arguments), "measure the polar alignment")
            }
            Tap::Own(OwnersOwn::StopPolarAlignment) => {
                return match self.finish_alignment() {
                    Some(alignment) => {
                        self.record_for_owner("The owner ended polar alignment.", reason.as_ref(), None);
                        Reply::new(Status::Done, alignment.wait(ENDING_PATIENCE).await.message)
                    }
                    None => Reply::new(Status::Done, "No polar alignment is in progress."),
                };
            }
            Tap::Tool(tool) => (self.resolve(tool, &arguments), tool.declaration().verb),
        };
        match action {
            Ok(action) => {
                self.to_the_end(async move |rig| rig.start_for_owner(&action, reason.as_ref()).await).await
            }
            Err(refusal) => self.refuse_owner(None, verb, &refusal, reason.as_ref()),
        }
    }

    /// Waits for nothing: not the mount, the disk or another call.
    fn halt(self: &Arc<Self>, reason: Option<&PlainText>) -> Reply {
        let because = "the owner pressed Halt";
        self.keeper.halt(because);
        let mut ledger = self.ledger.lock();
        (ledger.halted, ledger.halts) = (true, ledger.halts + 1);
        for operation in ledger.running() {
            operation.halt(because);
            if operation.action.is_stopped_by_halt() {
                operation.emergency.halt(because);
            }
        }
        // An agent may have been admitted between the first halt and the latch.
        if ledger.running().any(|operation| operation.action.movement().is_some()) {
            self.keeper.halt(because);
        }
        self.record_for_owner("The owner pressed Halt.", reason, Some(Change::Halted(true)));
        self.interrupt_run(&ledger, Pause::asked(because));
        self.call_off_for_owner(&ledger);
        self.call_off(&ledger, |_| true, because);
        let mut guardian = self.guardian.state.lock();
        let sequel = match guardian.protection.hold_back(|part| ledger.is_running(&part.action(false))) {
            [] => "Agents must ask before any motion until you release Halt.",
            [Part::Roof] => {
                "Guardian will not close the roof, and agents must ask before any motion, until you release Halt."
            }
            _ => "Guardian will not park, and agents must ask before any motion, until you release Halt.",
        };
        guardian.protection.halt(because);
        guardian.manual_at = Some(self.clock.now().elapsed);
        drop(guardian);
        self.stop_guiding_soon("the halt");
        match self.keeper.conditions().mount(&self.settings) {
            // Still not a refusal: the latch is set, and the stop is owed.
            Err(silence @ Refusal::NotAnswering { .. }) => Reply {
                code: Some(silence.code()),
                ..Reply::new(
                    Status::Done,
                    format!("The stop may not have reached the mount: {silence}. {sequel}"),
                )
            },
            _ => Reply::new(Status::Done, format!("The mount is being stopped. {sequel}")),
        }
    }

    async fn release_halt(&self, reason: Option<&PlainText>) -> Reply {
        let receipt = {
            let mut ledger = self.ledger.lock();
            self.guardian.state.lock().protection.release_halt();
            let was_halted = std::mem::take(&mut ledger.halted);
            was_halted.then(|| {
                self.record_for_owner("The owner released Halt.", reason, Some(Change::Halted(false)))
            })
        };
        if let Some(receipt) = receipt {
            let _ = receipt.on_disk().await;
        }
        Reply::new(Status::Done, "Halt is released.")
    }

    async fn confirm_position(&self, reason: Option<&PlainText>) -> Reply {
        self.keeper.settled().await;
        match self.keeper.confirm_position() {
            Ok(was_unknown) => {
                if was_unknown {
                    let text = "The owner confirmed that the mount points where it says.";
                    let _ = self.record_for_owner(text, reason, None).on_disk().await;
                }
                Reply::new(Status::Done, "The mount's position is known.")
            }
            Err(refusal) => self.refuse_owner(None, "confirm the mount's position", &refusal, reason),
        }
    }

    async fn set_mount_clock(&self, reason: Option<&PlainText>) -> Reply {
        self.keeper.settled().await;
        match self.keeper.set_mount_clock().await {
            Ok(()) => {
                self.record_for_owner("The owner gave the mount the rig's time and site.", reason, None);
                Reply::new(Status::Done, "The mount has the rig's time and site.")
            }
            Err(refusal) => self.refuse_owner(None, "set the mount's clock", &refusal, reason),
        }
    }

    /// Unlike Halt it latches nothing, and so it leaves a run and a move alone.
    fn stop_tracking(self: &Arc<Self>, reason: Option<&PlainText>) -> Reply {
        let conditions = self.keeper.conditions();
        let is_free =
            self.check_beside_run(&self.ledger.lock(), &Actor::Owner, &Action::Track).and_then(|()| {
                let is_slewing = conditions.mount(&self.settings)?.state.slewing;
                let holder =
                    conditions.busy.clone().or_else(|| is_slewing.then(|| "the mount is moving".into()));
                holder.map_or(Ok(()), |holder| Err(Refusal::Busy(format!("{holder}, which Halt would stop"))))
            });
        if let Err(refusal) = is_free {
            return self.refuse_owner(None, "stop tracking", &refusal, reason);
        }
        self.note_manual_control();
        self.keeper.stop_tracking("the owner stopped tracking");
        self.stop_guiding_soon("the stop of tracking");
        self.record_for_owner("The owner stopped tracking.", reason, None);
        Reply::new(Status::Started, "Tracking is being stopped.")
    }

    fn restart_for_owner(self: &Arc<Self>, arguments: &Arguments) -> Reply {
        let restartable = |text: &str| text.parse().ok().filter(|device| self.restarts.contains_key(device));
        let device: Equipment =
            match arguments.required("device", "one that has a restart_command", restartable) {
                Ok(device) => device,
                Err(refusal) => return self.refuse_owner(None, "restart that", &refusal, None),
            };
        let Some(errand) = self.errand_for(Actor::Owner) else {
            let refusal = Refusal::Busy("another restart is still under way".into());
            return self.refuse_owner(None, "restart that", &refusal, None);
        };
        self.note_manual_control();
        let text = format!("The owner began to restart the {}.", device.label());
        self.record_for_owner(&text, None, None);
        errand.spawn(self, async move |rig, errand| {
            if let Err(setback) = rig.restart(&errand, device).await {
                rig.recorder
                    .write(rig.recorder.entry(Kind::Alert, format!("The restart failed: {setback}.")));
            }
        });
        Reply::new(Status::Started, format!("The rig is restarting the {}.", device.label()))
    }

    async fn start_for_owner(self: Arc<Self>, action: &Action, reason: Option<&PlainText>) -> Reply {
        let halts = self.ledger.lock().halts;
        // Guardian's look at the sky must not make the camera busy.
        let is_a_look = |errand: &Errand| errand.actor == Actor::Guardian && errand.remedy.is_none();
        if !action.is_adjustment() {
            self.call_off(&self.ledger.lock(), is_a_look, "the owner took over");
        }
        match action {
            Action::Park => {
                self.note_manual_control();
                self.make_way_for_park();
                self.keeper.settled().await;
            }
            Action::Run(_) | Action::Adjust(_) if !action.is_leg() => {}
            _ => self.settled().await,
        }
        let reserved = {
            let mut ledger = self.ledger.lock();
            ledger.check_no_halt_since(halts).and_then(|()| self.reserve(&mut ledger, &Actor::Owner, action))
        };
        match reserved {
            Ok(Some(ticket)) => {
                if action.is_manual_control() {
                    self.note_manual_control();
                } else if matches!(action, Action::Run(RunCommand::Resume { .. })) {
                    // Or a routine would be credited with the owner's rescue.
                    self.call_off_for_owner(&self.ledger.lock());
                }
                // A bad disk does not lock the owner out of their own rig; the receipt is kept for later.
                let receipt =
                    self.record_for_owner(&format!("The owner began to {}.", action.wish()), reason, None);
                wait_for_receipt(action, receipt).await;
                self.linger(&self.launch(ticket)).await
            }
            Ok(None) => Reply::done(action, action.finished()),
            Err(refusal) => self.refuse_owner(Some(action), &action.wish(), &refusal, reason),
        }
    }

    /// So that the owner's park never waits on a camera or a run. A run that is parking is left to it.
    fn make_way_for_park(&self) {
        let because = "the owner is parking the mount";
        let ledger = self.ledger.lock();
        if !ledger.is_running(&Action::Park) {
            self.interrupt_run(&ledger, Pause::asked(because));
        }
        for slew in
            ledger.running().filter(|operation| operation.is_centering() || operation.action.is_alignment())
        {
            slew.halt(because);
            self.keeper.halt(because);
        }
    }

    fn refuse_owner(
        &self,
        action: Option<&Action>,
        wish: &str,
        refusal: &Refusal,
        reason: Option<&PlainText>,
    ) -> Reply {
        let mut reply = Reply::refused(refusal, "The rig", wish);
        self.recorder
            .write(self.refusal_entry(action, refusal, &mut reply).by(&Actor::Owner).because(reason));
        reply
    }

    fn record_for_owner(&self, text: &str, reason: Option<&PlainText>, change: Option<Change>) -> Receipt {
        let entry = self.recorder.entry(Kind::Action, text).by(&Actor::Owner).because(reason);
        self.recorder.record([Change::Entry(entry)].into_iter().chain(change))
    }
}
