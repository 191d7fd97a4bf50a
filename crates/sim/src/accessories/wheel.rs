//! The simulated filter wheel.

use std::time::Duration;

use async_trait::async_trait;
use devices::{Device, Fault, FilterWheel, Identity, Reading, WheelState};

use crate::{SimFault, Simulator, identity};

const FILTERS: [&str; 7] = ["L", "R", "G", "B", "Ha", "OIII", "SII"];
const WHEEL_TIME_PER_SLOT: Duration = Duration::from_millis(600);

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
