//! Suggestions, drafts, rehearsals and reports.

mod all_sky;
mod drafts;
mod rehearsals;
mod reports;
mod suggestions;

use std::sync::Arc;

use async_trait::async_trait;
use devices::{Clock, Device, Fault, FilterWheel, Identity, Reading, Stamped, WheelState};
use rig::{Gear, Rig, Saved};
use serde_json::Value;
use sim::{Sensor, Simulator};
use twin::{Disk, Mains};

use crate::bench::{NIGHT, settings};

struct NamedWheel(Vec<String>, Clock);

impl Device<WheelState> for NamedWheel {
    fn identity(&self) -> Identity {
        Identity { name: "Wheel".into(), driver: "test" }
    }

    fn read(&self) -> Reading<WheelState> {
        Ok(Stamped {
            value: WheelState { filters: self.0.clone(), slot: Some(0), moving: false },
            at: self.1.now(),
        })
    }
}

#[async_trait]
impl FilterWheel for NamedWheel {
    async fn turn_to(&self, _: usize) -> Result<(), Fault> {
        panic!("planning turns no wheel")
    }
}

/// A mount, a camera and a wheel, with the switch that powers them.
fn rig_with_filters(filters: &[&str]) -> (Arc<Rig>, Mains) {
    let (clock, mains, disk) =
        (Clock::starting_at(NIGHT.parse().unwrap(), 1.0), Mains::default(), Arc::new(Disk::default()));
    let simulator = Simulator::new(clock.clone(), settings().site, 1);
    let gear = Gear {
        mount: Some(simulator.mount()),
        camera: Some(simulator.camera(Sensor::default())),
        filter_wheel: Some(Arc::new(NamedWheel(
            filters.iter().map(|&name| name.into()).collect(),
            clock.clone(),
        ))),
        ..Gear::default()
    };
    let gear = Gear { archive: Some(disk.clone()), ..mains.plug_gear(gear) };
    let rig = Rig::start(settings(), gear, clock, disk, Saved::default());
    rig.fit_twin(Arc::new(twin::Understudy));
    (rig, mains)
}

/// The names of a list's objects, or any other field of text.
fn texts(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|each| each[field].as_str().unwrap().to_owned()).collect()
}
