//! Reserving the mount, and moving it under the reservation.

use sky::{J2000, Sky};
use tokio::sync::oneshot;
use trust::Refusal;

use super::{Interruption, Job, Keeper};
use crate::checks::{self, Clearance, Move, Offset};
use crate::journal::Actor;
use crate::operations::Action;

pub(super) struct Holder {
    pub lease: u64,
    pub actor: Actor,
    pub movement: Move,
    pub noun: String,
    pub is_aligning: bool,
    pub halted_because: Option<String>,
}

/// The right to move the mount, until it is dropped or halted.
pub(crate) struct Lease {
    keeper: Keeper,
    id: u64,
}

impl Keeper {
    /// Checks the move and takes the mount in one step. There is no lease for a move already done.
    pub fn reserve(
        &self,
        movement: Move,
        actor: &Actor,
        action: &Action,
    ) -> Result<(Clearance, Option<Lease>), Refusal> {
        let mut result = Ok((Clearance::DoneAlready, None));
        self.0.state.send_modify(|state| {
            result = checks::check(movement, &self.conditions_for(state, None), &self.0.settings).map(
                |clearance| {
                    let lease = (clearance != Clearance::DoneAlready).then(|| {
                        state.leases_granted += 1;
                        let lease = state.leases_granted;
                        state.holder = Some(Holder {
                            lease,
                            actor: actor.clone(),
                            movement,
                            noun: action.noun(),
                            is_aligning: action.is_alignment(),
                            halted_because: None,
                        });
                        Lease { keeper: self.clone(), id: lease }
                    });
                    (clearance, lease)
                },
            );
        });
        result
    }

    /// Goes up whenever the mount is reserved, so that a move between two looks is not missed.
    pub fn leases_granted(&self) -> u64 {
        self.0.state.borrow().leases_granted
    }

    pub(super) fn halted_because(&self, lease: u64) -> Option<String> {
        self.0.state.borrow().holder.as_ref().filter(|holder| holder.lease == lease)?.halted_because.clone()
    }
}

impl Lease {
    /// Takes note of where a frame shows the telescope to point, so that the limits hold for that place
    /// whether or not a correction follows. Gives where the mount says it points.
    pub fn note_solution(&self, seen: J2000) -> Result<J2000, Refusal> {
        let settings = &self.keeper.0.settings;
        let mount = self.keeper.conditions().mount(settings)?;
        let sky = Sky::at(settings.site, mount.at.utc);
        let reported = sky.j2000(mount.state.position);
        self.keeper.remember(|memory| memory.offset = Some(Offset::between(seen, reported, &sky)));
        Ok(reported)
    }

    /// For a move that is worth making only if the checks allow it.
    pub fn would_clear(&self, movement: Move) -> bool {
        let conditions = self.keeper.conditions_for(&self.keeper.0.state.borrow(), Some(self.id));
        checks::check(movement, &conditions, &self.keeper.0.settings).is_ok()
    }

    /// Checks the move afresh and makes it.
    pub async fn perform(&self, movement: Move) -> Result<(), Interruption> {
        let (reply, answer) = oneshot::channel();
        let _ = self.keeper.0.jobs.send(Job::Move { lease: self.id, movement, reply });
        answer.await.unwrap_or_else(|_| {
            let because = self.keeper.halted_because(self.id);
            Err(Interruption::Halted(because.unwrap_or_else(|| "the mount was stopped".into())))
        })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.keeper.0.state.send_modify(|state| drop(state.holder.take_if(|holder| holder.lease == self.id)));
    }
}
