//! The mount keeper. One task holds the driver; the rest of the rig gets this handle, through which
//! a move can only be checked, reserved, performed under a lease, or halted.

mod lease;
mod moves;
mod patrol;
mod stop;
mod task;
mod tracking;

use std::sync::Arc;
use std::time::Duration;

use devices::{Clock, PierSide};
use serde::{Deserialize, Serialize};
use sky::Local;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use trust::Refusal;

use crate::checks::{Breach, Conditions, Move, Offset, PierBelief, Sighting, Whereabouts};
use crate::gear::{Instruments, read, read_shutter};
use crate::journal::{Actor, Recorder};
use crate::{AgentId, Change, Gear, Settings};
use lease::Holder;
pub(crate) use lease::Lease;

/// In real time, as it is a caller who waits.
const SETTLING_PATIENCE: Duration = Duration::from_secs(10);

/// What the keeper knows about the mount that the mount cannot be trusted to remember.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MountMemory {
    pub position_unknown: bool,
    pub whereabouts: Option<Whereabouts>,
    pub pier: PierBelief,
    /// What centering found, until the mount next moves.
    pub offset: Option<Offset>,
    /// A halt has not reached the mount yet.
    pub stop_owed: bool,
    /// Where a park was seen to take a mount whose driver does not say.
    #[serde(default)]
    pub park_place: Option<Local>,
    /// The rig's last park has not been seen to get there.
    #[serde(default)]
    pub park_unproved: bool,
}

impl MountMemory {
    /// What a slew taught the rig does not outlast the next motion.
    fn forget_last_slew(&mut self) {
        (self.pier, self.offset) = (self.pier.after_other_motion(), None);
    }
}

/// Why a move did not finish, as a clause.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Interruption {
    Halted(String),
    Failed(String),
}

#[derive(Clone)]
pub(crate) struct Keeper(Arc<Shared>);

struct Shared {
    settings: Arc<Settings>,
    instruments: Instruments,
    clock: Clock,
    recorder: Recorder,
    state: watch::Sender<State>,
    jobs: mpsc::UnboundedSender<Job>,
    /// The halt lane: a flag, not a queue, so nothing can be ahead of it.
    halts: Notify,
}

#[derive(Default)]
struct State {
    holder: Option<Holder>,
    leases_granted: u64,
    /// Counted, so that the end of one stop cannot cancel the next.
    stops_asked: u64,
    stops_made: u64,
    /// A stop is waiting for the mount to answer again.
    stop_owed: bool,
    stopping_at_limit: bool,
    /// Until the mount is next told to move.
    stopped_at_limit: Option<Breach>,
    closed: bool,
    introduced_link: Option<u64>,
    memory: MountMemory,
}

impl State {
    /// The mount is being stopped now, and has not yet been seen to be still.
    fn is_stopping(&self) -> bool {
        self.stopping_at_limit || (self.stops_made < self.stops_asked && !self.stop_owed)
    }
}

enum Job {
    Move { lease: u64, movement: Move, reply: oneshot::Sender<Result<(), Interruption>> },
    SetClock { reply: oneshot::Sender<Result<(), String>> },
    LookNow,
}

impl Keeper {
    /// Takes the mount out of `gear`.
    pub fn start(
        gear: &mut Gear,
        memory: MountMemory,
        settings: Arc<Settings>,
        clock: Clock,
        recorder: Recorder,
    ) -> Self {
        let instruments = gear.instruments();
        let (jobs, inbox) = mpsc::unbounded_channel();
        let state = watch::Sender::new(State {
            memory,
            stops_asked: memory.stop_owed.into(),
            stop_owed: memory.stop_owed,
            ..State::default()
        });
        let keeper = Self(Arc::new(Shared {
            settings,
            instruments,
            clock,
            recorder,
            state,
            jobs,
            halts: Notify::new(),
        }));
        if let Some(mount) = gear.mount.take() {
            tokio::spawn(task::Task::new(mount, gear.cover.clone(), keeper.clone()).run(inbox));
        }
        keeper
    }

    pub fn conditions(&self) -> Conditions {
        self.conditions_for(&self.0.state.borrow(), None)
    }

    /// Stops all motion, tracking too. Returns at once; `because` is a clause.
    pub fn halt(&self, because: &str) {
        self.halt_if(because, |_| true);
    }

    /// As `halt`, unless the mount is seen to be still already. False if it is.
    pub fn halt_unless_still(&self, because: &str) -> bool {
        let is_still = self.is_still();
        self.halt_if(because, |_| !is_still);
        !is_still
    }

    /// Halts a move that this agent began. A park is left to finish, as that is the safer place.
    pub fn halt_agent(&self, agent: &AgentId, because: &str) {
        self.halt_if(because, |state| {
            state
                .holder
                .as_ref()
                .is_some_and(|holder| holder.actor.is_agent(agent) && holder.movement != Move::Park)
        });
    }

    /// Halts a move of this actor's, and nobody else's.
    pub fn halt_moves_of(&self, actor: &Actor, because: &str) {
        self.halt_if(because, |state| state.holder.as_ref().is_some_and(|holder| holder.actor == *actor));
    }

    /// A move, and a stop at a limit, are left alone.
    pub fn stop_tracking(&self, because: &str) {
        let is_tracking = !self.sighting().is_ok_and(|mount| !mount.state.tracking || mount.state.slewing);
        self.halt_if(because, |state| is_tracking && state.holder.is_none() && !state.stopping_at_limit);
    }

    pub fn stopped_at_limit(&self) -> Option<Breach> {
        self.0.state.borrow().stopped_at_limit
    }

    pub fn was_left_parked(&self) -> bool {
        let memory = self.memory();
        let is_in_doubt = memory.position_unknown || (memory.park_unproved && memory.park_place.is_some());
        !is_in_doubt && matches!(memory.whereabouts, Some(Whereabouts::Resting { parked: true, .. }))
    }

    pub fn is_closed(&self) -> bool {
        self.0.state.borrow().closed
    }

    pub fn note_proved_side(&self, side: PierSide) {
        if let Ok(mount) = self.sighting() {
            self.remember(|memory| memory.pier = memory.pier.after_proof(side, &mount));
        }
    }

    /// Waits out what is over in moments (connecting, stopping, unparking), so that a caller is not
    /// refused for it.
    pub async fn settled(&self) {
        let is_unsettled = |state: &State| {
            state.is_stopping()
                || self
                    .sighting()
                    .is_ok_and(|mount| state.stop_owed || state.introduced_link != Some(mount.state.link))
                || state
                    .holder
                    .as_ref()
                    .is_some_and(|holder| holder.movement == Move::Unpark || holder.halted_because.is_some())
        };
        let mut states = self.0.state.subscribe();
        if is_unsettled(&states.borrow()) {
            let _ = self.0.jobs.send(Job::LookNow);
            let _ =
                tokio::time::timeout(SETTLING_PATIENCE, states.wait_for(|state| !is_unsettled(state))).await;
        }
    }

    /// Returns once a mount that is being stopped has been seen to be still, or is out of reach.
    pub async fn stopped(&self) {
        let _ = self.0.state.subscribe().wait_for(|state| !state.is_stopping()).await;
    }

    /// The owner's word that the mount points where it says, and parks there if it is parked. False if
    /// neither was in doubt.
    pub fn confirm_position(&self) -> Result<bool, Refusal> {
        let conditions = self.conditions();
        let mount = conditions.mount(&self.0.settings)?;
        let parks_elsewhere =
            mount.state.parked && conditions.expected_park.is_some() && mount.doubt_about_park().is_some();
        self.remember(|memory| {
            memory.position_unknown = false;
            if parks_elsewhere {
                (memory.park_place, memory.park_unproved) = (None, false);
            }
        });
        Ok(conditions.position_unknown || parks_elsewhere)
    }

    pub async fn set_mount_clock(&self) -> Result<(), Refusal> {
        let conditions = self.conditions();
        conditions.mount(&self.0.settings)?;
        if let Some(holder) = conditions.busy {
            return Err(Refusal::Busy(holder));
        }
        let (reply, answer) = oneshot::channel();
        let _ = self.0.jobs.send(Job::SetClock { reply });
        answer.await.unwrap_or_else(|_| Err("a halt came first".into())).map_err(Refusal::Unavailable)
    }

    /// Stops the mount and grants no more leases.
    pub async fn close(&self) {
        self.0.state.send_modify(|state| state.closed = true);
        self.halt("the rig is shutting down");
        self.settled().await;
    }

    fn halt_if(&self, because: &str, applies: impl FnOnce(&State) -> bool) {
        let halted = self.0.state.send_if_modified(|state| {
            if self.0.instruments.mount.is_none() || !applies(state) {
                return false;
            }
            state.stops_asked += 1;
            state.stop_owed = false;
            if let Some(holder) = &mut state.holder {
                holder.halted_because.get_or_insert_with(|| because.into());
            }
            true
        });
        if halted {
            self.0.halts.notify_one();
        }
    }

    fn is_still(&self) -> bool {
        self.sighting().is_ok_and(|mount| !mount.state.slewing && !mount.state.tracking)
    }

    fn sighting(&self) -> Result<Sighting, Refusal> {
        Sighting::of(read(&self.0.instruments.mount).as_ref(), self.0.settings.site, self.0.clock.now())
    }

    /// The holder of `own_lease` does not count as being in its own way.
    fn conditions_for(&self, state: &State, own_lease: Option<u64>) -> Conditions {
        let instruments = &self.0.instruments;
        let other_holder = state.holder.as_ref().filter(|holder| Some(holder.lease) != own_lease);
        let busy = match other_holder {
            _ if state.closed => Some("the rig is shutting down".into()),
            _ if state.is_stopping() || state.stop_owed => Some("the mount is being stopped".into()),
            holder => holder.map(|holder| format!("the mount is busy with {}", holder.noun)),
        };
        Conditions {
            mount: read(&instruments.mount),
            cover: read_shutter(&instruments.cover, &self.0.clock),
            roof: read_shutter(&instruments.roof, &self.0.clock),
            weather: read(&instruments.weather),
            safety_monitor: read(&instruments.safety_monitor),
            now: self.0.clock.now(),
            introduced_link: state.introduced_link,
            position_unknown: state.memory.position_unknown,
            pier: state.memory.pier,
            offset: state.memory.offset,
            expected_park: state.memory.park_place.filter(|_| state.memory.park_unproved),
            polar_aligning: other_holder.is_some_and(|holder| holder.is_aligning),
            busy,
        }
    }

    fn memory(&self) -> MountMemory {
        self.0.state.borrow().memory
    }

    fn remember(&self, change: impl FnOnce(&mut MountMemory)) {
        self.0.state.send_if_modified(|state| {
            let before = state.memory;
            change(&mut state.memory);
            let changed = state.memory != before;
            if changed {
                self.0.recorder.record([Change::Mount(state.memory)]);
            }
            changed
        });
    }
}
