//! Gives the rig the configuration's restart commands.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use devices::Clock;
use drivers::Program;
use rig::Restart;
use trust::Equipment;

use crate::config::Config;

struct Command(Program, Clock);

#[async_trait]
impl Restart for Command {
    async fn restart(&self) -> Result<(), String> {
        self.0.run(&self.1).await
    }
}

pub fn configured(config: &Config, clock: &Clock) -> BTreeMap<Equipment, Arc<dyn Restart>> {
    let restart = |program: &Program| Arc::new(Command(program.clone(), clock.clone())) as _;
    config.restart_commands().map(|(device, program)| (device, restart(program))).collect()
}
