//! Why a value was not accepted.

use std::ops::RangeInclusive;

const LONGEST_ECHO: usize = 40;

/// A refused value. It displays as a clause naming the field, the value and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field} is {value}, but {cause}")]
pub struct InvalidValue {
    field: &'static str,
    value: String,
    cause: &'static str,
}

impl InvalidValue {
    pub(crate) fn number(field: &'static str, value: f64, cause: &'static str) -> Self {
        // Written out in full, 1e300 would take three hundred digits.
        let plain = value.to_string();
        let value = if plain.len() <= LONGEST_ECHO { plain } else { format!("{value:e}") };
        Self { field, value, cause }
    }

    pub(crate) fn text(field: &'static str, text: &str, cause: &'static str) -> Self {
        // The text may be an agent's and the message may reach the owner, so invisible characters stay out.
        let printable = |c: char| matches!(c, '\'' | '"') || c.escape_debug().len() == 1;
        let mut chars = text.chars().map(|c| if printable(c) { c } else { '?' });
        let start: String = chars.by_ref().take(LONGEST_ECHO).collect();
        let ellipsis = if chars.next().is_some() { "…" } else { "" };
        Self { field, value: format!("\"{start}{ellipsis}\""), cause }
    }
}

/// A named quantity and the values it may take.
pub(crate) struct Bounds {
    pub field: &'static str,
    pub range: RangeInclusive<f64>,
    pub rule: &'static str,
}

impl Bounds {
    pub fn check(&self, value: f64) -> Result<f64, InvalidValue> {
        if self.range.contains(&value) {
            // Adding zero turns -0 into 0, which prints without a sign.
            return Ok(value + 0.0);
        }
        let cause = if value.is_finite() { self.rule } else { "it must be a finite number" };
        Err(InvalidValue::number(self.field, value, cause))
    }
}
