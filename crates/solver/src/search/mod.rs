//! Walks the sky until the frame's stars are recognized.

mod buckets;
mod neighbours;
mod plan;
mod scan;
mod tiles;
mod triangles;
mod witnesses;

use std::f64::consts::PI;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use crate::field::{Extent, FEWEST_STARS, Field};
use crate::{Hints, ShouldStop, Solution, Star, Unsolved};
use scan::Scan;
use tiles::Tile;
use triangles::Triangles;

/// Under this many catalogue stars in a field, a failure is put down to the catalogue.
const ENOUGH_CATALOGUE_STARS: f64 = 12.0;
const CATALOGUE_STARS_PER_SQUARE_DEGREE: f64 = 62.0;

/// Solves a list of stars, in any order, from a frame of `width` by `height` pixels.
///
/// The work is bounded, and unless it is stopped the same input always gives the same answer.
pub fn solve(
    stars: &[Star],
    width: usize,
    height: usize,
    hints: &Hints,
    should_stop: ShouldStop,
) -> Result<Solution, Unsolved> {
    let field = Field::new(stars, Extent::new(width, height));
    if field.stars.len() < FEWEST_STARS {
        return Err(Unsolved::TooFewStars { found: field.stars.len() });
    }
    if hints.position.is_none() && hints.usable_scale().is_none() {
        return Err(Unsolved::ScaleUnknown);
    }
    for (effort, sweeps) in plan::stages(field.extent, hints) {
        let triangles = Triangles::among(&field.stars, effort.frame_stars);
        for sweep in sweeps {
            let scan = Scan::new(&field, &triangles, effort, &sweep);
            if let Some(solution) = first_solution(&scan, &tiles::covering(&sweep, scan.reach()), should_stop)
            {
                return Ok(solution);
            }
            if should_stop() {
                return Err(too_narrow(field.extent, hints).unwrap_or(Unsolved::Deadline));
            }
        }
    }
    Err(too_narrow(field.extent, hints).unwrap_or(Unsolved::NoMatch))
}

/// Scans on two threads. The earliest tile wins, so the answer does not depend on which thread is faster.
fn first_solution(scan: &Scan, tiles: &[Tile], should_stop: ShouldStop) -> Option<Solution> {
    let (next, solved) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
    let work = || loop {
        let index = next.fetch_add(1, Relaxed);
        let pointless = || solved.load(Relaxed) < index || should_stop();
        let tile = tiles.get(index).filter(|_| !pointless())?;
        if let Some(solution) = scan.tile(tile, &pointless) {
            solved.fetch_min(index, Relaxed);
            return Some((index, solution));
        }
    };
    thread::scope(|scope| {
        // Should the system refuse a thread, this one does all the work.
        let helper = thread::Builder::new().spawn_scoped(scope, work);
        let found = [work(), helper.ok().and_then(|helper| helper.join().ok()?)];
        found.into_iter().flatten().min_by_key(|(index, _)| *index).map(|(_, solution)| solution)
    })
}

fn too_narrow(extent: Extent, hints: &Hints) -> Option<Unsolved> {
    let degrees_per_pixel = hints.usable_scale()? / 3600.0;
    let (width_degrees, height_degrees) =
        (extent.width * degrees_per_pixel, extent.height * degrees_per_pixel);
    let per_square_degree = hints.position.map_or(CATALOGUE_STARS_PER_SQUARE_DEGREE, |position| {
        catalog::stars_within(position, 1.0).count() as f64 / PI
    });
    (per_square_degree * width_degrees * height_degrees < ENOUGH_CATALOGUE_STARS)
        .then_some(Unsolved::FieldTooNarrow { width_degrees, height_degrees })
}
