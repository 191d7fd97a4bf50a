//! A camera's main sensor, as INDI's CCD base class presents it.

mod controls;
mod cooler;
mod delivery;
mod exposure;
mod settings;
mod standby;

use async_trait::async_trait;
use devices::{Camera, CameraState, Device, Exposure, Fault, Identity, Image, Reading, Stamped};
use tokio::sync::{Mutex, watch};

use self::exposure::Attempt;
use self::standby::Standby;
use super::hub::Follower;
use super::property::Property;
use super::remote::{Line, Remote};
use super::wire::Write;

const ABORT: &str = "CCD_ABORT_EXPOSURE";
const BINNING: &str = "CCD_BINNING";
pub const EXPOSURE: &str = "CCD_EXPOSURE";
const IMAGE: &str = "CCD1";
const SECONDS: &str = "CCD_EXPOSURE_VALUE";
const SENSOR: &str = "CCD_INFO";

pub struct IndiCamera {
    remote: Remote,
    focal_length_mm: Option<f64>,
    /// Held for the length of an exposure, since two at once would take the same image.
    in_use: Mutex<()>,
    aborts: watch::Sender<()>,
    /// Never held while the hub's lock is taken.
    standby: parking_lot::Mutex<Option<Standby>>,
}

impl IndiCamera {
    pub fn new(remote: Remote, focal_length_mm: Option<f64>) -> Self {
        Self {
            remote,
            focal_length_mm,
            in_use: Mutex::default(),
            aborts: watch::Sender::default(),
            standby: parking_lot::Mutex::default(),
        }
    }
}

impl Follower for IndiCamera {
    fn remote(&self) -> &Remote {
        &self.remote
    }

    fn tend(&self, line: &mut Line) {
        line.ask_if_quiet(EXPOSURE);
        self.standby.lock().take_if(|standby| !standby.holds(line));
    }
}

impl Device<CameraState> for IndiCamera {
    fn identity(&self) -> Identity {
        self.remote.identity()
    }

    fn read(&self) -> Reading<CameraState> {
        self.remote.with(|line| {
            let exposure = exposure_property(line)?;
            let has_delivered = self.standby.lock().as_ref().is_some_and(|standby| standby.holds(line));
            let value = CameraState {
                exposing: exposure.is_busy() && !has_delivered,
                sensor_pixels: sensor_pixels(line),
                pixel_size_um: sensor_figure(line, "CCD_PIXEL_SIZE"),
                temperature_c: line.measurement(cooler::TEMPERATURE),
                has_cooler: cooler::set_point(line).is_some(),
                cooler_on: cooler::is_on(line),
                cooler_power_percent: cooler::power_percent(line),
                gain: controls::GAIN.read(line),
                offset: controls::OFFSET.read(line),
                most_binning: most_binning(line),
                exposure_seconds: exposure.range(SECONDS),
            };
            Ok(Stamped { value, at: exposure.heard_at })
        })
    }
}

#[async_trait]
impl Camera for IndiCamera {
    async fn expose(&self, exposure: Exposure) -> Result<Image, Fault> {
        let _in_use = self.in_use.try_lock().map_err(|_| Fault::new("the camera is already exposing"))?;
        Attempt::new(self, exposure)?.run().await
    }

    async fn abort(&self) -> Result<(), Fault> {
        self.aborts.send_replace(());
        self.remote.interrupt(|line| line.is_busy(EXPOSURE), &abort_switch())
    }

    async fn set_cooler(&self, celsius: Option<f64>) -> Result<(), Fault> {
        self.remote.with(|line| match celsius {
            Some(celsius) => cooler::aim_at(line, celsius),
            None => cooler::turn_off(line),
        })
    }
}

fn abort_switch() -> Write {
    Write::switch_on(ABORT, "ABORT")
}

fn exposure_property<'a>(line: &'a Line) -> Result<&'a Property, Fault> {
    line.get(EXPOSURE).ok_or_else(|| Fault::new("the driver shows no exposure control"))
}

fn most_binning(line: &Line) -> Option<u32> {
    let most = |member| line.get(BINNING)?.member(member)?.max.filter(|most| *most >= 1.0);
    Some(most("HOR_BIN")?.min(most("VER_BIN")?) as u32)
}

fn sensor_pixels(line: &Line) -> Option<(u32, u32)> {
    Some((sensor_figure(line, "CCD_MAX_X")? as u32, sensor_figure(line, "CCD_MAX_Y")? as u32))
}

/// A driver shows zero for what it does not know yet.
fn sensor_figure(line: &Line, member: &str) -> Option<f64> {
    line.get(SENSOR)?.number(member).filter(|figure| *figure > 0.0)
}
