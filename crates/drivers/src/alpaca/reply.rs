//! What an answer says. A device's error comes as HTTP 200, beside a value that means nothing.

use devices::Fault;
use hyper::StatusCode;
use serde::Deserialize;
use serde_json::Value;

use crate::link::Peer;

const NOT_IMPLEMENTED: i64 = 0x400;
pub const NOT_CONNECTED: i64 = 0x407;
pub const PARKED: i64 = 0x408;
const MAX_TEXT_BYTES: usize = 256;

#[derive(Debug)]
pub enum Failure {
    /// The server is gone, or talks nonsense. A command may have been taken all the same.
    Lost(Fault),
    /// As lost, unless the server is known to be busy.
    Silent(Fault),
    /// The server answered, and this is the error's number if it gave one.
    Refused(Option<i64>, Fault),
    /// The device has no such member.
    Lacking(Fault),
}

impl Failure {
    /// An answer that is of no use.
    pub fn unfit(cause: impl Into<String>) -> Self {
        Self::Refused(None, Fault::new(cause))
    }

    pub fn fault(&self) -> &Fault {
        let (Self::Lost(fault) | Self::Silent(fault) | Self::Refused(_, fault) | Self::Lacking(fault)) = self;
        fault
    }

    pub fn is_loss(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Silent(_))
    }

    pub fn ends_session(&self) -> bool {
        self.is_loss() || matches!(self, Self::Refused(Some(NOT_CONNECTED), _))
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        failure.fault().clone()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Envelope {
    #[serde(default, alias = "value")]
    value: Value,
    #[serde(alias = "errorNumber")]
    error_number: Option<i64>,
    #[serde(alias = "errorMessage")]
    error_message: Option<String>,
}

pub fn read(peer: &Peer, member: &str, status: StatusCode, body: &[u8]) -> Result<Value, Failure> {
    let text = String::from_utf8_lossy(body);
    if status != StatusCode::OK {
        let fault = Fault::new(format!("the driver answered {member} with HTTP {status}: {}", tidy(&text)));
        return Err(match status.as_u16() {
            400 | 404 | 405 | 501 => Failure::Lacking(fault),
            _ => Failure::Refused(None, fault),
        });
    }
    let garbage =
        || Failure::Lost(peer.fault(&format!("answered {member} with something that is not Alpaca")));
    open_envelope(member, &text).ok_or_else(garbage)?
}

/// None if it is no envelope.
pub fn open_envelope(member: &str, text: &str) -> Option<Result<Value, Failure>> {
    let text = Some(text.trim_start_matches('\u{feff}').trim_start()).filter(|text| text.starts_with('{'))?;
    // Servers written in Python or C print a missing measurement so, though JSON has no such word.
    let without_nan = |_| serde_json::from_str(&text.replace("NaN", "null").replace("nan", "null"));
    let envelope: Envelope = serde_json::from_str(text).or_else(without_nan).ok()?;
    Some(match envelope.error_number.unwrap_or(0) {
        0 => Ok(envelope.value),
        number => Err(device_error(member, number, &envelope.error_message.unwrap_or_default())),
    })
}

pub fn device_error(member: &str, number: i64, message: &str) -> Failure {
    // Drivers behind a bridge to COM give the whole HRESULT.
    let number = if number as u32 >> 16 == 0x8004 { number & 0xffff } else { number };
    let meaning = match number {
        NOT_IMPLEMENTED | 0x40c => "not implemented",
        0x401 => "invalid value",
        0x402 => "value not set",
        NOT_CONNECTED => "not connected",
        PARKED => "parked",
        0x409 => "slaved",
        0x40b => "invalid operation",
        0x40e => "cancelled",
        _ => "driver error",
    };
    let detail = Some(tidy(message)).filter(|text| !text.is_empty()).map(|text| format!(": {text}"));
    let fault =
        Fault::new(format!("{member} failed with error {number}, {meaning}{}", detail.unwrap_or_default()));
    if number == NOT_IMPLEMENTED { Failure::Lacking(fault) } else { Failure::Refused(Some(number), fault) }
}

/// A device's text, on one short line. A weather driver's error may quote a URL with its key in it.
pub fn tidy(text: &str) -> String {
    let words = text.split(|character: char| character.is_whitespace() || character.is_control());
    let is_url =
        |word: &str| word.contains("://") || word.split_once('?').is_some_and(|it| it.1.contains('='));
    let words = words.filter(|word| !word.is_empty()).map(|word| if is_url(word) { "(a URL)" } else { word });
    let mut line = words.take(MAX_TEXT_BYTES).collect::<Vec<_>>().join(" ");
    line.truncate(line.floor_char_boundary(MAX_TEXT_BYTES));
    line
}
