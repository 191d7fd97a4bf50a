//! Frames: FITS, stars, HFR, previews and the focus curve.
//!
//! Everything here is a function of its input: the same frame gives the same numbers on any number of
//! cores and with any instruction set. The pixel work blocks, so async callers move it off their runtime.

/// Compiles a pixel kernel again for AVX-512 and AVX2, and picks one at run time. NEON is baseline on aarch64.
macro_rules! vectorized {
    ($kernel:item) => {
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
        $kernel
    };
}

mod bayer;
mod buffer;
mod caption;
mod despike;
mod error;
mod fits;
pub mod focus;
mod frame;
mod header;
mod pixel;
mod preview;
mod sky_level;
mod stars;
mod statistics;

pub use bayer::Bayer;
pub use caption::{Caption, Pointing, Wcs};
pub use error::FrameError;
pub use fits::{Columns, Readout};
pub use frame::{Frame, MAX_PIXELS};
pub use header::{FrameKind, Header, Position, RowOrder};
pub use preview::{
    PREVIEW_MAX_BYTES, PREVIEW_SIDE, PhotoError, Preview, PreviewError, close_up, measure_and_preview,
    preview, preview_of_photo,
};
pub use stars::{Measurement, Star, brightest_stars, measure};
