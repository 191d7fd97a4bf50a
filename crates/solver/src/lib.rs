//! Plate solving: finds where a frame points from the stars in it.
//!
//! The `search` walks the sky outward from the hint. It forms triangles of catalogue stars as it goes
//! and looks each up among the frame's own, so there is no index to build or ship. A triangle whose
//! neighbours fall into place too is a guess. `refine` fits a guess to every star in the frame, and
//! it becomes a [`Solution`] only if `chance` shows that luck could not have produced it.

mod chance;
mod external;
mod field;
mod fit;
mod frame;
mod hints;
mod plate;
mod refine;
mod search;
mod solution;
mod tangent;
mod unsolved;

pub use external::{External, Fits, Program};
pub use field::{MOST_STARS, Star};
pub use frame::{solve_frame, usual_time_limit};
pub use hints::Hints;
pub use search::solve;
pub use solution::{Parity, Solution};
pub use unsolved::Unsolved;

/// Asked often, from two threads, whether the time is up. It must be cheap.
pub type ShouldStop<'a> = &'a (dyn Fn() -> bool + Sync);

/// A point in a plane. Multiplying by another turns and scales it.
type Point = num_complex::Complex64;
