//! The configuration file. A key that it does not know is an error, since a misspelt limit would
//! otherwise be no limit.

mod restart_command;
mod source;

use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use devices::{Clock, MountKind};
use drivers::{Epoch, Program};
use jiff::tz::{Offset, TimeZone};
use rig::{AutofocusSettings, CenteringSettings, Limits, Optics, RunSettings, Settings};
use serde::Deserialize;
use sky::Site;
use trust::Equipment;

use restart_command::RestartCommand;
use source::Source;

const INDI_PORT: u16 = 7624;
/// From the Sun's time, as in the west of China, or of Spain in summer.
const FURTHEST_ZONE_HOURS: f64 = 3.2;
const PHD2_PORT: u16 = 4400;
/// Rightly spelt, so calling these unknown would send the owner looking for a typo.
const GEAR_WITHOUT_A_DRIVER: &[&str] = &["cover", "roof", "safety_monitor", "switch"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    name: Option<String>,
    pub site: Option<Site>,
    optics: Optics,
    limits: Limits,
    centering: CenteringSettings,
    autofocus: AutofocusSettings,
    run: RunSettings,
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    time_zone: Option<TimeZone>,
    /// From the data folder, unless it is absolute.
    frames_folder: Option<PathBuf>,
    pub solver: Option<solver::External>,
    pub listen: Option<SocketAddr>,
    pub host_names: Vec<HostName>,
    pub mount: Option<MountConfig>,
    pub camera: Option<DeviceConfig>,
    pub focuser: Option<DeviceConfig>,
    pub filter_wheel: Option<DeviceConfig>,
    pub weather: Option<DeviceConfig>,
    pub guider: Option<GuiderConfig>,
    #[serde(skip)]
    source: Source,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Driver {
    Indi,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with driver, address and device")]
pub struct DeviceConfig {
    pub driver: Driver,
    #[serde(default)]
    pub address: Address,
    pub device: String,
    #[serde(default)]
    shared: bool,
    restart_command: Option<RestartCommand>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with driver, address and device")]
pub struct MountConfig {
    pub driver: Driver,
    #[serde(default)]
    pub address: Address,
    pub device: String,
    pub epoch: Option<Epoch>,
    #[serde(default)]
    kind: MountKind,
    #[serde(default)]
    shared: bool,
    restart_command: Option<RestartCommand>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GuiderDriver {
    Phd2,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with driver and address")]
pub struct GuiderConfig {
    pub driver: GuiderDriver,
    #[serde(default = "Address::local::<PHD2_PORT>")]
    pub address: Address,
    #[serde(default)]
    shared: bool,
    restart_command: Option<RestartCommand>,
}

/// `host:port`.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub String);

impl Address {
    fn local<const PORT: u16>() -> Self {
        Self(format!("127.0.0.1:{PORT}"))
    }
}

impl Default for Address {
    fn default() -> Self {
        Self::local::<INDI_PORT>()
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.rsplit_once(':') {
            Some((host, port)) if is_host(host) && port.parse::<NonZeroU16>().is_ok() => Ok(Self(text)),
            _ => Err(format!("an address is a host and a port, such as \"127.0.0.1:{INDI_PORT}\"")),
        }
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct HostName(pub String);

impl TryFrom<String> for HostName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if is_host(&text) && !text.contains([':', '*']) {
            return Ok(Self(text));
        }
        Err("a host name has no scheme, port or wildcard, such as \"observatory.example\"")
    }
}

fn is_host(text: &str) -> bool {
    !text.is_empty() && !text.contains(['/', ' '])
}

impl Config {
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        let source = Source::read(path)?;
        check_drivers(&source)?;
        let config: Self = source.parse()?;
        if config.name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(source.complaint("name", "name is blank; give the rig one, or remove the line"));
        }
        Ok(Self { source, ..config })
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

    /// Simulated frames never go among real ones.
    pub fn frames_folder(&self, is_simulated: bool) -> &Path {
        self.frames_folder.as_deref().filter(|_| !is_simulated).unwrap_or(Path::new("frames"))
    }

    pub fn restart_commands(&self) -> impl Iterator<Item = (Equipment, &Program)> {
        self.entries().filter_map(|(device, _, command)| Some((device, &command.as_ref()?.0)))
    }

    /// Each device, with its `shared` and `restart_command`. The entries repeat those two fields, as
    /// serde cannot both flatten a struct and refuse unknown keys by their line.
    fn entries(&self) -> impl Iterator<Item = (Equipment, bool, &Option<RestartCommand>)> {
        let mount = self.mount.iter().map(|entry| (Equipment::Mount, entry.shared, &entry.restart_command));
        let guider =
            self.guider.iter().map(|entry| (Equipment::Guider, entry.shared, &entry.restart_command));
        let others = [
            (Equipment::Camera, &self.camera),
            (Equipment::Focuser, &self.focuser),
            (Equipment::FilterWheel, &self.filter_wheel),
            (Equipment::Weather, &self.weather),
        ]
        .map(|(device, entry)| entry.as_ref().map(|entry| (device, entry.shared, &entry.restart_command)));
        mount.chain(guider).chain(others.into_iter().flatten())
    }

    pub fn settings(&self, simulated_site: Option<Site>) -> anyhow::Result<Settings> {
        let no_site =
            "it has no site; add site = { latitude = 45.0, longitude = -110.0 } with your own, east positive";
        let default_name = if simulated_site.is_some() { "Simulated rig" } else { "Nightwarden" };
        let real_mount = self.mount.as_ref().filter(|_| simulated_site.is_none());
        let simulated_focal_length = simulated_site.map(|_| sim::Sensor::default().focal_length_mm);
        let site = simulated_site.or(self.site).ok_or_else(|| self.source.complaint("site", no_site))?;
        let settings = Settings {
            optics: Optics { focal_length_mm: self.optics.focal_length_mm.or(simulated_focal_length) },
            centering: self.centering.clone(),
            autofocus: self.autofocus.clone(),
            run: self.run.clone(),
            time_zone: self.time_zone.clone().or_else(|| site_time_zone(site, simulated_site.is_some())),
            limits: self.limits.clone(),
            mount_kind: real_mount.map(|mount| mount.kind).unwrap_or_default(),
            shared: self.entries().filter_map(|(device, shared, _)| shared.then_some(device)).collect(),
            ..Settings::new(self.name.as_deref().unwrap_or(default_name), site)
        };
        // The cause opens with the key.
        settings
            .validate()
            .map_err(|cause| self.source.complaint(cause.split(' ').next().unwrap_or_default(), &cause))?;
        Ok(settings)
    }
}

/// The computer's zone, if the site could lie in it. Many a Pi is left on UTC, wherever it stands.
fn site_time_zone(site: Site, is_simulated: bool) -> Option<TimeZone> {
    let solar_hours = site.longitude() / 15.0;
    let is_plausible = |zone: &TimeZone| {
        let hours = f64::from(zone.to_offset(Clock::system().now().utc).seconds()) / 3600.0;
        sky::wrap_signed(hours - solar_hours, 24.0).abs() <= FURTHEST_ZONE_HOURS
    };
    let by_longitude = Offset::from_hours(solar_hours.round() as i8).ok().map(TimeZone::fixed);
    let is_chosen = |zone: &TimeZone| !zone.iana_name().is_none_or(|name| name.ends_with("UTC"));
    TimeZone::try_system()
        .ok()
        .filter(is_chosen)
        .filter(is_plausible)
        .or(by_longitude.filter(|_| is_simulated))
}

/// Comes first, since another driver's entry has other keys and types, which are not what is wrong.
fn check_drivers(source: &Source) -> anyhow::Result<()> {
    for (gear, entry) in source.parse::<toml::Table>()? {
        if GEAR_WITHOUT_A_DRIVER.contains(&gear.as_str()) {
            return Err(
                source.complaint(&gear, format!("this version has no driver for a {gear}; remove the entry"))
            );
        }
        if let Some(driver) = entry.get("driver").filter(|driver| driver.is_str())
            && let Some(error) = match gear.as_str() {
                "guider" => GuiderDriver::deserialize(driver.clone()).err(),
                _ => Driver::deserialize(driver.clone()).err(),
            }
        {
            let key = format!("{gear}.driver");
            return Err(
                source.complaint(&key, format!("this version has no driver for {key}: {}", error.message()))
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_device_that_is_marked_is_shared() {
        let devices = ["mount", "camera", "focuser", "filter_wheel", "weather", "guider"];
        for marked in devices {
            let entries = devices.map(|device| {
                let driver = if device == "guider" { "'phd2'" } else { "'indi', device = 'Any'" };
                let mark = if device == marked { ", shared = true" } else { "" };
                format!("{device} = {{ driver = {driver}{mark} }}\n")
            });
            let text = entries.concat() + "site = { latitude = 45, longitude = -110 }";
            let settings = toml::from_str::<Config>(&text).unwrap().settings(None).unwrap();
            assert_eq!(settings.shared, [marked.parse().unwrap()].into());
        }
    }
}
