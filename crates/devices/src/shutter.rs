//! Things that open and close: the telescope's cover and the roof.

use async_trait::async_trait;

use crate::{Device, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shutter {
    Open,
    Closed,
    Moving,
    /// At rest, and neither open nor closed, as after a halt.
    Ajar,
}

impl Shutter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
            Self::Moving => "moving",
            Self::Ajar => "ajar",
        }
    }
}

/// The roof is driven in the same way.
#[async_trait]
pub trait Cover: Device<Shutter> {
    /// Starts the move; only readings show whether it finished.
    async fn set_open(&self, open: bool) -> Result<(), Fault>;

    /// Stops it where it is. A fault if it moves and cannot be stopped.
    async fn halt(&self) -> Result<(), Fault>;
}
