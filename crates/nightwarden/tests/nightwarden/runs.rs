//! The sample Library, and the settings that shape a run.

use serde_json::{Value, json};

use crate::daemon::{Daemon, Home, SIM};

fn library(daemon: &Daemon) -> Vec<Value> {
    daemon.get("/api/sequences")["sequences"].as_array().unwrap().clone()
}

fn route(sequence: &Value) -> String {
    format!("/api/sequences/{}", sequence["id"].as_str().unwrap())
}

#[test]
fn every_sample_can_start_in_either_hemisphere_in_summer_and_winter() {
    for (site, start) in [
        ("45,-110", "2027-01-10T04:00:00Z"),
        ("45,-110", "2027-06-21T07:00:00Z"),
        ("-31,149", "2027-01-10T12:00:00Z"),
        ("-31,149", "2027-06-21T10:00:00Z"),
    ] {
        for index in 0..3 {
            // A rig for each, since a stopped run leaves the gear wherever it had got to.
            let home = Home::new();
            let daemon = home.serve(&["--sim", "--sim-site", site, "--sim-start", start]).claimed();
            let samples = library(&daemon);
            assert_eq!(samples.len(), 3);
            let sample = &samples[index];
            assert_eq!(daemon.get(&route(sample))["problems"], json!([]), "{site} {start} {sample}");
            let answer =
                daemon.owner("POST", "/api/actions/start_sequence", json!({"sequence": sample["id"]}));
            assert_eq!(answer["status"], "started", "{site} {start} {sample}: {answer}");
            assert_eq!(daemon.get("/api/run")["sequence"], sample["name"]);
        }
    }
}

#[test]
fn the_samples_are_given_once_and_only_to_a_simulated_rig() {
    let home = Home::new();
    drop(home.serve(&SIM));
    let first = home.serve(&SIM).claimed();
    assert_eq!(library(&first).len(), 3);
    for sample in library(&first) {
        assert_eq!(first.send("DELETE", &route(&sample), &first.token, json!({})).0, 204);
    }
    let token = first.token.clone();
    drop(first);
    let mut second = home.serve(&SIM);
    second.token = token;
    assert!(library(&second).is_empty());

    let real = Home::with_config("site = { latitude = 45, longitude = -110 }");
    assert!(library(&real.serve(&["--config", "rig.toml"]).claimed()).is_empty());
}

#[test]
fn a_time_in_a_sequence_is_read_on_the_configured_clock() {
    // The rig starts at 21:00 in Denver, which is 20:00 in Los Angeles.
    for (zone, hours) in [("America/Denver", 2.0), ("America/Los_Angeles", 3.0)] {
        let home = Home::with_config(format!("time_zone = '{zone}'"));
        let daemon = home.serve(&[&SIM[..], &["--config", "rig.toml"]].concat()).claimed();
        let frames = json!([{"kind": "dark", "seconds": 1, "count": 1}]);
        let late =
            json!({"name": "Late", "targets": [{"name": "Darks", "start": "23:00", "frames": frames}]});
        daemon.owner("POST", "/api/sequences", late);
        daemon.owner("POST", "/api/actions/start_sequence", json!({"sequence": "Late"}));
        let run = daemon.get("/api/run");
        assert!((run["seconds_left"].as_f64().unwrap() / 3600.0 - hours).abs() < 0.1, "{zone}: {run}");
    }
}
