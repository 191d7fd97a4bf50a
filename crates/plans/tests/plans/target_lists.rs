//! Target lists in CSV.

use crate::reading::{assert_at, assert_listed, assert_refused, read, sequence};

pub const MOSAIC: &str = "Pane, RA, DEC, Position Angle (East), Overlap
Center, 5hr 30' 00\", -00º 30' 00\", 10.00, 10%
Pane 1, 5hr 30' 00\"\", -00º 30' 00\"\", -10.00, 10%
";

#[test]
fn a_mosaic_gives_its_panes_and_not_its_center() {
    let import = read("belt.csv", MOSAIC);
    let [pane] = &sequence(&import).targets[..] else { panic!("{import:?}") };
    assert_at(pane, "Pane 1", 5.5, -0.5);
    assert_eq!(pane.position_angle_degrees, Some(350.0));
    assert_listed(&import, "line 2: the center");
    assert_listed(&import, "column \"Overlap\"");
}

#[test]
fn a_position_reads_the_same_however_the_list_is_written() {
    for text in [
        "name,ra,dec\nBelt,05:30:00,-00:30:00",
        "Name;RA (h);Dec\r\nBelt;5,5;-0,5\r\n;;\r\n",
        "My list\r\rObject\tDEC\tRA\rBelt\t-00 30 00\t05h 30m",
        "name,ra_degrees,dec_degrees\nBelt,82.5,-0.5",
        "name,ra,dec\nBelt,82.5°,−0.5°",
        "Name,RA (jNow),Dec (jNow),RA (j2000),Dec (j2000)\nBelt,5.52,-0.48,5.5,-0.5",
        "Catalogue Entry,Familiar Name,ra,dec,epoch\n,Belt,5.5,-0.5,2451950.5",
    ] {
        assert_at(&sequence(&read("list.csv", text)).targets[0], "Belt", 5.5, -0.5);
    }
}

#[test]
fn a_bare_right_ascension_is_hours_and_that_is_said() {
    assert_listed(&read("list.csv", "name,ra,dec\nM31,10.6847,41.27"), "read as hours");
    assert!(read("list.csv", "name,ra_hours,dec\nM31,0.7123,41.27").skipped.is_empty());
}

#[test]
fn one_right_ascension_in_degrees_refuses_the_whole_list() {
    assert_refused("list.csv", "name,ra,dec\nM31,10.6847,41.27\nM51,202.47,47.2", "line 3: RA is 202.47");
}

#[test]
fn positions_of_another_epoch_are_refused() {
    assert_refused("list.csv", "name,RA (jNow),Dec (jNow)\nA,1,2", "not J2000");
    assert_refused("list.csv", "name,ra,dec,equinox\nA,1,2,B1950", "must be J2000");
}

#[test]
fn a_bad_row_is_listed_by_its_line_and_the_rest_are_read() {
    let import = read("list.csv", "name,ra,dec\r\n\r\nA,1,95\r\nB,2,3\r\nC,4,5,6\r\n0,0,0\r\n");
    assert_eq!(sequence(&import).targets.len(), 1);
    for words in ["line 3: dec_degrees is 95", "line 5: the row has more fields", "line 6: a row at 0, 0"] {
        assert_listed(&import, words);
    }
}

#[test]
fn the_list_of_what_was_skipped_has_an_end() {
    let import = read("list.csv", format!("name,ra_hours,dec\nA,1,2\n{}", "B,x,y\n".repeat(1_500)));
    assert_eq!(import.skipped[1_000..], ["and 500 more"]);
    assert_refused("list.csv", format!("name,ra,dec\n{}", "B,x,y\n".repeat(5_001)), "more than 5000");
}

#[test]
fn two_columns_of_numbers_with_no_header_are_not_guessed_at() {
    assert_refused("list.csv", "5.5,20\n6.5,30\n", "needs a header row");
}
