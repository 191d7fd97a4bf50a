//! `nightwarden inspect`.

use std::fs;

use serde_json::{Value, json};

use crate::daemon::Home;

fn inspect(name: &str, text: &str, options: &[&str]) -> (i32, String) {
    let home = Home::new();
    fs::write(home.path(name), text).unwrap();
    home.run(&[&["inspect", name], options].concat())
}

#[test]
fn inspect_prints_a_sequence_or_a_horizon_as_json() {
    let printed = |name, text| serde_json::from_str::<Value>(&inspect(name, text, &["--json"]).1).unwrap();
    assert_eq!(
        printed("yard.hrz", "0 10\n90 20"),
        json!({"horizon": [[0.0, 10.0], [90.0, 20.0]], "skipped": []})
    );
    assert_eq!(
        printed("list.csv", "name,ra,dec,size\nBelt,5h 30m,-1,3"),
        json!({"name": "list", "before": [], "after": [], "skipped": ["column \"size\": not carried over"],
            "targets": [{"name": "Belt", "ra_hours": 5.5, "dec_degrees": -1.0, "frames": []}]})
    );
}

#[test]
fn inspect_shows_a_position_in_hours_minutes_and_seconds() {
    let (code, text) = inspect("list.csv", "name,ra,dec\nM31,10.6847,41.269", &[]);
    assert!(code == 0 && text.contains("RA 10h 41m 04.9s") && text.contains("read as hours"), "{text}");
}

#[test]
fn no_control_character_from_a_file_reaches_the_terminal() {
    let list = "name,ra,dec,\u{1b}[2J\nA\u{1b}[31m\u{9b}\u{7f}\u{7}B,1,2\n";
    for (name, text, options, expected_code) in [
        ("list.csv", list, &[][..], 0),
        ("list.csv", list, &["--json"], 0),
        ("plan.json", r#"{"\u001b[2J": 1}"#, &[], 2),
    ] {
        let (code, printed) = inspect(name, text, options);
        assert_eq!(code, expected_code, "{printed:?}");
        assert!(!printed.contains(|c: char| c.is_control() && c != '\n'), "{printed:?}");
    }
}

#[test]
fn a_queue_is_read_from_beside_its_list_and_from_nowhere_else() {
    let home = Home::new();
    let queue =
        "<SequenceQueue><Job><Exposure>7</Exposure><Type>Light</Type><Count>3</Count></Job></SequenceQueue>";
    let list = "<SchedulerList><Job><Name>A</Name><Sequence>../a.esq</Sequence>
        <Coordinates><J2000RA>1</J2000RA><J2000DE>2</J2000DE></Coordinates></Job></SchedulerList>";
    fs::create_dir(home.path("plans")).unwrap();
    fs::write(home.path("plans/night.esl"), list).unwrap();
    fs::write(home.path("a.esq"), queue).unwrap();
    let printed = || home.run(&["inspect", "plans/night.esl"]).1;
    assert!(printed().contains("could not be read"));
    std::os::unix::fs::symlink("../a.esq", home.path("plans/a.esq")).unwrap();
    assert!(printed().contains("it is a link"));
    fs::rename(home.path("a.esq"), home.path("plans/a.esq")).unwrap();
    assert!(printed().contains("3 x 7 s"));
}
