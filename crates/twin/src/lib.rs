//! The real rig on the simulator and the virtual clock, with no disk and no pixels.
//!
//! With these ports a whole night runs on a paused runtime in a fraction of a second.

mod darkroom;
mod disk;
mod lookalikes;
mod mains;
mod restarts;
mod understudy;

pub use darkroom::Estimator;
pub use disk::{Disk, DiskState, Filed};
pub use mains::{Mains, Plugged};
pub use restarts::restarts;
pub use understudy::Understudy;
