//! The simulated focuser, with slack in its gears.

use std::ops::RangeInclusive;
use std::time::Duration;

use async_trait::async_trait;
use devices::{Device, Fault, Focuser, FocuserState, Identity, Reading};
use rand::{Rng, RngExt};

use crate::world::World;
use crate::{SimFault, Simulator, identity};

const TRAVEL: RangeInclusive<i32> = 0..=50_000;
const STEPS_PER_SECOND: f64 = 500.0;
const BACKLASH_STEPS: i32 = 80;
const DRIFT_STEPS: i32 = 250;
const COLD_STEPS: i32 = -100;

pub(crate) struct FocuserModel {
    from: i32,
    to: i32,
    since: Duration,
    /// Where the drawtube stood at `since`: level with the motor after a move down, and up to the
    /// backlash behind it after a move up.
    drawtube_from: i32,
    best: i32,
}

impl FocuserModel {
    /// A little out of focus, as a rig is at dusk.
    pub fn new(random: &mut impl Rng) -> Self {
        let best = random.random_range(20_000..30_000);
        let at = best + random.random_range(60..140) * if random.random() { 1 } else { -1 };
        Self { from: at, to: at, since: Duration::ZERO, drawtube_from: at, best }
    }

    fn motor(&self, now: Duration) -> i32 {
        let steps = (now.saturating_sub(self.since).as_secs_f64() * STEPS_PER_SECOND) as i32;
        self.from + (self.to - self.from).clamp(-steps, steps)
    }

    pub fn drawtube(&self, now: Duration) -> i32 {
        let motor = self.motor(now);
        self.drawtube_from.clamp(motor - BACKLASH_STEPS, motor)
    }

    fn head_for(&mut self, to: i32, now: Duration) {
        *self = Self {
            from: self.motor(now),
            to,
            since: now,
            drawtube_from: self.drawtube(now),
            best: self.best,
        };
    }
}

impl World {
    pub fn best_focus(&self) -> i32 {
        let shift = |fault, steps| if self.has(fault) { steps } else { 0 };
        self.focuser.best + shift(SimFault::FocusDrift, DRIFT_STEPS) + shift(SimFault::ColdSnap, COLD_STEPS)
    }
}

pub(crate) struct SimFocuser(pub Simulator);

impl Device<FocuserState> for SimFocuser {
    fn identity(&self) -> Identity {
        identity("Simulated focuser")
    }

    fn read(&self) -> Reading<FocuserState> {
        self.0.report(|world| {
            let position = world.focuser.motor(world.now.elapsed);
            FocuserState {
                position,
                travel: TRAVEL,
                moving: position != world.focuser.to,
                temperature_c: Some(world.air_celsius()),
            }
        })
    }
}

#[async_trait]
impl Focuser for SimFocuser {
    async fn move_to(&self, position: i32) -> Result<(), Fault> {
        if !TRAVEL.contains(&position) {
            return Err(Fault::new("that is beyond the focuser's travel"));
        }
        self.0.with_world(|world| {
            if !world.has(SimFault::FocuserJam) {
                world.focuser.head_for(position, world.now.elapsed);
            }
        });
        Ok(())
    }

    async fn halt(&self) -> Result<(), Fault> {
        self.0.with_world(|world| {
            let now = world.now.elapsed;
            world.focuser.head_for(world.focuser.motor(now), now);
        });
        Ok(())
    }
}
