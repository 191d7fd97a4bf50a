//! The simulated gear around the mount and the camera.

mod panel;
mod power_box;
mod shutters;
mod weather;
mod wheel;

use std::time::Duration;

pub(crate) use panel::SimPanel;
pub(crate) use power_box::{PowerBoxModel, SimPowerBox};
pub(crate) use shutters::{CoverModel, SimCover, SimRoof};
pub(crate) use weather::{SimSafetyMonitor, SimWeather};
pub(crate) use wheel::{SimWheel, WheelModel};

use crate::SimFault;
use crate::world::World;

impl World {
    fn arrival(&self, takes: Duration, jam: SimFault) -> Duration {
        if self.has(jam) { Duration::MAX } else { self.now.elapsed + takes }
    }
}
