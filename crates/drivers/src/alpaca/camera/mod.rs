//! A camera.

mod download;
mod exposure;
mod facts;

use async_trait::async_trait;
use devices::{Camera, CameraState, Exposure, Fault, Image};
use tokio::sync::{Mutex, watch};

use self::facts::Facts;
use super::follower::{Follower, Kind};
use super::http::Call;
use super::management::{CAMERA, DeviceType};
use super::reply::Failure;
use super::session::Session;

/// Of CameraState: waiting, exposing and reading out.
const BUSY: std::ops::RangeInclusive<i64> = 1..=3;
const FAILED: i64 = 5;

pub struct Imager {
    focal_length_mm: Option<f64>,
    /// Held for the length of an exposure, since two at once would take the same image.
    in_use: Mutex<()>,
    aborts: watch::Sender<()>,
}

impl Imager {
    pub fn new(focal_length_mm: Option<f64>) -> Self {
        Self { focal_length_mm, in_use: Mutex::default(), aborts: watch::Sender::default() }
    }
}

#[async_trait]
impl Kind for Imager {
    type State = CameraState;
    type Facts = Facts;

    fn device_type(&self) -> DeviceType {
        CAMERA
    }

    async fn learn(&self, session: &mut Session) -> Result<Facts, Failure> {
        Facts::learn(session).await
    }

    async fn poll(&self, session: &mut Session, facts: &mut Facts) -> Result<CameraState, Failure> {
        Ok(CameraState {
            exposing: BUSY.contains(&session.get("CameraState").await?),
            sensor_pixels: facts.sensor_pixels,
            pixel_size_um: facts.pixel_size_um.map(|(across, _)| across),
            temperature_c: session.lenient("CCDTemperature").await?,
            has_cooler: facts.has_cooler,
            cooler_on: session.seldom("CoolerOn").await?.map(|(on, _)| on),
            cooler_power_percent: session.lenient("CoolerPower").await?,
            gain: facts.gain.read(session).await?,
            offset: facts.offset.read(session).await?,
            most_binning: facts.most_binning,
            exposure_seconds: facts.exposure_seconds.clone(),
        })
    }

    /// Only an exposure listens for aborts.
    fn is_at_work(&self) -> bool {
        self.aborts.receiver_count() > 0
    }
}

#[async_trait]
impl Camera for Follower<Imager> {
    async fn expose(&self, exposure: Exposure) -> Result<Image, Fault> {
        let camera = self.kind();
        let _in_use = camera.in_use.try_lock().map_err(|_| Fault::new("the camera is already exposing"))?;
        let mut aborts = camera.aborts.subscribe();
        let image = async {
            let (order, facts) = self.order().await?;
            exposure::take(order, &facts, exposure, camera.focal_length_mm).await
        };
        tokio::select! {
            biased;
            _ = aborts.changed() => Err(Fault::new("the exposure was aborted")),
            image = image => image,
        }
    }

    async fn abort(&self) -> Result<(), Fault> {
        self.kind().aborts.send_replace(());
        let answer =
            self.remote().halt(Call::put(self.facts().map_or(facts::ABORT, |it| it.abort)), true).await;
        // Some drivers refuse when there is nothing to abort.
        let is_idle = async {
            Some(!BUSY.contains(&self.order().await.ok()?.0.session.get("CameraState").await.ok()?))
        };
        match answer {
            Err(failure) if failure.ends_session() || is_idle.await != Some(true) => Err(failure.into()),
            _ => Ok(()),
        }
    }

    async fn set_cooler(&self, celsius: Option<f64>) -> Result<(), Fault> {
        let (mut order, facts) = self.order().await?;
        let Some(celsius) = celsius else {
            return match order.set(Call::set("CoolerOn", false)).await {
                Err(failure) if failure.ends_session() || facts.has_cooler => Err(failure.into()),
                _ => Ok(()),
            };
        };
        if !facts.has_cooler {
            return Err(Fault::new("the camera has no cooler"));
        }
        if !celsius.is_finite() {
            return Err(Fault::new(format!("the cooler takes no set point of {celsius} °C")));
        }
        // The set point goes first, or the cooler would set off for the last one.
        order.set(Call::set("SetCCDTemperature", celsius)).await?;
        if order.session.optional("CoolerOn").await? == Some(false) {
            order.set(Call::set("CoolerOn", true)).await?;
        }
        Ok(())
    }
}
