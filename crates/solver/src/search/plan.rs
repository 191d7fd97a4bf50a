//! The order of the search: the likely and cheap before the unlikely and dear.

use std::f64::consts::{PI, SQRT_2, TAU};
use std::iter::successors;
use std::ops::RangeInclusive;

use crate::Hints;
use crate::field::Extent;
use crate::tangent::{Direction, direction_of};

/// Narrower fields hold no pattern of catalogue stars, and wider ones are too far from flat.
const SIDE_DEGREES: RangeInclusive<f64> = 0.12..=50.0;
/// How far a scale may be from its hint, as a factor.
const HINT_LATITUDE: f64 = 1.07;
/// A blind search starts over the hemisphere that most telescopes are in.
const NORTH_POLE: Direction = [0.0, 0.0, 1.0];

/// How hard a sweep looks. It takes each bright catalogue star as an anchor, and makes triangles of it and
/// its neighbours.
pub(super) struct Effort {
    /// How many of the frame's brightest stars make triangles.
    pub frame_stars: usize,
    /// How far from the anchor a neighbour may be, in sides.
    pub reach: f64,
    /// How many catalogue stars are read for each circle of that reach, on average over a tile. A field
    /// behind a dark cloud gets far fewer than its share.
    pub stars_in_reach: f64,
    /// An anchor has fewer brighter neighbours than this.
    pub anchor_rank: usize,
    /// How many neighbours make triangles with the anchor.
    pub corners: usize,
    /// How many neighbours check a triangle.
    pub witnesses: usize,
    /// The widest circle that is worth this effort, in sides.
    widest_radius: f64,
}

/// The first finds most frames. The second copes with brighter stars outside, dust, cloud and missing stars. The
/// third copes when brightness says little: in infrared or narrowband frames, or among many false stars.
static EFFORTS: [Effort; 3] = [
    Effort {
        frame_stars: 24,
        reach: 0.6,
        stars_in_reach: 20.0,
        anchor_rank: 4,
        corners: 6,
        witnesses: 20,
        widest_radius: 1500.0,
    },
    Effort {
        frame_stars: 48,
        reach: 0.7,
        stars_in_reach: 90.0,
        anchor_rank: 20,
        corners: 8,
        witnesses: 36,
        widest_radius: 400.0,
    },
    Effort {
        frame_stars: 130,
        reach: 0.8,
        stars_in_reach: 150.0,
        anchor_rank: 32,
        corners: 11,
        witnesses: 48,
        widest_radius: 5.0,
    },
];

/// One pass over a circle of sky, for a band of scales. Angles are in radians.
pub(super) struct Sweep {
    pub center: Direction,
    /// Takes in every star that the frame could show.
    pub radius: f64,
    /// The angle of one side, at the middle of the band.
    pub side: f64,
    /// The band runs this factor either way.
    pub latitude: f64,
}

impl Sweep {
    pub fn steradians(&self) -> f64 {
        cap_steradians(self.radius)
    }
}

pub(super) fn cap_steradians(radius: f64) -> f64 {
    TAU * (1.0 - radius.cos())
}

/// Every effort at the hinted scale, then every effort at all scales if there is a position.
pub(super) fn stages(extent: Extent, hints: &Hints) -> impl Iterator<Item = (&'static Effort, Vec<Sweep>)> {
    let hinted_side = hints.usable_scale().map(|scale| scale * extent.pixels_per_side / 3600.0);
    let hinted = EFFORTS.iter().map(move |effort| {
        let sweep = |side| sweep(extent, hints, side, HINT_LATITUDE, effort.widest_radius);
        (effort, Vec::from_iter(hinted_side.and_then(sweep)))
    });
    let any_scale = EFFORTS.iter().filter(|_| hints.position.is_some()).map(move |effort| {
        let sides = successors(Some(*SIDE_DEGREES.end()), |side| Some(side / SQRT_2));
        // Each of these bands is wider than a hint's, and there are many, so they reach less far.
        let sweep = |side| sweep(extent, hints, side, SQRT_2.sqrt(), effort.widest_radius / 32.0);
        (effort, sides.map_while(sweep).collect())
    });
    hinted.chain(any_scale).filter(|(_, sweeps)| !sweeps.is_empty())
}

fn sweep(extent: Extent, hints: &Hints, side_degrees: f64, latitude: f64, widest: f64) -> Option<Sweep> {
    let side = side_degrees.to_radians();
    let radius = hints.search_radius_degrees().to_radians().min(widest * side);
    // With no position, one part of the sky is no likelier than another: it is all or none.
    let worthwhile = SIDE_DEGREES.contains(&side_degrees) && (hints.position.is_some() || radius >= PI);
    worthwhile.then(|| Sweep {
        center: hints.position.map_or(NORTH_POLE, direction_of),
        radius: (radius + extent.corner().norm() * side).min(PI),
        side,
        latitude,
    })
}
