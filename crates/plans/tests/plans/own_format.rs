//! Our own JSON.

use plans::limits::{MOST_BYTES, MOST_TARGETS};
use serde_json::{Value, json};

use crate::reading::{assert_refused, read, sequence};

fn smallest() -> Value {
    json!({"name": "M81 LRGB", "before": ["unpark"], "after": ["park"],
        "targets": [{"name": "M81", "ra_hours": 9.9259, "dec_degrees": 69.0653,
            "frames": [{"filter": "L", "seconds": 120.0, "count": 30}]}]})
}

/// The manual's example, which uses every field.
pub fn fullest() -> Value {
    let manual = include_str!("../../../../docs/plans.md");
    let example = manual.split("```json").nth(2).unwrap().split("```").next().unwrap();
    serde_json::from_str(example).unwrap()
}

fn with(parent: &str, field: &str, value: Value) -> Value {
    let mut plan = smallest();
    plan.pointer_mut(parent).unwrap()[field] = value;
    plan
}

#[test]
fn a_sequence_is_written_back_as_it_was_read() {
    for plan in [smallest(), fullest()] {
        let import = read("plan.json", &plan);
        assert_eq!(json!(sequence(&import)), plan);
        assert!(!sequence(&import).is_draft() && import.skipped.is_empty());
    }
}

#[test]
fn a_bad_row_is_refused_with_its_place_and_cause() {
    for (field, value, cause) in [
        (
            "seconds",
            json!(0),
            "targets[0] \"M81\": frames[0]: seconds is 0.0, but an exposure must be longer",
        ),
        ("seconds", json!(-5), "seconds is -5.0"),
        ("seconds", json!(1e300), "seconds is 1e300"),
        ("count", json!(0), "count is 0"),
        ("count", json!(2.5), "targets[0].frames[0].count: it must be a whole number"),
        ("count", json!(null), "or \"until_end\", not null"),
        ("gain", json!(-1), "frames[0].gain: it must be a whole number"),
        ("binning", json!(0), "binning is 0"),
        ("filter", json!(" "), "filter is empty"),
        ("exposure", json!(3), "unknown field `exposure`"),
        ("per_turn", json!(2), "interleaved"),
        ("auto_exposure", json!(true), "only for flats"),
    ] {
        assert_refused("plan.json", with("/targets/0/frames/0", field, value), cause);
    }
}

#[test]
fn a_bad_target_is_refused_with_its_cause() {
    let endless_first = json!([{"seconds": 1, "count": "until_end"}, {"seconds": 1, "count": 1}]);
    for (field, value, cause) in [
        ("ra_hours", json!(202.47), "ra_hours is 202.47, but it must be in hours"),
        ("dec_degrees", json!(91), "dec_degrees is 91"),
        ("dec_degrees", json!(null), "needs both"),
        ("start", json!("10pm"), "targets[0].start: it must be sunset, dusk"),
        ("end", json!("2027-03-01T04:00:00Z"), "such as 22:30"),
        ("min_altitude_degrees", json!(95), "from -90.0 to 90.0"),
        ("name", json!("x".repeat(301)), "longer than 300"),
        ("frames", endless_first, "would never be taken"),
    ] {
        assert_refused("plan.json", with("/targets/0", field, value), cause);
    }
    let mut backwards = with("/targets/0", "start", json!("dawn"));
    backwards["targets"][0]["end"] = json!("dusk");
    assert_refused("plan.json", backwards, "end (dusk) must come after start (dawn)");
}

#[test]
fn nan_is_refused_in_a_file_and_in_a_sequence_built_by_code() {
    let text = smallest().to_string().replace("9.9259", "NaN");
    assert_refused("plan.json", &text, "targets[0].ra_hours");
    assert_refused("plan.json", &text, "must be finite");
    let mut plan = sequence(&read("plan.json", smallest())).clone();
    plan.targets[0].frames[0].seconds = f64::NAN;
    assert!(plan.check().unwrap_err().to_string().contains("seconds is NaN"));
}

#[test]
fn a_field_given_twice_is_refused() {
    assert_refused("plan.json", r#"{"name": "a", "targets": [], "name": "b"}"#, "duplicate field `name`");
}

#[test]
fn a_whole_number_may_have_a_decimal_point() {
    let plan = with("/targets/0/frames/0", "count", json!(30.0));
    assert_eq!(read("plan.json", plan), read("plan.json", smallest()));
}

#[test]
fn awkward_names_are_kept_as_they_are() {
    for name in ["3I/ATLAS", "Sgr A*", "../x", "CON", "M31\0", &"é".repeat(300)] {
        let import = read("plan.json", with("/targets/0", "name", json!(name)));
        assert_eq!(sequence(&import).targets[0].name, name);
    }
}

#[test]
fn lights_with_no_position_make_a_draft_and_darks_do_not() {
    let is_draft = |targets| sequence(&read("plan.json", with("", "targets", targets))).is_draft();
    let unplaced = |kind| json!([{"name": "a", "frames": [{"kind": kind, "seconds": 1, "count": 1}]}]);
    assert!(is_draft(unplaced("light")) && is_draft(json!([])));
    assert!(!is_draft(unplaced("dark")));
}

#[test]
fn files_past_the_limits_are_refused() {
    let targets = vec![json!({"name": "a", "frames": []}); MOST_TARGETS + 1];
    assert_refused("plan.json", with("", "targets", json!(targets)), "more than 5000");
    assert_refused("plan.json", " ".repeat(MOST_BYTES + 1), "larger than 8 MiB");
    assert_refused("plan.json", "[".repeat(100_000), "recursion limit");
}

#[test]
fn text_is_utf_8_with_or_without_a_mark() {
    assert_eq!(read("plan.json", format!("\u{feff}{}", smallest())), read("plan.json", smallest()));
    let error = plans::import("list.csv", b"name,ra,dec\nM1,5h,22\xb0", |_| Ok(Vec::new())).unwrap_err();
    assert!(error.to_string().contains("save it as UTF-8"));
}
