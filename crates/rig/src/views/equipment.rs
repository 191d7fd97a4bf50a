//! The fitted devices.

use devices::{Homing, MountKind};
use serde::Serialize;
use sky::Moment;
use utoipa::ToSchema;

use super::age_seconds;
use crate::checks::Sighting;
use crate::gear::{Instrument, read};
use crate::{Optics, Rig};

/// A device that is not fitted is null.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Equipment {
    pub mount: Option<DeviceView>,
    pub filter_wheel: Option<DeviceView>,
    pub cover: Option<DeviceView>,
    pub roof: Option<DeviceView>,
    pub weather: Option<DeviceView>,
    #[schema(value_type = Option<String>)]
    pub mount_kind: Option<MountKind>,
    pub can_home: Option<bool>,
    pub has_home_sensors: Option<bool>,
    pub filters: Option<Vec<String>>,
    #[schema(value_type = Object)]
    pub optics: Optics,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DeviceView {
    pub name: String,
    pub driver: &'static str,
    pub connected: bool,
    pub age_seconds: Option<f64>,
    pub fault: Option<String>,
}

impl DeviceView {
    fn of<State>(instrument: &Instrument<State>, now: Moment) -> Option<Self> {
        let device = instrument.as_ref()?;
        let (identity, reading) = (device.identity(), device.read());
        Some(Self {
            name: identity.name,
            driver: identity.driver,
            connected: reading.is_ok(),
            age_seconds: reading.as_ref().ok().map(|stamped| age_seconds(stamped, now)),
            fault: reading.err().map(|fault| fault.to_string()),
        })
    }
}

impl Rig {
    pub fn equipment(&self) -> Equipment {
        let (instruments, now) = (&self.instruments, self.clock.now());
        let sighting = Sighting::of(read(&instruments.mount).as_ref(), self.settings.site, now);
        let homing = sighting.as_ref().ok().map(|mount| mount.state.homing);
        let mount = DeviceView::of(&instruments.mount, now).map(|view| DeviceView {
            connected: sighting.is_ok(),
            fault: view.fault.clone().or(sighting.err().map(|silence| silence.to_string())),
            ..view
        });
        Equipment {
            mount_kind: mount.as_ref().map(|_| self.settings.mount_kind),
            mount,
            filter_wheel: DeviceView::of(&instruments.wheel, now),
            cover: DeviceView::of(&instruments.cover, now),
            roof: DeviceView::of(&instruments.roof, now),
            weather: DeviceView::of(&instruments.weather, now),
            can_home: homing.map(|homing| homing != Homing::Unsupported),
            has_home_sensors: homing.map(|homing| homing == Homing::BySensors),
            filters: self.wheel_state().ok().map(|wheel| wheel.filters),
            optics: self.settings.optics.clone(),
        }
    }
}
