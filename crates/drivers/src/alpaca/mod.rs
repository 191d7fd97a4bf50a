//! A client for an ASCOM Alpaca server.
//!
//! `http` makes one request and `reply` reads its answer. A `session` asks one device for its properties, and a
//! `follower` keeps the latest reading. Commands leave through `orders`, each on a connection of its own.

mod camera;
mod discovery;
mod focuser;
mod follower;
mod http;
mod image;
mod management;
mod mount;
mod orders;
mod panel;
mod reply;
mod session;
mod shutter;
mod survey;
mod switch;
mod travel;
mod weather;
mod wheel;

use std::io;
use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Mount, Safety, Switch, WeatherState,
};
use sky::Site;
use tokio::io::{AsyncRead, AsyncWrite};

pub use self::discovery::discover;
use self::follower::{Follower, Kind};
use self::http::Server;
pub use self::image::{ImageDecoder, ImageFormat};
pub use self::survey::{glance, survey};
use crate::Epoch;
use crate::link::{self, Dialler, Peer};

/// One of a server's devices of some type.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Which {
    pub number: u32,
    /// Where the server lists its devices, this finds the device and the number is ignored.
    pub unique_id: Option<String>,
}

/// One server. Each device is polled from a task on the current runtime, until it is dropped.
#[derive(Clone)]
pub struct Client {
    server: Arc<Server>,
}

impl Client {
    /// Returns at once. The address is `host:port`.
    pub fn connect(address: String, clock: Clock) -> Self {
        Self::connect_with(address.clone(), clock, move || link::dial_tcp(address.clone()))
    }

    /// As [`Self::connect`], over the streams that `dial` opens.
    pub fn connect_with<Dial, Stream>(
        address: String,
        clock: Clock,
        dial: impl FnMut() -> Dial + Send + 'static,
    ) -> Self
    where
        Dial: Future<Output = io::Result<Stream>> + Send + 'static,
        Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let peer = Peer { title: "the Alpaca server", address, hint: "is the Alpaca server running?" };
        Self { server: Arc::new(Server::new(Dialler::new(peer.clone(), clock.clone(), dial), peer, clock)) }
    }

    /// With no `epoch`, the mount has to say which coordinates it uses.
    pub fn mount(&self, which: Which, site: Site, epoch: Option<Epoch>) -> Arc<dyn Mount> {
        self.follow(which, mount::Telescope::new(site, epoch))
    }

    /// The focal length goes into each frame's header.
    pub fn camera(&self, which: Which, focal_length_mm: Option<f64>) -> Arc<dyn Camera> {
        self.follow(which, camera::Imager::new(focal_length_mm))
    }

    pub fn focuser(&self, which: Which) -> Arc<dyn Focuser> {
        self.follow(which, focuser::Drawtube::default())
    }

    pub fn filter_wheel(&self, which: Which) -> Arc<dyn FilterWheel> {
        self.follow(which, wheel::Wheel)
    }

    /// The cover of a cover calibrator.
    pub fn cover(&self, which: Which) -> Arc<dyn Cover> {
        self.follow(which, shutter::COVER)
    }

    /// The light of a cover calibrator.
    pub fn flat_panel(&self, which: Which) -> Arc<dyn FlatPanel> {
        self.follow(which, panel::Calibrator)
    }

    /// The shutter of a dome.
    pub fn roof(&self, which: Which) -> Arc<dyn Cover> {
        self.follow(which, shutter::ROOF)
    }

    pub fn weather(&self, which: Which) -> Arc<dyn Device<WeatherState>> {
        self.follow(which, weather::Conditions)
    }

    pub fn safety_monitor(&self, which: Which) -> Arc<dyn Device<Safety>> {
        self.follow(which, weather::Monitor)
    }

    pub fn switch(&self, which: Which) -> Arc<dyn Switch> {
        self.follow(which, switch::Bank)
    }

    fn follow<K: Kind>(&self, which: Which, kind: K) -> Arc<Follower<K>> {
        Arc::new(Follower::new(self.server.clone(), which, kind))
    }
}
