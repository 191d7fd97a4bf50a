//! The subcommands, one to a file or folder. None of them can change trust: an agent often has a shell.

mod analyze;
mod bridge;
mod doctor;
mod inspect;
mod journal;
mod serve;
mod setup;
mod simulate;
mod skill;
mod solve;

use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};

/// Runs an astrophotography rig through the night, and lets AI agents operate it safely.
#[derive(Parser)]
#[command(name = "nightwarden", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the devices and write the configuration
    Setup(setup::Setup),
    /// Check the devices, clocks, site, disk and solver, and say how to fix what is wrong
    Doctor(doctor::Doctor),
    /// Run the rig, its web app and its MCP server
    Serve(serve::Serve),
    /// Connect a desktop client to a rig, over standard input and output
    Bridge(bridge::Bridge),
    /// Print or write the operator guide as an agent skill
    Skill(skill::Skill),
    /// Measure the stars in a frame
    Analyze(analyze::Analyze),
    /// Find where on the sky a frame points
    Solve(solve::Solve),
    /// Show how a plan or a horizon file is read
    Inspect(inspect::Inspect),
    /// Run random nights on a simulated rig, and check that it keeps its rules
    Simulate(simulate::Simulate),
    /// Work with the night journal
    #[command(subcommand)]
    Journal(journal::Journal),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Setup(setup) => setup.run(),
            Command::Doctor(doctor) => doctor.run(),
            Command::Serve(serve) => serve.run(),
            Command::Bridge(bridge) => bridge.run(),
            Command::Skill(skill) => skill.run(),
            Command::Analyze(analyze) => analyze.run(),
            Command::Solve(solve) => solve.run(),
            Command::Inspect(inspect) => inspect.run(),
            Command::Simulate(simulate) => simulate.run(),
            Command::Journal(journal) => journal.run(),
        }
    }
}

fn print(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> anyhow::Result<ExitCode> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        // A reader such as `head` has had all that it wants.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(ExitCode::SUCCESS),
    }
}

/// Nothing that the work started outlives it, and a name lookup or a disk that hangs is not waited for.
fn block_on<T>(work: impl Future<Output = T>) -> io::Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(work);
    runtime.shutdown_background();
    Ok(outcome)
}

/// A simulated rig has a folder of its own, so that trust given in play never reaches real gear.
fn data_folder(given: Option<PathBuf>, simulated: bool) -> anyhow::Result<PathBuf> {
    let name = if simulated { "nightwarden-sim" } else { "nightwarden" };
    given
        .or_else(|| Some(dirs::data_dir()?.join(name)))
        .context("there is no home folder to keep data in; give --data")
}
