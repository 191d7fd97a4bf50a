//! N.I.N.A.'s JSON as the graph that it stands for: an object is written once and referred to after that.

use std::collections::HashMap;

use serde_json::Value;

use crate::error::{PlanError, Result};
use crate::frames::whole_number;
use crate::limits::MOST_NAME_CHARACTERS;

pub struct Graph<'a>(HashMap<&'a str, &'a Value>);

/// N.I.N.A. numbers its objects, and scripts use little more. Hashing a longer one at each use would be slow.
const MOST_ID_BYTES: usize = 200;
const DISABLED_STATUS: u8 = 5;

impl<'a> Graph<'a> {
    pub fn new(root: &'a Value) -> Self {
        let mut by_id = HashMap::new();
        let mut waiting = vec![root];
        while let Some(value) = waiting.pop() {
            match value {
                Value::Array(items) => waiting.extend(items),
                Value::Object(fields) => {
                    by_id.extend(fields.get("$id").and_then(Value::as_str).map(|id| (id, value)));
                    waiting.extend(fields.values());
                }
                _ => {}
            }
        }
        Self(by_id)
    }

    pub fn node(&'a self, value: &'a Value) -> Result<Node<'a>> {
        let Some(reference) = value.get("$ref") else { return Ok(Node { graph: self, value }) };
        let found = reference.as_str().filter(|id| id.len() <= MOST_ID_BYTES).and_then(|id| self.0.get(id));
        let value = found.ok_or_else(|| PlanError::new(format_args!("nothing has the $id {reference}")))?;
        Ok(Node { graph: self, value })
    }
}

/// An object, with any reference to it followed.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    graph: &'a Graph<'a>,
    value: &'a Value,
}

impl<'a> Node<'a> {
    /// The bare class of N.I.N.A.'s own types, and the whole name of a plug-in's, so that none passes for another.
    pub fn kind(self) -> &'a str {
        let class = self.text("$type").split(',').next().unwrap_or_default();
        match class.strip_prefix("NINA.Sequencer.") {
            Some(own) => own.rsplit('.').next().unwrap_or(own),
            None if class.is_empty() => "an entry with no $type",
            None => class,
        }
    }

    fn field(self, name: &str) -> Option<&'a Value> {
        self.value.get(name).filter(|value| !value.is_null())
    }

    pub fn has(self, name: &str) -> bool {
        self.field(name).is_some()
    }

    pub fn child(self, name: &str) -> Result<Option<Self>> {
        self.field(name).map(|value| self.graph.node(value).map_err(|error| error.at(name))).transpose()
    }

    pub fn required_child(self, name: &str) -> Result<Self> {
        self.child(name)?.ok_or_else(|| missing(name))
    }

    pub fn list(self, name: &str) -> Result<Vec<Self>> {
        let Some(list) = self.child(name)? else { return Ok(Vec::new()) };
        let values = list.field("$values").unwrap_or(list.value).as_array();
        let values = values.ok_or_else(|| PlanError::new(format_args!("{name} is not a list")))?;
        values.iter().map(|value| self.graph.node(value)).collect()
    }

    /// Empty if missing. It is cut one character past the longest name, since references can multiply it.
    pub fn text(self, name: &str) -> &'a str {
        let text = self.field(name).and_then(Value::as_str).unwrap_or_default();
        text.char_indices().nth(MOST_NAME_CHARACTERS + 1).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
    }

    pub fn is_switched_off(self) -> bool {
        self.field("Status").is_some_and(|status| *status == DISABLED_STATUS || status == "DISABLED")
    }

    pub fn flag(self, name: &str) -> Option<bool> {
        self.field(name)?.as_bool()
    }

    pub fn number(self, name: &str) -> Result<Option<f64>> {
        let not_a_number = |value| PlanError::new(format_args!("{name} must be a number, not {value}"));
        self.field(name).map(|value| value.as_f64().ok_or_else(|| not_a_number(value))).transpose()
    }

    pub fn required_number(self, name: &str) -> Result<f64> {
        self.number(name)?.ok_or_else(|| missing(name))
    }

    /// `None` too for -1, which stands for the camera's default.
    pub fn whole(self, name: &str) -> Result<Option<u32>> {
        let not_whole =
            |number| PlanError::new(format_args!("{name} must be a whole number, not {number:?}"));
        let number = self.number(name)?.filter(|number| *number != -1.0);
        number.map(|number| whole_number(number).ok_or_else(|| not_whole(number))).transpose()
    }

    pub fn required_whole(self, name: &str) -> Result<u32> {
        self.whole(name)?.ok_or_else(|| missing(name))
    }
}

fn missing(name: &str) -> PlanError {
    PlanError::new(format_args!("{name} is missing"))
}
