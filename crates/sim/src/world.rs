//! The true state of the simulated site.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use sky::{Horizontal, Local, Moment, Site, Sky};

use crate::accessories::{CoverModel, PowerBoxModel, WheelModel};
use crate::camera::CameraModel;
use crate::focuser::FocuserModel;
use crate::guider::GuiderModel;
use crate::mount::MountModel;
use crate::{SimFault, Truth};

pub(crate) struct World {
    pub site: Site,
    pub now: Moment,
    began: Moment,
    pub faults: BTreeSet<SimFault>,
    pub mount: MountModel,
    pub camera: CameraModel,
    pub focuser: FocuserModel,
    pub guider: GuiderModel,
    pub wheel: WheelModel,
    pub cover: CoverModel,
    pub roof: CoverModel,
    pub panel_percent: Option<f64>,
    pub power_box: PowerBoxModel,
    pub last_weather_report: Moment,
    pub last_shutter_report: Moment,
    pub random: Xoshiro256PlusPlus,
}

impl World {
    pub fn new(site: Site, now: Moment, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self {
            site,
            now,
            began: now,
            faults: BTreeSet::new(),
            mount: MountModel::new(site, &mut random),
            camera: CameraModel::new(&mut random),
            focuser: FocuserModel::new(&mut random),
            guider: GuiderModel::new(seed),
            wheel: WheelModel::default(),
            cover: CoverModel::default(),
            roof: CoverModel::default(),
            panel_percent: None,
            power_box: PowerBoxModel::default(),
            last_weather_report: now,
            last_shutter_report: now,
            random,
        }
    }

    pub fn advance(&mut self, now: Moment) {
        self.now = now;
        self.mount.advance(now.elapsed);
        self.guider.advance(now, &self.faults);
        if !self.has(SimFault::WeatherSilent) {
            self.last_weather_report = now;
        }
        if !self.has(SimFault::ShuttersSilent) {
            self.last_shutter_report = now;
        }
    }

    pub fn has(&self, fault: SimFault) -> bool {
        self.faults.contains(&fault)
    }

    pub fn air_celsius(&self) -> f64 {
        if self.has(SimFault::ColdSnap) { 4.0 } else { 8.0 }
    }

    /// The sky takes no notice when the computer's clock is stepped.
    pub fn true_utc(&self) -> Timestamp {
        let since: Duration = self.now.elapsed.saturating_sub(self.began.elapsed);
        self.began.utc.checked_add(since).unwrap_or(Timestamp::MAX)
    }

    pub fn set_fault(&mut self, fault: SimFault, on: bool) {
        let changed = if on { self.faults.insert(fault) } else { self.faults.remove(&fault) };
        match fault {
            SimFault::CoverClosed => self.cover = CoverModel::at_rest(!on),
            SimFault::RoofClosed => self.roof = CoverModel::at_rest(!on),
            SimFault::TrackingStops | SimFault::Knock | SimFault::HandController => {
                self.faults.remove(&fault);
                self.mount.feel(fault, on, self.now.elapsed);
            }
            _ if changed => self.mount.feel(fault, on, self.now.elapsed),
            _ => {}
        }
        self.guider.advance(self.now, &self.faults);
    }

    /// The place of the stars that the telescope shows. A mount that is perfectly aligned makes up for
    /// refraction too, so only one with a polar error sees the stars lifted.
    pub fn place_in_view(&self, moment: Duration) -> Local {
        let place = self.mount.true_axes(moment).place(self.site.latitude());
        let Some(error) = self.mount.polar_error else { return place };
        let seen = error.on_the_sky(place, self.site).horizontal(self.site);
        // Bennett's formula, thinned for the site's height.
        let altitude = seen.altitude_degrees.max(0.0);
        let arcminutes = 1.0 / (altitude + 7.31 / (altitude + 4.4)).to_radians().tan();
        let lift_degrees = arcminutes / 60.0 * (-self.site.elevation_m() / 8400.0).exp();
        Horizontal { altitude_degrees: seen.altitude_degrees - lift_degrees, ..seen }.local(self.site)
    }

    pub fn truth(&self) -> Truth {
        let now = self.now.elapsed;
        let axes = self.mount.true_axes(now);
        let place = self.place_in_view(now);
        let sky = Sky::at(self.site, self.true_utc());
        let position = sky.j2000(sky.equatorial(place));
        Truth {
            ra_hours: position.ra_hours(),
            dec_degrees: position.dec_degrees(),
            altitude_degrees: place.horizontal(self.site).altitude_degrees,
            hour_angle_hours: place.hour_angle_hours(),
            dec_of_date_degrees: place.dec_degrees(),
            pointing_error_degrees: axes.travel_degrees(self.mount.believed_axes(now)),
            pier_side: axes.pier_side().name(),
            parked: self.mount.is_truly_parked(),
            is_falsely_parked: self.mount.parked && !self.mount.is_truly_parked(),
            tracking: self.mount.is_truly_tracking(),
            slewing: self.mount.is_truly_slewing(),
            slews: self.mount.moves_begun,
            focus_position: self.focuser.drawtube(now),
            best_focus_position: self.best_focus(),
            cover: self.cover.state(now).name(),
            roof: self.roof.state(now).name(),
            sensor_celsius: self.sensor_celsius(),
            cooler_on: self.camera.cooler.set_point.is_some(),
            filter: self.wheel.filter(now),
            polar_error_arcminutes: 60.0
                * self.mount.polar_error.map_or(0.0, |error| error.total_degrees(self.site)),
            panel_percent: self.panel_percent,
            faults: self.faults.iter().copied().collect(),
        }
    }
}
