//! Pixels as a camera's FITS file has them, so that such a file is measured where it lies.

use std::ops::{Deref, Range};

use bytemuck::{Pod, Zeroable};

use crate::buffer::Buffer;
use crate::fits::Bytes;

/// A level from 0 to 65535, stored less 32768 and big-endian.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Pixel([u8; 2]);

impl Pixel {
    #[inline(always)]
    pub fn new(level: u16) -> Self {
        Self((level ^ 0x8000).to_be_bytes())
    }

    #[inline(always)]
    pub fn level(self) -> u16 {
        level_of(self.signed())
    }

    /// In the same order as the levels, and one step cheaper.
    #[inline(always)]
    pub fn signed(self) -> i16 {
        i16::from_be_bytes(self.0)
    }
}

#[inline(always)]
pub(crate) fn level_of(signed: i16) -> u16 {
    signed.cast_unsigned() ^ 0x8000
}

pub(crate) enum Pixels {
    /// Each word holds a [`Pixel`].
    Owned(Buffer<u16>),
    /// An even number of a file's bytes.
    InFile(Bytes, Range<usize>),
}

impl Pixels {
    /// Converts in place. `level` gives the level that each word stands for.
    pub fn from_words(mut words: Vec<u16>, level: impl Fn(u16) -> u16) -> Self {
        words.iter_mut().for_each(|word| *word = bytemuck::cast(Pixel::new(level(*word))));
        Self::Owned(Buffer::Heap(words))
    }

    /// Copies the pixels if they are a file's.
    pub fn into_owned(self) -> Buffer<u16> {
        if let Self::Owned(words) = self {
            return words;
        }
        let mut words = Buffer::zeroed(self.len());
        bytemuck::cast_slice_mut(&mut words).copy_from_slice(&self);
        words
    }
}

impl Deref for Pixels {
    type Target = [Pixel];

    fn deref(&self) -> &[Pixel] {
        match self {
            Self::Owned(words) => bytemuck::cast_slice(words),
            Self::InFile(bytes, range) => bytemuck::cast_slice(bytes.get(range.clone()).unwrap_or_default()),
        }
    }
}
