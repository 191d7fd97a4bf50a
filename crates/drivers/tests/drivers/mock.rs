//! A scripted INDI server with one device, in memory. Its tests run on paused time, so waits cost nothing.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use devices::{Clock, Mount, MountState};
use drivers::indi::Client;
use parking_lot::Mutex;
use quick_xml::escape::escape;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

pub const DEVICE: &str = "Scope";
pub const COORDINATES: &str = "EQUATORIAL_EOD_COORD";
pub const PARK: &str = "TELESCOPE_PARK";

pub async fn pass(seconds: f64) {
    tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
}

/// Lets every task do all that it can without time passing to speak of.
pub async fn settle() {
    pass(0.001).await;
}

#[derive(Clone)]
pub struct Server {
    pub clock: Clock,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    device: String,
    properties: Vec<Property>,
    to_client: Option<UnboundedSender<Vec<u8>>>,
    to_images: Option<UnboundedSender<Vec<u8>>>,
    requests: Vec<String>,
    dials: usize,
    refusing: bool,
    frozen: bool,
}

struct Property {
    kind: String,
    name: String,
    state: String,
    permission: String,
    /// Name, label and value.
    members: Vec<[String; 3]>,
}

/// Reads "NAME=value,NAME|Label=value". A label such as "0..10" or "Heat|0..10" gives a number bounds.
fn members(list: &str) -> Vec<[String; 3]> {
    let member = |(name, value): (&str, &str)| {
        let (name, label) = name.split_once('|').unwrap_or((name, ""));
        [name, label, value].map(String::from)
    };
    list.split(',').filter_map(|pair| pair.split_once('=')).map(member).collect()
}

impl Property {
    fn xml(&self, verb: &str, device: &str) -> String {
        let Self { kind, name, state, permission, members } = self;
        let (device, one) = (escape(device), if verb == "def" { "def" } else { "one" });
        let mut xml = format!(
            "<?xml version='1.0'?>\n<{verb}{kind}Vector\n  device='{device}'\n  name='{name}'\n  \
             state='{state}'\n  perm='{permission}'>\n"
        );
        for [name, label, value] in members {
            let (label, bounds) = match label.split_once('|') {
                Some(both) => both,
                None if label.contains("..") => ("", label.as_str()),
                None => (label.as_str(), ""),
            };
            let bounds = bounds.split_once("..").map(|(min, max)| format!(" min='{min}' max='{max}'"));
            let attributes = format!("name='{name}' label='{label}'{}", bounds.unwrap_or_default());
            xml += &format!("  <{one}{kind} {attributes}>\n    {value}\n  </{one}{kind}>\n");
        }
        xml + &format!("</{verb}{kind}Vector>\n")
    }
}

impl Script {
    fn send(&self, bytes: impl Into<Vec<u8>>) {
        self.send_on(&self.to_client, bytes);
    }

    fn send_on(&self, connection: &Option<UnboundedSender<Vec<u8>>>, bytes: impl Into<Vec<u8>>) {
        if let Some(connection) = connection.as_ref().filter(|_| !self.frozen) {
            _ = connection.send(bytes.into());
        }
    }

    fn answer(&mut self, request: String) {
        if request.starts_with("<getProperties") {
            let wanted =
                |it: &&Property| !request.contains("name=") || request.contains(&format!("\"{}\"", it.name));
            for property in self.properties.iter().filter(wanted) {
                self.send(property.xml("def", &self.device));
                if property.kind == "BLOB" {
                    self.send_on(&self.to_images, property.xml("def", &self.device));
                }
            }
        }
        self.requests.push(request);
    }
}

impl Server {
    /// Has no properties yet.
    pub fn named(device: &str) -> Self {
        let script = Script { device: device.into(), ..Script::default() };
        let clock = Clock::starting_at("2026-10-01T00:00:00Z".parse().unwrap(), 1.0);
        Self { clock, script: Arc::new(Mutex::new(script)) }
    }

    pub fn connected() -> Self {
        let server = Self::named(DEVICE);
        server.define("Switch", "CONNECTION", "Ok", "CONNECT=On,DISCONNECT=Off");
        server
    }

    /// A mount that is already connected and tracking, and so sends nothing unasked.
    pub fn tracking() -> Self {
        let server = Self::connected();
        server.define_mount();
        server
    }

    pub fn define_mount(&self) {
        self.define("Switch", "ON_COORD_SET", "Idle", "TRACK=On,SLEW=Off,SYNC=Off");
        self.define("Number", COORDINATES, "Ok", "RA=5.5,DEC=20");
        self.define("Switch", "TELESCOPE_ABORT_MOTION", "Idle", "ABORT=Off");
        self.define("Switch", "TELESCOPE_TRACK_STATE", "Busy", "TRACK_ON=On,TRACK_OFF=Off");
        self.define("Switch", PARK, "Ok", "PARK=Off,UNPARK=On");
    }

    pub fn client(&self) -> Client {
        let server = self.clone();
        Client::connect_with("rig:7624".into(), self.clock.clone(), move || {
            std::future::ready(server.accept())
        })
    }

    /// Returns once the client has had time for its first reading.
    pub async fn mount(&self) -> Arc<dyn Mount> {
        let device = self.script.lock().device.clone();
        let mount = self.client().mount(&device, crate::site(), None);
        pass(0.5).await;
        mount
    }

    fn accept(&self) -> io::Result<DuplexStream> {
        let mut script = self.script.lock();
        script.dials += 1;
        if script.refusing {
            return Err(ErrorKind::ConnectionRefused.into());
        }
        let (theirs, ours) = tokio::io::duplex(1 << 16);
        let (reader, mut writer) = tokio::io::split(ours);
        let (to_client, mut outgoing) = unbounded_channel::<Vec<u8>>();
        tokio::spawn(async move {
            while let Some(bytes) = outgoing.recv().await {
                _ = writer.write_all(&bytes).await;
            }
            _ = writer.shutdown().await;
        });
        let script = self.script.clone();
        tokio::spawn(async move {
            let mut lines = BufReader::new(reader).lines();
            let Ok(Some(greeting)) = lines.next_line().await else { return };
            let is_for_images = greeting.starts_with("<enableBLOB");
            match is_for_images {
                true => script.lock().to_images = Some(to_client),
                false => script.lock().to_client = Some(to_client),
            }
            script.lock().answer(greeting);
            while let Ok(Some(request)) = lines.next_line().await {
                script.lock().answer(request);
            }
            script.lock().to_images.take_if(|_| is_for_images);
        });
        Ok(theirs)
    }

    /// A kind of "Number ro" makes the property read-only.
    pub fn define(&self, kind: &str, name: &str, state: &str, list: &str) {
        let (kind, permission) = kind.split_once(' ').unwrap_or((kind, "rw"));
        let [kind, name, state, permission] = [kind, name, state, permission].map(String::from);
        let property = Property { kind, name, state, permission, members: members(list) };
        let mut script = self.script.lock();
        script.send(property.xml("def", &script.device));
        script.properties.retain(|known| known.name != property.name);
        script.properties.push(property);
    }

    pub async fn set(&self, name: &str, state: &str, list: &str) {
        {
            let script = &mut *self.script.lock();
            let property = script.properties.iter_mut().find(|property| property.name == name).unwrap();
            property.state = state.into();
            for [name, _, value] in members(list) {
                property.members.iter_mut().find(|member| member[0] == name).unwrap()[2] = value;
            }
            let xml = property.xml("set", &script.device);
            script.send(xml);
        }
        settle().await;
    }

    pub async fn delete(&self, name: &str) {
        self.script.lock().properties.retain(|property| property.name != name);
        self.send(format!("<delProperty device='{DEVICE}' name='{name}'/>")).await;
    }

    pub async fn kill_driver(&self) {
        self.script.lock().properties.clear();
        self.send(format!("<delProperty device='{DEVICE}'/>")).await;
    }

    pub async fn say(&self, remark: &str) {
        self.send(format!("<message device='{DEVICE}' message='{remark}'/>")).await;
    }

    pub async fn send(&self, bytes: impl Into<Vec<u8>>) {
        self.script.lock().send(bytes);
        settle().await;
    }

    pub async fn send_to_images(&self, bytes: impl Into<Vec<u8>>) {
        {
            let script = self.script.lock();
            script.send_on(&script.to_images, bytes);
        }
        settle().await;
    }

    pub fn has_image_connection(&self) -> bool {
        self.script.lock().to_images.is_some()
    }

    pub fn hang_up_on_images(&self) {
        self.script.lock().to_images = None;
    }

    pub async fn hang_up(&self) {
        self.script.lock().to_client = None;
        settle().await;
    }

    pub fn refuse(&self, refusing: bool) {
        self.script.lock().refusing = refusing;
    }

    /// A frozen server accepts connections and says nothing.
    pub fn freeze(&self, frozen: bool) {
        self.script.lock().frozen = frozen;
    }

    /// Gets through even while the server is frozen.
    pub fn trickle(&self, bytes: &str) {
        _ = self.script.lock().to_client.as_ref().unwrap().send(bytes.into());
    }

    pub fn dials(&self) -> usize {
        self.script.lock().dials
    }

    pub fn requests(&self) -> Vec<String> {
        self.script.lock().requests.clone()
    }

    /// Every write so far, each as "PROPERTY MEMBER=value MEMBER=value".
    pub async fn writes(&self) -> Vec<String> {
        settle().await;
        let summary = |request: &String| {
            let parts = request.split(" name=\"").skip(1).map(|part| part.split_once("\">").unwrap());
            let word = |(name, rest): (&str, &str)| match rest.split('<').next().unwrap() {
                "" => name.to_owned(),
                value => format!("{name}={value}"),
            };
            parts.map(word).collect::<Vec<_>>().join(" ")
        };
        self.requests().iter().filter(|request| request.starts_with("<new")).map(summary).collect()
    }
}

#[track_caller]
pub fn state(mount: &Arc<dyn Mount>) -> MountState {
    mount.read().unwrap().value
}
