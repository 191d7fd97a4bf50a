//! Stands between the rig and the simulated mount and camera, and tells the judge what passes.

use std::sync::Arc;

use async_trait::async_trait;
use devices::{Camera, Device, Exposure, Fault, Identity, Image, Mount, MountCommand, Reading};
use parking_lot::Mutex;

use crate::judge::Judge;

pub(crate) struct Witness<Thing: ?Sized> {
    pub judge: Arc<Mutex<Judge>>,
    pub thing: Arc<Thing>,
}

impl<State, Thing: Device<State> + ?Sized> Device<State> for Witness<Thing> {
    fn identity(&self) -> Identity {
        self.thing.identity()
    }

    fn read(&self) -> Reading<State> {
        self.thing.read()
    }
}

#[async_trait]
impl Mount for Witness<dyn Mount> {
    async fn send(&self, command: MountCommand) -> Result<(), Fault> {
        self.judge.lock().see_command(command);
        self.thing.send(command).await
    }
}

#[async_trait]
impl Camera for Witness<dyn Camera> {
    async fn expose(&self, exposure: Exposure) -> Result<Image, Fault> {
        let began = self.judge.lock().clock.now().utc;
        let image = self.thing.expose(exposure).await?;
        self.judge.lock().see_frame(began, exposure);
        Ok(image)
    }

    async fn abort(&self) -> Result<(), Fault> {
        self.thing.abort().await
    }

    async fn set_cooler(&self, celsius: Option<f64>) -> Result<(), Fault> {
        self.thing.set_cooler(celsius).await
    }
}
