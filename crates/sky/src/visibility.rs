//! How well a target is placed, now and through the night.

use jiff::Timestamp;

use crate::equatorial::{DEGREES_PER_HOUR, J2000};
use crate::local::{Horizontal, Local};
use crate::night::Night;
use crate::site::Site;
use crate::sky::Sky;
use crate::time::{Interval, SIDEREAL_HOUR_SECONDS, timestamp};

const GOOD_ALTITUDE_DEGREES: f64 = 30.0;

/// A target's prospects for the night in progress or, after sunrise, the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Visibility {
    pub now: Horizontal,
    /// The upper transit nearest the night's solar midnight.
    pub transit: Timestamp,
    pub transit_altitude_degrees: f64,
    /// With the Sun under -18°, over the whole night, including any part that has passed.
    pub hours_above_30_in_darkness: f64,
    /// Seen from the site at solar midnight.
    pub moon_distance_degrees: f64,
    /// The lit fraction at solar midnight, from 0 to 1.
    pub moon_illumination: f64,
    pub night: Night,
}

impl Visibility {
    pub fn of(target: J2000, site: Site, utc: Timestamp) -> Self {
        let now = Sky::at(site, utc);
        let night = Night::current_or_next(site, utc);
        let midnight = Sky::at(site, night.midnight);
        let apparent = midnight.of_date(target);

        let hour_angle_at_midnight = midnight.local(apparent).hour_angle_hours();
        let time_at = |hour_angle: f64| {
            let from_midnight = (hour_angle - hour_angle_at_midnight) * SIDEREAL_HOUR_SECONDS;
            night.midnight.as_second() + from_midnight.round() as i64
        };
        // A long night can catch the end of one pass and the start of the next.
        let reach = hour_angle_at_good_altitude(apparent.dec_degrees(), site);
        let hours_by_pass = [-24.0, 0.0, 24.0].map(|transit| {
            night.dark_hours_within(Interval {
                start: time_at(transit - reach),
                end: time_at(transit + reach),
            })
        });

        Self {
            now: now.horizontal(now.of_date(target)),
            transit: timestamp(time_at(0.0)),
            transit_altitude_degrees: Local::wrapping(0.0, apparent.dec_degrees())
                .horizontal(site)
                .altitude_degrees,
            hours_above_30_in_darkness: hours_by_pass.iter().sum(),
            moon_distance_degrees: apparent.separation_degrees(midnight.moon()),
            moon_illumination: midnight.moon_illumination(),
            night,
        }
    }
}

/// 0 for a target that never gets that high, and 12 for one that never sinks that low.
fn hour_angle_at_good_altitude(dec_degrees: f64, site: Site) -> f64 {
    let (sin_dec, cos_dec) = dec_degrees.to_radians().sin_cos();
    let (sin_latitude, cos_latitude) = site.latitude().to_radians().sin_cos();
    // The cosine of 90° is tiny but not zero in floating point, so this is finite at the poles too.
    let cosine =
        (GOOD_ALTITUDE_DEGREES.to_radians().sin() - sin_latitude * sin_dec) / (cos_latitude * cos_dec);
    cosine.clamp(-1.0, 1.0).acos().to_degrees() / DEGREES_PER_HOUR
}
