//! JSON: our own sequences, what `inspect` prints, and the way to N.I.N.A.'s.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{PlanError, Result, require};

use super::skipped::Skipped;
use super::{Content, horizon, nina};

pub fn read(text: &str, stem: &str, skipped: &mut Skipped) -> Result<Content> {
    let Value::Object(mut root) = parse(text)? else {
        return Err(PlanError::new(
            "a sequence is one JSON object, and a list of horizon points must be named .hpts",
        ));
    };
    if root.contains_key("$type") {
        return nina::read(&Value::Object(root), stem, skipped).map(Content::Sequence);
    }
    // What `inspect` prints can be read again.
    let earlier = root.remove("skipped");
    if let Some(lines) = &earlier {
        convert::<Vec<String>>(lines)
            .map_err(|error| error.at("skipped"))?
            .iter()
            .for_each(|line| skipped.add(line));
    }
    if let Some(points) = root.get("horizon") {
        require!(root.len() == 1, "a file holds a horizon or a sequence, and nothing beside it");
        return horizon::from_points(convert(points).map_err(|error| error.at("horizon"))?, skipped);
    }
    // From the text, an error has a line number and a repeated field is caught.
    let sequence = if earlier.is_some() { convert(&Value::Object(root)) } else { parse(text) };
    sequence.map(Content::Sequence)
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let line = text.lines().nth(error.inner().line().saturating_sub(1)).unwrap_or_default();
        let rest = line.get(error.inner().column().saturating_sub(1)..).unwrap_or_default();
        let is_not_finite =
            error.inner().is_syntax() && ["NaN", "Infinity"].iter().any(|word| rest.starts_with(word));
        let hint = if is_not_finite { " (a number must be finite, not NaN or Infinity)" } else { "" };
        PlanError::new(format_args!("{error}{hint}"))
    })?;
    reader.end().map_err(PlanError::new)?;
    Ok(value)
}

fn convert<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(PlanError::new)
}
