//! The binary: the command line, the configuration, and the wiring of the other crates.

mod commands;
mod config;
mod doctor;
mod restarts;
mod samples;
mod setup;
mod wiring;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    commands::Cli::parse().run().unwrap_or_else(|error| {
        eprintln!("nightwarden: {error:#}");
        ExitCode::from(2)
    })
}
