//! `nightwarden serve`
//!
//! The process keeps the data folder and the listener. The rig runs on a runtime of its own, so that
//! after a save in the app none of its tasks or sockets outlives it.

mod greeting;
mod shift;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use rig::Settings;
use store::Store;
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::config::{Config, is_missing};
use crate::wiring::SimOptions;

/// For the last rig's threads to end before the next one's begin.
const HANDOVER_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Args)]
pub struct Serve {
    /// The configuration file [default: nightwarden/config.toml in your configuration folder]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The data folder [default: nightwarden, or nightwarden-sim, in your data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where to listen; 0.0.0.0:4242 opens the app to your home network [default: 127.0.0.1:4242]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<SocketAddr>,
    /// Run a simulated rig in place of real gear
    #[arg(long)]
    sim: bool,
    #[command(flatten)]
    sim_options: SimOptions,
}

/// What outlasts a restart of the rig.
struct Daemon {
    options: Serve,
    store: Store,
    listener: TcpListener,
    interrupt: Signal,
    terminate: Signal,
    is_first_start: bool,
    /// For the next rig to journal.
    alert: Option<String>,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (mut config, mut settings) = self.load()?;
        tracing_subscriber::fmt()
            .with_target(false)
            .with_writer(std::io::stderr)
            // Reporting that a line could not be logged would panic once the terminal has gone.
            .log_internal_errors(false)
            .finish()
            // The MCP library logs a client that hangs up, or sends nonsense, as an error of ours.
            .with(Targets::new().with_default(LevelFilter::WARN).with_target("rmcp", LevelFilter::OFF))
            .init();
        return_large_blocks_to_the_system();
        let mut runtime = Runtime::new()?;
        let mut daemon = runtime.block_on(async { Daemon::open(self, &config) })?;
        loop {
            let next = match runtime.block_on(daemon.run_shift(&config, settings)) {
                Ok(Some(next)) => next,
                ended => {
                    // A write stuck on a dead disk must not keep the process alive.
                    runtime.shutdown_background();
                    return ended.map(|_| ExitCode::SUCCESS);
                }
            };
            runtime.shutdown_timeout(HANDOVER_PATIENCE);
            if daemon.options.listen.is_none() && next.listen() != config.listen() {
                daemon = daemon.listen_at(next.listen())?;
            }
            (settings, config, runtime) = (Some(next.settings(None)?), next, Runtime::new()?);
        }
    }

    /// There are no settings if there is no file at the usual place. A file that was named must exist.
    fn load(&self) -> anyhow::Result<(Config, Option<Settings>)> {
        let config = match (&self.config, self.sim) {
            (Some(path), _) => Config::load(path)?,
            (None, true) => Config::default(),
            (None, false) => match Config::path(None)? {
                path if is_missing(&path) => return Ok((Config::load_or_blank(&path)?, None)),
                path => Config::load(&path)?,
            },
        };
        let settings = config.settings(self.sim.then(|| self.sim_options.site(config.site)).transpose()?)?;
        Ok((config, Some(settings)))
    }
}

impl Daemon {
    fn open(options: Serve, config: &Config) -> anyhow::Result<Self> {
        let (interrupt, terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        // A dropped SSH connection must not leave the mount tracking with nothing to watch its limits.
        // The handler stays for the life of the process.
        drop(signal(SignalKind::hangup())?);
        let store = Store::open(&super::data_folder(options.data.clone(), options.sim)?)
            .context("the data folder cannot be opened")?;
        let listener = bind(options.listen.unwrap_or(config.listen()))?;
        Ok(Self { options, store, listener, interrupt, terminate, is_first_start: true, alert: None })
    }

    /// Stays where it was if it cannot move, so that the owner still has the app.
    fn listen_at(self, address: SocketAddr) -> anyhow::Result<Self> {
        let before = self.listener.local_addr()?;
        drop(self.listener);
        let (listener, alert) = match bind(address) {
            Ok(listener) => (listener, None),
            Err(error) => {
                (bind(before)?, Some(format!("The app is still at {before}, as the rig {error:#}.")))
            }
        };
        Ok(Self { listener, alert, ..self })
    }
}

fn bind(address: SocketAddr) -> anyhow::Result<TcpListener> {
    let listener = TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Left alone, glibc learns from the first frame to keep frame-sized blocks, once for each thread.
fn return_large_blocks_to_the_system() {
    #[cfg(target_env = "gnu")]
    #[expect(unsafe_code, reason = "only the C library can set its own allocator's threshold")]
    // SAFETY: `mallopt` takes two integers, and no other thread has been started yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}
