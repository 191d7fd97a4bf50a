//! The simulated hardware itself. These routes exist only on a simulated rig.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use sim::{SimFault, Simulator, Truth};
use utoipa::ToSchema;

use super::extract::Body;
use crate::problem::Problem;
use crate::{App, Shared};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FaultChange {
    fault: SimFault,
    on: bool,
}

/// Start or end a fault.
#[utoipa::path(post, path = "/api/sim/faults", request_body = FaultChange,
    responses((status = OK, body = Truth), (status = "4XX", body = Problem)))]
pub(super) async fn set_fault(
    State(app): State<Shared>,
    Body(change): Body<FaultChange>,
) -> Result<Json<Truth>, Problem> {
    let simulator = simulator(&app)?;
    simulator.set_fault(change.fault, change.on);
    Ok(Json(simulator.truth()))
}

/// How the simulated hardware really stands, whatever it reports.
#[utoipa::path(get, path = "/api/sim/truth", responses((status = OK, body = Truth), (status = "4XX", body = Problem)))]
pub(super) async fn truth(State(app): State<Shared>) -> Result<Json<Truth>, Problem> {
    Ok(Json(simulator(&app)?.truth()))
}

fn simulator(app: &App) -> Result<&Simulator, Problem> {
    app.simulator.as_ref().ok_or_else(|| Problem::not_found("This rig is not simulated."))
}
