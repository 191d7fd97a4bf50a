//! One named device on the server, whatever its kind.

use std::ops::Deref;
use std::time::Duration;

use devices::{Fault, Identity};
use sky::Moment;

use super::Client;
use super::cache::{CONNECTION, CachedDevice};
use super::hub::Hub;
use super::property::Property;
use super::wire::{self, Write};
use crate::link::{Outlet, Stream};

/// The shortest time between two requests for one property, and the quiet that prompts one.
const ASK_EVERY: Duration = Duration::from_secs(1);
const CONNECT_EVERY: Duration = Duration::from_secs(10);

pub struct Remote {
    client: Client,
    pub name: String,
}

impl Remote {
    pub fn new(client: Client, name: &str) -> Self {
        Self { client, name: name.to_owned() }
    }

    pub fn identity(&self) -> Identity {
        Identity { name: self.name.clone(), driver: "indi" }
    }

    pub fn hub(&self) -> &Hub {
        &self.client.hub
    }

    /// A stream of its own to the same server.
    pub async fn dial(&self) -> Result<Stream, Fault> {
        self.client.dialler.dial().await
    }

    /// Fails with the reason unless the device is connected.
    pub fn with<T>(&self, work: impl FnOnce(&mut Line) -> Result<T, Fault>) -> Result<T, Fault> {
        self.client.hub.with(&self.name, work)
    }

    /// Sends whenever there is a socket, even to a device that is unknown or faulty.
    pub fn write_regardless(&self, write: &Write) -> Result<(), Fault> {
        self.client.hub.send(&write.to_xml(&self.name))
    }

    /// Sends `abort` to end whatever the device is busy with. With no such switch, only being idle will do.
    pub fn interrupt(&self, is_busy: impl Fn(&Line) -> bool, abort: &Write) -> Result<(), Fault> {
        match self.with(|line| Ok((line.target_of(abort).err(), is_busy(line)))) {
            Ok((Some(lack), true)) => Err(Fault::new(format!("the device cannot be stopped: {lack}"))),
            Ok((Some(_), false)) => Ok(()),
            _ => self.write_regardless(abort),
        }
    }

    /// Runs `check` after each message, and in silence too, until it fails or `link` ends.
    pub async fn watch(&self, link: u64, mut check: impl FnMut(&mut Line) -> Result<(), Fault>) -> Fault {
        loop {
            if let Err(fault) = self.wait(link, ASK_EVERY, |line| check(line).map(|()| false)).await {
                return fault;
            }
        }
    }

    /// Tries `step` after each message until it returns true, and fails if `link` ends first.
    /// Ok(false) means that the limit passed.
    pub async fn wait(
        &self,
        link: u64,
        limit: Duration,
        mut step: impl FnMut(&mut Line) -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        let hub = &self.client.hub;
        let deadline = hub.clock.now().elapsed + limit;
        loop {
            let changed = hub.changed.notified();
            // Checked before the step, so that a caller who is polled late sends nothing late.
            let Some(left) = deadline.checked_sub(hub.clock.now().elapsed) else { return Ok(false) };
            let interrupted = || Err(Fault::new("the link to the device was interrupted"));
            if self.with(|line| if line.link == link { step(line) } else { interrupted() })? {
                return Ok(true);
            }
            if hub.clock.within(left, changed).await.is_none() {
                return Ok(false);
            }
        }
    }
}

/// A device's properties and the means to write to it, for as long as the hub is locked.
pub struct Line<'a> {
    pub name: &'a str,
    pub device: &'a mut CachedDevice,
    pub outlet: &'a mut Outlet,
    pub now: Moment,
}

impl Deref for Line<'_> {
    type Target = CachedDevice;

    fn deref(&self) -> &CachedDevice {
        self.device
    }
}

impl Line<'_> {
    pub fn since(&self, earlier: Duration) -> Duration {
        self.now.elapsed.saturating_sub(earlier)
    }

    /// The property that this write is for, unless the driver would not take it.
    pub fn target_of(&self, write: &Write) -> Result<&Property, Fault> {
        let name = &write.property;
        let property = self.get(name).filter(|property| property.writable);
        let property = property.ok_or_else(|| Fault::new(format!("the driver has no writable {name}")))?;
        match write.members.iter().find(|member| property.member(&member.name).is_none()) {
            Some(missing) => Err(Fault::new(format!("the driver's {name} has no {}", missing.name))),
            None => Ok(property),
        }
    }

    pub fn write(&mut self, write: Write) -> Result<(), Fault> {
        self.target_of(&write)?;
        self.outlet.send(&write.to_xml(self.name))?;
        if let Some(property) = self.device.properties.get_mut(&write.property) {
            property.await_answer(write.members, self.now.elapsed);
        }
        Ok(())
    }

    /// Asks for a defined property again, unless that was just done.
    pub fn ask(&mut self, name: &str) {
        let now = self.now.elapsed;
        if let Some(property) = self.device.properties.get_mut(name)
            && property.asked_at.is_none_or(|asked| now >= asked + ASK_EVERY)
            && self.outlet.send(&wire::ask_for(self.name, name)).is_ok()
        {
            property.asked_at = Some(now);
        }
    }

    /// Drivers publish only changes, so silence says nothing about whether they are alive.
    pub fn ask_if_quiet(&mut self, name: &str) {
        if self.get(name).is_some_and(|property| self.since(property.heard_at.elapsed) >= ASK_EVERY) {
            self.ask(name);
        }
    }

    /// What every device in use needs: to be connected, and to have no write left hanging.
    pub fn tend(&mut self) {
        if self.get(CONNECTION).is_some_and(|switch| !switch.is_on("CONNECT") && !switch.is_busy())
            && self.connect_sent_at.is_none_or(|sent| self.since(sent) >= CONNECT_EVERY)
            && self.write(Write::switch_on(CONNECTION, "CONNECT")).is_ok()
        {
            self.device.connect_sent_at = Some(self.now.elapsed);
        }
        let overdue = self.properties.iter().filter(|(_, property)| property.is_overdue(self.now.elapsed));
        for name in overdue.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.ask(&name);
        }
    }
}
