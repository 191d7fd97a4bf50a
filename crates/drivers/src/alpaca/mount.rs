//! A telescope mount.

use std::time::Duration;

use async_trait::async_trait;
use devices::{Fault, Homing, Mount, MountCommand, MountState, PierSide, Stamped};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp, civil};
use parking_lot::Mutex;
use sky::{Moment, OfDate, Site, Sky};

use super::follower::{Follower, Kind, News};
use super::http::{ANSWER_LIMIT, Call};
use super::management::{DeviceType, TELESCOPE};
use super::orders::Order;
use super::reply::{Failure, PARKED};
use super::session::Session;
use super::travel::Travel;
use crate::Epoch;

const SIDEREAL_HOURS_PER_SECOND: f64 = 1.002_737_909 / 3600.0;
/// A clock that shows the same time for this long does not tick.
const TICK_LIMIT: Duration = Duration::from_secs(3);
/// Some mounts drop their alignment whenever the site is written, and many keep only whole arcseconds.
const SAME_DEGREES: f64 = 1.0 / 3600.0;

pub struct Telescope {
    site: Site,
    epoch: Option<Epoch>,
    travel: Mutex<Travel>,
}

impl Telescope {
    pub fn new(site: Site, epoch: Option<Epoch>) -> Self {
        Self { site, epoch, travel: Mutex::default() }
    }
}

#[derive(Clone)]
pub struct Facts {
    epoch: Epoch,
    can_slew: bool,
    can_park: bool,
    can_home: bool,
    can_set_tracking: bool,
    /// The time that the mount shows, and since when.
    shown: Option<(Timestamp, Duration)>,
}

#[async_trait]
impl Kind for Telescope {
    type State = MountState;
    type Facts = Facts;
    const PERIOD: Duration = Duration::from_millis(750);

    fn device_type(&self) -> DeviceType {
        TELESCOPE
    }

    async fn learn(&self, session: &mut Session) -> Result<Facts, Failure> {
        *self.travel.lock() = Travel::default();
        let unstated =
            "the mount does not say which coordinates it uses, so set its epoch to j2000 or of-date";
        Ok(Facts {
            epoch: self.epoch.or(stated_epoch(session).await?).ok_or_else(|| Failure::unfit(unstated))?,
            can_slew: session.can("CanSlewAsync").await?,
            can_park: session.can("CanPark").await?,
            can_home: session.can("CanFindHome").await?,
            can_set_tracking: session.can("CanSetTracking").await?,
            shown: None,
        })
    }

    async fn poll(&self, session: &mut Session, facts: &mut Facts) -> Result<MountState, Failure> {
        // First, or a position from the end of a slew could pass for one at rest.
        let slewing = session.get("Slewing").await?;
        let parked = session.can("AtPark").await?;
        let at_home = facts.can_home && session.can("AtHome").await?;
        let tracking = session.get("Tracking").await?;
        let (ra, dec): (f64, f64) = (session.get("RightAscension").await?, session.get("Declination").await?);
        // Drivers stray a little outside 0 to 24 hours. Far outside, the number is not in hours at all.
        let ra = if (-1.0..25.0).contains(&ra) { ra.rem_euclid(24.0) % 24.0 } else { ra };
        let sky = Sky::at(self.site, session.at.utc);
        let position = facts.epoch.decode(ra, dec, &sky);
        let position =
            position.map_err(|cause| Failure::unfit(format!("the mount's position is wrong: {cause}")))?;
        let is_travelling = self.travel.lock().observe(sky.local(position), slewing, session.at.elapsed);
        let pier_side = match session.lenient("SideOfPier").await? {
            Some(0) => Some(PierSide::East),
            Some(1) => Some(PierSide::West),
            _ => None,
        };
        let sidereal = session.seldom::<f64>("SiderealTime").await?;
        let sidereal_hours = sidereal.map(|(hours, read_at)| {
            (hours + since(session, read_at).as_secs_f64() * SIDEREAL_HOURS_PER_SECOND).rem_euclid(24.0)
        });
        Ok(MountState {
            link: 0,
            position,
            pier_side,
            slewing: slewing || is_travelling,
            tracking,
            parked,
            can_park: facts.can_park,
            park_position: None,
            // The standard promises a mount at its home position, and says nothing of how it knows.
            homing: if facts.can_home { Homing::ByPosition } else { Homing::Unsupported },
            at_home,
            site: site(session).await?,
            clock: clock(session, facts).await?,
            sidereal_hours,
        })
    }

    fn is_moving(mount: &MountState) -> bool {
        mount.slewing
    }

    /// The open request shows that the mount is there and on its way. Taken for silent, it would have its
    /// park aborted and its position doubted, and the roof would stay open. The tube stays where it was seen.
    fn carry_on(&self, Stamped { value: mount, at }: &mut Stamped<MountState>, now: Moment) {
        let gap = now.elapsed.saturating_sub(at.elapsed);
        let place = Sky::at(self.site, at.utc).local(mount.position);
        mount.position = Sky::at(self.site, now.utc).equatorial(place);
        mount.clock = mount.clock.and_then(|clock| clock.checked_add(gap).ok());
        mount.sidereal_hours =
            mount.sidereal_hours.map(|hours| (hours + gap.as_secs_f64() * SIDEREAL_HOURS_PER_SECOND) % 24.0);
        (mount.slewing, *at) = (true, now);
    }

    fn amend(mount: &mut MountState, news: News) {
        mount.link = news.link;
        mount.slewing |= news.is_moving;
        mount.at_home &= !mount.slewing;
    }
}

/// None if the mount does not say.
pub async fn stated_epoch(session: &mut Session) -> Result<Option<Epoch>, Failure> {
    let unknown =
        |name| Err(Failure::unfit(format!("the mount uses {name} coordinates, which are not supported")));
    match session.optional("EquatorialSystem").await? {
        Some(1) => Ok(Some(Epoch::OfDate)),
        Some(2) => Ok(Some(Epoch::J2000)),
        Some(3) => unknown("J2050"),
        Some(4) => unknown("B1950"),
        _ => Ok(None),
    }
}

/// A site that is unset or nonsense reads as 0, 0, so that it gets corrected instead of going unchecked.
pub async fn site(session: &mut Session) -> Result<Option<Site>, Failure> {
    let latitude = session.seldom::<f64>("SiteLatitude").await?;
    let longitude = session.seldom::<f64>("SiteLongitude").await?;
    let elevation = session.seldom("SiteElevation").await?.map_or(0.0, |(metres, _)| metres);
    if session.lacks("SiteLatitude") || session.lacks("SiteLongitude") {
        return Ok(None);
    }
    let shown = |elevation| Site::new(latitude?.0, longitude?.0, elevation).ok();
    Ok(shown(elevation).or_else(|| shown(0.0)).or_else(|| Site::new(0.0, 0.0, 0.0).ok()))
}

async fn clock(session: &mut Session, facts: &mut Facts) -> Result<Option<Timestamp>, Failure> {
    let Some((text, read_at)) = session.seldom::<String>("UTCDate").await? else { return Ok(None) };
    let without_zone = || Offset::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    let Some(utc) = text.parse().ok().or_else(without_zone) else { return Ok(None) };
    let shown_since = facts.shown.filter(|(before, _)| *before == utc).map_or(read_at, |(_, at)| at);
    facts.shown = Some((utc, shown_since));
    Ok(utc.checked_add(since(session, read_at)).ok().filter(|_| read_at < shown_since + TICK_LIMIT))
}

/// From the read of one property to the reading's stamp, which may be the earlier.
fn since(session: &Session, read_at: Duration) -> SignedDuration {
    SignedDuration::from_secs_f64(session.at.elapsed.as_secs_f64() - read_at.as_secs_f64())
}

#[async_trait]
impl Mount for Follower<Telescope> {
    async fn send(&self, command: MountCommand) -> Result<(), Fault> {
        let halt = match command {
            MountCommand::Abort => self.remote().halt(Call::put("AbortSlew"), true).await,
            MountCommand::StopTracking => self.remote().halt(Call::set("Tracking", false), false).await,
            _ => return self.carry_out(command).await,
        };
        match halt {
            Err(Failure::Refused(Some(PARKED), _)) => Ok(()),
            answer => Ok(answer?),
        }
    }
}

impl Follower<Telescope> {
    async fn carry_out(&self, command: MountCommand) -> Result<(), Fault> {
        let (mut order, facts) = self.order().await?;
        let unable = |what: &str| Err(Fault::new(format!("the driver cannot {what}")));
        let needs_freedom =
            matches!(command, MountCommand::Goto(_) | MountCommand::Home | MountCommand::StartTracking);
        if needs_freedom && order.session.can("AtPark").await? {
            return Err(Fault::new("the mount is parked"));
        }
        match command {
            MountCommand::Goto(_) if !facts.can_slew => unable("slew the mount while it is being watched"),
            MountCommand::Goto(target) => self.goto(&mut order, &facts, target).await,
            MountCommand::Park if !facts.can_park => unable("park the mount"),
            MountCommand::Park => self.set_off(&mut order, "Park").await,
            MountCommand::Unpark => order.start_move(Call::put("Unpark")).await,
            MountCommand::Home if !facts.can_home => unable("home the mount"),
            MountCommand::Home => self.set_off(&mut order, "FindHome").await,
            MountCommand::StartTracking => track(&mut order).await,
            MountCommand::SetSite(site) => set_site(&mut order, site).await,
            MountCommand::SetClock(utc) => match order.set(Call::set("UTCDate", format!("{utc:.3}"))).await {
                // Such a driver runs on its computer's clock, which leaves nothing to set.
                Err(Failure::Lacking(_)) => Ok(()),
                answer => Ok(answer?),
            },
            MountCommand::Abort | MountCommand::StopTracking => Ok(()),
        }
    }

    async fn set_off(&self, order: &mut Order, member: &'static str) -> Result<(), Fault> {
        self.kind().travel.lock().begin(self.remote().server.clock.now().elapsed);
        order.start_move(Call::put(member)).await
    }

    /// The standard has a mount refuse a goto while it is not tracking.
    async fn goto(&self, order: &mut Order, facts: &Facts, target: OfDate) -> Result<(), Fault> {
        if facts.can_set_tracking {
            track(order).await?;
        }
        let sky = Sky::at(self.kind().site, self.remote().server.clock.now().utc);
        let (ra, dec) = facts.epoch.encode(target, &sky);
        order
            .start_move(
                Call::put("SlewToCoordinatesAsync").with("RightAscension", ra).with("Declination", dec),
            )
            .await
    }
}

async fn track(order: &mut Order) -> Result<(), Fault> {
    const SIDEREAL: i64 = 0;
    if order.session.lenient::<i64>("TrackingRate").await?.is_some_and(|rate| rate != SIDEREAL) {
        order.start(Call::set("TrackingRate", SIDEREAL), ANSWER_LIMIT).await?;
    }
    match order.session.get("Tracking").await? {
        true => Ok(()),
        false => order.start(Call::set("Tracking", true), ANSWER_LIMIT).await,
    }
}

async fn set_site(order: &mut Order, site: Site) -> Result<(), Fault> {
    let parts = [
        ("SiteLatitude", site.latitude(), SAME_DEGREES),
        ("SiteLongitude", site.longitude(), SAME_DEGREES),
        ("SiteElevation", site.elevation_m(), 1.0),
    ];
    for (property, value, slack) in parts {
        if order.session.lenient::<f64>(property).await?.is_none_or(|held| (held - value).abs() > slack) {
            match order.set(Call::set(property, value)).await {
                Err(Failure::Lacking(_)) if property == "SiteElevation" => {}
                answer => answer?,
            }
        }
    }
    Ok(())
}
