//! Reads messages from a stream, however it is split, in one pass and bounded memory.

use std::fmt;
use std::io::{self, ErrorKind};

use quick_xml::Reader;
use quick_xml::events::Event;
use tokio::io::{AsyncRead, AsyncReadExt, BufReader, Take};

use super::Message;
use super::blob::{Blob, Decoder};
use super::element::{Element, unescaped};
use super::repair::Repaired;

const MAX_MESSAGE_KIB: u64 = 1024;
/// INDI itself needs two levels: a vector and its members.
const MAX_DEPTH: usize = 4;
const MAX_MEMBERS: usize = 1024;
const READ_BYTES: usize = 8 * 1024;

/// After any of these the stream is of no further use.
#[derive(Debug)]
pub enum WireError {
    Closed,
    Io(ErrorKind),
    /// Says what was sent, without quoting it.
    Garbage(String),
}

/// Reads as what the server did.
impl fmt::Display for WireError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Closed => write!(formatter, "closed the connection"),
            Self::Io(kind) => write!(formatter, "dropped the connection ({kind})"),
            Self::Garbage(what) => write!(formatter, "sent garbage: {what}"),
        }
    }
}

pub struct Parser<R> {
    reader: Reader<Take<Repaired<R>>>,
    buffer: Vec<u8>,
    open: Vec<Element>,
    at_blob: bool,
}

impl<R: AsyncRead + Unpin> Parser<R> {
    pub fn new(source: R) -> Self {
        Self::with_capacity(READ_BYTES, source)
    }

    pub fn with_capacity(read_bytes: usize, source: R) -> Self {
        let source = Repaired::new(BufReader::with_capacity(read_bytes, source));
        let mut reader = Reader::from_reader(source.take(0));
        reader.config_mut().expand_empty_elements = true;
        reader.config_mut().allow_dangling_amp = true;
        Self { reader, buffer: Vec::new(), open: Vec::new(), at_blob: false }
    }

    /// Dropping this future loses the place in the stream.
    pub async fn next(&mut self) -> Result<Message, WireError> {
        self.pass_blob(|_| Ok(())).await?;
        // The XML reader buffers an event whole, so the limit has to sit beneath it.
        self.reader.get_mut().set_limit(MAX_MESSAGE_KIB * 1024);
        match self.next_message().await {
            Err(_) if self.reader.get_ref().limit() == 0 => {
                Err(WireError::Garbage(format!("a message of over {MAX_MESSAGE_KIB} KiB")))
            }
            outcome => outcome,
        }
    }

    /// The content of the BLOB that the last message announced.
    pub async fn blob(&mut self, mut decoder: Decoder) -> Result<Blob, WireError> {
        self.pass_blob(|text| decoder.push(text)).await?;
        decoder.finish()
    }

    /// Takes a BLOB's text from beneath the XML reader, which would buffer all of it.
    async fn pass_blob(
        &mut self,
        mut take: impl FnMut(&[u8]) -> Result<(), WireError>,
    ) -> Result<(), WireError> {
        let source = self.reader.get_mut().get_mut();
        while self.at_blob {
            let piece = source.fill_raw().await?;
            if piece.is_empty() {
                return Err(WireError::Closed);
            }
            let next_tag = memchr::memchr(b'<', piece);
            let length = next_tag.unwrap_or(piece.len());
            take(piece.split_at(length).0)?;
            source.consume_raw(length);
            self.at_blob = next_tag.is_none();
            // A fast server never makes the read wait, and other tasks need the thread.
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    async fn next_message(&mut self) -> Result<Message, WireError> {
        let garbage = |what: String| Err(WireError::Garbage(what));
        let open = &mut self.open;
        loop {
            self.buffer.clear();
            let text = match self.reader.read_event_into_async(&mut self.buffer).await? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return garbage(format!("elements nested over {MAX_DEPTH} deep"));
                }
                Event::Start(start) => {
                    let element = Element::open(&start)?;
                    let blob_start = open.last().and_then(|parent| parent.blob_start(&element));
                    open.push(element);
                    if let Some(message) = blob_start {
                        self.at_blob = true;
                        return Ok(message);
                    }
                    continue;
                }
                Event::End(_) => {
                    match (open.pop(), open.last_mut()) {
                        (Some(_), Some(parent)) if parent.children.len() == MAX_MEMBERS => {
                            return garbage(format!("a property of over {MAX_MEMBERS} members"));
                        }
                        (Some(child), Some(parent)) => parent.children.push(child),
                        (Some(whole), None) => return Ok(whole.into_message()),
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

impl From<io::Error> for WireError {
    fn from(error: io::Error) -> Self {
        Self::Io(error.kind())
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
