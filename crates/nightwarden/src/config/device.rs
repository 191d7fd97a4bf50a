//! A device's entry.

use devices::MountKind;
use drivers::{Epoch, Program};
use serde::Deserialize;
use toml::Value;
use trust::Equipment;

use super::address::{Address, Driver};
use super::restart_command::RestartCommand;

/// As it is written. Which of its keys apply depends on the driver and the device.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with driver, address and device")]
pub struct Entry {
    driver: String,
    #[serde(default)]
    address: Address,
    device: Option<Value>,
    unique_id: Option<String>,
    shared: Option<bool>,
    restart_command: Option<RestartCommand>,
    kind: Option<MountKind>,
    epoch: Option<Epoch>,
    clears_telescope: Option<bool>,
}

pub struct Device {
    pub place: Place,
    pub shared: bool,
    pub restart_command: Option<Program>,
    pub kind: Option<MountKind>,
    pub epoch: Option<Epoch>,
    pub clears_telescope: bool,
}

/// How a device is reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// `host:port`.
    pub address: String,
    pub handle: Handle,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Handle {
    Indi { name: String },
    Alpaca { number: u32, unique_id: Option<String> },
    Phd2,
}

impl Place {
    pub fn driver(&self) -> Driver {
        match self.handle {
            Handle::Indi { .. } => Driver::Indi,
            Handle::Alpaca { .. } => Driver::Alpaca,
            Handle::Phd2 => Driver::Phd2,
        }
    }
}

/// A key of the entry, and a clause that follows its full name.
type Mistake = (&'static str, String);

impl Entry {
    pub fn check(self, role: Equipment) -> Result<Device, Mistake> {
        let drivers: &[Driver] =
            if role == Equipment::Guider { &[Driver::Phd2] } else { &[Driver::Indi, Driver::Alpaca] };
        let driver = *drivers.iter().find(|driver| driver.name() == self.driver).ok_or_else(|| {
            let names: Vec<_> = drivers.iter().map(|driver| format!("`{}`", driver.name())).collect();
            ("driver", format!("is {:?}, but must be {}", self.driver, names.join(" or ")))
        })?;
        let strays = [
            ("kind", self.kind.is_some() && role != Equipment::Mount, "the mount"),
            ("epoch", self.epoch.is_some() && role != Equipment::Mount, "the mount"),
            ("clears_telescope", self.clears_telescope.is_some() && role != Equipment::Roof, "the roof"),
            ("unique_id", self.unique_id.is_some() && driver != Driver::Alpaca, "an Alpaca device"),
            ("device", self.device.is_some() && driver == Driver::Phd2, "INDI and Alpaca"),
        ];
        if let Some((key, _, owner)) = strays.into_iter().find(|&(_, is_stray, _)| is_stray) {
            return Err((key, format!("is only for {owner}; remove it")));
        }
        if self.unique_id.as_ref().is_some_and(|id| id.trim().is_empty()) {
            return Err(("unique_id", "is blank; give the device's, or remove it".into()));
        }
        Ok(Device {
            place: Place {
                address: self.address.of(driver),
                handle: handle(driver, self.device, self.unique_id)?,
            },
            // A power box often feeds more than one telescope.
            shared: self.shared.unwrap_or(role == Equipment::Switch),
            restart_command: self.restart_command.map(|command| command.0),
            kind: self.kind,
            epoch: self.epoch,
            clears_telescope: self.clears_telescope.unwrap_or_default(),
        })
    }
}

fn handle(driver: Driver, device: Option<Value>, unique_id: Option<String>) -> Result<Handle, Mistake> {
    let wanted = |what| {
        let verb = if device.is_some() { "must be" } else { "is missing; it is" };
        ("device", format!("{verb} {what}; nightwarden setup finds it"))
    };
    match driver {
        Driver::Indi => {
            let name = device.as_ref().and_then(Value::as_str).filter(|name| !name.trim().is_empty());
            let name = name.ok_or_else(|| wanted("the device's name on the INDI server, in quotes"))?;
            Ok(Handle::Indi { name: name.into() })
        }
        Driver::Alpaca => {
            let number = device.as_ref().and_then(|device| match device {
                Value::String(digits) => digits.parse().ok(),
                other => other.as_integer()?.try_into().ok(),
            });
            let number =
                number.ok_or_else(|| wanted("the device's number on the Alpaca server, such as 0"))?;
            Ok(Handle::Alpaca { number, unique_id })
        }
        Driver::Phd2 => Ok(Handle::Phd2),
    }
}
