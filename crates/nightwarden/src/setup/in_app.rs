//! Set-up and the doctor, as the app's port.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use devices::Clock;
use parking_lot::Mutex;
use server::setup::{Answers, Check, Proposal, Search, Setback, Setup};
use store::FrameFolder;
use tokio::sync::Notify;
use trust::capitalized;

use super::{Draft, Findings, Plan, phone};
use crate::config::Config;
use crate::doctor::Patient;

/// For the answer to a save to get out before its connection goes.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// The page is fetched again and again, and would be taken for a lost link.
const PICTURE_PATIENCE: Duration = Duration::from_secs(2);

/// It lasts for one start of the rig.
pub struct InApp {
    path: PathBuf,
    data: PathBuf,
    listening: SocketAddr,
    /// By `--listen`.
    is_listen_fixed: bool,
    /// None before the first set-up.
    patient: Option<Patient>,
    findings: Mutex<Findings>,
    searching: tokio::sync::Mutex<()>,
    saved: Mutex<Option<Config>>,
    restart: Notify,
}

impl InApp {
    pub fn new(
        path: PathBuf,
        data: PathBuf,
        listening: SocketAddr,
        is_listen_fixed: bool,
        patient: Option<Patient>,
    ) -> Self {
        let (findings, searching, saved, restart) = Default::default();
        Self { path, data, listening, is_listen_fixed, patient, findings, searching, saved, restart }
    }

    /// Waits for a save, and gives what the rig is to start from.
    pub async fn next_config(&self) -> Config {
        loop {
            self.restart.notified().await;
            tokio::time::sleep(LAST_WORDS).await;
            // An empty one is left, so that the rig is still seen to be restarting.
            if let Some(config) = self.saved.lock().as_mut().map(std::mem::take) {
                return config;
            }
        }
    }

    /// From the disk each time, as the owner may have edited it since the start.
    fn config(&self) -> Result<Config, Setback> {
        Config::load_or_blank(&self.path).map_err(not_now)
    }

    fn plan(&self, config: &Config, answers: &Answers) -> (Plan, Proposal) {
        let findings = self.findings.lock();
        let plan = Plan::new(config, &findings, answers);
        let proposal = plan.proposal(config, self.is_listen_fixed.then_some(self.listening));
        let phone_address = phone::address(self.listening, config);
        (plan, Proposal { advice: findings.advice.clone(), phone_address, ..proposal })
    }
}

#[async_trait]
impl Setup for InApp {
    fn is_set_up(&self) -> bool {
        self.patient.is_some()
    }

    async fn search(&self, search: Search) -> Result<(), Setback> {
        let _turn = (self.searching.try_lock())
            .map_err(|_| Setback::NotNow("The rig is already looking. Try again in a moment.".into()))?;
        let findings = super::search(&search, &self.config()?, &Clock::system()).await;
        *self.findings.lock() = findings.map_err(Setback::BadAnswer)?;
        Ok(())
    }

    fn propose(&self, answers: &Answers) -> Result<Proposal, Setback> {
        let restarting = self.saved.lock().is_some();
        Ok(Proposal { restarting, ..self.plan(&self.config()?, answers).1 })
    }

    fn save(&self, answers: &Answers) -> Result<Vec<String>, Setback> {
        let mut saved = self.saved.lock();
        if saved.is_some() {
            return Err(Setback::NotNow("The rig is restarting from the last save.".into()));
        }
        if self.is_listen_fixed && answers.home_network.is_some() {
            let message = "The rig was started with --listen, which decides who can reach the app.";
            return Err(Setback::BadAnswer(message.into()));
        }
        let config = self.config()?;
        let (plan, proposal) = self.plan(&config, answers);
        if !plan.gaps.is_empty() {
            let messages: Vec<_> = plan.gaps.into_iter().map(|gap| gap.message).collect();
            return Err(Setback::BadAnswer(messages.join("\n")));
        }
        let draft = Draft::new(&config, &plan).map_err(not_now)?;
        // Found only at the restart, these would end the daemon and leave the owner with no app.
        FrameFolder::open(&self.data.join(draft.config.frames_folder(false)))
            .map_err(|error| not_now(anyhow::anyhow!("the folder for frames cannot be used: {error}")))?;
        draft.config.certificate().map_err(not_now)?;
        draft.save().map_err(not_now)?;
        *saved = Some(draft.config);
        Ok(proposal.summary)
    }

    fn restart(&self) {
        self.restart.notify_one();
    }

    async fn check(&self) -> Vec<Check> {
        let Some(patient) = &self.patient else { return Vec::new() };
        patient.examine(PICTURE_PATIENCE).await
    }
}

fn not_now(error: anyhow::Error) -> Setback {
    Setback::NotNow(capitalized(&format!("{error:#}.")))
}
