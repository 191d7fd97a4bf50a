//! `nightwarden bridge`

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use reach::Origin;
use reach::bridge::{self, Link};
use tokio::io::{BufReader, stdin, stdout};
use tracing_subscriber::filter::LevelFilter;

const KEY_VARIABLE: &str = "NIGHTWARDEN_KEY";
const LARGEST_FILE_BYTES: u64 = 1 << 20;

#[derive(Args)]
pub struct Bridge {
    /// The rig's address
    #[arg(long, default_value = "http://127.0.0.1:4242")]
    url: String,
    /// A file that holds the agent's key [default: the variable NIGHTWARDEN_KEY]
    #[arg(long, value_name = "FILE")]
    key_file: Option<PathBuf>,
    /// PEM certificates to trust in place of this computer's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
}

impl Bridge {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        // Read here, since clap would quote a URL back, password and all.
        let rig = Origin::of_server(&self.url).map_err(|cause| anyhow::anyhow!("--url {cause}"))?;
        let key = match &self.key_file {
            // Its name is left out, in case the key itself was given in its place.
            Some(path) => read(path).context("the --key-file cannot be read")?,
            None => std::env::var(KEY_VARIABLE)
                .ok()
                .with_context(|| format!("put the agent's key in {KEY_VARIABLE}, or give --key-file"))?,
        };
        let trusted =
            self.ca_file.as_deref().map(read).transpose().context("the --ca-file cannot be read")?;
        let link = Link::new(rig, &key, trusted.as_deref().map(str::as_bytes))?;
        let log = tracing_subscriber::fmt().with_target(false).with_max_level(LevelFilter::WARN);
        log.with_writer(std::io::stderr).log_internal_errors(false).init();
        super::block_on(bridge::run(link, BufReader::new(stdin()), stdout()))??;
        Ok(ExitCode::SUCCESS)
    }
}

fn read(path: &Path) -> std::io::Result<String> {
    std::io::read_to_string(std::fs::File::open(path)?.take(LARGEST_FILE_BYTES))
}
