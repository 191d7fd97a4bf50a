//! What a header says about a frame, whichever program wrote it.

const ARCSECONDS_PER_MILLIRADIAN: f64 = 206.264_806;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// Where the frame is said to point. It may come from the mount, so it is a hint and no more.
    pub position: Option<Position>,
    /// Arcseconds per pixel: as stated, or else from the focal length and the pixel size.
    pub scale_arcsec_per_px: Option<f64>,
    pub focal_length_mm: Option<f64>,
    /// The side of one pixel of this frame, binning included.
    pub pixel_size_um: Option<f64>,
    pub binning: Option<u32>,
    pub exposure_seconds: Option<f64>,
    pub filter: Option<String>,
    pub object: Option<String>,
    pub kind: Option<FrameKind>,
    pub focus_position: Option<i32>,
    pub row_order: Option<RowOrder>,
    /// In file order, with the header's offsets and row order already applied.
    pub bayer: Option<crate::Bayer>,
}

/// J2000.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub ra_degrees: f64,
    pub dec_degrees: f64,
}

/// Which row of the picture comes first. FITS means bottom-up unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowOrder {
    TopDown,
    BottomUp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    Light,
    Dark,
    Flat,
    Bias,
}

impl RowOrder {
    /// Where the sensor's top row is stored: last, only in a file that says so.
    pub(crate) fn top_row(stated: Option<Self>, height: usize) -> usize {
        if stated == Some(Self::BottomUp) { height - 1 } else { 0 }
    }
}

impl Header {
    /// The scale that the optics give, in arcseconds per pixel.
    pub(crate) fn optical_scale(&self) -> Option<f64> {
        Some(ARCSECONDS_PER_MILLIRADIAN * self.pixel_size_um? / self.focal_length_mm?)
    }
}
