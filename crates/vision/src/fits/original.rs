//! What a frame remembers of the file that it came from.

use std::ops::Range;

use super::Bytes;
use super::camera_cards::CameraCards;
use super::pixels::{Encoding, Scaling};

/// The default is that of bare 16-bit pixels.
#[derive(Default)]
pub(crate) struct Original {
    pub(super) scaling: Scaling,
    pub(super) cards: CameraCards,
    /// The pixels as FITS stores them, if they were asked for and the held ones differ.
    pub(super) data: Option<(Bytes, Range<usize>)>,
    /// The highest value that the camera can give, if it said.
    pub(super) ceiling: Option<f64>,
}

impl Original {
    pub(super) fn data(&self) -> Option<&[u8]> {
        self.data.as_ref().and_then(|(bytes, range)| bytes.get(range.clone()))
    }

    /// The highest value that the file could hold. Floats have none.
    pub fn full_scale(&self) -> Option<f64> {
        if self.ceiling.is_some() {
            return self.ceiling;
        }
        let highest = match self.scaling.encoding {
            Encoding::U8 => u8::MAX.into(),
            Encoding::I16 => i16::MAX.into(),
            Encoding::I32 => i32::MAX.into(),
            Encoding::I64 => i64::MAX as f64,
            Encoding::F32 | Encoding::F64 => return None,
        };
        Some(self.scaling.zero + self.scaling.scale.abs() * highest)
    }
}
