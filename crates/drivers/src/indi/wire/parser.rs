//! Reads messages from a stream, however it is split, in one pass and bounded memory.

use std::fmt;
use std::io::{self, ErrorKind};

use quick_xml::Reader;
use quick_xml::events::Event;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader, Take};

use super::blob::{Blob, Decoder, text_before_tag};
use super::element::{Element, unescaped};
use super::repair::Repaired;
use super::{Body, Message};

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
    Stalled,
}

/// Reads as what the server did.
impl fmt::Display for WireError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Closed => write!(formatter, "closed the connection"),
            Self::Io(kind) => write!(formatter, "dropped the connection ({kind})"),
            Self::Garbage(what) => write!(formatter, "sent garbage: {what}"),
            Self::Stalled => write!(formatter, "stalled in the middle of a message"),
        }
    }
}

pub struct Parser<R> {
    /// None only while it is being replaced.
    reader: Option<XmlReader<R>>,
    buffer: Vec<u8>,
    open: Vec<Element>,
    at_blob: bool,
}

type XmlReader<R> = Reader<Take<Repaired<R>>>;

fn xml_reader<R>(source: Take<Repaired<R>>) -> Option<XmlReader<R>> {
    let mut reader = Reader::from_reader(source);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    Some(reader)
}

impl<R: AsyncRead + Unpin> Parser<R> {
    pub fn new(source: R) -> Self {
        Self::with_capacity(READ_BYTES, source)
    }

    pub fn with_capacity(read_bytes: usize, source: R) -> Self {
        let source = Repaired::new(BufReader::with_capacity(read_bytes, source));
        Self { reader: xml_reader(source.take(0)), buffer: Vec::new(), open: Vec::new(), at_blob: false }
    }

    fn source(&mut self) -> Result<&mut Take<Repaired<R>>, WireError> {
        self.reader.as_mut().map(Reader::get_mut).ok_or(WireError::Closed)
    }

    /// Waits until the first byte of a message has come.
    pub async fn begun(&mut self) -> Result<(), WireError> {
        while self.open.is_empty() {
            let source = self.source()?.get_mut();
            let piece = source.fill_buf().await?;
            match piece.len() - piece.trim_ascii_start().len() {
                0 => break,
                blanks => source.consume(blanks),
            }
        }
        Ok(())
    }

    /// Dropping this future loses the place in the stream.
    pub async fn next(&mut self) -> Result<Message, WireError> {
        self.pass_blob(|piece| Ok(text_before_tag(piece).len())).await?;
        // The XML reader buffers an event whole, so the limit has to sit beneath it.
        self.source()?.set_limit(MAX_MESSAGE_KIB * 1024);
        match self.next_message().await {
            Err(_) if self.source()?.limit() == 0 => {
                self.skip_message(format!("a message of over {MAX_MESSAGE_KIB} KiB")).await
            }
            outcome => outcome,
        }
    }

    /// One driver's excess must not cost the other devices their link, so the rest of it is passed over.
    async fn skip_message(&mut self, excess: String) -> Result<Message, WireError> {
        let is_within_end = self.open.len() == 1 && self.buffer.starts_with(b"</");
        let whole = self.open.drain(..).next().filter(|whole| !whole.device.is_empty() && !is_within_end);
        let Some(Element { tag, device, .. }) = whole else { return Err(WireError::Garbage(excess)) };
        self.reader = self.reader.take().and_then(|reader| xml_reader(reader.into_inner()));
        let (end, source) = (format!("</{tag}>").into_bytes(), self.source()?.get_mut());
        let mut matched = 0;
        while matched < end.len() {
            let piece = source.fill_buf().await?;
            let last = piece.iter().position(|byte| {
                matched =
                    if end.get(matched) == Some(byte) { matched + 1 } else { usize::from(*byte == b'<') };
                matched == end.len()
            });
            match last.map_or(piece.len(), |last| last + 1) {
                0 => return Err(WireError::Closed),
                length => source.consume(length),
            }
        }
        Ok(Message { device, remark: None, body: Body::Oversized(excess) })
    }

    /// The content of the BLOB that the last message announced.
    /// `progress` is told how much of it has come.
    pub async fn blob(&mut self, mut decoder: Decoder, progress: impl Fn(usize)) -> Result<Blob, WireError> {
        self.pass_blob(|piece| decoder.push(piece).inspect(|_| progress(decoder.decoded_bytes()))).await?;
        decoder.finish()
    }

    /// Takes a BLOB's text from beneath the XML reader, which would buffer all of it. `take` says how
    /// much of a piece was text.
    async fn pass_blob(
        &mut self,
        mut take: impl FnMut(&[u8]) -> Result<usize, WireError>,
    ) -> Result<(), WireError> {
        while self.at_blob {
            let source = self.source()?.get_mut();
            let piece = source.fill_raw().await?;
            if piece.is_empty() {
                return Err(WireError::Closed);
            }
            let (length, taken) = (piece.len(), take(piece)?);
            source.consume_raw(taken);
            self.at_blob = taken == length;
            // A fast server never makes the read wait, and other tasks need the thread.
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    async fn next_message(&mut self) -> Result<Message, WireError> {
        let (reader, open) = (self.reader.as_mut().ok_or(WireError::Closed)?, &mut self.open);
        loop {
            self.buffer.clear();
            let text = match reader.read_event_into_async(&mut self.buffer).await? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return self.skip_message(format!("elements nested over {MAX_DEPTH} deep")).await;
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
                            return self
                                .skip_message(format!("a property of over {MAX_MEMBERS} members"))
                                .await;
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
                None => return Err(WireError::Garbage("text that is not XML".into())),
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
