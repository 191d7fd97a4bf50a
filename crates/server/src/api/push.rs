//! Where pushes go.

use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::{Extension, Json};
use push::{Ntfy, PushError, PushView, Subscription};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::Body;
use crate::owner::Session;
use crate::problem::Problem;
use crate::{App, Shared, guard};

pub(super) fn routes() -> OpenApiRouter<Shared> {
    OpenApiRouter::new()
        .routes(routes!(show))
        .routes(routes!(key))
        .routes(routes!(subscribe))
        .routes(routes!(set_ntfy))
        .routes(routes!(set_heartbeat))
        .routes(routes!(remove))
        .routes(routes!(test))
}

type Answer = Result<Json<PushView>, Problem>;

impl From<PushError> for Problem {
    fn from(error: PushError) -> Self {
        match error {
            PushError::Invalid(_) => Self::bad_request(error),
            PushError::Store(_) | PushError::Key => Self::new(StatusCode::SERVICE_UNAVAILABLE, error),
        }
    }
}

pub(crate) fn view(app: &App, session: &Session) -> PushView {
    app.pusher.view(&rig::fingerprint(&session.0))
}

#[derive(Serialize, ToSchema)]
struct PublicKey {
    /// A browser's `applicationServerKey`, in base64url.
    public_key: String,
}

/// A browser's `PushSubscription` as JSON, with a name for the device.
#[derive(Deserialize, ToSchema)]
struct NewSubscription {
    endpoint: String,
    keys: BrowserKeys,
    label: String,
}

#[derive(Deserialize, ToSchema)]
struct BrowserKeys {
    p256dh: String,
    auth: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NtfySettings {
    /// Such as `https://ntfy.sh/a-name-nobody-can-guess`.
    topic_url: String,
    /// For a protected topic. It is never shown again.
    #[serde(default)]
    token: String,
    /// How the owner's phone reaches this app.
    app_url: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct HeartbeatSettings {
    url: String,
}

/// Each channel, and how its last delivery went.
#[utoipa::path(get, path = "/api/push", operation_id = "show_push", responses((status = OK, body = PushView), (status = "4XX", body = Problem)))]
async fn show(State(app): State<Shared>, Extension(session): Extension<Session>) -> Json<PushView> {
    Json(view(&app, &session))
}

/// The key that a browser subscribes with.
#[utoipa::path(get, path = "/api/push/key", operation_id = "push_key", responses((status = OK, body = PublicKey), (status = "4XX", body = Problem)))]
async fn key(State(app): State<Shared>) -> Result<Json<PublicKey>, Problem> {
    Ok(Json(PublicKey { public_key: app.pusher.public_key().await? }))
}

/// Send Web Push to a browser, for as long as this sign-in lasts.
#[utoipa::path(post, path = "/api/push/subscriptions", request_body = NewSubscription, responses((status = OK, body = PushView), (status = "4XX", body = Problem)))]
async fn subscribe(
    State(app): State<Shared>,
    Extension(session): Extension<Session>,
    headers: HeaderMap,
    Body(new): Body<NewSubscription>,
) -> Answer {
    let (keys, origin) = ([new.keys.p256dh.as_str(), &new.keys.auth], guard::text(&headers, header::ORIGIN));
    app.pusher
        .subscribe(Subscription::new(&new.endpoint, keys, &new.label, origin, rig::fingerprint(&session.0))?)
        .await?;
    Ok(Json(view(&app, &session)))
}

/// Send pushes to an ntfy topic.
#[utoipa::path(put, path = "/api/push/ntfy", request_body = NtfySettings, responses((status = OK, body = PushView), (status = "4XX", body = Problem)))]
async fn set_ntfy(
    State(app): State<Shared>,
    Extension(session): Extension<Session>,
    Body(new): Body<NtfySettings>,
) -> Answer {
    app.pusher.set_ntfy(Ntfy::new(&new.topic_url, &new.token, &new.app_url)?).await?;
    Ok(Json(view(&app, &session)))
}

/// Fetch an address once a minute, so that an outside service notices when that stops.
#[utoipa::path(put, path = "/api/push/heartbeat", request_body = HeartbeatSettings, responses((status = OK, body = PushView), (status = "4XX", body = Problem)))]
async fn set_heartbeat(
    State(app): State<Shared>,
    Extension(session): Extension<Session>,
    Body(new): Body<HeartbeatSettings>,
) -> Answer {
    app.pusher.set_heartbeat(&new.url).await?;
    Ok(Json(view(&app, &session)))
}

/// Stop using a channel.
#[utoipa::path(delete, path = "/api/push/channels/{id}", operation_id = "remove_push_channel", params(("id" = String, Path)), responses((status = OK, body = PushView), (status = "4XX", body = Problem)))]
async fn remove(
    State(app): State<Shared>,
    Extension(session): Extension<Session>,
    Path(id): Path<String>,
) -> Answer {
    match app.pusher.remove(&id).await? {
        true => Ok(Json(view(&app, &session))),
        false => Err(Problem::not_found("There is no such channel.")),
    }
}

/// Try each channel once, muted or not, and say how each did.
#[utoipa::path(post, path = "/api/push/test", operation_id = "test_push", responses((status = OK, body = PushView), (status = "4XX", body = Problem)))]
async fn test(State(app): State<Shared>, Extension(session): Extension<Session>) -> Json<PushView> {
    app.pusher.send_test().await;
    Json(view(&app, &session))
}
