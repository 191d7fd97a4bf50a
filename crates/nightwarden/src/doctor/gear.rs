//! Whether each device answers, and whether the weather is being judged.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use devices::{AllSky, CameraState, Clock, Device, Fault, MountState, Safety, WeatherState};
use futures_util::future::join_all;
use rig::checks::Sighting;
use rig::{Gear, Settings};
use server::setup::Check;
use sky::Moment;
use trust::Equipment;

use super::{failed, ok, warning};
use crate::config::{Config, Driver, Place};
use crate::setup::probe;

const POLL: Duration = Duration::from_millis(50);

type View<State> = Option<Arc<dyn Device<State>>>;

/// The halves of the devices that cannot move anything.
pub struct Probes {
    pub mount: View<MountState>,
    pub camera: View<CameraState>,
    weather: View<WeatherState>,
    safety_monitor: View<Safety>,
    all_sky: Option<Arc<dyn AllSky>>,
    all: Vec<(Equipment, Place, Pulse)>,
}

/// A device's name, and when it last answered.
type Pulse = Box<dyn Fn() -> (String, Result<Moment, Fault>) + Send + Sync>;

fn pulse<State, Fitted: Device<State> + ?Sized + 'static>(device: &Option<Arc<Fitted>>) -> Option<Pulse> {
    let device = device.clone()?;
    Some(Box::new(move || (device.identity().name, device.read().map(|stamped| stamped.at))))
}

impl Probes {
    pub fn new(config: &Config, gear: &Gear) -> Self {
        let all = config.devices.iter().filter_map(|(&role, device)| {
            let pulse = match role {
                Equipment::Mount => pulse(&gear.mount),
                Equipment::Camera => pulse(&gear.camera),
                Equipment::Focuser => pulse(&gear.focuser),
                Equipment::FilterWheel => pulse(&gear.filter_wheel),
                Equipment::Guider => pulse(&gear.guider),
                Equipment::Cover => pulse(&gear.cover),
                Equipment::FlatPanel => pulse(&gear.flat_panel),
                Equipment::Roof => pulse(&gear.roof),
                Equipment::Weather => pulse(&gear.weather),
                Equipment::SafetyMonitor => pulse(&gear.safety_monitor),
                Equipment::Switch => pulse(&gear.switch),
            };
            Some((role, device.place.clone(), pulse?))
        });
        Self {
            mount: gear.mount.clone().map(|mount| mount as _),
            camera: gear.camera.clone().map(|camera| camera as _),
            weather: gear.weather.clone(),
            safety_monitor: gear.safety_monitor.clone(),
            all_sky: gear.all_sky.clone(),
            all: all.collect(),
        }
    }

    /// Returns once every device whose server is up has answered, and the weather has been judged.
    pub async fn answered(&self, clock: &Clock) {
        let servers: BTreeSet<_> = self.all.iter().map(|(_, place, _)| &place.address).collect();
        let probes = servers.into_iter().map(|address| async move { (address, probe(address, clock).await) });
        let up: BTreeSet<_> =
            join_all(probes).await.into_iter().filter_map(|(it, is_up)| is_up.then_some(it)).collect();
        loop {
            clock.sleep(POLL).await;
            let is_awaited =
                |(_, place, pulse): &(_, Place, Pulse)| up.contains(&place.address) && pulse().1.is_err();
            if !self.all.iter().any(is_awaited) && !self.verdicts().contains(&Safety::Unknown) {
                return;
            }
        }
    }

    pub fn devices(&self, settings: &Settings, now: Moment) -> Vec<Check> {
        if self.all.is_empty() {
            return vec![warning("devices", "the configuration names no device", "Run set-up to find them.")];
        }
        let check = |(role, place, pulse): &(Equipment, Place, Pulse)| {
            let (name, heard) = pulse();
            let silence = heard
                .map_err(|fault| fault.to_string())
                .and_then(|at| self.check_age(*role, at, settings, now));
            match silence {
                Ok(()) => ok(role.name(), format!("{name} answers at {}", place.address)),
                Err(cause) => failed(role.name(), format!("{name} does not answer: {cause}"), remedy(place)),
            }
        };
        self.all.iter().map(check).collect()
    }

    /// By the rig's own measures of silence.
    fn check_age(&self, role: Equipment, at: Moment, settings: &Settings, now: Moment) -> Result<(), String> {
        let age = now.elapsed.saturating_sub(at.elapsed).as_secs_f64();
        let is_stale = match role {
            Equipment::Mount => {
                let reading = self.mount.as_ref().map(|mount| mount.read());
                Sighting::of(reading.as_ref(), settings.site, now).is_err()
            }
            Equipment::Weather | Equipment::SafetyMonitor => age >= settings.limits.weather_silence_seconds,
            _ => false,
        };
        if is_stale { Err(format!("its last reading is {age:.0} s old")) } else { Ok(()) }
    }

    fn verdicts(&self) -> Vec<Safety> {
        let station = self.weather.iter().filter_map(|station| Some(station.read().ok()?.value.safety));
        station
            .chain(self.safety_monitor.iter().filter_map(|monitor| Some(monitor.read().ok()?.value)))
            .collect()
    }

    /// None while a device that judges the weather does not answer, which its own check reports.
    pub fn weather(&self) -> Option<Check> {
        const NAME: &str = "weather_verdict";
        let verdicts = self.verdicts();
        let fitted = usize::from(self.weather.is_some()) + usize::from(self.safety_monitor.is_some());
        let danger = verdicts.iter().find_map(|verdict| match verdict {
            Safety::Unsafe(cause) => Some(cause),
            _ => None,
        });
        Some(match danger {
            _ if fitted == 0 => {
                ok(NAME, "there is no weather station or safety monitor, so the rig cannot see rain")
            }
            _ if verdicts.len() < fitted => return None,
            _ if verdicts.iter().all(|verdict| *verdict == Safety::NoOpinion) => failed(
                NAME,
                "the weather station measures nothing that it could judge the weather by, so every slew is refused",
                "Add a safety monitor, give the station's driver limits for rain, cloud or wind, or choose no weather station in set-up.",
            ),
            _ if verdicts.contains(&Safety::Unknown) => failed(
                NAME,
                "the weather has not been judged, so every slew is refused",
                "Give the driver a minute. If that does not help, check its limits and its update period.",
            ),
            Some(cause) => warning(
                NAME,
                format!("the weather is not safe ({cause}), so slews are refused for now"),
                "If the sky is in fact fine, check the limits in the driver.",
            ),
            None => ok(NAME, "the weather is judged to be safe"),
        })
    }

    pub async fn all_sky(&self, clock: &Clock, patience: Duration) -> Option<Check> {
        let fix = "Check all_sky in the configuration, and that the camera's program is running.";
        Some(match clock.within(patience, self.all_sky.as_ref()?.picture()).await {
            Some(Ok(_)) => ok("all_sky", "the all-sky picture arrives"),
            Some(Err(fault)) => failed("all_sky", format!("there is no all-sky picture: {fault}"), fix),
            None => warning("all_sky", "the all-sky picture has not arrived yet", fix),
        })
    }
}

fn remedy(place: &Place) -> String {
    let address = &place.address;
    match place.driver() {
        Driver::Indi => format!(
            "Switch it on, and start indiserver with its driver at {address}. If it will not connect, set its port in an INDI control panel such as Ekos's. If it has been renamed, run set-up again."
        ),
        Driver::Alpaca => format!(
            "Switch it on, start its Alpaca server at {address}, and let that through the firewall. If it has moved or been replaced, run set-up again."
        ),
        Driver::Phd2 => format!("Start PHD2 at {address}, and tick Tools → Enable Server."),
    }
}
