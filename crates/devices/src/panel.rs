//! The light panel for flats.

use async_trait::async_trait;

use crate::{Device, Fault};

#[derive(Clone, Debug, PartialEq)]
pub struct PanelState {
    pub on: bool,
    /// Of its brightest. None for a panel that is only on or off.
    pub brightness_percent: Option<f64>,
    /// The light is still on its way to what was asked.
    pub changing: bool,
}

#[async_trait]
pub trait FlatPanel: Device<PanelState> {
    /// Lights the panel at that share of its brightest, or turns it off. Only readings show the result.
    async fn set_light(&self, percent: Option<f64>) -> Result<(), Fault>;
}
