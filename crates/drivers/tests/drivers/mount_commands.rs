//! What a mount's commands put on the wire, and what they keep off it.

use std::sync::Arc;
use std::time::Duration;

use devices::{Fault, Homing, Mount, MountCommand};
use drivers::Epoch;
use sky::Site;
use tokio::task::JoinHandle;

use crate::mock::{COORDINATES, DEVICE, PARK, Server, pass, settle, state};
use crate::{assert_fault, of_date, site};

const MODE: &str = "ON_COORD_SET";
const SET_MODE: &str = "ON_COORD_SET TRACK=On";
const GOTO: &str = "EQUATORIAL_EOD_COORD RA=13.498 DEC=-0.0000001";
const ABORT: &str = "TELESCOPE_ABORT_MOTION ABORT=On";
const STOP: &str = "TELESCOPE_TRACK_STATE TRACK_OFF=On";

async fn begin_goto(mount: &Arc<dyn Mount>) -> JoinHandle<Result<(), Fault>> {
    let mount = mount.clone();
    let goto = tokio::spawn(async move { mount.send(MountCommand::Goto(of_date(13.498, -1e-7))).await });
    settle().await;
    goto
}

async fn confirm_mode(server: &Server) {
    server.set(MODE, "Ok", "TRACK=On,SYNC=Off").await;
}

async fn goto(server: &Server, mount: &Arc<dyn Mount>) {
    let goto = begin_goto(mount).await;
    confirm_mode(server).await;
    goto.await.unwrap().unwrap();
}

#[tokio::test(start_paused = true)]
async fn every_goto_sets_the_mode_first_and_sends_plain_decimals() {
    let server = Server::tracking();
    let mount = server.mount().await;
    goto(&server, &mount).await;
    goto(&server, &mount).await;
    assert_eq!(server.writes().await, [SET_MODE, GOTO, SET_MODE, GOTO]);
}

#[tokio::test(start_paused = true)]
async fn no_goto_goes_out_unless_the_mode_is_confirmed_within_two_seconds() {
    for answer in [None, Some(("Ok", "TRACK=Off,SYNC=On")), Some(("Alert", "")), Some(("Busy", ""))] {
        let server = Server::tracking();
        let mount = server.mount().await;
        let goto = begin_goto(&mount).await;
        if let Some((state, members)) = answer {
            server.set(MODE, state, members).await;
        }
        pass(2.01).await;
        confirm_mode(&server).await;
        assert_fault(goto.await.unwrap(), "did not confirm");
        assert_eq!(server.writes().await, [SET_MODE]);
    }
}

#[tokio::test(start_paused = true)]
async fn another_client_asking_for_sync_voids_the_confirmation() {
    let server = Server::tracking();
    let mount = server.mount().await;
    let goto = begin_goto(&mount).await;
    let sync = "<oneSwitch name='SYNC'>On</oneSwitch>";
    server.send(format!("<newSwitchVector device='{DEVICE}' name='{MODE}'>{sync}</newSwitchVector>")).await;
    confirm_mode(&server).await;
    server.set(MODE, "Ok", "TRACK=Off,SYNC=On").await;
    assert_fault(goto.await.unwrap(), "did not confirm");
    assert_eq!(server.writes().await, [SET_MODE]);
}

#[tokio::test(start_paused = true)]
async fn a_goto_that_is_dropped_or_loses_its_link_never_goes_out() {
    let server = Server::tracking();
    let mount = server.mount().await;
    begin_goto(&mount).await.abort();
    confirm_mode(&server).await;

    let goto = begin_goto(&mount).await;
    server.hang_up().await;
    pass(1.0).await;
    confirm_mode(&server).await;
    assert_fault(goto.await.unwrap(), "closed the connection");
    assert_eq!(server.writes().await, [SET_MODE, SET_MODE]);
}

#[tokio::test(start_paused = true)]
async fn a_halt_overtakes_a_waiting_goto_and_cancels_it() {
    for (halt, write) in [(MountCommand::Abort, ABORT), (MountCommand::StopTracking, STOP)] {
        let server = Server::tracking();
        let mount = server.mount().await;
        let goto = begin_goto(&mount).await;
        let before = server.clock.now();
        mount.send(halt).await.unwrap();
        assert_eq!(server.clock.now(), before);
        confirm_mode(&server).await;
        assert_fault(goto.await.unwrap(), "halted");
        assert_eq!(server.writes().await, [SET_MODE, write]);
    }
}

#[tokio::test(start_paused = true)]
async fn halts_go_out_when_there_is_no_reading_and_even_when_there_is_no_driver() {
    let server = Server::tracking();
    server.define("Number", COORDINATES, "Alert", "RA=0,DEC=0");
    let mount = server.mount().await;
    assert!(mount.read().is_err());
    mount.send(MountCommand::Abort).await.unwrap();
    mount.send(MountCommand::StopTracking).await.unwrap();

    server.kill_driver().await;
    assert_fault(mount.send(MountCommand::Abort).await, "died");
    assert_eq!(server.writes().await, [ABORT, STOP, ABORT]);
}

#[tokio::test(start_paused = true)]
async fn an_older_ok_does_not_answer_a_goto() {
    let server = Server::tracking();
    let mount = server.mount().await;
    goto(&server, &mount).await;
    assert!(state(&mount).slewing);
    server.set(COORDINATES, "Ok", "").await;
    assert!(state(&mount).slewing);
    server.set(COORDINATES, "Busy", "").await;
    server.set(COORDINATES, "Ok", "RA=13.5,DEC=0").await;
    assert!(!state(&mount).slewing);
}

#[tokio::test(start_paused = true)]
async fn a_goto_that_gets_no_answer_stops_counting_as_a_slew_and_is_not_resent() {
    let server = Server::tracking();
    let mount = server.mount().await;
    goto(&server, &mount).await;
    pass(4.5).await;
    assert!(!state(&mount).slewing);
    assert_eq!(server.writes().await, [SET_MODE, GOTO]);
}

#[tokio::test(start_paused = true)]
async fn a_refused_goto_does_not_lock_the_mount_out_even_if_the_alert_stays_up() {
    let server = Server::tracking();
    let mount = server.mount().await;
    let before = state(&mount);
    goto(&server, &mount).await;
    server.set(COORDINATES, "Alert", "").await;
    pass(60.0).await;
    assert_eq!(state(&mount), before);
    assert!(mount.read().unwrap().age(server.clock.now()) < Duration::from_secs(2));

    server.set(COORDINATES, "Alert", "").await;
    pass(11.0).await;
    assert_fault(mount.read(), "cannot read");
}

#[tokio::test(start_paused = true)]
async fn a_j2000_mount_is_sent_j2000() {
    let server = Server::tracking();
    let mount = server.client().mount(DEVICE, site(), Some(Epoch::J2000));
    pass(0.5).await;
    let m31 = MountCommand::Goto(of_date(0.737_291, 41.418_14));
    tokio::join!(mount.send(m31), confirm_mode(&server)).0.unwrap();
    let sent = &server.writes().await[1];
    let numbers: Vec<f64> = sent.split([' ', '=']).filter_map(|word| word.parse().ok()).collect();
    assert!((numbers[0] * 15.0 - 10.6847).abs() < 3e-4 && (numbers[1] - 41.269).abs() < 3e-4, "{sent}");
}

#[tokio::test(start_paused = true)]
async fn nothing_that_would_end_a_park_is_written_from_its_request_to_its_end() {
    let server = Server::tracking();
    server.define("Switch", "TELESCOPE_HOME", "Idle", "GO=Off");
    let mount = server.mount().await;
    let moves = [MountCommand::Goto(of_date(1.0, 2.0)), MountCommand::Home];
    mount.send(MountCommand::Park).await.unwrap();
    for (park_state, switches) in [("Ok", "UNPARK=On"), ("Busy", "PARK=On,UNPARK=Off")] {
        server.set(PARK, park_state, switches).await;
        for command in moves.into_iter().chain([MountCommand::Park, MountCommand::Unpark]) {
            assert_fault(mount.send(command).await, "still parking");
        }
    }
    server.set(PARK, "Ok", "").await;
    for command in moves {
        assert_fault(mount.send(command).await, "is parked");
    }
    mount.send(MountCommand::Unpark).await.unwrap();
    assert_eq!(server.writes().await, [STOP, "TELESCOPE_PARK PARK=On", "TELESCOPE_PARK UNPARK=On"]);
}

#[tokio::test(start_paused = true)]
async fn a_park_that_was_aborted_or_ignored_can_be_asked_for_again() {
    let server = Server::tracking();
    server.set("TELESCOPE_TRACK_STATE", "Idle", "TRACK_ON=Off,TRACK_OFF=On").await;
    let mount = server.mount().await;
    mount.send(MountCommand::Park).await.unwrap();
    server.set(PARK, "Alert", "UNPARK=Off").await;
    mount.send(MountCommand::Park).await.unwrap();
    pass(3.5).await;
    mount.send(MountCommand::Park).await.unwrap();
    assert_eq!(server.writes().await, ["TELESCOPE_PARK PARK=On"; 3]);
}

#[tokio::test(start_paused = true)]
async fn homing_prefers_sensors_and_never_redefines_home_or_syncs() {
    for (members, homing, written) in [
        ("SET=Off,GO=Off,FIND=Off", Homing::BySensors, vec!["TELESCOPE_HOME FIND=On"]),
        ("SET=Off,GO=Off", Homing::ByPosition, vec!["TELESCOPE_HOME GO=On"]),
        ("SET=Off", Homing::Unsupported, vec![]),
        ("GO|Home and ReSync=Off", Homing::Unsupported, vec![]),
    ] {
        let server = Server::tracking();
        server.define("Switch", "TELESCOPE_HOME", "Idle", members);
        let mount = server.mount().await;
        assert_eq!(state(&mount).homing, homing);
        assert_eq!(mount.send(MountCommand::Home).await.is_ok(), homing != Homing::Unsupported);
        assert_eq!(server.writes().await, written);
    }
}

#[tokio::test(start_paused = true)]
async fn a_site_goes_out_whole_with_its_longitude_counted_east() {
    let server = Server::tracking();
    server.define("Number", "GEOGRAPHIC_COORD", "Idle", "LAT=0,LONG=0,ELEV=0");
    let mount = server.mount().await;
    mount.send(MountCommand::SetSite(site())).await.unwrap();
    assert_fault(mount.send(MountCommand::SetSite(Site::new(0.0, 0.0, 9.0).unwrap())).await, "ignore");
    assert_eq!(server.writes().await, ["GEOGRAPHIC_COORD LAT=47.6 LONG=237.663 ELEV=50"]);
}

#[tokio::test(start_paused = true)]
async fn setting_the_clock_keeps_a_sensible_offset_and_replaces_any_other() {
    let set_clock = MountCommand::SetClock("2026-10-25T00:29:59.7Z".parse().unwrap());
    for (shown, sent) in [("-7.00", "-7.00"), ("5.75", "5.75"), ("", "0.00"), ("3600", "0.00")] {
        let server = Server::tracking();
        server.define("Text", "TIME_UTC", "Idle", &format!("UTC=,OFFSET={shown}"));
        server.mount().await.send(set_clock).await.unwrap();
        assert_eq!(server.writes().await, [format!("TIME_UTC UTC=2026-10-25T00:30:00 OFFSET={sent}")]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_command_that_the_driver_lacks_is_a_fault() {
    let server = Server::connected();
    server.define("Number", COORDINATES, "Ok", "RA=1,DEC=2");
    let mount = server.mount().await;
    assert!(!state(&mount).can_park);
    assert_fault(mount.send(MountCommand::Park).await, "no writable TELESCOPE_PARK");
    assert_fault(mount.send(MountCommand::Goto(of_date(1.0, 2.0))).await, "no writable ON_COORD_SET");
    assert!(server.writes().await.is_empty());
    assert_fault(mount.send(MountCommand::StopTracking).await, "no writable TELESCOPE_TRACK_STATE");
}
