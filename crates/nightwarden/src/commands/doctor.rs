//! `nightwarden doctor`

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::ensure;
use clap::Args;
use devices::Clock;
use server::setup::{Check, Verdict};

use crate::config::{Config, is_missing};
use crate::doctor::Patient;
use crate::wiring;

/// Longer than the picture's own limit, so that its fault is heard.
const PICTURE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Args)]
pub struct Doctor {
    /// The configuration file [default: nightwarden/config.toml in your configuration folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The data folder [default: nightwarden in your data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// How long to wait for a device to connect
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=600))]
    timeout_seconds: u64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let checks = super::block_on(self.examine())??;
        let ok = checks.iter().all(|check| check.status != Verdict::Failed);
        super::print(|out| match self.json {
            true => writeln!(out, "{}", serde_json::json!({ "ok": ok, "checks": checks })),
            false => describe(&checks, out),
        })?;
        Ok(if ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    async fn examine(&self) -> anyhow::Result<Vec<Check>> {
        let data = super::data_folder(self.data.clone(), false)?;
        let path = Config::path(self.config.as_deref())?;
        let load = || {
            ensure!(!is_missing(&path), "there is no configuration at {}", path.display());
            let config = Config::load(&path)?;
            Ok((config.settings(None)?, config))
        };
        let (settings, config) = match load() {
            Ok(loaded) => loaded,
            Err(error) => {
                let fix = if is_missing(&path) { "Run nightwarden setup." } else { "Correct the file." };
                let (message, fix) = (trust::capitalized(&format!("{error:#}.")), Some(fix.into()));
                return Ok(vec![Check { name: "configuration", status: Verdict::Failed, message, fix }]);
            }
        };
        let clock = Clock::system();
        let gear = wiring::real_gear(&config, &settings, &clock)?;
        let patient = Patient::new(&config, &settings, &gear, &clock, &data, false);
        patient.wait_for_devices(Duration::from_secs(self.timeout_seconds)).await;
        Ok(patient.examine(PICTURE_PATIENCE).await)
    }
}

fn describe(checks: &[Check], out: &mut impl Write) -> io::Result<()> {
    // A server that is down fails each of its devices, with one fix.
    let mut told = BTreeSet::new();
    for Check { name, status, message, fix } in checks {
        let mark = match status {
            Verdict::Ok => "ok",
            Verdict::Warning => "warning",
            Verdict::Failed => "FAILED",
        };
        writeln!(out, "{mark:<8} {:<16} {message}", name.replace('_', " "))?;
        fix.iter().filter(|fix| told.insert(*fix)).try_for_each(|fix| writeln!(out, "{:<25} → {fix}", ""))?;
    }
    let count = |verdict| checks.iter().filter(|check| check.status == verdict).count();
    let [passed, warned, failed] = [Verdict::Ok, Verdict::Warning, Verdict::Failed].map(count);
    writeln!(out, "\n{passed} passed, {warned} with a warning, {failed} failed.")
}
