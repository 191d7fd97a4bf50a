//! A picture from a camera, with what its header says.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use rayon::prelude::*;

use crate::buffer::Plane;
use crate::fits::{Original, Purpose};
use crate::pixel::{Pixel, Pixels};
use crate::sky_level::SkyLevel;
use crate::{Bayer, Caption, FrameError, Header, RowOrder, fits};

/// The most pixels that one plane of a frame may have.
pub const MAX_PIXELS: u64 = 400_000_000;

/// A frame of any source format, held at 16 bits a pixel.
pub struct Frame {
    shape: Shape,
    /// One plane, or for colour three: red, the mean of the colours, blue.
    pixels: Pixels,
    header: Header,
    pub(crate) units: Units,
    pub(crate) sky: SkyLevel,
    pub(crate) original: Original,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub width: usize,
    pub height: usize,
    pub planes: usize,
}

/// A held pixel stands for `zero + step * pixel` in the units of the file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    pub zero: f64,
    pub step: f64,
}

impl Shape {
    pub fn new(width: u64, height: u64, planes: u64) -> Result<Self, FrameError> {
        match (width.saturating_mul(height), planes) {
            (0, _) | (_, 0) => Err(FrameError::NoImage),
            (pixels, _) if pixels > MAX_PIXELS => Err(FrameError::TooLarge { width, height }),
            (_, 1 | 3) => {
                Ok(Self { width: width as usize, height: height as usize, planes: planes as usize })
            }
            _ => Err(FrameError::Planes(planes)),
        }
    }

    pub fn len(self) -> usize {
        self.width * self.height * self.planes
    }

    fn plane(self, pixels: &[Pixel], index: usize) -> Plane<'_, Pixel> {
        let values = pixels.chunks(self.width * self.height).nth(index).unwrap_or(pixels);
        Plane { values, width: self.width, height: self.height }
    }
}

impl Frame {
    /// Reads the first image in a FITS file, tile-compressed or not.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FrameError> {
        fits::read(fits::Source::open(path.as_ref())?, Purpose::Measuring)
    }

    /// As [`Frame::open`] but faster, because a 16-bit file is mapped and not copied. It must stay unchanged
    /// while the frame lives: if it shrinks or its disk goes away, the process dies. So this is for commands
    /// that run once, and never for the daemon.
    pub fn map(path: impl AsRef<Path>) -> Result<Self, FrameError> {
        fits::read(fits::Source::open(path.as_ref())?.mapped(), Purpose::Measuring)
    }

    /// As [`Frame::open`], for a file that is already in memory. Pixels that 16 bits cannot hold exactly
    /// are also kept as they came, for [`Frame::write_captioned`].
    pub fn from_fits(
        bytes: impl std::ops::Deref<Target = [u8]> + Send + Sync + 'static,
    ) -> Result<Self, FrameError> {
        fits::read(fits::Source::Memory(Arc::new(bytes)), Purpose::Saving)
    }

    /// Takes pixels row by row, the top row first.
    pub fn from_pixels(
        width: usize,
        height: usize,
        pixels: Vec<u16>,
        bayer: Option<Bayer>,
    ) -> Result<Self, FrameError> {
        let shape = Shape::new(width as u64, height as u64, 1)?;
        if pixels.len() != shape.len() {
            return Err(FrameError::PixelCount { width, height, given: pixels.len() });
        }
        let header = Header { bayer, row_order: Some(RowOrder::TopDown), ..Header::default() };
        Ok(Self::new(
            shape,
            Pixels::from_words(pixels, |level| level),
            Units { zero: 0.0, step: 1.0 },
            header,
            Original::default(),
        ))
    }

    pub(crate) fn new(
        shape: Shape,
        mut pixels: Pixels,
        units: Units,
        mut header: Header,
        original: Original,
    ) -> Self {
        if shape.planes == 3 {
            // Programs that debayer often leave the keyword behind.
            header.bayer = None;
            let mut words = pixels.into_owned();
            replace_green_with_mean(bytemuck::cast_slice_mut(&mut words));
            pixels = Pixels::Owned(words);
        }
        let sky = SkyLevel::of(shape.plane(&pixels, shape.planes / 2));
        Self { shape, pixels, header, units, sky, original }
    }

    /// Writes a plain 16-bit FITS file, in file order. Of the header, only the mosaic and the row order are
    /// kept. Deeper data come out as they are held, and a colour frame's green to within one level.
    pub fn write_fits(&self, out: impl io::Write) -> io::Result<()> {
        fits::write(self, out)
    }

    /// Writes the file to keep. A frame from [`Frame::from_fits`] or [`Frame::from_pixels`] comes out with
    /// exactly the pixels that it was given; any other, as it is held.
    pub fn write_captioned(&self, caption: &Caption, out: impl io::Write) -> io::Result<()> {
        fits::write_captioned(self, caption, out)
    }

    /// The median level, from 0 to 1, as a share of the most that the file's integers can hold. The colours
    /// are averaged. Floats are taken to run to 65535, or to 1 if none is higher.
    pub fn exposure_level(&self) -> f64 {
        let value = |level: f64| self.units.zero + self.units.step * level;
        let full_scale = self.original.full_scale().unwrap_or_else(|| {
            let brightest = self.pixels.iter().map(|pixel| pixel.level()).max().unwrap_or(0);
            // Holding a pixel may have rounded it up.
            if value(brightest.into()) < 1.001 { 1.0 } else { u16::MAX.into() }
        });
        if full_scale > 0.0 { (value(self.sky.level.into()) / full_scale).clamp(0.0, 1.0) } else { 0.0 }
    }

    pub fn width(&self) -> usize {
        self.shape.width
    }

    pub fn height(&self) -> usize {
        self.shape.height
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The frame's mosaic: the header's, checked against where the pixels show the greens to be. With no
    /// word from the header, a mosaic is taken to be RGGB, stored either way up.
    pub fn bayer(&self) -> Option<Bayer> {
        if self.shape.planes == 3 || self.width() < 2 || self.height() < 2 {
            return None;
        }
        let Some(starts_with_green) = self.sky.starts_with_green() else { return self.header.bayer };
        let pattern = self.header.bayer.unwrap_or(Bayer::Rggb);
        Some(pattern.shifted(0, usize::from(pattern.starts_with_green() != starts_with_green)))
    }

    /// The plane that stars are measured on.
    pub(crate) fn brightness(&self) -> Plane<'_, Pixel> {
        self.shape.plane(&self.pixels, self.shape.planes / 2)
    }

    pub(crate) fn red_and_blue(&self) -> Option<[Plane<'_, Pixel>; 2]> {
        (self.shape.planes == 3).then(|| [0, 2].map(|index| self.shape.plane(&self.pixels, index)))
    }
}

/// Green can be had back from the other three, so measuring needs no fourth plane.
fn replace_green_with_mean(pixels: &mut [Pixel]) {
    let (red, rest) = pixels.split_at_mut(pixels.len() / 3);
    let (green, blue) = rest.split_at_mut(red.len());
    green.par_iter_mut().zip(&*red).zip(&*blue).for_each(|((green, &red), &blue)| {
        let sum: u32 = [red, *green, blue].iter().map(|pixel| u32::from(pixel.level())).sum();
        *green = Pixel::new(((sum + 1) / 3) as u16);
    });
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame")
            .field("shape", &self.shape)
            .field("header", &self.header)
            .finish_non_exhaustive()
    }
}
