//! A mount, as INDI's telescope base class presents it.

mod commands;
mod history;
mod home;
mod position;
mod reading;

use std::sync::atomic::AtomicU64;

use devices::{Device, Identity, MountState, Reading};
use parking_lot::Mutex;
use sky::{Moment, Site};

use self::history::History;
pub use self::reading::{kind, shown_site};
use super::cache::{CachedDevice, Heard};
use super::hub::Follower;
use super::property::Property;
use super::remote::{Line, Remote};
use crate::Epoch;

const ABORT: &str = "TELESCOPE_ABORT_MOTION";
pub const GOTO_MODE: &str = "ON_COORD_SET";
const PARK: &str = "TELESCOPE_PARK";
pub const SITE: &str = "GEOGRAPHIC_COORD";
const TRACK_STATE: &str = "TELESCOPE_TRACK_STATE";

pub struct IndiMount {
    remote: Remote,
    frame: Frame,
    history: Mutex<History>,
    /// Counts aborts and stops, so that a goto still being prepared cannot follow one out.
    halts: AtomicU64,
}

/// What it takes to turn the driver's numbers into places on the sky.
#[derive(Clone, Copy)]
struct Frame {
    site: Site,
    epoch: Option<Epoch>,
}

/// The property that holds the position and takes a goto.
struct Coordinates<'a> {
    name: &'static str,
    property: &'a Property,
    epoch: Epoch,
}

impl Frame {
    fn coordinates(self, device: &CachedDevice) -> Option<Coordinates<'_>> {
        let known = [("EQUATORIAL_EOD_COORD", Epoch::OfDate), ("EQUATORIAL_COORD", Epoch::J2000)];
        known.into_iter().find_map(|(name, epoch)| {
            Some(Coordinates { name, property: device.get(name)?, epoch: self.epoch.unwrap_or(epoch) })
        })
    }
}

impl IndiMount {
    pub fn new(remote: Remote, site: Site, epoch: Option<Epoch>) -> Self {
        Self { remote, frame: Frame { site, epoch }, history: Mutex::default(), halts: AtomicU64::new(0) }
    }
}

impl Follower for IndiMount {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn hear(&self, device: &CachedDevice, property: &str, how: Heard, now: Moment) {
        self.history.lock().hear(self.frame, device, property, how, now);
    }

    fn tend(&self, line: &mut Line) {
        let Some(Coordinates { name, .. }) = self.frame.coordinates(line) else { return };
        if self.history.lock().position.fix(line).is_ok() {
            line.ask_if_quiet(name);
        } else {
            line.ask(name);
        }
    }
}

impl Device<MountState> for IndiMount {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<MountState> {
        self.remote.with(|line| reading::read(line, self.frame, &self.history.lock()))
    }
}
