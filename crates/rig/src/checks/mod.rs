//! The rig's own checks. They are pure, depend on the kind of move and never on who asks, and
//! refuse whatever they cannot evaluate.

mod conditions;
mod correction;
mod limits;
mod moves;
mod pier;
mod route;
mod weather;
mod whereabouts;

pub(crate) use conditions::PARK_TOLERANCE_DEGREES;
pub use conditions::{Conditions, Sighting};
pub use correction::{Correction, Offset};
pub use limits::{Breach, LOOK_AHEAD, check_bounds, minutes_past_meridian, tracking_breach};
pub use moves::{
    Clearance, Move, Preparation, check, check_cover_opening, check_imaging, check_roof, check_run,
    check_target, check_view, halts_instead, is_uncovered,
};
pub use pier::PierBelief;
pub use route::Route;
pub use whereabouts::{Drift, Whereabouts, has_jumped};
