//! Decodes a BLOB's base64 piece by piece as it arrives, so that the text is never held whole.

use base64::Engine;
use base64::engine::general_purpose::PAD;

use super::WireError;

pub struct Decoder {
    limit_mib: usize,
    /// Characters that do not yet make a whole group of four.
    pending: Vec<u8>,
    bytes: Vec<u8>,
}

impl Decoder {
    pub fn new(limit_mib: usize) -> Self {
        Self { limit_mib, pending: Vec::new(), bytes: Vec::new() }
    }

    pub fn push(&mut self, text: &[u8]) -> Result<(), WireError> {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text).chain([text.len()]) {
            self.pending.extend_from_slice(text.get(start..end).unwrap_or_default().trim_ascii());
            start = end;
        }
        let groups = self.pending.as_chunks::<4>().0.as_flattened();
        let follows_padding = !groups.is_empty() && !self.bytes.len().is_multiple_of(3);
        if follows_padding || engine().decode_vec(groups, &mut self.bytes).is_err() {
            return Err(broken());
        }
        self.pending.drain(..groups.len());
        if self.bytes.len() > self.limit_mib << 20 {
            return Err(WireError::Garbage(format!("an image of over {} MiB", self.limit_mib)));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<u8>, WireError> {
        if self.pending.is_empty() { Ok(self.bytes) } else { Err(broken()) }
    }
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
        let mut decoder = Decoder::new(1);
        decoder.push(&b"AAAA".repeat((1 << 20) / 3)).unwrap();
        let refusal = decoder.push(b"AAAA").unwrap_err();
        assert_eq!(refusal.to_string(), "sent garbage: an image of over 1 MiB");
    }

    #[test]
    fn padding_ends_a_blob_wherever_the_pieces_are_cut() {
        let mut decoder = Decoder::new(1);
        decoder.push(b"AA==").unwrap();
        decoder.push(b"\r\n  ").unwrap();
        assert!(decoder.push(b"AAAA").is_err());
    }
}
