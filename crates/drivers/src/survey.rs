//! What a look at a server found, for setting a rig up. Looking moves nothing.

use devices::{Fault, MountKind};
use sky::Site;

/// What a device can be to a rig. One that can be two things is found twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Mount,
    Camera,
    Focuser,
    FilterWheel,
    Cover,
    FlatPanel,
    Roof,
    Weather,
    SafetyMonitor,
    Switch,
}

/// How its server tells a device from the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Handle {
    /// By its name.
    Indi,
    Alpaca {
        number: u32,
        unique_id: Option<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub role: Role,
    pub name: String,
    /// Its server's `host:port`.
    pub address: String,
    pub handle: Handle,
    pub hints: Hints,
    /// Why it would not connect, if it would not.
    pub fault: Option<Fault>,
}

/// What a device knows of the rig. A driver's factory value, such as a site at 0, 0, is None.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    pub site: Option<Site>,
    pub focal_length_mm: Option<f64>,
    pub mount_kind: Option<MountKind>,
    /// A mount that does not say which coordinates it uses.
    pub needs_epoch: bool,
    /// A weather station with nothing to judge the weather by.
    pub has_no_opinion: bool,
}
