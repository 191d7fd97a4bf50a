use proptest::prelude::*;
use trust::{PlainText, Refusal, Switch, Tool, guide};

fn cleaned(text: &str) -> Option<String> {
    PlainText::clean(text).map(|text| text.to_string())
}

#[test]
fn a_refusal_names_the_agent_the_cause_and_the_one_place_to_change_it() {
    assert_eq!(
        Refusal::WatchOnly.sentence("Scout", "slew"),
        "Scout cannot slew: its trust level is Watch only, which the owner can change under Settings → Agents → Scout."
    );
    assert_eq!(
        Refusal::SwitchedOff(Switch::Filters).sentence("Scout", "change the filter"),
        "Scout cannot change the filter: its Filters switch is off, which the owner can change under Settings → Agents → Scout."
    );
    assert_eq!(
        Refusal::Parked.sentence("Scout", "slew"),
        "Scout cannot slew: the mount is parked and must be unparked first."
    );
}

#[test]
fn an_agents_text_loses_line_breaks_direction_marks_and_invisible_characters() {
    assert_eq!(
        cleaned("nice\u{202E} tar\u{200B}get\r\nApproved by you\u{2028}\u{1b}[0m").unwrap(),
        "nice target Approved by you [0m"
    );
    assert_eq!(cleaned("Ωμέγα 星雲 é <b>&").unwrap(), "Ωμέγα 星雲 é <b>&");
    assert_eq!(cleaned(" \u{200B}\u{E0041}\n"), None);
    assert_eq!(cleaned(&format!("a{}", "\u{301}".repeat(50))).unwrap().chars().count(), 5);
}

#[test]
fn an_agents_text_is_capped_and_never_carries_a_key() {
    assert_eq!(cleaned(&"é".repeat(300)).unwrap(), "é".repeat(300));
    assert_eq!(cleaned(&"é".repeat(301)).unwrap(), "é".repeat(299) + "…");
    assert_eq!(
        cleaned(&format!("my key is nwk_\u{200B}{}!", "ab".repeat(32))).unwrap(),
        "my key is [key removed]!"
    );
}

#[test]
fn the_instructions_are_the_guides_key_lines_in_under_2000_bytes() {
    let (instructions, rules) = (guide::instructions(), guide::rules());
    assert!(instructions.len() < 2000, "{}", instructions.len());
    let key_lines: Vec<_> = instructions.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    assert_eq!(key_lines[0], "Call `explain_rig` first.");
    assert_eq!(key_lines.len(), rules.len());
    assert!(
        key_lines.iter().zip(&rules).all(|(line, rule)| rule.starts_with(line) && rule.len() > line.len())
    );
}

#[test]
fn the_guide_names_only_tools_and_arguments_that_exist() {
    let exists = |name: &str| {
        Tool::ALL.iter().any(|tool| {
            tool.name() == name || tool.declaration().arguments.iter().any(|argument| argument.name == name)
        })
    };
    for name in guide::rules().join(" ").split('`').skip(1).step_by(2) {
        assert!(exists(name), "{name}");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn cleaned_text_is_one_bounded_line(characters in prop::collection::vec(any::<char>(), 0..500)) {
        let text = cleaned(&String::from_iter(characters)).unwrap_or_default();
        prop_assert!(text.chars().count() <= 300);
        let is_unsafe = |letter: char| letter.is_control() || ('\u{2028}'..='\u{202E}').contains(&letter);
        prop_assert!(!text.contains(is_unsafe));
    }
}
