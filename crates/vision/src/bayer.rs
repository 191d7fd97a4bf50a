//! Colour filter mosaics.

/// The colours of a frame's first two pixels, then of the two in the next row, in file order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bayer {
    Rggb,
    Grbg,
    Gbrg,
    Bggr,
}

impl Bayer {
    /// Reads a name such as `RGGB`, in either case.
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Rggb, Self::Grbg, Self::Gbrg, Self::Bggr]
            .into_iter()
            .find(|pattern| pattern.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Rggb => "RGGB",
            Self::Grbg => "GRBG",
            Self::Gbrg => "GBRG",
            Self::Bggr => "BGGR",
        }
    }

    /// The pattern as seen from `columns` and `rows` further into the mosaic.
    pub fn shifted(self, columns: usize, rows: usize) -> Self {
        match self.red_site() ^ site(columns, rows) {
            0 => Self::Rggb,
            1 => Self::Grbg,
            2 => Self::Gbrg,
            _ => Self::Bggr,
        }
    }

    pub(crate) fn red_site(self) -> usize {
        self as usize
    }

    pub(crate) fn starts_with_green(self) -> bool {
        matches!(self, Self::Grbg | Self::Gbrg)
    }
}

/// Which of the four places in a 2 x 2 cell a pixel has.
pub(crate) fn site(x: usize, y: usize) -> usize {
    (y & 1) * 2 + (x & 1)
}
