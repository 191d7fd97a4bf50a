use devices::MountCommand;
use drivers::alpaca::Which;
use serde_json::json;

use super::mock::{LIST, Mock, Reply, http, pass, state};
use super::mount::{GOTO, SCOPE, goto, mount, properties};
use crate::{assert_fault, of_date, site};

const SLEWING: &str = "GET telescope/0/slewing";

#[tokio::test(start_paused = true)]
async fn requests_have_lower_case_paths_a_form_and_ids_that_count_from_one() {
    let mock = Mock::new().with(SCOPE, properties());
    let _mount = mock.client().mount(Which::default(), site(), None);
    pass(5.0).await;
    let requests = mock.requests();
    assert!(requests[0].head.starts_with("GET /api/v1/telescope/0/connected?ClientID="));
    assert!(requests.iter().zip(1..).all(|(request, count)| request.ids == [std::process::id(), count]));
    let writes: Vec<_> = requests.iter().filter(|request| request.line.starts_with("PUT")).collect();
    assert_eq!(
        Vec::from_iter(writes.iter().map(|it| &it.line)),
        ["PUT telescope/0/connected Connected=true"]
    );
    assert!(writes[0].head.contains("Content-Type: application/x-www-form-urlencoded"));
}

#[tokio::test(start_paused = true)]
async fn each_type_connects_the_new_way_from_its_own_version_on() {
    let modern = [
        ("telescope", 4),
        ("camera", 4),
        ("focuser", 4),
        ("filterwheel", 3),
        ("dome", 3),
        ("safetymonitor", 3),
        ("switch", 3),
        ("covercalibrator", 2),
        ("observingconditions", 2),
    ];
    for (kind, since) in modern {
        for (version, write) in [(since - 1, "connected Connected=true"), (since, "connect")] {
            let mock = Mock::new().with(&format!("{kind}/0"), json!({"interfaceversion": version}));
            mock.client().survey().await.unwrap();
            assert_eq!(mock.writes(), [write], "{kind} {version}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_device_is_waited_for_and_then_polled_through_its_device_state() {
    let mock = Mock::new().with(SCOPE, properties());
    let items = json!({"Slewing": false, "AtPark": false, "AtHome": false, "Tracking": true, "RightAscension": 7, "Declination": 8, "SideOfPier": 1});
    let items = items.as_object().unwrap().iter().map(|(name, value)| json!({"Name": name, "Value": value}));
    mock.set(SCOPE, json!({"interfaceversion": 4, "connecting": true, "devicestate": Vec::from_iter(items)}));
    mock.later(8.0, SCOPE, json!({"connecting": false, "connected": true}));
    let mount = mock.client().mount(Which::default(), site(), None);
    pass(7.0).await;
    assert!(mount.read().is_err());
    pass(2.0).await;
    assert_eq!(state(&*mount).position, of_date(7.0, 8.0));
    assert_eq!(mock.writes(), ["connect"]);
    pass(60.0).await;
    (0..1000).for_each(|_| drop(mount.read()));
    let count = mock.requests().len();
    assert!((120..210).contains(&count), "{count} requests in a minute");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_dies_in_a_slew_is_reported_and_read_anew_with_nothing_resent() {
    let (mock, mount) = mount().await;
    let link = state(&*mount).link;
    mock.reply(GOTO, Reply::HangUp);
    assert_fault(mount.send(goto()).await, "hung up");
    mock.set_down(true);
    pass(1.0).await;
    assert_fault(mount.read(), "nothing listens at rig:11111");
    assert_fault(mount.send(goto()).await, "nothing listens");
    mock.set(SCOPE, json!({"connected": false, "declination": 90}));
    mock.set_down(false);
    pass(60.0).await;
    let back = state(&*mount);
    assert!(back.link != link && !back.slewing && back.position.dec_degrees() == 90.0);
    assert_eq!(mock.writes()[1..], ["connected Connected=true"]);
}

#[tokio::test(start_paused = true)]
async fn a_closed_idle_connection_or_one_failed_read_is_no_loss_but_a_disconnection_is() {
    let (mock, mount) = mount().await;
    let link = state(&*mount).link;
    mock.set_down(false);
    mock.reply(SLEWING, Reply::Error(0x500, "Serial timeout"));
    mock.on(SLEWING, |mock| mock.set(SCOPE, json!({"slewing": false})));
    pass(5.0).await;
    assert_eq!(state(&*mount).link, link);
    mock.set(SCOPE, json!({"connected": false}));
    pass(2.0).await;
    assert_ne!(state(&*mount).link, link);
}

#[tokio::test(start_paused = true)]
async fn a_mount_that_restarts_within_one_request_and_is_always_connected_gets_a_new_link() {
    let (mock, mount) = mount().await;
    let link = state(&*mount).link;
    mock.delay(SLEWING, 4.0);
    pass(3.0).await;
    mock.delay(SLEWING, 0.0);
    mock.set_down(false);
    pass(1.0).await;
    assert_ne!(state(&*mount).link, link);
}

#[tokio::test(start_paused = true)]
async fn a_redirect_is_not_followed() {
    let (mock, mount) = mount().await;
    let redirect =
        "HTTP/1.1 307 Temporary Redirect\r\nLocation: /api/v1/telescope/0/park\r\nContent-Length: 0\r\n\r\n";
    mock.reply(GOTO, Reply::Raw(redirect.into()));
    assert_fault(mount.send(goto()).await, "HTTP 307");
    assert_eq!(mock.writes().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_bad_answer_is_a_fault_that_names_its_cause_while_the_rest_carry_on() {
    let ok = |body: &[u8]| Reply::Raw(http("200 OK", "application/json", body));
    let cases = [
        (Reply::Raw(b"\x00\xff\xfegarbage\r\n\r\n".into()), "not HTTP"),
        (Reply::Raw([b"HTTP/1.1 200 OK\r\nX: ".as_slice(), &[b'x'; 1 << 20]].concat()), "not HTTP"),
        (ok(b"<html>"), "not Alpaca"),
        (ok(&[br#"{"Value":"#.as_slice(), &[b'['; 100_000]].concat()), "not Alpaca"),
        (ok(&[b' '; 2 << 20]), "over 1 MiB"),
        (ok(br#"{"Value": "maybe"}"#), "gives Slewing as \"maybe\""),
        (
            Reply::Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 10000000000\r\n\r\n{".into()),
            "did not answer Slewing within 5 s",
        ),
        (
            Reply::Raw(http("500 Internal Server Error", "text/plain", b"It\nbroke")),
            "HTTP 500 Internal Server Error: It broke",
        ),
        (Reply::Error(1031, ""), "not connected"),
        (
            Reply::Error(1280, "no reply from https://example.com/?key=secret"),
            "driver error: no reply from (a URL)",
        ),
    ];
    for (reply, cause) in cases {
        let (mock, mount) = mount().await;
        let mock = mock.with("dome/0", json!({"shutterstatus": 3}));
        let roof = mock.client().roof(Which::default());
        mock.reply(SLEWING, reply);
        pass(7.0).await;
        assert_fault(mount.read(), cause);
        assert!(roof.read().unwrap().age(mock.clock.now()).as_secs() < 1);
        mock.requests();
        roof.halt().await.unwrap();
        mount.send(MountCommand::Abort).await.unwrap();
        assert_eq!(mock.writes(), ["abortslew", "abortslew"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_device_is_followed_by_its_id_and_the_one_that_takes_its_number_is_never_driven() {
    let mock = Mock::new().with(SCOPE, properties()).with("telescope/1", properties());
    mock.list(&[("Telescope", 0, "ours"), ("Telescope", 1, "theirs")]);
    let which = Which { number: 0, unique_id: Some("ours".into()) };
    let mount = mock.settled(mock.client().mount(which, site(), None)).await;
    mock.list(&[("Telescope", 0, "theirs"), ("Telescope", 1, "ours")]);
    assert_fault(mount.send(goto()).await, "numbered its devices anew");
    pass(10.0).await;
    mount.send(MountCommand::Park).await.unwrap();

    mock.reply(&format!("GET {LIST}"), Reply::Error(0x500, "Busy"));
    pass(10.0).await;
    mount.send(MountCommand::Abort).await.unwrap();

    mock.list(&[("Telescope", 1, "theirs"), ("Camera", 1, "ours")]);
    pass(10.0).await;
    assert_fault(mount.read(), "has no telescope with the id ours");
    assert_fault(mount.send(MountCommand::Abort).await, "has no telescope");
    let writes: Vec<_> =
        mock.requests().into_iter().map(|it| it.line).filter(|it| it.starts_with("PUT")).collect();
    assert_eq!(
        writes,
        ["PUT telescope/1/connected Connected=true", "PUT telescope/1/park", "PUT telescope/1/abortslew"]
    );
}

#[tokio::test(start_paused = true)]
async fn with_no_list_of_devices_the_number_counts_and_a_dropped_device_is_left_alone() {
    let mock = Mock::new().with(SCOPE, properties());
    let mount = mock
        .settled(mock.client().mount(Which { number: 0, unique_id: Some("ours".into()) }, site(), None))
        .await;
    assert!(mount.read().is_ok());
    drop(mount);
    pass(60.0).await;
    assert!(mock.requests().is_empty());
}
