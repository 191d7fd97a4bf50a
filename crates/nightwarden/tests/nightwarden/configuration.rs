//! The configuration file. Most of these run with `--sim`, which reads it and connects to no gear.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use crate::daemon::Home;

const OPTIONS: [&str; 3] = ["--sim", "--config", "rig.toml"];
const OPENING: &str = "name = 'Backyard'\n# A comment\n";

#[test]
fn a_mistake_is_told_with_its_key_line_and_cause() {
    for (mistake, causes) in [
        ("limts = {}", ["line 3", "limts", "`limits`"]),
        ("[limits]\naltitude_floor = 20", ["line 4", "altitude_floor", "`altitude_floor_degrees`"]),
        (
            "[limits]\naltitude_floor_degrees = '20'",
            ["line 4", "altitude_floor_degrees", "expected a number"],
        ),
        ("[limits]\n\naltitude_floor_degrees = 95", ["line 5", "altitude_floor_degrees", "0 to 80"]),
        ("limits.sun_distance_degrees = nan", ["line 3", "sun_distance_degrees", "5 to 90"]),
        ("optics = { focal_length_mm = 0 }", ["line 3", "focal_length_mm", "1 to 100000"]),
        ("limits = { horizon = [[400, 10]] }", ["line 3", "horizon", "0 to 360"]),
        ("site = { latitude = 45, longitude = 250 }", ["line 3", "longitude", "-180 to 180"]),
        ("site = { latitude = 45 }", ["line 3", "longitude", "missing"]),
        ("time_zone = 'Mars/Olympus'", ["line 3", "time_zone", "Mars/Olympus"]),
        ("frames_folder = 7", ["line 3", "frames_folder", "expected"]),
        ("[run]\ndither = 3", ["line 4", "dither", "`dither_every`"]),
        ("[run]\ndither_every = -1", ["line 4", "dither_every", "-1"]),
        ("[run]\nflip_after_minutes = 0", ["line 4", "run.flip_after_minutes", "2 to 120"]),
        (
            "[run]\nsettle_seconds = 30\nsettle_timeout_seconds = 20",
            ["line 5", "run.settle_timeout_seconds", "35 to 900"],
        ),
        ("run.filter_offsets = { Ha = 1.5 }", ["line 3", "filter_offsets", "expected"]),
        ("name = 'Again'", ["line 3", "name", "duplicate"]),
        ("listen = 'everywhere'", ["line 3", "listen", "socket address"]),
        ("host_names = ['https://rig.example']", ["line 3", "host_names", "no scheme"]),
        ("mount = 'EQ6'", ["line 3", "mount", "driver, address and device"]),
        (
            "mount = { driver = 'indi', address = 'pi:indi', device = 'EQ6' }",
            ["line 3", "address", "a host and a port"],
        ),
        ("[guider]\ndriver = 'phd2'\nshared = 'yes'", ["line 5", "shared", "boolean"]),
        ("[guider]\ndriver = 'phd2'\nrestart_command = []", ["line 5", "restart_command", "such as [\""]),
        ("[mount]\ndriver = 'indi'\nrestart_command = 'a b'", ["line 5", "restart_command", "no shell"]),
        ("[camera]\ndriver = 'indi'\nrestart_command = [' ']", ["line 5", "restart_command", "a program"]),
        ("[weather]\ndriver = 'indi'\nrestart_command = ['a', 1]", ["line 5", "restart_command", "quotes"]),
        ("roof = { driver = 'indi' }", ["line 3", "roof.device", "missing"]),
        ("guider = { driver = 'indi' }", ["line 3", "guider.driver", "`phd2`"]),
        ("guider = { driver = 'phd2', device = 0 }", ["line 3", "guider.device", "only for INDI"]),
        ("camera = { driver = 'phd2' }", ["line 3", "camera.driver", "`indi` or `alpaca`"]),
        ("[mount]\ndriver = 'indi'\ndevice = 0", ["line 5", "mount.device", "name on the INDI server"]),
        ("[mount]\ndriver = 'alpaca'\ndevice = 'EQ6'", ["line 5", "mount.device", "number on the Alpaca"]),
        ("[cover]\ndriver = 'alpaca'\ndevice = -1", ["line 5", "cover.device", "such as 0"]),
        ("[cover]\ndriver = 'alpaca'\naddress = 'me@pi:80'", ["line 5", "address", "a host and a port"]),
        ("[switch]\ndriver = 'indi'\nunique_id = 'a'", ["line 5", "switch.unique_id", "only for an Alpaca"]),
        ("[camera]\ndriver = 'indi'\nkind = 'fork'", ["line 5", "camera.kind", "only for the mount"]),
        ("[mount]\ndriver = 'indi'\nkind = 'altaz'", ["line 5", "kind", "`alt-az`"]),
        ("[cover]\ndriver = 'indi'\nclears_telescope = true", ["line 5", "cover.clears_telescope", "roof"]),
        ("all_sky = 'ftp://camera/sky.jpg'", ["line 3", "all_sky", "http"]),
    ] {
        let home = Home::with_config(format!("{OPENING}{mistake}\n"));
        home.assert_will_not_serve(&OPTIONS, &[&causes[..], &["rig.toml"]].concat());
        assert!(!home.path("data").exists());
    }
}

#[test]
fn a_missing_or_unreadable_file_is_told_what_to_do() {
    Home::new().assert_will_not_serve(&OPTIONS, &["rig.toml", "No such file"]);
    Home::with_config(OPENING).assert_will_not_serve(&OPTIONS[1..], &["no site", "east positive"]);
    Home::with_config("name = ' '").assert_will_not_serve(&OPTIONS, &["line 1", "name is blank"]);
    Home::with_config(b"name = 'Caf\xe9'").assert_will_not_serve(&OPTIONS, &["UTF-8"]);
    Home::with_config("\n".repeat((1 << 20) + 1)).assert_will_not_serve(&OPTIONS, &["1048576 bytes"]);
}

#[test]
fn the_manuals_example_takes_effect_even_as_windows_saves_it() {
    let manual = include_str!("../../../../docs/configuration.md");
    let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let home = Home::with_config(format!("\u{feff}{}", example.replace('\n', "\r\n")));
    let daemon = home.serve(&OPTIONS).claimed();
    let rig = daemon.tool(&daemon.add_agent("Scout", "watch"), "explain_rig");
    assert_eq!(rig["name"], "Backyard");
    assert_eq!([&rig["site"]["longitude"], &rig["limits"]["altitude_floor_degrees"]], [-110.0, 20.0]);
}

#[test]
fn a_configured_guider_is_dialled_and_read() {
    let phd2 = TcpListener::bind("127.0.0.1:0").unwrap();
    let guider = format!("guider = {{ driver = 'phd2', address = '{}' }}", phd2.local_addr().unwrap());
    let home = Home::with_config(format!("site = {{ latitude = 45, longitude = -110 }}\n{guider}"));
    let daemon = home.serve(&OPTIONS[1..]).claimed();
    let (mut socket, _) = phd2.accept().unwrap();
    socket.write_all(b"{\"Event\":\"AppState\",\"State\":\"Paused\"}\r\n").unwrap();
    // A second round of polls comes only once the greeting has been heard.
    let mut requests = BufReader::new(&socket).lines().map(Result::unwrap);
    assert!(requests.nth(3).unwrap().contains("get_app_state"));
    assert_eq!(daemon.get("/api/guiding")["state"], "paused");
    assert_eq!(daemon.get("/api/equipment")["guider"]["driver"], "phd2");
}

#[test]
fn the_folder_for_frames_is_made_where_it_is_wanted_and_never_holds_simulated_ones() {
    let site = "site = { latitude = 45, longitude = -110 }";
    let elsewhere = Home::new();
    let absolute = elsewhere.path("disk/lights");
    for folder in [Path::new("lights"), &absolute] {
        let home = Home::with_config(format!("{site}\nframes_folder = '{}'", folder.display()));
        let (wanted, usual) = (home.path("data").join(folder), home.path("data/frames"));
        drop(home.serve(&OPTIONS));
        assert!(usual.is_dir() && !wanted.exists());
        drop(home.serve(&OPTIONS[1..]));
        assert!(wanted.is_dir());
    }
    Home::with_config(format!("{site}\nframes_folder = '../rig.toml/lights'"))
        .assert_will_not_serve(&OPTIONS[1..], &["folder for frames", "rig.toml/lights"]);
}
