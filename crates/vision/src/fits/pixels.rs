//! Uncompressed pixels.

use rayon::prelude::*;

use super::rescale::rescale;
use super::{Cards, Source, Unit};
use crate::FrameError;
use crate::buffer::Buffer;
use crate::frame::Units;
use crate::pixel::Pixels;

/// Pixels that one thread takes at a time: a huge page, so that two never wait on the same fault.
const SHARE: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    U8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Encoding {
    pub fn of(cards: &Cards, keyword: &str) -> Result<Self, FrameError> {
        match cards.number(keyword) {
            Some(8.0) => Ok(Self::U8),
            Some(16.0) => Ok(Self::I16),
            Some(32.0) => Ok(Self::I32),
            Some(64.0) => Ok(Self::I64),
            Some(-32.0) => Ok(Self::F32),
            Some(-64.0) => Ok(Self::F64),
            _ => Err(FrameError::BadKeyword(keyword.into())),
        }
    }

    pub fn len(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub fn bitpix(self) -> i32 {
        let bits = 8 * self.len() as i32;
        if matches!(self, Self::F32 | Self::F64) { -bits } else { bits }
    }

    fn decode(self, bytes: &[u8], values: &mut [f64]) {
        fn each<const N: usize>(bytes: &[u8], values: &mut [f64], decode: impl Fn([u8; N]) -> f64) {
            values.iter_mut().zip(bytes.as_chunks().0).for_each(|(value, &bytes)| *value = decode(bytes));
        }
        match self {
            Self::U8 => each(bytes, values, |[byte]| byte.into()),
            Self::I16 => each(bytes, values, |bytes| i16::from_be_bytes(bytes).into()),
            Self::I32 => each(bytes, values, |bytes| i32::from_be_bytes(bytes).into()),
            Self::I64 => each(bytes, values, |bytes| i64::from_be_bytes(bytes) as f64),
            Self::F32 => each(bytes, values, |bytes| f32::from_be_bytes(bytes).into()),
            Self::F64 => each(bytes, values, f64::from_be_bytes),
        }
    }
}

/// How stored numbers become physical ones.
#[derive(Clone, Copy)]
pub(super) struct Scaling {
    pub encoding: Encoding,
    pub zero: f64,
    pub scale: f64,
    /// The stored number that marks a pixel as missing.
    pub blank: Option<f64>,
}

impl Default for Scaling {
    /// Unsigned 16-bit.
    fn default() -> Self {
        Self::of_held(Units { zero: 0.0, step: 1.0 })
    }
}

impl Scaling {
    /// What makes held pixels, written as they are, stand for the same values.
    pub fn of_held(units: Units) -> Self {
        Self {
            encoding: Encoding::I16,
            zero: units.zero + 32768.0 * units.step,
            scale: units.step,
            blank: None,
        }
    }

    pub fn of(cards: &Cards) -> Result<Self, FrameError> {
        let encoding = Encoding::of(cards, if cards.is_true("ZIMAGE") { "ZBITPIX" } else { "BITPIX" })?;
        Ok(Self {
            encoding,
            zero: cards.number("BZERO").unwrap_or(0.0),
            scale: cards.number("BSCALE").filter(|&scale| scale != 0.0).unwrap_or(1.0),
            blank: cards.number("BLANK").filter(|_| !matches!(encoding, Encoding::F32 | Encoding::F64)),
        })
    }

    /// The units of 16-bit pixels that can be held as they are.
    pub fn direct_units(self) -> Option<Units> {
        (self.encoding == Encoding::I16 && self.scale > 0.0 && self.blank.is_none())
            .then_some(Units { zero: self.zero - 32768.0 * self.scale, step: self.scale })
    }
}

pub(super) fn read(
    source: Source,
    unit: &Unit,
    len: usize,
    scaling: Scaling,
) -> Result<(Pixels, Units), FrameError> {
    let value_len = scaling.encoding.len();
    let offset_of = |index: usize| unit.data_start + (index * value_len) as u64;
    let Some(units) = scaling.direct_units() else {
        return rescale(len, scaling, |start, values| {
            let mut bytes = vec![0; values.len() * value_len];
            source.read_at(offset_of(start), &mut bytes)?;
            scaling.encoding.decode(&bytes, values);
            Ok(())
        });
    };
    if let Source::Memory(bytes) = source {
        return Ok((Pixels::InFile(bytes, offset_of(0) as usize..offset_of(len) as usize), units));
    }
    let mut words = Buffer::zeroed(len);
    words.par_chunks_mut(SHARE).enumerate().try_for_each(|(index, share)| {
        source.read_at(offset_of(index * SHARE), bytemuck::cast_slice_mut(share))
    })?;
    Ok((Pixels::Owned(words), units))
}
