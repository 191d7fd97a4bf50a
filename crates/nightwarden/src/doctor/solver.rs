//! Whether this camera's frames can be solved.

use std::path::Path;

use devices::CameraState;
use rustix::fs::{Access, access};
use server::setup::Check;
use solver::{External, Program};

use super::{failed, ok, warning};

const NAME: &str = "solver";
/// Widths of a 3:2 field: under the first the bundled catalogue mostly fails, and under the second
/// it sometimes does.
const NARROWEST_DEGREES: f64 = 0.5;
const SURE_DEGREES: f64 = 0.75;
const WIDEST_DEGREES: f64 = 30.0;
const GET_ONE: &str = "Check the focal length. If it is right, install ASTAP with a star database, and add solver = { program = \"astap\" } to the configuration.";

/// `camera` is None while it does not answer.
pub fn check(
    camera: Option<CameraState>,
    focal_length_mm: Option<f64>,
    external: Option<&External>,
) -> Check {
    if let Some(clause) = external.and_then(what_is_missing) {
        return failed(
            NAME,
            clause,
            "Install it, or correct solver.path and solver.data in the configuration.",
        );
    }
    let Some(focal_length_mm) = focal_length_mm else {
        let clause = "the focal length is not known, so solving is slower and the field cannot be checked";
        return warning(NAME, clause, "Give it in set-up.");
    };
    let Some(((across, down), pixel_um)) = camera.and_then(|it| it.sensor_pixels.zip(it.pixel_size_um))
    else {
        let clause = "the camera has not given its sensor's size, so the field cannot be checked";
        return warning(NAME, clause, "Connect the camera. Some say nothing until they have taken a frame.");
    };
    let degrees =
        |pixels| 2.0 * (f64::from(pixels) * pixel_um / 2000.0 / focal_length_mm).atan().to_degrees();
    let (width, height) = (degrees(across), degrees(down));
    let field = format!("the field is {width:.2}° by {height:.2}°");
    // It is the number of stars that counts, and so the area.
    match (width * height * 1.5).sqrt() {
        like if (SURE_DEGREES..=WIDEST_DEGREES).contains(&like) => {
            ok(NAME, format!("{field}, which the bundled catalogue solves"))
        }
        _ if external.is_some() => ok(NAME, format!("{field}, and the external solver is there for it")),
        ..NARROWEST_DEGREES => {
            failed(NAME, format!("{field}, too narrow for the bundled catalogue"), GET_ONE)
        }
        ..SURE_DEGREES => {
            warning(NAME, format!("{field}, so some frames will have too few catalogue stars"), GET_ONE)
        }
        _ => warning(NAME, format!("{field}, wider than the bundled solver is made for"), GET_ONE),
    }
}

fn what_is_missing(external: &External) -> Option<String> {
    let usual = Path::new(match external.program {
        Program::Astap => "astap_cli",
        Program::SolveField => "solve-field",
    });
    let program = external.path.as_deref().unwrap_or(usual);
    let runs = |path: &Path| path.is_file() && access(path, Access::EXEC_OK).is_ok();
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let exists = match program.components().count() {
        1 => std::env::split_paths(&folders).any(|folder| runs(&folder.join(program))),
        _ => runs(program),
    };
    if !exists {
        return Some(format!("the external solver {} is not there, or cannot be run", program.display()));
    }
    let data = external.data.as_ref().filter(|folder| !folder.is_dir())?;
    Some(format!("the external solver's folder {} is not there", data.display()))
}
