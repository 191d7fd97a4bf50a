//! Makes a byte stream valid UTF-8.
//!
//! Drivers quote raw serial replies in their logs, and the server passes those bytes on. The XML
//! reader rejects them, and one stray degree sign must not cost the link to the mount.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, BufReader, ReadBuf};

pub struct Repaired<R> {
    source: BufReader<R>,
    /// The end of the last read, which the next may complete into a character.
    unfinished: Vec<u8>,
    text: String,
    consumed: usize,
}

impl<R: AsyncRead + Unpin> Repaired<R> {
    pub fn new(source: BufReader<R>) -> Self {
        Self { source, unfinished: Vec::new(), text: String::new(), consumed: 0 }
    }

    /// The next bytes without the cost of repair, for base64, whose decoder checks them anyway.
    pub async fn fill_raw(&mut self) -> io::Result<&[u8]> {
        if self.has_leftovers() { self.fill_buf().await } else { self.source.fill_buf().await }
    }

    pub fn consume_raw(&mut self, amount: usize) {
        if self.has_leftovers() { self.consume(amount) } else { self.source.consume(amount) }
    }

    fn has_leftovers(&self) -> bool {
        self.consumed < self.text.len() || !self.unfinished.is_empty()
    }
}

impl<R: AsyncRead + Unpin> AsyncBufRead for Repaired<R> {
    fn poll_fill_buf(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let this = self.get_mut();
        while this.consumed >= this.text.len() {
            let fresh = ready!(Pin::new(&mut this.source).poll_fill_buf(context))?;
            let length = fresh.len();
            if length == 0 {
                break;
            }
            let mut bytes = std::mem::take(&mut this.unfinished);
            bytes.extend_from_slice(fresh);
            Pin::new(&mut this.source).consume(length);

            this.text.clear();
            this.consumed = 0;
            let mut chunks = bytes.utf8_chunks().peekable();
            while let Some(chunk) = chunks.next() {
                this.text.push_str(chunk.valid());
                match chunks.peek() {
                    Some(_) => this.text.push(char::REPLACEMENT_CHARACTER),
                    None => this.unfinished = chunk.invalid().to_vec(),
                }
            }
        }
        Poll::Ready(Ok(this.text.as_bytes().get(this.consumed..).unwrap_or_default()))
    }

    fn consume(self: Pin<&mut Self>, amount: usize) {
        self.get_mut().consumed += amount;
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for Repaired<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let available = ready!(self.as_mut().poll_fill_buf(context))?;
        let taken = available.get(..buffer.remaining()).unwrap_or(available);
        buffer.put_slice(taken);
        let amount = taken.len();
        self.consume(amount);
        Poll::Ready(Ok(()))
    }
}
