//! The simulated cover and roof.

use std::time::Duration;

use async_trait::async_trait;
use devices::{Cover, Device, Fault, Identity, Reading, Shutter, Stamped};
use sky::Moment;

use crate::{SimFault, Simulator, identity};

const ROOF_TIME: Duration = Duration::from_secs(30);
const JAM_TIME: Duration = Duration::from_secs(5);
const COVER_TIME: Duration = Duration::from_secs(8);

pub(crate) struct CoverModel {
    goal: Shutter,
    arrives: Duration,
}

impl Default for CoverModel {
    fn default() -> Self {
        Self::at_rest(true)
    }
}

impl CoverModel {
    pub fn at_rest(open: bool) -> Self {
        Self::arriving(open, Duration::ZERO)
    }

    fn arriving(open: bool, arrives: Duration) -> Self {
        Self { goal: if open { Shutter::Open } else { Shutter::Closed }, arrives }
    }

    pub fn state(&self, now: Duration) -> Shutter {
        if now < self.arrives { Shutter::Moving } else { self.goal }
    }

    fn report(&self, at: Moment) -> Stamped<Shutter> {
        Stamped { value: self.state(at.elapsed), at }
    }

    fn halt(&mut self, now: Duration) {
        if now < self.arrives {
            *self = Self { goal: Shutter::Ajar, arrives: now };
        }
    }
}

pub(crate) struct SimCover(pub Simulator);

impl Device<Shutter> for SimCover {
    fn identity(&self) -> Identity {
        identity("Simulated cover")
    }

    fn read(&self) -> Reading<Shutter> {
        self.0.with_world(|world| Ok(world.cover.report(world.last_shutter_report)))
    }
}

#[async_trait]
impl Cover for SimCover {
    async fn set_open(&self, open: bool) -> Result<(), Fault> {
        self.0.with_world(|world| {
            world.cover = CoverModel::arriving(open, world.arrival(COVER_TIME, SimFault::CoverJam));
            world.faults.remove(&SimFault::CoverClosed);
        });
        Ok(())
    }

    async fn halt(&self) -> Result<(), Fault> {
        self.0.with_world(|world| world.cover.halt(world.now.elapsed));
        Ok(())
    }
}

pub(crate) struct SimRoof(pub Simulator);

impl Device<Shutter> for SimRoof {
    fn identity(&self) -> Identity {
        identity("Simulated roof")
    }

    fn read(&self) -> Reading<Shutter> {
        self.0.with_world(|world| Ok(world.roof.report(world.last_shutter_report)))
    }
}

#[async_trait]
impl Cover for SimRoof {
    async fn set_open(&self, open: bool) -> Result<(), Fault> {
        self.0.with_world(|world| {
            world.roof = match world.has(SimFault::RoofJam) {
                true => CoverModel { goal: Shutter::Ajar, arrives: world.now.elapsed + JAM_TIME },
                false => CoverModel::arriving(open, world.now.elapsed + ROOF_TIME),
            };
            world.faults.remove(&SimFault::RoofClosed);
        });
        Ok(())
    }

    async fn halt(&self) -> Result<(), Fault> {
        self.0.with_world(|world| world.roof.halt(world.now.elapsed));
        Ok(())
    }
}
