//! Device traits, timestamped readings and the rig's clock.
//!
//! Real drivers and the simulator implement the same traits, so the rig cannot tell them apart.

mod axes;
mod clock;
mod mount;
mod reading;
mod shutter;
mod weather;
mod wheel;

pub use axes::{Axes, MountKind, PierSide};
pub use clock::Clock;
pub use mount::{Homing, Mount, MountCommand, MountState};
pub use reading::{Device, Fault, Identity, Reading, Stamped};
pub use shutter::{Cover, Shutter};
pub use weather::{Safety, WeatherState};
pub use wheel::{FilterWheel, WheelState};
