//! N.I.N.A.'s advanced sequences, targets and templates: a tree of instructions, flattened into targets.

mod graph;
mod instructions;
mod loops;
mod values;

use serde_json::Value;

use crate::error::{PlanError, Result, require};
use crate::frames::{Count, Frames};
use crate::limits::{MOST_INSTRUCTIONS, MOST_NESTING};
use crate::sequence::{Sequence, Target};
use crate::time_of_night::TimeOfNight;

use super::skipped::Skipped;
use graph::{Graph, Node};
use loops::{Rules, dither_after, join};

pub fn read(root: &Value, stem: &str, skipped: &mut Skipped) -> Result<Sequence> {
    let graph = Graph::new(root);
    let root = graph.node(root)?;
    require!(root.has("Items"), "this N.I.N.A. file holds no instructions; it is a {}", root.kind());
    let name = Some(root.text("Name").trim()).filter(|name| !name.is_empty()).unwrap_or(stem);
    let mut walk = Walk {
        sequence: Sequence { name: name.to_owned(), ..Sequence::default() },
        skipped,
        instructions: 0,
        filter: None,
        waiting_until: None,
        has_begun: false,
        has_met_target: false,
        looped_targets: None,
    };
    let targets = walk.container(root, 1)?;
    Ok(walk.finish(targets))
}

/// What a run does at its own times and by its own thresholds.
fn is_left_to_the_rig(kind: &str) -> bool {
    let subjects =
        ["Autofocus", "Guiding", "MeridianFlip", "Center", "Slew", "Horizon", "Safe", "SetTracking"];
    !kind.contains('.') && subjects.iter().any(|subject| kind.contains(subject))
}

struct Walk<'a> {
    sequence: Sequence,
    skipped: &'a mut Skipped,
    instructions: usize,
    /// Where the last Switch Filter left the wheel.
    filter: Option<String>,
    /// A wait that becomes the start of the next frames.
    waiting_until: Option<TimeOfNight>,
    /// Whether the time for commands before is over.
    has_begun: bool,
    /// From then on a wait is a target's start, and no longer a command before.
    has_met_target: bool,
    /// How many targets were inside the last endless loop over several.
    looped_targets: Option<usize>,
}

impl Walk<'_> {
    /// The entries of a list that are switched on. Counting them is what ends a flood of references.
    fn entries<'n>(&mut self, container: Node<'n>, list: &str) -> Result<Vec<Node<'n>>> {
        let mut entries = container.list(list)?;
        self.instructions += entries.len();
        require!(
            self.instructions <= MOST_INSTRUCTIONS,
            "there are more than {MOST_INSTRUCTIONS} instructions"
        );
        entries.retain(|entry| {
            let is_off = entry.is_switched_off();
            if is_off {
                self.skipped.add(format_args!("{}: switched off in the file", entry.kind()));
            }
            !is_off
        });
        Ok(entries)
    }

    fn container(&mut self, node: Node, depth: usize) -> Result<Vec<Target>> {
        require!(
            depth <= MOST_NESTING,
            "containers are nested more than {MOST_NESTING} deep, or hold themselves"
        );
        let place = |error: PlanError| error.at(format_args!("{} {:?}", node.kind(), node.text("Name")));
        let own = values::target(node).map_err(place)?;
        let rules = self.rules(node).map_err(place)?;
        self.has_met_target |= own.is_some();
        self.has_begun |= node.kind() == "EndAreaContainer";
        let mut targets = Vec::new();
        for item in self.entries(node, "Items")? {
            if item.has("Items") {
                targets.extend(self.container(item, depth + 1)?);
            } else if item.kind() == "Dither" {
                dither_after(&mut targets, self.skipped);
            } else {
                let row = self.instruction(item).map_err(|error| place(error.at(item.kind())))?;
                targets.extend(row.map(|row| self.begin(vec![row])));
            }
        }
        if let Some(own) = own {
            if targets.is_empty() {
                targets.push(self.begin(Vec::new()));
            }
            // A target further in has a name already, and keeps its own position.
            for target in targets.iter_mut().filter(|target| target.name.is_empty()) {
                target.name.clone_from(&own.name);
                (target.ra_hours, target.dec_degrees) = (own.ra_hours, own.dec_degrees);
                target.position_angle_degrees = own.position_angle_degrees;
            }
        }
        self.apply_kind(node.kind(), &mut targets);
        targets.iter_mut().for_each(|target| rules.constrain(target, self.skipped));
        join(&mut targets);
        self.repeat(&mut targets, rules.passes(), node.text("Name"));
        Ok(targets)
    }

    fn rules(&mut self, container: Node) -> Result<Rules> {
        let mut rules = Rules::default();
        for condition in self.entries(container, "Conditions")? {
            rules.add_condition(condition, self.skipped)?;
        }
        for trigger in self.entries(container, "Triggers")? {
            rules.add_trigger(trigger, self.skipped)?;
        }
        Ok(rules)
    }

    fn apply_kind(&mut self, kind: &str, targets: &mut [Target]) {
        match kind {
            "TrainedFlatExposure" | "AutoExposureFlat" | "SkyFlat" => {
                targets
                    .iter_mut()
                    .flat_map(|target| &mut target.frames)
                    .for_each(Frames::expose_automatically);
                self.skipped.add(format_args!("{kind}: becomes auto-exposed flats"));
            }
            "SequenceRootContainer"
            | "StartAreaContainer"
            | "TargetAreaContainer"
            | "EndAreaContainer"
            | "SequentialContainer"
            | "DeepSkyObjectContainer"
            | "SmartExposure"
            | "TakeManyExposures" => {}
            _ => self.skipped.add(format_args!("{kind}: read as a plain list of instructions")),
        }
    }

    fn repeat(&mut self, targets: &mut [Target], passes: Count, container: &str) {
        if targets.len() > 1 && passes == Count::UntilEnd {
            self.looped_targets = Some(targets.len());
            return;
        }
        if targets.len() > 1 && passes != Count::Exactly(1) {
            self.skipped.add(format_args!(
                "the loop {container:?} keeps its totals, but its parts do not take turns"
            ));
        }
        targets.iter_mut().for_each(|target| target.repeat(passes));
    }

    /// Frames begin here, so what seemed to be the commands after were in the middle.
    fn begin(&mut self, frames: Vec<Frames>) -> Target {
        for command in self.sequence.after.drain(..) {
            self.skipped.unsupported(format_args!("\"{command}\" ahead of more frames"));
        }
        self.has_begun = true;
        Target { start: self.waiting_until.take(), frames, ..Target::default() }
    }

    fn finish(mut self, mut targets: Vec<Target>) -> Sequence {
        self.drop_wait();
        self.sequence.repeat_targets = self.looped_targets == Some(targets.len());
        if self.looped_targets.is_some() && !self.sequence.repeat_targets {
            self.skipped.add("an endless loop over only some of the targets is gone through once");
        }
        for target in &mut targets {
            if target.name.is_empty() {
                target.name.clone_from(&self.sequence.name);
            }
            target.drop_unfilled_rows(self.skipped);
        }
        // What is left of an unfilled part would otherwise make a draft of a finished plan.
        targets.dedup_by(|next, kept| {
            next.frames.is_empty() && next.name == kept.name && next.position() == kept.position()
        });
        Sequence { targets, ..self.sequence }
    }
}
