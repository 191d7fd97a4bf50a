use std::sync::Arc;

use devices::{Homing, Mount, MountCommand, PierSide};
use drivers::Epoch;
use drivers::alpaca::Which;
use serde_json::{Value, json};
use sky::Sky;

use super::mock::{Mock, NEVER, Reply, pass, state};
use crate::{assert_fault, of_date, site};

pub const SCOPE: &str = "telescope/0";
pub const GOTO: &str = "PUT telescope/0/slewtocoordinatesasync";
const ABORT: &str = "abortslew";

pub fn properties() -> Value {
    json!({
        "equatorialsystem": 1, "canslewasync": true, "canpark": true, "canfindhome": true, "cansettracking": true,
        "slewing": false, "atpark": false, "athome": false, "tracking": true, "trackingrate": 0,
        "rightascension": 5.5, "declination": -0.5, "sideofpier": 0,
        "sitelatitude": 0.0, "sitelongitude": 0.0, "siteelevation": 0.0,
    })
}

pub async fn mount_with(changes: Value, epoch: Option<Epoch>) -> (Mock, Arc<dyn Mount>) {
    let mock = Mock::new().with(SCOPE, properties());
    mock.set(SCOPE, changes);
    let mount = mock.settled(mock.client().mount(Which::default(), site(), epoch)).await;
    (mock, mount)
}

pub async fn mount() -> (Mock, Arc<dyn Mount>) {
    mount_with(json!({}), None).await
}

pub fn goto() -> MountCommand {
    MountCommand::Goto(of_date(13.498, 47.25))
}

#[tokio::test(start_paused = true)]
async fn a_mount_reads_in_hours_and_degrees_and_never_claims_home_sensors() {
    let (mock, mount) = mount().await;
    let read = state(&*mount);
    assert_eq!((read.position, read.homing, read.tracking), (of_date(5.5, -0.5), Homing::ByPosition, true));
    assert_eq!((mount.identity().name.as_str(), mount.identity().driver), ("Mock", "alpaca"));
    for (number, side) in [(0, Some(PierSide::East)), (1, Some(PierSide::West)), (-1, None)] {
        mock.set(SCOPE, json!({"sideofpier": number}));
        pass(1.0).await;
        assert_eq!(state(&*mount).pier_side, side);
    }
    mock.set(SCOPE, json!({"rightascension": 202.47}));
    pass(2.0).await;
    assert_fault(mount.read(), "the mount's position is wrong");
}

#[tokio::test(start_paused = true)]
async fn a_j2000_mount_is_converted_once_in_each_direction() {
    let andromeda = json!({"equatorialsystem": 2, "rightascension": 10.6847 / 15.0, "declination": 41.269});
    let (mock, mount) = mount_with(andromeda, None).await;
    let apparent = of_date(0.737_291, 41.418_14);
    assert!(state(&*mount).position.separation_degrees(apparent) < 1.0 / 3600.0);
    mount.send(MountCommand::Goto(apparent)).await.unwrap();
    let sent: Vec<f64> = mock.writes()[0].split([' ', '=']).filter_map(|word| word.parse().ok()).collect();
    assert!((sent[0] * 15.0 - 10.6847).abs() < 3e-4 && (sent[1] - 41.269).abs() < 3e-4, "{sent:?}");
}

#[tokio::test(start_paused = true)]
async fn a_mount_in_an_unknown_system_takes_nothing_but_halts() {
    for (system, epoch, cause) in
        [(0, None, "set its epoch"), (3, None, "J2050"), (4, Some(Epoch::J2000), "B1950")]
    {
        let (mock, mount) = mount_with(json!({"equatorialsystem": system}), epoch).await;
        assert_fault(mount.read(), cause);
        assert_fault(mount.send(goto()).await, cause);
        mount.send(MountCommand::Abort).await.unwrap();
        assert_eq!(mock.writes(), [ABORT]);
    }
    let (_mock, told) = mount_with(json!({"equatorialsystem": 0}), Some(Epoch::OfDate)).await;
    assert_eq!(state(&*told).position, of_date(5.5, -0.5));
}

#[tokio::test(start_paused = true)]
async fn a_goto_is_in_hours_and_follows_sidereal_tracking_being_switched_on() {
    let (mock, mount) = mount_with(json!({"tracking": false, "trackingrate": 1}), None).await;
    mock.reply(GOTO, Reply::Error(1035, "Tracking is off"));
    mock.on("PUT telescope/0/tracking", |mock| mock.reply(GOTO, Reply::Value(Value::Null)));
    mount.send(goto()).await.unwrap();
    let slew = "slewtocoordinatesasync RightAscension=13.498 Declination=47.25";
    assert_eq!(mock.writes(), ["trackingrate TrackingRate=0", "tracking Tracking=true", slew]);
}

#[tokio::test(start_paused = true)]
async fn a_refusal_under_http_200_is_a_fault_and_no_motion() {
    let (mock, mount) = mount().await;
    mock.reply(GOTO, Reply::Error(1025, "Below the horizon"));
    assert_fault(mount.send(goto()).await, "error 1025, invalid value: Below the horizon");
    assert!(!state(&*mount).slewing);
}

#[tokio::test(start_paused = true)]
async fn a_parked_mount_is_sent_no_move_and_an_abort_is_no_fault() {
    let (mock, mount) = mount_with(json!({"atpark": true}), None).await;
    for command in [goto(), MountCommand::Home, MountCommand::StartTracking] {
        assert_fault(mount.send(command).await, "the mount is parked");
    }
    mock.reply("PUT telescope/0/abortslew", Reply::Error(1032, "Parked"));
    mount.send(MountCommand::Abort).await.unwrap();
    assert_eq!(mock.writes(), [ABORT]);
}

#[tokio::test(start_paused = true)]
async fn a_poll_that_began_before_a_goto_is_neither_stamped_after_it_nor_read_as_rest() {
    let (mock, mount) = mount().await;
    mock.delay("GET telescope/0/slewing", 2.0);
    pass(1.0).await;
    mock.on(GOTO, |mock| mock.set(SCOPE, json!({"slewing": true})));
    let sent = mock.clock.now().elapsed;
    mount.send(goto()).await.unwrap();
    assert!(state(&*mount).slewing);
    pass(2.0).await;
    let slow = mount.read().unwrap();
    assert!(slow.at.elapsed < sent && slow.at.elapsed.as_secs_f64() > 0.5 && slow.value.slewing, "{slow:?}");
}

#[tokio::test(start_paused = true)]
async fn a_flag_that_rises_late_is_seen_at_once_and_one_that_sticks_does_not_block_an_abort() {
    let (mock, mount) = mount().await;
    mock.on(GOTO, |mock| mock.later(0.5, SCOPE, json!({"slewing": true})));
    mount.send(goto()).await.unwrap();
    pass(0.71).await;
    assert!(state(&*mount).slewing);
    pass(900.0).await;
    assert!(state(&*mount).slewing);
    mount.send(MountCommand::Abort).await.unwrap();
    assert_eq!(mock.writes()[1..], [ABORT]);
}

#[tokio::test(start_paused = true)]
async fn a_park_or_home_that_answers_only_at_its_end_reads_as_slewing_until_then() {
    for (command, member, flag) in
        [(MountCommand::Park, "park", "atpark"), (MountCommand::Home, "findhome", "athome")]
    {
        let (mock, mount) = mount().await;
        let link = state(&*mount).link;
        mock.delay(&format!("PUT {SCOPE}/{member}"), 40.0);
        mock.later(40.0, SCOPE, json!({flag: true}));
        mount.send(command).await.unwrap();
        assert!(mock.clock.now().elapsed.as_secs() < 2);
        // For a while it answers nothing else, either.
        mock.delay("GET telescope/0/connected", NEVER);
        pass(20.0).await;
        mock.delay("GET telescope/0/connected", 0.0);
        pass(18.0).await;
        assert!(state(&*mount).slewing);
        pass(2.0).await;
        let rested = state(&*mount);
        assert!(!rested.slewing && (rested.parked || rested.at_home) && rested.link == link);
        assert_eq!(mock.writes(), [member]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_park_that_blocks_every_poll_reads_as_slewing_and_not_as_silent_while_its_server_is_up() {
    let (mock, mount) = mount_with(json!({"siderealtime": 16.49385}), None).await;
    let hour_angle = || state(&*mount).sidereal_hours.unwrap() - state(&*mount).position.ra_hours();
    let set_off_from = hour_angle();
    mock.delay("PUT telescope/0/park", NEVER);
    mock.on("PUT telescope/0/park", |mock| mock.delay("GET telescope/0/connected", NEVER));
    mount.send(MountCommand::Park).await.unwrap();
    for _ in 0..90 {
        pass(1.0).await;
        let read = mount.read().unwrap();
        assert!(read.value.slewing && read.age(mock.clock.now()).as_secs() < 7, "{read:?}");
    }
    assert!((hour_angle() - set_off_from).abs() * 3600.0 < 1.0, "it seems to follow the sky");
    mock.set_down(true);
    pass(1.0).await;
    assert_fault(mount.read(), "nothing listens");
}

#[tokio::test(start_paused = true)]
async fn a_park_or_home_reads_as_slewing_for_as_long_as_the_tube_moves_whatever_the_flags_say() {
    for (command, flag) in [(MountCommand::Park, "atpark"), (MountCommand::Home, "athome")] {
        let (mock, mount) = mount().await;
        mount.send(command).await.unwrap();
        mock.set(SCOPE, json!({flag: true, "tracking": false}));
        for step in 1..=300 {
            mock.set(SCOPE, json!({"declination": f64::from(step) / 10.0}));
            pass(0.1).await;
            assert!(step < 5 || state(&*mount).slewing, "at step {step}");
        }
        pass(1.0).await;
        assert!(!state(&*mount).slewing);

        pass(12.0).await;
        mock.set(SCOPE, json!({"declination": 90}));
        for _ in 0..20 {
            pass(0.1).await;
            assert!(!state(&*mount).slewing, "a later jump passes for a slew");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_site_is_not_asked_for_after_a_halt_and_outlasts_a_lost_reply_but_not_many() {
    let (mock, mount) = mount_with(json!({"sitelatitude": 47.6}), None).await;
    mock.reply("GET telescope/0/sitelatitude", Reply::Error(0x500, "Serial timeout"));
    mount.send(MountCommand::Abort).await.unwrap();
    pass(1.0).await;
    assert!(mock.requests().iter().all(|request| !request.line.contains("site")));
    for (seconds, latitude) in [(7.0, 47.6), (4.0, 0.0)] {
        pass(seconds).await;
        assert_eq!(state(&*mount).site.unwrap().latitude(), latitude);
    }
}

#[tokio::test(start_paused = true)]
async fn an_abort_goes_out_at_once_while_everything_else_hangs() {
    let (mock, mount) = mount().await;
    for request in ["GET telescope/0/connected", "PUT telescope/0/park", "PUT telescope/0/abortslew"] {
        mock.delay(request, NEVER);
    }
    mount.send(MountCommand::Park).await.unwrap();
    mock.requests();
    let halting = mount.clone();
    tokio::spawn(async move { halting.send(MountCommand::Abort).await });
    pass(0.001).await;
    assert_eq!(mock.writes(), [ABORT]);
    mount.send(MountCommand::StopTracking).await.unwrap();
    assert_eq!(mock.writes(), ["tracking Tracking=false"]);
}

#[tokio::test(start_paused = true)]
async fn a_goto_in_its_preparations_goes_out_neither_after_an_abort_nor_once_dropped() {
    let (mock, mount) = mount_with(json!({"tracking": false}), None).await;
    mock.delay("PUT telescope/0/tracking", 2.0);
    let abort = async {
        pass(1.0).await;
        mount.send(MountCommand::Abort).await.unwrap();
    };
    assert_fault(tokio::join!(mount.send(goto()), abort).0, "halted before the command went out");
    mock.set(SCOPE, json!({"tracking": false}));
    assert!(mock.clock.within(std::time::Duration::from_secs(1), mount.send(goto())).await.is_none());
    pass(30.0).await;
    assert!(mock.writes().iter().all(|write| !write.starts_with("slew")));
}

#[tokio::test(start_paused = true)]
async fn an_abort_that_may_have_overtaken_its_goto_is_repeated_but_never_onto_a_later_goto() {
    for (goes_again, aborts) in [(false, 2), (true, 1)] {
        let (mock, mount) = mount().await;
        mock.delay(GOTO, 3.0);
        mount.send(goto()).await.unwrap();
        mount.send(MountCommand::Abort).await.unwrap();
        if goes_again {
            mount.send(goto()).await.unwrap();
        }
        pass(10.0).await;
        assert_eq!(mock.writes().iter().filter(|write| *write == ABORT).count(), aborts);
    }
}

#[tokio::test(start_paused = true)]
async fn a_western_site_stays_negative_and_is_written_only_if_it_differs() {
    let (mock, mount) = mount().await;
    mount.send(MountCommand::SetSite(site())).await.unwrap();
    mount.send(MountCommand::SetSite(site())).await.unwrap();
    let parts = [
        "sitelatitude SiteLatitude=47.6",
        "sitelongitude SiteLongitude=-122.337",
        "siteelevation SiteElevation=50",
    ];
    assert_eq!(mock.writes(), parts);
    pass(0.3).await;
    assert_eq!(state(&*mount).site, Some(site()));
}

#[tokio::test(start_paused = true)]
async fn the_mounts_clocks_are_read_as_they_are_and_carried_to_the_stamp() {
    let hour_ahead = json!({"utcdate": "2026-10-01T01:00:00.0000001Z", "siderealtime": 16.49385});
    let (mock, mount) = mount_with(hour_ahead, None).await;
    pass(4.0).await;
    let read = mount.read().unwrap();
    assert_eq!(read.value.clock.unwrap().duration_since(read.at.utc).as_secs(), 3600);
    let sidereal = Sky::at(site(), read.at.utc).sidereal_time_hours();
    assert!((read.value.sidereal_hours.unwrap() - sidereal).abs() * 3600.0 < 1.0);
    pass(3.0).await;
    assert_eq!(state(&*mount).clock, None, "it does not tick");

    mount.send(MountCommand::SetClock("2026-10-25T00:30Z".parse().unwrap())).await.unwrap();
    assert_eq!(mock.writes(), ["utcdate UTCDate=2026-10-25T00:30:00.000Z"]);
}
