//! Finding a list's header row, and what its columns mean.

use csv::{Reader, ReaderBuilder, StringRecord, Trim};

/// Titles and comments may come first, but not without end.
const MOST_LINES_ABOVE: usize = 50;
/// The best first.
const NAMES: [&str; 14] = [
    "catalogueentry",
    "catalogentry",
    "pane",
    "name",
    "targetname",
    "objectname",
    "target",
    "object",
    "designation",
    "id",
    "mainid",
    "familiarname",
    "commonname",
    "label",
];
const OTHER_EPOCHS: [&str; 5] = ["now", "1950", "ofdate", "apparent", "eod"];

#[derive(Clone, Copy, PartialEq)]
pub enum RaUnit {
    Hours,
    Degrees,
    Unstated,
}

pub struct Header<'a> {
    /// From the header row on.
    text: &'a str,
    delimiter: u8,
    pub lines_above: Vec<&'a str>,
    pub titles: StringRecord,
    /// The titles in lower case, with nothing but their letters and digits.
    keys: Vec<String>,
    pub ra: usize,
    pub ra_unit: RaUnit,
    pub dec: usize,
}

pub fn find_header(text: &str) -> Option<Header<'_>> {
    let mut rest = text;
    let mut lines_above = Vec::new();
    while lines_above.len() <= MOST_LINES_ABOVE {
        let (line, below) = rest.split_at(rest.find(['\r', '\n'])?);
        for delimiter in *b",;\t|" {
            let Some(Ok(titles)) = reader(line, delimiter).into_records().next() else { continue };
            let keys: Vec<_> = titles.iter().map(key).collect();
            let ra = coordinate(&keys, &["rightascension", "ra"]);
            if let Some(((ra, ra_unit), (dec, _))) =
                ra.zip(coordinate(&keys, &["declination", "decl", "dec", "de"]))
            {
                return Some(Header { text: rest, delimiter, lines_above, titles, keys, ra, ra_unit, dec });
            }
        }
        lines_above.push(line);
        rest = below.strip_prefix("\r\n").or(below.get(1..))?;
    }
    None
}

impl Header<'_> {
    /// The rows under the header, each with the line that it starts on.
    pub fn rows(&self) -> impl Iterator<Item = csv::Result<(usize, StringRecord)>> {
        // The reader's own line numbers leave out blank lines and lone carriage returns.
        let bytes = self.text.as_bytes();
        let (mut counted, mut line) = (0, self.lines_above.len() + 1);
        reader(self.text, self.delimiter).into_records().skip(1).map(move |record| {
            let record = record?;
            let start = record.position().map_or(counted, |position| position.byte() as usize);
            while counted < start || matches!(bytes.get(counted), Some(b'\r' | b'\n')) {
                let rest = bytes.get(counted..).unwrap_or_default();
                line += usize::from(matches!(rest, [b'\n' | b'\r', ..]) && !rest.starts_with(b"\r\n"));
                counted += 1;
            }
            Ok((line, record))
        })
    }

    pub fn named(&self, names: &[&str]) -> Vec<usize> {
        names.iter().filter_map(|name| self.keys.iter().position(|key| key == name)).collect()
    }

    pub fn name_columns(&self) -> Vec<usize> {
        self.named(&NAMES)
    }

    pub fn angle_column(&self) -> Option<usize> {
        self.keys.iter().position(|key| key.starts_with("positionangle") || key == "pa" || key == "padeg")
    }
}

pub fn names_another_epoch(text: &str) -> bool {
    let key = key(text);
    // A light curve's epoch is a Julian date, which may have 1950 somewhere in it.
    OTHER_EPOCHS.iter().any(|epoch| key.contains(epoch)) && key.matches(char::is_numeric).count() <= 5
}

fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes())
}

fn key(title: &str) -> String {
    title.to_lowercase().replace(['°', 'º'], "deg").chars().filter(char::is_ascii_alphanumeric).collect()
}

/// The column whose title is one of the names and then only an epoch or a unit. J2000 comes first.
fn coordinate(keys: &[String], names: &[&str]) -> Option<(usize, RaUnit)> {
    let unit_of = |key: &str| {
        let epochs = ["j20000", "j2000", "2000", "icrs", "jnow", "b1950", "1950", "ofdate", "apparent"];
        let bare = epochs.iter().fold(key.to_owned(), |key, epoch| key.replace(epoch, ""));
        names.iter().find_map(|name| match bare.strip_prefix(name)?.trim_start_matches("decimal") {
            "" => Some(RaUnit::Unstated),
            "h" | "hr" | "hrs" | "hour" | "hours" | "hms" | "hhmmss" => Some(RaUnit::Hours),
            "d" | "deg" | "degree" | "degrees" | "dms" | "ddmmss" => Some(RaUnit::Degrees),
            _ => None,
        })
    };
    let columns = keys.iter().enumerate().filter_map(|(index, key)| Some((index, key, unit_of(key)?)));
    let best = columns.min_by_key(|(_, key, _)| (names_another_epoch(key), !key.contains("2000")));
    best.map(|(index, _, unit)| (index, unit))
}
