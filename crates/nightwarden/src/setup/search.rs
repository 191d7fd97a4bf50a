//! Finding the devices. Looking connects them, and moves nothing.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;

use devices::{Clock, Device, Fault};
use drivers::survey::{self, Hints, Role};
use drivers::{alpaca, indi, phd2};
use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use server::setup::Search;
use tokio::net::TcpStream;
use trust::{Equipment, PlainText, capitalized};

use crate::config::{Address, Config, Driver, Handle, Place};

const MOST_ADDRESSES: usize = 32;
const DIAL_LIMIT: Duration = Duration::from_secs(3);
/// PHD2 speaks first, as soon as it is dialled.
const GREETING_LIMIT: Duration = Duration::from_secs(2);
const GREETING_POLL: Duration = Duration::from_millis(20);

const NOTHING_FOUND: [&str; 4] = [
    "No device was found. Switch the gear on, start its drivers, and look again.",
    "For INDI, start a profile in Ekos or the INDI Web Manager, or run indiserver with your drivers, such as: indiserver indi_eqmod_telescope indi_asi_ccd",
    "For ASCOM on Windows, start ASCOM Remote or the device's own Alpaca server, and let it through the firewall.",
    "If the drivers run on another computer, give its address.",
];

#[derive(Clone, Debug)]
pub struct Found {
    pub role: Equipment,
    pub name: String,
    pub place: Place,
    pub hints: Hints,
    pub fault: Option<Fault>,
    /// It is on another computer, which only answered a broadcast, so it may be a neighbour's.
    pub is_overheard: bool,
}

#[derive(Default)]
pub struct Findings {
    pub devices: Vec<Found>,
    pub advice: Vec<String>,
}

/// Somewhere to look, by each protocol that may be spoken there.
struct Lead {
    servers: Vec<(Driver, String)>,
    /// What to call it if nothing is there. None where that is no surprise.
    expected_as: Option<String>,
}

impl Lead {
    fn given(text: &str) -> Result<Self, String> {
        let text = text.trim().trim_end_matches('/');
        let (scheme, rest) = text.split_once("://").map_or((None, text), |(name, rest)| (Some(name), rest));
        let address = Address::try_from(rest.to_owned()).map_err(|hint| capitalized(&format!("{hint}.")))?;
        let with = |holds: &dyn Fn(Driver) -> bool| Driver::ALL.into_iter().find(|&driver| holds(driver));
        let known = match scheme {
            Some("http") => Some(Driver::Alpaca),
            Some(name) => Some(
                with(&|driver| driver.name() == name)
                    .ok_or("An address can begin only with indi://, alpaca:// or phd2://.")?,
            ),
            None => with(&|driver| address.port == Some(driver.usual_port())),
        };
        let drivers = Driver::ALL.into_iter().filter(|&driver| known.is_none_or(|known| known == driver));
        let servers = drivers.map(|driver| (driver, address.of(driver))).collect();
        Ok(Self { servers, expected_as: Some(rest.into()) })
    }

    /// What it has, or else a sentence on why it has nothing.
    async fn follow(&self, clock: &Clock) -> Result<Vec<Found>, Option<String>> {
        let mut looks: FuturesUnordered<_> = (self.servers.iter())
            .map(|(driver, address)| async move { (address, look(*driver, address, clock).await) })
            .collect();
        let is_one_port = self.servers.iter().map(|(_, address)| address).collect::<BTreeSet<_>>().len() == 1;
        let (mut found, mut causes) = (Vec::new(), BTreeSet::new());
        while let Some((address, look)) = looks.next().await {
            match look {
                Some(Ok(devices)) if devices.is_empty() => {
                    causes.insert(format!("the server at {address} has no devices"));
                }
                // It speaks one protocol, so the other looks would only time out.
                Some(Ok(devices)) if is_one_port => return Ok(devices),
                Some(Ok(devices)) => found.extend(devices),
                Some(Err(fault)) => drop(causes.insert(fault.to_string())),
                None => {}
            }
        }
        match Vec::from_iter(causes).join("; ") {
            _ if !found.is_empty() => Ok(found),
            causes if !causes.is_empty() => Err(Some(format!("{}.", capitalized(&causes)))),
            _ => Err(self.expected_as.as_ref().map(|name| format!("Nothing answers at {name}."))),
        }
    }
}

/// An error is a sentence about an address that cannot be read.
pub async fn search(search: &Search, config: &Config, clock: &Clock) -> Result<Findings, String> {
    if search.addresses.len() > MOST_ADDRESSES {
        return Err(format!("Give at most {MOST_ADDRESSES} addresses."));
    }
    if search.only_given && search.addresses.is_empty() {
        return Err("Give an address to look at.".into());
    }
    let mut leads = search.addresses.iter().map(|text| Lead::given(text)).collect::<Result<Vec<_>, _>>()?;
    if !search.only_given {
        let configured = config.devices.values().map(|device| &device.place);
        leads.extend(configured.map(|place| Lead {
            servers: vec![(place.driver(), place.address.clone())],
            expected_as: Some(place.address.clone()),
        }));
        let usual = |driver| vec![(driver, Address::default().of(driver))];
        leads.extend(Driver::ALL.map(|driver| Lead { servers: usual(driver), expected_as: None }));
    }
    let mut seen = BTreeSet::new();
    leads.iter_mut().for_each(|lead| lead.servers.retain(|server| seen.insert(server.clone())));
    leads.retain(|lead| !lead.servers.is_empty());

    let heard = async { if search.only_given { Vec::new() } else { alpaca::discover(clock.clone()).await } };
    let (named, heard) = tokio::join!(join_all(leads.iter().map(|lead| lead.follow(clock))), heard);
    let mut findings = Findings::default();
    named.into_iter().for_each(|outcome| findings.add(outcome));
    let unseen = heard.into_iter().filter(|address| seen.insert((Driver::Alpaca, address.clone())));
    let overhear = async |address: String| {
        if address.parse().is_ok_and(|socket: SocketAddr| socket.ip().is_loopback()) {
            return Lead { servers: vec![(Driver::Alpaca, address)], expected_as: None }.follow(clock).await;
        }
        // Connecting a neighbour's wheel could turn it.
        let glanced = alpaca::glance(address, clock.clone())
            .await
            .map_err(|fault| Some(capitalized(&format!("{fault}."))))?;
        Ok(glanced.into_iter().map(|found| Found { is_overheard: true, ..found.into() }).collect())
    };
    join_all(unseen.map(overhear)).await.into_iter().for_each(|outcome| findings.add(outcome));
    if findings.devices.is_empty() {
        findings.advice.extend(NOTHING_FOUND.map(String::from));
    }
    Ok(findings)
}

impl Findings {
    fn add(&mut self, outcome: Result<Vec<Found>, Option<String>>) {
        match outcome {
            Ok(devices) => self.devices.extend(devices),
            Err(why) => self.advice.extend(why.and_then(|why| Some(PlainText::clean(&why)?.to_string()))),
        }
    }
}

/// Whether anything takes a connection at `host:port`.
pub async fn probe(address: &str, clock: &Clock) -> bool {
    clock.within(DIAL_LIMIT, TcpStream::connect(address)).await.is_some_and(|stream| stream.is_ok())
}

/// None if nothing listens there.
async fn look(driver: Driver, address: &str, clock: &Clock) -> Option<Result<Vec<Found>, Fault>> {
    if !probe(address, clock).await {
        return None;
    }
    let surveyed = match driver {
        Driver::Indi => indi::survey(address.into(), clock.clone()).await,
        Driver::Alpaca => alpaca::survey(address.into(), clock.clone()).await,
        Driver::Phd2 => return Some(greet_phd2(address, clock).await.map(|found| vec![found])),
    };
    Some(surveyed.map(|devices| devices.into_iter().map(Found::from).collect()))
}

async fn greet_phd2(address: &str, clock: &Clock) -> Result<Found, Fault> {
    let client = phd2::Client::connect(address.into(), clock.clone());
    let greeted = async {
        while client.read().is_err() {
            clock.sleep(GREETING_POLL).await;
        }
    };
    let silent = || Fault::new(format!("what listens at {address} does not answer as PHD2"));
    clock.within(GREETING_LIMIT, greeted).await.ok_or_else(silent)?;
    Ok(Found::at(Equipment::Guider, &Place { address: address.into(), handle: Handle::Phd2 }))
}

impl Found {
    /// A device of which nothing is known but how to reach it.
    pub fn at(role: Equipment, place: &Place) -> Self {
        let name = match &place.handle {
            Handle::Indi { name } => name.clone(),
            Handle::Alpaca { number, .. } => format!("{} {number}", capitalized(&role.label())),
            Handle::Phd2 => Driver::Phd2.title().into(),
        };
        Self { role, name, place: place.clone(), hints: Hints::default(), fault: None, is_overheard: false }
    }
}

impl From<survey::Found> for Found {
    fn from(survey::Found { role, name, address, handle, hints, fault }: survey::Found) -> Self {
        let role = match role {
            Role::Mount => Equipment::Mount,
            Role::Camera => Equipment::Camera,
            Role::Focuser => Equipment::Focuser,
            Role::FilterWheel => Equipment::FilterWheel,
            Role::Cover => Equipment::Cover,
            Role::FlatPanel => Equipment::FlatPanel,
            Role::Roof => Equipment::Roof,
            Role::Weather => Equipment::Weather,
            Role::SafetyMonitor => Equipment::SafetyMonitor,
            Role::Switch => Equipment::Switch,
        };
        let handle = match handle {
            survey::Handle::Indi => Handle::Indi { name: name.clone() },
            survey::Handle::Alpaca { number, unique_id } => Handle::Alpaca { number, unique_id },
        };
        Self { role, name, place: Place { address, handle }, hints, fault, is_overheard: false }
    }
}
