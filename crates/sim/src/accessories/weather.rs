//! The simulated weather station and safety monitor.

use devices::{Device, Identity, Reading, Safety, Stamped, WeatherState};

use crate::{SimFault, Simulator, identity};

pub(crate) struct SimWeather(pub Simulator);

impl Device<WeatherState> for SimWeather {
    fn identity(&self) -> Identity {
        identity("Simulated weather station")
    }

    fn read(&self) -> Reading<WeatherState> {
        self.0.with_world(|world| {
            let heard = |fault| world.has(fault) && !world.has(SimFault::WeatherSilent);
            let (rain, cloud) = (heard(SimFault::Rain), heard(SimFault::Cloud));
            let (windy, damp) = (heard(SimFault::Wind), rain || heard(SimFault::Dew));
            let value = WeatherState {
                safety: match (rain, cloud) {
                    _ if world.has(SimFault::WeatherUnjudged) => Safety::Unknown,
                    (true, _) => Safety::Unsafe("rain".into()),
                    (_, true) => Safety::Warning("cloud".into()),
                    _ => Safety::Safe,
                },
                temperature_c: Some(world.air_celsius()),
                humidity_percent: Some(if damp { 98.0 } else { 55.0 }),
                wind_speed_kph: Some(if windy { 35.0 } else { 6.0 }),
                rain_mm_per_hour: Some(if rain { 4.0 } else { 0.0 }),
                cloud_cover_percent: Some(if rain || cloud { 100.0 } else { 0.0 }),
                ..WeatherState::default()
            };
            Ok(Stamped { value, at: world.last_weather_report })
        })
    }
}

pub(crate) struct SimSafetyMonitor(pub Simulator);

impl Device<Safety> for SimSafetyMonitor {
    fn identity(&self) -> Identity {
        identity("Simulated safety monitor")
    }

    fn read(&self) -> Reading<Safety> {
        self.0.report(|world| match world.has(SimFault::Rain) || world.has(SimFault::MonitorUnsafe) {
            true => Safety::Unsafe("the safety monitor says so".into()),
            false => Safety::Safe,
        })
    }
}
