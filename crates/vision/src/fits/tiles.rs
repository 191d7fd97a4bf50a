//! Tile-compressed pixels, as fpack and INDI write them.

use fitsio_pure::hdu::{Hdu, HduInfo};
use fitsio_pure::image::ImageData;
use fitsio_pure::tiled::read_tiled_image;

use super::guard::guarded;
use super::pixels::Scaling;
use super::rescale::rescale;
use super::{Source, Unit};
use crate::FrameError;
use crate::frame::{Shape, Units};
use crate::pixel::{Pixels, level_of};

const MAX_COLUMNS: usize = 999;
const MAX_RICE_BLOCK: usize = 1 << 16;

pub(super) fn unpack(source: Source, unit: &Unit) -> Result<ImageData, FrameError> {
    let hdu = Hdu::from_cards(unit.cards.0.clone(), 0, unit.data_start as usize).map_err(damaged)?;
    check_tiling(&hdu.info)?;
    let bytes = source.into_bytes()?;
    // The decoders index by offsets that they find in the data, and a damaged file must stay an error.
    guarded(|| read_tiled_image(&bytes, &hdu))?.ok_or_else(|| damaged("a tile is damaged"))?.map_err(damaged)
}

pub(super) fn hold(image: ImageData, shape: Shape, scaling: Scaling) -> Result<(Pixels, Units), FrameError> {
    let len = shape.len();
    match (image, scaling.direct_units()) {
        (ImageData::I16(values), Some(units)) if values.len() == len => {
            Ok((Pixels::from_words(bytemuck::cast_vec(values), |word| level_of(word.cast_signed())), units))
        }
        (ImageData::U8(values), _) => widen(&values, len, scaling, f64::from),
        (ImageData::I16(values), _) => widen(&values, len, scaling, f64::from),
        (ImageData::I32(values), _) => widen(&values, len, scaling, f64::from),
        (ImageData::I64(values), _) => widen(&values, len, scaling, |value| value as f64),
        (ImageData::F32(values), _) => widen(&values, len, scaling, f64::from),
        (ImageData::F64(values), _) => widen(&values, len, scaling, f64::from),
    }
}

fn damaged(cause: impl ToString) -> FrameError {
    FrameError::Compression(cause.to_string())
}

/// The decoder allocates on the header's word, and would leave missing tiles black.
fn check_tiling(info: &HduInfo) -> Result<(), FrameError> {
    let HduInfo::CompressedImage { znaxes, ztile, naxis2: held, zcmptype, blocksize, tfields, .. } = info
    else {
        return Err(damaged("they are not in a binary table"));
    };
    let has_blocks = !zcmptype.starts_with("RICE") || (1..=MAX_RICE_BLOCK).contains(blocksize);
    if ztile.contains(&0) || !has_blocks || *tfields > MAX_COLUMNS {
        return Err(damaged("the header's tile size, block size or column count is impossible"));
    }
    let claimed: usize = znaxes.iter().zip(ztile).map(|(axis, &tile)| axis.div_ceil(tile)).product();
    if claimed != *held {
        return Err(damaged(format!("the header claims {claimed} tiles, but the file holds {held}")));
    }
    Ok(())
}

fn widen<T: Copy + Sync>(
    values: &[T],
    len: usize,
    scaling: Scaling,
    to_f64: impl Fn(T) -> f64 + Sync,
) -> Result<(Pixels, Units), FrameError> {
    if values.len() != len {
        return Err(damaged("the tiles do not fill the frame"));
    }
    rescale(len, scaling, |start, into| {
        into.iter_mut().zip(values.split_at(start).1).for_each(|(into, &value)| *into = to_f64(value));
        Ok(())
    })
}
