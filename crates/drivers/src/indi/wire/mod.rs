//! INDI's wire format: a stream of XML elements with no root and no request ids.

mod blob;
mod element;
mod parser;
mod repair;
mod request;

pub use blob::{Blob, Decoder};
pub use parser::{Parser, WireError};
pub use request::{Write, ask_for, ask_for_everything, ask_for_only_blobs};

/// The state of a property, and the value of a light.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Idle,
    Ok,
    Busy,
    Alert,
}

impl State {
    pub fn parse(text: &str) -> Option<Self> {
        match text {
            "Idle" => Some(Self::Idle),
            "Ok" => Some(Self::Ok),
            "Busy" => Some(Self::Busy),
            "Alert" => Some(Self::Alert),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Message {
    /// Empty when the server speaks for itself.
    pub device: String,
    /// A line of the driver's log, which any message may carry.
    pub remark: Option<String>,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    Define(Vector),
    Update(Vector),
    /// Another client's write, which the server echoes.
    Echo(Vector),
    /// The start of a BLOB, whose content is skipped unless [`Parser::blob`] is called next.
    Blob {
        property: String,
        format: String,
        /// What the driver says is coming, which nothing obliges it to send.
        announced_bytes: u64,
    },
    /// A message of this device's that was skipped, and which limit it broke.
    Oversized(String),
    DeleteProperty(String),
    DeleteDevice,
    /// A bare remark, or an element that this client has no use for.
    Nothing,
}

#[derive(Debug)]
pub struct Vector {
    pub name: String,
    /// None means unchanged.
    pub state: Option<State>,
    pub writable: bool,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub label: String,
    pub value: Value,
    /// A number's bounds. In an update, None means unchanged.
    pub min: Option<f64>,
    pub max: Option<f64>,
}

/// Numbers are parsed as they arrive, which keeps readings cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Switch(bool),
    Light(State),
    Text(String),
    Unreadable,
}
