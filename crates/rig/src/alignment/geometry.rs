//! From solved frames to the polar error. Pure.

use devices::PolarError;
use jiff::Timestamp;
use sky::{Horizontal, Local, Site, Sky, wrap_signed};
use sofars::astro::refco;
use sofars::vm::{c2s, pmp, pxp, s2c, sxp};

use crate::Solved;

/// Solutions agree on a camera's angle to a fraction of this.
const MOST_FIELD_TURN_DEGREES: f64 = 10.0 / 60.0;
/// Gotos put the points this close to evenly apart, if the mount turns about one axis.
const MOST_UNEVENNESS: f64 = 0.1;
/// Further than any mount's bolts reach.
const LARGEST_ERROR_DEGREES: f64 = 15.0;
const NUDGE_DEGREES: f64 = 0.01;
const NEWTON_STEPS: u32 = 5;

/// A solved frame, taken while the mount tracked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sight {
    pub solved: Solved,
    /// Any moment close to it will do, as a mount that tracks keeps its view.
    pub utc: Timestamp,
}

impl Sight {
    /// Where the tube pointed: at the stars as the air lifts them.
    fn tube(&self, site: Site) -> Local {
        let sky = Sky::at(site, self.utc);
        let stars = sky.horizontal(sky.of_date(self.solved.center));
        let pressure_hpa = 1013.25 * (-site.elevation_m() / 8400.0).exp();
        let (linear, cubic) = refco(pressure_hpa, 10.0, 0.5, 0.55);
        // The series fails near the horizon.
        let slope = (90.0 - stars.altitude_degrees.max(5.0)).to_radians().tan();
        let lift_degrees = (linear * slope + cubic * slope.powi(3)).to_degrees();
        Horizontal { altitude_degrees: stars.altitude_degrees + lift_degrees, ..stars }.local(site)
    }
}

/// The error as it was measured, and how the axes stood then.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measurement {
    pub error: PolarError,
    axes: Local,
    utc: Timestamp,
    site: Site,
}

impl Measurement {
    /// A tube that turns about one axis draws a circle round it. The error is a clause.
    pub fn of(sights: [Sight; 3], site: Site) -> Result<Self, String> {
        let places @ [first, second, third] = sights.map(|sight| sight.tube(site));
        let (one, other) = (first.separation_degrees(second), second.separation_degrees(third));
        if (one - other).abs() >= MOST_UNEVENNESS * one.max(other) {
            return Err(format!(
                "the telescope moved by {one:.1}° and then by {other:.1}°, for two equal turns of the mount"
            ));
        }
        let error = PolarError::of_axis(axis_through(places, site).horizontal(site), site);
        let total = error.total_degrees(site);
        if total > LARGEST_ERROR_DEGREES {
            return Err(format!(
                "the polar axis seems to be {total:.0}° from the pole, so aim it by eye first"
            ));
        }
        // Three points lie on some circle whatever the mount did. The camera's angle shows if it is the right one.
        let angles @ [at_first, ..] = sights.map(|Sight { solved, utc }| {
            solved.rotation_degrees - error.field_turn_degrees(solved.center, &Sky::at(site, utc))
        });
        if angles.iter().any(|angle| wrap_signed(angle - at_first, 360.0).abs() > MOST_FIELD_TURN_DEGREES) {
            return Err("the telescope did not turn about one axis alone; clear the mount's pointing model or sync points, and check that the camera is tight".into());
        }
        let [.., last] = sights;
        Ok(Self { error, axes: error.on_the_mount(third, site), utc: last.utc, site })
    }

    /// The mount has only tracked since, so any other change of view is the bolts' doing.
    pub fn error_at(&self, sight: Sight) -> Option<PolarError> {
        let axes = self.axes.after(sight.utc.duration_since(self.utc).try_into().ok()?);
        let seen = sight.tube(self.site).horizontal(self.site);
        let view = |high_degrees| {
            PolarError { high_degrees, east_degrees: 0.0 }.on_the_sky(axes, self.site).horizontal(self.site)
        };
        // The azimuth bolts leave the tube's altitude alone, so that gives the other bolt.
        let high_degrees = (0..NEWTON_STEPS).fold(self.error.high_degrees, |high, _| {
            let [here, nudged] = [high, high + NUDGE_DEGREES].map(|high| view(high).altitude_degrees);
            high + (seen.altitude_degrees - here) * NUDGE_DEGREES / (nudged - here)
        });
        let turn = wrap_signed(seen.azimuth_degrees - view(high_degrees).azimuth_degrees, 360.0);
        let error = PolarError { high_degrees, east_degrees: turn * self.site.latitude().signum() };
        (high_degrees.abs() <= LARGEST_ERROR_DEGREES).then_some(error)
    }
}

/// The end that is nearer the visible pole.
fn axis_through(places: [Local; 3], site: Site) -> Local {
    let [first, second, third] = places
        .map(|place| s2c((place.hour_angle_hours() * 15.0).to_radians(), place.dec_degrees().to_radians()));
    let normal @ [.., northward] = pxp(&pmp(&second, &first), &pmp(&third, &second));
    let (hour_angle, dec) = c2s(&sxp(northward.signum() * site.latitude().signum(), &normal));
    Local::wrapping(hour_angle.to_degrees() / 15.0, dec.to_degrees())
}
