//! Guardian, the watchdog: it protects the gear, and rescues the night.
//!
//! [`watch`] gathers [`readings`]. [`signals`], [`incidents`] and [`remedy`] decide, and are pure.
//! [`protection`] and [`playbooks`] act, each as an [`errand`] whose steps pass the rig's checks.

mod errand;
mod incidents;
mod playbooks;
mod policy;
mod protection;
mod readings;
mod recovery;
mod remedy;
mod shelter;
mod signals;
mod watch;

use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use parking_lot::Mutex;

pub(crate) use errand::{Errand, Proposal, Stop};
pub use incidents::{Incident, IncidentKind};
pub use playbooks::Restart;
pub use policy::{Policy, PolicyError, Thresholds};
pub(crate) use readings::Readings;
pub(crate) use remedy::RESCUED;
pub(crate) use shelter::Part;
pub(crate) use watch::{keep_watch, watch_disk};

use incidents::Incidents;
use protection::Protection;
use readings::DiskRoom;
use remedy::Tries;

/// Its state is locked after the ledger and before the run.
pub(crate) struct Guardian {
    policy: Mutex<Arc<Policy>>,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub incidents: Incidents,
    pub protection: Protection,
    /// Guardian's recovery, and whatever the operator is doing.
    pub errands: Vec<Arc<Errand>>,
    pub tries: Tries,
    /// When the owner last took manual control, in monotonic time.
    pub manual_at: Option<Duration>,
    /// The night whose sunrise has not yet been protected against.
    pub sunrise_due: Option<Date>,
    pub disk: DiskRoom,
}

impl Guardian {
    pub fn new(policy: Policy, sunrise_due: Option<Date>) -> Self {
        Self {
            policy: Mutex::new(Arc::new(policy)),
            state: Mutex::new(State { sunrise_due, ..State::default() }),
        }
    }

    pub fn policy(&self) -> Arc<Policy> {
        self.policy.lock().clone()
    }

    /// What is left of the hold that follows the owner's manual control.
    pub fn manual_hold_left(&self, now: Duration) -> Option<Duration> {
        let ends = self.state.lock().manual_at? + minutes(self.policy().thresholds.manual_hold_minutes);
        ends.checked_sub(now).filter(|left| !left.is_zero())
    }
}

pub(crate) fn minutes(minutes: f64) -> Duration {
    Duration::try_from_secs_f64(minutes * 60.0).unwrap_or_default()
}
