//! The simulated hardware itself. These routes exist only on a simulated rig.

use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use sim::{SimFault, Simulator, Truth};
use utoipa::ToSchema;

use super::extract::Body;
use crate::problem::Problem;
use crate::{App, Shared};

const LARGEST_TURN_ARCMINUTES: f64 = 600.0;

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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BoltTurn {
    up_arcminutes: f64,
    east_arcminutes: f64,
}

/// Turn the simulated mount's polar alignment bolts.
#[utoipa::path(post, path = "/api/sim/bolts", request_body = BoltTurn,
    responses((status = OK, body = Truth), (status = "4XX", body = Problem)))]
pub(super) async fn turn_bolts(
    State(app): State<Shared>,
    Body(turn): Body<BoltTurn>,
) -> Result<Json<Truth>, Problem> {
    let simulator = simulator(&app)?;
    if turn.up_arcminutes.abs().max(turn.east_arcminutes.abs()) > LARGEST_TURN_ARCMINUTES {
        return Err(Problem::bad_request(format!(
            "A bolt turns by at most {LARGEST_TURN_ARCMINUTES} arcminutes."
        )));
    }
    simulator.turn_bolts(turn.up_arcminutes, turn.east_arcminutes);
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
