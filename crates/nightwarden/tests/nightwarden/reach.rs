//! The skill, and what the bridge and the keys for remote access refuse.

use crate::daemon::Home;

#[test]
fn the_skill_is_printed_or_written_as_a_folder_and_a_zip() {
    let home = Home::new();
    let (code, text) = home.run(&["skill"]);
    assert!(code == 0 && text.starts_with("---\nname: nightwarden\n"), "{text}");
    assert_eq!(home.run(&["skill", "--out", "skills", "--zip", "skill.zip"]).0, 0);
    assert_eq!(home.read("skills/nightwarden/SKILL.md"), text);
    assert_eq!(std::fs::read(home.path("skill.zip")).unwrap(), reach::skill::zip().unwrap());
    let (code, complaint) = home.run(&["skill", "--out", "skill.zip"]);
    assert!(code == 2 && complaint.contains("cannot write skill.zip/nightwarden"), "{complaint}");
}

#[test]
fn a_bridge_that_cannot_start_says_why_and_shows_no_secret() {
    let home = Home::with_config("hunter2");
    for (options, cause) in [
        (&[][..], "NIGHTWARDEN_KEY"),
        (&["--key-file", "hunter2"], "--key-file cannot be read"),
        (&["--key-file", "rig.toml"], "not an agent's key"),
        (&["--url", "https://me:hunter2@rig.example"], "a name or a password"),
    ] {
        let (code, complaint) = home.run(&[&["bridge"], options].concat());
        assert!(code == 2 && complaint.contains(cause) && !complaint.contains("hunter2"), "{complaint}");
    }
}

#[test]
fn a_public_url_or_certificate_that_cannot_be_used_stops_the_start() {
    for (mistake, cause) in [
        ("public_url = 'http://rig.example'", "must begin with https://"),
        ("public_url = 'https://rig.example/app'", "under a path"),
        ("tls = { certificate = 'chain.pem' }", "missing field `key`"),
        ("tls = { certificate = 'chain.pem', key = 'key.pem' }", "chain.pem: No such file"),
    ] {
        Home::with_config(mistake)
            .assert_will_not_serve(&["--sim", "--config", "rig.toml"], &["line 1", cause]);
    }
}
