//! The way that the mount is expected to take.

use std::time::Duration;

use devices::{Axes, MountKind, PierSide};
use sky::Local;

use super::conditions::POLE_DEGREES;
use super::{PierBelief, Sighting};
use crate::Settings;

/// Common mounts slew at 3 to 6° a second.
const LIKELY_DEGREES_PER_SECOND: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Route {
    from: Axes,
    to: Axes,
    latitude_degrees: f64,
}

impl Route {
    pub fn to(place: Local, mount: &Sighting, pier: PierBelief, settings: &Settings) -> Self {
        let route = Self::home(mount, pier, settings);
        Self { to: axes_at(place, None, settings), ..route }
    }

    pub fn home(mount: &Sighting, pier: PierBelief, settings: &Settings) -> Self {
        let from = axes_at(mount.place, pier.side(mount), settings);
        Self { from, to: Axes::HOME, latitude_degrees: settings.site.latitude() }
    }

    /// None if the driver does not say where the mount parks.
    pub fn park(mount: &Sighting, pier: PierBelief, settings: &Settings) -> Option<Self> {
        mount.state.park_position.map(|place| Self::to(place, mount, pier, settings))
    }

    pub fn travel_degrees(&self) -> f64 {
        self.from.travel_degrees(self.to)
    }

    pub fn likely_duration(&self) -> Duration {
        Duration::try_from_secs_f64(self.travel_degrees() / LIKELY_DEGREES_PER_SECOND).unwrap_or_default()
    }

    /// The sides before and after, if they differ.
    pub fn pier_change(&self) -> Option<(PierSide, PierSide)> {
        let (before, after) = (self.from.pier_side(), self.to.pier_side());
        let off_the_pole = |axes: Axes| axes.declination.abs() > 90.0 - POLE_DEGREES;
        (before != after && off_the_pole(self.from) && off_the_pole(self.to)).then_some((before, after))
    }

    /// The closest approach to `place`. Some mounts run both axes flat out and some time them to
    /// arrive together, so both paths count.
    pub fn nearest_degrees(&self, place: Local) -> f64 {
        let steps = self.travel_degrees().ceil().max(1.0);
        let polar = (self.to.polar - self.from.polar).abs() / steps;
        let declination = (self.to.declination - self.from.declination).abs() / steps;
        (0..=steps as u32)
            .map(f64::from)
            .flat_map(|step| [(step, step), (polar * step, declination * step)])
            .map(|(polar, declination)| {
                self.from.toward(self.to, polar, declination).place(self.latitude_degrees)
            })
            .map(|point| point.separation_degrees(place))
            .fold(f64::INFINITY, f64::min)
    }
}

fn axes_at(place: Local, side: Option<PierSide>, settings: &Settings) -> Axes {
    let side = (settings.mount_kind == MountKind::German)
        .then(|| side.unwrap_or(PierSide::normal_for(place.hour_angle_hours())));
    Axes::pointing_at(place, side, settings.site.latitude())
}
