//! The server's list of its devices, which not every server has.

use devices::Fault;
use serde::Deserialize;

use super::Which;
use super::http::{Call, Connection, Server};
use super::reply::{Failure, tidy};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DeviceType {
    /// As paths spell it.
    pub name: &'static str,
    /// The interface version that brought Connect, Connecting and DeviceState.
    pub modern_version: i64,
}

pub const TELESCOPE: DeviceType = DeviceType { name: "telescope", modern_version: 4 };
pub const CAMERA: DeviceType = DeviceType { name: "camera", modern_version: 4 };
pub const FOCUSER: DeviceType = DeviceType { name: "focuser", modern_version: 4 };
pub const FILTER_WHEEL: DeviceType = DeviceType { name: "filterwheel", modern_version: 3 };
pub const DOME: DeviceType = DeviceType { name: "dome", modern_version: 3 };
pub const SAFETY_MONITOR: DeviceType = DeviceType { name: "safetymonitor", modern_version: 3 };
pub const SWITCH: DeviceType = DeviceType { name: "switch", modern_version: 3 };
pub const COVER_CALIBRATOR: DeviceType = DeviceType { name: "covercalibrator", modern_version: 2 };
pub const CONDITIONS: DeviceType = DeviceType { name: "observingconditions", modern_version: 2 };

impl DeviceType {
    pub fn nameless(self, number: u32) -> String {
        format!("Alpaca {} {number}", self.name)
    }

    pub fn folder(self, number: u32) -> String {
        format!("/api/v1/{}/{number}", self.name)
    }
}

#[derive(Deserialize)]
pub struct Listed {
    #[serde(rename = "DeviceName", default)]
    pub name: String,
    #[serde(rename = "DeviceType")]
    device_type: String,
    #[serde(rename = "DeviceNumber")]
    pub number: u32,
    #[serde(rename = "UniqueID", alias = "UniqueId")]
    pub unique_id: Option<String>,
}

impl Listed {
    pub fn is_a(&self, device_type: DeviceType) -> bool {
        self.device_type.eq_ignore_ascii_case(device_type.name)
    }
}

/// None if the server keeps no list.
pub async fn list(server: &Server, kept: &mut Option<Connection>) -> Result<Option<Vec<Listed>>, Failure> {
    match server.ask(kept, "/management/v1", &Call::get("ConfiguredDevices")).await {
        Ok(value) => serde_json::from_value(value)
            .map_err(|_| Failure::Refused(None, server.peer.fault("sent an unreadable list of devices"))),
        Err(Failure::Lacking(_)) => Ok(None),
        Err(failure) => Err(failure),
    }
}

/// The number that the device has now. It is lacking if the list shows that no number is its own.
pub async fn locate(
    server: &Server,
    kept: &mut Option<Connection>,
    device_type: DeviceType,
    which: &Which,
) -> Result<u32, Failure> {
    let Some(id) = &which.unique_id else { return Ok(which.number) };
    let Some(devices) = list(server, kept).await? else { return Ok(which.number) };
    let has_id = |device: &&Listed| device.unique_id.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(id));
    let numbers: Vec<u32> =
        devices.iter().filter(|it| it.is_a(device_type)).filter(has_id).map(|it| it.number).collect();
    let fault = |count: &str| {
        server.peer.fault(&format!("has {count} {} with the id {}", device_type.name, tidy(id)))
    };
    match numbers.as_slice() {
        [only] => Ok(*only),
        // Some servers give all their devices one id.
        several if several.contains(&which.number) => Ok(which.number),
        [] => Err(Failure::Lacking(fault("no"))),
        _ => Err(Failure::Lacking(fault("more than one"))),
    }
}

pub fn renumbered(server: &Server) -> Fault {
    server.peer.fault("has numbered its devices anew")
}
