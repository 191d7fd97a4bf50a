//! `nightwarden setup`. Each looks only at its own mocks.

use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::daemon::Home;
use crate::mock_indi::{Device, MockIndi, closed_port};

const LOOK: [&str; 5] = ["setup", "--config", "rig.toml", "--only-given", "--address"];

fn unattended(home: &Home, indi: &MockIndi, flags: &[&str]) -> (i32, String) {
    home.run(&[&LOOK[..], &[&indi.url(), "--yes"], flags].concat())
}

#[track_caller]
fn assert_ends((code, said): (i32, String), wanted_code: i32, words: &[&str]) {
    assert!(
        code == wanted_code && words.iter().all(|it| said.contains(it)),
        "wanted {words:?}: {code}, {said}"
    );
}

fn written(home: &Home) -> toml::Table {
    home.read("rig.toml").parse().unwrap()
}

#[test]
fn what_the_devices_know_is_written_and_nothing_is_written_to_them() {
    let (home, indi) = (Home::new(), MockIndi::usual());
    assert_ends(unattended(&home, &indi, &[]), 0, &["45.5° north, 110.25° west, according to EQ6"]);
    let link = format!("driver = \"indi\", address = \"{}\"", indi.address);
    assert_eq!(
        home.read("rig.toml").lines().skip(1).collect::<Vec<_>>(),
        [
            "site = { latitude = 45.5, longitude = -110.25, elevation_m = 1200.0 }",
            "optics = { focal_length_mm = 400.0 }",
            &format!("mount = {{ {link}, device = \"EQ6\", kind = \"german\" }}"),
            &format!("camera = {{ {link}, device = \"Main\" }}"),
        ]
    );
    indi.assert_only_asked();
    assert_ends(unattended(&home, &indi, &[]), 0, &[]);
    assert!(!home.path("rig.toml.1.bak").exists(), "a second run changes nothing");
}

#[test]
fn unattended_it_guesses_nothing_and_names_the_flags_that_it_needs() {
    let indi =
        MockIndi::start([Device::mount("EQ6", "0", "0"), Device::camera("Main"), Device::camera("Guide")]);
    let home = Home::new();
    let needs = ["--device camera=NAME", "\"Guide\", \"Main\" or none", "--mount-kind", "--site"];
    assert_ends(unattended(&home, &indi, &[]), 2, &needs);
    assert!(!home.path("rig.toml").exists());
    let flags =
        ["--device", "camera=main", "--mount-kind", "alt-az", "--site", "-31.25,149", "--epoch", "j2000"];
    assert_ends(unattended(&home, &indi, &flags), 0, &["31.25° south, 149° east"]);
    let file = written(&home);
    let values = [&file["camera"]["device"], &file["mount"]["kind"], &file["mount"]["epoch"]];
    assert_eq!(values.map(|value| value.as_str().unwrap()), ["Main", "alt-az", "j2000"]);
}

#[test]
fn a_west_longitude_without_its_sign_is_caught_whoever_gives_it() {
    let (mut home, indi) = (Home::new(), MockIndi::start([Device::mount("EQ6", "45.5", "110.25").german()]));
    home.zone = "America/Denver";
    for flags in [&[][..], &["--site", "45.5 110.25"]] {
        assert_ends(unattended(&home, &indi, flags), 2, &["America/Denver", "45.5° N, 110.25° W"]);
    }
    assert_ends(unattended(&home, &indi, &["--site", "45.5 N 110.25 E"]), 0, &["110.25° east"]);
}

#[test]
fn at_a_terminal_it_asks_again_until_each_answer_will_do() {
    let indi =
        MockIndi::start([Device::mount("EQ6", "0", "0"), Device::camera("Main"), Device::camera("Guide")]);
    let (home, url) = (Home::new(), indi.url());
    let arguments = [&LOOK[..], &[&url]].concat();
    let typed = "\n9\n2\n2\nhome\n33°52′S 151°12′E\n1,200\n40 m\nf/5\n650mm\nShed\ny\n";
    assert_ends(home.run_typing(&arguments, typed), 2, &["input ended", "--yes"]);
    assert!(!home.path("rig.toml").exists());
    let words = ["from 1 to 3", "such as 45.5 N", "That is 33.8667° south, 151.2° east", "█", ":4242"];
    assert_ends(home.run_typing(&arguments, &format!("{typed}\n")), 0, &words);
    let file = written(&home);
    let texts = [&file["name"], &file["listen"], &file["camera"]["device"], &file["mount"]["kind"]];
    assert_eq!(texts.map(|value| value.as_str().unwrap()), ["Shed", "0.0.0.0:4242", "Main", "fork"]);
    let numbers =
        [&file["site"]["latitude"], &file["site"]["elevation_m"], &file["optics"]["focal_length_mm"]];
    assert_eq!(numbers.map(|value| value.as_float().unwrap()), [-33.866667, 40.0, 650.0]);
}

#[test]
fn the_owners_keys_comments_link_and_permissions_outlast_it_with_a_copy_of_each_old_file() {
    let indi = MockIndi::usual();
    let before = "# My rig\nname = 'Backyard' # short\nsite.latitude = 50\nsite.longitude = 8\n\n\
        # Lent out\nfocuser = { driver = 'indi', device = 'EAF' }\n\n\
        [mount] # the old one\ndriver = 'alpaca'\ndevice = 0\nunique_id = 'a1'\nepoch = 'j2000'\n\
        restart_command = ['true']\n\n[limits]\n# The hedge\naltitude_floor_degrees = 25\n";
    let home = Home::new();
    std::fs::write(home.path("real.toml"), before).unwrap();
    std::fs::set_permissions(home.path("real.toml"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.toml", home.path("rig.toml")).unwrap();
    let flags = ["--device", "mount=EQ6", "--device", "focuser=none"];
    assert_ends(unattended(&home, &indi, &flags), 0, &["Focuser: removed", "real.toml.1.bak"]);
    let after = home.read("real.toml");
    let kept =
        ["# My rig\nname = 'Backyard' # short\nsite.latitude = 50\n", "# Lent out", "[mount] # the old one"];
    for text in
        kept.into_iter().chain(["restart_command = ['true']", "# The hedge\naltitude_floor_degrees = 25"])
    {
        assert!(after.contains(text), "no {text:?} in {after}");
    }
    assert!(["unique_id", "epoch", "EAF"].iter().all(|stale| !after.contains(stale)), "{after}");
    assert_eq!(home.path("real.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_ends(unattended(&home, &indi, &["--name", "Shed"]), 0, &[]);
    assert_eq!([home.read("real.toml.1.bak"), home.read("real.toml.2.bak")], [before, &after]);
}

#[test]
fn a_file_that_the_daemon_would_refuse_is_never_written() {
    let (before, indi) = ("limits.altitude_floor_degrees = 95\n", MockIndi::usual());
    let home = Home::with_config(before);
    assert_ends(unattended(&home, &indi, &[]), 2, &["line 1", "0 to 80"]);
    assert_eq!(home.read("rig.toml"), before);
}

#[test]
fn a_devices_name_stays_text_in_the_file_and_on_the_terminal() {
    let indi = MockIndi::start([Device::camera("A&quot; }\u{9b}2J\u{202e} \\ #")]);
    let home = Home::new();
    let (code, said) = unattended(&home, &indi, &["--site", "45,-110"]);
    assert!(code == 0 && !said.contains(['\u{9b}', '\u{202e}']), "{said}");
    assert_eq!(written(&home)["camera"]["device"].as_str(), Some("A\" }\u{9b}2J\u{202e} \\ #"));
}

#[test]
fn an_address_with_no_protocol_is_tried_with_each() {
    let (indi, phd2) = (MockIndi::usual(), TcpListener::bind("127.0.0.1:0").unwrap());
    let guider = phd2.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let greet = |mut it: std::net::TcpStream| {
            (it.write_all(b"{\"Event\":\"AppState\",\"State\":\"Stopped\"}\r\n"), it)
        };
        phd2.incoming().flatten().map(greet).collect::<Vec<_>>()
    });
    let home = Home::new();
    assert_ends(home.run(&[&LOOK[..], &[&indi.address, "--address", &guider, "--yes"]].concat()), 0, &[]);
    let file = written(&home);
    let values = [&file["mount"]["driver"], &file["guider"]["driver"], &file["guider"]["address"]];
    assert_eq!(values.map(|value| value.as_str().unwrap()), ["indi", "phd2", &guider]);
}

#[test]
fn finding_nothing_it_says_what_to_do() {
    let (home, (_socket, address)) = (Home::new(), closed_port());
    let advice = [&format!("Nothing answers at {address}"), "indiserver", "ASCOM Remote", "serve --sim"];
    assert_ends(home.run(&[&LOOK[..], &[&address, "--yes"]].concat()), 1, &advice);
    assert_ends(home.run(&[&LOOK[..], &["me@pi", "--yes"]].concat()), 2, &["--address", "a host and a port"]);
    assert!(!home.path("rig.toml").exists());
}
