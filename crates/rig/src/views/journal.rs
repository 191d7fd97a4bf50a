//! The journal, a page at a time.

use serde::Serialize;
use trust::{Arguments, Refusal};
use utoipa::ToSchema;

use crate::{JournalQuery, Numbered, Rig, StorageError};

const DEFAULT_PAGE: usize = 30;
/// Keeps a page of long entries under the size at which clients cut a result.
const LARGEST_PAGE: usize = 100;

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct JournalPage {
    /// Newest first.
    pub entries: Vec<Numbered>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

impl JournalPage {
    /// The mark before it makes a spreadsheet read the file as UTF-8.
    pub const CSV_HEADING: &str = "\u{feff}id,time_utc,night,actor,agent,kind,text,reason,repeats\r\n";

    pub fn csv_rows(&self) -> std::io::Result<Vec<u8>> {
        let mut rows = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
        for Numbered { id, entry } in &self.entries {
            let [actor, agent, text, reason] =
                [Some(&entry.actor), entry.agent.as_ref(), Some(&entry.text), entry.reason.as_ref()]
                    .map(|words| words.map(|words| inert(words)));
            rows.serialize((
                id,
                entry.time,
                entry.night,
                actor,
                agent,
                entry.kind,
                text,
                reason,
                entry.repeats,
            ))?;
        }
        rows.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

/// So that no spreadsheet takes it for a formula, even one that splits its cells at semicolons.
fn inert(text: &str) -> String {
    let is_formula =
        |part: &str| part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '\t', '\r']);
    text.split(';')
        .map(|part| format!("{}{part}", if is_formula(part) { "'" } else { "" }))
        .collect::<Vec<_>>()
        .join(";")
}

impl Rig {
    pub async fn journal_page(&self, query: JournalQuery) -> Result<JournalPage, StorageError> {
        let limit = query.limit;
        let mut entries = self.journal(JournalQuery { limit: limit.saturating_add(1), ..query }).await?;
        let has_more = entries.len() > limit;
        entries.truncate(limit);
        let next_cursor = entries.last().filter(|_| has_more).map(|last| last.id.to_string());
        Ok(JournalPage { entries, next_cursor })
    }

    pub(super) async fn journal_page_for_agent(&self, arguments: &Arguments) -> Result<JournalPage, Refusal> {
        let query = JournalQuery {
            night: arguments.parsed("night", "a date such as 2027-01-31", |text| text.parse().ok())?,
            // Models fill the fields that they do not use with zeros.
            before: arguments
                .parsed("cursor", "a next_cursor", |text| text.parse().ok())?
                .filter(|&id| id != 0),
            limit: arguments
                .count("limit")?
                .filter(|&limit| limit != 0)
                .unwrap_or(DEFAULT_PAGE)
                .min(LARGEST_PAGE),
            ..JournalQuery::default()
        };
        let page = self.journal_page(query).await;
        page.map_err(|error| Refusal::Unavailable(format!("the journal cannot be read ({error})")))
    }
}
