//! Guardian's round, every two seconds.

use std::sync::{Arc, Weak};
use std::time::Duration;

use devices::Clock;
use sky::Sky;
use strum::VariantArray;
use trust::{Refusal, capitalized, spoken};

use super::incidents::Event;
use super::readings::DiskRoom;
use super::signals::signal;
use super::{IncidentKind, Policy, Readings};
use crate::journal::Actor;
use crate::sequencer::Pauser;
use crate::{Change, Kind, Rig, RunState};

const ROUND: Duration = Duration::from_secs(2);
/// The disk and the date are looked at once in this many rounds.
const ROUNDS_BETWEEN_CHORES: u32 = 15;
const BYTES_IN_A_GIGABYTE: f64 = 1e9;
/// A few large frames.
const FULL_DISK_BYTES: f64 = 3e8;

pub(crate) async fn keep_watch(rig: Weak<Rig>, clock: Clock) {
    for round in (0..ROUNDS_BETWEEN_CHORES).cycle() {
        clock.sleep(ROUND).await;
        let Some(rig) = rig.upgrade().filter(|rig| !rig.keeper.is_closed()) else { return };
        if round == 0 {
            rig.note_the_night();
            rig.start_timed_routines();
        }
        // Expires requests that nobody looks at. Whoever does look brings them up to date first.
        rig.ledger.lock().catch_up(&rig.recorder, clock.now());
        rig.make_a_round();
    }
}

/// On its own, so that a disk which hangs holds up nothing else.
pub(crate) async fn watch_disk(rig: Weak<Rig>, clock: Clock) {
    loop {
        clock.sleep(ROUND * ROUNDS_BETWEEN_CHORES).await;
        let Some(rig) = rig.upgrade() else { return };
        let at = rig.guardian.policy().thresholds;
        let levels = [
            (at.disk_clear_gigabytes * BYTES_IN_A_GIGABYTE, DiskRoom::Modest),
            (at.disk_trip_gigabytes * BYTES_IN_A_GIGABYTE, DiskRoom::Low),
            (FULL_DISK_BYTES, DiskRoom::Full),
        ];
        let mut room = DiskRoom::Ample;
        if let Some(archive) = rig.sequencer.archive.as_ref().filter(|_| !rig.sequencer.state().is_over()) {
            for (bytes, without) in levels {
                if archive.check_room(bytes as u64).await.is_ok() {
                    break;
                }
                room = without;
            }
        }
        rig.guardian.state.lock().disk = room;
    }
}

impl Rig {
    fn make_a_round(self: &Arc<Self>) {
        let (conditions, policy) = (self.keeper.conditions(), self.guardian.policy());
        let seen = self.readings(&conditions);
        let events: Vec<_> = {
            let state = &mut *self.guardian.state.lock();
            state.tries.follow(&seen, &state.incidents);
            state.errands.retain(|errand| !errand.is_over());
            let observe = |&kind: &IncidentKind| {
                let signal = signal(kind, &seen, &policy.thresholds, &self.settings.limits);
                Some((kind, state.incidents.observe(kind, signal, seen.now)?))
            };
            IncidentKind::VARIANTS.iter().filter_map(observe).collect()
        };
        for (kind, event) in events {
            self.note_incident(kind, event, &seen);
        }
        self.protect(&conditions, &policy);
        self.recover(&seen, &policy);
        self.operate(&seen, &policy);
    }

    fn note_incident(self: &Arc<Self>, kind: IncidentKind, event: Event, seen: &Readings) {
        let (entry_kind, text) = match &event {
            // It comes every day. What Guardian has to do about it is an alert.
            Event::Opened(_) if kind == IncidentKind::Sunrise => {
                (Kind::Guardian, "The Sun has risen.".into())
            }
            Event::Closed(_) if kind == IncidentKind::Sunrise => return,
            Event::Opened(message) => {
                let entry_kind = if kind.is_the_keepers() { Kind::Guardian } else { Kind::Alert };
                (entry_kind, format!("Guardian reports {}: {message}.", kind.label()))
            }
            Event::Closed(time) => {
                (Kind::Guardian, format!("{}: over after {}.", capitalized(kind.label()), spoken(*time)))
            }
        };
        self.recorder.write(self.recorder.entry(entry_kind, text).by(&Actor::Guardian));
        if matches!(event, Event::Opened(_)) {
            self.diagnose(kind, seen);
            match kind {
                // Somebody is at the hand controller.
                IncidentKind::UnaskedMotion => self.note_manual_control(),
                IncidentKind::UnsafeWeather | IncidentKind::Sunrise => {
                    self.guardian.state.lock().begin_protection(kind)
                }
                _ => {}
            }
        }
    }

    /// Kept on disk, so that a restart across sunrise still protects, and one at noon does not.
    fn note_the_night(&self) {
        let (site, now) = (self.settings.site, self.clock.now().utc);
        let night = sky::night_of(site, now);
        let mut state = self.guardian.state.lock();
        let due = match Sky::at(site, now).sun_is_up() {
            false => Some(night),
            true => state.sunrise_due.filter(|&due| due == night),
        };
        if std::mem::replace(&mut state.sunrise_due, due) != due {
            self.recorder.record([Change::SunriseDue(due)]);
        }
    }

    /// The owner is at the rig, so recovery stands back. Limits and protection do not.
    pub(crate) fn note_manual_control(&self) {
        let ledger = self.ledger.lock();
        self.guardian.state.lock().manual_at = Some(self.clock.now().elapsed);
        self.call_off_for_owner(&ledger);
    }

    /// An agent, or the operator, moves nothing but to park while Guardian is dealing with an incident.
    pub(crate) fn check_no_hold(&self) -> Result<(), Refusal> {
        let state = self.guardian.state.lock();
        let is_its_pause = self.sequencer.with_run(|run| {
            run.state != RunState::Checkpoint
                && !run.state.is_over()
                && run.pause.as_ref().is_some_and(|pause| pause.by == Pauser::Guardian)
        });
        let incident = state.incidents.all().map(|incident| incident.kind).next();
        let is_recovering =
            state.errands.iter().any(|errand| errand.actor == Actor::Guardian && errand.is_acting());
        match state.protection.holds_for().or(incident.filter(|_| is_its_pause == Some(true))) {
            Some(kind) => Err(Refusal::GuardianHold(kind.label().into())),
            None if is_recovering => Err(Refusal::GuardianHold("a recovery".into())),
            None => Ok(()),
        }
    }

    pub(crate) fn is_night_mode_on(&self, policy: &Policy, seen: &Readings) -> bool {
        policy.night_mode && seen.run.is_some()
    }
}
