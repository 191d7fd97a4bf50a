//! Builds a mount's reading from its cached properties.

use std::time::Duration;

use devices::{Fault, Homing, MountKind, MountState, PierSide, Reading, Stamped};
use sky::{Horizontal, Local, Site};

use super::history::History;
use super::home::{Home, home_switch};
use super::position::Fix;
use super::{Frame, PARK, SITE, TRACK_STATE};
use crate::indi::cache::{CachedDevice, FEW_POLLS};
use crate::indi::property::Property;
use crate::indi::remote::Line;
use crate::indi::wire::State;

const PIER_SIDE: &str = "TELESCOPE_PIER_SIDE";
const SIDEREAL_HOURS_PER_SECOND: f64 = 1.002_737_909 / 3600.0;
/// A sidereal time that has not been updated for this long is not ticking.
const SIDEREAL_LIFE: Duration = Duration::from_secs(10);

pub fn read(line: &Line, frame: Frame, history: &History) -> Reading<MountState> {
    let coordinates = frame.coordinates(line).ok_or_else(no_coordinates)?;
    let fix = history.position.fix(line)?;
    let park = line.get(PARK);
    // Some drivers never fill the switches in before their first park, so this cannot wait for ever.
    if park.is_some_and(is_blank) && line.since(history.began) < FEW_POLLS {
        return Err(Fault::new("the driver has not said yet whether the mount is parked"));
    }
    let slewing = fix.state == State::Busy
        || coordinates.property.is_unanswered()
        || (park.is_some_and(Property::is_busy) && !history.parked)
        || history.home.is_under_way(line)
        || ["TELESCOPE_MOTION_NS", "TELESCOPE_MOTION_WE"]
            .iter()
            .any(|motion| line.get(motion).is_some_and(|motion| motion.state == State::Busy));

    let value = MountState {
        link: fix.link,
        position: fix.position,
        pier_side: pier_side(line),
        slewing,
        tracking: is_tracking(line, fix),
        parked: history.parked,
        can_park: park.is_some_and(|switch| switch.writable && switch.member("PARK").is_some()),
        park_position: park_position(line, frame.site),
        homing: home_switch(line).map_or(Homing::Unsupported, |switch| switch.homing),
        at_home: matches!(history.home, Home::At(_)) && !slewing,
        site: site(line),
        // TIME_UTC holds the time at which it was last set.
        clock: None,
        sidereal_hours: sidereal_hours(line, fix),
    };
    Ok(Stamped { value, at: fix.at })
}

pub fn no_coordinates() -> Fault {
    Fault::new("the driver shows no equatorial coordinates")
}

fn is_blank(park: &Property) -> bool {
    park.state == State::Idle && !park.is_on("PARK") && !park.is_on("UNPARK")
}

/// The switch's state is no use: it stays Busy for as long as the mount tracks.
fn is_tracking(device: &CachedDevice, fix: Fix) -> bool {
    match device.get(TRACK_STATE) {
        Some(switch) if switch.is_on("TRACK_ON") => true,
        Some(switch) if switch.is_on("TRACK_OFF") => false,
        _ => fix.state == State::Ok,
    }
}

/// None unless the driver knows. The base class calls every mount German until it is told otherwise.
pub fn kind(device: &CachedDevice) -> Option<MountKind> {
    let says = |members: &[&str]| {
        let says_in = |property| members.iter().any(|member| device.is_on(property, member));
        says_in("TELESCOPE_MOUNT_TYPE") || says_in("MOUNT_TYPE")
    };
    if says(&["ALTAZ", "AltAz", "Azimuth", "MOUNT_TYPE_ALTAZ"]) {
        Some(MountKind::AltAz)
    } else if says(&["EQ_FORK", "MOUNT_TYPE_FORK", "MOUNT_SINGLE_ARM"]) {
        Some(MountKind::Fork)
    } else {
        // A side worked out from the hour angle would prove a flip that never happened.
        let has_sides =
            device.get(PIER_SIDE).is_some() && !device.is_on("SIMULATE_PIER_SIDE", "SIMULATE_YES");
        has_sides.then_some(MountKind::German)
    }
}

fn pier_side(device: &CachedDevice) -> Option<PierSide> {
    let switch = device.get(PIER_SIDE).filter(|_| kind(device) == Some(MountKind::German))?;
    match (switch.is_on("PIER_EAST"), switch.is_on("PIER_WEST")) {
        (true, false) => Some(PierSide::East),
        (false, true) => Some(PierSide::West),
        _ => None,
    }
}

fn park_position(device: &CachedDevice, site: Site) -> Option<Local> {
    let property = device.get("TELESCOPE_PARK_POSITION")?;
    // Encoder counts go by the same member names as angles, and only their labels differ.
    if property.members.iter().any(|member| member.label.contains("Encoder")) {
        return None;
    }
    // Two zeros are what a driver shows when it has no park position.
    let pair =
        |first, second| property.number(first).zip(property.number(second)).filter(|it| *it != (0.0, 0.0));
    if let Some((hour_angle, dec)) = pair("PARK_HA", "PARK_DEC") {
        return (hour_angle.abs() <= 24.0 && dec.abs() <= 90.0).then(|| Local::wrapping(hour_angle, dec));
    }
    let (azimuth_degrees, altitude_degrees) = pair("PARK_AZ", "PARK_ALT")?;
    ((0.0..=360.0).contains(&azimuth_degrees) && altitude_degrees.abs() <= 90.0)
        .then(|| Horizontal { altitude_degrees, azimuth_degrees }.local(site))
}

fn site(device: &CachedDevice) -> Option<Site> {
    let property = device.get(SITE).filter(|property| property.writable)?;
    // Nonsense reads as INDI's unset site, so that it gets corrected instead of going unchecked.
    shown_site(property).or_else(|| Site::new(0.0, 0.0, 0.0).ok())
}

pub fn shown_site(property: &Property) -> Option<Site> {
    let longitude = property.number("LONG")?;
    let longitude = if longitude > 180.0 { longitude - 360.0 } else { longitude };
    Site::new(property.number("LAT")?, longitude, property.number("ELEV").unwrap_or(0.0)).ok()
}

/// The driver's sidereal time at the moment of the fix.
fn sidereal_hours(line: &Line, fix: Fix) -> Option<f64> {
    let property = line.get("TIME_LST").filter(|property| property.state != State::Alert)?;
    let updated_at = property.updated_at.filter(|at| line.since(*at) < SIDEREAL_LIFE)?;
    let seconds = fix.at.elapsed.as_secs_f64() - updated_at.as_secs_f64();
    Some((property.number("LST")? + seconds * SIDEREAL_HOURS_PER_SECOND).rem_euclid(24.0))
}
