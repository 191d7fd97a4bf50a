//! Set-up through the owner API, on a daemon that restarts its rig.

use serde_json::{Value, json};

use crate::daemon::{Daemon, Home};
use crate::doctor::assert_check;
use crate::mock_indi::MockIndi;

const CONFIG: &str = ".config/nightwarden/config.toml";

fn search(daemon: &Daemon, indi: &MockIndi) -> Value {
    daemon.owner("POST", "/api/setup/search", json!({"addresses": [indi.url()], "only_given": true}))
}

fn save(daemon: &Daemon, answers: Value) {
    daemon.owner("PUT", "/api/setup", answers);
    // The old rig's last connections are cut with it.
    while daemon
        .try_send("GET", "/api/setup", &daemon.token, json!({}))
        .is_none_or(|(_, it)| it["restarting"] != false)
    {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}

fn journal(daemon: &Daemon) -> Vec<String> {
    let entries = daemon.get("/api/journal?limit=100")["entries"].take();
    entries.as_array().unwrap().iter().rev().map(|entry| entry["text"].as_str().unwrap().into()).collect()
}

#[test]
fn with_no_configuration_the_daemon_is_claimed_set_up_and_running_on_one_sign_in() {
    let (home, indi) = (Home::new(), MockIndi::usual());
    let mut daemon = home.serve(&[]).claimed();
    assert!(daemon.greeting.contains("waiting to be set up"));
    for (method, path) in [("GET", "/api/status"), ("POST", "/api/actions/unpark"), ("POST", "/mcp")] {
        let (status, answer) = daemon.send(method, path, &daemon.token, json!({}));
        assert!(status == 503 && answer.to_string().contains("not been set up"), "{path}: {answer}");
    }
    assert_eq!(daemon.get("/api/setup")["site"], Value::Null);
    assert_eq!(daemon.send("PUT", "/api/setup", &daemon.token, json!({})).0, 400);
    assert_eq!(search(&daemon, &indi)["site"], "45.5° N, 110.25° W");
    indi.assert_only_asked();
    assert!(!home.path(CONFIG).exists());

    save(&daemon, json!({"name": "Shed", "owners_time_zone": "America/Denver"}));
    assert_eq!(daemon.get("/api/status")["name"], "Shed");
    assert_eq!(daemon.get("/api/equipment")["camera"]["name"], "Main");
    assert_check(&daemon.get("/api/doctor"), "time_zone", "ok", "America/Denver");
    let entries = journal(&daemon);
    assert!(entries[0].contains("claimed") && entries[1].contains("110.25° west"), "{entries:?}");
    assert_eq!((entries[2].as_str(), home.verify().0), ("The rig started.", 0));
    daemon.signal("TERM");
    assert!(daemon.child.wait().unwrap().success());
}

#[test]
fn a_later_save_keeps_agents_and_the_owners_programs_and_can_set_no_program() {
    let indi = MockIndi::usual();
    let programs = "restart_command = ['true']\n[solver]\nprogram = 'astap'\n";
    let mut home = Home::with_config(format!(
        "site = {{ latitude = 45, longitude = -110 }}\n[camera]\ndriver = 'indi'\naddress = '{}'\ndevice = 'Old'\n{programs}",
        indi.address
    ));
    // As a Pi comes, wherever it stands.
    home.zone = "Europe/London";
    let daemon = home.serve(&["--config", "rig.toml"]).claimed();
    let key = daemon.add_agent("Scout", "ask");
    search(&daemon, &indi);
    let before = home.read("rig.toml");
    for answers in [
        json!({"solver": {"program": "astap", "path": "/bin/sh"}}),
        json!({"restart_command": ["sh"]}),
        json!({"devices": {"camera": {"restart_command": ["sh"]}}}),
        json!({"devices": {"camera": "Main', restart_command = ['sh']"}}),
        json!({"time_zone": "UTC'\nsolver.path = '/bin/sh"}),
        json!({"site": "45, 110", "owners_time_zone": "America/Denver"}),
        json!({"home_network": true}),
    ] {
        assert_eq!(daemon.send("PUT", "/api/setup", &daemon.token, answers.clone()).0, 400, "{answers}");
    }
    assert_eq!(home.read("rig.toml"), before);

    let name = "\"\nsolver.path = \"/bin/sh";
    save(&daemon, json!({"name": name, "devices": {"camera": "Main", "mount": "none"}}));
    let rig = daemon.tool(&key, "explain_rig");
    assert_eq!([&rig["trust"], &rig["name"]], ["ask", &name.replace('\n', " ")]);
    assert_eq!(daemon.get("/api/equipment")["camera"]["name"], "Main");
    assert!(home.read("rig.toml").ends_with(programs));
    assert_eq!(home.read("rig.toml.1.bak"), before);
    assert!(journal(&daemon).ends_with(&["The rig shut down.".into(), "The rig started.".into()]));
}

#[test]
fn a_save_that_the_rig_could_not_start_from_is_refused_and_the_app_stays_up() {
    let site = "site = { latitude = 45, longitude = -110 }\n";
    let home = Home::with_config(site);
    let daemon = home.serve(&["--config", "rig.toml"]).claimed();
    for (edit, cause) in
        [("limts = 1", "line 2"), ("frames_folder = '../rig.toml/lights'", "folder for frames")]
    {
        std::fs::write(home.path("rig.toml"), format!("{site}{edit}")).unwrap();
        let (status, answer) = daemon.send("PUT", "/api/setup", &daemon.token, json!({"name": "Shed"}));
        assert!(status == 409 && answer.to_string().contains(cause), "{answer}");
    }
    assert_eq!(daemon.get("/api/status")["name"], "Nightwarden");
}
