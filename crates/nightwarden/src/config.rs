//! The configuration file. A key that it does not know is an error, since a misspelt limit would
//! otherwise be no limit.

use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use devices::MountKind;
use drivers::Epoch;
use rig::{Limits, Optics, Settings};
use serde::Deserialize;
use sky::Site;

const LARGEST_FILE_BYTES: u64 = 1 << 20;
const INDI_PORT: u16 = 7624;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    name: Option<String>,
    pub site: Option<Site>,
    optics: Optics,
    limits: Limits,
    pub listen: Option<SocketAddr>,
    pub host_names: Vec<String>,
    pub mount: Option<MountConfig>,
    pub filter_wheel: Option<DeviceConfig>,
    pub weather: Option<DeviceConfig>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Indi,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DeviceConfig {
    pub driver: Driver,
    #[serde(default)]
    pub address: Address,
    pub device: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MountConfig {
    pub driver: Driver,
    #[serde(default)]
    pub address: Address,
    pub device: String,
    pub epoch: Option<Epoch>,
    #[serde(default)]
    kind: MountKind,
}

/// `host:port`.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub String);

impl Default for Address {
    fn default() -> Self {
        Self(format!("127.0.0.1:{INDI_PORT}"))
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_host = |host: &str| !host.is_empty() && !host.contains(['/', ' ']);
        match text.rsplit_once(':') {
            Some((host, port)) if is_host(host) && port.parse::<u16>().is_ok() => Ok(Self(text)),
            _ => Err(format!("an address is a host and a port, such as \"127.0.0.1:{INDI_PORT}\"")),
        }
    }
}

impl Config {
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let read = || {
            ensure!(
                path.metadata()?.len() <= LARGEST_FILE_BYTES,
                "it is over {LARGEST_FILE_BYTES} bytes long"
            );
            Ok(toml::from_str(&std::fs::read_to_string(path)?)?)
        };
        read().with_context(|| format!("the configuration {} cannot be used", path.display()))
    }

    pub fn load_default() -> anyhow::Result<Self> {
        let path = dirs::config_dir().unwrap_or_default().join("nightwarden/config.toml");
        ensure!(
            path.exists(),
            "there is no configuration at {}; give --config FILE, or try a simulated rig with --sim",
            path.display()
        );
        Self::load(&path)
    }

    pub fn settings(&self, simulated_site: Option<Site>) -> anyhow::Result<Settings> {
        let no_site = "the configuration has no site; add site = { latitude = 45.0, longitude = -110.0 } with your own, east positive";
        let default_name = if simulated_site.is_some() { "Simulated rig" } else { "Nightwarden" };
        let real_mount = self.mount.as_ref().filter(|_| simulated_site.is_none());
        let settings = Settings {
            optics: self.optics.clone(),
            limits: self.limits.clone(),
            mount_kind: real_mount.map(|mount| mount.kind).unwrap_or_default(),
            ..Settings::new(
                self.name.as_deref().unwrap_or(default_name),
                simulated_site.or(self.site).context(no_site)?,
            )
        };
        settings.validate().map_err(|cause| anyhow!("the configuration cannot be used: {cause}"))?;
        Ok(settings)
    }
}
