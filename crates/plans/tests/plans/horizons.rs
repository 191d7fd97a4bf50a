//! Horizon files.

use crate::reading::{assert_listed, assert_refused, horizon, read};

#[test]
fn a_horizon_reads_the_same_however_it_is_written() {
    for (name, text) in [
        ("yard.hrz", "Az El\r\n180 20.5\r\n# the oak\r\n0 10\r\n"),
        ("yard.txt", "0;10\n180;20,5 # the oak"),
        ("yard.txt", "0, 10\r180,20.5"),
        ("yard.csv", "Altitude,Azimuth\n10,0\n20.5,180"),
        ("YARD.HPTS", "[[10, 0], [20.5, 180]]"),
        ("yard.json", r#"{"horizon": [[0, 10], [180, 20.5]], "skipped": []}"#),
    ] {
        let import = read(name, text);
        assert_eq!(horizon(&import).points(), [(0.0, 10.0), (180.0, 20.5)], "{text}");
        assert!(import.skipped.is_empty(), "{text}");
    }
}

#[test]
fn the_last_of_two_points_at_one_azimuth_wins_and_stray_lines_are_listed() {
    let import = read("yard.txt", "0 10\n90 20\n90 30\nthe shed\n");
    assert_eq!(horizon(&import).altitude_at(45.0), Some(20.0));
    assert_listed(&import, "gives way to the later 30");
    assert_listed(&import, "line 4");
}

#[test]
fn north_takes_the_nearest_point_in_ninas_format_and_a_straight_line_in_others() {
    let north = |name| horizon(&read(name, "10 10\n330 30")).altitude_at(0.0);
    assert_eq!([north("yard.hrz"), north("yard.txt")], [Some(10.0), Some(15.0)]);
}

#[test]
fn what_cannot_be_a_horizon_is_refused() {
    assert_refused("yard.hrz", "0 10\n20 180", "line 2: a horizon altitude is 180");
    assert_refused("yard.hrz", "0 NaN", "finite");
    assert_refused("notes.txt", "buy a dew heater", "no horizon");
    assert_refused("yard.hpts", "[]", "no horizon points");
    assert_refused("yard.json", "[[10, 0]]", "must be named .hpts");
}
