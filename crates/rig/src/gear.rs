//! The devices that a rig is given, and the read-only view of them that the rest of it shares.

use std::sync::Arc;

use devices::{Cover, Device, FilterWheel, Mount, MountState, Reading, Shutter, WeatherState, WheelState};

#[derive(Default)]
pub struct Gear {
    pub mount: Option<Arc<dyn Mount>>,
    pub filter_wheel: Option<Arc<dyn FilterWheel>>,
    pub cover: Option<Arc<dyn Cover>>,
    pub roof: Instrument<Shutter>,
    pub weather: Instrument<WeatherState>,
}

/// None where no such device is fitted.
pub(crate) type Instrument<State> = Option<Arc<dyn Device<State>>>;

#[derive(Clone)]
pub(crate) struct Instruments {
    pub mount: Instrument<MountState>,
    pub wheel: Instrument<WheelState>,
    pub cover: Instrument<Shutter>,
    pub roof: Instrument<Shutter>,
    pub weather: Instrument<WeatherState>,
}

impl Gear {
    pub(crate) fn instruments(&self) -> Instruments {
        Instruments {
            mount: self.mount.clone().map(|mount| mount as _),
            wheel: self.filter_wheel.clone().map(|wheel| wheel as _),
            cover: self.cover.clone().map(|cover| cover as _),
            roof: self.roof.clone(),
            weather: self.weather.clone(),
        }
    }
}

pub(crate) fn read<State>(instrument: &Instrument<State>) -> Option<Reading<State>> {
    instrument.as_ref().map(|device| device.read())
}
