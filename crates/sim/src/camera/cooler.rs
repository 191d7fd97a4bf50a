//! The simulated sensor's temperature.

use std::time::Duration;

use crate::SimFault;
use crate::world::World;

const TIME_CONSTANT_SECONDS: f64 = 15.0;
const MOST_BELOW_THE_AIR: f64 = 35.0;
const MOST_BELOW_THE_AIR_WHEN_WEAK: f64 = 10.0;

#[derive(Default)]
pub(crate) struct CoolerModel {
    pub set_point: Option<f64>,
    /// When the set point last changed, and the sensor's temperature then.
    changed: Option<(Duration, f64)>,
}

impl World {
    pub fn sensor_celsius(&self) -> f64 {
        let (cooler, air) = (&self.camera.cooler, self.air_celsius());
        let Some((since, from)) = cooler.changed else { return air };
        let goal = cooler.set_point.unwrap_or(air).clamp(air - self.cooler_reach(), air);
        let seconds = self.now.elapsed.saturating_sub(since).as_secs_f64();
        goal + (from - goal) * (-seconds / TIME_CONSTANT_SECONDS).exp()
    }

    pub(super) fn cooler_power_percent(&self) -> f64 {
        let share = (self.air_celsius() - self.sensor_celsius()) / self.cooler_reach();
        self.camera.cooler.set_point.map_or(0.0, |_| (100.0 * share).clamp(0.0, 100.0))
    }

    fn cooler_reach(&self) -> f64 {
        if self.has(SimFault::CoolerWeak) { MOST_BELOW_THE_AIR_WHEN_WEAK } else { MOST_BELOW_THE_AIR }
    }

    pub(super) fn set_cooler(&mut self, set_point: Option<f64>) {
        let changed = Some((self.now.elapsed, self.sensor_celsius()));
        self.camera.cooler = CoolerModel { set_point, changed };
    }
}
