use std::fmt::Write;
use std::str::FromStr;

use proptest::prelude::*;
use proptest::sample::select;
use strum::VariantArray;
use trust::{Grant, Level, Refusal, Switch, Switches, Tier, Tool, Verdict, abilities, judge};

fn word(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Run => "runs",
        Verdict::Ask(_) => "asks",
        Verdict::Refuse(refusal) => refusal.code().into(),
    }
}

#[test]
fn every_level_tool_and_switch_has_a_reviewed_verdict() {
    let mut table = format!("{:<24}{:<11}", "tool", "level");
    let mut cases = vec![("all on".to_owned(), Switches::default(), false)];
    cases.extend(
        Switch::VARIANTS
            .iter()
            .map(|&off| (format!("{} off", off.label()), Switches::from_fn(|switch| switch != off), false)),
    );
    cases.push(("halted".into(), Switches::default(), true));
    cases.iter().for_each(|(name, ..)| write!(table, "{name:<15}").unwrap());
    for &tool in Tool::ALL {
        for &level in Level::VARIANTS {
            table = format!("{}\n{:<24}{:<11}", table.trim_end(), tool.name(), <&str>::from(level));
            for &(_, switches, halted) in &cases {
                write!(table, "{:<15}", word(&judge(Grant { level, switches }, tool, halted))).unwrap();
            }
        }
    }
    insta::assert_snapshot!("level_by_tool_by_switch", table.trim_end());
}

#[test]
fn a_new_agent_is_at_watch_only_with_every_switch_on() {
    let grant = Grant::default();
    assert_eq!(grant.level, Level::Watch);
    assert!(Switch::VARIANTS.iter().all(|&switch| grant.switches.is_on(switch)));
}

#[test]
fn only_operate_tools_have_a_switch_and_every_write_takes_a_reason() {
    for tool in Tool::ALL {
        let declared = tool.declaration();
        assert_eq!(declared.switch.is_some(), declared.tier == Tier::Operate, "{tool:?}");
        let takes_reason = declared.arguments.iter().any(|argument| argument.name == "reason");
        assert_eq!(takes_reason, declared.tier != Tier::Observe, "{tool:?}");
    }
}

#[test]
fn no_name_reaches_an_axis_a_sync_a_setting_or_an_approval() {
    for name in [
        "move_axis",
        "sync",
        "pulse_guide",
        "set_tracking_rate",
        "set_site",
        "set_mount_clock",
        "confirm_position",
        "release_halt",
        "open_cover",
        "move_focuser",
        "approve",
    ] {
        assert!(Tool::from_str(name).is_err(), "{name}");
    }
}

#[test]
fn what_an_agent_can_do_is_said_in_one_sentence() {
    let at = |level| Grant { level, ..Grant::default() };
    assert_eq!(
        abilities("Scout", at(Level::Watch), false),
        "Scout can read the rig, and cannot change or move anything."
    );
    assert!(abilities("Scout", at(Level::Ask), false).ends_with(
        "must ask the owner to slew, home the mount, park, unpark, start a sequence or resume a run."
    ));
    assert!(
        abilities("Scout", at(Level::Autopilot), false)
            .ends_with("start a sequence and resume a run without asking, within the rig's limits.")
    );
    assert_eq!(abilities("Scout", at(Level::Autopilot), true), abilities("Scout", at(Level::Ask), false));
}

fn grants() -> impl Strategy<Value = Grant> {
    (select(Level::VARIANTS), any::<[bool; 4]>())
        .prop_map(|(level, on)| Grant { level, switches: Switches::from_fn(|switch| on[switch as usize]) })
}

fn freedom(verdict: &Verdict) -> u8 {
    match verdict {
        Verdict::Refuse(_) => 0,
        Verdict::Ask(_) => 1,
        Verdict::Run => 2,
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_tool_always_runs_exactly_when_it_only_observes(grant in grants(), tool in select(Tool::ALL), halted: bool) {
        let at_worst = judge(Grant { level: Level::Watch, ..grant }, tool, halted);
        prop_assert_eq!(at_worst == Verdict::Run, tool.declaration().tier == Tier::Observe);
    }

    #[test]
    fn the_dial_is_judged_before_the_switches(grant in grants(), tool in select(Tool::ALL), halted: bool) {
        let verdict = judge(Grant { level: Level::Watch, ..grant }, tool, halted);
        prop_assert!(matches!(verdict, Verdict::Run | Verdict::Refuse(Refusal::WatchOnly)));
    }

    #[test]
    fn less_trust_never_allows_more(one in grants(), other in grants(), tool in select(Tool::ALL), halted: bool) {
        let [one, other, both] = [one, other, one.meet(other)].map(|grant| freedom(&judge(grant, tool, halted)));
        prop_assert_eq!(both, one.min(other));
    }

    #[test]
    fn a_switch_removes_its_own_tools_and_touches_no_other(grant in grants(), off in select(Switch::VARIANTS), tool in select(Tool::ALL), halted: bool) {
        let switches = Switches::from_fn(|switch| switch != off && grant.switches.is_on(switch));
        let verdict = judge(Grant { switches, ..grant }, tool, halted);
        if tool.declaration().switch == Some(off) {
            prop_assert_eq!(freedom(&verdict), 0);
        } else {
            prop_assert_eq!(verdict, judge(grant, tool, halted));
        }
    }

    #[test]
    fn motion_runs_unasked_only_on_autopilot_with_no_halt(grant in grants(), tool in select(Tool::ALL), halted: bool) {
        let is_motion = tool.declaration().tier == Tier::Motion;
        let verdict = judge(grant, tool, halted);
        prop_assert_eq!(is_motion && verdict == Verdict::Run, is_motion && grant.level == Level::Autopilot && !halted);
        prop_assert!(is_motion || !matches!(verdict, Verdict::Ask(_)));
    }
}
