//! The owner API. The web app uses these same routes.

mod actions;
mod agents;
mod extract;
mod frames;
mod guardian;
mod imaging;
mod import;
mod journal;
mod planning;
pub(crate) mod push;
mod reach;
mod requests;
mod routines;
mod run;
mod sequences;
mod session;
mod setup;
mod simulator;
mod status;
mod targets;

use std::sync::Arc;

use axum::{Extension, Json, Router};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Info, OpenApi};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) use extract::Query;
pub(crate) use journal::{Paging, notices};
pub(crate) use sequences::Listing;
pub(crate) use targets::Coordinates;

use crate::Shared;

pub(crate) fn routes(app: &Shared) -> Router<Shared> {
    let mut routes = OpenApiRouter::new()
        .routes(routes!(status::health))
        .routes(routes!(describe))
        .routes(routes!(session::claim))
        .routes(routes!(session::login))
        .routes(routes!(session::logout))
        .routes(routes!(status::status))
        .routes(routes!(status::equipment))
        .routes(routes!(status::weather))
        .routes(routes!(status::guiding))
        .routes(routes!(status::visibility))
        .routes(routes!(status::events))
        .routes(routes!(imaging::latest_frame))
        .routes(routes!(imaging::latest_picture))
        .routes(routes!(frames::list))
        .routes(routes!(frames::picture))
        .routes(routes!(frames::download))
        .routes(routes!(status::sky_picture))
        .routes(routes!(imaging::autofocus))
        .routes(routes!(actions::act))
        .routes(routes!(sequences::list, sequences::add))
        .routes(routes!(sequences::show, sequences::replace, sequences::delete))
        .routes(routes!(sequences::reset_counts))
        .routes(routes!(sequences::duplicate))
        .routes(routes!(sequences::download))
        .routes(routes!(import::upload))
        .routes(routes!(targets::find))
        .routes(routes!(targets::position))
        .routes(routes!(run::progress))
        .routes(routes!(run::frames))
        .routes(routes!(agents::list, agents::add))
        .routes(routes!(agents::show, agents::change, agents::revoke))
        .routes(routes!(guardian::show, guardian::change))
        .routes(routes!(guardian::rules, guardian::replace_rules))
        .routes(routes!(routines::list, routines::add))
        .routes(routes!(routines::show, routines::replace, routines::change, routines::delete))
        .routes(routes!(routines::run))
        .routes(routes!(requests::list))
        .routes(routes!(requests::approve))
        .routes(routes!(requests::deny))
        .routes(routes!(journal::read))
        .routes(routes!(journal::export))
        .routes(routes!(journal::list_notices))
        .routes(routes!(journal::see_notices))
        .merge(planning::routes())
        .merge(push::routes())
        .merge(reach::routes())
        .merge(setup::routes());
    if app.simulator.is_some() {
        routes = routes
            .routes(routes!(simulator::set_fault))
            .routes(routes!(simulator::turn_bolts))
            .routes(routes!(simulator::truth));
    }
    let (router, description) = routes.split_for_parts();
    router.layer(Extension(Arc::new(completed(description))))
}

/// This description.
#[utoipa::path(get, path = "/api/openapi.json", security(()), responses((status = OK, body = Object)))]
async fn describe(Extension(description): Extension<Arc<OpenApi>>) -> Json<Arc<OpenApi>> {
    Json(description)
}

fn completed(mut description: OpenApi) -> OpenApi {
    description.info = Info::new("Nightwarden owner API", env!("CARGO_PKG_VERSION"));
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("owner", bearer);
    description.security = Some(vec![SecurityRequirement::new("owner", Vec::<String>::new())]);
    description
}
