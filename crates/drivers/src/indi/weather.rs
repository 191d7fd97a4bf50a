//! A weather station.

use std::time::Duration;

use devices::{Device, Fault, Identity, Reading, Safety, Stamped, WeatherState};
use parking_lot::Mutex;
use sky::Moment;

use super::cache::{CachedDevice, Heard};
use super::hub::Follower;
use super::property::Property;
use super::remote::{Line, Remote};
use super::wire::{State, Value, Write};

pub const PARAMETERS: &str = "WEATHER_PARAMETERS";
pub const PERIOD: &str = "WEATHER_UPDATE";
pub const SAFETY_STATUS: &str = "SAFETY_STATUS";

/// The age at which the rig stops trusting a measurement.
const STALE: Duration = Duration::from_secs(180);
/// A station that has just connected measures by itself within this time.
const FIRST_MEASUREMENT: Duration = Duration::from_secs(2);
/// A refresh may be a paid request, so a link that keeps dropping must not cause many.
const REFRESH_EVERY: Duration = Duration::from_secs(600);

pub struct IndiWeather {
    remote: Remote,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    link: u64,
    began: Duration,
    measured_at: Option<Moment>,
    failing: bool,
    /// Outlives the link.
    refreshed_at: Option<Duration>,
}

impl Log {
    fn renew(&mut self, link: u64, now: Moment) -> &mut Self {
        if self.link != link {
            *self = Self { link, began: now.elapsed, refreshed_at: self.refreshed_at, ..Self::default() };
        }
        self
    }
}

impl IndiWeather {
    pub fn new(remote: Remote) -> Self {
        Self { remote, log: Mutex::default() }
    }

    pub fn reading(&self, line: &Line) -> Reading<WeatherState> {
        let parameters =
            line.get(PARAMETERS).ok_or_else(|| Fault::new("the driver shows no weather readings"))?;
        let mut log = self.log.lock();
        let log = log.renew(line.link, line.now);
        let safety = verdict(line);
        let fresh = log.measured_at.is_some_and(|at| line.since(at.elapsed) < STALE);
        let trouble = if log.failing || parameters.state == State::Alert {
            Some(line.fault("the driver cannot read the weather"))
        } else if fresh {
            None
        } else {
            slow_period(line)
        };
        match (log.measured_at, trouble) {
            (Some(at), None) => Ok(Stamped { value: measurements(parameters, safety), at }),
            // A station that fails in the rain has not said that the rain stopped.
            (Some(at), Some(_)) if matches!(safety, Safety::Unsafe(_)) => {
                Ok(Stamped { value: measurements(parameters, safety), at })
            }
            (_, trouble) => {
                Err(trouble.unwrap_or_else(|| Fault::new("the station has not measured anything yet")))
            }
        }
    }
}

impl Follower for IndiWeather {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn hear(&self, device: &CachedDevice, property: &str, how: Heard, now: Moment) {
        let Some(parameters) = device.get(property).filter(|_| property == PARAMETERS) else { return };
        let mut log = self.log.lock();
        let log = log.renew(device.link, now);
        match parameters.state {
            // The lights come before the numbers, so the verdict is as new as this.
            State::Ok if how.is_update() => (log.measured_at, log.failing) = (Some(now), false),
            State::Alert => log.failing = true,
            _ => {}
        }
    }

    /// Nothing says how old the values of an already running station are, so it is asked for new ones.
    fn tend(&self, line: &mut Line) {
        let mut log = self.log.lock();
        let log = log.renew(line.link, line.now);
        if log.measured_at.is_none()
            && !log.failing
            && line.since(log.began) >= FIRST_MEASUREMENT
            && log.refreshed_at.is_none_or(|at| line.since(at) >= REFRESH_EVERY)
            && line.write(Write::switch_on("WEATHER_REFRESH", "REFRESH")).is_ok()
        {
            log.refreshed_at = Some(line.now.elapsed);
        }
    }
}

impl Device<WeatherState> for IndiWeather {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<WeatherState> {
        self.remote.with(|line| self.reading(line))
    }
}

/// How often to spend a request on a weather service is the owner's choice, so this only tells them.
fn slow_period(device: &CachedDevice) -> Option<Fault> {
    let pace = match device.get(PERIOD)?.number("PERIOD")? {
        0.0 => "has its updates turned off".to_owned(),
        period if period >= STALE.as_secs_f64() => format!("measures only every {period} s"),
        _ => return None,
    };
    Some(Fault::new(format!("the station {pace} (set its driver's update period to between 1 and 120 s)")))
}

/// The worst light decides. The vector's own state can only make it worse, since an override forces it to Ok.
pub fn verdict(device: &CachedDevice) -> Safety {
    let Some(status) = device.get("WEATHER_STATUS").filter(|status| !status.members.is_empty()) else {
        // With no limits to judge by, SAFETY_STATUS is Ok after any read, so only its alarm means anything.
        let alarm =
            ["WEATHER_STATUS", SAFETY_STATUS].iter().find_map(|it| causes(device.get(it)?, State::Alert));
        return alarm.map_or(Safety::NoOpinion, Safety::Unsafe);
    };
    let judged = |value: &Value| matches!(value, Value::Light(state) if *state != State::Idle);
    if let Some(causes) = causes(status, State::Alert) {
        Safety::Unsafe(causes)
    } else if !status.members.iter().all(|light| judged(&light.value)) {
        Safety::Unknown
    } else {
        causes(status, State::Busy).map_or(Safety::Safe, Safety::Warning)
    }
}

/// The lights that are in this state. None unless one of them is, or their vector.
pub fn causes(status: &Property, state: State) -> Option<String> {
    let lit = status.members.iter().filter(|light| light.value == Value::Light(state));
    let names: Vec<String> = lit.map(|light| plain_name(&light.name)).collect();
    match names.is_empty() {
        true => (status.state == state).then(|| "the station gives no reason".to_owned()),
        false => Some(names.join(", ")),
    }
}

/// WEATHER_WIND_SPEED is "wind speed", and WEATHER_RAIN_HOUR is "rain".
fn plain_name(light: &str) -> String {
    let name = light.strip_prefix("WEATHER_").unwrap_or(light);
    name.strip_suffix("_HOUR").unwrap_or(name).replace('_', " ").to_lowercase()
}

/// Drivers agree on neither names nor units, and state a unit only in the label.
fn measurements(parameters: &Property, safety: Safety) -> WeatherState {
    let any = |names: &[&str]| names.iter().find_map(|name| parameters.number(name));
    let scaled = |names: &[&str], units: &[(&str, f64)]| {
        names.iter().find_map(|name| {
            let label = &parameters.member(name)?.label;
            let (_, factor) = units.iter().find(|(unit, _)| label.contains(unit))?;
            Some(parameters.number(name)? * factor)
        })
    };
    let speeds = [("kph", 1.0), ("km/h", 1.0), ("m/s", 3.6), ("mph", 1.609_344)];
    WeatherState {
        safety,
        temperature_c: any(&["WEATHER_TEMPERATURE", "WEATHER_AMBIENT_TEMPERATURE"]),
        humidity_percent: any(&["WEATHER_HUMIDITY"]),
        dew_point_c: any(&["WEATHER_DEWPOINT", "WEATHER_DEW_POINT"]),
        pressure_hpa: any(&["WEATHER_PRESSURE", "WEATHER_BAROMETER"]),
        wind_speed_kph: scaled(&["WEATHER_WIND_SPEED"], &speeds),
        wind_gust_kph: scaled(&["WEATHER_WIND_GUST"], &speeds),
        rain_mm_per_hour: scaled(&["WEATHER_RAIN_RATE", "WEATHER_RAIN_HOUR"], &[("mm", 1.0)]),
        cloud_cover_percent: scaled(&["WEATHER_CLOUD_COVER", "WEATHER_CLOUD"], &[("%", 1.0)]),
    }
}
