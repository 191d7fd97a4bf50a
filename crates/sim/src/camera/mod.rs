//! The simulated camera. It draws the true sky where the mount truly points.

mod cooler;
mod draw;
mod estimate;
mod star_shape;

use std::time::Duration;

use async_trait::async_trait;
use devices::{
    Adjustable, Camera, CameraState, Device, Exposure, Fault, Identity, Image, PierSide, Reading, Shutter,
};
use rand::{Rng, RngExt};
use sky::{J2000, Sky};

use crate::world::World;
use crate::{SimFault, Simulator, identity};
use cooler::CoolerModel;
use draw::Scene;
pub use estimate::Estimate;

const MOST_BINNING: u32 = 4;
/// As a multiple of the dark sky.
const PANEL_BRIGHTNESS: f64 = 800.0;
const SNAG_PIXELS: f64 = 30.0;
/// A snag and the wind leave no mark on a frame as short as those for centering.
const SNAG_SHOWS_AFTER: Duration = Duration::from_secs(20);
const DEW_TRANSMISSION: f64 = 0.005;
const DOWNLOAD_TIME: Duration = Duration::from_millis(500);
/// A step of half a micron at f/5.
const BLUR_PIXELS_PER_STEP: f64 = 0.0133;

/// The sensor, and the telescope in front of it.
#[derive(Clone, Copy, Debug)]
pub struct Sensor {
    pub width: u32,
    pub height: u32,
    pub pixel_size_um: f64,
    pub focal_length_mm: f64,
}

impl Default for Sensor {
    fn default() -> Self {
        Self { width: 2048, height: 1408, pixel_size_um: 3.76, focal_length_mm: 300.0 }
    }
}

pub(crate) struct CameraModel {
    exposing: bool,
    gain: u32,
    offset: u32,
    pub cooler: CoolerModel,
    pub last_frame: Option<Estimate>,
    rotation_degrees: f64,
    hot_pixel_seed: u64,
}

impl CameraModel {
    pub fn new(random: &mut impl Rng) -> Self {
        Self {
            exposing: false,
            gain: 100,
            offset: 50,
            cooler: CoolerModel::default(),
            last_frame: None,
            rotation_degrees: random.random_range(0.0..360.0),
            hot_pixel_seed: random.random(),
        }
    }
}

pub(crate) struct SimCamera(pub Simulator, pub Sensor);

impl Device<CameraState> for SimCamera {
    fn identity(&self) -> Identity {
        identity("Simulated camera")
    }

    fn read(&self) -> Reading<CameraState> {
        self.0.report(|world| CameraState {
            exposing: world.camera.exposing,
            sensor_pixels: Some((self.1.width, self.1.height)),
            pixel_size_um: Some(self.1.pixel_size_um),
            temperature_c: Some(world.sensor_celsius()),
            has_cooler: true,
            cooler_on: Some(world.camera.cooler.set_point.is_some()),
            cooler_power_percent: Some(world.cooler_power_percent()),
            gain: Some(Adjustable { value: world.camera.gain.into(), range: 0.0..=500.0 }),
            offset: Some(Adjustable { value: world.camera.offset.into(), range: 0.0..=255.0 }),
            most_binning: Some(MOST_BINNING),
            exposure_seconds: Some(0.001..=3600.0),
        })
    }
}

#[async_trait]
impl Camera for SimCamera {
    async fn expose(&self, exposure: Exposure) -> Result<Image, Fault> {
        let time = Duration::try_from_secs_f64(exposure.seconds)
            .map_err(|_| Fault::new("no exposure can last that long"))?;
        let binning = exposure.binning;
        if !(1..=MOST_BINNING).contains(&binning) {
            return Err(Fault::new("it has no such binning"));
        }
        let sensor = Sensor {
            width: self.1.width / binning,
            height: self.1.height / binning,
            pixel_size_um: self.1.pixel_size_um * f64::from(binning),
            ..self.1
        };
        let (opened, hangs) = self.0.with_world(|world| {
            let camera = &mut world.camera;
            camera.exposing = true;
            camera.gain = exposure.gain.unwrap_or(camera.gain);
            camera.offset = exposure.offset.unwrap_or(camera.offset);
            (world.now.elapsed, world.has(SimFault::CameraHang))
        });
        if hangs {
            return std::future::pending().await;
        }
        self.0.clock.sleep(time + DOWNLOAD_TIME).await;
        let scene = self.0.with_world(|world| {
            let scene = world.close_shutter(opened, time, sensor);
            world.camera.last_frame = Some(scene.estimate());
            scene
        });
        Ok(Image::new(move || scene.draw()))
    }

    async fn abort(&self) -> Result<(), Fault> {
        self.0.with_world(|world| world.camera.exposing = false);
        Ok(())
    }

    async fn set_cooler(&self, celsius: Option<f64>) -> Result<(), Fault> {
        self.0.with_world(|world| world.set_cooler(celsius));
        Ok(())
    }
}

impl World {
    fn close_shutter(&mut self, opened: Duration, time: Duration, sensor: Sensor) -> Scene {
        self.camera.exposing = false;
        let now = self.now.elapsed;
        // Taken back from now, so that a timer that fires late does not lengthen the trails.
        let [from, to] = [now.saturating_sub(time).max(opened), now].map(|moment| {
            let sky = Sky::at(self.site, self.true_utc() - (now - moment));
            sky.j2000(sky.equatorial(self.place_in_view(moment)))
        });
        let (axes, sky) = (self.mount.true_axes(now), Sky::at(self.site, self.true_utc()));
        let is_shut = self.cover.state(now) != Shutter::Open
            || self.roof.state(now) != Shutter::Open
            || axes.place(self.site.latitude()).horizontal(self.site).altitude_degrees < 0.0;
        // The fitted panel is the inside of the cover, so it shines on a telescope that is shut.
        let held_panel = self.has(SimFault::FlatPanel).then_some(PANEL_BRIGHTNESS);
        let panel = self.panel_percent.map(|percent| PANEL_BRIGHTNESS * percent / 50.0).or(held_panel);
        let is_dark = is_shut && self.panel_percent.is_none();
        let (starlight, skylight) = match self.wheel.filter(now).filter(|_| !is_dark) {
            None => (0.0, 0.0),
            Some("L") => (1.0, 1.0),
            Some("R" | "G" | "B") => (0.35, 0.33),
            Some(_) => (0.08, 0.02),
        };
        let overcast = self.has(SimFault::Cloud) || self.has(SimFault::Rain) || panel.is_some();
        // Twilight brightens tenfold for each 4° that the Sun climbs.
        let twilight = 10f64.powf((sky.horizontal(sky.sun()).altitude_degrees + 16.0).max(0.0) / 4.0);
        // Along the declination, where a pixel is the same angle at any place.
        let snag_degrees =
            SNAG_PIXELS * (sensor.pixel_size_um / 1000.0 / sensor.focal_length_mm).to_degrees();
        let snagged =
            J2000::new(to.ra_hours(), to.dec_degrees() - snag_degrees.copysign(to.dec_degrees())).ok();
        let is_long = time >= SNAG_SHOWS_AFTER;
        let misted = self.has(SimFault::Dew) && !self.power_box.keeps_dew_off();
        let starlight = starlight * if misted { DEW_TRANSMISSION } else { 1.0 };
        let shaken = if self.has(SimFault::Wind) && is_long { 1.3 } else { 1.0 };
        Scene {
            sensor,
            from: snagged.filter(|_| self.has(SimFault::CableSnag) && is_long).unwrap_or(from),
            to,
            rotation_degrees: self.camera.rotation_degrees
                + self.mount.polar_error.unwrap_or_default().field_turn_degrees(to, &sky)
                + if axes.pier_side() == PierSide::West { 180.0 } else { 0.0 },
            starlight_seconds: if overcast { 0.0 } else { starlight * time.as_secs_f64() },
            skylight_seconds: skylight * panel.unwrap_or(twilight) * time.as_secs_f64(),
            seeing_sigma_pixels: shaken * self.random.random_range(1.07..1.13),
            blur_radius_pixels: f64::from(self.focuser.drawtube(now).abs_diff(self.best_focus()))
                * BLUR_PIXELS_PER_STEP,
            noise_seed: self.random.random(),
            hot_pixel_seed: self.camera.hot_pixel_seed,
        }
    }
}
