use crate::MAX_PIXELS;

/// Why some bytes are not a frame. Each message is a clause that reads well after the file's name.
#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is not a FITS file: {0}")]
    NotFits(&'static str),
    #[error("it is truncated: the file ends inside a header")]
    TruncatedHeader,
    #[error("it is truncated: the header claims {claimed} bytes of pixels, but the file holds {held}")]
    Truncated { claimed: u64, held: u64 },
    #[error("its header has no usable {0}")]
    BadKeyword(String),
    #[error("it holds no image")]
    NoImage,
    #[error("it has {0} planes, and only 1 (mono or Bayer) or 3 (colour) can be read")]
    Planes(u64),
    #[error("{width} x {height} pixels is over the limit of {} megapixels", MAX_PIXELS / 1_000_000)]
    TooLarge { width: u64, height: u64 },
    #[error("its compressed pixels cannot be unpacked: {0}")]
    Compression(String),
    #[error("{given} pixels do not fill {width} x {height}")]
    PixelCount { width: usize, height: usize, given: usize },
}
