//! Finding a target by the name that someone typed.

mod index;
mod key;
mod near;

use crate::equatorial::J2000;
pub(crate) use index::{Listed, columns, listed};
use key::key;

/// In bytes. The longest label is under half of this.
const LONGEST_NAME: usize = 120;

/// A fixed object with a known position.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Such as "M31", "NGC 7000" or "Vega".
    pub designation: String,
    pub common_name: Option<String>,
    /// Such as "galaxy" or "planetary nebula".
    pub kind: &'static str,
    pub position: J2000,
}

impl Target {
    /// "M31 (Andromeda Galaxy)" or "Vega". [`find_target`] takes it back.
    pub fn label(&self) -> String {
        match &self.common_name {
            Some(name) => format!("{} ({name})", self.designation),
            None => self.designation.clone(),
        }
    }
}

/// The name belongs to no object, or to more than one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no single target has that name")]
pub struct UnknownTarget {
    /// Up to five names that do resolve, likeliest first.
    pub near_matches: Vec<String>,
}

/// Resolves a catalogue number, a common name or a star's name. It never guesses.
pub fn find_target(name: &str) -> Result<Target, UnknownTarget> {
    let name = name.trim();
    if name.len() > LONGEST_NAME {
        return Err(UnknownTarget { near_matches: Vec::new() });
    }
    (sole_holder(name).or_else(|| held_under_both_names(name)))
        .and_then(index::Entry::target)
        .ok_or_else(|| UnknownTarget { near_matches: near::near_matches(name) })
}

fn sole_holder(name: &str) -> Option<index::Entry> {
    only(index::filed_under(&key(name)))
}

/// For "M31 (Andromeda Galaxy)" or "Heart Nebula - IC 1805": two names side by side, which must agree.
fn held_under_both_names(name: &str) -> Option<index::Entry> {
    name.match_indices([' ', '(', ',', '/']).find_map(|(at, _)| {
        let (first, second) = name.split_at(at);
        let (first, second) = (key(first), key(second));
        only(index::filed_under(&first).filter(|&a| index::filed_under(&second).any(|b| a.is_same_object(b))))
    })
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
