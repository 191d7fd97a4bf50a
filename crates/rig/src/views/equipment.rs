//! The fitted devices.

use devices::{Homing, MountKind, Outlet};
use serde::Serialize;
use sky::Moment;
use utoipa::ToSchema;

use super::{age_seconds, rounded};
use crate::alignment::AlignmentView;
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
    pub flat_panel: Option<DeviceView>,
    pub switch: Option<DeviceView>,
    pub weather: Option<DeviceView>,
    pub safety_monitor: Option<DeviceView>,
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
    /// Null while no camera with a cooler answers.
    pub cooler: Option<CoolerView>,
    /// 0 while it is off, and 100 for one that is lit and has no brightness.
    pub flat_panel_percent: Option<f64>,
    /// The switch's dew heaters, sockets and gauges.
    pub outlets: Option<Vec<OutletView>>,
    /// The latest since the rig started.
    pub polar_alignment: Option<AlignmentView>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CoolerView {
    pub on: Option<bool>,
    pub sensor_celsius: Option<f64>,
    /// The last that the rig gave it.
    pub set_point_celsius: Option<f64>,
    pub power_percent: Option<f64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct OutletView {
    pub name: String,
    pub value: Option<f64>,
    /// Lowest and highest value.
    pub range: [f64; 2],
    pub is_on_or_off: bool,
    pub is_dew_heater: bool,
    /// False for a gauge.
    pub writable: bool,
}

impl From<Outlet> for OutletView {
    fn from(outlet: Outlet) -> Self {
        let is_on_or_off = outlet.is_on_or_off();
        let Outlet { name, value, range, writable, is_dew_heater, .. } = outlet;
        let value = value.map(|value| rounded(value, 3));
        Self { name, value, range: range.into_inner().into(), is_on_or_off, is_dew_heater, writable }
    }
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
            cooler: camera.as_ref().filter(|camera| camera.has_cooler).map(|camera| CoolerView {
                on: camera.cooler_on,
                sensor_celsius: camera.temperature_c.map(|celsius| rounded(celsius, 1)),
                set_point_celsius: self.cooler_set_point().map(|celsius| rounded(celsius, 1)),
                power_percent: camera.cooler_power_percent.map(f64::round),
            }),
            flat_panel_percent: self.panel_state().ok().map(|panel| match panel.on {
                true => panel.brightness_percent.map_or(100.0, |percent| rounded(percent, 1)),
                false => 0.0,
            }),
            outlets: self
                .switch_state()
                .ok()
                .map(|switch| switch.outlets.into_iter().map(Into::into).collect()),
            polar_alignment: self.polar_alignment(),
            pixel_size_um: camera.and_then(|camera| camera.pixel_size_um),
            arcseconds_per_pixel: self.expected_scale().map(|scale| rounded(scale, 3)),
            focuser_travel: self.focuser_state().ok().map(|focuser| focuser.travel.into_inner().into()),
            filter_wheel: DeviceView::of(&instruments.wheel, now),
            cover: DeviceView::of(&instruments.cover, now),
            roof: DeviceView::of(&instruments.roof, now),
            flat_panel: DeviceView::of(&instruments.flat_panel, now),
            switch: DeviceView::of(&instruments.switch, now),
            weather: DeviceView::of(&instruments.weather, now),
            safety_monitor: DeviceView::of(&instruments.safety_monitor, now),
            can_home: homing.map(|homing| homing != Homing::Unsupported),
            has_home_sensors: homing.map(|homing| homing == Homing::BySensors),
            filters: self.wheel_state().ok().map(|wheel| wheel.filters),
            optics: self.settings.optics.clone(),
        }
    }
}
