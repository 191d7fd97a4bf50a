//! Starting, stopping, crashing and starting again.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::daemon::{Home, PASSWORD, SIM};

#[test]
fn the_claim_code_is_printed_and_kept_private_until_it_is_used() {
    let home = Home::new();
    let (first, file) = (home.serve(&["--sim"]), home.path("data/claim-code"));
    assert!(
        first.greeting.starts_with("Simulated rig is running")
            && first.greeting.contains("Settings → Agents")
    );
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let code = fs::read_to_string(&file).unwrap();
    assert_eq!(first.claim_code(), Some(code.trim()));
    drop(first);

    let second = home.serve(&["--sim"]).claimed();
    assert_eq!((second.claim_code(), file.exists()), (Some(code.trim()), false));
    drop(second);
    assert!(home.serve(&["--sim"]).greeting.contains("and sign in") && !file.exists());
}

#[test]
fn a_password_reset_ends_every_sign_in_and_raises_an_alert() {
    let home = Home::new();
    let token = home.serve(&SIM).claimed().token.clone();
    fs::write(home.path("data/reset-password"), "").unwrap();
    let daemon = home.serve(&SIM);
    assert!(!home.path("data/reset-password").exists());
    assert_eq!(daemon.send("POST", "/api/login", "", json!({"password": PASSWORD})).0, 401);
    let daemon = daemon.claimed();
    assert_eq!(daemon.send("GET", "/api/status", &token, json!({})).0, 401);
    let alert = &daemon.get("/api/notices")["notices"][0];
    assert!(alert["kind"] == "alert" && alert["text"].as_str().unwrap().contains("password was reset"));
    assert!(daemon.get("/api/journal")["entries"].as_array().unwrap().contains(alert));
}

#[test]
fn a_crash_keeps_agents_budgets_and_halt_and_drops_the_waiting_request() {
    let home = Home::new();
    let before = home.serve(&SIM).claimed();
    let (waiting, denied) = (before.add_agent("Scout", "autopilot"), before.add_agent("Eager", "ask"));
    before.owner("POST", "/api/actions/halt", json!({}));
    let request = before.tool(&denied, "unpark");
    before.owner(
        "POST",
        &format!("/api/requests/{}/deny", request["request_id"].as_str().unwrap()),
        json!({}),
    );
    let request = before.tool(&waiting, "unpark");
    let token = before.token.clone();
    drop(before);

    let mut after = home.serve(&SIM);
    after.token = token;
    let standing = after.tool(&waiting, "explain_rig");
    assert!(standing["trust"] == "autopilot" && standing["status"]["halted"] == true, "{standing}");
    assert_eq!(standing["motions_left_this_hour"], 9);
    assert_eq!(after.tool(&denied, "unpark")["code"], "recently_denied");
    let dropped = after.tool(&waiting, "get_approval_status");
    assert!(dropped["status"] == "withdrawn" && dropped["request_id"] == request["request_id"], "{dropped}");
    assert!(dropped["message"].as_str().unwrap().contains("restart"), "{dropped}");
    let journal = after.get("/api/journal");
    assert!(journal["entries"].as_array().unwrap().iter().any(|entry| entry["kind"] == "withdrawn"));
    assert_eq!(after.get("/api/requests"), json!({"requests": []}));
    assert_eq!(home.verify().0, 0);
}

#[test]
fn a_request_to_stop_ends_it_cleanly_and_a_lost_terminal_does_not() {
    for signal in ["TERM", "INT"] {
        let home = Home::new();
        let mut daemon = home.serve(&SIM);
        daemon.signal("HUP");
        assert_eq!(daemon.get("/api/health")["status"], "ok");
        daemon.signal(signal);
        assert_eq!(daemon.child.wait().unwrap().code(), Some(0));
        assert!(home.serve(&SIM).claimed().get("/api/journal").to_string().contains("The rig shut down."));
    }
}

#[test]
fn with_the_database_locked_the_owner_can_still_halt_and_no_receipt_is_lost() {
    let home = Home::new();
    let mut daemon = home.serve(&SIM).claimed();
    let key = daemon.add_agent("Scout", "autopilot");
    let backup = rusqlite::Connection::open(home.path("data/nightwarden.db")).unwrap();
    backup.execute_batch("BEGIN IMMEDIATE").unwrap();
    let refusal = daemon.tool(&key, "unpark");
    assert!(refusal["message"].as_str().unwrap().contains("journal cannot be written"), "{refusal}");
    daemon.token =
        daemon.owner("POST", "/api/login", json!({"password": PASSWORD}))["token"].as_str().unwrap().into();
    daemon.owner("POST", "/api/actions/halt", json!({}));
    assert_eq!(daemon.get("/api/sim/truth")["parked"], true);

    drop(backup);
    let is_written = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        daemon.get("/api/journal").to_string().contains("The owner pressed Halt.")
    });
    assert!(is_written && home.verify().0 == 0);
}

#[test]
fn a_second_daemon_gets_neither_the_folder_nor_the_port() {
    let home = Home::new();
    let first = home.serve(&SIM);
    home.assert_will_not_serve(&SIM, &["another nightwarden is already using data"]);
    Home::new()
        .assert_will_not_serve(&["--sim", "--listen", &first.address], &["cannot listen on", "in use"]);
    assert_eq!(first.get("/api/health")["status"], "ok");
}

#[test]
fn a_dead_indiserver_is_named_and_the_daemon_stays_up() {
    // Held open at one end, the port cannot be given to another test, and still refuses connections.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let _held = (std::net::TcpStream::connect(address).unwrap(), listener.accept().unwrap());
    drop(listener);
    let home = Home::with_config(format!(
        "site = {{ latitude = 45, longitude = -110 }}\nmount = {{ driver = 'indi', address = '{address}', device = 'Mount' }}"
    ));
    let mut daemon = home.serve(&["--config", "rig.toml"]).claimed();
    let cause = format!("nothing listens at {address}");
    let mut log = BufReader::new(daemon.child.stderr.take().unwrap()).lines();
    assert!(log.next().unwrap().unwrap().contains(&cause));
    let refusal = daemon.tool(&daemon.add_agent("Scout", "autopilot"), "unpark");
    assert!(
        refusal["code"] == "unavailable" && refusal["message"].as_str().unwrap().contains(&cause),
        "{refusal}"
    );
    assert_eq!(daemon.send("GET", "/api/sim/truth", &daemon.token, json!({})).0, 404);
}
