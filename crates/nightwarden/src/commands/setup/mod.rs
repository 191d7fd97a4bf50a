//! `nightwarden setup`

mod interview;
mod terminal;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{anyhow, bail};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use devices::{Clock, MountKind};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use server::setup::{Answers, EPOCHS, MOUNT_KINDS, Proposal, Search};
use trust::Equipment;

use crate::config::Config;
use crate::setup::{self, Draft, Findings, Plan};
use terminal::{ask, confirm, say};

#[derive(Args)]
pub struct Setup {
    /// The configuration file [default: nightwarden/config.toml in your configuration folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Also look there: a host or host:port, after indi://, alpaca:// or phd2:// if you like. Repeatable
    #[arg(long = "address", value_name = "ADDRESS")]
    addresses: Vec<String>,
    /// Look only at the addresses given, and broadcast nothing
    #[arg(long, requires = "addresses")]
    only_given: bool,
    /// Ask nothing: take what is given, configured or found, and fail if that is not enough
    #[arg(long, short)]
    yes: bool,
    /// Choose a device, such as camera="ZWO CCD ASI2600MM" or roof=none. Repeatable
    #[arg(long = "device", value_name = "ROLE=NAME", value_parser = parse_device)]
    devices: Vec<(Equipment, String)>,
    /// What the app and agents call the rig
    #[arg(long)]
    name: Option<String>,
    /// Latitude and longitude, such as "45.5 N, 110.2 W" or 45.5,-110.2
    #[arg(long, allow_hyphen_values = true)]
    site: Option<String>,
    /// Above sea level
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    elevation_m: Option<f64>,
    /// With any reducer
    #[arg(long, value_name = "MM")]
    focal_length_mm: Option<f64>,
    /// For a mount that does not say
    #[arg(long, value_name = "KIND", value_parser = PossibleValuesParser::new(MOUNT_KINDS.map(|(_, name, _)| name)).map(kind_named))]
    mount_kind: Option<MountKind>,
    /// The coordinates that the mount uses, if it does not say
    #[arg(long, value_parser = EPOCHS.map(|(name, _)| name))]
    epoch: Option<String>,
    /// The site's, such as America/Denver [default: this computer's]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// Open the app to phones on the home network, or with =false close it [default: closed]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    home_network: Option<bool>,
}

impl Setup {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let config = Config::load_or_blank(&Config::path(self.config.as_deref())?)?;
        let findings = self.find(&config)?;
        if findings.devices.is_empty() && config.devices.is_empty() {
            say("\nNothing was written. To try Nightwarden with no gear, run: nightwarden serve --sim");
            return Ok(ExitCode::FAILURE);
        }
        let mut answers = self.answers();
        if !self.yes {
            interview::complete(&config, &findings, &mut answers)?;
        }
        let plan = Plan::new(&config, &findings, &answers);
        if !plan.gaps.is_empty() {
            let gaps = plan.gaps.iter().map(|gap| format!("\n  {}: {}", flag_of(gap.field), gap.message));
            bail!("nothing was written, as these need an answer:{}", gaps.collect::<String>());
        }
        let (draft, proposal) = (Draft::new(&config, &plan)?, plan.proposal(&config, None));
        say(format!("\n  {}\n", proposal.summary.join("\n  ")));
        let path = &config.source.path;
        if !self.yes && !confirm(&format!("Write this to {}?", path.display()), true)? {
            say("Nothing was written.");
            return Ok(ExitCode::FAILURE);
        }
        let copy = draft.save()?.map(|copy| format!(" The old one is kept as {}.", copy.display()));
        say(format!("The configuration is in {}.{}", path.display(), copy.unwrap_or_default()));
        next_steps(self.config.as_deref(), &proposal);
        Ok(ExitCode::SUCCESS)
    }

    /// Looks again for as long as nothing is found and the owner has another idea.
    fn find(&self, config: &Config) -> anyhow::Result<Findings> {
        let mut search = Search { addresses: self.addresses.clone(), only_given: self.only_given };
        let look = |search: &Search| {
            say("Looking for devices. Nothing will move.");
            super::block_on(async { setup::search(search, config, &Clock::system()).await })
        };
        let mut findings = look(&search)?.map_err(|cause| anyhow!("--address: {cause}"))?;
        findings.advice.iter().for_each(say);
        if self.yes {
            return Ok(findings);
        }
        loop {
            let has = |role| {
                config.devices.contains_key(&role) || findings.devices.iter().any(|it| it.role == role)
            };
            let Some(lack) = [Equipment::Mount, Equipment::Camera].into_iter().find(|&role| !has(role))
            else {
                break;
            };
            let label = lack.label();
            let answer =
                ask(&format!("\nNo {label} was found. Give an address, \"again\", or Enter to go on"))?;
            let known = search.addresses.len();
            match answer.as_str() {
                "" => break,
                "again" => {}
                _ => search.addresses.push(answer),
            }
            match look(&search)? {
                Ok(more) => {
                    findings = more;
                    findings.advice.iter().for_each(say);
                }
                Err(cause) => {
                    search.addresses.truncate(known);
                    say(cause);
                }
            }
        }
        Ok(findings)
    }

    fn answers(&self) -> Answers {
        Answers {
            name: self.name.clone(),
            devices: self.devices.iter().cloned().collect(),
            site: self.site.clone(),
            elevation_m: self.elevation_m,
            focal_length_mm: self.focal_length_mm,
            mount_kind: self.mount_kind,
            epoch: self.epoch.clone(),
            time_zone: self.time_zone.clone(),
            owners_time_zone: None,
            home_network: self.home_network,
        }
    }
}

fn next_steps(given: Option<&Path>, proposal: &Proposal) {
    let option = given.map(|path| format!(" --config {path:?}")).unwrap_or_default();
    say(format!(
        "\nCheck the rig:   nightwarden doctor{option}\nThen start it:   nightwarden serve{option}\n\
         If it is running already, it takes this up when it is next started."
    ));
    let Some(address) = &proposal.phone_address else { return };
    say(format!("\nOnce it runs, scan this with your phone, or open {address}"));
    let Ok(code) = QrCode::new(address) else { return };
    // Readers want dark on light, whatever the terminal's own colours are.
    let (ink, reset) =
        if std::io::stdout().is_terminal() { ("\x1b[38;5;16;48;5;231m", "\x1b[0m") } else { ("", "") };
    for line in code.render::<Dense1x2>().build().lines() {
        let _ = writeln!(std::io::stdout(), "{ink}{line}{reset}");
    }
}

fn flag_of(field: &str) -> String {
    match field.parse::<Equipment>() {
        Ok(role) => format!("--device {}=NAME", role.name()),
        Err(_) if field == "devices" => "--device".into(),
        Err(_) => format!("--{}", field.replace('_', "-")),
    }
}

fn kind_named(name: String) -> MountKind {
    MOUNT_KINDS.into_iter().find(|&(_, known, _)| known == name).map(|(kind, ..)| kind).unwrap_or_default()
}

fn parse_device(text: &str) -> Result<(Equipment, String), String> {
    let parts = text
        .split_once('=')
        .and_then(|(role, name)| Some((role.replace('-', "_").parse().ok()?, name.into())));
    parts.ok_or_else(|| format!("it must be ROLE=NAME, and the roles are {}", Equipment::names()))
}
