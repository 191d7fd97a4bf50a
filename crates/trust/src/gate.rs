//! The gate that every call from an agent passes.

use crate::{Grant, Level, Refusal, Tier, Tool};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Run,
    Ask(WhyAsk),
    Refuse(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhyAsk {
    Dial,
    Halted,
    Rule,
}

impl WhyAsk {
    pub fn sentence(self, agent: &str) -> String {
        match self {
            Self::Dial => format!("You are asked because {agent} is at {}.", Level::Ask.label()),
            Self::Rule => "You are asked because it is on your always-ask list.".into(),
            Self::Halted => {
                format!("You are asked because Halt is on, so {agent} cannot move the rig by itself.")
            }
        }
    }
}

/// `halted` is the latch that the owner's Halt sets.
pub fn judge(grant: Grant, tool: Tool, halted: bool) -> Verdict {
    let declared = tool.declaration();
    let switched_off = declared.switch.filter(|&switch| !grant.switches.is_on(switch));
    match (declared.tier, grant.level, switched_off) {
        (Tier::Observe, ..) => Verdict::Run,
        (_, Level::Watch, _) => Verdict::Refuse(Refusal::WatchOnly),
        (.., Some(switch)) => Verdict::Refuse(Refusal::SwitchedOff(switch)),
        (Tier::Operate, ..) => Verdict::Run,
        (Tier::Motion, Level::Ask, _) => Verdict::Ask(WhyAsk::Dial),
        (Tier::Motion, Level::Autopilot, _) if halted => Verdict::Ask(WhyAsk::Halted),
        (Tier::Motion, Level::Autopilot, _) => Verdict::Run,
    }
}

/// What an agent can now do, in a sentence made from the gate's own verdicts.
pub fn abilities(agent: &str, grant: Grant, halted: bool) -> String {
    let verbs = |wanted: fn(&Verdict) -> bool| {
        let writes = Tool::ALL.iter().filter(|tool| tool.declaration().tier != Tier::Observe);
        writes
            .filter(|&&tool| wanted(&judge(grant, tool, halted)))
            .map(|tool| tool.declaration().verb)
            .collect()
    };
    let (runs, asks): (Vec<_>, Vec<_>) =
        (verbs(|verdict| *verdict == Verdict::Run), verbs(|verdict| matches!(verdict, Verdict::Ask(_))));
    let can = listed(&[&["read the rig"], runs.as_slice()].concat(), "and");
    match (runs.is_empty(), asks.is_empty()) {
        (true, true) => format!("{agent} can {can}, and cannot change or move anything."),
        (false, true) => format!("{agent} can {can} without asking, within the rig's limits."),
        (_, false) => format!("{agent} can {can}, and must ask the owner to {}.", listed(&asks, "or")),
    }
}

fn listed(items: &[&str], conjunction: &str) -> String {
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
