//! A client for an INDI server.
//!
//! `wire` turns bytes into messages and `cache` keeps what they said. `connection` reads and feeds
//! the `hub`, which each device reaches through a `remote` to give the properties their meaning.

mod cache;
mod camera;
mod connection;
mod focuser;
mod hub;
mod mount;
mod panel;
mod property;
mod remote;
mod safety;
mod shutter;
mod survey;
mod switch;
mod weather;
mod wheel;
mod wire;

use std::io;
use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Mount, Safety, Switch, WeatherState,
};
use sky::Site;
use tokio::io::{AsyncRead, AsyncWrite};

use self::hub::{Follower, Hub};
use self::remote::Remote;
use self::shutter::{IndiShutter, Kind};
pub use self::survey::survey;
use crate::Epoch;
use crate::link::{self, Dialler, Peer, Task};

/// One connection to one server, kept up until the last clone and the last device are dropped.
#[derive(Clone)]
pub struct Client {
    hub: Arc<Hub>,
    dialler: Arc<Dialler>,
    _task: Arc<Task>,
}

impl Client {
    /// Returns at once, and dials `host:port` from a task on the current runtime.
    pub fn connect(address: String, clock: Clock) -> Self {
        Self::connect_with(address.clone(), clock, move || link::dial_tcp(address.clone()))
    }

    /// As [`Self::connect`], over the streams that `dial` opens. The address only words faults.
    pub fn connect_with<Dial, Stream>(
        address: String,
        clock: Clock,
        dial: impl FnMut() -> Dial + Send + 'static,
    ) -> Self
    where
        Dial: Future<Output = io::Result<Stream>> + Send + 'static,
        Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let peer = Peer { title: "the INDI server", address, hint: "is indiserver running?" };
        let dialler = Arc::new(Dialler::new(peer.clone(), clock.clone(), dial));
        let hub = Arc::new(Hub::new(peer, clock));
        let task = Task::spawn(connection::keep_up(hub.clone(), dialler.clone()));
        Self { hub, dialler, _task: Arc::new(task) }
    }

    /// With no `epoch`, the name of the driver's coordinate property decides it.
    pub fn mount(&self, device: &str, site: Site, epoch: Option<Epoch>) -> Arc<dyn Mount> {
        self.follow(device, |remote| mount::IndiMount::new(remote, site, epoch))
    }

    /// Each exposure dials a second connection for its image. The driver is given the focal length.
    pub fn camera(&self, device: &str, focal_length_mm: Option<f64>) -> Arc<dyn Camera> {
        self.follow(device, |remote| camera::IndiCamera::new(remote, focal_length_mm))
    }

    pub fn focuser(&self, device: &str) -> Arc<dyn Focuser> {
        self.follow(device, focuser::IndiFocuser::new)
    }

    pub fn filter_wheel(&self, device: &str) -> Arc<dyn FilterWheel> {
        self.follow(device, wheel::IndiWheel::new)
    }

    pub fn weather(&self, device: &str) -> Arc<dyn Device<WeatherState>> {
        self.follow(device, weather::IndiWeather::new)
    }

    pub fn cover(&self, device: &str) -> Arc<dyn Cover> {
        self.follow(device, |remote| IndiShutter::new(remote, Kind::Cap))
    }

    pub fn flat_panel(&self, device: &str) -> Arc<dyn FlatPanel> {
        self.follow(device, panel::IndiPanel::new)
    }

    /// A roll-off roof, or a dome's shutter. A dome is never turned.
    pub fn roof(&self, device: &str) -> Arc<dyn Cover> {
        self.follow(device, |remote| IndiShutter::new(remote, Kind::Roof))
    }

    pub fn safety_monitor(&self, device: &str) -> Arc<dyn Device<Safety>> {
        self.follow(device, safety::IndiSafetyMonitor::new)
    }

    pub fn switch(&self, device: &str) -> Arc<dyn Switch> {
        self.follow(device, switch::IndiSwitch::new)
    }

    fn follow<F: Follower + 'static>(&self, device: &str, build: impl FnOnce(Remote) -> F) -> Arc<F> {
        let follower = Arc::new(build(Remote::new(self.clone(), device)));
        self.hub.add_follower(Arc::<F>::downgrade(&follower));
        follower
    }
}
