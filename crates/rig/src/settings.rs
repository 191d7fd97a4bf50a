//! What the owner has said about the rig. No call can change it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::time::Duration;

use devices::{MountKind, Settle};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use sky::{Horizon, Site};
use trust::Equipment;

#[derive(Clone, Debug)]
pub struct Settings {
    pub name: String,
    pub site: Site,
    pub optics: Optics,
    pub limits: Limits,
    pub centering: CenteringSettings,
    pub autofocus: AutofocusSettings,
    pub run: RunSettings,
    /// Of the site's clock. None if it is not known.
    pub time_zone: Option<TimeZone>,
    pub mount_kind: MountKind,
    /// The roof cannot touch the telescope, wherever either is.
    pub roof_clears_telescope: bool,
    /// Gear that somebody else may be using, so that nothing but protection acts on it unasked.
    pub shared: BTreeSet<Equipment>,
}

impl Settings {
    pub fn new(name: impl Into<String>, site: Site) -> Self {
        Self {
            name: name.into(),
            site,
            optics: Optics::default(),
            limits: Limits::default(),
            centering: CenteringSettings::default(),
            autofocus: AutofocusSettings::default(),
            run: RunSettings::default(),
            time_zone: None,
            mount_kind: MountKind::default(),
            roof_clears_telescope: false,
            shared: BTreeSet::new(),
        }
    }

    pub(crate) fn flips(&self) -> bool {
        self.mount_kind == MountKind::German
    }

    /// Names the first number that is out of range, as the configuration file spells it.
    pub fn validate(&self) -> Result<(), String> {
        let (limits, run) = (&self.limits, &self.run);
        let floor = limits.altitude_floor_degrees;
        let ranges = [
            ("limits.altitude_floor_degrees", Some(floor), 0.0..=80.0),
            ("limits.zenith_limit_degrees", Some(limits.zenith_limit_degrees), floor + 5.0..=90.0),
            ("limits.meridian_limit_minutes", Some(limits.meridian_limit_minutes), 2.0..=120.0),
            ("limits.sun_distance_degrees", Some(limits.sun_distance_degrees), 5.0..=90.0),
            ("limits.weather_silence_seconds", Some(limits.weather_silence_seconds), 10.0..=3600.0),
            ("limits.clock_error_seconds", Some(limits.clock_error_seconds), 5.0..=300.0),
            ("centering.exposure_seconds", Some(self.centering.exposure_seconds), 0.01..=120.0),
            ("centering.tolerance_arcseconds", Some(self.centering.tolerance_arcseconds), 1.0..=3600.0),
            ("centering.tolerance_pixels", Some(self.centering.tolerance_pixels), 0.0..=1000.0),
            ("centering.tries", Some(self.centering.tries.into()), 1.0..=10.0),
            ("autofocus.exposure_seconds", Some(self.autofocus.exposure_seconds), 0.01..=120.0),
            ("autofocus.step_size", self.autofocus.step_size.map(f64::from), 1.0..=100_000.0),
            ("autofocus.overshoot_steps", self.autofocus.overshoot_steps.map(f64::from), 0.0..=100_000.0),
            ("run.flip_after_minutes", Some(run.flip_after_minutes), 2.0..=120.0),
            ("run.dither_pixels", Some(run.dither_pixels), 0.1..=100.0),
            ("run.mount_dither_pixels", Some(run.mount_dither_pixels), 1.0..=100.0),
            ("run.settle_pixels", Some(run.settle_pixels), 0.1..=20.0),
            ("run.settle_seconds", Some(run.settle_seconds), 0.0..=300.0),
            (
                "run.settle_timeout_seconds",
                Some(run.settle_timeout_seconds),
                run.settle_seconds + 5.0..=900.0,
            ),
            ("run.refocus_degrees_c", Some(run.refocus_degrees_c), 0.2..=100.0),
            ("run.refocus_hfr_percent", Some(run.refocus_hfr_percent), 5.0..=1000.0),
            ("run.ramp_degrees_c_per_minute", Some(run.ramp_degrees_c_per_minute), 0.5..=100.0),
            ("optics.focal_length_mm", self.optics.focal_length_mm, 1.0..=100_000.0),
        ];
        check_ranges(ranges)
    }
}

/// Names the first number that is out of its range.
pub(crate) fn check_ranges<const COUNT: usize>(
    ranges: [(&str, Option<f64>, RangeInclusive<f64>); COUNT],
) -> Result<(), String> {
    for (name, value, range) in ranges {
        if let Some(value) = value.filter(|value| !range.contains(value)) {
            return Err(format!("{name} is {value}, but must be from {} to {}", range.start(), range.end()));
        }
    }
    Ok(())
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Optics {
    pub focal_length_mm: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub altitude_floor_degrees: f64,
    pub zenith_limit_degrees: f64,
    pub horizon: Horizon,
    pub meridian_limit_minutes: f64,
    pub sun_distance_degrees: f64,
    pub weather_silence_seconds: f64,
    pub clock_error_seconds: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            altitude_floor_degrees: 15.0,
            zenith_limit_degrees: 90.0,
            horizon: Horizon::default(),
            meridian_limit_minutes: 15.0,
            sun_distance_degrees: 30.0,
            weather_silence_seconds: 180.0,
            clock_error_seconds: 60.0,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CenteringSettings {
    pub exposure_seconds: f64,
    pub tolerance_arcseconds: f64,
    /// Will do too, for a mount that gets no closer.
    pub tolerance_pixels: f64,
    /// The most corrections to make.
    pub tries: u32,
}

impl Default for CenteringSettings {
    fn default() -> Self {
        Self { exposure_seconds: 3.0, tolerance_arcseconds: 30.0, tolerance_pixels: 10.0, tries: 5 }
    }
}

/// A number of steps that is not given is worked out from the focuser's travel.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AutofocusSettings {
    pub exposure_seconds: f64,
    /// The first stride of the sweep.
    pub step_size: Option<i32>,
    /// How far above a position the focuser goes before coming down to it.
    pub overshoot_steps: Option<i32>,
}

impl Default for AutofocusSettings {
    fn default() -> Self {
        Self { exposure_seconds: 3.0, step_size: None, overshoot_steps: None }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    /// Past the meridian.
    pub flip_after_minutes: f64,
    /// Lights between dithers, for a row that does not say. 0 is never.
    pub dither_every: u32,
    /// Of the guide camera.
    pub dither_pixels: f64,
    /// Of the main camera, on a rig with no guider.
    pub mount_dither_pixels: f64,
    pub settle_pixels: f64,
    pub settle_seconds: f64,
    pub settle_timeout_seconds: f64,
    pub refocus_degrees_c: f64,
    pub refocus_hfr_percent: f64,
    /// Focuser steps by filter, from any common zero.
    pub filter_offsets: BTreeMap<String, i32>,
    pub ramp_degrees_c_per_minute: f64,
}

impl RunSettings {
    pub(crate) fn settle(&self) -> Settle {
        Settle {
            pixels: self.settle_pixels,
            time: Duration::from_secs_f64(self.settle_seconds),
            timeout: Duration::from_secs_f64(self.settle_timeout_seconds),
        }
    }
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            flip_after_minutes: 5.0,
            dither_every: 3,
            dither_pixels: 5.0,
            mount_dither_pixels: 20.0,
            settle_pixels: 1.5,
            settle_seconds: 10.0,
            settle_timeout_seconds: 60.0,
            refocus_degrees_c: 1.5,
            refocus_hfr_percent: 20.0,
            filter_offsets: BTreeMap::new(),
            ramp_degrees_c_per_minute: 3.0,
        }
    }
}
