//! Device traits, timestamped readings and the rig's clock.
//!
//! Real drivers and the simulator implement the same traits, so the rig cannot tell them apart.

mod all_sky;
mod axes;
mod camera;
mod clock;
mod focuser;
mod guider;
mod mount;
mod panel;
mod polar;
mod reading;
mod shutter;
mod switch;
mod weather;
mod wheel;

pub use all_sky::{AllSky, SkyPicture};
pub use axes::{Axes, MountKind, PierSide};
pub use camera::{Adjustable, Camera, CameraState, Exposure, Image};
pub use clock::Clock;
pub use focuser::{Focuser, FocuserState};
pub use guider::{GuideEvent, GuideLog, Guider, GuiderMode, GuiderState, Rms, Settle};
pub use mount::{Homing, Mount, MountCommand, MountState};
pub use panel::{FlatPanel, PanelState};
pub use polar::PolarError;
pub use reading::{Device, Fault, Identity, Reading, Stamped};
pub use shutter::{Cover, Shutter};
pub use switch::{Outlet, Switch, SwitchState};
pub use weather::{Safety, WeatherState};
pub use wheel::{FilterWheel, WheelState};
