//! The state that the connection task and the devices share.

use std::sync::{Arc, Weak};
use std::time::Duration;

use devices::{Clock, Fault};
use parking_lot::Mutex;
use sky::Moment;
use tokio::io::AsyncWrite;
use tokio::sync::Notify;

use super::cache::{CONNECTION, Cache, CachedDevice, Heard};
use super::remote::{Line, Remote};
use super::wire::{self, Message};
use crate::link::{Outlet, Peer};

/// A server that has been quiet this long is asked something.
const PROBE_AFTER: Duration = Duration::from_secs(2);
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
/// Definitions have no end marker, so a device is called missing only after this long.
const LISTING_TIME: Duration = Duration::from_secs(2);

/// A device in use. Both hooks run under the hub's lock, and only while the device is connected.
pub trait Follower: Send + Sync {
    fn remote(&self) -> &Remote;

    /// Called after each definition or update, for what the latest values alone cannot tell.
    fn hear(&self, _device: &CachedDevice, _property: &str, _how: Heard, _now: Moment) {}

    /// Called several times a second, to keep the reading fresh.
    fn tend(&self, line: &mut Line);
}

pub struct Hub {
    peer: Peer,
    pub clock: Clock,
    /// Woken by each message and by the loss of the link.
    pub changed: Notify,
    socket: Mutex<Result<Socket, Fault>>,
    /// The sending half of a socket whose server cannot be understood but may still listen. It carries
    /// halts, and nothing else, until the next dial.
    lifeline: Mutex<Option<Outlet>>,
    followers: Mutex<Vec<Weak<dyn Follower>>>,
}

/// Everything here goes when the socket does, so nothing is carried over a reconnect.
struct Socket {
    cache: Cache,
    outlet: Outlet,
    opened_at: Duration,
    heard_at: Option<Duration>,
}

impl Hub {
    pub fn new(peer: Peer, clock: Clock) -> Self {
        let socket = Mutex::new(Err(peer.still_dialling()));
        Self {
            peer,
            clock,
            changed: Notify::new(),
            socket,
            lifeline: Mutex::default(),
            followers: Mutex::default(),
        }
    }

    /// A fault that reads "the INDI server at host:port" and then `what`.
    pub fn fault(&self, what: &str) -> Fault {
        self.peer.fault(what)
    }

    pub fn silent(&self) -> Fault {
        self.fault("is not answering, or runs no drivers")
    }

    pub fn address(&self) -> &str {
        &self.peer.address
    }

    /// Returns once the first dial has succeeded or failed.
    pub async fn dialled(&self) {
        let changed = self.changed.notified();
        if self.look(|_| ()).is_err_and(|fault| fault == self.peer.still_dialling()) {
            changed.await;
        }
    }

    pub fn look<T>(&self, work: impl FnOnce(&Cache) -> T) -> Result<T, Fault> {
        self.socket.lock().as_ref().map(|socket| work(&socket.cache)).map_err(Fault::clone)
    }

    pub fn add_follower(&self, follower: Weak<dyn Follower>) {
        let mut followers = self.followers.lock();
        followers.retain(|follower| follower.strong_count() > 0);
        followers.push(follower);
    }

    fn followers(&self) -> Vec<Arc<dyn Follower>> {
        self.followers.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// The greeting goes out before any device can reach the socket.
    pub fn open(&self, writer: impl AsyncWrite + Send + Unpin + 'static) -> Result<(), Fault> {
        let mut outlet = Outlet::new(&self.peer, writer);
        outlet.send(wire::ask_for_everything())?;
        let opened_at = self.clock.now().elapsed;
        *self.socket.lock() = Ok(Socket { cache: Cache::default(), outlet, opened_at, heard_at: None });
        *self.lifeline.lock() = None;
        self.changed.notify_waiters();
        Ok(())
    }

    pub fn close(&self, fault: Fault) {
        let mut socket = self.socket.lock();
        // A socket that `cut_off` has closed is closed here again, with the same fault.
        self.lifeline.lock().take_if(|_| socket.as_ref().err() != Some(&fault));
        *socket = Err(fault);
        self.changed.notify_waiters();
    }

    /// Stops trusting what the server says, and returns the fault that readings now give.
    pub fn cut_off(&self, what: &str) -> Fault {
        let fault = self.fault(what);
        let socket = std::mem::replace(&mut *self.socket.lock(), Err(fault.clone()));
        *self.lifeline.lock() = socket.ok().map(|socket| socket.outlet);
        fault
    }

    pub fn receive(&self, message: Message) {
        let now = self.clock.now();
        if let Ok(socket) = &mut *self.socket.lock() {
            socket.heard_at = Some(now.elapsed);
            if let Some(change) = socket.cache.apply(message, now)
                && let Some(device) = socket.cache.devices.get(&change.device)
                && device.connected() == Some(true)
            {
                for follower in self.followers().iter().filter(|it| it.remote().name == change.device) {
                    follower.hear(device, &change.property, change.how, now);
                }
            }
        }
        self.changed.notify_waiters();
    }

    /// Sends the requests that are due. An error means that the socket should be dropped.
    pub fn tend(&self) -> Result<(), Fault> {
        let now = self.clock.now();
        let mut socket = self.socket.lock();
        let Socket { cache, outlet, opened_at, heard_at } = socket.as_mut().map_err(|fault| fault.clone())?;
        let silence = now.elapsed.saturating_sub(heard_at.unwrap_or(*opened_at));
        if silence >= SILENCE_LIMIT {
            return Err(self.peer.silent_for(SILENCE_LIMIT));
        }
        for follower in self.followers() {
            let name = &follower.remote().name;
            if let Some(device) = cache.devices.get_mut(name) {
                let mut line = Line { name, device, outlet, now };
                line.tend();
                if line.connected() == Some(true) {
                    follower.tend(&mut line);
                }
            }
        }
        // Older servers have no ping. Every driver is asked, since any one may be stuck in its device.
        if silence >= PROBE_AFTER {
            for (name, device) in &mut cache.devices {
                Line { name, device, outlet, now }.ask(CONNECTION);
            }
        }
        outlet.check()
    }

    /// Sends a halt, without regard to what is known of any device.
    pub fn send(&self, xml: &str) -> Result<(), Fault> {
        match &mut *self.socket.lock() {
            Ok(socket) => socket.outlet.send(xml),
            Err(fault) => self.lifeline.lock().as_mut().ok_or_else(|| fault.clone())?.send(xml),
        }
    }

    /// Runs `work` on a connected device. No message is applied between what it reads and what it writes.
    pub fn with<T>(&self, name: &str, work: impl FnOnce(&mut Line) -> Result<T, Fault>) -> Result<T, Fault> {
        let mut socket = self.socket.lock();
        let now = self.clock.now();
        let Socket { cache, outlet, opened_at, heard_at } = socket.as_mut().map_err(|fault| fault.clone())?;
        match cache.devices.get_mut(name) {
            Some(device) => {
                device.check()?;
                work(&mut Line { name, device, outlet, now })
            }
            None if heard_at.is_none() => Err(self.silent()),
            None if now.elapsed < *opened_at + LISTING_TIME => {
                Err(self.fault("is still listing its devices"))
            }
            None => Err(self.fault(&format!("has no device named {name:?} (it has {})", cache.listing()))),
        }
    }
}
