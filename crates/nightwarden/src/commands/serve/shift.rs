//! One start of the rig, until it is stopped or the owner saves a new set-up.

use std::sync::Arc;

use anyhow::Context;
use devices::Clock;
use push::Pusher;
use rig::{Gear, Kind, Rig, Saved, Settings};
use server::{Account, App, Connectors};
use sim::Simulator;
use sky::Site;
use store::FrameFolder;

use super::{Daemon, greeting};
use crate::config::Config;
use crate::doctor::Patient;
use crate::setup::InApp;
use crate::{samples, wiring};

struct Started {
    rig: Arc<Rig>,
    account: Account,
    simulator: Option<Simulator>,
    patient: Option<Patient>,
}

impl Daemon {
    /// Gives the configuration to start again from, unless the daemon is to end.
    pub(super) async fn run_shift(
        &mut self,
        config: &Config,
        settings: Option<Settings>,
    ) -> anyhow::Result<Option<Config>> {
        let (is_set_up, certificate) = (settings.is_some(), config.certificate()?);
        let Started { rig, account, simulator, patient } = match settings {
            Some(settings) => self.start(config, settings).await?,
            None => self.await_set_up().await?,
        };
        if let Some(alert) = self.alert.take() {
            let _ = rig.note(Kind::Alert, &alert).await;
        }
        let (address, data) = (self.listener.local_addr()?, self.store.folder().path());
        let name = is_set_up.then(|| rig.settings().name.as_str());
        // Whoever started the rig may not be reading, which is no reason to stop it.
        let _ = match std::mem::take(&mut self.is_first_start) {
            true => greeting::at_the_start(name, address, config, account.claim_code(), data),
            false => greeting::after_a_save(&rig.settings().name, address, config),
        };

        let is_listen_fixed = self.options.listen.is_some();
        let setup =
            Arc::new(InApp::new(config.source.path.clone(), data.into(), address, is_listen_fixed, patient));
        let pusher = Pusher::open(rig.clone(), self.store.clone(), Clock::system())
            .context("the data folder cannot be read")?;
        let app = App {
            rig: rig.clone(),
            account,
            pusher: pusher.clone(),
            setup: simulator.is_none().then(|| setup.clone() as _),
            simulator,
            host_names: wiring::host_names(config),
            public_url: config.public_origin.clone(),
            connectors: Connectors::open(rig.clone(), self.store.clone(), Clock::system())
                .context("the data folder cannot be read")?,
        };
        let listener = tokio::net::TcpListener::from_std(self.listener.try_clone()?)?;
        let ended = tokio::select! {
            never = reach::serve(listener, certificate, server::router(app)) => match never {},
            _ = self.interrupt.recv() => None,
            _ = self.terminate.recv() => None,
            next = setup.next_config() => Some(next),
        };
        let flushed = rig.shut_down().await.context("the last journal entries could not be written");
        pusher.stop_listening();
        match ended {
            // The next rig reports a journal that cannot be written, and can still halt and park.
            Some(next) => Ok(Some(next)),
            None => flushed.map(|()| None),
        }
    }

    async fn start(&self, config: &Config, settings: Settings) -> anyhow::Result<Started> {
        let (store, is_simulated) = (&self.store, self.options.sim);
        let mut saved = store.load().context("the data folder cannot be read")?;
        let frames = store.folder().path().join(config.frames_folder(is_simulated));
        let frames = FrameFolder::open(&frames).context("the folder for frames cannot be used")?;
        let has_no_library = saved.library.is_empty();

        let (clock, gear, simulator, patient) = if is_simulated {
            // Each start brings a new simulated mount, which the last one's position says nothing about.
            saved.mount =
                rig::MountMemory { position_unknown: saved.mount.position_unknown, ..Default::default() };
            let (clock, gear, simulator) = wiring::simulated_gear(&self.options.sim_options, &settings);
            (clock, gear, Some(simulator), None)
        } else {
            let clock = Clock::system();
            let gear = wiring::real_gear(config, &settings, &clock)?;
            let patient = Patient::new(config, &settings, &gear, &clock, store.folder().path(), true);
            (clock, gear, None, Some(patient))
        };
        let gear = Gear { archive: Some(Arc::new(frames)), ..gear };
        let rig = Rig::start(settings, gear, clock, Arc::new(store.clone()), saved);
        let account = Account::open(Some(rig.clone()), store.clone(), Clock::system()).await?;
        if is_simulated && has_no_library && account.claim_code().is_some() {
            for sequence in samples::library(rig.settings().site, rig.clock().now().utc) {
                rig.save_sequence(None, sequence).await.context("the sample Library cannot be saved")?;
            }
        }
        rig.ready().await;
        Ok(Started { rig, account, simulator, patient })
    }

    /// The app needs a rig. This one has no gear and a disk in memory, and no request reaches it, so
    /// nothing comes of its site.
    async fn await_set_up(&self) -> anyhow::Result<Started> {
        let (settings, clock) = (Settings::new("Not set up", Site::new(0.0, 0.0, 0.0)?), Clock::system());
        let disk = Arc::new(twin::Disk::default());
        let rig = Rig::start(settings, Gear::default(), clock.clone(), disk, Saved::default());
        let account = Account::open(None, self.store.clone(), clock).await?;
        Ok(Started { rig, account, simulator: None, patient: None })
    }
}
