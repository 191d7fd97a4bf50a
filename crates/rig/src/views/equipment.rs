//! The fitted devices.

use devices::{Homing, MountKind};
use serde::Serialize;
use sky::Moment;
use utoipa::ToSchema;

use super::{age_seconds, rounded};
use crate::checks::Sighting;
use crate::gear::{Instrument, read};
use crate::{Optics, Rig};

/// A device that is not fitted is null.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Equipment {
    pub mount: Option<DeviceView>,
    pub camera: Option<DeviceView>,
    pub focuser: Option<DeviceView>,
    pub guider: Option<DeviceView>,
    pub filter_wheel: Option<DeviceView>,
    pub cover: Option<DeviceView>,
    pub roof: Option<DeviceView>,
    pub weather: Option<DeviceView>,
    #[schema(value_type = Option<String>)]
    pub mount_kind: Option<MountKind>,
    pub can_home: Option<bool>,
    pub has_home_sensors: Option<bool>,
    pub filters: Option<Vec<String>>,
    /// Null while no camera answers.
    pub has_cooler: Option<bool>,
    /// Width and height.
    pub sensor_pixels: Option<[u32; 2]>,
    pub pixel_size_um: Option<f64>,
    pub arcseconds_per_pixel: Option<f64>,
    /// Lowest and highest position.
    pub focuser_travel: Option<[i32; 2]>,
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
        let camera = self.camera_state().ok();
        Equipment {
            mount_kind: mount.as_ref().map(|_| self.settings.mount_kind),
            mount,
            camera: DeviceView::of(&instruments.camera, now),
            focuser: DeviceView::of(&instruments.focuser, now),
            guider: DeviceView::of(&instruments.guider, now),
            has_cooler: camera.as_ref().map(|camera| camera.has_cooler),
            sensor_pixels: camera.as_ref().and_then(|camera| camera.sensor_pixels).map(Into::into),
            pixel_size_um: camera.and_then(|camera| camera.pixel_size_um),
            arcseconds_per_pixel: self.expected_scale().map(|scale| rounded(scale, 3)),
            focuser_travel: self.focuser_state().ok().map(|focuser| focuser.travel.into_inner().into()),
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
