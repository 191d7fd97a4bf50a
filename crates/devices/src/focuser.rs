//! The focuser.

use async_trait::async_trait;

use crate::{Device, Fault};

#[derive(Clone, Debug, PartialEq)]
pub struct FocuserState {
    pub position: i32,
    pub travel: std::ops::RangeInclusive<i32>,
    /// From the moment a move is sent until the driver says that it has ended.
    pub moving: bool,
    pub temperature_c: Option<f64>,
}

#[async_trait]
pub trait Focuser: Device<FocuserState> {
    /// Starts the move; only readings show whether it arrived.
    async fn move_to(&self, position: i32) -> Result<(), Fault>;

    async fn halt(&self) -> Result<(), Fault>;
}
