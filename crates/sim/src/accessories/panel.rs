//! The simulated flat panel.

use async_trait::async_trait;
use devices::{Device, Fault, FlatPanel, Identity, PanelState, Reading};

use crate::{Simulator, identity};

pub(crate) struct SimPanel(pub Simulator);

impl Device<PanelState> for SimPanel {
    fn identity(&self) -> Identity {
        identity("Simulated flat panel")
    }

    fn read(&self) -> Reading<PanelState> {
        self.0.report(|world| PanelState {
            on: world.panel_percent.is_some(),
            brightness_percent: Some(world.panel_percent.unwrap_or(0.0)),
            changing: false,
        })
    }
}

#[async_trait]
impl FlatPanel for SimPanel {
    async fn set_light(&self, percent: Option<f64>) -> Result<(), Fault> {
        if percent.is_some_and(|percent| !(0.0..=100.0).contains(&percent)) {
            return Err(Fault::new("its brightness goes from 0 to 100"));
        }
        self.0.with_world(|world| world.panel_percent = percent);
        Ok(())
    }
}
