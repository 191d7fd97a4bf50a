//! Restart commands for the simulator's programs.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use rig::Restart;
use sim::{Program, Simulator};
use trust::Equipment;

struct Relaunch(Simulator, Program);

#[async_trait]
impl Restart for Relaunch {
    async fn restart(&self) -> Result<(), String> {
        self.0.restart(self.1).await;
        Ok(())
    }
}

pub fn restarts(simulator: &Simulator) -> BTreeMap<Equipment, Arc<dyn Restart>> {
    let programs = [(Equipment::Guider, Program::Guider), (Equipment::Camera, Program::CameraDriver)];
    programs.map(|(device, program)| (device, Arc::new(Relaunch(simulator.clone(), program)) as _)).into()
}
