//! What differs from mount to mount: how it is mounted, homed and set tracking.

use devices::{Homing, MountCommand, PierSide};

use crate::assert_fault;
use crate::mock::{COORDINATES, PARK, Server, pass, state};

#[tokio::test(start_paused = true)]
async fn only_a_german_mount_has_a_pier_side_whatever_its_driver_shows() {
    for (property, members, side) in [
        ("TELESCOPE_MOUNT_TYPE", "ALTAZ=Off,EQ_FORK=Off,EQ_GEM=On", Some(PierSide::East)),
        ("TELESCOPE_MOUNT_TYPE", "ALTAZ=Off,EQ_FORK=On,EQ_GEM=Off", None),
        ("TELESCOPE_MOUNT_TYPE", "ALTAZ=On,EQ_FORK=Off,EQ_GEM=Off", None),
        ("MOUNT_TYPE", "Azimuth=On,Equatorial=Off", None),
    ] {
        let server = Server::tracking();
        server.define("Switch ro", "TELESCOPE_PIER_SIDE", "Ok", "PIER_WEST=Off,PIER_EAST=On");
        server.define("Switch ro", property, "Idle", members);
        assert_eq!(state(&server.mount().await).pier_side, side, "{members}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_driver_that_answers_a_home_as_it_sets_off_is_home_only_once_the_mount_stands_still() {
    for (property, members, sent, answer, homing) in [
        ("TELESCOPE_HOME", "SET=Off,FIND=Off", "FIND", "Ok", Homing::BySensors),
        ("HOME", "FindHome=Off,SetCurrentAsHome=Off,GoToHome=Off", "GoToHome", "Ok", Homing::ByPosition),
        ("HOME", "IEQ_SET_HOME=Off,IEQ_GOTO_HOME=Off", "IEQ_GOTO_HOME", "Ok", Homing::ByPosition),
        ("HOME_INIT", "AT_HOME=Off,RETURN_HOME=Off", "RETURN_HOME", "Idle", Homing::ByPosition),
        ("MOUNT_HOME", "FIND_HOME=Off", "FIND_HOME", "Busy", Homing::ByPosition),
    ] {
        let server = Server::tracking();
        server.define("Switch", property, "Idle", members);
        let mount = server.mount().await;
        mount.send(MountCommand::Home).await.unwrap();
        server.set(property, answer, "").await;
        for dec in [20, 30, 40, 50, 60, 70, 80, 90] {
            server.set(COORDINATES, "Idle", &format!("DEC={dec}")).await;
            pass(1.0).await;
            assert!(state(&mount).slewing && !state(&mount).at_home, "{property} at {dec}");
        }
        pass(4.0).await;
        let mount = state(&mount);
        assert_eq!((mount.at_home, mount.slewing, mount.homing), (true, false, homing), "{property}");
        assert_eq!(server.writes().await, [format!("{property} {sent}=On")]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_home_that_is_refused_or_aborted_never_arrives() {
    for (property, member, answer) in [("MXHD_HOME", "FIND_HOME", "Alert"), ("HOME", "GoToHome", "Ok")] {
        let server = Server::tracking();
        server.define("Switch", property, "Idle", &format!("{member}=Off"));
        let mount = server.mount().await;
        mount.send(MountCommand::Home).await.unwrap();
        server.set(property, answer, "").await;
        server.set("TELESCOPE_ABORT_MOTION", "Ok", "").await;
        pass(10.0).await;
        assert!(!state(&mount).at_home && !state(&mount).slewing, "{property}");
    }
}

#[tokio::test(start_paused = true)]
async fn tracking_starts_at_the_sidereal_rate_and_never_in_a_slew_or_while_parked() {
    let server = Server::tracking();
    server.define("Switch", "TELESCOPE_TRACK_MODE", "Ok", "TRACK_SIDEREAL=Off,TRACK_LUNAR=On");
    let mount = server.mount().await;
    server.set("TELESCOPE_TRACK_STATE", "Idle", "TRACK_ON=Off,TRACK_OFF=On").await;
    server.set(COORDINATES, "Busy", "").await;
    assert_fault(mount.send(MountCommand::StartTracking).await, "still slewing");
    server.set(COORDINATES, "Idle", "").await;
    mount.send(MountCommand::StartTracking).await.unwrap();
    server.set(PARK, "Ok", "PARK=On,UNPARK=Off").await;
    assert_fault(mount.send(MountCommand::StartTracking).await, "is parked");
    let expected = ["TELESCOPE_TRACK_MODE TRACK_SIDEREAL=On", "TELESCOPE_TRACK_STATE TRACK_ON=On"];
    assert_eq!(server.writes().await, expected);
}
