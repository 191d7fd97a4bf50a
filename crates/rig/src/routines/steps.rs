//! From a routine's step, as written, to what it will do.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

use serde_json::Value;
use strum::VariantArray;
use trust::{Arguments, Equipment, PlainText, Playbook, Refusal, Tool, Weighing};

use super::Step;
use crate::desk::Fact;
use crate::guardian::{Proposal, minutes};
use crate::operations::Action;
use crate::settings::check_ranges;
use crate::{Rig, checks};

const TOOLS: [Tool; 6] =
    [Tool::SlewToTarget, Tool::Home, Tool::Park, Tool::Unpark, Tool::SetFilter, Tool::StartSequence];
/// With the one argument that each takes.
const OTHERS: [(&str, Option<&str>); 7] = [
    ("open_cover", None),
    ("close_cover", None),
    ("open_roof", None),
    ("close_roof", None),
    ("take_frame", Some("seconds")),
    ("wait", Some("seconds")),
    ("restart", Some("device")),
];
pub(super) const BLANKS: [&str; 4] = ["{ra_hours}", "{dec_degrees}", "{filter}", "{device}"];

/// What the rig was doing when a routine was triggered, by the blank that each value fills.
pub(super) type Values = BTreeMap<&'static str, Value>;

#[derive(Clone, Debug)]
pub(super) enum Resolved {
    Playbook(Playbook),
    Action(Action),
    Restart(Equipment),
    Wait(Duration),
}

impl Step {
    /// Each thing that a step can do, with its arguments.
    pub fn actions() -> Vec<(&'static str, Vec<&'static str>)> {
        let playbooks = Playbook::VARIANTS.iter().map(|playbook| (playbook.name(), Vec::new()));
        let arguments = |tool: Tool| {
            tool.declaration()
                .arguments
                .iter()
                .map(|each| each.name)
                .filter(|name| *name != "reason")
                .collect()
        };
        let tools = TOOLS.into_iter().map(|tool| (tool.name(), arguments(tool)));
        playbooks
            .chain(tools)
            .chain(OTHERS.map(|(name, argument)| (name, argument.into_iter().collect())))
            .collect()
    }

    pub(super) fn has_blanks(&self) -> bool {
        self.with.values().any(|value| value.as_str().is_some_and(|text| text.starts_with('{')))
    }

    pub(super) fn check_form(&self) -> Result<(), String> {
        let quoted =
            |text: &str| PlainText::capped(text, 40).map(|text| text.to_string()).unwrap_or_default();
        let actions = Self::actions();
        let Some((_, arguments)) = actions.iter().find(|(name, _)| *name == self.action) else {
            let names: Vec<_> = actions.iter().map(|(name, _)| *name).collect();
            return Err(format!(
                "\"{}\" is not a step; there are {}",
                quoted(&self.action),
                names.join(", ")
            ));
        };
        for (name, value) in &self.with {
            if !arguments.contains(&name.as_str()) {
                return Err(format!("{} takes no \"{}\"", self.action, quoted(name)));
            }
            if let Some(blank) = value.as_str().filter(|text| text.starts_with('{') && !BLANKS.contains(text))
            {
                return Err(format!(
                    "\"{}\" is not a value to fill in; there are {}",
                    quoted(blank),
                    BLANKS.join(", ")
                ));
            }
            if name == "sequence" && self.has_blanks() {
                return Err("the sequence has to be named outright".into());
            }
            if value.is_array() || value.is_object() || value.as_str().is_some_and(|text| text.len() > 1000) {
                return Err(format!("{name} must be one short value"));
            }
        }
        check_ranges([("limit_minutes", self.limit_minutes, 0.1..=1440.0)])
    }
}

impl Rig {
    pub(super) fn resolve_step(&self, step: &Step, values: &Values) -> Result<Resolved, Refusal> {
        let filled =
            step.with.iter().map(|(name, value)| match value.as_str().filter(|text| BLANKS.contains(text)) {
                Some(blank) => {
                    let missing =
                        || Refusal::Unavailable(format!("there was nothing to fill in for {blank}"));
                    Ok((name.clone(), values.get(blank).ok_or_else(missing)?.clone()))
                }
                None => Ok((name.clone(), value.clone())),
            });
        let arguments = Arguments::from(filled.collect::<Result<serde_json::Map<_, _>, Refusal>>()?);
        let resolved = match step.action.as_str() {
            "open_cover" | "close_cover" => {
                Resolved::Action(Action::Cover { open: step.action == "open_cover" })
            }
            "open_roof" | "close_roof" => Resolved::Action(Action::Roof { open: step.action == "open_roof" }),
            "take_frame" => Resolved::Action(self.resolve_frame(&arguments)?),
            "wait" => {
                let within =
                    |text: &str| text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds));
                Resolved::Wait(Duration::from_secs_f64(arguments.required(
                    "seconds",
                    "from 0 to 86400",
                    within,
                )?))
            }
            "restart" => {
                let expected = format!("one of {}", Equipment::names());
                Resolved::Restart(
                    arguments.required("device", &expected, |text| Equipment::from_str(text).ok())?,
                )
            }
            name => match (Playbook::from_str(name), TOOLS.into_iter().find(|tool| tool.name() == name)) {
                (Ok(playbook), _) => Resolved::Playbook(playbook),
                (_, Some(tool)) => Resolved::Action(self.resolve(tool, &arguments)?),
                _ => return Err(Refusal::Unavailable("this version has no such step".into())),
            },
        };
        self.check_step_fits(&resolved).map(|()| resolved)
    }

    fn check_step_fits(&self, resolved: &Resolved) -> Result<(), Refusal> {
        let (deeds, restarted) = match *resolved {
            Resolved::Playbook(Playbook::RestartPhd2) => (Vec::new(), Some(Equipment::Guider)),
            Resolved::Restart(device) => (Vec::new(), Some(device)),
            Resolved::Playbook(playbook) => (self.deeds_of_playbook(playbook), None),
            Resolved::Action(ref action) => (self.deeds_of(action).into_iter().take(1).collect(), None),
            Resolved::Wait(_) => (Vec::new(), None),
        };
        if let Some(device) =
            deeds.iter().flat_map(|deed| &deed.devices).find(|&&device| !self.instruments.has(device))
        {
            return Err(Refusal::Unsuitable(format!("this rig has no {}", device.label())));
        }
        match restarted.filter(|device| !self.restarts.contains_key(device)) {
            Some(device) => Err(Refusal::Unsuitable(format!(
                "the {} has no restart_command in the configuration",
                device.label()
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn step_limit(&self, step: &Step, resolved: &Resolved) -> Duration {
        let limit =
            minutes(step.limit_minutes.unwrap_or(self.guardian.policy().thresholds.step_limit_minutes));
        if let Resolved::Wait(time) = resolved { *time } else { limit }
    }

    pub(super) fn propose_step(&self, step: &Step, resolved: &Resolved, because: &str) -> Proposal {
        let plain = |name, wish, deeds, weighing| Proposal {
            name,
            wish,
            deeds,
            weighing,
            facts: Vec::new(),
            because: because.into(),
        };
        let mut proposal = match resolved {
            Resolved::Playbook(playbook) => self.propose_playbook(*playbook, because),
            Resolved::Restart(device) => {
                let weighing = Weighing { restarts: true, ..Weighing::default() };
                plain(
                    "restart",
                    format!("restart the {}", device.label()),
                    self.deeds_of_restart(*device),
                    weighing,
                )
            }
            Resolved::Wait(time) => {
                plain("wait", format!("wait {}", trust::spoken(*time)), Vec::new(), Weighing::default())
            }
            Resolved::Action(action) => {
                let deeds = self.deeds_of(action);
                let moves =
                    action.is_motion() || matches!(action, Action::Cover { .. } | Action::Roof { .. });
                let name = deeds.first().map_or("", |deed| deed.action);
                let facts = self.facts_about(action, checks::Clearance::Go, None);
                Proposal {
                    facts,
                    ..plain(name, action.wish(), deeds, Weighing { moves, ..Weighing::default() })
                }
            }
        };
        let limit = self.step_limit(step, resolved);
        proposal.weighing.is_marked_ask = step.ask;
        proposal.weighing.is_long = limit > minutes(self.guardian.policy().thresholds.step_limit_minutes);
        proposal.facts.extend(
            proposal.weighing.is_long.then(|| Fact { label: "Time allowed", value: trust::spoken(limit) }),
        );
        proposal
    }
}
