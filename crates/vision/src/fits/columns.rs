//! Pixels that arrive a column at a time, as ASCOM cameras send them.

use rayon::prelude::*;
use wide::i16x8;

use crate::buffer::Buffer;
use crate::frame::Shape;
use crate::pixel::Pixel;

/// The most memory that the values of one image may take.
const MAX_BYTES: usize = 1 << 30;
/// Rows that one thread takes at a time. Each column's share of them is a few whole cache lines.
const BAND: usize = 128;
const TILE: usize = 8;

/// The values of an image: colour varies fastest, then the row, then the column. Memory is touched only as
/// values come, so a size that is merely announced costs nothing.
pub struct Columns {
    values: Values,
    len: usize,
    room: usize,
}

enum Values {
    Levels(Buffer<u16>),
    /// From the first value that 16 bits cannot hold.
    Deep(Buffer<f64>),
}

impl Columns {
    pub const MAX_VALUES: usize = MAX_BYTES / size_of::<u16>();

    pub fn with_room(room: usize) -> Self {
        let room = room.min(Self::MAX_VALUES);
        Self { values: Values::Levels(Buffer::zeroed(room)), len: 0, room }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    /// `level` gives an item at 16 bits, and whether that is its `exact` value. False if there is no room.
    #[must_use]
    #[inline]
    pub fn extend<T: Copy>(
        &mut self,
        items: &[T],
        level: impl Fn(T) -> (u16, bool),
        exact: impl Fn(T) -> f64,
    ) -> bool {
        let place = self.len..self.len + items.len();
        if let Values::Levels(levels) = &mut self.values {
            let Some(slots) = levels.get_mut(place.clone()) else { return false };
            let mut all_fit = true;
            for (slot, &item) in slots.iter_mut().zip(items) {
                let (level, fits) = level(item);
                *slot = level;
                all_fit &= fits;
            }
            if !all_fit {
                let mut deep = Buffer::zeroed(self.room.min(MAX_BYTES / size_of::<f64>()));
                if place.end > deep.len() {
                    return false;
                }
                deep.iter_mut().zip(levels.iter().take(self.len)).for_each(|(to, &from)| *to = from.into());
                self.values = Values::Deep(deep);
            }
        }
        if let Values::Deep(values) = &mut self.values {
            let Some(slots) = values.get_mut(place.clone()) else { return false };
            slots.iter_mut().zip(items).for_each(|(slot, &item)| *slot = exact(item));
        }
        self.len = place.end;
        true
    }

    /// The smallest encoding that holds every value exactly.
    pub(super) fn bitpix(&self) -> i32 {
        let is_single = |value: &f64| f64::from(*value as f32) == *value || value.is_nan();
        match &self.values {
            Values::Levels(_) => 16,
            Values::Deep(values) if values.iter().take(self.len).all(is_single) => -32,
            Values::Deep(_) => -64,
        }
    }

    /// Fills `data` as FITS has it: plane after plane, row after row. Both must have the size of `shape`.
    pub(super) fn transpose(&self, shape: Shape, bitpix: i32, data: &mut [u8]) {
        match &self.values {
            Values::Levels(levels) if shape.planes == 1 => {
                let bands = bytemuck::cast_slice_mut(data).par_chunks_mut(BAND * shape.width);
                bands.enumerate().for_each(|(band, rows)| turn_band(levels, shape, band * BAND, rows));
            }
            Values::Levels(levels) => turn(levels, shape, data, |level| (level ^ 0x8000).to_be_bytes()),
            Values::Deep(values) if bitpix == -32 => {
                turn(values, shape, data, |value| (value as f32).to_be_bytes())
            }
            Values::Deep(values) => turn(values, shape, data, f64::to_be_bytes),
        }
    }
}

#[expect(clippy::indexing_slicing, reason = "the values and the data have the size of the shape")]
fn turn<T: Copy + Sync, const N: usize>(
    values: &[T],
    Shape { width, height, planes }: Shape,
    data: &mut [u8],
    encode: impl Fn(T) -> [u8; N] + Sync,
) {
    for (plane, pixels) in data.as_chunks_mut().0.chunks_mut(width * height).enumerate() {
        pixels.par_chunks_mut(TILE * width).enumerate().for_each(|(band, rows)| {
            for x in 0..width {
                for y in 0..rows.len() / width {
                    rows[y * width + x] = encode(values[(x * height + band * TILE + y) * planes + plane]);
                }
            }
        });
    }
}

vectorized! {
    /// The common case, turned in registers a tile at a time.
    #[expect(clippy::indexing_slicing, reason = "the levels have the size of the shape, and the rows lie in it")]
    fn turn_band(levels: &[u16], shape: Shape, top: usize, rows: &mut [Pixel]) {
        let Shape { width, height, .. } = shape;
        let depth = rows.len() / width;
        let (tiled_width, tiled_depth) = (width - width % TILE, depth - depth % TILE);
        // Four tiles side by side fill a cache line of each row.
        for block in (0..tiled_width).step_by(4 * TILE) {
            for y in (0..tiled_depth).step_by(TILE) {
                for x in (block..tiled_width.min(block + 4 * TILE)).step_by(TILE) {
                    let tile = std::array::from_fn(|column| {
                        let run = &levels[(x + column) * height + top + y..][..TILE];
                        let pixels: [Pixel; TILE] = std::array::from_fn(|row| Pixel::new(run[row]));
                        bytemuck::cast(pixels)
                    });
                    for (row, pixels) in i16x8::transpose(tile).into_iter().enumerate() {
                        let pixels: [Pixel; TILE] = bytemuck::cast(pixels);
                        rows[(y + row) * width + x..][..TILE].copy_from_slice(&pixels);
                    }
                }
            }
        }
        for y in 0..depth {
            for x in if y < tiled_depth { tiled_width } else { 0 }..width {
                rows[y * width + x] = Pixel::new(levels[x * height + top + y]);
            }
        }
    }
}
