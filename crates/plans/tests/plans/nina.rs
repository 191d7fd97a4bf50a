//! N.I.N.A. sequences and templates.

use plans::{After, Before, Import, Order, TimeOfNight};
use serde_json::{Value, json};

use crate::reading::{assert_at, assert_listed, assert_refused, read, rows, sequence};

fn item(kind: &str, mut fields: Value) -> Value {
    fields["$type"] = json!(format!("NINA.Sequencer.Anywhere.{kind}, NINA.Sequencer"));
    fields
}

fn bare(kind: &str) -> Value {
    item(kind, json!({}))
}

fn container(conditions: &[Value], items: &[Value]) -> Value {
    item("SequentialContainer", json!({"Conditions": {"$values": conditions}, "Items": {"$values": items}}))
}

fn times(iterations: u32, items: &[Value]) -> Value {
    container(&[item("LoopCondition", json!({"Iterations": iterations, "CompletedIterations": 1}))], items)
}

fn at_time(kind: &str, provider: &str) -> Value {
    item(kind, json!({"Hours": 3, "Minutes": 30, "Seconds": 0, "SelectedProvider": bare(provider)}))
}

fn filter(name: &str) -> Value {
    item("SwitchFilter", json!({"Filter": {"$id": name, "_name": name}}))
}

fn expose(seconds: f64) -> Value {
    item("TakeExposure", json!({"ExposureTime": seconds, "Gain": -1, "ImageType": "LIGHT"}))
}

/// At 5h 30m, half a degree south.
fn target(name: &str, items: &[Value]) -> Value {
    let mut target = container(&[], items);
    target["Target"] = json!({"TargetName": name, "Rotation": 30, "InputCoordinates": {
        "RAHours": 5, "RAMinutes": 30, "RASeconds": 0,
        "NegativeDec": true, "DecDegrees": 0, "DecMinutes": 30, "DecSeconds": 0}});
    target
}

fn read_all(items: &[Value]) -> Import {
    read("night.json", container(&[], items))
}

pub fn whole_night() -> Value {
    let colours = times(10, &[filter("R"), times(2, &[expose(60.0)]), filter("G"), expose(90.0)]);
    let start = [
        bare("UnparkScope"),
        item("CoolCamera", json!({"Temperature": -10})),
        at_time("WaitForTime", "DuskProvider"),
        item("ExternalScript", json!({"Script": "C:\\roof.bat"})),
    ];
    container(
        &[],
        &[container(&[], &start), target("Belt", &[colours]), bare("ParkScope"), bare("WarmCamera")],
    )
}

#[test]
fn a_whole_night_keeps_its_commands_and_names_its_script() {
    let import = read("night.json", whole_night());
    let before = [Before::Unpark, Before::CoolToCelsius(-10.0), Before::WaitUntil(TimeOfNight::Dusk)];
    assert_eq!(sequence(&import).before, before);
    assert_eq!(sequence(&import).after, [After::Park, After::Warm]);
    assert_eq!(import.skipped, ["a script is never run: C:\\roof.bat"]);
}

#[test]
fn nested_loops_become_totals_and_turns() {
    let import = read("night.json", whole_night());
    assert_eq!(rows(&import), ["R, 20 x 60 s, per turn 2", "G, 10 x 90 s"]);
    assert_eq!(sequence(&import).targets[0].order, Order::Interleaved);
}

#[test]
fn a_declination_just_south_keeps_its_sign_and_an_old_rotation_is_turned_round() {
    let import = read_all(&[target("Belt", &[expose(1.0)])]);
    assert_at(&sequence(&import).targets[0], "Belt", 5.5, -0.5);
    assert_eq!(sequence(&import).targets[0].position_angle_degrees, Some(330.0));
}

#[test]
fn a_loop_on_the_time_alone_is_open_ended_within_its_window() {
    let conditions = [
        at_time("TimeCondition", "DawnProvider"),
        item("AltitudeCondition", json!({"Data": {"Offset": 30}})),
    ];
    let import = read_all(&[target(
        "Belt",
        &[at_time("WaitForTime", "TimeProvider"), container(&conditions, &[expose(5.0)])],
    )]);
    assert_eq!(rows(&import), ["no filter, 5 s until time is up"]);
    let belt = json!(sequence(&import).targets[0]);
    assert_eq!(
        json!([belt["start"], belt["end"], belt["min_altitude_degrees"]]),
        json!(["03:30", "dawn", 30.0])
    );
}

#[test]
fn an_endless_loop_repeats_the_targets_only_if_it_holds_them_all() {
    let [a, b, c] = ["A", "B", "C"].map(|name| target(name, &[expose(1.0)]));
    let looped = container(&[at_time("TimeCondition", "DawnProvider")], &[a, b]);
    assert!(sequence(&read("night.json", &looped)).repeat_targets);
    let partly = read_all(&[looped, c]);
    assert!(!sequence(&partly).repeat_targets);
    assert_listed(&partly, "gone through once");
}

#[test]
fn dithering_comes_from_triggers_and_from_instructions() {
    let mut triggered = times(9, &[expose(1.0)]);
    triggered["Triggers"] = json!([item("DitherAfterExposures", json!({"AfterExposures": 3}))]);
    assert_eq!(rows(&read_all(&[triggered])), ["no filter, 9 x 1 s, dither every 3"]);
    let instructed = times(4, &[filter("R"), expose(1.0), filter("G"), expose(1.0), bare("Dither")]);
    assert_eq!(rows(&read_all(&[instructed])), ["R, 4 x 1 s", "G, 4 x 1 s, dither every 2"]);
}

#[test]
fn a_filter_may_be_a_reference() {
    let again = item("SwitchFilter", json!({"Filter": {"$ref": "Ha"}}));
    let import = read_all(&[filter("Ha"), filter("L"), again.clone(), expose(1.0)]);
    assert_eq!(rows(&import), ["Ha, 1 x 1 s"]);
    assert!(sequence(&import).is_draft());
    assert_refused("night.json", container(&[], &[again]), "nothing has the $id \"Ha\"");
}

#[test]
fn what_cannot_be_carried_over_is_listed() {
    let plug_in = json!({"$type": "Other.TakeExposure, Other", "ExposureTime": 7});
    let off = item("TakeExposure", json!({"ExposureTime": 8, "Status": 5}));
    let cool = item("CoolCamera", json!({"Temperature": 0, "Duration": 3, "Attempts": 2}));
    let import = read_all(&[cool, bare("ParkScope"), plug_in, off, times(20, &[expose(0.0)]), expose(9.0)]);
    assert_eq!(rows(&import), ["no filter, 1 x 9 s"]);
    assert_eq!(sequence(&import).after, []);
    for words in [
        "Other.TakeExposure",
        "switched off",
        "20 x 0 s",
        "ramp of 3",
        "CoolCamera fails",
        "\"park\" ahead of more frames",
    ] {
        assert_listed(&import, words);
    }
}

#[test]
fn a_container_that_holds_itself_is_refused() {
    let mut cycle = container(&[], &[json!({"$ref": "me"})]);
    cycle["$id"] = json!("me");
    assert_refused("night.json", cycle, "hold themselves");
}

#[test]
fn references_that_double_at_each_level_are_cut_short() {
    let flood = (0..30).fold(expose(1.0), |mut inner, level| {
        inner["$id"] = json!(level.to_string());
        container(&[], &[inner, json!({"$ref": level.to_string()})])
    });
    assert_refused("night.json", flood, "more than 50000 instructions");
}

#[test]
fn loops_that_multiply_past_the_limit_are_refused() {
    let nested = (0..20).fold(expose(1.0), |inner, _| times(1_000, &[inner]));
    assert_refused("night.json", nested, "it must be from 1 to 1000000");
}
