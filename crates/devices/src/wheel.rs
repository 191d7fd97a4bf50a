//! The filter wheel.

use async_trait::async_trait;

use crate::{Device, Fault};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WheelState {
    /// Names in slot order.
    pub filters: Vec<String>,
    /// Counted from zero. None while the wheel turns, or when it does not know.
    pub slot: Option<usize>,
    pub moving: bool,
}

impl WheelState {
    pub fn filter(&self) -> Option<&str> {
        self.filters.get(self.slot?).map(String::as_str)
    }
}

#[async_trait]
pub trait FilterWheel: Device<WheelState> {
    /// Starts the turn; only readings show whether it arrived.
    async fn turn_to(&self, slot: usize) -> Result<(), Fault>;
}
