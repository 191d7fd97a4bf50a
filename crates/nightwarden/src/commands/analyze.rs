//! `nightwarden analyze`: measures one frame.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use serde::Serialize;
use vision::{Frame, Measurement, Star};

#[derive(clap::Args)]
pub struct Analyze {
    /// A FITS file, tile-compressed or not
    file: PathBuf,
    /// Also write an auto-stretched JPEG, at most 1024 pixels on its long side
    #[arg(long, value_name = "OUT.jpg")]
    preview: Option<PathBuf>,
    /// List every star, brightest first
    #[arg(long)]
    stars: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    width: usize,
    height: usize,
    star_count: usize,
    hfr: Option<f64>,
    eccentricity: Option<f64>,
    background: f64,
    noise: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    stars: Option<&'a [Star]>,
}

impl Analyze {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let frame = Frame::map(&self.file).with_context(|| format!("cannot read {}", self.file.display()))?;
        let measurement = match &self.preview {
            Some(path) => self.measure_with_preview(&frame, path)?,
            None => vision::measure(&frame),
        };
        let report = Report {
            width: frame.width(),
            height: frame.height(),
            star_count: measurement.stars.len(),
            hfr: measurement.hfr,
            eccentricity: measurement.eccentricity,
            background: measurement.background,
            noise: measurement.noise,
            stars: self.stars.then_some(&measurement.stars),
        };
        super::print(|out| if self.json { report.write_json(out) } else { report.write_text(out) })
    }

    fn measure_with_preview(&self, frame: &Frame, path: &Path) -> anyhow::Result<Measurement> {
        let is_the_frame = path.canonicalize().is_ok_and(|path| self.file.canonicalize().ok() == Some(path));
        ensure!(!is_the_frame, "the preview would overwrite the frame; give --preview another name");
        let (measurement, preview) = vision::measure_and_preview(frame);
        std::fs::write(path, preview?.jpeg).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(measurement)
    }
}

impl Report<'_> {
    fn write_json(&self, out: &mut impl Write) -> std::io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        writeln!(out)
    }

    fn write_text(&self, out: &mut impl Write) -> std::io::Result<()> {
        writeln!(out, "Size          {} x {}", self.width, self.height)?;
        writeln!(out, "Stars         {}", self.star_count)?;
        match self.hfr.zip(self.eccentricity) {
            Some((hfr, eccentricity)) => {
                writeln!(out, "HFR           {hfr:.2} px\nEccentricity  {eccentricity:.2}")?
            }
            None if self.star_count == 0 => writeln!(out, "HFR           none: no stars")?,
            None => writeln!(out, "HFR           none: every star is saturated")?,
        }
        // Floating-point frames often run from 0 to 1.
        let decimals =
            if self.noise > 0.0 { (2.0 - self.noise.log10()).clamp(1.0, 12.0) as usize } else { 1 };
        writeln!(out, "Background    {:.decimals$}", self.background)?;
        writeln!(out, "Noise         {:.decimals$}", self.noise)?;
        let Some(stars) = self.stars else { return Ok(()) };
        writeln!(out, "\n{:>9} {:>9} {:>6} {:>13} {:>12}", "x", "y", "HFR", "flux", "eccentricity")?;
        for Star { x, y, hfr, flux, eccentricity, saturated, .. } in stars {
            let note = if *saturated { "  saturated" } else { "" };
            writeln!(out, "{x:9.2} {y:9.2} {hfr:6.2} {flux:13.decimals$} {eccentricity:12.2}{note}")?;
        }
        Ok(())
    }
}
