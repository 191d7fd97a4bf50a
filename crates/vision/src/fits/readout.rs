//! Makes a frame of bare pixels and what their camera says of them, as if it had sent a FITS file.

use super::card_writer::CardWriter;
use super::{Columns, captions};
use crate::buffer::Buffer;
use crate::frame::Shape;
use crate::{Bayer, Frame, FrameError, FrameKind};

/// What is None is unknown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Readout {
    pub kind: Option<FrameKind>,
    pub exposure_seconds: Option<f64>,
    pub binning: Option<u32>,
    /// Width and height of one pixel of the sensor, unbinned.
    pub pixel_size_um: Option<(f64, f64)>,
    pub focal_length_mm: Option<f64>,
    /// From the top left corner.
    pub bayer: Option<Bayer>,
    pub gain: Option<f64>,
    pub offset: Option<f64>,
    pub electrons_per_level: Option<f64>,
    /// The highest value that the camera can give.
    pub full_scale: Option<f64>,
    pub sensor_celsius: Option<f64>,
    pub set_point_celsius: Option<f64>,
    pub mode: Option<String>,
}

impl Frame {
    /// Takes pixels column by column, each from the top down. They are saved exactly as they came.
    pub fn from_columns(
        [width, height, planes]: [usize; 3],
        columns: Columns,
        readout: &Readout,
    ) -> Result<Self, FrameError> {
        let shape = Shape::new(width as u64, height as u64, planes as u64)?;
        if columns.count() != shape.len() {
            return Err(FrameError::PixelCount { width, height, given: columns.count() });
        }
        let bitpix = columns.bitpix();
        let header = readout.header(shape, bitpix);
        let mut file = Buffer::zeroed(header.len() + shape.len() * bitpix.unsigned_abs() as usize / 8);
        let (head, data) = file.split_at_mut(header.len());
        head.copy_from_slice(&header);
        columns.transpose(shape, bitpix, data);
        drop(columns);
        let mut frame = Self::from_fits(file)?;
        frame.original.ceiling = readout.full_scale;
        Ok(frame)
    }
}

impl Readout {
    fn header(&self, shape: Shape, bitpix: i32) -> Vec<u8> {
        let mut cards = CardWriter::default();
        let is_colour = shape.planes == 3;
        cards.plain("SIMPLE", Some('T'), "");
        cards.plain("BITPIX", Some(bitpix), "");
        cards.plain("NAXIS", Some(if is_colour { 3 } else { 2 }), "");
        for (keyword, len) in [("NAXIS1", shape.width), ("NAXIS2", shape.height)] {
            cards.plain(keyword, Some(len), "");
        }
        cards.plain("NAXIS3", is_colour.then_some(3), "");
        cards.plain("BZERO", (bitpix == 16).then_some(32768), "");
        cards.text("ROWORDER", "TOP-DOWN", "");
        cards.text("BAYERPAT", self.bayer.map(Bayer::name), "");
        cards.text("IMAGETYP", self.kind.map(captions::image_type), "");
        cards.text("READOUTM", self.mode.as_deref(), "");
        let (across, down) = self.pixel_size_um.unzip();
        let binned = |size: Option<f64>| Some(size? * f64::from(self.binning?));
        let numbers = [
            ("EXPTIME", self.exposure_seconds),
            ("XBINNING", self.binning.map(f64::from)),
            ("PIXSIZE1", across),
            ("PIXSIZE2", down),
            ("XPIXSZ", binned(across)),
            ("YPIXSZ", binned(down)),
            ("FOCALLEN", self.focal_length_mm),
            ("GAIN", self.gain),
            ("OFFSET", self.offset),
            ("EGAIN", self.electrons_per_level),
            ("SATURATE", self.full_scale),
            ("CCD-TEMP", self.sensor_celsius),
            ("SET-TEMP", self.set_point_celsius),
        ];
        for (keyword, number) in numbers {
            cards.number(keyword, number, "");
        }
        cards.finish()
    }
}
