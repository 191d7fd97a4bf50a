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

impl Rig {
    pub async fn journal_page(&self, query: JournalQuery) -> Result<JournalPage, StorageError> {
        let mut entries =
            self.journal(JournalQuery { limit: query.limit.saturating_add(1), ..query }).await?;
        let has_more = entries.len() > query.limit;
        entries.truncate(query.limit);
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
            notices_only: false,
        };
        let page = self.journal_page(query).await;
        page.map_err(|error| Refusal::Unavailable(format!("the journal cannot be read ({error})")))
    }
}
