//! `nightwarden simulate`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use trials::Report;

const MOST_NIGHTS: u64 = 1_000_000;

#[derive(Args)]
pub struct Simulate {
    /// How many nights to run
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=MOST_NIGHTS))]
    nights: u64,
    /// The first night's seed; each later night has the next
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Use only recoverable faults and a sleeping owner, and measure the sky time kept
    #[arg(long)]
    recovery: bool,
    /// Print the first night's faults, mount commands and journal, and nothing else
    #[arg(long, conflicts_with_all = ["json", "nights"])]
    trace: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        if self.trace {
            let trace = trials::trace(self.seed, self.recovery)?;
            return super::print(|out| trace.iter().try_for_each(|line| writeln!(out, "{line}")));
        }
        let run = if self.recovery { trials::measure_recovery } else { trials::simulate };
        let report = run(self.nights, self.seed)?;
        super::print(|out| match self.json {
            true => writeln!(out, "{}", serde_json::json!(report)),
            false => describe(&report, out),
        })?;
        Ok(if report.violations == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn describe(report: &Report, out: &mut impl Write) -> io::Result<()> {
    let Report { nights, faults, frames, violations, open_shutter_fraction, traces, sky_time_kept } = report;
    for violation in traces {
        violation.trace.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out, "The night of seed {} broke a rule: {}.\n", violation.seed, violation.broken)?;
    }
    writeln!(out, "{nights} nights, {faults} faults, {frames} frames, {violations} violations.")?;
    writeln!(out, "The shutter was open for {:.1}% of the darkness.", open_shutter_fraction * 100.0)?;
    sky_time_kept.map_or(Ok(()), |kept| {
        let [with, without] = [kept.with_recovery, kept.without_recovery].map(|share| share * 100.0);
        writeln!(out, "Of the usable sky time, {with:.1}% was kept with recovery and {without:.1}% without.")
    })
}
