//! Decodes a BLOB's base64 piece by piece as it arrives, so that the text is never held whole.

use std::ops::Deref;

use base64::Engine;
use base64::engine::general_purpose::PAD;
use memmap2::{MmapMut, MmapOptions};

use super::WireError;

const LINE_LENGTH: usize = 72;

/// Address space for the largest image allowed, of which only the part that has arrived takes memory.
/// Faulting a frame in 4 kB at a time takes longer than decoding it, so it asks for huge pages.
pub struct Blob {
    pages: MmapMut,
    len: usize,
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.pages.split_at(self.len).0
    }
}

pub struct Decoder {
    limit_mib: usize,
    /// Characters that have not been decoded yet.
    pending: Vec<u8>,
    blob: Blob,
}

impl Decoder {
    pub fn new(limit_mib: usize) -> Result<Self, WireError> {
        let pages = MmapOptions::new().len(limit_mib << 20).no_reserve_swap().map_anon()?;
        // A kernel without huge pages declines, and the memory works all the same.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self { limit_mib, pending: Vec::new(), blob: Blob { pages, len: 0 } })
    }

    /// Has the kernel hand over this much memory now, which can take tens of milliseconds.
    pub fn reserving(self, bytes: usize) -> Self {
        // An older kernel declines, and hands it over as it is written.
        #[cfg(target_os = "linux")]
        let _ = self.blob.pages.advise_range(memmap2::Advice::PopulateWrite, 0, bytes);
        self
    }

    pub fn decoded_bytes(&self) -> usize {
        self.blob.len
    }

    /// Takes the piece up to the next tag, and returns the length of that.
    pub fn push(&mut self, piece: &[u8]) -> Result<usize, WireError> {
        let rest = piece.split_at(self.take_unbroken(piece)).1;
        let text = text_before_tag(rest);
        self.take_lines(text)?;
        Ok(piece.len() - rest.len() + text.len())
    }

    /// Current servers send one long line, which is decoded where it lies. It is not searched first,
    /// since the decoder stops at a line break or a tag anyway. Returns how much was taken.
    fn take_unbroken(&mut self, piece: &[u8]) -> usize {
        let missing = self.pending.len().next_multiple_of(4) - self.pending.len();
        let Some((ending, rest)) = piece.split_at_checked(missing) else { return 0 };
        let group = [&self.pending, ending].concat();
        if self.blob.append(&group, self.limit_mib).is_err() {
            return 0;
        }
        self.pending.clear();
        let groups = rest.as_chunks::<4>().0.as_flattened();
        missing + self.blob.append(groups, self.limit_mib).map_or(0, |()| groups.len())
    }

    fn take_lines(&mut self, mut text: &[u8]) -> Result<(), WireError> {
        while let Some(end) = memchr::memchr(b'\n', text) {
            let (line, rest) = text.split_at(end + 1);
            self.pending.extend_from_slice(line.trim_ascii_end());
            text = rest;
            // Where drivers break lines, they all do it at one length, which needs no search.
            while let Some((line, [b'\n', rest @ ..])) = text.split_first_chunk::<LINE_LENGTH>() {
                self.pending.extend_from_slice(line);
                text = rest;
            }
        }
        self.pending.extend_from_slice(text);
        self.decode_pending()
    }

    pub fn finish(self) -> Result<Blob, WireError> {
        if self.pending.trim_ascii().is_empty() { Ok(self.blob) } else { Err(broken()) }
    }

    fn decode_pending(&mut self) -> Result<(), WireError> {
        // Blanks within a line are so rare that they are looked for only after a failure.
        self.decode_groups().or_else(|_| {
            self.pending.retain(|byte| !byte.is_ascii_whitespace());
            self.decode_groups()
        })
    }

    fn decode_groups(&mut self) -> Result<(), WireError> {
        let groups = self.pending.as_chunks::<4>().0.as_flattened();
        self.blob.append(groups, self.limit_mib)?;
        self.pending.drain(..groups.len());
        Ok(())
    }
}

impl Blob {
    fn append(&mut self, groups: &[u8], limit_mib: usize) -> Result<(), WireError> {
        let follows_padding = !groups.is_empty() && !self.len.is_multiple_of(3);
        match engine().decode_slice(groups, self.pages.split_at_mut(self.len).1) {
            Ok(decoded) if !follows_padding => self.len += decoded,
            Err(base64::DecodeSliceError::OutputSliceTooSmall) => {
                return Err(WireError::Garbage(format!("an image of over {limit_mib} MiB")));
            }
            _ => return Err(broken()),
        }
        Ok(())
    }
}

pub fn text_before_tag(piece: &[u8]) -> &[u8] {
    piece.split_at(memchr::memchr(b'<', piece).unwrap_or(piece.len())).0
}

fn broken() -> WireError {
    WireError::Garbage("an image in broken base64".into())
}

fn engine() -> impl Engine {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    return base64::engine::Simd::standard(PAD);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    return base64::engine::GeneralPurpose::new(&base64::alphabet::STANDARD, PAD);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_applies_to_the_bytes_that_have_arrived() {
        let mut decoder = Decoder::new(1).unwrap();
        decoder.push(&b"AAAA".repeat((1 << 20) / 3)).unwrap();
        let refusal = decoder.push(b"AAAA").unwrap_err();
        assert_eq!(refusal.to_string(), "sent garbage: an image of over 1 MiB");
    }

    #[test]
    fn padding_ends_a_blob_wherever_the_pieces_are_cut() {
        let mut decoder = Decoder::new(1).unwrap();
        decoder.push(b"AA==").unwrap();
        decoder.push(b"\r\n  ").unwrap();
        assert!(decoder.push(b"AAAA").is_err());
    }
}
