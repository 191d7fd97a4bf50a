//! Simulated devices with the names, ranges and timing of the owner's.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use devices::{
    Camera, CameraState, Clock, Device, Exposure, Fault, FilterWheel, Guider, GuiderState, Identity, Image,
    Reading, Settle, Stamped, WheelState,
};
use parking_lot::Mutex;
use rig::Outfit;
use sim::{Sensor, SimFault, Simulator};
use vision::FrameKind;

const WHEEL_TIME: Duration = Duration::from_secs(1);

pub(crate) struct LikeCamera {
    simulator: Simulator,
    simulated: Arc<dyn Camera>,
    clock: Clock,
    /// Its temperature follows the set point at once, as a cooler keeps up with the rig's ramp.
    real: Mutex<Option<CameraState>>,
    download: Duration,
}

impl LikeCamera {
    pub fn new(simulator: &Simulator, sensor: Sensor, outfit: &Outfit, clock: &Clock) -> Self {
        Self {
            simulator: simulator.clone(),
            simulated: simulator.camera(sensor),
            clock: clock.clone(),
            real: Mutex::new(outfit.camera.clone()),
            download: outfit.download.unwrap_or_default(),
        }
    }
}

impl Device<CameraState> for LikeCamera {
    fn identity(&self) -> Identity {
        self.simulated.identity()
    }

    fn read(&self) -> Reading<CameraState> {
        let Stamped { value, at } = self.simulated.read()?;
        let value = match self.real.lock().clone() {
            Some(real) => CameraState { exposing: value.exposing, ..real },
            None => {
                let any =
                    |control: devices::Adjustable| devices::Adjustable { range: 0.0..=f64::MAX, ..control };
                let (gain, offset) = (value.gain.clone().map(any), value.offset.clone().map(any));
                CameraState { gain, offset, most_binning: None, exposure_seconds: None, ..value }
            }
        };
        Ok(Stamped { value, at })
    }
}

#[async_trait]
impl Camera for LikeCamera {
    async fn expose(&self, exposure: Exposure) -> Result<Image, Fault> {
        // Whatever lights the owner's flats is taken to be on.
        self.simulator.set_fault(SimFault::FlatPanel, exposure.kind == FrameKind::Flat);
        let whole = Duration::try_from_secs_f64(exposure.seconds).unwrap_or_default() + self.download;
        let (image, ()) =
            tokio::join!(self.simulated.expose(Exposure { binning: 1, ..exposure }), self.clock.sleep(whole));
        image
    }

    async fn abort(&self) -> Result<(), Fault> {
        self.simulated.abort().await
    }

    async fn set_cooler(&self, celsius: Option<f64>) -> Result<(), Fault> {
        if let Some(real) = self.real.lock().as_mut() {
            (real.temperature_c, real.cooler_on) = (celsius.or(real.temperature_c), Some(celsius.is_some()));
        }
        self.simulated.set_cooler(celsius).await
    }
}

/// The simulated camera sees the same stars through each of its filters.
pub(crate) struct LikeWheel {
    clock: Clock,
    filters: Vec<String>,
    /// With when it gets there.
    slot: Mutex<(usize, Duration)>,
}

impl LikeWheel {
    pub fn new(real: WheelState, clock: &Clock) -> Self {
        let slot = Mutex::new((real.slot.unwrap_or_default(), Duration::ZERO));
        Self { clock: clock.clone(), filters: real.filters, slot }
    }
}

impl Device<WheelState> for LikeWheel {
    fn identity(&self) -> Identity {
        Identity { name: "Simulated filter wheel".into(), driver: "simulator" }
    }

    fn read(&self) -> Reading<WheelState> {
        let ((slot, arrives), at) = (*self.slot.lock(), self.clock.now());
        let moving = at.elapsed < arrives;
        Ok(Stamped {
            value: WheelState { filters: self.filters.clone(), slot: (!moving).then_some(slot), moving },
            at,
        })
    }
}

#[async_trait]
impl FilterWheel for LikeWheel {
    async fn turn_to(&self, slot: usize) -> Result<(), Fault> {
        *self.slot.lock() = (slot, self.clock.now().elapsed + WHEEL_TIME);
        Ok(())
    }
}

/// Settles for at least as long as it is asked to, as a real guider does.
pub(crate) struct LikeGuider(pub Arc<dyn Guider>, pub Clock);

impl Device<GuiderState> for LikeGuider {
    fn identity(&self) -> Identity {
        self.0.identity()
    }

    fn read(&self) -> Reading<GuiderState> {
        self.0.read()
    }
}

#[async_trait]
impl Guider for LikeGuider {
    async fn stop(&self) -> Result<(), Fault> {
        self.0.stop().await
    }

    async fn connect_equipment(&self) -> Result<(), Fault> {
        self.0.connect_equipment().await
    }

    async fn guide(&self, settle: Settle) -> Result<(), Fault> {
        tokio::join!(self.0.guide(settle), self.1.sleep(settle.time)).0
    }

    async fn dither(&self, pixels: f64, settle: Settle) -> Result<(), Fault> {
        tokio::join!(self.0.dither(pixels, settle), self.1.sleep(settle.time)).0
    }
}
