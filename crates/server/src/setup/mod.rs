//! The port through which the app sets the rig up and checks it. The binary knows the drivers and
//! the configuration file, and its `setup` and `doctor` commands speak in these same types.

mod gate;

use std::collections::BTreeMap;

use async_trait::async_trait;
use devices::MountKind;
use serde::{Deserialize, Serialize};
use trust::Equipment;
use utoipa::ToSchema;

pub(crate) use gate::{PAGE, require_set_up};

/// The answer for a role that the rig is to do without.
pub const NO_DEVICE: &str = "none";

#[async_trait]
pub trait Setup: Send + Sync {
    /// False until there is a configuration. Nothing but set-up is served before then.
    fn is_set_up(&self) -> bool;

    /// Looks for devices, and keeps what it finds for the proposals that follow. It moves nothing.
    async fn search(&self, search: Search) -> Result<(), Setback>;

    /// What these answers come to. It changes nothing.
    fn propose(&self, answers: &Answers) -> Result<Proposal, Setback>;

    /// Writes the configuration, and gives its summary. It takes effect at the next `restart`.
    fn save(&self, answers: &Answers) -> Result<Vec<String>, Setback>;

    /// Stops the rig shortly, and starts it again from what was saved.
    fn restart(&self);

    async fn check(&self) -> Vec<Check>;
}

/// Each holds whole sentences for the owner.
#[derive(Debug, thiserror::Error)]
pub enum Setback {
    #[error("{0}")]
    BadAnswer(String),
    /// The file or the rig is in no state for it.
    #[error("{0}")]
    NotNow(String),
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// Each a host or `host:port`, after `indi://`, `alpaca://` or `phd2://` if that is known.
    pub addresses: Vec<String>,
    /// Looks nowhere else, and broadcasts nothing.
    pub only_given: bool,
}

/// What is left out stays as it is configured, or else is what the devices say.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Answers {
    pub name: Option<String>,
    /// By role, such as `mount`: a candidate's id or name, or `none`.
    #[schema(value_type = BTreeMap<String, String>)]
    pub devices: BTreeMap<Equipment, String>,
    /// Latitude and longitude, such as `45.5 N, 110.2 W` or `45.5, -110.2`.
    pub site: Option<String>,
    pub elevation_m: Option<f64>,
    pub focal_length_mm: Option<f64>,
    /// `german`, `fork` or `alt-az`.
    #[schema(value_type = Option<String>)]
    pub mount_kind: Option<MountKind>,
    /// `of-date` or `j2000`.
    pub epoch: Option<String>,
    /// The site's, such as `America/Denver`.
    pub time_zone: Option<String>,
    /// The browser's. It shows up a longitude that lacks its sign, and serves a site that has no other.
    pub owners_time_zone: Option<String>,
    /// Whether phones on the home network can open the app.
    pub home_network: Option<bool>,
}

/// The configuration that a save would write. What is not known yet is null.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Proposal {
    /// A save has been made, and the rig has yet to start from it.
    pub restarting: bool,
    /// What the last search could not reach, and what to do about it.
    pub advice: Vec<String>,
    /// Those with a device to choose.
    pub roles: Vec<Role>,
    pub name: String,
    /// As it can be typed.
    pub site: Option<String>,
    /// With its hemispheres, and where it came from.
    pub site_in_words: Option<String>,
    pub elevation_m: Option<f64>,
    pub focal_length_mm: Option<f64>,
    #[schema(value_type = Option<String>)]
    pub mount_kind: Option<MountKind>,
    /// The mount does not say which coordinates it uses.
    pub asks_epoch: bool,
    pub epoch: Option<String>,
    /// Null if `--listen` has settled it.
    pub home_network: Option<bool>,
    /// Where a phone opens the app, if it can.
    pub phone_address: Option<String>,
    pub summary: Vec<String>,
    /// It can be saved once there are none.
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = SetupRole)]
pub struct Role {
    #[schema(value_type = String)]
    pub role: Equipment,
    pub candidates: Vec<Candidate>,
    /// A candidate's id, or `none`. Null if the owner has to say.
    pub chosen: Option<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Candidate {
    pub id: String,
    pub label: String,
}

/// An answer that is missing or wrong.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Gap {
    /// The answer's name, or a role's.
    pub field: &'static str,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = DoctorCheck)]
pub struct Check {
    /// A device's role, or such as `disk`.
    pub name: &'static str,
    pub status: Verdict,
    pub message: String,
    /// Null when all is well.
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = DoctorVerdict)]
pub enum Verdict {
    Ok,
    Warning,
    Failed,
}

pub const MOUNT_KINDS: [(MountKind, &str, &str); 3] = [
    (MountKind::German, "german", "German equatorial, with a counterweight"),
    (MountKind::Fork, "fork", "Fork, on a wedge"),
    (MountKind::AltAz, "alt-az", "Alt-az"),
];

pub const EPOCHS: [(&str, &str); 2] = [("of-date", "Of date (JNow), as most mounts use"), ("j2000", "J2000")];
