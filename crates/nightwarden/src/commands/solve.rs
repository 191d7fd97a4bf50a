//! `nightwarden solve`

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Context;
use clap::Args;
use serde_json::{Value, json};
use sky::J2000;
use solver::{External, Fits, Hints, Parity, Program, Solution, Unsolved};
use vision::Frame;

#[derive(Args)]
#[command(allow_negative_numbers = true)]
pub struct Solve {
    /// A FITS file. Its header gives whichever hints the options do not
    file: PathBuf,
    /// Roughly where the frame points (J2000)
    #[arg(long, value_name = "D", requires = "dec_degrees", value_parser = between(0.0, 360.0))]
    ra_degrees: Option<f64>,
    /// Goes with --ra-degrees
    #[arg(long, value_name = "D", requires = "ra_degrees", value_parser = between(-90.0, 90.0))]
    dec_degrees: Option<f64>,
    /// How far off the position may be [default: 15]
    #[arg(long, value_name = "D", value_parser = between(0.0, 180.0))]
    radius_degrees: Option<f64>,
    /// The frame's scale, to within 6%
    #[arg(long, value_name = "ARCSEC_PER_PX", value_parser = between(0.001, 3600.0))]
    scale: Option<f64>,
    /// Ignore any position and search the whole sky
    #[arg(long)]
    blind: bool,
    /// Give up after this long [default: 4.5, or 60 with --external]
    #[arg(long, value_name = "SECONDS", value_parser = between(0.0, 86_400.0))]
    timeout_seconds: Option<f64>,
    /// Fall back on astap or solve-field
    #[arg(long, value_name = "PROGRAM")]
    external: Option<Program>,
    /// The external solver's executable, if it is not on PATH
    #[arg(long, value_name = "FILE", requires = "external")]
    external_path: Option<PathBuf>,
    /// The folder of the external solver's star databases or indexes
    #[arg(long, value_name = "DIR", requires = "external")]
    external_data: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Solve {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let should_stop = timer(self.seconds());
        let frame = Frame::map(&self.file).with_context(|| format!("cannot read {}", self.file.display()))?;
        let hints = self.hints(Hints::from_header(frame.header()))?;
        let stars = vision::brightest_stars(&frame, solver::MOST_STARS);
        let external = self.external();
        let fallback = external.as_ref().map(|external| (external, Fits::Path(&self.file)));

        let outcome = solver::solve_frame(&frame, &stars, &hints, fallback, &should_stop);
        match &outcome {
            _ if self.json => println!("{}", as_json(outcome.as_ref())),
            Ok(solution) => print(solution),
            Err(reason) => println!("Not solved: {reason}."),
        }
        Ok(if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn seconds(&self) -> f64 {
        self.timeout_seconds.unwrap_or(solver::usual_time_limit(self.external().as_ref()).as_secs_f64())
    }

    fn hints(&self, header: Hints) -> anyhow::Result<Hints> {
        let given = self.ra_degrees.zip(self.dec_degrees).map(|(ra, dec)| J2000::new(ra / 15.0, dec));
        Ok(Hints {
            position: given.transpose()?.or(header.position).filter(|_| !self.blind),
            radius_degrees: self.radius_degrees,
            scale: self.scale.or(header.scale),
        })
    }

    fn external(&self) -> Option<External> {
        let (path, data) = (self.external_path.clone(), self.external_data.clone());
        self.external.map(|program| External { program, path, data, arguments: Vec::new() })
    }
}

#[expect(clippy::disallowed_methods, reason = "this command has no rig, and so no other clock")]
fn timer(seconds: f64) -> impl Fn() -> bool + Sync {
    let start = Instant::now();
    move || start.elapsed().as_secs_f64() >= seconds
}

fn between(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("it must be a number from {least} to {most}"))
    }
}

/// Every field is there either way, so that a script can read one without checking first.
fn as_json(outcome: Result<&Solution, &Unsolved>) -> Value {
    let solution = outcome.ok();
    json!({
        "solved": solution.is_some(),
        "ra_degrees": solution.map(|solution| solution.center.ra_hours() * 15.0),
        "dec_degrees": solution.map(|solution| solution.center.dec_degrees()),
        "scale": solution.map(|solution| solution.scale),
        "rotation_degrees": solution.map(|solution| solution.rotation_degrees),
        "parity": solution.map(|solution| solution.parity),
        "matched": solution.map_or(0, |solution| solution.matched),
        "rms_arcsec": solution.and_then(|solution| solution.rms_arcsec),
        "false_match_probability": solution.and_then(|solution| solution.false_match_probability),
        "reason": outcome.err().map(Unsolved::to_string),
    })
}

fn print(solution: &Solution) {
    let Solution { center, scale, rotation_degrees, matched, .. } = solution;
    let mirrored = if solution.parity == Parity::Mirrored { ", mirrored" } else { "" };
    let rms = solution.rms_arcsec.map(|rms| format!(", {rms:.2}″ rms")).unwrap_or_default();
    println!("Centre    {center} ({:.5}°, {:+.5}°)", center.ra_hours() * 15.0, center.dec_degrees());
    println!("Scale     {scale:.4}″ per pixel");
    println!("Rotation  {rotation_degrees:.2}° east of north{mirrored}");
    println!("Matched   {matched} stars{rms}");
}
