//! Sends a mount's commands, avoiding the writes that INDI turns into something else.

use std::sync::atomic::Ordering;
use std::time::Duration;

use async_trait::async_trait;
use devices::{Fault, Mount, MountCommand};
use jiff::{Timestamp, Unit};
use sky::{OfDate, Site, Sky, parse_sexagesimal};

use super::home::home_switch;
use super::reading::{self, no_coordinates};
use super::{ABORT, GOTO_MODE, IndiMount, PARK, SITE, TRACK_STATE};
use crate::indi::remote::Line;
use crate::indi::wire::{State, Write};

const TIME: &str = "TIME_UTC";
const CONFIRM_LIMIT: Duration = Duration::from_secs(2);

#[async_trait]
impl Mount for IndiMount {
    async fn send(&self, command: MountCommand) -> Result<(), Fault> {
        match command {
            MountCommand::Goto(target) => self.goto(target).await,
            MountCommand::Park => self.remote.with(park),
            MountCommand::Unpark => self.remote.with(unpark),
            MountCommand::Home => self.remote.with(|line| self.home(line)),
            MountCommand::Abort => self.halt(&Write::switch_on(ABORT, "ABORT")),
            MountCommand::StartTracking => self.remote.with(|line| self.start_tracking(line)),
            MountCommand::StopTracking => self.halt(&tracking_off()),
            MountCommand::SetSite(site) => self.remote.with(|line| set_site(line, site)),
            MountCommand::SetClock(utc) => self.remote.with(|line| set_clock(line, utc)),
        }
    }
}

impl IndiMount {
    /// The mode is shared among clients, and if left on SYNC it turns a goto into a sync.
    async fn goto(&self, target: OfDate) -> Result<(), Fault> {
        let halts = self.halts.load(Ordering::SeqCst);
        let link = self.remote.with(|line| {
            line.target_of(&self.goto_write(line, target)?)?;
            line.write(Write::switch_on(GOTO_MODE, "TRACK"))?;
            Ok(line.link)
        })?;
        let send_once_confirmed = |line: &mut Line| {
            if self.halts.load(Ordering::SeqCst) != halts {
                return Err(Fault::new("the mount was halted before the goto went out"));
            }
            let confirmed = line
                .get(GOTO_MODE)
                .is_some_and(|mode| mode.is_on("TRACK") && !mode.is_busy() && mode.state != State::Alert);
            if confirmed {
                line.write(self.goto_write(line, target)?)?;
            }
            Ok(confirmed)
        };
        match self.remote.wait(link, CONFIRM_LIMIT, send_once_confirmed).await? {
            true => Ok(()),
            false => Err(Fault::new("the driver did not confirm that a goto would slew and not sync")),
        }
    }

    fn goto_write(&self, line: &Line, target: OfDate) -> Result<Write, Fault> {
        self.check_unparked(line)?;
        let coordinates = self.frame.coordinates(line).ok_or_else(no_coordinates)?;
        let (ra, dec) = coordinates.epoch.encode(target, &Sky::at(self.frame.site, line.now.utc));
        Ok(Write::numbers(coordinates.name, [("RA", ra), ("DEC", dec)]))
    }

    fn home(&self, line: &mut Line) -> Result<(), Fault> {
        let switch = home_switch(line).ok_or_else(|| Fault::new("the driver cannot home the mount"))?;
        self.check_unparked(line)?;
        if self.history.lock().home.is_under_way(line) {
            return Err(Fault::new("the mount is already on its way home"));
        }
        line.write(Write::switch_on(switch.property, switch.member))
    }

    fn start_tracking(&self, line: &mut Line) -> Result<(), Fault> {
        self.check_unparked(line)?;
        let mount = reading::read(line, self.frame, &self.history.lock())?.value;
        // The base class would show the slew as over while the mount moved on.
        if mount.slewing {
            return Err(Fault::new("the mount is still slewing"));
        }
        let on = Write::switch_on(TRACK_STATE, "TRACK_ON");
        let can_switch = line.target_of(&on).map(drop);
        if !mount.tracking {
            can_switch.clone()?;
        }
        // Another client may have left it at the Sun's or the Moon's rate.
        let sidereal = Write::switch_on("TELESCOPE_TRACK_MODE", "TRACK_SIDEREAL");
        if line.target_of(&sidereal).is_ok_and(|mode| !mode.is_on("TRACK_SIDEREAL")) {
            line.write(sidereal)?;
        }
        if can_switch.is_ok() { line.write(on) } else { Ok(()) }
    }

    /// A parked driver declines a goto without any sign of failure, and a parking one abandons the park.
    fn check_unparked(&self, line: &Line) -> Result<(), Fault> {
        check_not_parking(line)?;
        if self.history.lock().parked { Err(Fault::new("the mount is parked")) } else { Ok(()) }
    }

    /// Goes out first, whatever is known of the device. Only then is the caller told if it is in vain.
    fn halt(&self, write: &Write) -> Result<(), Fault> {
        self.halts.fetch_add(1, Ordering::SeqCst);
        self.remote.write_regardless(write)?;
        self.remote.with(|line| line.target_of(write).map(drop))
    }
}

/// Any write to the park switch during a park aborts that park, even one that asks for a park.
fn check_not_parking(line: &Line) -> Result<(), Fault> {
    match line.get(PARK).is_some_and(|switch| switch.is_busy()) {
        true => Err(Fault::new("the mount is still parking or unparking")),
        false => Ok(()),
    }
}

fn tracking_off() -> Write {
    Write::switch_on(TRACK_STATE, "TRACK_OFF")
}

fn park(line: &mut Line) -> Result<(), Fault> {
    let write = Write::switch_on(PARK, "PARK");
    line.target_of(&write)?;
    check_not_parking(line)?;
    // The base class shows tracking as off once a park starts, without telling the mount. A driver that
    // relies on it, as INDI's simulator does, then tracks on while parked and ignores requests to stop.
    if line.target_of(&tracking_off()).is_ok_and(|switch| switch.is_on("TRACK_ON")) {
        line.write(tracking_off())?;
    }
    line.write(write)
}

fn unpark(line: &mut Line) -> Result<(), Fault> {
    check_not_parking(line)?;
    line.write(Write::switch_on(PARK, "UNPARK"))
}

fn set_site(line: &mut Line, site: Site) -> Result<(), Fault> {
    if site.latitude() == 0.0 && site.longitude() == 0.0 {
        return Err(Fault::new("INDI drivers ignore a site at latitude 0 and longitude 0"));
    }
    let east = site.longitude().rem_euclid(360.0);
    line.write(Write::numbers(SITE, [("LAT", site.latitude()), ("LONG", east), ("ELEV", site.elevation_m())]))
}

fn set_clock(line: &mut Line, utc: Timestamp) -> Result<(), Fault> {
    // Such a driver runs on its computer's clock, which leaves nothing to set.
    let Some(time) = line.get(TIME).filter(|time| time.writable) else { return Ok(()) };
    // The driver derives the mount's local time from the two, so any real offset gives the right sky.
    let offset =
        time.text("OFFSET").and_then(parse_sexagesimal).filter(|hours| (-12.0..=14.0).contains(hours));
    let utc = utc.round(Unit::Second).unwrap_or(utc).strftime("%Y-%m-%dT%H:%M:%S").to_string();
    line.write(Write::texts(TIME, [("UTC", utc), ("OFFSET", format!("{:.2}", offset.unwrap_or(0.0)))]))
}
