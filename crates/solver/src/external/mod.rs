//! Runs the owner's ASTAP or solve-field, whose catalogues go deeper than the bundled one.

mod arguments;
mod process;
mod wcs;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::{fs, io};

use serde::Deserialize;
use serde::de::IntoDeserializer;

use crate::field::{Extent, Field};
use crate::refine::pairs_under;
use crate::{Hints, ShouldStop, Solution, Star, Unsolved};
use process::Ending;

/// The `solver` entry of the configuration.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct External {
    pub program: Program,
    /// The executable. Without it, `astap_cli` or `solve-field` is looked for on `PATH`.
    pub path: Option<PathBuf>,
    /// The folder of star databases or index files, if the program does not find them by itself.
    pub data: Option<PathBuf>,
    /// Added to the command line, one to an item.
    #[serde(default)]
    pub arguments: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Program {
    Astap,
    SolveField,
}

impl FromStr for Program {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.into_deserializer())
    }
}

impl Program {
    fn name(self) -> &'static str {
        match self {
            Self::Astap => "ASTAP",
            Self::SolveField => "solve-field",
        }
    }

    fn executable(self) -> &'static Path {
        Path::new(match self {
            Self::Astap => "astap_cli",
            Self::SolveField => "solve-field",
        })
    }
}

/// A frame as a FITS file. It is only read, and nothing is written beside it.
#[derive(Clone, Copy, Debug)]
pub enum Fits<'a> {
    Path(&'a Path),
    Bytes(&'a [u8]),
}

impl External {
    /// Runs the program in a temporary folder, and kills it and its children once `should_stop` says so.
    ///
    /// The answer is the program's own. The stars serve only to count matches with the bundled catalogue.
    pub fn solve(
        &self,
        fits: Fits,
        stars: &[Star],
        width: usize,
        height: usize,
        hints: &Hints,
        should_stop: ShouldStop,
    ) -> Result<Solution, Unsolved> {
        let failed = |problem| Unsolved::External { program: self.program.name(), problem };
        let could_not_run = |error: io::Error| failed(format!("could not be run: {error}"));
        let extent = Extent::new(width, height);

        let folder = tempfile::Builder::new().prefix("nightwarden-").tempdir().map_err(could_not_run)?;
        let command = self.command(fits, extent, hints, folder.path()).map_err(could_not_run)?;
        let last_words = match process::run(command, folder.path(), should_stop).map_err(could_not_run)? {
            Ending::Stopped => return Err(failed("ran out of time".into())),
            Ending::Exited { last_words } => last_words,
        };

        let header = fs::read(folder.path().join(arguments::OUTPUT_STEM).with_extension("wcs"))
            .map_err(|_| failed(format!("found no solution ({last_words})")))?;
        let solution = wcs::plate(&header, extent).and_then(|plate| {
            Solution::new(plate, extent, &pairs_under(&Field::new(stars, extent), &plate), None)
        });
        solution.ok_or_else(|| failed("wrote a solution that cannot be read".into()))
    }

    /// Paths are made absolute: the program runs elsewhere, and must not take a file's name for an option.
    fn command(&self, fits: Fits, extent: Extent, hints: &Hints, folder: &Path) -> io::Result<Command> {
        let input = match fits {
            Fits::Path(path) => path.canonicalize()?,
            Fits::Bytes(bytes) => {
                let path = folder.join("frame.fits");
                fs::write(&path, bytes)?;
                path
            }
        };
        let executable = self.path.as_deref().unwrap_or(self.program.executable());
        let is_bare_name = executable.components().count() == 1;
        let mut command =
            Command::new(if is_bare_name { executable.into() } else { std::path::absolute(executable)? });
        let data = self.data.as_deref().map(std::path::absolute).transpose()?;
        let job = arguments::Job { input: &input, folder, data: data.as_deref(), extent, hints };
        match self.program {
            Program::Astap => job.for_astap(&mut command),
            Program::SolveField => job.for_solve_field(&mut command)?,
        }
        command.args(&self.arguments);
        Ok(command)
    }
}
