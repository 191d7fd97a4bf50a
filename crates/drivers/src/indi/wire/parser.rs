//! Reads messages from a stream, however it is split, in one pass and bounded memory.

use std::io::ErrorKind;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use sky::parse_sexagesimal;
use tokio::io::{AsyncRead, AsyncReadExt, Take};

use super::repair::Repaired;
use super::{Body, Member, Message, State, Value, Vector};

const MAX_MESSAGE_KIB: u64 = 1024;
/// INDI itself needs two levels: a vector and its members.
const MAX_DEPTH: usize = 4;
const MAX_MEMBERS: usize = 1024;
/// Longer names, labels, values and remarks are cut.
const MAX_TEXT_BYTES: usize = 256;

/// After any of these the stream is of no further use.
#[derive(Debug)]
pub enum WireError {
    Closed,
    Io(ErrorKind),
    /// Says what was sent, without quoting it.
    Garbage(String),
}

pub struct Parser<R> {
    reader: Reader<Take<Repaired<R>>>,
    buffer: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Parser<R> {
    pub fn new(source: R) -> Self {
        let mut reader = Reader::from_reader(Repaired::new(source).take(0));
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self { reader, buffer: Vec::new() }
    }

    /// Dropping this future loses the place in the stream.
    pub async fn next(&mut self) -> Result<Message, WireError> {
        // The XML reader buffers an event whole, so the limit has to sit beneath it.
        self.reader.get_mut().set_limit(MAX_MESSAGE_KIB * 1024);
        match self.next_element().await {
            Ok(element) => Ok(element.into_message()),
            Err(_) if self.reader.get_ref().limit() == 0 => {
                Err(WireError::Garbage(format!("a message of over {MAX_MESSAGE_KIB} KiB")))
            }
            Err(error) => Err(error),
        }
    }

    async fn next_element(&mut self) -> Result<Element, WireError> {
        let garbage = |what: String| Err(WireError::Garbage(what));
        let mut open: Vec<Element> = Vec::new();
        loop {
            self.buffer.clear();
            let text = match self.reader.read_event_into_async(&mut self.buffer).await? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return garbage(format!("elements nested over {MAX_DEPTH} deep"));
                }
                Event::Start(start) => {
                    open.push(Element::open(&start)?);
                    continue;
                }
                Event::End(_) => {
                    match (open.pop(), open.last_mut()) {
                        (Some(_), Some(parent)) if parent.children.len() == MAX_MEMBERS => {
                            return garbage(format!("a property of over {MAX_MEMBERS} members"));
                        }
                        (Some(child), Some(parent)) => parent.children.push(child),
                        (Some(whole), None) => return Ok(whole),
                        (None, _) => {}
                    }
                    continue;
                }
                Event::Text(text) => text.into_inner(),
                Event::CData(text) => text.into_inner(),
                Event::GeneralRef(name) => unescaped(&format!("&{};", name.into_inner())).into(),
                Event::Eof => return Err(WireError::Closed),
                _ => continue,
            };
            match open.last_mut() {
                Some(element) => element.text.push_str(&text),
                None if text.trim().is_empty() => {}
                None => return garbage("text that is not XML".into()),
            }
        }
    }
}

impl From<quick_xml::Error> for WireError {
    fn from(error: quick_xml::Error) -> Self {
        match error {
            quick_xml::Error::Io(error) => Self::Io(error.kind()),
            _ => Self::Garbage("broken or unfinished XML".into()),
        }
    }
}

#[derive(Default)]
struct Element {
    tag: String,
    device: String,
    name: String,
    label: String,
    state: String,
    permission: String,
    remark: String,
    text: String,
    children: Vec<Element>,
}

impl Element {
    fn open(start: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut element = Self { tag: clipped(start.name().0), ..Self::default() };
        // Looking for repeated attributes would compare each with all the others.
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            let field = match attribute.key.0 {
                "device" => &mut element.device,
                "name" => &mut element.name,
                "label" => &mut element.label,
                "state" => &mut element.state,
                "perm" => &mut element.permission,
                "message" => &mut element.remark,
                _ => continue,
            };
            *field = clipped(&unescaped(&attribute.value));
        }
        Ok(element)
    }

    fn into_message(mut self) -> Message {
        let device = std::mem::take(&mut self.device);
        let remark = Some(std::mem::take(&mut self.remark)).filter(|remark| !remark.is_empty());
        let body = match self.tag.strip_suffix("Vector").and_then(|tag| tag.get(..3)) {
            Some("def") => Body::Define(self.into_vector()),
            Some("set") => Body::Update(self.into_vector()),
            Some("new") => Body::Echo(self.into_vector()),
            _ if self.tag != "delProperty" => Body::Nothing,
            _ if self.name.is_empty() => Body::DeleteDevice,
            _ => Body::DeleteProperty(self.name),
        };
        Message { device, remark, body }
    }

    fn into_vector(self) -> Vector {
        Vector {
            name: self.name,
            state: State::parse(&self.state),
            writable: self.permission.contains('w'),
            members: self.children.into_iter().map(Self::into_member).collect(),
        }
    }

    fn into_member(self) -> Member {
        let text = self.text.trim();
        let value = match (self.tag.get(3..), text) {
            (Some("Number"), _) => parse_sexagesimal(text).map(Value::Number),
            (Some("Switch"), "On" | "Off") => Some(Value::Switch(text == "On")),
            (Some("Light"), _) => State::parse(text).map(Value::Light),
            (Some("Text"), _) => Some(Value::Text(clipped(text))),
            _ => None,
        };
        Member { name: self.name, label: self.label, value: value.unwrap_or(Value::Unreadable) }
    }
}

/// Text with an unknown entity is kept as it came.
fn unescaped(text: &str) -> String {
    unescape(text).unwrap_or(text.into()).into_owned()
}

fn clipped(text: &str) -> String {
    text.get(..text.floor_char_boundary(MAX_TEXT_BYTES)).unwrap_or_default().to_owned()
}
