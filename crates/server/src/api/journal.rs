//! The journal, and the part of it that rings the bell.

use std::future::ready;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use futures_util::stream::{StreamExt, once, try_unfold};
use jiff::civil::Date;
use rig::views::JournalPage;
use rig::{JournalQuery, Kind, Numbered};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::extract::{Body, Query};
use crate::problem::Problem;
use crate::{App, Shared};

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 10_000;
/// Small enough that neither the bell nor a halt waits behind one.
const EXPORT_PAGE: usize = 500;
const NOTICES_SHOWN: usize = 20;

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(crate) struct Paging {
    /// 100 unless given, and 10,000 at most.
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<i64>,
    /// Only the night that began on this date.
    #[serde(default, deserialize_with = "unless_blank")]
    pub night: Option<Date>,
    #[serde(default, deserialize_with = "unless_blank")]
    pub kind: Option<Kind>,
    /// An agent's name, `owner`, `rig`, `guardian` or `built-in operator`. An entry about an agent is the agent's.
    #[serde(default, deserialize_with = "unless_blank")]
    pub who: Option<String>,
}

impl Paging {
    pub fn query(self, usual_limit: usize) -> JournalQuery {
        let Self { limit, cursor, night, kind, who } = self;
        JournalQuery {
            night,
            kind,
            who,
            before: cursor,
            notices_only: false,
            limit: limit.unwrap_or(usual_limit).min(LARGEST_PAGE),
        }
    }
}

/// A form sends the fields that were left empty too.
fn unless_blank<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> Result<Option<T>, D::Error> {
    let text = String::deserialize(field)?;
    (!text.is_empty()).then(|| T::deserialize(text.into_deserializer())).transpose()
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Notices {
    /// The latest alerts and autopilot actions, newest first.
    pub notices: Vec<Numbered>,
    /// The id of the newest that the owner has seen.
    pub seen: i64,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Seen {
    id: i64,
}

/// A page of the journal, newest first.
#[utoipa::path(get, path = "/api/journal", operation_id = "read_journal", params(Paging),
    responses((status = OK, body = JournalPage), (status = "4XX", body = Problem)))]
pub(super) async fn read(
    State(app): State<Shared>,
    Query(paging): Query<Paging>,
) -> Result<Json<JournalPage>, Problem> {
    Ok(Json(app.rig.journal_page(paging.query(DEFAULT_PAGE)).await?))
}

/// Every entry that matches, newest first, for a spreadsheet. `limit` is ignored.
#[utoipa::path(get, path = "/api/journal.csv", operation_id = "export_journal", params(Paging),
    responses((status = OK, content_type = "text/csv"), (status = "4XX", body = Problem)))]
pub(super) async fn export(
    State(app): State<Shared>,
    Query(paging): Query<Paging>,
) -> Result<impl IntoResponse, Problem> {
    let query = JournalQuery { limit: EXPORT_PAGE, ..paging.query(EXPORT_PAGE) };
    // The first page is read now, so that a journal that cannot be read gets an error and not an empty file.
    let first = app.rig.journal_page(query.clone()).await?;
    let rows = try_unfold(Some(first), move |page| {
        let (app, query) = (app.clone(), query.clone());
        async move {
            let Some(page) = page else { return Ok(None) };
            let next = match page.next_cursor.as_ref().and(page.entries.last()) {
                Some(last) => {
                    Some(app.rig.journal_page(JournalQuery { before: Some(last.id), ..query }).await?)
                }
                None => None,
            };
            Ok::<_, axum::BoxError>(Some((page.csv_rows()?, next)))
        }
    });
    let body = axum::body::Body::from_stream(once(ready(Ok(JournalPage::CSV_HEADING.into()))).chain(rows));
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=journal.csv"),
    ];
    Ok((headers, body))
}

/// What the bell holds, besides waiting requests.
#[utoipa::path(get, path = "/api/notices", responses((status = OK, body = Notices), (status = "4XX", body = Problem)))]
pub(super) async fn list_notices(State(app): State<Shared>) -> Result<Json<Notices>, Problem> {
    notices(&app).await.map(Json)
}

/// Mark notices as seen, up to an id.
#[utoipa::path(post, path = "/api/notices/seen", request_body = Seen,
    responses((status = NO_CONTENT), (status = "4XX", body = Problem)))]
pub(super) async fn see_notices(
    State(app): State<Shared>,
    Body(seen): Body<Seen>,
) -> Result<StatusCode, Problem> {
    // An id from the future would silence alerts that have not been raised yet.
    let newest = notices(&app).await?.notices.first().map_or(0, |notice| notice.id);
    app.account.see_notices(seen.id.min(newest).max(app.account.notices_seen())).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(crate) async fn notices(app: &App) -> Result<Notices, Problem> {
    let query = JournalQuery { notices_only: true, limit: NOTICES_SHOWN, ..JournalQuery::default() };
    Ok(Notices { notices: app.rig.journal(query).await?, seen: app.account.notices_seen() })
}
