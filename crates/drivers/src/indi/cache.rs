//! What the server has said about its devices since the socket was opened.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use devices::Fault;
use sky::Moment;

use super::property::Property;
use super::wire::{Body, Message, State, Vector};

pub const CONNECTION: &str = "CONNECTION";
/// Drivers poll their devices once a second by default, so by now a few polls have been made.
pub const FEW_POLLS: Duration = Duration::from_secs(3);

const MAX_DEVICES: usize = 64;
const MAX_PROPERTIES_PER_DEVICE: usize = 1024;
const MAX_MEMBERS_PER_DEVICE: usize = 4096;

/// A number that no link of any client has had.
pub fn new_link() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// How a property was heard of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heard {
    Defined,
    Redefined,
    Updated,
    /// An update that answers a write.
    Answered,
}

impl Heard {
    pub fn is_update(self) -> bool {
        matches!(self, Self::Updated | Self::Answered)
    }
}

pub struct Change {
    pub device: String,
    pub property: String,
    pub how: Heard,
}

#[derive(Default)]
pub struct Cache {
    pub devices: BTreeMap<String, CachedDevice>,
    overflowed: bool,
}

impl Cache {
    pub fn apply(&mut self, message: Message, now: Moment) -> Option<Change> {
        let Message { device: name, remark, body } = message;
        if matches!(body, Body::Define(_) | Body::Oversized(_)) && !self.devices.contains_key(&name) {
            if self.devices.len() == MAX_DEVICES {
                self.overflowed = true;
                return None;
            }
            self.devices.insert(name.clone(), CachedDevice::new());
        }
        let device = self.devices.get_mut(&name)?;
        let heard = device.apply(body, now);
        if let Some(complaint) = remark.as_deref().and_then(complaint_in) {
            tracing::debug!(device = name, "{complaint}");
            device.complaint = Some(complaint);
        }
        heard.map(|(property, how)| Change { device: name, property, how })
    }

    /// The devices there are, for a person who has named one that is not there.
    pub fn listing(&self) -> String {
        let alive = self.devices.iter().filter(|(_, device)| !device.died);
        let mut names: Vec<String> = alive.map(|(name, _)| format!("{name:?}")).collect();
        if self.overflowed {
            names.push(format!("more beyond the limit of {MAX_DEVICES}"));
        }
        if names.is_empty() { "none".into() } else { names.join(", ") }
    }
}

#[derive(Default)]
pub struct CachedDevice {
    pub properties: BTreeMap<String, Property>,
    /// Renewed when the driver restarts and when the device connects or disconnects.
    pub link: u64,
    /// None if the device was already connected when first heard of.
    pub connected_at: Option<Duration>,
    pub connect_sent_at: Option<Duration>,
    pub died: bool,
    members: usize,
    /// What the driver did that made this client give it up, until it restarts.
    excess: Option<String>,
    complaint: Option<String>,
}

impl CachedDevice {
    fn new() -> Self {
        Self { link: new_link(), ..Self::default() }
    }

    pub fn get(&self, property: &str) -> Option<&Property> {
        self.properties.get(property)
    }

    pub fn is_on(&self, property: &str, member: &str) -> bool {
        self.get(property).is_some_and(|property| property.is_on(member))
    }

    pub fn is_busy(&self, property: &str) -> bool {
        self.get(property).is_some_and(Property::is_busy)
    }

    /// The value of a property that holds one number, whose name varies from driver to driver.
    pub fn measurement(&self, property: &str) -> Option<f64> {
        let property = self.get(property).filter(|property| property.state != State::Alert)?;
        property.number(&property.members.first()?.name)
    }

    /// None until the driver has said.
    pub fn connected(&self) -> Option<bool> {
        self.get(CONNECTION).map(|switch| switch.is_on("CONNECT") && switch.state != State::Busy)
    }

    /// Says why the properties cannot be trusted, if they cannot.
    pub fn check(&self) -> Result<(), Fault> {
        if self.died {
            Err(self.fault("the driver died"))
        } else if let Some(excess) = &self.excess {
            Err(Fault::new(format!("the driver {excess}")))
        } else if self.connected() == Some(true) {
            Ok(())
        } else if self.get(CONNECTION).is_some_and(|switch| switch.state == State::Alert) {
            Err(self.fault("the driver could not connect to the device"))
        } else {
            Err(Fault::new("the driver has not connected to the device yet"))
        }
    }

    /// A fault that also quotes the driver's last complaint.
    pub fn fault(&self, cause: &str) -> Fault {
        match &self.complaint {
            Some(complaint) => Fault::new(format!("{cause} (it last said: {complaint})")),
            None => Fault::new(cause),
        }
    }

    fn apply(&mut self, body: Body, now: Moment) -> Option<(String, Heard)> {
        let was_connected = self.connected();
        let mut heard = None;
        match body {
            Body::Define(vector) => heard = self.define(vector, now),
            Body::Update(vector) => {
                let name = vector.name.clone();
                let answered = self.properties.get_mut(&name)?.update(vector, now);
                heard = Some((name, if answered { Heard::Answered } else { Heard::Updated }));
            }
            Body::Echo(vector) => {
                let property = self.properties.get_mut(&vector.name)?;
                property.await_answer(vector.members, now.elapsed);
                property.writes_by_others += 1;
                tracing::debug!(property = vector.name, "another INDI client wrote a property");
            }
            Body::DeleteProperty(name) => self.members -= self.properties.remove(&name)?.members.len(),
            Body::DeleteDevice => {
                *self = Self { died: true, complaint: self.complaint.take(), ..Self::new() }
            }
            Body::Oversized(what) => self.excess = Some(format!("sent {what}")),
            Body::Blob { .. } | Body::Nothing => {}
        }
        if was_connected.is_some() && was_connected != self.connected() {
            self.link = new_link();
            if self.connected() == Some(true) {
                self.connected_at = Some(now.elapsed);
                self.complaint = None;
            }
        }
        heard
    }

    fn define(&mut self, vector: Vector, now: Moment) -> Option<(String, Heard)> {
        self.died = false;
        let name = vector.name.clone();
        let full = self.properties.len() == MAX_PROPERTIES_PER_DEVICE;
        let known = self.properties.get_mut(&name);
        let members =
            self.members - known.as_ref().map_or(0, |known| known.members.len()) + vector.members.len();
        if members > MAX_MEMBERS_PER_DEVICE || (full && known.is_none()) {
            self.excess = Some("defines more properties than this client keeps".into());
            return None;
        }
        self.members = members;
        if let Some(known) = known {
            known.redefine(vector, now);
            return Some((name, Heard::Redefined));
        }
        self.properties.insert(name.clone(), Property::new(vector, now));
        Some((name, Heard::Defined))
    }
}

/// A driver's remark as one line for a person, unless it is tagged as routine.
fn complaint_in(remark: &str) -> Option<String> {
    let text = match remark.strip_prefix('[').and_then(|tagged| tagged.split_once(']')) {
        Some(("ERROR" | "WARNING", text)) => text,
        Some(_) => return None,
        None => remark,
    };
    // The address of a weather service holds its key.
    let words: Vec<&str> = text
        .split(|character: char| character.is_whitespace() || character.is_control())
        .filter(|word| !word.is_empty())
        .map(|word| if word.contains("://") { "<address>" } else { word })
        .collect();
    (!words.is_empty()).then(|| words.join(" "))
}
