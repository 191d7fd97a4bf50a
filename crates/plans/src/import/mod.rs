//! Telling one kind of file from another, and reading it.

mod assemble;
mod ekos;
mod horizon;
mod json;
mod nina;
mod skipped;
mod target_list;

use std::io;

use serde::Serialize;
use sky::Horizon;

use crate::error::{PlanError, Result, require};
use crate::limits::MOST_BYTES;
use crate::sequence::Sequence;
use skipped::Skipped;

/// A file as it was understood.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Import {
    #[serde(flatten)]
    pub content: Content,
    /// What was left out, changed or assumed. It may quote the file, so clean it before it is shown.
    pub skipped: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Content {
    Sequence(Sequence),
    Horizon { horizon: Horizon },
}

/// Gives the bytes of a file that came with the one being read.
type Sibling<'a> = &'a mut dyn FnMut(&str) -> io::Result<Vec<u8>>;

/// Reads a plan or a horizon. `sibling` is asked only for bare names that end in `.esq`, once each.
pub fn import(
    file_name: &str,
    bytes: &[u8],
    mut sibling: impl FnMut(&str) -> io::Result<Vec<u8>>,
) -> Result<Import> {
    let text = decode(bytes)?;
    let file_name = base_name(file_name);
    let (stem, extension) =
        file_name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).unwrap_or((file_name, ""));
    let skipped = &mut Skipped::default();
    let content = match (text.trim_start().chars().next(), extension.to_ascii_lowercase().as_str()) {
        (None, _) => return Err(PlanError::new("the file is empty")),
        (Some('{'), _) | (_, "json") => json::read(text, stem, skipped)?,
        (Some('<'), _) => Content::Sequence(ekos::read(text, stem, &mut sibling, skipped)?),
        (_, "hpts") => horizon::read_pairs(text, skipped)?,
        (_, "hrz") => horizon::read_nina(text, skipped)?,
        (_, extension) => match target_list::find_header(text) {
            Some(header) => Content::Sequence(target_list::read(&header, stem, skipped)?),
            // Two columns of numbers could as well be positions, so something must say "horizon".
            None if extension == "txt" || horizon::has_header(text) => horizon::read_lines(text, skipped)?,
            None => return Err(PlanError::new(UNRECOGNIZED)),
        },
    };
    if let Content::Sequence(sequence) = &content {
        sequence.check()?;
    }
    Ok(Import { content, skipped: skipped.lines() })
}

const UNRECOGNIZED: &str = "this is not a sequence in JSON, an Ekos file or a horizon (.hrz, .txt, .hpts), \
                            and a target list needs a header row with columns named RA and Dec";

fn decode(bytes: &[u8]) -> Result<&str> {
    require!(bytes.len() <= MOST_BYTES, "the file is larger than {} MiB", MOST_BYTES >> 20);
    let text = str::from_utf8(bytes).map_err(|error| {
        PlanError::new(format_args!("the file is not UTF-8 text ({error}); save it as UTF-8"))
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}

/// The path may come from any operating system.
fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\', ':']).next().unwrap_or(path)
}
