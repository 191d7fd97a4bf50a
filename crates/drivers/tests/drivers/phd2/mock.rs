//! A PHD2 that says what the recordings say, and answers in the form that they show.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use devices::{Clock, Device, GuiderState};
use drivers::phd2::Client;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::mpsc;

use crate::mock::pass;

pub const SCALE: f64 = 2.14516;

#[derive(Deserialize)]
pub struct Row {
    pub t: f64,
    pub dir: String,
    pub line: String,
}

impl Row {
    pub fn fields(&self) -> Value {
        serde_json::from_str(&self.line).unwrap_or_default()
    }

    pub fn is_event(&self) -> bool {
        self.dir == "in" && self.fields()["Event"].is_string()
    }
}

pub fn copied(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/phd2").join(name)
}

pub fn rows(path: &Path) -> Vec<Row> {
    std::fs::read_to_string(path).unwrap().lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

/// The events of a copied recording up to a time, as they were on the wire.
pub fn events(name: &str, until: f64) -> Vec<u8> {
    let rows = rows(&copied(name)).into_iter().filter(|row| row.is_event() && row.t <= until);
    rows.flat_map(|row| (row.line + "\r\n").into_bytes()).collect()
}

#[derive(Default)]
struct Script {
    /// A method that is not here gets no reply.
    results: HashMap<String, Value>,
    requests: Vec<Value>,
    socket: Option<mpsc::UnboundedSender<Vec<u8>>>,
    sockets: usize,
    is_down: bool,
}

pub struct Phd2 {
    pub client: Arc<Client>,
    script: Arc<Mutex<Script>>,
}

impl Phd2 {
    /// It has picked up, and answers only `get_pixel_scale`, so the state can come only from events.
    pub async fn start() -> Self {
        let script = Arc::<Mutex<Script>>::default();
        let dialled = script.clone();
        let dial = move || std::future::ready(pick_up(&dialled));
        let client = Arc::new(Client::connect_with("mock:4400".into(), Clock::system(), dial));
        let phd2 = Self { client, script };
        phd2.answer("get_pixel_scale", json!(SCALE));
        pass(0.001).await;
        phd2
    }

    /// With five steps taken and the scale known.
    pub async fn guiding() -> Self {
        let phd2 = Self::start().await;
        phd2.send(events("06-star-lost.jsonl", 6.0)).await;
        pass(2.0).await;
        phd2
    }

    pub fn answer(&self, method: &str, result: Value) {
        self.script.lock().results.insert(method.into(), result);
    }

    pub fn freeze(&self) {
        self.script.lock().results.clear();
    }

    pub fn set_down(&self, is_down: bool) {
        let mut script = self.script.lock();
        script.is_down = is_down;
        script.socket.take_if(|_| is_down);
    }

    pub async fn send(&self, bytes: impl Into<Vec<u8>>) {
        self.script.lock().socket.as_ref().unwrap().send(bytes.into()).unwrap();
        pass(0.001).await;
    }

    pub fn requests(&self) -> Vec<Value> {
        self.script.lock().requests.clone()
    }

    pub fn calls_of(&self, method: &str) -> Vec<Value> {
        self.requests().into_iter().filter(|request| request["method"] == method).collect()
    }

    pub fn sockets(&self) -> usize {
        self.script.lock().sockets
    }

    pub fn state(&self) -> GuiderState {
        self.client.read().unwrap().value
    }

    /// Plays the events at their own pace. `look` is called after each row, events or not.
    pub async fn replay(&self, path: &Path, mut look: impl FnMut(&Row)) {
        let mut played = 0.0;
        for row in rows(path) {
            pass((row.t - played).max(0.0)).await;
            played = row.t;
            if row.is_event() {
                self.send(format!("{}\r\n", row.line)).await;
            }
            look(&row);
        }
    }
}

fn pick_up(script: &Arc<Mutex<Script>>) -> std::io::Result<DuplexStream> {
    let mut held = script.lock();
    if held.is_down {
        return Err(ErrorKind::ConnectionRefused.into());
    }
    let ((theirs, ours), (sender, outgoing)) = (tokio::io::duplex(1 << 16), mpsc::unbounded_channel());
    (held.socket, held.sockets) = (Some(sender), held.sockets + 1);
    tokio::spawn(serve(ours, outgoing, script.clone()));
    Ok(theirs)
}

async fn serve(
    stream: DuplexStream,
    mut outgoing: mpsc::UnboundedReceiver<Vec<u8>>,
    script: Arc<Mutex<Script>>,
) -> Option<()> {
    let (reader, mut writer) = tokio::io::split(stream);
    let mut lines = BufReader::new(reader).lines();
    loop {
        let bytes = tokio::select! {
            biased;
            bytes = outgoing.recv() => bytes?,
            line = lines.next_line() => reply(&line.ok()??, &mut script.lock()).unwrap_or_default(),
        };
        writer.write_all(&bytes).await.ok()?;
    }
}

fn reply(line: &str, script: &mut Script) -> Option<Vec<u8>> {
    let request: Value = serde_json::from_str(line).unwrap();
    script.requests.push(request.clone());
    let result = script.results.get(request["method"].as_str()?)?;
    Some(format!("{}\r\n", json!({"jsonrpc": "2.0", "result": result, "id": request["id"]})).into())
}
