//! The tables that the build script writes. They are searched in place, so only the pages that a lookup
//! touches are ever read into memory.

use super::Target;
use super::key::has_number;
use crate::equatorial::J2000;

static OBJECTS: &str = include_str!(concat!(env!("OUT_DIR"), "/objects.tsv"));
static NUMBERED: &str = include_str!(concat!(env!("OUT_DIR"), "/numbered.tsv"));
static WORDED: &str = include_str!(concat!(env!("OUT_DIR"), "/worded.tsv"));

/// One name of one object. An ambiguous name has an entry for each object that holds it.
#[derive(Clone, Copy)]
pub struct Entry {
    pub key: &'static str,
    pub spelling: &'static str,
    object_offset: usize,
}

impl Entry {
    fn parse(line: &'static str) -> Option<Self> {
        let [key, spelling, offset] = columns(line);
        Some(Self { key, spelling, object_offset: offset.parse().ok()? })
    }

    pub fn is_same_object(self, other: Self) -> bool {
        self.object_offset == other.object_offset
    }

    pub fn target(self) -> Option<Target> {
        Some(Listed::parse(OBJECTS.get(self.object_offset..)?.lines().next()?)?.target)
    }
}

/// An object with what its catalogue measured.
pub struct Listed {
    pub target: Target,
    pub magnitude: Option<f64>,
    /// The major and the minor axis.
    pub arcminutes: Option<(f64, f64)>,
}

impl Listed {
    fn parse(line: &'static str) -> Option<Self> {
        let [designation, common_name, kind, ra_hours, dec_degrees, magnitude, major, minor] = columns(line);
        let target = Target {
            designation: designation.to_owned(),
            common_name: (!common_name.is_empty()).then(|| common_name.to_owned()),
            kind,
            position: J2000::new(ra_hours.parse().ok()?, dec_degrees.parse().ok()?).ok()?,
        };
        let major = major.parse().ok().filter(|&major: &f64| major > 0.0);
        let arcminutes = major.map(|major| (major, minor.parse().unwrap_or(major)));
        Some(Self { target, magnitude: magnitude.parse().ok(), arcminutes })
    }
}

pub fn listed() -> impl Iterator<Item = Listed> {
    OBJECTS.lines().filter_map(Listed::parse)
}

pub fn filed_under(key: &str) -> impl Iterator<Item = Entry> {
    starting_with(key).take_while(move |entry| entry.key == key)
}

pub fn starting_with(prefix: &str) -> impl Iterator<Item = Entry> {
    let table = if has_number(prefix) { NUMBERED } else { WORDED };
    entries(from_first_line_not_before(table, prefix)).take_while(move |entry| entry.key.starts_with(prefix))
}

/// Every name without a number in it.
pub fn worded() -> impl Iterator<Item = Entry> {
    entries(WORDED)
}

fn entries(table: &'static str) -> impl Iterator<Item = Entry> {
    table.lines().filter_map(Entry::parse)
}

/// A binary search over byte positions, each standing for the line that it falls in.
fn from_first_line_not_before(table: &'static str, key: &str) -> &'static str {
    let (mut low, mut high) = (0, table.len());
    while low < high {
        let (before, _) = table.split_at(table.floor_char_boundary(low.midpoint(high)));
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = table.split_at(start).1.split_inclusive('\n').next().unwrap_or_default();
        // A line begins with its key and a tab, which sorts before anything in a key.
        if line < key {
            low = start + line.len();
        } else {
            high = start;
        }
    }
    table.split_at(low).1
}

pub fn columns<const N: usize>(line: &str) -> [&str; N] {
    let mut columns = line.split('\t');
    [(); N].map(|()| columns.next().unwrap_or_default())
}
