//! Finds out what a server's devices are. It switches their connections on, and writes nothing else.

use std::time::Duration;

use devices::{Clock, Fault};
use sky::Site;

use super::cache::{CONNECTION, Cache, CachedDevice};
use super::hub::Follower;
use super::property::Property;
use super::remote::{Line, Remote};
use super::shutter::Kind;
use super::wire::State;
use super::{Client, camera, focuser, mount, panel, switch, weather, wheel};
use crate::survey::{Found, Handle, Hints, Role};

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// Definitions have no end marker, so a list that has not grown for this long is taken as whole.
const QUIET: Duration = Duration::from_millis(750);
const LISTING_LIMIT: Duration = Duration::from_secs(3);
const CONNECTING_LIMIT: Duration = Duration::from_secs(6);

const GPS: u32 = 1 << 6;
/// Power boxes and safety monitors claim only this, if they are older than their own interfaces.
const AUXILIARY: u32 = 1 << 15;
/// The bits of DRIVER_INTERFACE.
const CLAIMS: [(u32, Role); 10] = [
    (1, Role::Mount),
    (1 << 1, Role::Camera),
    (1 << 3, Role::Focuser),
    (1 << 4, Role::FilterWheel),
    (1 << 5, Role::Roof),
    (1 << 7, Role::Weather),
    (1 << 9, Role::Cover),
    (1 << 10, Role::FlatPanel),
    (1 << 16, Role::Switch),
    (1 << 18, Role::Switch),
];

/// What the server at `host:port` has, by role. Within a role, devices with fewer other roles come first.
pub async fn survey(address: String, clock: Clock) -> Result<Vec<Found>, Fault> {
    Client::connect(address, clock).survey().await
}

/// Following a device is what connects it.
struct Visitor(Remote);

impl Follower for Visitor {
    fn remote(&self) -> &Remote {
        &self.0
    }

    fn tend(&self, _line: &mut Line) {}
}

impl Client {
    /// As [`survey`], on this connection.
    pub async fn survey(&self) -> Result<Vec<Found>, Fault> {
        self.hub.dialled().await;
        self.until_quiet(LISTING_LIMIT, |cache| !cache.devices.is_empty()).await?;
        let names: Vec<String> = self
            .hub
            .look(|cache| {
                let useful = cache.devices.iter().filter(|(_, device)| may_be_of_use(device));
                (!cache.devices.is_empty()).then(|| useful.map(|(name, _)| name.clone()).collect())
            })?
            .ok_or_else(|| self.hub.silent())?;
        let _visitors: Vec<_> = names.iter().map(|name| self.follow(name, Visitor)).collect();
        let have_answered =
            |cache: &Cache| names.iter().filter_map(|name| cache.devices.get(name)).all(has_answered);
        self.until_quiet(CONNECTING_LIMIT, have_answered).await?;
        self.hub.look(|cache| findings(cache, self.hub.address()))
    }

    async fn until_quiet(&self, limit: Duration, is_ready: impl Fn(&Cache) -> bool) -> Result<(), Fault> {
        let clock = &self.hub.clock;
        let wait = async {
            let (mut last, mut quiet) = (None, Duration::ZERO);
            while quiet < QUIET {
                let count =
                    |cache: &Cache| cache.devices.values().map(|it| it.properties.len()).sum::<usize>();
                let now = self.hub.look(|cache| is_ready(cache).then(|| count(cache)))?;
                quiet = if now.is_some() && now == last { quiet + LOOK_EVERY } else { Duration::ZERO };
                last = now;
                clock.sleep(LOOK_EVERY).await;
            }
            Ok(())
        };
        clock.within(limit, wait).await.unwrap_or(Ok(()))
    }
}

fn claims(device: &CachedDevice, bits: u32) -> bool {
    let interface = device.get("DRIVER_INFO").and_then(|info| info.text("DRIVER_INTERFACE")?.parse().ok());
    interface.is_some_and(|interface: u32| interface & bits != 0)
}

/// Only a driver that claims to be something else, such as a rotator, is left disconnected.
fn may_be_of_use(device: &CachedDevice) -> bool {
    let wanted = CLAIMS.iter().fold(GPS | AUXILIARY, |all, (bit, _)| all | bit);
    claims(device, wanted) || !claims(device, u32::MAX)
}

fn has_answered(device: &CachedDevice) -> bool {
    let has_failed = |it: &Property| it.state == State::Alert && !it.is_unanswered();
    device.connected() != Some(false)
        || (device.connect_sent_at.is_some() && device.get(CONNECTION).is_some_and(has_failed))
}

/// A driver claims all that any of its models can do, so once it is connected its properties decide.
fn roles(device: &CachedDevice) -> Vec<Role> {
    let has = |property| device.get(property).is_some();
    let mut roles: Vec<Role> = if device.check().is_ok() {
        let shown = [
            // Cameras and domes repeat the coordinates of the mount that they follow.
            (Role::Mount, has(mount::GOTO_MODE)),
            (Role::Camera, has(camera::EXPOSURE)),
            (Role::Focuser, has(focuser::POSITION)),
            (Role::FilterWheel, has(wheel::SLOT)),
            (Role::Cover, Kind::Cap.find(device).is_ok()),
            (Role::FlatPanel, has(panel::LIGHT)),
            (Role::Roof, Kind::Roof.find(device).is_ok()),
            (Role::Weather, has(weather::PARAMETERS)),
            (Role::SafetyMonitor, has(weather::SAFETY_STATUS) && !has(weather::PARAMETERS)),
            (Role::Switch, switch::has_outlets(device)),
        ];
        shown.into_iter().filter(|(_, is_shown)| *is_shown).map(|(role, _)| role).collect()
    } else {
        let claimed = CLAIMS.into_iter().filter(|(bit, _)| claims(device, *bit)).map(|(_, role)| role);
        // A mount or a camera that has not been reached cannot know what is plugged into it.
        let most = if claims(device, 1 | 1 << 1) { 1 } else { CLAIMS.len() };
        claimed.take(most).collect()
    };
    roles.dedup();
    roles
}

fn findings(cache: &Cache, address: &str) -> Vec<Found> {
    let devices: Vec<_> = cache.devices.iter().map(|(name, device)| (name, device, roles(device))).collect();
    let has_own_wheel = devices
        .iter()
        .any(|(_, _, roles)| roles.contains(&Role::FilterWheel) && !roles.contains(&Role::Camera));
    let gps_site = cache.devices.values().find_map(|device| {
        let has_fix = claims(device, GPS) && device.get(mount::SITE)?.state == State::Ok;
        site(device).filter(|_| has_fix)
    });
    let mut found = Vec::new();
    for (name, device, roles) in &devices {
        let is_mount = roles.contains(&Role::Mount);
        let hints = Hints {
            site: gps_site.or_else(|| site(device).filter(|_| is_mount)),
            focal_length_mm: focal_length_mm(device),
            mount_kind: mount::kind(device).filter(|_| is_mount),
            // The name of the coordinates' property says which they are.
            needs_epoch: false,
            has_no_opinion: roles.contains(&Role::Weather)
                && device.check().is_ok()
                && super::weather::verdict(device) == devices::Safety::NoOpinion,
        };
        // Camera drivers offer a wheel's controls whether or not one is attached.
        let is_spare = |role| role == Role::FilterWheel && roles.contains(&Role::Camera) && has_own_wheel;
        for &role in roles.iter().filter(|role| !is_spare(**role)) {
            let (name, address, hints) = (name.to_string(), address.to_owned(), hints.clone());
            let fault = device.check().err();
            found.push((roles.len(), Found { role, name, address, handle: Handle::Indi, hints, fault }));
        }
    }
    found.sort_by_key(|(roles, found)| (found.role, *roles));
    found.into_iter().map(|(_, found)| found).collect()
}

fn site(device: &CachedDevice) -> Option<Site> {
    mount::shown_site(device.get(mount::SITE)?)
        .filter(|site| site.latitude() != 0.0 || site.longitude() != 0.0)
}

fn focal_length_mm(device: &CachedDevice) -> Option<f64> {
    [("SCOPE_INFO", "FOCAL_LENGTH"), ("TELESCOPE_INFO", "TELESCOPE_FOCAL_LENGTH")]
        .into_iter()
        .find_map(|(property, member)| device.get(property)?.number(member).filter(|length| *length > 0.0))
}
