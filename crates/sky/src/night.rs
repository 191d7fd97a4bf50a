//! Nights, which run from one solar noon at the site to the next. No time zone comes into it.

use jiff::civil::{Date, date};
use jiff::{SignedDuration, Timestamp};

use crate::equatorial::{DEGREES_PER_HOUR, wrap_signed};
use crate::site::Site;
use crate::sky::{DARKNESS_ALTITUDE, SUNSET_ALTITUDE, Sky};
use crate::time::{DAY_SECONDS, HOUR_SECONDS, Interval, timestamp};

/// An even number, so that midnight is sampled and the briefest night is not stepped over.
const SAMPLES_PER_NIGHT: i64 = 48;

/// The date on which the night began, so that an evening and the morning after it share a name.
pub fn night_of(site: Site, utc: Timestamp) -> Date {
    date_of(solar_seconds(site, utc.as_second()).div_euclid(DAY_SECONDS))
}

/// The Sun's timetable for one night. An event that does not happen between its two noons is `None`.
#[derive(Clone, Debug, PartialEq)]
pub struct Night {
    /// The date on which it begins.
    pub date: Date,
    /// Solar midnight: the Sun's lower transit.
    pub midnight: Timestamp,
    pub sunset: Option<Timestamp>,
    pub sunrise: Option<Timestamp>,
    /// When the Sun sinks below -18°.
    pub dusk: Option<Timestamp>,
    /// When the Sun climbs above -18°.
    pub dawn: Option<Timestamp>,
    darkness: Vec<Interval>,
}

impl Night {
    /// The night in progress or, after sunrise, the next. Where the Sun does not set the change comes at
    /// solar midnight, and where it does not rise, at solar noon.
    pub fn current_or_next(site: Site, utc: Timestamp) -> Self {
        let since_epoch = solar_seconds(site, utc.as_second());
        let past_midnight = since_epoch.rem_euclid(DAY_SECONDS) >= DAY_SECONDS / 2;
        let is_over = past_midnight && Sky::at(site, utc).sun_is_up();
        Self::numbered(site, since_epoch.div_euclid(DAY_SECONDS) + i64::from(is_over))
    }

    pub fn beginning_on(site: Site, evening: Date) -> Self {
        Self::numbered(site, evening.duration_since(date_of(0)).as_secs() / DAY_SECONDS)
    }

    /// How long the Sun is below -18°: 0 in a northern summer, and 24 in winter near a pole.
    pub fn dark_hours(&self) -> f64 {
        self.darkness.iter().fold(0.0, |sum, dark| sum + dark.hours())
    }

    /// The stretch about midnight in which the Sun is under this altitude, if it gets that low.
    pub fn sun_below(&self, site: Site, altitude_degrees: f64) -> Option<(Timestamp, Timestamp)> {
        let midnight = self.midnight.as_second();
        let is_below = |time| sun_altitude(site, time) < altitude_degrees;
        let [noon_before, noon_after] = [midnight - DAY_SECONDS / 2, midnight + DAY_SECONDS / 2];
        is_below(midnight).then(|| {
            let sinks = first_second(noon_before, midnight, is_below);
            (timestamp(sinks), timestamp(first_second(midnight, noon_after, |time| !is_below(time))))
        })
    }

    pub(crate) fn dark_hours_within(&self, interval: Interval) -> f64 {
        self.darkness.iter().fold(0.0, |sum, dark| sum + dark.overlap(interval).hours())
    }

    fn numbered(site: Site, day: i64) -> Self {
        let [start, midnight, end] = [0, DAY_SECONDS / 2, DAY_SECONDS]
            .map(|since_noon| unix_seconds(site, day * DAY_SECONDS + since_noon));
        let sun = SunTrack::sample(site, Interval { start, end });
        let (sun_down, darkness) = (sun.below(SUNSET_ALTITUDE), sun.below(DARKNESS_ALTITUDE));
        let sinks = |below: &[Interval]| below.iter().map(|i| i.start).find(|&t| t != start).map(timestamp);
        let climbs = |below: &[Interval]| below.iter().map(|i| i.end).rfind(|&t| t != end).map(timestamp);
        Self {
            date: date_of(day),
            midnight: timestamp(midnight),
            sunset: sinks(&sun_down),
            sunrise: climbs(&sun_down),
            dusk: sinks(&darkness),
            dawn: climbs(&darkness),
            darkness,
        }
    }
}

/// What a sundial at the site has counted since its noon on 1970-01-01.
fn solar_seconds(site: Site, unix_seconds: i64) -> i64 {
    let hour = HOUR_SECONDS as f64;
    let mean_hours = unix_seconds as f64 / hour + site.longitude() / DEGREES_PER_HOUR - 12.0;
    let sky = Sky::at_unix_seconds(site, unix_seconds as f64);
    let equation_of_time = wrap_signed(sky.local(sky.sun()).hour_angle_hours() - mean_hours, 24.0);
    ((mean_hours + equation_of_time) * hour).round() as i64
}

/// The inverse of [`solar_seconds`]. The two clocks drift by under 30 s a day, so two steps settle it.
fn unix_seconds(site: Site, solar: i64) -> i64 {
    (0..2).fold(solar, |guess, _| guess + solar - solar_seconds(site, guess))
}

fn date_of(days_since_1970: i64) -> Date {
    date(1970, 1, 1).saturating_add(SignedDuration::from_secs(days_since_1970 * DAY_SECONDS))
}

/// The Sun's altitude through a night. Sampling needs no special case for the poles, where the season
/// moves the Sun more than the time of day does.
struct SunTrack {
    site: Site,
    night: Interval,
    altitudes: Vec<(i64, f64)>,
}

impl SunTrack {
    fn sample(site: Site, night: Interval) -> Self {
        let altitudes = (0..=SAMPLES_PER_NIGHT)
            .map(|sample| night.start + (night.end - night.start) * sample / SAMPLES_PER_NIGHT)
            .map(|time| (time, sun_altitude(site, time)))
            .collect();
        Self { site, night, altitudes }
    }

    fn below(&self, limit: f64) -> Vec<Interval> {
        let mut intervals = Vec::new();
        let mut below_since = self.altitudes.first().filter(|first| first.1 < limit).map(|first| first.0);
        for (&(earlier, _), &(later, altitude)) in self.altitudes.iter().zip(self.altitudes.iter().skip(1)) {
            let is_below = altitude < limit;
            if is_below != below_since.is_some() {
                let crossing =
                    first_second(earlier, later, |t| (sun_altitude(self.site, t) < limit) == is_below);
                intervals.extend(below_since.map(|start| Interval { start, end: crossing }));
                below_since = is_below.then_some(crossing);
            }
        }
        intervals.extend(below_since.map(|start| Interval { start, end: self.night.end }));
        intervals
    }
}

fn sun_altitude(site: Site, unix_seconds: i64) -> f64 {
    Sky::at_unix_seconds(site, unix_seconds as f64).sun_altitude_degrees()
}

/// Bisects for the second at which `has_happened` turns true.
fn first_second(mut before: i64, mut after: i64, has_happened: impl Fn(i64) -> bool) -> i64 {
    while after - before > 1 {
        let middle = before.midpoint(after);
        if has_happened(middle) {
            after = middle;
        } else {
            before = middle;
        }
    }
    after
}
