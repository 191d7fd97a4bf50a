//! The journal, and the part of it that rings the bell.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use jiff::civil::Date;
use rig::views::JournalPage;
use rig::{JournalQuery, Numbered};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::extract::{Body, Query};
use crate::problem::Problem;
use crate::{App, Shared};

const DEFAULT_PAGE: usize = 100;
const LARGEST_PAGE: usize = 10_000;
const NOTICES_SHOWN: usize = 20;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub(super) struct Paging {
    /// 100 unless given, and 10,000 at most.
    limit: Option<usize>,
    /// The `next_cursor` of the page before.
    cursor: Option<i64>,
    /// Only the night that began on this date.
    night: Option<Date>,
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
    let limit = paging.limit.unwrap_or(DEFAULT_PAGE).min(LARGEST_PAGE);
    let query = JournalQuery { night: paging.night, before: paging.cursor, notices_only: false, limit };
    Ok(Json(app.rig.journal_page(query).await?))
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
