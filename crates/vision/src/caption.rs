//! What a saved frame's header says about how it was taken.

use jiff::Timestamp;

use crate::{FrameKind, Position};

/// What is None is unknown, and is not written.
#[derive(Clone, Debug, PartialEq)]
pub struct Caption {
    pub kind: FrameKind,
    pub object: String,
    pub sequence: String,
    /// When the exposure began.
    pub began: Timestamp,
    pub exposure_seconds: f64,
    pub filter: Option<String>,
    pub binning: u32,
    pub gain: Option<f64>,
    pub offset: Option<f64>,
    pub camera: String,
    pub telescope: Option<String>,
    /// Of one pixel of the sensor, unbinned.
    pub pixel_size_um: Option<f64>,
    pub focal_length_mm: Option<f64>,
    pub sensor_celsius: Option<f64>,
    pub set_point_celsius: Option<f64>,
    pub focus_position: Option<i32>,
    pub focuser_celsius: Option<f64>,
    pub pointing: Option<Pointing>,
    pub latitude_degrees: f64,
    /// East positive.
    pub longitude_degrees: f64,
    pub elevation_m: f64,
    pub star_count: Option<usize>,
    pub hfr: Option<f64>,
    pub guiding_rms_arcseconds: Option<f64>,
    /// Why the frame is poor, if it is.
    pub flaw: Option<String>,
    pub wcs: Option<Wcs>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pointing {
    pub target: Position,
    pub altitude_degrees: f64,
    pub azimuth_degrees: f64,
    /// `east` or `west`.
    pub pier_side: Option<&'static str>,
}

/// A gnomonic projection about the middle of the frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wcs {
    pub center: Position,
    /// FITS's CD matrix: degrees east (first row) and north for a step along x (first column) and y.
    pub degrees_per_pixel: [[f64; 2]; 2],
}
