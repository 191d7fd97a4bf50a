//! The way that the mount is expected to take.

use std::time::Duration;

use devices::{Axes, MountKind, PierSide};
use sky::{Horizontal, Local, Site, Sky, wrap_signed};

use super::conditions::POLE_DEGREES;
use super::{Conditions, Move, PierBelief, Sighting};
use crate::Settings;

/// Common mounts slew at 3 to 6° a second.
const LIKELY_DEGREES_PER_SECOND: f64 = 2.0;
const PATH_STEPS: u32 = 32;

/// An alt-az mount's axes are its azimuth, and its distance from the zenith.
#[derive(Clone, Copy, Debug)]
pub struct Route {
    from: Axes,
    to: Axes,
    site: Site,
    is_alt_az: bool,
}

impl Route {
    /// None for a move that goes nowhere, or by a way that cannot be told.
    pub fn of(movement: Move, conditions: &Conditions, settings: &Settings) -> Option<Self> {
        let mount = conditions.mount(settings).ok().filter(|_| !conditions.position_unknown)?;
        match movement {
            Move::Slew(target) => {
                let sky = Sky::at(settings.site, conditions.now.utc);
                Some(Self::to(sky.local(sky.of_date(target)), &mount, conditions.pier, settings))
            }
            Move::Home if settings.mount_kind != MountKind::AltAz => {
                Some(Self::home(&mount, conditions.pier, settings))
            }
            Move::Park => Self::park(&mount, conditions.pier, settings),
            _ => None,
        }
    }

    pub fn to(place: Local, mount: &Sighting, pier: PierBelief, settings: &Settings) -> Self {
        Self::between(mount, pier, axes_at(place, None, settings), settings)
    }

    pub fn home(mount: &Sighting, pier: PierBelief, settings: &Settings) -> Self {
        Self::between(mount, pier, Axes::HOME, settings)
    }

    fn between(mount: &Sighting, pier: PierBelief, mut to: Axes, settings: &Settings) -> Self {
        let from = axes_at(mount.place, pier.side(mount), settings);
        let is_alt_az = settings.mount_kind == MountKind::AltAz;
        if is_alt_az {
            to.polar = from.polar + wrap_signed(to.polar - from.polar, 360.0);
        }
        Self { from, to, site: settings.site, is_alt_az }
    }

    /// An alt-az mount may go the long way round, so as not to wind up its cables.
    fn detour(&self) -> Option<Self> {
        let polar = self.to.polar - 360f64.copysign(self.to.polar - self.from.polar);
        self.is_alt_az.then_some(Self { to: Axes { polar, ..self.to }, ..*self })
    }

    pub fn longest_travel_degrees(&self) -> f64 {
        self.detour().unwrap_or(*self).travel_degrees()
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
        let ways = [*self].into_iter().chain(self.detour());
        ways.map(|way| way.nearest_on_the_way(place)).fold(f64::INFINITY, f64::min)
    }

    /// The likeliest way, with both axes running flat out, as the horizon sees it.
    pub fn path(&self) -> Vec<Horizontal> {
        let turns =
            (0..=PATH_STEPS).map(|step| self.travel_degrees() * f64::from(step) / f64::from(PATH_STEPS));
        turns.map(|turn| self.place_of(self.from.toward(self.to, turn, turn)).horizontal(self.site)).collect()
    }

    fn place_of(&self, axes: Axes) -> Local {
        match self.is_alt_az {
            true => Horizontal { altitude_degrees: 90.0 - axes.declination, azimuth_degrees: axes.polar }
                .local(self.site),
            false => axes.place(self.site.latitude()),
        }
    }

    fn nearest_on_the_way(&self, place: Local) -> f64 {
        let steps = self.travel_degrees().ceil().max(1.0);
        let polar = (self.to.polar - self.from.polar).abs() / steps;
        let declination = (self.to.declination - self.from.declination).abs() / steps;
        (0..=steps as u32)
            .map(f64::from)
            .flat_map(|step| [(step, step), (polar * step, declination * step)])
            .map(|(polar, declination)| self.place_of(self.from.toward(self.to, polar, declination)))
            .map(|point| point.separation_degrees(place))
            .fold(f64::INFINITY, f64::min)
    }
}

fn axes_at(place: Local, side: Option<PierSide>, settings: &Settings) -> Axes {
    if settings.mount_kind == MountKind::AltAz {
        let place = place.horizontal(settings.site);
        return Axes { polar: place.azimuth_degrees, declination: 90.0 - place.altitude_degrees };
    }
    let side = settings.flips().then(|| side.unwrap_or(PierSide::normal_for(place.hour_angle_hours())));
    Axes::pointing_at(place, side, settings.site.latitude())
}
