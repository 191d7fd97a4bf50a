//! What someone may have meant by a name that did not resolve.

use super::index::{self, Entry};
use super::key::{has_number, key};
use super::sole_holder;

const MOST_MATCHES: usize = 5;

/// Any shorter, and a fragment is part of too many names to suggest one.
const SHORTEST_FRAGMENT: usize = 4;

/// Names that resolve, likeliest first, each for a different object.
pub fn near_matches(typed: &str) -> Vec<String> {
    let typed_key = key(typed);
    let mut candidates: Vec<Entry> = index::filed_under(&typed_key).collect();
    let is_ambiguous = !candidates.is_empty();
    if !is_ambiguous {
        candidates = [named_within(typed), renumbered(&typed_key), respelled(&typed_key)].concat();
    }
    let mut chosen: Vec<Entry> = Vec::new();
    for entry in candidates {
        if chosen.len() < MOST_MATCHES && !chosen.iter().any(|other| other.is_same_object(entry)) {
            chosen.push(entry);
        }
    }
    chosen.into_iter().filter_map(unambiguous_name).collect()
}

fn unambiguous_name(entry: Entry) -> Option<String> {
    if sole_holder(entry.spelling).is_some_and(|holder| holder.is_same_object(entry)) {
        Some(entry.spelling.to_owned())
    } else {
        entry.target().map(|target| target.label())
    }
}

/// Catalogue numbers among other words, as in "M81 and M82" or "NGC 7000 mosaic".
fn named_within(typed: &str) -> Vec<Entry> {
    let words: Vec<&str> = typed.split([' ', ',', '/', '(', ')', '+', '&', '_']).collect();
    let keys = [2, 1].into_iter().flat_map(|count| words.windows(count)).map(|run| key(&run.join(" ")));
    all_filed_under(keys.filter(|key| has_number(key)))
}

/// The same number in a catalogue that was left out, a lettered part of it, or one slip of the finger.
fn renumbered(key: &str) -> Vec<Entry> {
    if !has_number(key) {
        return Vec::new();
    }
    let catalogues: &[&str] = if key.starts_with("sh") { &["sh2-"] } else { &["m", "ngc", "ic", "sh2-"] };
    let number = key.strip_prefix("sh").unwrap_or(key);
    let mut found = all_filed_under(catalogues.iter().map(|catalogue| format!("{catalogue}{number}")));

    let is_part = |entry: &Entry| entry.key.strip_prefix(key).is_some_and(|suffix| !has_number(suffix));
    found.extend(index::starting_with(key).filter(is_part));
    found.extend(all_filed_under(slips(key)));
    found
}

/// The key with two neighbours swapped, and then with one character left out, from the last backwards.
fn slips(key: &str) -> impl Iterator<Item = String> {
    let chars: Vec<char> = key.chars().collect();
    let edited = |edit: &dyn Fn(&mut Vec<char>)| {
        let mut chars = chars.clone();
        edit(&mut chars);
        String::from_iter(chars)
    };
    let swapped = (1..chars.len()).map(|at| edited(&|chars| chars.swap(at - 1, at)));
    let shortened = (0..chars.len()).rev().map(|at| edited(&|chars| _ = chars.remove(at)));
    swapped.chain(shortened).collect::<Vec<_>>().into_iter()
}

fn all_filed_under(keys: impl Iterator<Item = String>) -> Vec<Entry> {
    let mut found = Vec::new();
    for key in keys {
        found.extend(index::filed_under(&key));
    }
    found
}

/// Likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Misspelt,
    Unfinished,
    Overlapping,
}

/// Names a few edits away, and names that hold the typed one or are held in it.
fn respelled(key: &str) -> Vec<Entry> {
    let allowed_edits = (key.len() / 4).min(3);
    let holds = |whole: &str, part: &str| part.len() >= SHORTEST_FRAGMENT && whole.contains(part);
    let typed_letters = letter_set(key);
    let remoteness = |name: &str| {
        let length_difference = name.len().abs_diff(key.len());
        // Counting edits is slow. One edit changes the length by one at most, and the set of letters by two.
        let may_be_close = length_difference <= allowed_edits
            && (letter_set(name) ^ typed_letters).count_ones() as usize <= 2 * allowed_edits;
        match may_be_close.then(|| strsim::osa_distance(name, key)) {
            Some(edits) if edits <= allowed_edits => Some((Likeness::Misspelt, edits)),
            _ if holds(name, key) && name.starts_with(key) => Some((Likeness::Unfinished, length_difference)),
            _ => (holds(name, key) || holds(key, name)).then_some((Likeness::Overlapping, length_difference)),
        }
    };
    let mut scored: Vec<_> =
        index::worded().filter_map(|entry| Some((remoteness(entry.key)?, entry))).collect();
    scored.sort_by_key(|(remoteness, _)| *remoteness);
    scored.into_iter().map(|(_, entry)| entry).collect()
}

fn letter_set(key: &str) -> u32 {
    key.bytes().filter(u8::is_ascii_lowercase).fold(0, |set, letter| set | 1 << (letter - b'a'))
}
