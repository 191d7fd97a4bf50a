//! Restart commands. Each script runs in the daemon's home folder, and leaves its traces there.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::{Value, json};

use crate::daemon::{Daemon, Home, SIM, signal};

const OPTIONS: [&str; 2] = ["--config", "rig.toml"];
const SITE: &str = "site = { latitude = 45, longitude = -110 }";
const SCRIPT: &str = "['/bin/sh', 'restart.sh']";

/// A rig whose guider picks up and says nothing.
fn home(command: &str, script: &str) -> (Home, TcpListener) {
    let phd2 = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = phd2.local_addr().unwrap();
    let guider = format!("driver = 'phd2'\naddress = '{address}'\nrestart_command = {command}");
    let home = Home::with_config(format!("{SITE}\n[guider]\n{guider}"));
    fs::write(home.path("restart.sh"), script).unwrap();
    (home, phd2)
}

fn restart(daemon: &Daemon, device: &str) {
    assert_eq!(daemon.owner("POST", "/api/actions/restart", json!({"device": device}))["status"], "started");
}

fn restarting(home: &Home) -> Daemon {
    let daemon = home.serve(&OPTIONS).claimed();
    restart(&daemon, "guider");
    daemon
}

#[track_caller]
fn until<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let pause = || std::thread::sleep(Duration::from_millis(50));
    (0..400).find_map(|_| look().or_else(|| (pause(), None).1)).expect("it did not happen in time")
}

#[track_caller]
fn entry_with(daemon: &Daemon, words: &str) -> String {
    until(|| {
        let journal = daemon.get("/api/journal");
        let entries = journal["entries"].as_array().unwrap();
        entries
            .iter()
            .map(|entry| entry["text"].as_str().unwrap().to_owned())
            .find(|text| text.contains(words))
    })
}

#[track_caller]
fn line_in(home: &Home, name: &str) -> String {
    until(|| Some(fs::read_to_string(home.path(name)).ok()?.strip_suffix('\n')?.into()))
}

#[test]
fn a_silent_phd2_is_restarted_dialled_again_and_told_to_connect() {
    let (home, phd2) = home(SCRIPT, "echo yes > ran");
    let daemon = home.serve(&OPTIONS).claimed();
    let (frozen, _) = phd2.accept().unwrap();
    restart(&daemon, "guider");
    line_in(&home, "ran");
    drop(frozen);

    let (mut socket, _) = phd2.accept().unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    socket.write_all(b"{\"Event\":\"AppState\",\"State\":\"Stopped\"}\r\n").unwrap();
    let lines = BufReader::new(&socket).lines().take(30);
    let mut requests = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let connect = requests.find(|request| {
        write!(&socket, "{}\r\n", json!({"jsonrpc": "2.0", "result": 0, "id": request["id"]})).unwrap();
        request["method"] == "set_connected"
    });
    assert_eq!(connect.unwrap()["params"], json!([true]));
    entry_with(&daemon, "The guider has been restarted, and answers.");
}

#[test]
fn each_device_runs_its_own_command_with_no_shell_and_no_input() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let devices = ["mount", "camera", "focuser", "filter_wheel", "weather", "guider"];
    let entries = devices.map(|device| {
        let driver = if device == "guider" { "'phd2'" } else { "'indi'\ndevice = 'Any'" };
        let command = format!("['/bin/sh', 'restart.sh', '{device}', '$HOME; two *']");
        let address = server.local_addr().unwrap();
        format!(
            "[{device}]\ndriver = {driver}\naddress = '{address}'\nshared = true\nrestart_command = {command}"
        )
    });
    let home = Home::with_config(format!("{SITE}\n{}", entries.join("\n")));
    fs::write(home.path("restart.sh"), "read -r input || echo \"$2\" > \"$1\"").unwrap();
    let daemon = home.serve(&OPTIONS).claimed();
    for device in devices {
        assert!(!home.path(device).exists());
        let is_started =
            || daemon.owner("POST", "/api/actions/restart", json!({"device": device}))["status"] == "started";
        until(|| is_started().then_some(()));
        assert_eq!(line_in(&home, device), "$HOME; two *");
        assert!(!is_started(), "the first restart is still waiting for its device");
        daemon.owner("POST", "/api/actions/halt", json!({}));
    }
}

#[test]
fn a_failure_is_told_with_its_status_and_the_end_of_what_it_said() {
    let script = "echo $$ > id; printf 'first %0200000d\\nno display\\n' 0 >&2; exit 3";
    let (home, _phd2) = home(SCRIPT, script);
    let daemon = restarting(&home);
    let alert = entry_with(&daemon, "restart command failed");
    assert!(alert.contains("status: 3") && alert.contains("000 no display"), "{alert}");
    assert!(!alert.contains("first") && alert.len() < 500, "{alert}");
    assert!(!signal("0", &line_in(&home, "id")), "it is left as a zombie");
}

#[test]
fn a_missing_program_is_named() {
    let (home, _phd2) = home("['./absent']", "");
    let alert = entry_with(&restarting(&home), "restart command failed");
    assert!(alert.contains("./absent") && alert.contains("No such file"), "{alert}");
}

#[test]
fn what_a_command_leaves_running_outlives_the_rig_and_holds_nothing_of_its() {
    let server = "echo up > up; n=0\n\
        while [ ! -e speak ] && [ $((n += 1)) -lt 300 ]; do sleep 0.1; done\n\
        echo out && echo err >&2 && echo yes > spoke";
    // A shell has its background jobs ignore Ctrl-C, which `env` undoes.
    let (mut home, _phd2) = home(SCRIPT, "env --default-signal=INT /bin/sh server.sh &\nexit 7");
    home.own_group = true;
    fs::write(home.path("server.sh"), server).unwrap();
    let mut daemon = restarting(&home);
    entry_with(&daemon, "status: 7");
    line_in(&home, "up");
    daemon.press_ctrl_c();
    assert!(daemon.child.wait().unwrap().success());

    let _again = home.serve(&["--config", "rig.toml", "--listen", &daemon.address]);
    assert!(!home.path("spoke").exists());
    fs::write(home.path("speak"), "").unwrap();
    line_in(&home, "spoke");
}

#[test]
fn the_simulator_never_runs_the_files_commands() {
    let (home, _phd2) = home(SCRIPT, "echo yes > ran");
    let daemon = home.serve(&[&SIM[..], &OPTIONS, &["--sim-speed", "20"]].concat()).claimed();
    restart(&daemon, "guider");
    entry_with(&daemon, "The guider has been restarted");
    assert!(!home.path("ran").exists());
}
