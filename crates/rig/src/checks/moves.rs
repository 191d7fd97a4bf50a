//! Which conditions stop which move.

use devices::Homing;
use sky::{J2000, Local, Sky};
use trust::Refusal;

use super::conditions::unless_open;
use super::{Conditions, Correction, LOOK_AHEAD, Route, Sighting, check_bounds, tracking_breach};
use crate::Settings;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Slew(J2000),
    Correct(Correction),
    /// Follow the sky from where it stands.
    Track,
    Unpark,
    Home,
    Park,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clearance {
    Go,
    /// The way to the park position may pass the Sun.
    CoverFirst,
    DoneAlready,
}

/// What a run does before its first slew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Preparation {
    pub unparks: bool,
    pub opens_cover: bool,
    pub opens_roof: bool,
}

pub fn check(movement: Move, conditions: &Conditions, settings: &Settings) -> Result<Clearance, Refusal> {
    let sky = Sky::at(settings.site, conditions.now.utc);
    match movement {
        Move::Slew(target) => check_target(target, &sky, settings)?,
        Move::Correct(Correction { target, aim, .. }) => {
            check_target(target, &sky, settings).and(check_target(aim, &sky, settings))?;
        }
        Move::Track | Move::Unpark | Move::Home | Move::Park => {}
    }
    if movement != Move::Park {
        check_not_aligning(conditions)?;
    }
    let scene = Scene::at_rest(conditions, settings, sky)?;
    match movement {
        Move::Slew(target) => scene.slew(target),
        Move::Correct(correction) => scene.correct(correction),
        Move::Track => scene.track(),
        Move::Unpark => scene.unpark(),
        Move::Home => scene.home(),
        Move::Park => scene.park(),
    }
}

/// Starting or resuming a run. Its targets are judged one by one, as their slews come.
pub fn check_run(
    slews: bool,
    first: Preparation,
    conditions: &Conditions,
    settings: &Settings,
) -> Result<(), Refusal> {
    if slews || first.unparks {
        check_not_aligning(conditions)?;
        let scene = Scene::at_rest(conditions, settings, Sky::at(settings.site, conditions.now.utc))?;
        scene.ready_to_slew(Preparation { opens_cover: first.opens_cover || !slews, ..first })?;
    }
    let opens = first.opens_cover || first.opens_roof;
    refuse_if(conditions.weather_cause(settings).filter(|_| opens).map(Refusal::UnsafeWeather))
}

/// Whether lights can go on being taken.
pub fn check_imaging(conditions: &Conditions, settings: &Settings) -> Result<Sighting, Refusal> {
    let mount = conditions.mount(settings)?;
    let has_home_sensors = mount.state.homing == Homing::BySensors;
    refuse_if(conditions.position_unknown.then_some(Refusal::PositionUnknown { has_home_sensors }))?;
    refuse_if(conditions.weather_cause(settings).map(Refusal::UnsafeWeather))?;
    check_view(conditions).map(|()| mount)
}

/// A roof that can touch the telescope moves only over a proved park, in either direction.
pub fn check_roof(open: bool, conditions: &Conditions, settings: &Settings) -> Result<(), Refusal> {
    refuse_if(conditions.weather_cause(settings).filter(|_| open).map(Refusal::UnsafeWeather))?;
    if settings.roof_clears_telescope || conditions.mount.is_none() {
        return Ok(());
    }
    let doubt = match conditions.mount(settings) {
        Err(silence) => Some(silence.to_string()),
        Ok(_) if conditions.position_unknown => Some("the mount's position is unknown".into()),
        Ok(mount) => mount.doubt_about_park().or_else(|| conditions.busy.clone()),
    };
    refuse_if(doubt.map(Refusal::RoofWouldTouch))
}

/// The part of a slew's checks that depends on the target and the sky alone.
pub fn check_target(target: J2000, sky: &Sky, settings: &Settings) -> Result<(), Refusal> {
    check_place(sky.local(sky.of_date(target)), sky, settings)
}

fn check_place(place: Local, sky: &Sky, settings: &Settings) -> Result<(), Refusal> {
    check_bounds(place, settings)
        .map_err(|(boundary, altitude_degrees)| Refusal::OutOfBounds { altitude_degrees, boundary })?;
    check_sun(sky, settings, |sun| Some(place.separation_degrees(sun)))
}

/// A park that is wanted and cannot be made safely stops the mount where it is, and alerts the owner.
pub fn halts_instead(movement: Move, refusal: &Refusal) -> bool {
    movement == Move::Park
        && matches!(
            refusal,
            Refusal::RoofNotOpen(_) | Refusal::PositionUnknown { .. } | Refusal::NotAnswering { .. }
        )
}

pub fn check_cover_opening(conditions: &Conditions, settings: &Settings) -> Result<(), Refusal> {
    refuse_if(conditions.weather_cause(settings).map(Refusal::UnsafeWeather))?;
    refuse_if(conditions.busy.clone().map(Refusal::Busy))?;
    let place =
        conditions.mount(settings).ok().filter(|_| !conditions.position_unknown).map(|mount| mount.place);
    let sky = Sky::at(settings.site, conditions.now.utc);
    check_sun(&sky, settings, |sun| place.map(|place| place.separation_degrees(sun)))
}

pub fn is_uncovered(conditions: &Conditions) -> bool {
    unless_open(conditions.cover.as_ref()).or_else(|| unless_open(conditions.roof.as_ref())).is_none()
}

/// Whether the telescope has a still view of the sky.
pub fn check_view(conditions: &Conditions) -> Result<(), Refusal> {
    refuse_if(unless_open(conditions.cover.as_ref()).map(Refusal::CoverNotOpen))?;
    refuse_if(unless_open(conditions.roof.as_ref()).map(Refusal::RoofNotOpen))?;
    let is_moving = matches!(&conditions.mount, Some(Ok(mount)) if mount.value.slewing);
    refuse_if(is_moving.then(|| Refusal::Busy("the mount is moving".into())))
}

struct Scene<'a> {
    conditions: &'a Conditions,
    settings: &'a Settings,
    sky: Sky,
    mount: Sighting,
}

impl<'a> Scene<'a> {
    fn at_rest(conditions: &'a Conditions, settings: &'a Settings, sky: Sky) -> Result<Self, Refusal> {
        let mount = conditions.mount(settings)?;
        refuse_if(conditions.busy.clone().map(Refusal::Busy))?;
        if mount.state.slewing {
            return Err(Refusal::Busy("the mount is already moving, on no command from this rig".into()));
        }
        Ok(Self { conditions, settings, sky, mount })
    }

    fn ready_to_slew(&self, first: Preparation) -> Result<(), Refusal> {
        let unless =
            |is_done_first: bool, check: Result<(), Refusal>| if is_done_first { Ok(()) } else { check };
        self.position_known()?;
        unless(first.unparks, self.unparked())?;
        unless(
            first.opens_cover,
            refuse_if(unless_open(self.conditions.cover.as_ref()).map(Refusal::CoverNotOpen)),
        )?;
        unless(first.opens_roof, self.roof_clear())?;
        self.weather_safe()?;
        self.mount.check_clock(self.settings)
    }

    fn slew(&self, target: J2000) -> Result<Clearance, Refusal> {
        self.ready_to_slew(Preparation::default())?;
        let place = self.sky.local(self.sky.of_date(target));
        let route = Route::to(place, &self.mount, self.conditions.pier, self.settings);
        self.clear_of_sun(Some(&route))?;
        // Otherwise the mount would arrive past the limit, or be stopped as it arrived.
        let within = route.likely_duration() + LOOK_AHEAD;
        check_bounds(place.after(within), self.settings)
            .map_err(|(boundary, _)| Refusal::LeavingBounds { boundary, within })?;
        Ok(Clearance::Go)
    }

    fn correct(&self, correction: Correction) -> Result<Clearance, Refusal> {
        let place = self.sky.local(self.sky.of_date(correction.aim));
        let route = Route::to(place, &self.mount, self.conditions.pier, self.settings);
        correction.check(&route, &self.mount, &self.sky, self.settings)?;
        self.slew(correction.aim)
    }

    fn track(&self) -> Result<Clearance, Refusal> {
        self.ready_to_slew(Preparation { opens_cover: true, ..Preparation::default() })?;
        if self.mount.state.tracking {
            return Ok(Clearance::DoneAlready);
        }
        let place = self.conditions.offset.unwrap_or_default().applied_to(self.mount.place);
        for mount in [&self.mount, &Sighting { place, ..self.mount.clone() }] {
            check_place(mount.place, &self.sky, self.settings)?;
            let breach = tracking_breach(mount, false, self.conditions.pier, self.settings);
            refuse_if(breach.map(|breach| Refusal::Unavailable(breach.to_string())))?;
        }
        Ok(Clearance::Go)
    }

    fn unpark(&self) -> Result<Clearance, Refusal> {
        if !self.mount.state.parked {
            return Ok(Clearance::DoneAlready);
        }
        self.roof_clear()?;
        self.weather_safe()?;
        Ok(Clearance::Go)
    }

    fn home(&self) -> Result<Clearance, Refusal> {
        if self.mount.state.homing != Homing::BySensors {
            self.position_known()?;
        }
        refuse_if((self.mount.state.homing == Homing::Unsupported).then_some(Refusal::Unsupported("home")))?;
        self.unparked()?;
        self.roof_clear()?;
        if !self.conditions.is_covered() {
            self.clear_of_sun(Route::of(Move::Home, self.conditions, self.settings).as_ref())?;
        }
        Ok(Clearance::Go)
    }

    fn park(&self) -> Result<Clearance, Refusal> {
        self.position_known()?;
        if self.mount.state.parked {
            let advice =
                |doubt| Refusal::Unavailable(format!("{doubt}, so it must be unparked and parked again"));
            return refuse_if(self.mount.doubt_about_park().map(advice)).map(|()| Clearance::DoneAlready);
        }
        refuse_if((!self.mount.state.can_park).then_some(Refusal::Unsupported("park")))?;
        self.roof_clear()?;
        let route = Route::park(&self.mount, self.conditions.pier, self.settings);
        let can_cover = self.conditions.cover.is_some() && !self.conditions.is_covered();
        Ok(if can_cover && self.clear_of_sun(route.as_ref()).is_err() {
            Clearance::CoverFirst
        } else {
            Clearance::Go
        })
    }

    fn position_known(&self) -> Result<(), Refusal> {
        let has_home_sensors = self.mount.state.homing == Homing::BySensors;
        refuse_if(self.conditions.position_unknown.then_some(Refusal::PositionUnknown { has_home_sensors }))
    }

    fn unparked(&self) -> Result<(), Refusal> {
        refuse_if(self.mount.state.parked.then_some(Refusal::Parked))
    }

    fn roof_clear(&self) -> Result<(), Refusal> {
        let roof = self.conditions.roof.as_ref().filter(|_| !self.settings.roof_clears_telescope);
        refuse_if(unless_open(roof).map(Refusal::RoofNotOpen))
    }

    fn weather_safe(&self) -> Result<(), Refusal> {
        refuse_if(self.conditions.weather_cause(self.settings).map(Refusal::UnsafeWeather))
    }

    fn clear_of_sun(&self, route: Option<&Route>) -> Result<(), Refusal> {
        check_sun(&self.sky, self.settings, |sun| route.map(|route| route.nearest_degrees(sun)))
    }
}

/// Somebody has their hands on the mount.
fn check_not_aligning(conditions: &Conditions) -> Result<(), Refusal> {
    refuse_if(conditions.polar_aligning.then_some(Refusal::PolarAligning))
}

/// `nearest` gives how close the telescope would come to the Sun's place, if that can be known.
fn check_sun(
    sky: &Sky,
    settings: &Settings,
    nearest: impl FnOnce(Local) -> Option<f64>,
) -> Result<(), Refusal> {
    if !sky.sun_is_up() {
        return Ok(());
    }
    let degrees = nearest(sky.local(sky.sun())).ok_or(Refusal::PathUnknown)?;
    let limit_degrees = settings.limits.sun_distance_degrees;
    if degrees > limit_degrees { Ok(()) } else { Err(Refusal::NearSun { degrees, limit_degrees }) }
}

fn refuse_if(refusal: Option<Refusal>) -> Result<(), Refusal> {
    refusal.map_or(Ok(()), Err)
}
