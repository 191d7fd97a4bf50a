//! Subcommands, flags and exit codes.

use serde_json::json;

use crate::daemon::{Home, SIM};

#[test]
fn verify_exits_0_when_intact_1_when_tampered_with_and_2_with_no_journal() {
    let home = Home::new();
    let assert_verdict = |code, words| {
        let verdict = home.verify();
        assert!(verdict.0 == code && verdict.1.contains(words), "{verdict:?}");
    };
    assert_verdict(2, "there is no journal in data");
    assert!(!home.path("data").exists());
    let daemon = home.serve(&SIM).claimed();
    assert_verdict(0, "intact");
    let database = rusqlite::Connection::open(home.path("data/nightwarden.db")).unwrap();
    database.execute("UPDATE journal SET text = 'Nothing happened.' WHERE id = 2", []).unwrap();
    assert_verdict(1, "entry 2 was edited");
    drop(daemon);
    database.execute("DELETE FROM journal WHERE id = 1", []).unwrap();
    assert_verdict(1, "entry 1 is missing");
}

#[test]
fn a_bad_simulator_flag_is_named() {
    for (flag, cause) in [
        ("--sim-speed=0", "0.1 to 1000"),
        ("--sim-speed=1001", "0.1 to 1000"),
        ("--sim-speed=NaN", "0.1 to 1000"),
        ("--sim-site=45", "latitude and a longitude"),
        ("--sim-site=91,0", "-90 to 90"),
        ("--sim-site=45,250", "-180 to 180"),
        ("--sim-start=tonight", "2027-03-01T04:00:00Z"),
        ("--sim-start=2027-03-01T04:00:00", "2027-03-01T04:00:00Z"),
        ("--sim-start=0027-03-01T04:00:00Z", "1900 to 2100"),
        ("--sim-seed=-1", "invalid"),
    ] {
        Home::new().assert_will_not_serve(&["--sim", flag], &[flag.split('=').next().unwrap(), cause]);
    }
    Home::new().assert_will_not_serve(&["--sim-speed=2"], &["required", "--sim\n"]);
}

#[test]
fn the_simulator_starts_when_and_where_it_is_told() {
    let home = Home::new();
    let daemon = home
        .serve(&["--sim", "--sim-site", "-31.3,149.1", "--sim-start=2030-06-01T22:00:00+10:00"])
        .claimed();
    let rig = daemon.tool(&daemon.add_agent("Scout", "watch"), "explain_rig");
    assert_eq!(rig["site"], json!({"latitude": -31.3, "longitude": 149.1, "elevation_m": 0.0}));
    assert!(rig["status"]["time_utc"].as_str().unwrap().starts_with("2030-06-01T12:0"));
}

/// Each subcommand that has none of its own, with its help.
fn leaves(home: &Home, path: &[&str]) -> Vec<(String, String)> {
    let help = home.run(&[path, &["--help"]].concat()).1;
    let Some((_, list)) = help.split_once("Commands:\n") else { return vec![(path.join(" "), help)] };
    let names = list.lines().map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    names.flat_map(|name| leaves(home, &[path, &[name]].concat())).collect()
}

#[test]
fn no_subcommand_changes_trust() {
    // An agent often has a shell. Add to this list only what cannot change trust without the password.
    let harmless = [
        "setup",
        "doctor",
        "serve",
        "journal verify",
        "analyze",
        "solve",
        "inspect",
        "simulate",
        "bridge",
        "skill",
    ];
    let leaves = leaves(&Home::new(), &[]);
    assert!(leaves.len() >= 2);
    for (name, help) in leaves {
        assert!(harmless.contains(&name.as_str()), "{name}");
        // The bridge is an agent, and presents the key that the owner gave it.
        let is_own_key = |flag: &str| name == "bridge" && flag == "--key-file";
        for flag in help.split_whitespace().filter(|word| word.starts_with("--") && !is_own_key(word)) {
            assert!(
                !["trust", "agent", "password", "auth", "key"].iter().any(|word| flag.contains(word)),
                "{flag}"
            );
        }
    }
}
