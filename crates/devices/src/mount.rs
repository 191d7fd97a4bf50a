//! The mount.

use async_trait::async_trait;
use jiff::Timestamp;
use sky::{Local, OfDate, Site};

use crate::{Device, Fault, PierSide};

#[derive(Clone, Debug, PartialEq)]
pub struct MountState {
    /// Changes whenever the driver gets the mount back, so that even a brief loss is noticed.
    pub link: u64,
    pub position: OfDate,
    pub pier_side: Option<PierSide>,
    /// A goto, park or home is under way.
    pub slewing: bool,
    pub tracking: bool,
    /// The mount's own claim that a park has finished.
    pub parked: bool,
    pub can_park: bool,
    pub park_position: Option<Local>,
    pub homing: Homing,
    /// The last home finished and the mount has not left since.
    pub at_home: bool,
    /// Where the mount believes it stands. None if it takes no site.
    pub site: Option<Site>,
    /// The mount's clock at the time of this reading. None unless it shows one that ticks.
    pub clock: Option<Timestamp>,
    pub sidereal_hours: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Homing {
    Unsupported,
    /// Drives to where it believes home is, which proves nothing about its position.
    ByPosition,
    BySensors,
}

/// There is no sync, axis move or rate here, so no caller can ask for one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MountCommand {
    /// Slew there, then track.
    Goto(OfDate),
    Park,
    Unpark,
    Home,
    /// Ends a goto, park or home. Tracking may go on.
    Abort,
    /// At the sidereal rate, from where it stands.
    StartTracking,
    StopTracking,
    SetSite(Site),
    SetClock(Timestamp),
}

#[async_trait]
pub trait Mount: Device<MountState> {
    /// Returns once the command has gone out; only readings show whether it worked. A command is
    /// sent at most once, never kept for a later link, and not sent after its future is dropped.
    async fn send(&self, command: MountCommand) -> Result<(), Fault>;
}
