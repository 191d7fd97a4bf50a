//! Whether a time zone suits a site.

use devices::Clock;
use jiff::tz::{Offset, TimeZone};
use sky::Site;

/// From the Sun's time, as in the west of China, or of Spain in summer.
const FURTHEST_HOURS: f64 = 3.2;

/// None if it is UTC, on which many a Pi is left, wherever it stands.
pub fn computers() -> Option<TimeZone> {
    TimeZone::try_system().ok().filter(is_chosen)
}

pub fn is_chosen(zone: &TimeZone) -> bool {
    !zone.iana_name().is_none_or(|name| name.ends_with("UTC"))
}

/// Whether a place at this longitude could lie in the zone.
pub fn fits(zone: &TimeZone, longitude: f64) -> bool {
    let hours = f64::from(zone.to_offset(Clock::system().now().utc).seconds()) / 3600.0;
    sky::wrap_signed(hours - longitude / 15.0, 24.0).abs() <= FURTHEST_HOURS
}

/// The computer's zone, if the site could lie in it.
pub fn of_site(site: Site, is_simulated: bool) -> Option<TimeZone> {
    let by_longitude = Offset::from_hours((site.longitude() / 15.0).round() as i8).ok().map(TimeZone::fixed);
    computers().filter(|zone| fits(zone, site.longitude())).or(by_longitude.filter(|_| is_simulated))
}
