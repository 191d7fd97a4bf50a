//! A look at a server's devices. It connects them, and writes nothing else.

use std::sync::Arc;
use std::time::Duration;

use devices::{Clock, Fault, MountKind};
use futures_util::future::{join_all, try_join_all};

use super::http::Server;
use super::management::{
    CAMERA, CONDITIONS, COVER_CALIBRATOR, DOME, DeviceType, FILTER_WHEEL, FOCUSER, SAFETY_MONITOR, SWITCH,
    TELESCOPE, list,
};
use super::reply::{Failure, NOT_CONNECTED, tidy};
use super::session::Session;
use super::{Client, Which, mount};
use crate::survey::{Found, Handle, Hints, Role};

const TYPES: [(DeviceType, &[Role]); 9] = [
    (TELESCOPE, &[Role::Mount]),
    (CAMERA, &[Role::Camera]),
    (FOCUSER, &[Role::Focuser]),
    (FILTER_WHEEL, &[Role::FilterWheel]),
    (COVER_CALIBRATOR, &[Role::Cover, Role::FlatPanel]),
    (DOME, &[Role::Roof]),
    (CONDITIONS, &[Role::Weather]),
    (SAFETY_MONITOR, &[Role::SafetyMonitor]),
    (SWITCH, &[Role::Switch]),
];
const MAX_OF_A_TYPE: usize = 8;
/// For finding the devices, and again for looking at them.
const STAGE_LIMIT: Duration = Duration::from_secs(6);

/// The devices of the server at `host:port`.
pub async fn survey(address: String, clock: Clock) -> Result<Vec<Found>, Fault> {
    Client::connect(address, clock).survey().await
}

/// As [`survey`], for a server that may be somebody else's. It writes nothing, so a device that is not
/// connected already gives no hints.
pub async fn glance(address: String, clock: Clock) -> Result<Vec<Found>, Fault> {
    Client::connect(address, clock).glance().await
}

impl Client {
    /// As [`survey`].
    pub async fn survey(&self) -> Result<Vec<Found>, Fault> {
        self.look(true).await
    }

    /// As [`glance`].
    pub async fn glance(&self) -> Result<Vec<Found>, Fault> {
        self.look(false).await
    }

    async fn look(&self, may_connect: bool) -> Result<Vec<Found>, Fault> {
        let server = &self.server;
        let silent = || server.peer.silent_for(STAGE_LIMIT);
        let devices = server.clock.within(STAGE_LIMIT, find_devices(server)).await.ok_or_else(silent)??;
        let looks = TYPES.iter().zip(devices).flat_map(|(&(device_type, roles), devices)| {
            devices
                .into_iter()
                .map(move |(which, name)| look_at(server, device_type, roles, which, name, may_connect))
        });
        Ok(join_all(looks).await.concat())
    }
}

/// With their names, for each of the types in turn.
async fn find_devices(server: &Arc<Server>) -> Result<Vec<Vec<(Which, String)>>, Failure> {
    let Some(listed) = list(server, &mut None).await? else {
        return try_join_all(TYPES.iter().map(|(device_type, _)| probe(server, *device_type))).await;
    };
    let of_type = |device_type| {
        let devices = listed.iter().filter(move |it| it.is_a(device_type)).take(MAX_OF_A_TYPE);
        let id = |id: &Option<String>| id.clone().filter(|id| !id.is_empty() && *id == tidy(id));
        devices
            .map(move |it| (Which { number: it.number, unique_id: id(&it.unique_id) }, tidy(&it.name)))
            .collect()
    };
    Ok(TYPES.iter().map(|(device_type, _)| of_type(*device_type)).collect())
}

/// Devices are numbered from zero, with no gaps.
async fn probe(server: &Arc<Server>, device_type: DeviceType) -> Result<Vec<(Which, String)>, Failure> {
    let mut devices = Vec::new();
    for number in 0..MAX_OF_A_TYPE as u32 {
        let name = match Session::new(server.clone(), device_type, number).get::<String>("Name").await {
            Ok(name) => tidy(&name),
            Err(Failure::Refused(Some(NOT_CONNECTED), _)) => String::new(),
            Err(failure) if failure.is_loss() => return Err(failure),
            Err(_) => break,
        };
        devices.push((Which { number, unique_id: None }, name));
    }
    Ok(devices)
}

async fn look_at(
    server: &Arc<Server>,
    device_type: DeviceType,
    roles: &[Role],
    Which { number, unique_id }: Which,
    name: String,
    may_connect: bool,
) -> Vec<Found> {
    let mut session = Session::new(server.clone(), device_type, number);
    let late = || Err(Failure::unfit(format!("it did not connect within {} s", STAGE_LIMIT.as_secs())));
    let (roles, hints, fault) = match server
        .clock
        .within(STAGE_LIMIT, examine(&mut session, roles, may_connect))
        .await
        .unwrap_or_else(late)
    {
        Ok((roles, hints)) => (roles, hints, None),
        Err(failure) => (roles.to_vec(), Hints::default(), Some(failure.into())),
    };
    let found = |role| Found {
        role,
        name: if name.is_empty() { device_type.nameless(number) } else { name.clone() },
        address: server.peer.address.clone(),
        handle: Handle::Alpaca { number, unique_id: unique_id.clone() },
        hints: hints.clone(),
        fault: fault.clone(),
    };
    roles.into_iter().map(found).collect()
}

/// Keeps the roles that the device has the parts for.
async fn examine(
    session: &mut Session,
    roles: &[Role],
    may_connect: bool,
) -> Result<(Vec<Role>, Hints), Failure> {
    const ABSENT: i64 = 0;
    if may_connect {
        session.connect().await?;
    } else if session.lenient("Connected").await? != Some(true) {
        return Ok((roles.to_vec(), Hints::default()));
    }
    let (mut fitting, mut hints) = (Vec::new(), Hints::default());
    for &role in roles {
        let fits = match role {
            Role::Cover => session.optional("CoverState").await?.unwrap_or(ABSENT) != ABSENT,
            Role::FlatPanel => session.optional("CalibratorState").await?.unwrap_or(ABSENT) != ABSENT,
            Role::Roof => session.can("CanSetShutter").await?,
            _ => true,
        };
        fitting.extend(fits.then_some(role));
        match role {
            Role::Mount => hints = mount_hints(session).await?,
            Role::Weather => {
                hints.has_no_opinion = matches!(session.optional::<f64>("RainRate").await, Ok(None))
            }
            _ => {}
        }
    }
    Ok((fitting, hints))
}

async fn mount_hints(session: &mut Session) -> Result<Hints, Failure> {
    let metres = session.lenient::<f64>("FocalLength").await?.filter(|metres| *metres > 0.0);
    Ok(Hints {
        site: mount::site(session).await?.filter(|site| site.latitude() != 0.0 || site.longitude() != 0.0),
        focal_length_mm: metres.map(|metres| (metres * 1e4).round() / 10.0),
        mount_kind: match session.lenient("AlignmentMode").await? {
            Some(0) => Some(MountKind::AltAz),
            Some(2) => Some(MountKind::German),
            // A driver may call any equatorial mount polar, and one taken for a fork has no meridian limit.
            _ => None,
        },
        needs_epoch: mount::stated_epoch(session).await?.is_none(),
        ..Hints::default()
    })
}
