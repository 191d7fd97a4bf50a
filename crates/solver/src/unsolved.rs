//! Why a frame was not solved.

use crate::field::FEWEST_STARS;

/// The reason, which displays as a clause for a person.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unsolved {
    #[error(
        "solving needs at least {FEWEST_STARS} stars and the frame shows {found}; \
         check the focus, the exposure, the cover and the sky"
    )]
    TooFewStars { found: usize },
    #[error(
        "no match was found, and a field of {width_degrees:.2}° × {height_degrees:.2}° often holds too few stars \
         of the bundled catalogue; if the position and the scale are right, \
         ASTAP or solve-field with a deeper one can be named as the external solver"
    )]
    FieldTooNarrow { width_degrees: f64, height_degrees: f64 },
    #[error("neither the scale nor the position is known, and solving needs one of them")]
    ScaleUnknown,
    #[error("the stars match no part of the sky that was searched; check the position and the scale")]
    NoMatch,
    #[error("time ran out before the stars were matched")]
    Deadline,
    #[error("{program} {problem}")]
    External { program: &'static str, problem: String },
}
