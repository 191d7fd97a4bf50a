//! The devices that a rig is given, and the read-only view of them that the rest of it shares.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use devices::{
    AllSky, Camera, CameraState, Clock, Cover, Device, Fault, FilterWheel, FlatPanel, Focuser, FocuserState,
    Guider, GuiderState, Mount, MountState, PanelState, Reading, Safety, Shutter, Stamped, Switch,
    SwitchState, WeatherState, WheelState,
};
use trust::{Equipment, Refusal, spoken};

use crate::{Archive, Darkroom, Restart, Rig};

/// Drivers ask a quiet one every few seconds.
const SHUTTER_SILENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Default)]
pub struct Gear {
    /// None measures real pixels, with the bundled solver alone.
    pub darkroom: Option<Arc<dyn Darkroom>>,
    /// Where a run's frames go. Without one, no run starts.
    pub archive: Option<Arc<dyn Archive>>,
    pub restarts: BTreeMap<Equipment, Arc<dyn Restart>>,
    pub camera: Option<Arc<dyn Camera>>,
    pub focuser: Option<Arc<dyn Focuser>>,
    pub guider: Option<Arc<dyn Guider>>,
    pub mount: Option<Arc<dyn Mount>>,
    pub filter_wheel: Option<Arc<dyn FilterWheel>>,
    pub cover: Option<Arc<dyn Cover>>,
    pub roof: Option<Arc<dyn Cover>>,
    pub flat_panel: Option<Arc<dyn FlatPanel>>,
    pub switch: Option<Arc<dyn Switch>>,
    pub weather: Instrument<WeatherState>,
    pub safety_monitor: Instrument<Safety>,
    pub all_sky: Option<Arc<dyn AllSky>>,
}

/// None where no such device is fitted.
pub(crate) type Instrument<State> = Option<Arc<dyn Device<State>>>;

#[derive(Clone)]
pub(crate) struct Instruments {
    pub mount: Instrument<MountState>,
    pub camera: Instrument<CameraState>,
    pub focuser: Instrument<FocuserState>,
    pub guider: Instrument<GuiderState>,
    pub wheel: Instrument<WheelState>,
    pub cover: Instrument<Shutter>,
    pub roof: Instrument<Shutter>,
    pub flat_panel: Instrument<PanelState>,
    pub switch: Instrument<SwitchState>,
    pub weather: Instrument<WeatherState>,
    pub safety_monitor: Instrument<Safety>,
}

impl Instruments {
    pub fn has(&self, device: Equipment) -> bool {
        self.heard_at(device).is_some()
    }

    /// The monotonic time of a fitted device's latest reading, if it answers.
    pub fn heard_at(&self, device: Equipment) -> Option<Option<Duration>> {
        fn at<State>(instrument: &Instrument<State>) -> Option<Option<Duration>> {
            read(instrument).map(|reading| reading.ok().map(|stamped| stamped.at.elapsed))
        }
        match device {
            Equipment::Mount => at(&self.mount),
            Equipment::Camera => at(&self.camera),
            Equipment::Focuser => at(&self.focuser),
            Equipment::FilterWheel => at(&self.wheel),
            Equipment::Guider => at(&self.guider),
            Equipment::Cover => at(&self.cover),
            Equipment::Roof => at(&self.roof),
            Equipment::FlatPanel => at(&self.flat_panel),
            Equipment::Switch => at(&self.switch),
            Equipment::Weather => at(&self.weather),
            Equipment::SafetyMonitor => at(&self.safety_monitor),
        }
    }
}

impl Gear {
    pub(crate) fn instruments(&self) -> Instruments {
        Instruments {
            mount: self.mount.clone().map(|mount| mount as _),
            camera: self.camera.clone().map(|camera| camera as _),
            focuser: self.focuser.clone().map(|focuser| focuser as _),
            guider: self.guider.clone().map(|guider| guider as _),
            wheel: self.filter_wheel.clone().map(|wheel| wheel as _),
            cover: self.cover.clone().map(|cover| cover as _),
            roof: self.roof.clone().map(|roof| roof as _),
            flat_panel: self.flat_panel.clone().map(|panel| panel as _),
            switch: self.switch.clone().map(|switch| switch as _),
            weather: self.weather.clone(),
            safety_monitor: self.safety_monitor.clone(),
        }
    }
}

impl Rig {
    pub(crate) fn panel_state(&self) -> Result<PanelState, Refusal> {
        state_of(&self.instruments.flat_panel, "flat panel")
    }

    pub(crate) fn switch_state(&self) -> Result<SwitchState, Refusal> {
        state_of(&self.instruments.switch, "switch")
    }
}

/// The latest state of a device that an action cannot do without.
pub(crate) fn state_of<State>(
    instrument: &Instrument<State>,
    device: &'static str,
) -> Result<State, Refusal> {
    match read(instrument).ok_or(Refusal::NotFitted(device))? {
        Ok(stamped) => Ok(stamped.value),
        Err(fault) => Err(Refusal::NotAnswering { device, cause: fault.to_string() }),
    }
}

/// A cover or a roof may have been moved by hand since its driver hung.
pub(crate) fn read_shutter(instrument: &Instrument<Shutter>, clock: &Clock) -> Option<Reading<Shutter>> {
    let unless_old = |stamped: Stamped<Shutter>| match stamped.age(clock.now()) > SHUTTER_SILENCE {
        true => Err(Fault::new(format!("its last reading is over {} old", spoken(SHUTTER_SILENCE)))),
        false => Ok(stamped),
    };
    read(instrument).map(|reading| reading.and_then(unless_old))
}

pub(crate) fn read<State>(instrument: &Instrument<State>) -> Option<Reading<State>> {
    instrument.as_ref().map(|device| device.read())
}
