//! Builds the gear that the rig is given: real drivers, or the simulator.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::bail;
use clap::Args;
use devices::Clock;
use drivers::alpaca::{self, Which};
use drivers::{all_sky, indi, phd2};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use rig::{Gear, PixelDarkroom, Settings};
use sim::{Sensor, Simulator};
use sky::{Night, Site};
use trust::Equipment;

use crate::config::{Config, Handle, Place};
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
        safety_monitor: Some(simulator.safety_monitor()),
        ..Gear::default()
    };
    (clock, gear, simulator)
}

/// Returns at once. A server that is down is reported by its devices, and tried until it is up.
pub fn real_gear(config: &Config, settings: &Settings, clock: &Clock) -> anyhow::Result<Gear> {
    let mut gear = Gear {
        darkroom: Some(Arc::new(PixelDarkroom { external: config.solver.clone() })),
        restarts: restarts::configured(config, clock),
        all_sky: config.all_sky()?.map(|source| all_sky::open(source, clock.clone())),
        ..Gear::default()
    };
    let (mut indi, mut alpaca) = (HashMap::new(), HashMap::new());
    for (&role, device) in &config.devices {
        // The two clients have the same methods, and tell their devices apart differently.
        macro_rules! fit {
            ($client:expr, $which:expr) => {
                match role {
                    Equipment::Mount => gear.mount = Some($client.mount($which, settings.site, device.epoch)),
                    Equipment::Camera => {
                        gear.camera = Some($client.camera($which, settings.optics.focal_length_mm))
                    }
                    Equipment::Focuser => gear.focuser = Some($client.focuser($which)),
                    Equipment::FilterWheel => gear.filter_wheel = Some($client.filter_wheel($which)),
                    Equipment::Cover => gear.cover = Some($client.cover($which)),
                    Equipment::FlatPanel => gear.flat_panel = Some($client.flat_panel($which)),
                    Equipment::Roof => gear.roof = Some($client.roof($which)),
                    Equipment::Weather => gear.weather = Some($client.weather($which)),
                    Equipment::SafetyMonitor => gear.safety_monitor = Some($client.safety_monitor($which)),
                    Equipment::Switch => gear.switch = Some($client.switch($which)),
                    Equipment::Guider => bail!("only PHD2 can be the guider"),
                }
            };
        }
        let Place { address, handle } = device.place.clone();
        match handle {
            Handle::Indi { name } => {
                let connect = || indi::Client::connect(address.clone(), clock.clone());
                fit!(indi.entry(address.clone()).or_insert_with(connect), &name)
            }
            Handle::Alpaca { number, unique_id } => {
                let connect = || alpaca::Client::connect(address.clone(), clock.clone());
                fit!(alpaca.entry(address.clone()).or_insert_with(connect), Which { number, unique_id })
            }
            Handle::Phd2 => gear.guider = Some(Arc::new(phd2::Client::connect(address, clock.clone()))),
        }
    }
    Ok(gear)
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
