//! Each program's command line.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use crate::Hints;
use crate::field::Extent;

/// Both programs are made to write their answer to this name, plus `.wcs`.
pub(super) const OUTPUT_STEM: &str = "solution";
/// solve-field wants limits, where ASTAP finds its own latitude.
const SCALE_LATITUDE: f64 = 1.1;
/// Frames are binned down to about this many pixels a side, which is faster and loses no bright star.
const PIXELS_ENOUGH: f64 = 1500.0;

pub(super) struct Job<'a> {
    pub input: &'a Path,
    pub folder: &'a Path,
    pub data: Option<&'a Path>,
    pub extent: Extent,
    pub hints: &'a Hints,
}

impl Job<'_> {
    pub fn for_astap(&self, command: &mut Command) {
        command.arg("-f").arg(self.input).arg("-o").arg(self.folder.join(OUTPUT_STEM)).arg("-wcs");
        // A height of 0 has ASTAP try each in turn.
        let height_degrees =
            self.hints.usable_scale().map_or(0.0, |scale| scale * self.extent.height / 3600.0);
        numbers(command, [("-fov", height_degrees), ("-r", self.hints.search_radius_degrees())]);
        if let Some(position) = self.hints.position {
            numbers(command, [("-ra", position.ra_hours()), ("-spd", position.dec_degrees() + 90.0)]);
        }
        if let Some(data) = self.data {
            command.arg("-d").arg(data);
        }
    }

    pub fn for_solve_field(&self, command: &mut Command) -> io::Result<()> {
        command.arg(self.input).args(["--out", OUTPUT_STEM]);
        command.arg("--dir").arg(self.folder).arg("--temp-dir").arg(self.folder);
        command.args(["--fits-image", "--no-plots", "--no-verify", "--new-fits", "none", "--crpix-center"]);
        // These two steps need Python packages that an installation may lack.
        command.args(["--no-remove-lines", "--uniformize", "0"]);
        // Binning by two or more also hides a colour mosaic and most hot pixels.
        numbers(command, [("--downsample", (self.extent.pixels_per_side / PIXELS_ENOUGH).floor().max(2.0))]);
        if let Some(scale) = self.hints.usable_scale() {
            command.args(["--scale-units", "arcsecperpix"]);
            numbers(
                command,
                [("--scale-low", scale / SCALE_LATITUDE), ("--scale-high", scale * SCALE_LATITUDE)],
            );
        }
        if let Some(position) = self.hints.position {
            numbers(command, [("--ra", position.ra_hours() * 15.0), ("--dec", position.dec_degrees())]);
            numbers(command, [("--radius", self.hints.search_radius_degrees())]);
        }
        if let Some(data) = self.data {
            // Debian's version has no option for the folder.
            let config = self.folder.join("astrometry.cfg");
            fs::write(&config, format!("add_path {}\nautoindex\n", data.display()))?;
            command.arg("--config").arg(config);
        }
        Ok(())
    }
}

fn numbers<const N: usize>(command: &mut Command, options: [(&str, f64); N]) {
    for (option, number) in options {
        command.arg(option).arg(number.to_string());
    }
}
