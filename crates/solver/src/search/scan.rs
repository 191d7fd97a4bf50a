//! Looks for the frame in one tile of sky.

use catalog::dot;

use super::neighbours::Neighbourhood;
use super::plan::{Effort, Sweep, cap_steradians};
use super::tiles::Tile;
use super::triangles::{SHORTEST_BASE, Triangle, Triangles, pairs};
use super::witnesses::StarMap;
use crate::field::Field;
use crate::plate::Plate;
use crate::refine::confirm;
use crate::tangent::{TangentPlane, position_of};
use crate::{Point, Solution};

/// What stays the same from tile to tile of a sweep.
pub(super) struct Scan<'a> {
    field: &'a Field,
    triangles: &'a Triangles,
    effort: &'a Effort,
    sweep: &'a Sweep,
    /// How far a star may be from where a rigid plate puts it, in sides.
    slack: f64,
    map: StarMap,
}

/// An anchor and its neighbours, on the plane that touches the sky at the anchor.
struct Pattern<'a> {
    plane: TangentPlane,
    /// The anchor, then its neighbours, brightest first.
    stars: &'a [Point],
    /// The brightest of those fainter than the anchor. A brighter one has made its own triangles.
    corners: &'a [Point],
}

impl<'a> Scan<'a> {
    pub fn new(field: &'a Field, triangles: &'a Triangles, effort: &'a Effort, sweep: &'a Sweep) -> Self {
        let (centroids, optics) = (field.extent.sides(1.2), 0.0015);
        let projection = (0.1 * sweep.side.powi(2)).min(0.008);
        let slack = centroids + optics + projection;
        let map = StarMap::new(field, 3 * effort.frame_stars, slack, effort.witnesses);
        Self { field, triangles, effort, sweep, slack, map }
    }

    /// In radians.
    pub fn reach(&self) -> f64 {
        self.effort.reach * self.sweep.side
    }

    pub fn tile(&self, tile: &Tile, should_stop: &dyn Fn() -> bool) -> Option<Solution> {
        let radius = tile.radius + self.reach();
        let wanted = self.effort.stars_in_reach * cap_steradians(radius) / cap_steradians(self.reach());
        let circle = catalog::stars_within(position_of(tile.center)?, radius.to_degrees());
        let stars: Vec<_> = circle.take(wanted as usize).collect();
        let neighbourhood = Neighbourhood::new(&stars, tile.center, radius, self.reach());

        let least_cosine = self.sweep.radius.cos();
        let (mut neighbours, mut points) = (Vec::new(), Vec::new());
        for (rank, anchor) in stars.iter().enumerate() {
            let is_anchor = tile.holds(anchor)
                && dot(anchor.direction, self.sweep.center) >= least_cosine
                && neighbourhood.gather((rank, anchor.direction), self.effort.anchor_rank, &mut neighbours);
            if !is_anchor {
                continue;
            }
            if should_stop() {
                break;
            }
            let plane = TangentPlane::at(anchor.direction);
            points.clear();
            points.push(Point::ZERO);
            let witnesses = neighbours.iter().take(self.effort.witnesses);
            points.extend(witnesses.filter_map(|(_, direction)| plane.project(*direction)));

            let first = 1 + neighbours.partition_point(|(other, _)| *other < rank);
            let corners =
                points.get(first..points.len().min(first + self.effort.corners)).unwrap_or_default();
            let found = self.pattern(&Pattern { plane, stars: &points, corners }, should_stop);
            if found.is_some() {
                return found;
            }
        }
        None
    }

    fn pattern(&self, pattern: &Pattern, should_stop: &dyn Fn() -> bool) -> Option<Solution> {
        let (per_side_squared, latitude) = (self.sweep.side.powi(-2), self.sweep.latitude.powi(2));
        pairs(pattern.corners).find_map(|(b, c)| {
            let listed = Triangle::new(Point::ZERO, b, c);
            let base_squared = listed.base_squared * per_side_squared;
            if base_squared < SHORTEST_BASE.powi(2) {
                return None;
            }
            let tolerance = self.slack / base_squared.sqrt();
            let sizes = base_squared / latitude..=base_squared * latitude;
            self.triangles.find_like(listed.apex, tolerance, sizes, |seen| {
                let overlay = Overlay::new(&listed, &seen);
                let plausible = self.map.agrees(pattern.stars.iter().map(|star| overlay.on_frame(*star)));
                (plausible && !should_stop()).then(|| {
                    confirm(self.field, overlay.plate(pattern.plane), self.slack, self.sweep.steradians())
                })?
            })
        })
    }
}

/// The rigid map that lays a catalogue triangle on one of the frame's.
struct Overlay {
    /// -1 if north is reversed first, or else 1.
    flip: f64,
    turn: Point,
    shift: Point,
}

impl Overlay {
    fn new(listed: &Triangle, seen: &Triangle) -> Self {
        let flip = (listed.apex.im * seen.apex.im).signum();
        let [start, end] = [listed.start, listed.end].map(|point| Point::new(point.re, flip * point.im));
        let turn = (seen.end - seen.start) / (end - start);
        Self { flip, turn, shift: seen.start - turn * start }
    }

    fn on_frame(&self, point: Point) -> Point {
        self.shift + self.turn * Point::new(point.re, self.flip * point.im)
    }

    fn plate(&self, plane: TangentPlane) -> Plate {
        let (shift, turn) = (-self.shift / self.turn, self.turn.inv());
        if self.flip > 0.0 {
            Plate::linear(plane, shift, turn, Point::ZERO)
        } else {
            Plate::linear(plane, shift.conj(), Point::ZERO, turn.conj())
        }
    }
}
