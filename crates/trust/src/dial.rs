//! The dial and the switches.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use utoipa::ToSchema;

/// How far an agent is trusted, from least to most.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    #[default]
    Watch,
    Ask,
    Autopilot,
}

impl Level {
    pub fn label(self) -> &'static str {
        match self {
            Self::Watch => "Watch only",
            Self::Ask => "Ask before motion",
            Self::Autopilot => "Full autopilot",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Observe,
    Operate,
    Motion,
}

/// A group of Operate tools that the owner can take from one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, ToSchema, IntoStaticStr, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Switch {
    Sequences,
    Autofocus,
    Filters,
    Drafts,
}

impl Switch {
    pub fn label(self) -> &'static str {
        match self {
            Self::Sequences => "Sequences",
            Self::Autofocus => "Autofocus",
            Self::Filters => "Filters",
            Self::Drafts => "Drafts",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Switches {
    pub sequences: bool,
    pub autofocus: bool,
    pub filters: bool,
    pub drafts: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self::from_fn(|_| true)
    }
}

impl Switches {
    pub fn from_fn(on: impl Fn(Switch) -> bool) -> Self {
        Self {
            sequences: on(Switch::Sequences),
            autofocus: on(Switch::Autofocus),
            filters: on(Switch::Filters),
            drafts: on(Switch::Drafts),
        }
    }

    pub fn is_on(self, switch: Switch) -> bool {
        match switch {
            Switch::Sequences => self.sequences,
            Switch::Autofocus => self.autofocus,
            Switch::Filters => self.filters,
            Switch::Drafts => self.drafts,
        }
    }
}

/// All that the owner has given one agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub level: Level,
    pub switches: Switches,
}

impl Grant {
    /// What both grants allow.
    pub fn meet(self, other: Self) -> Self {
        Self {
            level: self.level.min(other.level),
            switches: Switches::from_fn(|switch| self.switches.is_on(switch) && other.switches.is_on(switch)),
        }
    }

    /// What either grant allows.
    pub fn join(self, other: Self) -> Self {
        Self {
            level: self.level.max(other.level),
            switches: Switches::from_fn(|switch| self.switches.is_on(switch) || other.switches.is_on(switch)),
        }
    }

    /// Each difference from `before`, as a phrase for the journal.
    pub fn changes_from(self, before: Self) -> Vec<String> {
        let level = (self.level != before.level)
            .then(|| format!("from {} to {}", before.level.label(), self.level.label()));
        let switches = Switch::VARIANTS.iter().filter_map(|&switch| {
            let on = self.switches.is_on(switch);
            (on != before.switches.is_on(switch))
                .then(|| format!("{} {}", switch.label(), if on { "on" } else { "off" }))
        });
        level.into_iter().chain(switches).collect()
    }
}
