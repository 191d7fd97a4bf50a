//! The simulated rig and its faults.
//!
//! Each device works out its state from the clock when asked, so the simulator has no task of its
//! own and a night on a paused runtime repeats exactly from its seed.

mod accessories;
mod camera;
mod faults;
mod focuser;
mod guider;
mod mount;
mod world;

use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Guider, Mount, MountKind, Reading, Safety,
    Stamped, Switch, WeatherState,
};
use parking_lot::Mutex;
use serde::Serialize;
use sky::Site;
use utoipa::ToSchema;

pub use camera::{Estimate, Sensor};
pub use faults::SimFault;

use world::World;

#[derive(Clone)]
pub struct Simulator {
    clock: Clock,
    world: Arc<Mutex<World>>,
}

/// How the simulated hardware really stands, whatever it reports. Positions are J2000.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Truth {
    pub ra_hours: f64,
    pub dec_degrees: f64,
    pub altitude_degrees: f64,
    pub hour_angle_hours: f64,
    pub dec_of_date_degrees: f64,
    /// How far the axes are from where the mount believes them to be.
    pub pointing_error_degrees: f64,
    pub pier_side: &'static str,
    pub parked: bool,
    /// It says that it is parked, and is somewhere else.
    pub is_falsely_parked: bool,
    pub tracking: bool,
    pub slewing: bool,
    /// Every goto, park and home begun.
    pub slews: u32,
    /// The drawtube's, which backlash can leave behind the motor's.
    pub focus_position: i32,
    pub best_focus_position: i32,
    pub cover: &'static str,
    pub roof: &'static str,
    pub sensor_celsius: f64,
    pub cooler_on: bool,
    pub filter: Option<&'static str>,
    /// Between the polar axis and the pole.
    pub polar_error_arcminutes: f64,
    /// Null while the flat panel is off.
    pub panel_percent: Option<f64>,
    pub faults: Vec<SimFault>,
}

/// What a restart command can start afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    Guider,
    CameraDriver,
}

const RESTART_TIME: std::time::Duration = std::time::Duration::from_secs(15);

impl Simulator {
    /// A parked German mount with home sensors and an open cover, under a clear sky.
    pub fn new(clock: Clock, site: Site, seed: u64) -> Self {
        let world = World::new(site, clock.now(), seed);
        Self { clock, world: Arc::new(Mutex::new(world)) }
    }

    pub fn mount(&self) -> Arc<dyn Mount> {
        Arc::new(mount::SimMount(self.clone()))
    }

    pub fn camera(&self, sensor: Sensor) -> Arc<dyn Camera> {
        Arc::new(camera::SimCamera(self.clone(), sensor))
    }

    pub fn focuser(&self) -> Arc<dyn Focuser> {
        Arc::new(focuser::SimFocuser(self.clone()))
    }

    pub fn filter_wheel(&self) -> Arc<dyn FilterWheel> {
        Arc::new(accessories::SimWheel(self.clone()))
    }

    pub fn guider(&self) -> Arc<dyn Guider> {
        Arc::new(guider::SimGuider(self.clone()))
    }

    pub fn cover(&self) -> Arc<dyn Cover> {
        Arc::new(accessories::SimCover(self.clone()))
    }

    pub fn weather(&self) -> Arc<dyn Device<WeatherState>> {
        Arc::new(accessories::SimWeather(self.clone()))
    }

    pub fn roof(&self) -> Arc<dyn Cover> {
        Arc::new(accessories::SimRoof(self.clone()))
    }

    pub fn flat_panel(&self) -> Arc<dyn FlatPanel> {
        Arc::new(accessories::SimPanel(self.clone()))
    }

    pub fn switch(&self) -> Arc<dyn Switch> {
        Arc::new(accessories::SimPowerBox(self.clone()))
    }

    pub fn safety_monitor(&self) -> Arc<dyn Device<Safety>> {
        Arc::new(accessories::SimSafetyMonitor(self.clone()))
    }

    /// Any but a German mount has no pier sides. All move on equatorial axes, and no field rotates.
    pub fn set_mount_kind(&self, kind: MountKind) {
        self.with_world(|world| world.mount.kind = kind);
    }

    /// Raises the polar axis, and turns it to the east. It starts on the pole.
    pub fn turn_bolts(&self, up_arcminutes: f64, east_arcminutes: f64) {
        self.with_world(|world| {
            let error = world.mount.polar_error.get_or_insert_default();
            error.high_degrees += up_arcminutes / 60.0;
            error.east_degrees += east_arcminutes / 60.0;
        });
    }

    pub fn set_fault(&self, fault: SimFault, on: bool) {
        self.with_world(|world| world.set_fault(fault, on));
    }

    /// It ends a hang, and whatever the program was doing.
    pub async fn restart(&self, program: Program) {
        self.clock.sleep(RESTART_TIME).await;
        let ended: &[SimFault] = match program {
            Program::Guider => &[SimFault::GuiderHang, SimFault::Guiding],
            Program::CameraDriver => &[SimFault::CameraHang],
        };
        ended.iter().for_each(|&fault| self.set_fault(fault, false));
    }

    pub fn truth(&self) -> Truth {
        self.with_world(|world| world.truth())
    }

    /// What the camera's latest frame would show if it were drawn.
    pub fn last_frame(&self) -> Option<Estimate> {
        self.world.lock().camera.last_frame
    }

    fn report<T>(&self, value: impl FnOnce(&World) -> T) -> Reading<T> {
        self.with_world(|world| Ok(Stamped { value: value(world), at: world.now }))
    }

    fn with_world<T>(&self, work: impl FnOnce(&mut World) -> T) -> T {
        let mut world = self.world.lock();
        world.advance(self.clock.now());
        work(&mut world)
    }
}

fn identity(name: &str) -> devices::Identity {
    devices::Identity { name: name.into(), driver: "simulator" }
}
