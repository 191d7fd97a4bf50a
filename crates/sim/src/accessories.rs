//! The simulated wheel, cover, roof and weather station.

use std::time::Duration;

use async_trait::async_trait;
use devices::{
    Cover, Device, Fault, FilterWheel, Identity, Reading, Safety, Shutter, Stamped, WeatherState, WheelState,
};

use crate::world::World;
use crate::{SimFault, Simulator, identity};

const FILTERS: [&str; 7] = ["L", "R", "G", "B", "Ha", "OIII", "SII"];
const WHEEL_TIME_PER_SLOT: Duration = Duration::from_millis(600);
const ROOF_TIME: Duration = Duration::from_secs(30);
const COVER_TIME: Duration = Duration::from_secs(8);

#[derive(Default)]
pub(crate) struct WheelModel {
    slot: usize,
    arrives: Duration,
}

impl WheelModel {
    fn slot(&self, now: Duration) -> Option<usize> {
        (now >= self.arrives).then_some(self.slot)
    }

    pub fn filter(&self, now: Duration) -> Option<&'static str> {
        FILTERS.get(self.slot(now)?).copied()
    }
}

pub(crate) struct CoverModel {
    open: bool,
    arrives: Duration,
}

impl Default for CoverModel {
    fn default() -> Self {
        Self::at_rest(true)
    }
}

impl CoverModel {
    pub fn at_rest(open: bool) -> Self {
        Self { open, arrives: Duration::ZERO }
    }

    pub fn state(&self, now: Duration) -> Shutter {
        match self.open {
            _ if now < self.arrives => Shutter::Moving,
            true => Shutter::Open,
            false => Shutter::Closed,
        }
    }
}

impl World {
    fn arrival(&self, takes: Duration, jam: SimFault) -> Duration {
        if self.has(jam) { Duration::MAX } else { self.now.elapsed + takes }
    }
}

pub(crate) struct SimWheel(pub Simulator);

impl Device<WheelState> for SimWheel {
    fn identity(&self) -> Identity {
        identity("Simulated filter wheel")
    }

    fn read(&self) -> Reading<WheelState> {
        self.0.report(|world| {
            let slot = world.wheel.slot(world.now.elapsed);
            WheelState { filters: FILTERS.map(String::from).into(), slot, moving: slot.is_none() }
        })
    }
}

#[async_trait]
impl FilterWheel for SimWheel {
    async fn turn_to(&self, slot: usize) -> Result<(), Fault> {
        if slot >= FILTERS.len() {
            return Err(Fault::new("the wheel has no such slot"));
        }
        self.0.with_world(|world| {
            let apart = world.wheel.slot.abs_diff(slot);
            let takes = WHEEL_TIME_PER_SLOT * apart.min(FILTERS.len() - apart) as u32;
            world.wheel = WheelModel { slot, arrives: world.arrival(takes, SimFault::WheelJam) };
        });
        Ok(())
    }
}

pub(crate) struct SimCover(pub Simulator);

impl Device<Shutter> for SimCover {
    fn identity(&self) -> Identity {
        identity("Simulated cover")
    }

    fn read(&self) -> Reading<Shutter> {
        self.0.report(|world| world.cover.state(world.now.elapsed))
    }
}

#[async_trait]
impl Cover for SimCover {
    async fn set_open(&self, open: bool) -> Result<(), Fault> {
        self.0.with_world(|world| {
            world.cover = CoverModel { open, arrives: world.arrival(COVER_TIME, SimFault::CoverJam) };
            world.faults.remove(&SimFault::CoverClosed);
        });
        Ok(())
    }
}

pub(crate) struct SimRoof(pub Simulator);

impl Device<Shutter> for SimRoof {
    fn identity(&self) -> Identity {
        identity("Simulated roof")
    }

    fn read(&self) -> Reading<Shutter> {
        self.0.report(|world| world.roof.state(world.now.elapsed))
    }
}

#[async_trait]
impl Cover for SimRoof {
    async fn set_open(&self, open: bool) -> Result<(), Fault> {
        self.0.with_world(|world| {
            world.roof = CoverModel { open, arrives: world.now.elapsed + ROOF_TIME };
            world.faults.remove(&SimFault::RoofClosed);
        });
        Ok(())
    }
}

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
