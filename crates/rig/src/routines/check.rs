//! A routine's check: a real reading that has to become true, and stay so.

use std::time::Duration;

use devices::{GuiderMode, Shutter};
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use trust::Equipment;
use utoipa::ToSchema;

use crate::gear::state_of;
use crate::settings::check_ranges;
use crate::{Rig, RunState};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub reading: Gauge,
    /// A number takes either or both of these. A yes or no takes neither, and has to be yes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub below: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub above: Option<f64>,
    pub hold_minutes: f64,
    /// After the last step, for the stretch that holds to begin.
    #[serde(default = "usual_patience")]
    pub within_minutes: f64,
}

/// A download, a dither or the gap between two looks.
const BETWEEN_READINGS: Duration = Duration::from_secs(15);

fn usual_patience() -> f64 {
    20.0
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr, VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Gauge {
    GuidingRmsArcseconds,
    GuideStarSnr,
    Hfr,
    HfrGrowthPercent,
    StarCount,
    OffTargetArcminutes,
    SensorCelsius,
    Guiding,
    Tracking,
    Parked,
    CoverClosed,
    RoofClosed,
    RunGoing,
}

impl Gauge {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_number(self) -> bool {
        !matches!(
            self,
            Self::Guiding
                | Self::Tracking
                | Self::Parked
                | Self::CoverClosed
                | Self::RoofClosed
                | Self::RunGoing
        )
    }

    pub(super) fn is_of_frames(self) -> bool {
        matches!(self, Self::Hfr | Self::StarCount | Self::HfrGrowthPercent | Self::OffTargetArcminutes)
    }

    pub fn device(self) -> Equipment {
        match self {
            Self::GuidingRmsArcseconds | Self::GuideStarSnr | Self::Guiding => Equipment::Guider,
            Self::Tracking | Self::Parked => Equipment::Mount,
            Self::CoverClosed => Equipment::Cover,
            Self::RoofClosed => Equipment::Roof,
            _ => Equipment::Camera,
        }
    }
}

impl Check {
    pub(super) fn validate(&self) -> Result<(), String> {
        let name = self.reading.name();
        match (self.reading.is_number(), self.above, self.below) {
            (true, None, None) => return Err(format!("the check on {name} needs below or above")),
            (true, Some(above), Some(below)) if above >= below => {
                return Err(format!("{name} cannot be both above {above} and below {below}"));
            }
            (false, Some(_), _) | (false, _, Some(_)) => {
                return Err(format!("{name} is yes or no, and takes no below or above"));
            }
            _ => {}
        }
        check_ranges([
            ("hold_minutes", Some(self.hold_minutes), 0.1..=240.0),
            ("within_minutes", Some(self.within_minutes), 0.1..=240.0),
        ])
    }

    fn admits(&self, value: f64) -> bool {
        match self.reading.is_number() {
            true => {
                self.below.is_none_or(|below| value < below) && self.above.is_none_or(|above| value > above)
            }
            false => value > 0.0,
        }
    }
}

impl std::fmt::Display for Check {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (what, unit) = match self.reading {
            Gauge::GuidingRmsArcseconds => ("guiding RMS", "″"),
            Gauge::GuideStarSnr => ("guide star's SNR", ""),
            Gauge::Hfr => ("HFR", " px"),
            Gauge::HfrGrowthPercent => ("growth in HFR", "%"),
            Gauge::OffTargetArcminutes => ("distance from the target", "′"),
            Gauge::SensorCelsius => ("sensor", " °C"),
            other => (other.name(), ""),
        };
        let bounds = [("above", self.above), ("below", self.below)];
        let bounds: Vec<_> = bounds
            .into_iter()
            .filter_map(|(side, bound)| Some(format!(" {side} {}{unit}", bound?)))
            .collect();
        write!(formatter, "{}{}", what.replace('_', " "), bounds.join(" and"))?;
        write!(formatter, " for {}", trust::spoken(crate::guardian::minutes(self.hold_minutes)))
    }
}

/// A check, as one reading shows it.
pub(super) struct CheckReading {
    pub is_true: bool,
    /// Monotonic.
    pub at: Duration,
    /// How far back it is evidence for, so that one frame cannot stand for an hour.
    pub speaks_for: Duration,
}

impl Rig {
    /// None if it cannot be read.
    pub(super) fn read_check(&self, check: &Check) -> Option<CheckReading> {
        let yes = |is_so: bool| f64::from(u8::from(is_so));
        let mount = || self.keeper.conditions().mount(&self.settings).ok();
        let frame = self.imaging.last_frame.lock().clone();
        let light = self.sequencer.with_run(|run| {
            let seconds = run.frames.back().map_or(0.0, |frame| frame.seconds);
            (!run.state.is_over()).then(|| (run.signs.clone(), run.last_light_at, seconds))
        });
        let light = light.flatten();
        let signs = light.as_ref().map(|(signs, ..)| signs);
        let is_closed = |shutter| state_of(shutter, "").ok().map(|state| yes(state == Shutter::Closed));
        let value = match check.reading {
            Gauge::GuidingRmsArcseconds => self.guider_state().ok()?.rms_arcseconds()?.total(),
            Gauge::GuideStarSnr => self.guider_state().ok()?.star_snr?,
            Gauge::Hfr => frame.as_ref()?.developed.hfr?,
            Gauge::StarCount => frame.as_ref()?.developed.star_count as f64,
            Gauge::HfrGrowthPercent => signs.filter(|signs| signs.is_hfr_fresh)?.hfr_growth_percent?,
            Gauge::OffTargetArcminutes => signs.filter(|signs| signs.is_miss_fresh)?.off_target_arcminutes?,
            Gauge::SensorCelsius => self.camera_state().ok()?.temperature_c?,
            Gauge::Guiding => yes(self.guider_state().is_ok_and(|guider| {
                matches!(guider.mode, GuiderMode::Guiding | GuiderMode::Settling) && !guider.stalled
            })),
            Gauge::Tracking => yes(mount()?.state.tracking),
            Gauge::Parked => yes(mount()?.doubt_about_park().is_none()),
            Gauge::CoverClosed => is_closed(&self.instruments.cover)?,
            Gauge::RoofClosed => is_closed(&self.instruments.roof)?,
            Gauge::RunGoing => yes(self.sequencer.state() == RunState::Running),
        };
        let (at, seconds) = match check.reading {
            Gauge::Hfr | Gauge::StarCount => {
                frame.map(|frame| (frame.note.taken.elapsed, frame.note.exposure_seconds))?
            }
            Gauge::HfrGrowthPercent | Gauge::OffTargetArcminutes => {
                light.map(|(_, at, seconds)| (at, seconds))?
            }
            _ => (self.clock.now().elapsed, 0.0),
        };
        let speaks_for = Duration::try_from_secs_f64(seconds).unwrap_or_default() + BETWEEN_READINGS;
        Some(CheckReading { is_true: check.admits(value), at, speaks_for })
    }
}
