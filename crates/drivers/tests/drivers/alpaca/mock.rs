//! An Alpaca server in memory, on the paused clock. Its members are named like `telescope/0/slewing`.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use devices::{Clock, Device};
use drivers::alpaca::Client;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::task::AbortHandle;

pub const NEVER: f64 = 1e6;
pub const LIST: &str = "/management/v1/configureddevices";

#[derive(Clone)]
pub enum Reply {
    Value(Value),
    Error(i64, &'static str),
    /// These bytes, and then silence.
    Raw(Vec<u8>),
    HangUp,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `PUT telescope/0/tracking Tracking=true`.
    pub line: String,
    pub head: String,
    pub ids: Vec<u32>,
}

type Effect = Arc<dyn Fn(&Mock) + Send + Sync>;

#[derive(Default)]
struct State {
    /// By method and member.
    replies: HashMap<String, Reply>,
    delays: HashMap<String, f64>,
    effects: HashMap<String, Effect>,
    requests: Vec<Request>,
    connections: Vec<AbortHandle>,
    is_down: bool,
}

#[derive(Clone)]
pub struct Mock {
    state: Arc<Mutex<State>>,
    pub clock: Clock,
}

pub async fn pass(seconds: f64) {
    tokio::time::sleep(Duration::from_secs_f64(seconds)).await;
}

#[track_caller]
pub fn state<S>(device: &dyn Device<S>) -> S {
    device.read().unwrap().value
}

pub fn http(status: &str, content_type: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

impl Mock {
    pub fn new() -> Self {
        let mock = Self {
            state: Arc::default(),
            clock: Clock::starting_at("2026-10-01T00:00Z".parse().unwrap(), 1.0),
        };
        mock.reply(&format!("GET {LIST}"), Reply::Raw(http("404 Not Found", "text/plain", b"no")));
        mock
    }

    /// A device that is not connected, with the oldest interface.
    pub fn with(self, device: &str, properties: Value) -> Self {
        self.set(device, json!({"connected": false, "interfaceversion": 1, "name": "Mock"}));
        self.set(device, properties);
        self
    }

    pub fn set(&self, device: &str, properties: Value) {
        for (name, value) in properties.as_object().unwrap() {
            self.reply(&format!("GET {device}/{name}"), Reply::Value(value.clone()));
        }
    }

    /// Each device is its type, number and id.
    pub fn list(&self, devices: &[(&str, u32, &str)]) {
        let entry = |(kind, number, id): &(&str, u32, &str)| json!({"DeviceName": format!("The {id}"), "DeviceType": kind, "DeviceNumber": number, "UniqueID": id});
        self.reply(&format!("GET {LIST}"), Reply::Value(devices.iter().map(entry).collect()));
    }

    pub fn reply(&self, request: &str, reply: Reply) {
        self.state.lock().replies.insert(request.into(), reply);
    }

    /// The reply is decided when the request comes, and sent this much later.
    pub fn delay(&self, request: &str, seconds: f64) {
        self.state.lock().delays.insert(request.into(), seconds);
    }

    pub fn on(&self, request: &str, effect: impl Fn(&Mock) + Send + Sync + 'static) {
        self.state.lock().effects.insert(request.into(), Arc::new(effect));
    }

    pub fn later(&self, seconds: f64, device: &'static str, properties: Value) {
        let mock = self.clone();
        tokio::spawn(async move {
            pass(seconds).await;
            mock.set(device, properties);
        });
    }

    pub fn set_down(&self, is_down: bool) {
        let mut state = self.state.lock();
        state.is_down = is_down;
        state.connections.drain(..).for_each(|connection| connection.abort());
    }

    /// Since the last time that these or the writes were taken.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().requests)
    }

    /// Such as `tracking Tracking=true`.
    pub fn writes(&self) -> Vec<String> {
        let write =
            |request: Request| Some(request.line.strip_prefix("PUT ")?.splitn(3, '/').nth(2)?.to_owned());
        self.requests().into_iter().filter_map(write).collect()
    }

    pub fn client(&self) -> Client {
        let mock = self.clone();
        Client::connect_with("rig:11111".into(), self.clock.clone(), move || {
            std::future::ready(mock.accept())
        })
    }

    /// Gives a new device time for its first reading, and forgets what connecting wrote.
    pub async fn settled<D>(&self, device: D) -> D {
        pass(0.1).await;
        self.requests();
        device
    }

    fn accept(&self) -> io::Result<DuplexStream> {
        let mut state = self.state.lock();
        if state.is_down {
            return Err(ErrorKind::ConnectionRefused.into());
        }
        let (ours, theirs) = tokio::io::duplex(1 << 16);
        state.connections.push(tokio::spawn(self.clone().serve(BufReader::new(ours))).abort_handle());
        Ok(theirs)
    }

    async fn serve(self, mut stream: BufReader<DuplexStream>) -> Option<()> {
        loop {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                stream.read_line(&mut head).await.ok().filter(|len| *len > 0)?;
            }
            let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: "));
            let mut form = vec![0; length.map_or(0, |length| length.parse().unwrap())];
            stream.read_exact(&mut form).await.ok()?;
            let (reply, delay) = self.take(head, &form);
            if delay > 0.0 {
                pass(delay).await;
            }
            let envelope = |body: Value| http("200 OK", "application/json", body.to_string().as_bytes());
            let bytes = match reply {
                Reply::Value(value) => {
                    envelope(json!({"Value": value, "ErrorNumber": 0, "ErrorMessage": ""}))
                }
                Reply::Error(number, text) => {
                    envelope(json!({"Value": null, "ErrorNumber": number, "ErrorMessage": text}))
                }
                Reply::Raw(bytes) => bytes,
                Reply::HangUp => return None,
            };
            stream.write_all(&bytes).await.ok()?;
        }
    }

    fn take(&self, head: String, form: &[u8]) -> (Reply, f64) {
        let mut words = head.split(' ');
        let (method, target) = (words.next().unwrap(), words.next().unwrap());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = path.trim_start_matches("/api/v1/");
        let pairs = form_urlencoded::parse(if method == "PUT" { form } else { query.as_bytes() });
        let (ids, pairs): (Vec<_>, Vec<_>) = pairs.partition(|(name, _)| name.starts_with("Client"));
        let key = format!("{method} {path}");
        let line = pairs.iter().fold(key.clone(), |line, (name, value)| format!("{line} {name}={value}"));
        let (reply, delay, effect) = {
            let mut state = self.state.lock();
            let reply = state.replies.get(&line).or(state.replies.get(&key)).cloned();
            if let (None, "PUT", [(name, value)]) = (&reply, method, pairs.as_slice())
                && path.ends_with(&format!("/{}", name.to_lowercase()))
            {
                let value = serde_json::from_str(value).unwrap_or(json!(value));
                state.replies.insert(format!("GET {path}"), Reply::Value(value));
            }
            let ids = ids.iter().map(|(_, id)| id.parse().unwrap()).collect();
            state.requests.push(Request { line, head: head.clone(), ids });
            (reply, state.delays.get(&key).copied(), state.effects.get(&key).cloned())
        };
        effect.inspect(|effect| effect(self));
        let usual = if method == "PUT" { Reply::Value(Value::Null) } else { Reply::Error(1024, "") };
        (reply.unwrap_or(usual), delay.unwrap_or(0.0))
    }
}
