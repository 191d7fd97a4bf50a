//! What only INDI does, against a real `indiserver`. Run as `contract` says.

use std::sync::Arc;
use std::time::Duration;

use devices::{Clock, Mount, MountCommand, Safety};
use sky::{Local, OfDate, Sky};

use crate::indiserver::IndiServer;
use crate::mock::{pass, state};
use crate::waiting::{until, until_reading};
use crate::{assert_fault, site};

const TELESCOPE: &str = "Telescope Simulator";

fn sky() -> Sky {
    Sky::at(site(), Clock::system().now().utc)
}

async fn telescope() -> (IndiServer, Arc<dyn Mount>) {
    let server = IndiServer::start("indi_simulator_telescope");
    let mount = server.client().mount(TELESCOPE, site(), None);
    until(&*mount, |_| true).await;
    (server, mount)
}

async fn sited_telescope() -> (IndiServer, Arc<dyn Mount>) {
    let (server, mount) = telescope().await;
    mount.send(MountCommand::SetSite(site())).await.unwrap();
    until(&*mount, |mount| mount.site.is_some_and(|site| site.latitude() != 0.0)).await;
    (server, mount)
}

/// Close to where the simulator starts, which keeps the slew short.
fn near_the_start(dec_degrees: f64) -> OfDate {
    sky().equatorial(Local::new(-5.0, dec_degrees).unwrap())
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_goto_slews_though_the_mode_was_left_on_sync() {
    let (server, mount) = sited_telescope().await;
    assert!(server.confirms(&format!(r#""{TELESCOPE}.GEOGRAPHIC_COORD.LONG">237"#)));
    let _other_client = server.write(TELESCOPE, "Switch", "ON_COORD_SET", "SYNC", "On");
    assert!(server.confirms(&format!(r#""{TELESCOPE}.ON_COORD_SET.SYNC"==1"#)));
    mount.send(MountCommand::Goto(near_the_start(70.0))).await.unwrap();
    until(&*mount, |mount| mount.slewing && (71.0..89.0).contains(&mount.position.dec_degrees())).await;
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_park_survives_being_asked_for_twice_but_not_an_abort() {
    let (_server, mount) = sited_telescope().await;
    mount.send(MountCommand::Park).await.unwrap();
    assert_fault(mount.send(MountCommand::Park).await, "still parking");
    until(&*mount, |mount| mount.position.dec_degrees() < 85.0).await;
    mount.send(MountCommand::Abort).await.unwrap();
    until(&*mount, |mount| !mount.slewing).await;
    pass(1.0).await;
    let stopped = state(&mount).position.dec_degrees();
    pass(1.0).await;
    let mount = state(&mount);
    assert!(stopped > 10.0 && (mount.position.dec_degrees() - stopped).abs() < 0.01, "{mount:?}");
    assert!(!mount.parked && !mount.slewing);
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_killed_server_is_a_fault_and_comes_back_as_a_new_link() {
    let (mut server, mount) = telescope().await;
    let link = state(&mount).link;
    server.kill();
    let says = |cause| move |reading: &Result<_, devices::Fault>| format!("{reading:?}").contains(cause);
    assert_fault(until_reading(&*mount, says("nothing listens")).await, "127.0.0.1");
    assert!(mount.send(MountCommand::Park).await.is_err());

    server.restart();
    let back = until(&*mount, |_| true).await;
    assert!(back.link != link && !back.slewing && back.position.dec_degrees() > 89.99, "{back:?}");
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_frozen_server_is_dropped_and_found_again_when_it_thaws() {
    let (server, mount) = telescope().await;
    let link = state(&mount).link;
    server.signal("STOP");
    let dropped = tokio::time::timeout(Duration::from_secs(30), until_reading(&*mount, Result::is_err)).await;
    assert_fault(dropped.unwrap(), "the INDI server");
    server.signal("CONT");
    assert_ne!(until(&*mount, |_| true).await.link, link);
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn rain_is_unsafe_even_under_an_override_and_for_a_client_that_joins_later() {
    const STATION: &str = "Weather Simulator";
    let server = IndiServer::start("indi_simulator_weather");
    let station = server.client().weather(STATION);
    assert_eq!(until(&*station, |_| true).await.safety, Safety::Safe);

    let _rain = server.write(STATION, "Number", "WEATHER_CONTROL", "Precip", "10");
    let _override = server.write(STATION, "Switch", "WEATHER_OVERRIDE", "OVERRIDE", "On");
    assert!(server.confirms(&format!(r#""{STATION}.WEATHER_CONTROL.Precip"==10"#)));
    let latecomer = server.client().weather(STATION);
    for station in [latecomer, station] {
        let weather = until(&*station, |weather| weather.rain_mm_per_hour == Some(10.0)).await;
        assert_eq!(weather.safety, Safety::Unsafe("rain".into()));
    }
}
