//! The configuration file. A key that it does not know is an error, since a misspelt limit would
//! otherwise be no limit.

mod address;
mod device;
mod remote;
mod restart_command;
mod source;
pub mod time_zone;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use anyhow::Context;
use drivers::{Program, all_sky};
use jiff::tz::TimeZone;
use reach::Origin;
use rig::{AutofocusSettings, CenteringSettings, Limits, Optics, RunSettings, Settings};
use serde::Deserialize;
use sky::Site;
use trust::Equipment;

use address::HostName;
pub use address::{Address, Driver};
use device::Entry;
pub use device::{Device, Handle, Place};
pub use source::Source;

pub const DEFAULT_NAME: &str = "Nightwarden";
const DEFAULT_LISTEN: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 4242);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub name: Option<String>,
    pub site: Option<Site>,
    pub optics: Optics,
    limits: Limits,
    centering: CenteringSettings,
    autofocus: AutofocusSettings,
    run: RunSettings,
    #[serde(with = "jiff::fmt::serde::tz::optional")]
    pub time_zone: Option<TimeZone>,
    /// From the data folder, unless it is absolute.
    frames_folder: Option<PathBuf>,
    pub solver: Option<solver::External>,
    listen: Option<SocketAddr>,
    pub host_names: Vec<HostName>,
    tls: Option<remote::TlsFiles>,
    /// Read apart, since the TOML reader's errors quote the line, and a URL can hold a password.
    all_sky: Option<String>,
    /// Likewise.
    public_url: Option<String>,
    #[serde(skip)]
    pub public_origin: Option<Origin>,
    // Each is named, as serde cannot both flatten a map and refuse unknown keys by their line.
    mount: Option<Entry>,
    camera: Option<Entry>,
    focuser: Option<Entry>,
    filter_wheel: Option<Entry>,
    guider: Option<Entry>,
    cover: Option<Entry>,
    flat_panel: Option<Entry>,
    roof: Option<Entry>,
    weather: Option<Entry>,
    safety_monitor: Option<Entry>,
    switch: Option<Entry>,
    /// Those entries, once they are checked.
    #[serde(skip)]
    pub devices: BTreeMap<Equipment, Device>,
    #[serde(skip)]
    pub source: Source,
}

impl Config {
    /// The file that was named, or else the one at the usual place.
    pub fn path(given: Option<&Path>) -> anyhow::Result<PathBuf> {
        let usual = || Some(dirs::config_dir()?.join("nightwarden/config.toml"));
        given.map(PathBuf::from).or_else(usual).context("there is no home folder to look in; give --config")
    }

    pub fn load(path: &Path) -> anyhow::Result<Self> {
        Self::parse(Source::read(path)?)
    }

    /// A missing file reads as an empty one. One that is there and cannot be read is still an error.
    pub fn load_or_blank(path: &Path) -> anyhow::Result<Self> {
        if is_missing(path) { Self::parse(Source::new(path, String::new())) } else { Self::load(path) }
    }

    pub fn parse(source: Source) -> anyhow::Result<Self> {
        let mut config = Self { source: source.clone(), ..source.parse()? };
        if config.name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(source.complaint("name", "name is blank; give the rig one, or remove the line"));
        }
        for (role, entry) in config.take_entries() {
            let Some(entry) = entry else { continue };
            let device = entry.check(role).map_err(|(key, cause)| {
                let key = format!("{}.{key}", role.name());
                source.complaint(&key, format!("{key} {cause}"))
            })?;
            config.devices.insert(role, device);
        }
        config.all_sky()?;
        config.public_origin = config.read_public_url()?;
        Ok(config)
    }

    fn take_entries(&mut self) -> [(Equipment, Option<Entry>); 11] {
        [
            (Equipment::Mount, self.mount.take()),
            (Equipment::Camera, self.camera.take()),
            (Equipment::Focuser, self.focuser.take()),
            (Equipment::FilterWheel, self.filter_wheel.take()),
            (Equipment::Guider, self.guider.take()),
            (Equipment::Cover, self.cover.take()),
            (Equipment::FlatPanel, self.flat_panel.take()),
            (Equipment::Roof, self.roof.take()),
            (Equipment::Weather, self.weather.take()),
            (Equipment::SafetyMonitor, self.safety_monitor.take()),
            (Equipment::Switch, self.switch.take()),
        ]
    }

    pub fn all_sky(&self) -> anyhow::Result<Option<all_sky::Source>> {
        let folder = self.source.path.parent().unwrap_or(Path::new(""));
        let read = |text: &str| text.parse().map(|source: all_sky::Source| source.relative_to(folder));
        let source = self.all_sky.as_deref().map(read).transpose();
        source.map_err(|cause| self.source.complaint("all_sky", format!("all_sky: {cause}")))
    }

    pub fn listen(&self) -> SocketAddr {
        self.listen.unwrap_or(DEFAULT_LISTEN)
    }

    /// Simulated frames never go among real ones.
    pub fn frames_folder(&self, is_simulated: bool) -> &Path {
        self.frames_folder.as_deref().filter(|_| !is_simulated).unwrap_or(Path::new("frames"))
    }

    pub fn restart_commands(&self) -> impl Iterator<Item = (Equipment, &Program)> {
        self.devices.iter().filter_map(|(&role, device)| Some((role, device.restart_command.as_ref()?)))
    }

    pub fn settings(&self, simulated_site: Option<Site>) -> anyhow::Result<Settings> {
        let no_site = "it has no site; run nightwarden setup, or add \
            site = { latitude = 45.0, longitude = -110.0 } with your own, east positive";
        let is_simulated = simulated_site.is_some();
        let default_name = if is_simulated { "Simulated rig" } else { DEFAULT_NAME };
        let real = |role| self.devices.get(&role).filter(|_| !is_simulated);
        let simulated_focal_length = simulated_site.map(|_| sim::Sensor::default().focal_length_mm);
        let site = simulated_site.or(self.site).ok_or_else(|| self.source.complaint("site", no_site))?;
        let settings = Settings {
            optics: Optics { focal_length_mm: self.optics.focal_length_mm.or(simulated_focal_length) },
            centering: self.centering.clone(),
            autofocus: self.autofocus.clone(),
            run: self.run.clone(),
            time_zone: self.time_zone.clone().or_else(|| time_zone::of_site(site, is_simulated)),
            limits: self.limits.clone(),
            mount_kind: real(Equipment::Mount).and_then(|mount| mount.kind).unwrap_or_default(),
            roof_clears_telescope: real(Equipment::Roof).is_some_and(|roof| roof.clears_telescope),
            shared: self.devices.iter().filter_map(|(&role, device)| device.shared.then_some(role)).collect(),
            ..Settings::new(self.name.as_deref().unwrap_or(default_name), site)
        };
        // The cause opens with the key.
        settings
            .validate()
            .map_err(|cause| self.source.complaint(cause.split(' ').next().unwrap_or_default(), &cause))?;
        Ok(settings)
    }
}

/// A link to nothing is not missing: its disk may be unplugged.
pub fn is_missing(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(entries: &str) -> Settings {
        let text = format!("site = {{ latitude = 45, longitude = -110 }}\n{entries}");
        Config::parse(Source::new(Path::new("rig.toml"), text)).unwrap().settings(None).unwrap()
    }

    #[test]
    fn only_the_device_that_is_marked_is_shared() {
        let roles = Config::default().take_entries().map(|(role, _)| role);
        for marked in roles {
            let entries = roles.map(|role| {
                let driver = if role == Equipment::Guider { "'phd2'" } else { "'indi', device = 'Any'" };
                format!("{} = {{ driver = {driver}, shared = {} }}\n", role.name(), role == marked)
            });
            assert_eq!(settings(&entries.concat()).shared, [marked].into());
        }
    }

    #[test]
    fn unless_it_is_said_a_switch_is_shared_and_a_roof_can_hit_the_telescope() {
        let entry = |role, more| format!("{role} = {{ driver = 'alpaca', device = 0{more} }}\n");
        let plain = settings(&[entry("switch", ""), entry("roof", "")].concat());
        assert_eq!((plain.shared, plain.roof_clears_telescope), ([Equipment::Switch].into(), false));
        assert!(settings(&entry("roof", ", clears_telescope = true")).roof_clears_telescope);
    }

    // Tested here because a daemon started on the default port would collide with a real one.
    #[test]
    fn the_default_address_is_loopback() {
        assert_eq!(Config::default().listen().to_string(), "127.0.0.1:4242");
    }
}
