use devices::{Clock, MountKind};
use drivers::survey::{Handle, Hints, Role};
use serde_json::json;
use tokio::net::UdpSocket;

use super::mock::{LIST, Mock, NEVER, Reply};
use super::mount::{SCOPE, properties};
use crate::{assert_fault, site};

#[tokio::test(start_paused = true)]
async fn a_survey_gives_roles_ids_and_hints_and_writes_only_connections() {
    let mock = Mock::new()
        .with(SCOPE, properties())
        .with("covercalibrator/2", json!({"coverstate": 0, "calibratorstate": 1}))
        .with("camera/0", json!({}))
        .with("focuser/0", json!({}));
    mock.set(SCOPE, json!({"sitelatitude": 47.6, "sitelongitude": -122.337, "siteelevation": 50}));
    mock.set(SCOPE, json!({"focallength": 0.53, "alignmentmode": 2, "equatorialsystem": 0}));
    mock.list(&[
        ("Telescope", 0, "t"),
        ("CoverCalibrator", 2, "p"),
        ("Camera", 0, "c"),
        ("Focuser", 0, "f"),
        ("Rotator", 0, "r"),
    ]);
    mock.reply("PUT camera/0/connected", Reply::Error(0x500, "No USB"));
    mock.delay("PUT focuser/0/connected", NEVER);

    let found = mock.client().survey().await.unwrap();
    assert!(mock.clock.now().elapsed.as_secs() <= 6);
    let roles = Vec::from_iter(found.iter().map(|device| device.role));
    assert_eq!(roles, [Role::Mount, Role::Camera, Role::Focuser, Role::FlatPanel]);
    let hints = Hints {
        site: Some(site()),
        focal_length_mm: Some(530.0),
        mount_kind: Some(MountKind::German),
        needs_epoch: true,
        has_no_opinion: false,
    };
    assert_eq!((&found[0].hints, found[0].name.as_str()), (&hints, "The t"));
    assert_fault(found[1].fault.clone().map_or(Ok(()), Err), "No USB");
    assert_fault(found[2].fault.clone().map_or(Ok(()), Err), "did not connect");
    assert_eq!(found[3].handle, Handle::Alpaca { number: 2, unique_id: Some("p".into()) });
    assert_eq!(mock.writes(), ["connected Connected=true"; 4]);
}

#[tokio::test(start_paused = true)]
async fn a_glance_lists_the_devices_and_writes_nothing() {
    let mock = Mock::new().with(SCOPE, properties()).with("filterwheel/0", json!({}));
    let found = mock.client().glance().await.unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|device| device.role)), [Role::Mount, Role::FilterWheel]);
    assert_eq!(mock.writes(), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_station_with_no_rain_sensor_is_known_to_have_no_opinion() {
    let mock = Mock::new()
        .with("observingconditions/0", json!({"temperature": 5}))
        .with("observingconditions/1", json!({"rainrate": 0}));
    let found = mock.client().survey().await.unwrap();
    assert_eq!(Vec::from_iter(found.iter().map(|station| station.hints.has_no_opinion)), [true, false]);
}

#[tokio::test(start_paused = true)]
async fn with_no_list_the_types_are_probed_and_a_factory_site_is_no_hint() {
    let mock = Mock::new().with(SCOPE, properties()).with("camera/0", json!({})).with("camera/1", json!({}));
    let found = mock.client().survey().await.unwrap();
    assert_eq!((found.len(), &found[0].hints), (3, &Hints::default()));
    assert_eq!(found[2].handle, Handle::Alpaca { number: 1, unique_id: None });

    mock.delay(&format!("GET {LIST}"), NEVER);
    assert_fault(mock.client().survey().await, "did not answer");
    mock.set_down(true);
    assert_fault(mock.client().survey().await, "nothing listens");
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_says_only_polar_is_not_taken_for_a_fork() {
    for (mode, kind) in [(0, Some(MountKind::AltAz)), (1, None)] {
        let mock = Mock::new().with(SCOPE, properties());
        mock.set(SCOPE, json!({"alignmentmode": mode}));
        assert_eq!(mock.client().survey().await.unwrap()[0].hints.mount_kind, kind);
    }
}

#[tokio::test]
#[ignore = "broadcasts, so it needs a network namespace"]
async fn discovery_gives_each_server_once_and_skips_nonsense() {
    let routes = std::fs::read_to_string("/proc/net/route").unwrap();
    assert!(routes.lines().count() <= 1, "this broadcasts: run it in `unshare -n`");
    let socket = UdpSocket::bind("0.0.0.0:32227").await.unwrap();
    let answer = async {
        loop {
            let mut question = [0; 64];
            let (len, asker) = socket.recv_from(&mut question).await.unwrap();
            assert_eq!(&question[..len], b"alpacadiscovery1");
            for text in
                [r#"{"AlpacaPort": 11111}"#, "{\"AlpacaPort\":80}\0", r#"{"AlpacaPort": 70000}"#, "hello"]
            {
                socket.send_to(text.as_bytes(), asker).await.unwrap();
            }
        }
    };
    tokio::select! {
        found = drivers::alpaca::discover(Clock::system()) => assert_eq!(found, ["127.0.0.1:80", "127.0.0.1:11111"]),
        () = answer => {}
    }
}
