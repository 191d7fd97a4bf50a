//! What a mount's properties are taken to mean.

use std::time::Duration;

use devices::{Homing, MountCommand, PierSide};
use drivers::Epoch;

use crate::mock::{COORDINATES, DEVICE, PARK, Server, pass, settle, state};
use crate::{assert_fault, of_date, site};

const HOME: &str = "TELESCOPE_HOME";

#[tokio::test(start_paused = true)]
async fn a_mount_that_tracks_in_silence_stays_fresh() {
    let server = Server::tracking();
    let mount = server.mount().await;
    for _ in 0..100 {
        pass(0.3).await;
        assert!(mount.read().unwrap().age(server.clock.now()) < Duration::from_millis(1200));
    }
    let mount = state(&mount);
    assert_eq!(mount.position, of_date(5.5, 20.0));
    assert!(mount.tracking && mount.can_park && !mount.slewing && !mount.parked);
    assert!(server.requests().len() <= 32);
}

#[tokio::test(start_paused = true)]
async fn a_new_drivers_placeholders_are_not_a_reading() {
    let server = Server::tracking();
    server.define("Number", COORDINATES, "Idle", "RA=0,DEC=0");
    let mount = server.mount().await;
    pass(20.0).await;
    assert_fault(mount.read(), "has not read the mount's position");
    server.set(COORDINATES, "Ok", "RA=0,DEC=0").await;
    assert_eq!(state(&mount).position, of_date(0.0, 0.0), "a mount can track that very point");
}

#[tokio::test(start_paused = true)]
async fn blank_park_switches_are_waited_for_but_not_for_ever() {
    let server = Server::tracking();
    server.define("Switch", PARK, "Idle", "PARK=Off,UNPARK=Off");
    let mount = server.mount().await;
    assert_fault(mount.read(), "whether the mount is parked");
    pass(3.0).await;
    assert!(!state(&mount).parked);
}

#[tokio::test(start_paused = true)]
async fn the_first_reading_waits_for_the_definitions_that_follow_the_coordinates() {
    let server = Server::connected();
    let mount = server.mount().await;
    server.define("Number", COORDINATES, "Idle", "RA=3,DEC=90");
    settle().await;
    assert!(mount.read().is_err());
    server.define("Switch", PARK, "Ok", "PARK=On,UNPARK=Off");
    pass(0.2).await;
    assert!(state(&mount).parked);
}

#[tokio::test(start_paused = true)]
async fn the_position_from_before_a_disconnection_is_not_a_reading_after_it() {
    let server = Server::tracking();
    let mount = server.mount().await;
    server.set("CONNECTION", "Idle", "CONNECT=Off,DISCONNECT=On").await;
    server.set("CONNECTION", "Ok", "CONNECT=On,DISCONNECT=Off").await;
    pass(1.5).await;
    assert!(mount.read().is_err());
    server.set(COORDINATES, "Idle", "RA=3,DEC=90").await;
    assert_eq!(state(&mount).position, of_date(3.0, 90.0));
}

#[tokio::test(start_paused = true)]
async fn failing_status_reads_age_the_stamp_then_name_the_cause_and_end_in_a_new_link() {
    let server = Server::tracking();
    let mount = server.mount().await;
    let before = mount.read().unwrap();
    server.say("[ERROR] Serial read timed out.").await;
    for _ in 0..2 {
        server.set(COORDINATES, "Alert", "").await;
        pass(4.0).await;
        assert_eq!(mount.read().unwrap(), before);
    }
    pass(2.0).await;
    assert_fault(mount.read(), "cannot read the mount's position (it last said: Serial read timed out.)");
    server.set(COORDINATES, "Ok", "").await;
    assert_ne!(state(&mount).link, before.value.link);
}

#[tokio::test(start_paused = true)]
async fn one_dropped_reply_keeps_the_link() {
    let server = Server::tracking();
    let mount = server.mount().await;
    let link = state(&mount).link;
    server.set(COORDINATES, "Alert", "").await;
    pass(1.0).await;
    server.set(COORDINATES, "Ok", "").await;
    assert_eq!(state(&mount).link, link);
}

#[tokio::test(start_paused = true)]
async fn an_alert_with_a_changing_position_is_a_mount_being_read() {
    let server = Server::tracking();
    let mount = server.mount().await;
    server.set(COORDINATES, "Alert", "RA=5.6").await;
    assert_eq!(state(&mount).position, of_date(5.5, 20.0));
    server.set(COORDINATES, "Alert", "RA=5.7").await;
    assert_eq!(state(&mount).position, of_date(5.7, 20.0));
}

#[tokio::test(start_paused = true)]
async fn impossible_coordinates_are_a_failed_read() {
    for numbers in ["RA=nan", "RA=202.47", "DEC=91", "DEC=north"] {
        let server = Server::tracking();
        let mount = server.mount().await;
        server.set(COORDINATES, "Ok", numbers).await;
        assert_eq!(state(&mount).position, of_date(5.5, 20.0));
        pass(11.0).await;
        assert_fault(mount.read(), "cannot read");
    }
}

#[tokio::test(start_paused = true)]
async fn j2000_coordinates_are_converted_when_the_property_or_the_owner_says_so() {
    let epoch = |name| Some(serde_json::from_value::<Epoch>(serde_json::json!(name)).unwrap());
    let (as_sent, converted) = (of_date(0.712_313, 41.269), of_date(0.737_291, 41.418_14));
    for (property, epoch, expected) in [
        (COORDINATES, None, as_sent),
        (COORDINATES, epoch("j2000"), converted),
        ("EQUATORIAL_COORD", None, converted),
        ("EQUATORIAL_COORD", epoch("of-date"), as_sent),
    ] {
        let server = Server::connected();
        server.define("Number", property, "Ok", "RA=0.712313,DEC=41.269");
        let mount = server.client().mount(DEVICE, site(), epoch);
        pass(0.5).await;
        assert!(state(&mount).position.separation_degrees(expected) < 1.0 / 3600.0, "{property} {epoch:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_goto_a_park_a_home_and_the_hand_buttons_all_count_as_slewing() {
    let server = Server::tracking();
    let others = [HOME, "TELESCOPE_MOTION_NS", "TELESCOPE_MOTION_WE"];
    others.iter().for_each(|name| server.define("Switch", name, "Idle", "GO=Off"));
    let mount = server.mount().await;
    for property in others.into_iter().chain([COORDINATES, PARK]) {
        server.set(property, "Busy", "").await;
        assert!(state(&mount).slewing, "{property}");
        server.set(property, "Idle", "").await;
        assert!(!state(&mount).slewing, "{property}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_mount_is_parked_only_once_a_park_has_finished() {
    let server = Server::tracking();
    let mount = server.mount().await;
    for (what, park_state, switches, parked) in [
        ("parking", "Busy", "PARK=On,UNPARK=Off", false),
        ("failed", "Alert", "", false),
        ("aborted", "Alert", "PARK=Off", false),
        ("finished", "Ok", "PARK=On", true),
        ("already parked", "Idle", "", true),
        ("unpark refused", "Alert", "", true),
        ("unparked", "Ok", "PARK=Off,UNPARK=On", false),
    ] {
        server.set(PARK, park_state, switches).await;
        assert_eq!(state(&mount).parked, parked, "{what}");
    }
}

#[tokio::test(start_paused = true)]
async fn tracking_comes_from_its_switch_or_else_from_the_coordinates() {
    let server = Server::tracking();
    let mount = server.mount().await;
    server.set("TELESCOPE_TRACK_STATE", "Idle", "TRACK_ON=Off,TRACK_OFF=On").await;
    assert!(!state(&mount).tracking);
    server.delete("TELESCOPE_TRACK_STATE").await;
    assert!(state(&mount).tracking);
    server.set(COORDINATES, "Idle", "").await;
    assert!(!state(&mount).tracking);
}

#[tokio::test(start_paused = true)]
async fn pier_side_goes_by_name_and_is_unknown_when_blank_or_simulated() {
    let server = Server::tracking();
    server.define("Switch ro", "TELESCOPE_PIER_SIDE", "Idle", "PIER_WEST=Off,PIER_EAST=Off");
    server.define("Switch", "SIMULATE_PIER_SIDE", "Idle", "SIMULATE_YES=Off,SIMULATE_NO=On");
    let mount = server.mount().await;
    assert_eq!(state(&mount).pier_side, None);
    server.set("TELESCOPE_PIER_SIDE", "Ok", "PIER_WEST=On").await;
    assert_eq!(state(&mount).pier_side, Some(PierSide::West));
    server.set("TELESCOPE_PIER_SIDE", "Ok", "PIER_WEST=Off,PIER_EAST=On").await;
    assert_eq!(state(&mount).pier_side, Some(PierSide::East));
    server.set("SIMULATE_PIER_SIDE", "Ok", "SIMULATE_YES=On,SIMULATE_NO=Off").await;
    assert_eq!(state(&mount).pier_side, None);
}

#[tokio::test(start_paused = true)]
async fn a_park_position_is_given_only_where_its_meaning_is_certain() {
    for (members, expected) in [
        ("PARK_HA=-6,PARK_DEC=10", Some((-6.0, 10.0))),
        ("PARK_AZ=180,PARK_ALT=42.4", Some((0.0, 0.0))),
        ("PARK_AZ=0,PARK_ALT=0", None),
        ("PARK_RA=6,PARK_DEC=10", None),
        ("PARK_HA=90,PARK_DEC=10", None),
        ("PARK_AZ|AZ Encoder=100,PARK_ALT|ALT Encoder=50", None),
    ] {
        let server = Server::tracking();
        server.define("Number", "TELESCOPE_PARK_POSITION", "Idle", members);
        let rounded = |number: f64| (number * 1e3).round() / 1e3;
        let place = state(&server.mount().await).park_position;
        assert_eq!(place.map(|it| (rounded(it.hour_angle_hours()), rounded(it.dec_degrees()))), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn the_site_is_read_back_east_positive_if_it_can_be_written() {
    for (kind, members, longitude) in [
        ("Number", "LAT=47.6,LONG=237.5,ELEV=50", Some(-122.5)),
        ("Number", "LAT=0,LONG=0,ELEV=0", Some(0.0)),
        ("Number", "LAT=476,LONG=237.5,ELEV=50", Some(0.0)),
        ("Number ro", "LAT=47.6,LONG=237.5,ELEV=50", None),
    ] {
        let server = Server::tracking();
        server.define(kind, "GEOGRAPHIC_COORD", "Ok", members);
        assert_eq!(state(&server.mount().await).site.map(|site| site.longitude()), longitude);
    }
}

#[tokio::test(start_paused = true)]
async fn the_only_time_reported_is_a_sidereal_time_that_ticks() {
    let server = Server::tracking();
    server.define("Text", "TIME_UTC", "Ok", "UTC=2026-09-30T20:00:00,OFFSET=0");
    server.define("Number ro", "TIME_LST", "Ok", "LST=1");
    let mount = server.mount().await;
    assert_eq!((state(&mount).clock, state(&mount).sidereal_hours), (None, None));

    server.set("TIME_LST", "Ok", "LST=23:59:58").await;
    pass(5.0).await;
    server.set(COORDINATES, "Ok", "").await;
    assert!((state(&mount).sidereal_hours.unwrap() * 3600.0 - 3.014).abs() < 0.01);
    pass(6.0).await;
    assert_eq!(state(&mount).sidereal_hours, None);
}

#[tokio::test(start_paused = true)]
async fn a_mount_is_at_home_from_the_end_of_a_home_until_an_axis_turns() {
    let server = Server::tracking();
    server.define("Switch", HOME, "Ok", "FIND=Off");
    let mount = server.mount().await;
    assert_eq!((state(&mount).homing, state(&mount).at_home), (Homing::BySensors, false));

    server.set(HOME, "Busy", "FIND=On").await;
    server.set(COORDINATES, "Busy", "DEC=80").await;
    server.set(HOME, "Ok", "FIND=Off").await;
    assert!(!state(&mount).at_home);
    server.set(COORDINATES, "Idle", "DEC=90").await;
    assert!(state(&mount).at_home);
    server.set(COORDINATES, "Idle", "RA=6").await;
    assert!(!state(&mount).at_home);
}

#[tokio::test(start_paused = true)]
async fn an_aborted_home_that_the_driver_leaves_busy_neither_slews_nor_arrives() {
    let server = Server::tracking();
    server.define("Switch", HOME, "Idle", "GO=Off");
    let mount = server.mount().await;
    mount.send(MountCommand::Home).await.unwrap();
    server.set(HOME, "Busy", "GO=On").await;
    server.set("TELESCOPE_ABORT_MOTION", "Alert", "").await;
    assert!(state(&mount).slewing, "the abort failed");

    server.set("TELESCOPE_ABORT_MOTION", "Ok", "").await;
    assert!(!state(&mount).slewing);
    server.set(HOME, "Ok", "GO=Off").await;
    pass(2.0).await;
    assert!(!state(&mount).at_home);
}
