//! The simulated power box: two dew heaters, a spare socket and a voltmeter.

use async_trait::async_trait;
use devices::{Device, Fault, Identity, Outlet, Reading, Switch, SwitchState};

use crate::{Simulator, identity};

pub(crate) struct PowerBoxModel(SwitchState);

impl Default for PowerBoxModel {
    fn default() -> Self {
        let outlet = |name: &str, most: f64, is_dew_heater| Outlet {
            name: name.into(),
            value: Some(0.0),
            range: 0.0..=most,
            step: 1.0,
            writable: true,
            is_dew_heater,
        };
        let supply =
            Outlet { value: Some(12.6), step: 0.0, writable: false, ..outlet("Supply volts", 15.0, false) };
        let outlets = vec![
            outlet("Main dew heater", 100.0, true),
            outlet("Guider dew heater", 100.0, true),
            outlet("Spare socket", 1.0, false),
            supply,
        ];
        Self(SwitchState { outlets })
    }
}

impl PowerBoxModel {
    pub fn keeps_dew_off(&self) -> bool {
        self.0.outlets.first().is_some_and(|main_heater| main_heater.value >= Some(50.0))
    }
}

pub(crate) struct SimPowerBox(pub Simulator);

impl Device<SwitchState> for SimPowerBox {
    fn identity(&self) -> Identity {
        identity("Simulated power box")
    }

    fn read(&self) -> Reading<SwitchState> {
        self.0.report(|world| world.power_box.0.clone())
    }
}

#[async_trait]
impl Switch for SimPowerBox {
    async fn set(&self, name: &str, value: f64) -> Result<(), Fault> {
        self.0.with_world(|world| {
            let outlet = world.power_box.0.outlets.iter_mut().find(|outlet| outlet.name == name);
            let outlet = outlet.ok_or_else(|| Fault::new("it has no such outlet"))?;
            outlet.check(value)?;
            outlet.value = Some(value);
            Ok(())
        })
    }
}
