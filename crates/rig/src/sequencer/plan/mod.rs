//! A run's decisions. They are functions of the sequence, what has been seen so far and the time.

mod counts;
mod focus;
mod meridian;
mod quality;
mod schedule;
mod signs;
mod suitability;
mod tonight;

pub(crate) use counts::{Counts, RowId};
pub(crate) use focus::{FocusMemory, FocusStep};
pub(crate) use meridian::{Crossing, Flip, Pointing, crossing, flip_made, may_retry_flip};
pub(crate) use quality::{Baseline, Circumstances};
pub(crate) use schedule::{Next, Schedule};
pub(crate) use signs::{Signs, View};
pub(crate) use suitability::{Needs, Outfit, problems, slot_of};
pub(crate) use tonight::Tonight;
