//! Builds the gear that the rig is given: real drivers, or the simulator.

use std::collections::HashMap;
use std::sync::Arc;

use clap::Args;
use devices::Clock;
use drivers::{indi, phd2};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use rig::{Gear, PixelDarkroom, Settings};
use sim::{Sensor, Simulator};
use sky::{Night, Site};

use crate::config::{Address, Config, Driver, GuiderDriver};
use crate::restarts;

const FASTEST_SIM_SPEED: f64 = 1000.0;

#[derive(Args)]
pub struct SimOptions {
    /// When the simulated clock starts, such as 2027-03-01T04:00:00Z [default: after dusk tonight]
    #[arg(long, requires = "sim", value_name = "TIME", value_parser = parse_start)]
    sim_start: Option<Timestamp>,
    /// How many times faster than real time the rig's whole clock runs, up to 1000 [default: 1]
    #[arg(long, requires = "sim", value_name = "N", value_parser = parse_speed)]
    sim_speed: Option<f64>,
    /// The simulated site, east positive [default: 45,-110]
    #[arg(long, requires = "sim", value_name = "LAT,LON", value_parser = parse_site, allow_hyphen_values = true)]
    sim_site: Option<Site>,
    /// Picks the simulated rig's errors [default: 0]
    #[arg(long, requires = "sim", value_name = "N")]
    sim_seed: Option<u64>,
}

impl SimOptions {
    pub fn site(&self, configured: Option<Site>) -> Result<Site, sky::InvalidValue> {
        self.sim_site.or(configured).map_or_else(|| Site::new(45.0, -110.0, 1200.0), Ok)
    }
}

pub fn simulated_gear(options: &SimOptions, settings: &Settings) -> (Clock, Gear, Simulator) {
    let (site, mut sensor) = (settings.site, Sensor::default());
    sensor.focal_length_mm = settings.optics.focal_length_mm.unwrap_or(sensor.focal_length_mm);
    let start = options.sim_start.unwrap_or_else(|| after_dusk(site, Clock::system().now().utc));
    let clock = Clock::starting_at(start, options.sim_speed.unwrap_or(1.0));
    let simulator = Simulator::new(clock.clone(), site, options.sim_seed.unwrap_or_default());
    let gear = Gear {
        mount: Some(simulator.mount()),
        camera: Some(simulator.camera(sensor)),
        focuser: Some(simulator.focuser()),
        filter_wheel: Some(simulator.filter_wheel()),
        guider: Some(simulator.guider()),
        cover: Some(simulator.cover()),
        flat_panel: Some(simulator.flat_panel()),
        switch: Some(simulator.switch()),
        restarts: twin::restarts(&simulator),
        weather: Some(simulator.weather()),
        ..Gear::default()
    };
    (clock, gear, simulator)
}

/// Returns at once. A server that is down is reported by its devices, and tried until it is up.
pub fn real_gear(config: &Config, settings: &Settings, clock: &Clock) -> Gear {
    let mut clients = HashMap::new();
    let mut client = |driver: Driver, address: &Address| match driver {
        Driver::Indi => clients
            .entry(address.clone())
            .or_insert_with(|| indi::Client::connect(address.0.clone(), clock.clone()))
            .clone(),
    };
    let mount = config
        .mount
        .as_ref()
        .map(|mount| client(mount.driver, &mount.address).mount(&mount.device, settings.site, mount.epoch));
    let [camera, focuser, wheel, weather] =
        [&config.camera, &config.focuser, &config.filter_wheel, &config.weather].map(|entry| {
            entry.as_ref().map(|entry| (client(entry.driver, &entry.address), entry.device.as_str()))
        });
    Gear {
        darkroom: Some(Arc::new(PixelDarkroom { external: config.solver.clone() })),
        mount,
        camera: camera.map(|(client, device)| client.camera(device, settings.optics.focal_length_mm)),
        focuser: focuser.map(|(client, device)| client.focuser(device)),
        filter_wheel: wheel.map(|(client, device)| client.filter_wheel(device)),
        guider: config.guider.as_ref().map(|guider| match guider.driver {
            GuiderDriver::Phd2 => {
                Arc::new(phd2::Client::connect(guider.address.0.clone(), clock.clone())) as _
            }
        }),
        weather: weather.map(|(client, device)| client.weather(device)),
        restarts: restarts::configured(config, clock),
        ..Gear::default()
    }
}

/// The configured names, and the machine's own as a home network spells it.
pub fn host_names(config: &Config) -> Vec<String> {
    let own = gethostname::gethostname().to_string_lossy().into_owned();
    [format!("{own}.local"), own]
        .into_iter()
        .chain(config.host_names.iter().map(|name| name.0.clone()))
        .collect()
}

/// Where the night never gets fully dark, its darkest hours stand in.
fn after_dusk(site: Site, now: Timestamp) -> Timestamp {
    let night = Night::current_or_next(site, now);
    let (mark, minutes) = night.dusk.map_or((night.midnight, -60), |dusk| (dusk, 15));
    mark.checked_add(SignedDuration::from_mins(minutes)).unwrap_or(mark)
}

/// The Sun's and Moon's series hold for these years, and one outside them is a slip of the hand.
fn parse_start(text: &str) -> Result<Timestamp, &'static str> {
    let start = text
        .parse()
        .ok()
        .filter(|start: &Timestamp| (1900..=2100).contains(&Offset::UTC.to_datetime(*start).year()));
    start.ok_or("it must be a time with its offset, in the years 1900 to 2100, such as 2027-03-01T04:00:00Z")
}

fn parse_speed(text: &str) -> Result<f64, String> {
    let speed = text.parse().ok().filter(|speed| (0.1..=FASTEST_SIM_SPEED).contains(speed));
    speed.ok_or_else(|| format!("it must be a number from 0.1 to {FASTEST_SIM_SPEED}"))
}

fn parse_site(text: &str) -> Result<Site, String> {
    let numbers = text
        .split_once(',')
        .and_then(|(latitude, longitude)| latitude.trim().parse().ok().zip(longitude.trim().parse().ok()));
    let (latitude, longitude) =
        numbers.ok_or("it must be a latitude and a longitude in degrees, such as 45,-110")?;
    Site::new(latitude, longitude, 0.0).map_err(|invalid| invalid.to_string())
}
