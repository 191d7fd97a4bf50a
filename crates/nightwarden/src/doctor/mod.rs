//! Checks a rig, for the command and the app alike. It only reads: nothing here holds a handle
//! through which a device could be told anything.

mod clocks;
mod disk;
mod gear;
mod site;
mod solver;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use devices::Clock;
use rig::checks::Sighting;
use rig::{Gear, Settings};
use server::setup::{Check, Verdict};
use tokio::sync::Mutex;
use trust::{PlainText, capitalized};

use crate::config::Config;
use gear::Probes;

const LONGEST_MESSAGE: usize = 600;

pub struct Patient {
    probes: Probes,
    settings: Settings,
    clock: Clock,
    /// Held by whoever is asking the disk, so that a disk that hangs costs one thread and no more.
    files: Arc<Mutex<Files>>,
    /// The rig has been giving the mount its site.
    is_running: bool,
}

struct Files {
    data: PathBuf,
    frames: PathBuf,
    solver: Option<::solver::External>,
}

impl Patient {
    /// `clock` is the one that the gear stamps its readings by.
    pub fn new(
        config: &Config,
        settings: &Settings,
        gear: &Gear,
        clock: &Clock,
        data: &Path,
        is_running: bool,
    ) -> Self {
        let frames = data.join(config.frames_folder(false));
        Self {
            probes: Probes::new(config, gear),
            settings: settings.clone(),
            clock: clock.clone(),
            files: Arc::new(Mutex::new(Files { data: data.into(), frames, solver: config.solver.clone() })),
            is_running,
        }
    }

    /// Gives devices that were only just dialled the time to answer.
    pub async fn wait_for_devices(&self, patience: Duration) {
        self.clock.within(patience, self.probes.answered(&self.clock)).await;
    }

    pub async fn examine(&self, picture_patience: Duration) -> Vec<Check> {
        let (settings, now) = (&self.settings, self.clock.now());
        let mount = self.probes.mount.as_ref().map(|mount| mount.read());
        let mount = Sighting::of(mount.as_ref(), settings.site, now).ok();
        let camera = self.probes.camera.as_ref().map(|camera| camera.read().ok().map(|read| read.value));

        let mut checks = self.probes.devices(settings, now);
        checks.extend(self.probes.weather());
        checks.extend(self.probes.all_sky(&self.clock, picture_patience).await);
        checks.push(site::check(settings.site, mount.as_ref(), self.is_running));
        checks.push(site::time_zone(settings));
        checks.extend(mount.map(|mount| clocks::of_mount(&mount, settings)));

        let focal_length_mm = settings.optics.focal_length_mm;
        let on_disk = async {
            let files = self.files.clone().lock_owned().await;
            let asked = tokio::task::spawn_blocking(move || {
                let computer = clocks::of_computer(now.utc, &files.data);
                let disk = disk::check(&files.data, &files.frames, camera.as_ref().and_then(Option::as_ref));
                let solver = camera.map(|it| solver::check(it, focal_length_mm, files.solver.as_ref()));
                [computer, disk].into_iter().chain(solver).collect()
            });
            asked.await
        };
        let stuck = || vec![failed("disk", "the disk does not answer", "Check its cable and its power.")];
        checks.extend(
            self.clock.within(disk::PATIENCE, on_disk).await.and_then(Result::ok).unwrap_or_else(stuck),
        );
        checks
    }
}

fn ok(name: &'static str, clause: impl AsRef<str>) -> Check {
    // Devices' own words are among these, and go to a terminal.
    let clause = PlainText::capped(clause.as_ref(), LONGEST_MESSAGE);
    let message = capitalized(&format!("{}.", clause.as_deref().unwrap_or_default().trim_end_matches('.')));
    Check { name, status: Verdict::Ok, message, fix: None }
}

fn warning(name: &'static str, clause: impl AsRef<str>, fix: impl Into<String>) -> Check {
    Check { status: Verdict::Warning, fix: Some(fix.into()), ..ok(name, clause) }
}

fn failed(name: &'static str, clause: impl AsRef<str>, fix: impl Into<String>) -> Check {
    Check { status: Verdict::Failed, ..warning(name, clause, fix) }
}
