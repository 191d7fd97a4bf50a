//! Gives the rig the configuration's restart commands.

use std::collections::BTreeMap;
use std::pin::Pin;
use std::sync::Arc;

use devices::Clock;
use drivers::Program;
use rig::Restart;
use trust::Equipment;

use crate::config::Config;

struct Command(Program, Clock);

impl Restart for Command {
    fn restart<'own: 'call, 'call>(
        &'own self,
    ) -> Pin<Box<dyn Future<Output = Result<(), String>> + Send + 'call>> {
        Box::pin(self.0.run(&self.1))
    }
}

pub fn configured(config: &Config, clock: &Clock) -> BTreeMap<Equipment, Arc<dyn Restart>> {
    let restart = |program: &Program| Arc::new(Command(program.clone(), clock.clone())) as _;
    config.restart_commands().map(|(device, program)| (device, restart(program))).collect()
}
