//! `nightwarden doctor`

use serde_json::Value;

use crate::daemon::Home;
use crate::mock_indi::{Device, MockIndi, closed_port};

const SITE: &str = "site = { latitude = 45.5, longitude = -110.25 }\n";
const DOCTOR: [&str; 5] = ["doctor", "--config", "rig.toml", "--data", "data"];

fn examine(home: &Home) -> Value {
    let (code, said) = home.run(&[&DOCTOR[..], &["--json"]].concat());
    let report: Value = serde_json::from_str(&said).unwrap();
    assert_eq!(code, i32::from(report["ok"] == false), "{said}");
    report
}

/// The words are in its message or its fix.
#[track_caller]
pub fn assert_check(report: &Value, name: &str, status: &str, words: &str) {
    let checks = report["checks"].as_array().unwrap();
    let check =
        checks.iter().find(|check| check["name"] == name).unwrap_or_else(|| panic!("no {name}: {report}"));
    assert!(check["status"] == status && check.to_string().contains(words), "{check}");
    assert_eq!(check["fix"].is_string(), status != "ok");
}

#[test]
fn a_sound_rig_passes_and_nothing_is_written_to_it_or_to_the_disk() {
    let indi = MockIndi::usual();
    let gear = indi.entry("mount", "EQ6") + &indi.entry("camera", "Main");
    let mut home = Home::with_config(format!("{SITE}{gear}optics.focal_length_mm = 400"));
    home.zone = "America/Denver";
    let report = examine(&home);
    assert_eq!(report["ok"], true, "{report}");
    for (name, words) in [
        ("mount", "EQ6 answers"),
        ("camera", "Main answers"),
        ("site", "110.25° west"),
        ("time_zone", "America/Denver"),
        ("solver", "2.15° by 1.43°"),
        ("weather_verdict", "cannot see rain"),
    ] {
        assert_check(&report, name, "ok", words);
    }
    assert!(report.to_string().contains("frames of this camera"));
    indi.assert_only_asked();
    assert_eq!(std::fs::read_dir(home.path("")).unwrap().count(), 1);
}

#[test]
fn each_fault_is_found_and_told_with_its_fix() {
    let (_socket, nowhere) = closed_port();
    let sky = sky::Sky::at(sky::Site::new(40.0, -105.0, 0.0).unwrap(), devices::Clock::system().now().utc);
    let late = ((sky.sidereal_time_hours() + 23.0) % 24.0).to_string();
    let mount = Device::mount("EQ6", "40", "255").with("Number", "TIME_LST", &[("LST", &late)]);
    let indi = MockIndi::start([mount, Device::camera("Main"), Device::thermometer("Probe")]);
    let gear =
        [("mount", "EQ6"), ("camera", "Main"), ("weather", "Probe")].map(|(role, it)| indi.entry(role, it));
    let home = Home::with_config(format!(
        "{SITE}{}optics.focal_length_mm = 2500\ntime_zone = 'Asia/Shanghai'\nframes_folder = '../rig.toml/lights'\n\
         all_sky = 'sky.jpg'\nguider = {{ driver = 'phd2', address = '{nowhere}' }}\n\
         roof = {{ driver = 'alpaca', address = '{nowhere}', device = 0 }}",
        gear.concat()
    ));
    std::fs::create_dir(home.path("data")).unwrap();
    let report = examine(&home);
    for (name, status, words) in [
        ("guider", "failed", "Enable Server"),
        ("roof", "failed", "Alpaca server"),
        ("weather", "ok", "Probe"),
        ("weather_verdict", "failed", "Add a safety monitor"),
        ("all_sky", "failed", "all_sky"),
        ("site", "warning", "the mount holds 40° north, 105° west"),
        ("time_zone", "failed", "wrong sign"),
        ("mount_clock", "failed", "sidereal time"),
        ("disk", "failed", "rig.toml is not a folder"),
        ("solver", "failed", "0.34° by 0.23°, too narrow"),
    ] {
        assert_check(&report, name, status, words);
    }
    indi.assert_only_asked();
}

#[test]
fn a_narrow_field_will_do_with_an_external_solver_that_exists() {
    let indi = MockIndi::usual();
    for (path, status, words) in [("/bin/sh", "ok", "external solver"), ("no-astap", "failed", "no-astap")] {
        let solver = format!("solver = {{ program = 'astap', path = '{path}' }}");
        let camera = indi.entry("camera", "Main");
        let home = Home::with_config(format!("{SITE}{camera}optics.focal_length_mm = 2500\n{solver}"));
        assert_check(&examine(&home), "solver", status, words);
    }
}

#[test]
fn it_reads_the_journal_beside_a_daemon_or_with_none_and_leaves_no_file() {
    let home = Home::with_config(SITE);
    let daemon = home.serve(&["--config", "rig.toml"]).claimed();
    assert_eq!(examine(&home)["ok"], true);
    let database = rusqlite::Connection::open(home.path("data/nightwarden.db")).unwrap();
    database.execute("UPDATE journal SET time = '2099-01-01T00:00:00.000Z' WHERE id = 1", []).unwrap();
    for report in [examine(&home), daemon.get("/api/doctor")] {
        assert!(report.to_string().contains("2099-01-01"), "{report}");
    }
    drop((daemon, database));
    let files = || std::fs::read_dir(home.path("data")).unwrap().count();
    let before = files();
    assert!(examine(&home).to_string().contains("2099-01-01") && files() == before);
}

#[test]
fn a_configuration_that_is_missing_or_wrong_is_the_one_failure() {
    let (code, said) = Home::new().run(&["doctor"]);
    assert!(code == 1 && said.contains("FAILED") && said.contains("Run nightwarden setup"), "{said}");
    assert_check(&examine(&Home::with_config("limts = 1")), "configuration", "failed", "line 1");
}
