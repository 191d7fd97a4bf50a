//! What can be made to go wrong.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SimFault {
    Rain,
    Cloud,
    /// Gusts of 35 km/h shake the telescope, and the station reports them.
    Wind,
    /// The optics mist over, and the station shows the air at its dew point.
    Dew,
    /// The station stops reporting, and its last reading ages.
    WeatherSilent,
    /// The station answers, and has not judged the weather.
    WeatherUnjudged,
    /// The safety monitor says unsafe, under a clear sky.
    MonitorUnsafe,
    CoverClosed,
    CoverJam,
    RoofClosed,
    /// The roof stops after five seconds of each move.
    RoofJam,
    /// The cover and the roof stop reporting, and their last readings age.
    ShuttersSilent,
    WheelJam,
    /// Exposures never end.
    CameraHang,
    /// Best focus lies 250 steps higher.
    FocusDrift,
    /// The air is 4 °C colder, and best focus lies 100 steps lower.
    ColdSnap,
    /// No fault: a light panel is held over the telescope.
    FlatPanel,
    /// The cooler gets no more than 10 °C below the air.
    CoolerWeak,
    /// The focuser takes commands and stays where it is.
    FocuserJam,
    /// No fault: the owner has pressed Guide in the guider. It ends when the guider is stopped.
    Guiding,
    GuideStarLost,
    /// The star never comes close enough for a start or a dither to settle.
    GuidingUnsettled,
    /// Each correction doubles the error in declination.
    GuidingRunaway,
    /// The guider goes silent and takes no commands.
    GuiderHang,
    /// The mount stops and goes silent. With power back it takes itself to be at home, unless parked.
    PowerLoss,
    /// The mount takes itself to be at home, with no break in its link.
    Brownout,
    /// The mount goes silent and carries on.
    LinkLoss,
    /// The mount stops tracking, and says so. It is over at once.
    TrackingStops,
    /// A cable drags on the polar axis: stars trail by 30 pixels, and the mount knows nothing of it. The
    /// next move frees it.
    CableSnag,
    /// The telescope is knocked 20′ off its aim. It is over at once.
    Knock,
    /// Somebody slews the mount 10° towards the pole with its hand controller. It is over at once.
    HandController,
    /// The mount's clock runs four minutes slow, until it is set.
    MountClock,
    /// The mount reports no motion for the first two seconds of each move.
    SlewStartsLate,
    /// Each move gives up after a second.
    SlewStopsShort,
    /// A mount that tracks reports a slew.
    SlewHang,
    /// The mount reports tracking off and tracks on, until an abort.
    IgnoresTrackingOff,
    /// The same, and an abort does not help.
    IgnoresEveryStop,
    /// The mount reports tracking, whatever it does.
    TrackingFlagStuck,
    /// A park marks the mount parked where it stands.
    FalsePark,
    /// The mount does not say where it parks.
    ParkPositionUnknown,
    /// A parked mount tracks on, and reports that it does not.
    TracksWhileParked,
    /// The mount picks its side as if it were four minutes earlier, though its clock reads true.
    FlipLate,
    /// A goto keeps the side of the pier that the mount is on.
    FlipRefused,
    /// A home ends at once, where the mount stands.
    FalseHome,
    PierSideBackwards,
    PierSideUnknown,
}
