//! A routine as the owner writes it.

use std::collections::BTreeMap;

use plans::TimeOfNight;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::Check;
use crate::IncidentKind;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Routine {
    pub name: String,
    pub trigger: Trigger,
    pub steps: Vec<Step>,
    pub check: Check,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Incident(IncidentKind),
    #[schema(value_type = String)]
    Time(TimeOfNight),
    ByHand,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// A playbook or an operation.
    #[serde(rename = "do")]
    pub action: String,
    /// Its arguments. A whole value such as `{filter}` is filled in when the routine is triggered.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(value_type = Object)]
    pub with: BTreeMap<String, Value>,
    /// Ask the owner first, at any level.
    #[serde(default)]
    pub ask: bool,
    /// Guardian's `step_limit_minutes` if left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit_minutes: Option<f64>,
}

impl Routine {
    /// Whether the two would behave alike.
    pub(super) fn does_the_same_as(&self, other: &Self) -> bool {
        (self.trigger, &self.steps, &self.check) == (other.trigger, &other.steps, &other.check)
    }
}
