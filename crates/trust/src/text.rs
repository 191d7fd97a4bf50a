//! Text from outside, made safe to keep and show; and lengths of time in words.

use std::ops::{Deref, Range};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use unicode_general_category::{GeneralCategory, get_general_category};
use utoipa::ToSchema;

/// Marks an agent's key, so that it can be spotted wherever it does not belong.
pub const AGENT_KEY_PREFIX: &str = "nwk_";
const AGENT_KEY_DIGITS: usize = 64;
const MOST_CHARACTERS: usize = 300;
/// Enough for any script's accents, and too few to pile over the line above.
const MOST_STACKED_MARKS: usize = 4;

/// One line with no control, direction or invisible characters and no key, of bounded length.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(transparent)]
pub struct PlainText(String);

impl PlainText {
    /// None if nothing visible is left.
    pub fn clean(text: &str) -> Option<Self> {
        Self::capped(text, MOST_CHARACTERS)
    }

    pub fn capped(text: &str, most_characters: usize) -> Option<Self> {
        let mut marks = 0;
        let visible = |&character: &char| {
            use GeneralCategory::{Control, EnclosingMark, Format, NonspacingMark, PrivateUse, Unassigned};
            match get_general_category(character) {
                Control | Format | PrivateUse | Unassigned => return false,
                NonspacingMark | EnclosingMark => marks += 1,
                _ => marks = 0,
            }
            marks <= MOST_STACKED_MARKS
        };
        let spaced = text.chars().map(|character| if character.is_whitespace() { ' ' } else { character });
        let visible: String = spaced.filter(visible).collect();
        let mut rest = visible.as_str();
        let mut keyless = String::new();
        while let Some(key) = find_agent_key(rest.as_bytes()) {
            keyless.extend([&rest[..key.start], "[key removed]"]);
            rest = &rest[key.end..];
        }
        keyless.push_str(rest);
        let mut line = keyless.split_whitespace().collect::<Vec<_>>().join(" ");
        if line.chars().nth(most_characters).is_some() {
            line = line.chars().take(most_characters.saturating_sub(1)).chain(['…']).collect();
        }
        (!line.is_empty()).then_some(Self(line))
    }
}

impl Deref for PlainText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The first stretch of bytes shaped like an agent's key, live or revoked.
pub fn find_agent_key(bytes: &[u8]) -> Option<Range<usize>> {
    let length = AGENT_KEY_PREFIX.len() + AGENT_KEY_DIGITS;
    let is_key = |window: &[u8]| {
        window
            .strip_prefix(AGENT_KEY_PREFIX.as_bytes())
            .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    };
    bytes.windows(length).position(is_key).map(|start| start..start + length)
}

/// Rounded up, so that whoever waits this long has waited long enough.
pub fn spoken(duration: Duration) -> String {
    let seconds = duration.as_secs_f64().ceil();
    let (number, unit) =
        if seconds < 120.0 { (seconds, "second") } else { ((seconds / 60.0).ceil(), "minute") };
    format!("{number} {unit}{}", if number == 1.0 { "" } else { "s" })
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
