//! Sequences, and importers for other programs' plans and horizons.
//!
//! Everything here is a function of its arguments: nothing reads a clock, a socket or a disk.

mod check;
mod error;
mod frames;
mod import;
pub mod limits;
mod sequence;
mod time_of_night;

pub use error::PlanError;
pub use frames::{Count, FrameKind, Frames};
pub use import::{Content, Import, import};
pub use sequence::{After, Before, Order, Sequence, Target};
pub use time_of_night::TimeOfNight;
