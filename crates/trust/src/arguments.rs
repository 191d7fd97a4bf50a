//! A tool's arguments: their schema, and reading them as clients really send them.

use serde_json::{Map, Value, json};

use crate::tools::REASON;
use crate::{PlainText, Refusal, Tier, Tool};

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub name: &'static str,
    /// The JSON Schema type. One scalar type a field, since some clients reject anything richer.
    pub json_type: &'static str,
    pub description: &'static str,
    pub required: bool,
}

impl Argument {
    pub(crate) const fn text(name: &'static str, description: &'static str) -> Self {
        Self { name, json_type: "string", description, required: false }
    }

    pub(crate) const fn number(name: &'static str, description: &'static str) -> Self {
        Self { json_type: "number", ..Self::text(name, description) }
    }

    pub(crate) const fn count(name: &'static str, description: &'static str) -> Self {
        Self { json_type: "integer", ..Self::text(name, description) }
    }

    pub(crate) const fn flag(name: &'static str, description: &'static str) -> Self {
        Self { json_type: "boolean", ..Self::text(name, description) }
    }

    pub(crate) const fn required(self) -> Self {
        Self { required: true, ..self }
    }
}

impl Tool {
    pub fn input_schema(self) -> Map<String, Value> {
        let arguments = self.declaration().arguments;
        let properties: Map<_, _> = arguments
            .iter()
            .map(|each| (each.name.into(), json!({"type": each.json_type, "description": each.description})))
            .collect();
        let required: Vec<_> = arguments.iter().filter(|each| each.required).map(|each| each.name).collect();
        let mut schema =
            Map::from_iter([("type".into(), json!("object")), ("properties".into(), properties.into())]);
        if !required.is_empty() {
            schema.insert("required".into(), json!(required));
        }
        schema
    }
}

/// The values given in one call. Null and `""` mean absent; numbers and booleans may come as strings.
#[derive(Clone, Debug, Default)]
pub struct Arguments(Map<String, Value>);

impl From<Map<String, Value>> for Arguments {
    fn from(values: Map<String, Value>) -> Self {
        Self(values)
    }
}

impl Arguments {
    /// Refuses a name that the tool does not take, since a misspelt one would be dropped in silence.
    pub fn check_names(&self, tool: Tool) -> Result<(), Refusal> {
        let declared = tool.declaration();
        // Some clients invent a filler argument for a tool that takes none.
        if declared.tier == Tier::Observe && declared.arguments.is_empty() {
            return Ok(());
        }
        let names = || declared.arguments.iter().map(|each| each.name);
        match self.0.keys().find(|given| *given != REASON.name && !names().any(|name| name == *given)) {
            Some(given) => Err(Refusal::BadArgument(format!(
                "{} is not an argument of {}, which takes {}",
                quoted(given),
                tool.name(),
                names().collect::<Vec<_>>().join(", ")
            ))),
            None => Ok(()),
        }
    }

    pub fn text(&self, name: &str) -> Result<Option<String>, Refusal> {
        let text = match self.0.get(name) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) => text.trim().to_owned(),
            Some(scalar @ (Value::Number(_) | Value::Bool(_))) => scalar.to_string(),
            Some(_) => {
                return Err(Refusal::BadArgument(format!(
                    "{name} must be one value, not a list or an object"
                )));
            }
        };
        Ok((!text.is_empty()).then_some(text))
    }

    /// JSON text, which some clients send as the object itself.
    pub fn json(&self, name: &str) -> Result<Option<String>, Refusal> {
        match self.0.get(name) {
            Some(nested @ (Value::Object(_) | Value::Array(_))) => Ok(Some(nested.to_string())),
            _ => self.text(name),
        }
    }

    /// Reads a value with `parse`; `expected` completes "must be …" when that fails.
    pub fn parsed<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>, Refusal> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        let refusal = || Refusal::BadArgument(format!("{name} must be {expected}, not {}", quoted(&text)));
        parse(&text).ok_or_else(refusal).map(Some)
    }

    pub fn required<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, Refusal> {
        let missing = || Refusal::BadArgument(format!("{name} is missing, and must be {expected}"));
        self.parsed(name, expected, parse)?.ok_or_else(missing)
    }

    /// A finite number that is not negative.
    pub fn amount(&self, name: &str) -> Result<Option<f64>, Refusal> {
        self.parsed(name, "a number from 0 up", amount)
    }

    pub fn count(&self, name: &str) -> Result<Option<usize>, Refusal> {
        let whole =
            |text: &str| amount(text).filter(|number| number.fract() == 0.0).map(|number| number as usize);
        self.parsed(name, "a whole number from 0 up", whole)
    }

    pub fn flag(&self, name: &str) -> Result<bool, Refusal> {
        Ok(self
            .parsed(name, "true or false", |text| text.to_ascii_lowercase().parse().ok())?
            .unwrap_or(false))
    }

    pub fn reason(&self) -> Result<Option<PlainText>, Refusal> {
        Ok(self.text(REASON.name)?.and_then(|text| PlainText::clean(&text)))
    }
}

fn amount(text: &str) -> Option<f64> {
    text.parse::<f64>().ok().filter(|number| number.is_finite() && *number >= 0.0)
}

fn quoted(given: &str) -> String {
    format!("\"{}\"", PlainText::capped(given, 40).as_deref().unwrap_or_default())
}
