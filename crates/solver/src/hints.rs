//! What is known about a frame before it is solved.

use sky::J2000;

const DEFAULT_RADIUS_DEGREES: f64 = 15.0;

/// A position or a scale is needed; both together are fastest. A wrong hint costs time or the solution,
/// but cannot cause a wrong one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hints {
    /// Roughly where the frame's centre is. Without it the whole sky is searched.
    pub position: Option<J2000>,
    /// How far off the position may be: 15° unless given.
    pub radius_degrees: Option<f64>,
    /// Arcseconds per pixel, to within 6%. Near a position, other scales are tried after this one.
    pub scale: Option<f64>,
}

impl Hints {
    /// What a frame's header says.
    pub fn from_header(header: &vision::Header) -> Self {
        let position = header.position.and_then(|at| J2000::new(at.ra_degrees / 15.0, at.dec_degrees).ok());
        Self { position, radius_degrees: None, scale: header.scale_arcsec_per_px }
    }

    pub(crate) fn search_radius_degrees(&self) -> f64 {
        let given = self.radius_degrees.filter(|radius| *radius >= 0.0);
        self.position.map_or(180.0, |_| given.unwrap_or(DEFAULT_RADIUS_DEGREES).min(180.0))
    }

    /// Capture programs write a focal length of 0 when they were told none.
    pub(crate) fn usable_scale(&self) -> Option<f64> {
        self.scale.filter(|scale| scale.is_finite() && *scale > 0.0)
    }
}
