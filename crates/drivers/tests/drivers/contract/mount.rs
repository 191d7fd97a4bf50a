//! The mount.

use devices::{Homing, Mount, MountCommand, MountState};
use sky::{Local, OfDate, Sky};

use super::Subject;
use crate::mock::pass;
use crate::{site, until};

type Tested = Subject<dyn Mount>;

impl Tested {
    fn state(&self) -> MountState {
        self.read().unwrap().value
    }

    fn sky(&self) -> Sky {
        Sky::at(site(), self.clock.now().utc)
    }

    /// East of the pole, where most mounts start, which keeps slews short.
    fn target(&self, dec_degrees: f64) -> OfDate {
        self.sky().equatorial(Local::new(-5.0, dec_degrees).unwrap())
    }

    async fn obey(&self, command: MountCommand, done: impl Fn(&MountState) -> bool) -> MountState {
        self.send(command).await.unwrap();
        until(&**self, done).await
    }

    async fn give_site(&self) -> MountState {
        until(&**self, |_| true).await;
        let is_there = |mount: &MountState| {
            mount.site.is_some_and(|shown| {
                (shown.latitude() - 47.6).abs() < 1e-6 && (shown.longitude() + 122.337).abs() < 1e-6
            })
        };
        self.obey(MountCommand::SetSite(site()), is_there).await
    }

    async fn make_ready(&self) {
        if self.give_site().await.parked {
            self.obey(MountCommand::Unpark, |mount| !mount.parked && !mount.slewing).await;
        }
    }

    async fn go_to(&self, target: OfDate) -> MountState {
        self.send(MountCommand::Goto(target)).await.unwrap();
        assert!(until(&**self, |mount| mount.slewing).await.position.separation_degrees(target) > 1.0);
        until(&**self, |mount| !mount.slewing).await
    }

    /// Goes by the right ascension, which at rest grows by a second every second.
    async fn is_truly_tracking(&self) -> bool {
        pass(1.0).await;
        let before = self.state().position.ra_hours();
        pass(4.0).await;
        (sky::wrap_signed(self.state().position.ra_hours() - before, 24.0) * 3600.0).abs() < 1.5
    }
}

pub async fn connecting_moves_nothing_and_the_site_is_read_back(mount: Tested) {
    let first = until(&*mount, |_| true).await;
    for _ in 0..30 {
        pass(0.1).await;
        let now = mount.state();
        assert!((now.position.dec_degrees() - first.position.dec_degrees()).abs() < 0.01, "{now:?}");
        assert_eq!((now.slewing, now.parked, now.tracking), (false, first.parked, first.tracking));
        assert_eq!(now.link, first.link);
    }
    assert!(mount.read().unwrap().age(mount.clock.now()).as_secs() < 3);
    mount.send(MountCommand::SetClock(mount.clock.now().utc)).await.unwrap();
    assert!(!mount.give_site().await.slewing);
    let is_true = |hours| sky::wrap_signed(hours - mount.sky().sidereal_time_hours(), 24.0).abs() < 0.01;
    until(&*mount, |mount| mount.sidereal_hours.is_none_or(is_true)).await;
}

pub async fn a_goto_ends_tracking_at_its_target_and_tracking_stops_and_starts(mount: Tested) {
    mount.make_ready().await;
    let target = mount.target(70.0);
    let arrived = mount.go_to(target).await;
    assert!(arrived.position.separation_degrees(target) < 0.25, "{arrived:?}");
    until(&*mount, |mount| mount.tracking).await;
    assert!(mount.is_truly_tracking().await);
    for (command, tracking) in [(MountCommand::StopTracking, false), (MountCommand::StartTracking, true)] {
        mount.obey(command, |mount| mount.tracking == tracking).await;
        assert_eq!(mount.is_truly_tracking().await, tracking);
    }
}

pub async fn an_abort_ends_a_slew_short_of_its_target(mount: Tested) {
    mount.make_ready().await;
    let from = mount.state().position.dec_degrees();
    let target = mount.target(if from > 40.0 { 0.0 } else { 85.0 });
    mount.obey(MountCommand::Goto(target), |mount| (mount.position.dec_degrees() - from).abs() > 2.0).await;
    mount.obey(MountCommand::Abort, |mount| !mount.slewing).await;
    pass(1.0).await;
    let stopped = mount.state().position;
    pass(2.0).await;
    let now = mount.state();
    assert!(stopped.separation_degrees(target) > 5.0 && !now.slewing, "{now:?}");
    assert!(now.position.separation_degrees(stopped) < 0.05, "{now:?}");
}

pub async fn a_park_ends_at_rest_and_holds_the_mount_until_it_is_unparked(mount: Tested) {
    mount.make_ready().await;
    assert!(mount.go_to(mount.target(70.0)).await.can_park);
    let parked = mount.obey(MountCommand::Park, |mount| mount.parked && !mount.slewing).await;
    let place = mount.sky().local(parked.position);
    assert!(parked.park_position.is_none_or(|park| park.separation_degrees(place) < 1.0), "{parked:?}");
    for command in [MountCommand::Goto(mount.target(70.0)), MountCommand::StartTracking] {
        assert!(mount.send(command).await.is_err(), "{command:?}");
    }
    assert!(!mount.is_truly_tracking().await && !mount.state().tracking && mount.state().parked);

    mount.obey(MountCommand::Unpark, |mount| !mount.parked && !mount.slewing).await;
    pass(2.0).await;
    assert!(mount.sky().local(mount.state().position).separation_degrees(place) < 0.1);
}

pub async fn a_home_arrives_or_is_refused_as_the_reading_says(mount: Tested) {
    mount.make_ready().await;
    if mount.state().homing == Homing::Unsupported {
        assert!(mount.send(MountCommand::Home).await.is_err());
        return assert!(!mount.state().slewing && !mount.state().at_home);
    }
    let away = mount.go_to(mount.target(70.0)).await;
    assert!(!away.at_home);
    let home = mount.obey(MountCommand::Home, |mount| mount.at_home && !mount.slewing).await;
    assert!(home.position.separation_degrees(away.position) > 1.0 && !home.parked, "{home:?}");
}
