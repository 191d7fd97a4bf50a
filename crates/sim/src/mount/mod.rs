//! The simulated mount as its driver shows it, lies included.

mod model;

use async_trait::async_trait;
use devices::{
    Device, Fault, Homing, Identity, Mount, MountCommand, MountKind, MountState, PierSide, Reading, Stamped,
};
use jiff::Timestamp;
use sky::Sky;

pub(crate) use model::MountModel;
use model::{Goal, PARK};

use crate::world::World;
use crate::{SimFault, Simulator, identity};

pub(crate) struct SimMount(pub Simulator);

impl Device<MountState> for SimMount {
    fn identity(&self) -> Identity {
        identity(match self.0.world.lock().mount.kind {
            MountKind::German => "Simulated German mount",
            MountKind::Fork => "Simulated fork mount",
            MountKind::AltAz => "Simulated alt-az mount",
        })
    }

    fn read(&self) -> Reading<MountState> {
        self.0.with_world(|world| {
            world.reach_mount().map(|()| Stamped { value: world.mount_state(), at: world.now })
        })
    }
}

#[async_trait]
impl Mount for SimMount {
    async fn send(&self, command: MountCommand) -> Result<(), Fault> {
        self.0.with_world(|world| world.reach_mount().and_then(|()| world.command_mount(command)))
    }
}

impl World {
    fn reach_mount(&self) -> Result<(), Fault> {
        let silent = self.has(SimFault::PowerLoss) || self.has(SimFault::LinkLoss);
        if silent { Err(Fault::new("no reply on its serial line")) } else { Ok(()) }
    }

    fn mount_clock(&self) -> Timestamp {
        self.true_utc().checked_add(self.mount.clock_error).unwrap_or(Timestamp::MAX)
    }

    /// The sky as the mount works it out, from its own site and clock.
    fn mount_sky(&self) -> Sky {
        Sky::at(self.mount.site, self.mount_clock())
    }

    fn mount_state(&self) -> MountState {
        let (mount, now, sky) = (&self.mount, self.now.elapsed, self.mount_sky());
        let axes = mount.believed_axes(now);
        let pier_side = match (axes.pier_side(), self.has(SimFault::PierSideBackwards)) {
            (PierSide::East, false) | (PierSide::West, true) => PierSide::East,
            _ => PierSide::West,
        };
        MountState {
            link: mount.link,
            position: sky.equatorial(axes.place(mount.site.latitude())),
            pier_side: (mount.kind == MountKind::German && !self.has(SimFault::PierSideUnknown))
                .then_some(pier_side),
            slewing: mount.shows_slewing(now),
            tracking: (mount.is_truly_tracking() && !mount.hides_tracking)
                || self.has(SimFault::TrackingFlagStuck),
            parked: mount.parked,
            can_park: true,
            park_position: (!self.has(SimFault::ParkPositionUnknown))
                .then(|| PARK.place(mount.site.latitude())),
            homing: Homing::BySensors,
            at_home: mount.at_home,
            site: Some(mount.site),
            clock: Some(self.mount_clock()),
            sidereal_hours: Some(sky.sidereal_time_hours()),
        }
    }

    /// Like many real mounts, it goes wherever it is told: it has no limits of its own.
    fn command_mount(&mut self, command: MountCommand) -> Result<(), Fault> {
        let now = self.now.elapsed;
        let deaf = self.has(SimFault::IgnoresEveryStop);
        if matches!(command, MountCommand::Goto(_) | MountCommand::Home | MountCommand::Park) {
            self.faults.remove(&SimFault::CableSnag);
        }
        match command {
            MountCommand::Goto(_) | MountCommand::Home | MountCommand::StartTracking if self.mount.parked => {
                return Err(Fault::new("it is parked"));
            }
            MountCommand::Goto(target) => {
                let place = self.mount_sky().local(target);
                self.mount.begin(Goal::Track(place), now, &self.faults);
            }
            MountCommand::Home if self.has(SimFault::FalseHome) => self.mount.at_home = true,
            MountCommand::Home => self.mount.begin(Goal::Home, now, &self.faults),
            MountCommand::Park if self.mount.parked => {}
            MountCommand::Park if self.has(SimFault::FalsePark) => {
                self.mount.freeze(now);
                self.mount.parked = true;
            }
            MountCommand::Park => self.mount.begin(Goal::Park, now, &self.faults),
            MountCommand::Unpark => self.mount.parked = false,
            MountCommand::Abort => self.mount.abort(now, deaf),
            MountCommand::StartTracking => self.mount.start_tracking(now),
            MountCommand::StopTracking if !self.mount.is_truly_tracking() => {}
            MountCommand::StopTracking if deaf || self.has(SimFault::IgnoresTrackingOff) => {
                self.mount.hides_tracking = true
            }
            MountCommand::StopTracking => self.mount.freeze(now),
            MountCommand::SetSite(site) => self.mount.site = site,
            MountCommand::SetClock(time) => {
                self.mount.clock_error = time.duration_since(self.true_utc());
                self.faults.remove(&SimFault::MountClock);
            }
        }
        Ok(())
    }
}
