//! Turning what the owner types into a position.

use axum::Json;
use serde::{Deserialize, Serialize};
use sky::J2000;
use utoipa::{IntoParams, ToSchema};

use super::extract::Query;
use crate::problem::Problem;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Name {
    name: String,
}

/// J2000, each decimal or sexagesimal.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Coordinates {
    ra_hours: String,
    dec_degrees: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Position {
    ra_hours: f64,
    dec_degrees: f64,
}

#[derive(Default, Serialize, ToSchema)]
pub(super) struct Search {
    /// Null unless exactly one object has the name.
    position: Option<Position>,
    /// What that object is.
    description: Option<String>,
    /// Otherwise, names that would be found.
    near_matches: Vec<String>,
}

impl Coordinates {
    pub fn position(&self) -> Result<J2000, Problem> {
        J2000::parse(&self.ra_hours, &self.dec_degrees)
            .map_err(|invalid| Problem::bad_request(format!("The position is not valid: {invalid}.")))
    }
}

impl From<J2000> for Position {
    fn from(position: J2000) -> Self {
        Self { ra_hours: position.ra_hours(), dec_degrees: position.dec_degrees() }
    }
}

/// Look a name up in the catalogues.
#[utoipa::path(get, path = "/api/targets", params(Name), responses((status = OK, body = Search), (status = "4XX", body = Problem)))]
pub(super) async fn find(Query(Name { name }): Query<Name>) -> Json<Search> {
    Json(match sky::find_target(&name) {
        Ok(target) => Search {
            position: Some(target.position.into()),
            description: Some(format!("{}, {}", target.label(), target.kind)),
            ..Search::default()
        },
        Err(unknown) => Search { near_matches: unknown.near_matches, ..Search::default() },
    })
}

/// Typed coordinates, as the numbers that a sequence holds.
#[utoipa::path(get, path = "/api/position", params(Coordinates), responses((status = OK, body = Position), (status = "4XX", body = Problem)))]
pub(super) async fn position(Query(coordinates): Query<Coordinates>) -> Result<Json<Position>, Problem> {
    Ok(Json(coordinates.position()?.into()))
}
