//! `nightwarden serve`

use std::io::Write;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use axum::serve::ListenerExt;
use clap::Args;
use devices::Clock;
use rig::{Gear, Rig};
use server::{Account, App};
use store::{FrameFolder, Store};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::config::Config;
use crate::samples;
use crate::wiring::{self, SimOptions};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 4242);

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

impl Serve {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let config = match (&self.config, self.sim) {
            (Some(path), _) => Config::load(path)?,
            (None, true) => Config::default(),
            (None, false) => Config::load_default()?,
        };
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
        let runtime = tokio::runtime::Runtime::new()?;
        let served = runtime.block_on(self.serve(config));
        // A write stuck on a dead disk must not keep the process alive.
        runtime.shutdown_background();
        served.map(|()| ExitCode::SUCCESS)
    }

    async fn serve(self, config: Config) -> anyhow::Result<()> {
        let settings = config.settings(self.sim.then(|| self.sim_options.site(config.site)).transpose()?)?;
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        // A dropped SSH connection must not leave the mount tracking with nothing to watch its limits.
        let _ignored = signal(SignalKind::hangup())?;
        let address = listen_address(self.listen, &config);
        let store = Store::open(&super::data_folder(self.data, self.sim)?)
            .context("the data folder cannot be opened")?;
        let listener =
            TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
        let mut saved = store.load().context("the data folder cannot be read")?;

        let frames = store.folder().path().join(config.frames_folder(self.sim));
        let frames = FrameFolder::open(&frames).context("the folder for frames cannot be used")?;
        let has_no_library = saved.library.is_empty();

        let (clock, gear, simulator) = if self.sim {
            // Each start brings a new simulated mount, which the last one's position says nothing about.
            saved.mount =
                rig::MountMemory { position_unknown: saved.mount.position_unknown, ..Default::default() };
            let (clock, gear, simulator) = wiring::simulated_gear(&self.sim_options, &settings);
            (clock, gear, Some(simulator))
        } else {
            let clock = Clock::system();
            (clock.clone(), wiring::real_gear(&config, &settings, &clock), None)
        };
        let gear = Gear { archive: Some(Arc::new(frames)), ..gear };
        let rig = Rig::start(settings, gear, clock, Arc::new(store.clone()), saved);
        let account = Account::open(rig.clone(), store.clone(), Clock::system()).await?;
        if self.sim && has_no_library && account.claim_code().is_some() {
            for sequence in samples::library(rig.settings().site, rig.clock().now().utc) {
                rig.save_sequence(None, sequence).await.context("the sample Library cannot be saved")?;
            }
        }
        rig.ready().await;
        // Whoever started the rig may not be reading, which is no reason to stop it.
        let _ = greet(&rig, listener.local_addr()?, account.claim_code(), store.folder().path());

        let app = App { rig: rig.clone(), account, simulator, host_names: wiring::host_names(&config) };
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let service = server::router(app).into_make_service_with_connect_info::<SocketAddr>();
        let served = tokio::select! {
            served = axum::serve(listener, service) => served,
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
        };
        rig.shut_down().await.context("the last journal entries could not be written")?;
        Ok(served?)
    }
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

fn listen_address(given: Option<SocketAddr>, config: &Config) -> SocketAddr {
    given.or(config.listen).unwrap_or(DEFAULT_ADDRESS)
}

fn greet(rig: &Rig, mut address: SocketAddr, claim_code: Option<String>, data: &Path) -> std::io::Result<()> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let first_step = match claim_code {
        Some(code) => format!("claim the rig with the code {code}"),
        None => "sign in".into(),
    };
    writeln!(
        std::io::stdout(),
        "{} is running, with its data in {}\n\n\
         1. Open http://{address} and {first_step}\n\
         2. Under Settings → Agents, add an agent and paste its snippet into your MCP client.\n\
         3. Turn its dial to Ask before motion, ask it to slew, and approve the card.\n\n\
         Ctrl-C stops the mount and the rig.",
        rig.settings().name,
        data.display(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    // Tested here because a daemon started on the default port would collide with a real one.
    #[test]
    fn the_default_address_is_loopback() {
        assert_eq!(listen_address(None, &Config::default()).to_string(), "127.0.0.1:4242");
    }
}
