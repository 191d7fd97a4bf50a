//! A bank of switches, such as a power box with its dew heaters.

use std::ops::RangeInclusive;

use async_trait::async_trait;

use crate::{Device, Fault};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SwitchState {
    pub outlets: Vec<Outlet>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outlet {
    /// No other outlet of the bank has this name.
    pub name: String,
    /// None if it cannot be read.
    pub value: Option<f64>,
    /// One that is only on or off goes from 0 to 1 in a step of 1.
    pub range: RangeInclusive<f64>,
    /// 0 if any value in the range will do.
    pub step: f64,
    /// False for a gauge, such as a voltage.
    pub writable: bool,
    pub is_dew_heater: bool,
}

impl Outlet {
    /// Whether it can be set to this value.
    pub fn check(&self, value: f64) -> Result<(), Fault> {
        let (name, least, most) = (&self.name, self.range.start(), self.range.end());
        let cause = match value {
            _ if !self.writable => format!("{name} can only be read"),
            _ if self.is_on_or_off() && value != 0.0 && value != 1.0 => format!("{name} is either 0 or 1"),
            _ if !self.range.contains(&value) => format!("{name} goes from {least} to {most}"),
            _ => return Ok(()),
        };
        Err(Fault::new(cause))
    }

    pub fn is_on_or_off(&self) -> bool {
        self.range == (0.0..=1.0) && self.step == 1.0
    }
}

#[async_trait]
pub trait Switch: Device<SwitchState> {
    /// Changes that outlet and no other. Only readings show whether it took.
    async fn set(&self, outlet: &str, value: f64) -> Result<(), Fault>;
}
