//! Dialling, connecting devices, losing them and getting them back.

use std::collections::BTreeSet;
use std::time::Duration;

use devices::{Clock, MountCommand};
use drivers::indi::Client;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use crate::mock::{DEVICE, Server, pass, state};
use crate::{assert_fault, site};

fn disconnected() -> Server {
    let server = Server::named(DEVICE);
    server.define("Switch", "CONNECTION", "Idle", "CONNECT=Off,DISCONNECT=On");
    server
}

#[tokio::test(start_paused = true)]
async fn connecting_asks_for_everything_first_and_writes_only_the_connection_switch() {
    let server = disconnected();
    let mount = server.mount().await;
    assert_fault(mount.read(), "has not connected");
    server.set("CONNECTION", "Ok", "CONNECT=On,DISCONNECT=Off").await;
    server.define_mount();
    pass(60.0).await;

    assert!(mount.read().is_ok());
    assert_eq!(server.requests()[0], r#"<getProperties version="1.7"/>"#);
    assert_eq!(server.writes().await, ["CONNECTION CONNECT=On"]);
}

#[tokio::test(start_paused = true)]
async fn a_missing_device_lists_the_others_and_leaves_them_disconnected() {
    let server = disconnected();
    let wheel = server.client().filter_wheel("Wheel");
    pass(0.5).await;
    assert_fault(wheel.read(), "still listing");
    pass(60.0).await;

    assert_fault(wheel.read(), r#"has no device named "Wheel" (it has "Scope")"#);
    assert!(server.writes().await.is_empty());
    assert_eq!(server.dials(), 1, "a quiet server that answers when asked is alive");
}

#[tokio::test(start_paused = true)]
async fn a_failed_connection_quotes_the_driver_and_is_retried_gently() {
    let server = disconnected();
    let mount = server.mount().await;
    server.say("[ERROR] No reply from\n https://example.invalid/?key=secret today").await;
    server.say("[INFO] Saving configuration.").await;
    server.set("CONNECTION", "Alert", "").await;
    pass(35.0).await;

    assert_fault(
        mount.read(),
        "could not connect to the device (it last said: No reply from <address> today)",
    );
    assert_eq!(server.writes().await.len(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_driver_that_is_busy_connecting_is_left_to_finish() {
    let server = disconnected();
    let mount = server.mount().await;
    server.set("CONNECTION", "Busy", "CONNECT=On,DISCONNECT=Off").await;
    pass(60.0).await;
    assert_fault(mount.read(), "has not connected");
    assert_eq!(server.writes().await.len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_is_down_for_an_hour_is_found_within_seconds_of_its_return() {
    let server = Server::tracking();
    server.refuse(true);
    let mount = server.mount().await;
    pass(3600.0).await;
    assert_fault(mount.read(), "nothing listens at rig:7624");
    assert!(server.dials() < 1000);

    server.refuse(false);
    pass(4.5).await;
    assert!(mount.read().is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_silent_server_shows_as_an_ageing_stamp_and_is_then_redialled() {
    let server = Server::tracking();
    let mount = server.mount().await;
    server.freeze(true);
    pass(11.0).await;
    assert!(mount.read().unwrap().age(server.clock.now()) > Duration::from_secs(10));

    pass(6.0).await;
    assert_eq!(server.dials(), 2);
    assert_fault(mount.read(), "is not answering");
    server.freeze(false);
    pass(16.0).await;
    assert!(mount.read().is_ok());
}

#[tokio::test(start_paused = true)]
async fn every_kind_of_loss_is_a_fault_and_then_a_link_never_seen_before() {
    let server = Server::tracking();
    let mount = server.mount().await;
    let mut links = BTreeSet::from([state(&mount).link]);
    pass(30.0).await;
    assert!(links.contains(&state(&mount).link));

    server.hang_up().await;
    assert_fault(mount.read(), "closed the connection");
    pass(1.0).await;
    assert!(links.insert(state(&mount).link));

    server.kill_driver().await;
    assert_fault(mount.read(), "the driver died");
    server.define("Switch", "CONNECTION", "Ok", "CONNECT=On,DISCONNECT=Off");
    server.define_mount();
    pass(1.0).await;
    assert!(links.insert(state(&mount).link));

    server.set("CONNECTION", "Idle", "CONNECT=Off,DISCONNECT=On").await;
    assert_fault(mount.read(), "has not connected");
    server.set("CONNECTION", "Ok", "CONNECT=On,DISCONNECT=Off").await;
    pass(5.0).await;
    assert!(links.insert(state(&mount).link));
}

#[tokio::test(start_paused = true)]
async fn a_command_given_while_the_link_is_down_is_not_kept_for_later() {
    let server = Server::tracking();
    let mount = server.mount().await;
    server.hang_up().await;
    for command in [MountCommand::Park, MountCommand::Abort] {
        assert_fault(mount.send(command).await, "closed the connection");
    }
    pass(30.0).await;
    assert!(mount.read().is_ok());
    assert!(server.writes().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn devices_share_one_connection_which_ends_with_the_last_of_them() {
    let server = Server::tracking();
    let client = server.client();
    let wheel = client.filter_wheel(DEVICE);
    pass(5.0).await;
    let latecomer = client.mount(DEVICE, site(), None);
    drop((client, wheel));
    pass(0.5).await;
    assert!(latecomer.read().is_ok());

    drop(latecomer);
    let requests = server.requests().len();
    pass(60.0).await;
    assert_eq!((server.dials(), server.requests().len()), (1, requests));
}

#[tokio::test(start_paused = true)]
async fn a_server_that_stops_reading_fails_a_command_instead_of_holding_it() {
    let (ours, mut theirs) = tokio::io::duplex(64);
    let mut stream = Some(ours);
    let dial = move || std::future::ready(stream.take().ok_or(std::io::ErrorKind::ConnectionRefused.into()));
    let mount = Client::connect_with("rig:7624".into(), Clock::system(), dial).mount(DEVICE, site(), None);
    theirs.write_all(b"<message/>").await.unwrap();
    pass(0.05).await;

    assert_fault(mount.send(MountCommand::Abort).await, "stopped taking requests");
    pass(1.0).await;
    assert_fault(mount.read(), "nothing listens");
}

#[tokio::test]
async fn an_address_is_dialled_over_tcp_and_again_after_a_hang_up() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let _client = Client::connect(listener.local_addr().unwrap().to_string(), Clock::system());
    for _ in 0..2 {
        let greeting = async { BufReader::new(listener.accept().await?.0).lines().next_line().await };
        let greeting = tokio::time::timeout(Duration::from_secs(30), greeting).await.unwrap();
        assert_eq!(greeting.unwrap().unwrap(), r#"<getProperties version="1.7"/>"#);
    }
}
