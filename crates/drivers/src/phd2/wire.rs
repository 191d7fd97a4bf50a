//! PHD2's lines of JSON, in both directions.

use devices::{GuideEvent, GuiderMode};
use serde_json::{Value, json};

/// PHD2's events and the replies that this client asks for are under a kilobyte.
const LONGEST_LINE: usize = 64 << 10;
const LONGEST_ERROR: usize = 200;

pub enum Message {
    /// Ends the burst of old events with which a connection opens.
    Greeting(GuiderMode),
    /// None for an event that changes nothing here, which still shows that PHD2 is alive.
    Event(Option<GuideEvent>),
    /// Says nothing of whose settle it was.
    SettleDone(Result<(), String>),
    CalibrationFailed(String),
    Reply {
        id: u64,
        outcome: Result<Value, String>,
    },
}

/// Gathers lines across reads. One that is too long, or is no message, is skipped.
#[derive(Default)]
pub struct Decoder {
    line: Vec<u8>,
    overflowed: bool,
}

impl Decoder {
    pub fn feed(&mut self, bytes: &[u8], mut receive: impl FnMut(Message)) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.overflowed |= self.line.len() + piece.len() > LONGEST_LINE;
            if !self.overflowed {
                self.line.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                if !self.overflowed
                    && let Some(message) = parse(&self.line)
                {
                    receive(message);
                }
                self.line.clear();
                self.overflowed = false;
            }
        }
    }
}

/// PHD2 refuses null `params`, so they are left out.
pub fn request(method: &str, params: Option<&Value>, id: u64) -> String {
    let request = match params {
        Some(params) => json!({"method": method, "params": params, "id": id}),
        None => json!({"method": method, "id": id}),
    };
    format!("{request}\r\n")
}

pub fn mode(app_state: &str) -> GuiderMode {
    match app_state {
        "Stopped" => GuiderMode::Stopped,
        "Looping" | "Selected" => GuiderMode::Looping,
        "Calibrating" => GuiderMode::Calibrating,
        "Guiding" => GuiderMode::Guiding,
        "Paused" => GuiderMode::Paused,
        "LostLock" => GuiderMode::StarLost,
        _ => GuiderMode::Unknown,
    }
}

fn parse(line: &[u8]) -> Option<Message> {
    // An alert can quote a driver's text in another encoding.
    let fields: Value = serde_json::from_str(&String::from_utf8_lossy(line)).ok()?;
    let words = |name| shortened(fields.get(name).and_then(Value::as_str).unwrap_or("no reason given"));
    Some(match fields.get("Event").and_then(Value::as_str) {
        Some("AppState") => Message::Greeting(mode(fields.get("State")?.as_str()?)),
        Some("SettleDone") => Message::SettleDone(match fields.get("Status").and_then(Value::as_i64) {
            Some(0) => Ok(()),
            _ => Err(words("Error")),
        }),
        Some("CalibrationFailed") => Message::CalibrationFailed(words("Reason")),
        Some(name) => Message::Event(event(name, &fields)),
        None => {
            let outcome = match fields.pointer("/error/message").and_then(Value::as_str) {
                Some(cause) => Err(shortened(cause)),
                None => Ok(fields.get("result")?.clone()),
            };
            Message::Reply { id: fields.get("id")?.as_u64()?, outcome }
        }
    })
}

fn shortened(words: &str) -> String {
    words.chars().take(LONGEST_ERROR).collect()
}

fn event(name: &str, fields: &Value) -> Option<GuideEvent> {
    let number = |name| fields.get(name).and_then(Value::as_f64);
    Some(match name {
        "GuideStep" => GuideEvent::Step {
            ra: number("RADistanceRaw")?,
            dec: number("DECDistanceRaw")?,
            snr: number("SNR"),
        },
        "StarLost" => GuideEvent::StarMissed,
        "GuidingDithered" | "SettleBegin" | "Settling" => GuideEvent::Settling(true),
        "StartCalibration" | "Calibrating" => GuideEvent::Mode(GuiderMode::Calibrating),
        // What a pause interrupted is not said. Guiding is the safe guess, and the next poll corrects it.
        "StartGuiding" | "Resumed" => GuideEvent::Mode(GuiderMode::Guiding),
        "Paused" => GuideEvent::Mode(GuiderMode::Paused),
        "LoopingExposures" => GuideEvent::Mode(GuiderMode::Looping),
        "GuidingStopped" | "LoopingExposuresStopped" => GuideEvent::Mode(GuiderMode::Stopped),
        _ => return None,
    })
}
