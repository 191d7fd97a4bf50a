//! Where a frame points.

use serde::Serialize;
use sky::J2000;
use vision::{Position, Wcs};

use crate::Point;
use crate::field::Extent;
use crate::fit::Pair;
use crate::plate::Plate;
use crate::tangent::{TangentPlane, direction_of, position_of};

/// Which way round the sky appears, with the file's first row drawn at the bottom as FITS has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Parity {
    /// As to the eye: with north up, east is to the left.
    Normal,
    Mirrored,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The position of the middle of the frame.
    pub center: J2000,
    /// Arcseconds per pixel at the centre.
    pub scale: f64,
    /// The direction in which y grows (later rows of the file), from north through east, 0 to 360.
    pub rotation_degrees: f64,
    pub parity: Parity,
    /// How many stars of the bundled catalogue lie on stars of the frame.
    pub matched: usize,
    /// How far those stars miss. An external solver may succeed where there are none.
    pub rms_arcsec: Option<f64>,
    /// An upper bound on the chance that the match is luck. An external solver gives none.
    pub false_match_probability: Option<f64>,
    plate: Plate,
    extent: Extent,
}

impl Solution {
    /// `None` if the plate is degenerate.
    pub(crate) fn new(
        plate: Plate,
        extent: Extent,
        pairs: &[Pair],
        probability: Option<f64>,
    ) -> Option<Self> {
        let arcsec_per_side = plate.radians_per_side().to_degrees() * 3600.0;
        let one_row_on = plate.direction(Point::new(0.0, extent.sides(1.0)));
        let up = TangentPlane::at(plate.center()).project(one_row_on)?;
        let squares: f64 = pairs.iter().map(|pair| pair.miss(&plate).powi(2)).sum();
        Some(Self {
            center: position_of(plate.center())?,
            scale: Some(arcsec_per_side / extent.pixels_per_side).filter(|scale| scale.is_normal())?,
            rotation_degrees: (up.re.atan2(up.im).to_degrees() + 360.0) % 360.0,
            parity: if plate.mirrored { Parity::Mirrored } else { Parity::Normal },
            matched: pairs.len(),
            rms_arcsec: (!pairs.is_empty()).then(|| (squares / pairs.len() as f64).sqrt() * arcsec_per_side),
            false_match_probability: probability,
            plate,
            extent,
        })
    }

    /// Pixels count as in [`Star`](crate::Star). `None` if the pixel is not finite.
    pub fn pixel_to_sky(&self, x: f64, y: f64) -> Option<J2000> {
        position_of(self.plate.direction(self.extent.point(x, y)))
    }

    /// The projection that agrees with [`Self::pixel_to_sky`] at the middle of the frame. It leaves out the
    /// lens's distortion.
    pub fn wcs(&self) -> Option<Wcs> {
        // The plate's own plane may touch the sky elsewhere, where north lies another way.
        let plane = TangentPlane::at(direction_of(self.center));
        let on_plane = |point| plane.project(self.plate.direction(point));
        let degrees_per_pixel = |along: Point| {
            let half = along * self.extent.sides(0.5);
            Some((on_plane(half)? - on_plane(-half)?) * 1f64.to_degrees())
        };
        let (x, y) = (degrees_per_pixel(Point::ONE)?, degrees_per_pixel(Point::I)?);
        Some(Wcs {
            center: Position {
                ra_degrees: self.center.ra_hours() * 15.0,
                dec_degrees: self.center.dec_degrees(),
            },
            degrees_per_pixel: [[x.re, y.re], [x.im, y.im]],
        })
    }

    /// The pixel may be outside the frame. `None` if it is too far outside to be placed.
    pub fn sky_to_pixel(&self, position: J2000) -> Option<(f64, f64)> {
        self.plate.point(direction_of(position)).map(|point| self.extent.pixel(point))
    }
}
