use serde_json::{Value, json};
use trust::{Arguments, Tool};

fn given(values: Value) -> Arguments {
    values.as_object().unwrap().clone().into()
}

#[test]
fn numbers_and_booleans_may_come_as_strings_and_empty_means_absent() {
    let arguments =
        given(json!({"a": "5.5", "b": "False", "c": "true", "d": "", "e": null, "f": 3.0, "g": 12}));
    assert_eq!(arguments.amount("a"), Ok(Some(5.5)));
    assert_eq!(
        (arguments.flag("b"), arguments.flag("c"), arguments.flag("d")),
        (Ok(false), Ok(true), Ok(false))
    );
    assert_eq!((arguments.amount("d"), arguments.amount("e")), (Ok(None), Ok(None)));
    assert_eq!(arguments.count("f"), Ok(Some(3)));
    assert_eq!(arguments.text("g"), Ok(Some("12".into())));
}

#[test]
fn junk_is_refused_by_name_and_never_becomes_a_default() {
    for junk in [json!("NaN"), json!("inf"), json!("soon"), json!(-1), json!([1]), json!({})] {
        let arguments = given(json!({"wait_seconds": junk}));
        assert!(
            arguments.amount("wait_seconds").unwrap_err().to_string().starts_with("wait_seconds must be"),
            "{junk}"
        );
        assert!(arguments.flag("wait_seconds").is_err(), "{junk}");
    }
    assert!(given(json!({"limit": 1.5})).count("limit").is_err());
}

#[test]
fn an_argument_that_the_tool_does_not_take_is_refused_with_those_it_does() {
    let refusal =
        given(json!({"target": "M31", "confirmed": true})).check_names(Tool::SlewToTarget).unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "\"confirmed\" is not an argument of slew_to_target, which takes target, ra_hours, dec_degrees, skip_centering, reason"
    );
    assert_eq!(given(json!({"random_string": "x"})).check_names(Tool::GetRigStatus), Ok(()));
}
