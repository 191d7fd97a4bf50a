//! What the answers come to. Each value is the owner's answer, or else what is configured, or else
//! what a device says.

use devices::MountKind;
use drivers::Epoch;
use jiff::tz::TimeZone;
use server::setup::{Answers, Gap};
use sky::Site;
use strum::VariantArray;
use trust::{Equipment, PlainText, capitalized};

use super::choice::{Choice, is_same};
use super::coordinates;
use super::search::{Findings, Found};
use crate::config::{Config, Device, time_zone};

const LONGEST_NAME: usize = 60;
pub(super) const EPOCHS: [(Epoch, &str); 2] = [(Epoch::OfDate, "of-date"), (Epoch::J2000, "j2000")];

#[derive(Default)]
pub struct Plan {
    pub(super) choices: Vec<Choice>,
    pub(super) name: Option<String>,
    pub(super) site: Option<Site>,
    /// The device that gave it.
    pub(super) site_from: Option<String>,
    pub(super) focal_length_mm: Option<f64>,
    pub(super) mount_kind: Option<MountKind>,
    pub(super) epoch: Option<Epoch>,
    /// One to write.
    pub(super) time_zone: Option<TimeZone>,
    pub(super) home_network: bool,
    pub gaps: Vec<Gap>,
}

impl Plan {
    pub fn new(config: &Config, findings: &Findings, answers: &Answers) -> Self {
        let home_network = answers.home_network.unwrap_or(!config.listen().ip().is_loopback());
        let mut plan = Self { home_network, ..Self::default() };
        plan.choose_devices(config, findings, answers);
        plan.describe_mount(config, answers);
        plan.settle_optics(config, answers);
        plan.settle_site(config, answers);
        plan.name = config.name.clone();
        if let Some(name) = &answers.name {
            match PlainText::clean(name).filter(|name| name.chars().count() <= LONGEST_NAME) {
                Some(name) => plan.name = Some(name.to_string()),
                None => plan.lack("name", format!("A name needs 1 to {LONGEST_NAME} characters.")),
            }
        }
        plan
    }

    pub(super) fn devices(&self) -> impl Iterator<Item = &Found> {
        self.choices.iter().filter_map(|choice| choice.chosen.as_ref().ok()?.as_ref())
    }

    pub(super) fn device(&self, role: Equipment) -> Option<&Found> {
        self.devices().find(|device| device.role == role)
    }

    /// The role's present entry, if the plan keeps that piece of gear.
    pub(super) fn kept<'a>(&self, config: &'a Config, role: Equipment) -> Option<&'a Device> {
        let chosen = self.device(role)?;
        config.devices.get(&role).filter(|present| is_same(&present.place, &chosen.place))
    }

    fn lack(&mut self, field: &'static str, message: impl Into<String>) {
        self.gaps.push(Gap { field, message: message.into() });
    }

    fn choose_devices(&mut self, config: &Config, findings: &Findings, answers: &Answers) {
        for &role in Equipment::VARIANTS {
            let configured = config.devices.get(&role).map(|device| &device.place);
            let answer = answers.devices.get(&role).map(String::as_str);
            let choice = Choice::new(role, &findings.devices, configured, answer);
            if let Err(question) = &choice.chosen {
                self.lack(role.name(), question);
            }
            self.choices.push(choice);
        }
        if self.gaps.is_empty() && self.devices().next().is_none() && config.site.is_none() {
            self.lack("devices", "Choose at least one device.");
        }
    }

    fn describe_mount(&mut self, config: &Config, answers: &Answers) {
        let Some(hints) = self.device(Equipment::Mount).map(|mount| mount.hints.clone()) else { return };
        let kept = self.kept(config, Equipment::Mount);
        let known = kept.and_then(|mount| mount.kind).or(hints.mount_kind);
        self.mount_kind = answers.mount_kind.or(known).or(kept.map(|_| MountKind::default()));
        if self.mount_kind.is_none() {
            self.lack("mount_kind", "The mount does not say what kind it is: german, fork or alt-az.");
        }
        self.epoch = match &answers.epoch {
            Some(answer) => EPOCHS.iter().find(|(_, name)| name == answer).map(|&(epoch, _)| epoch),
            None => kept.and_then(|mount| mount.epoch),
        };
        if self.epoch.is_none() && answers.epoch.is_some() {
            self.lack("epoch", "The epoch is of-date or j2000.");
        } else if self.epoch.is_none() && hints.needs_epoch {
            let message =
                "The mount does not say which coordinates it uses: of-date (JNow, as most do) or j2000.";
            self.lack("epoch", message);
        }
    }

    fn settle_optics(&mut self, config: &Config, answers: &Answers) {
        let hint = |role| self.device(role)?.hints.focal_length_mm;
        let hinted = hint(Equipment::Camera).or(hint(Equipment::Mount)).map(|mm| (mm * 10.0).round() / 10.0);
        // Less is a length in metres or a focal ratio, far more often than a fisheye lens.
        let is_sound = |mm: &f64| (8.0..=100_000.0).contains(mm);
        self.focal_length_mm =
            answers.focal_length_mm.or(config.optics.focal_length_mm).or(hinted.filter(is_sound));
        if answers.focal_length_mm.is_some_and(|mm| !is_sound(&mm)) {
            self.lack("focal_length_mm", "The focal length is in millimetres, from 8 to 100000.");
        }
    }

    fn settle_site(&mut self, config: &Config, answers: &Answers) {
        let given = answers.time_zone.as_deref().map(TimeZone::get);
        if let Some(Err(_)) = given {
            self.lack("time_zone", "There is no such time zone. Give a name such as America/Denver.");
        }
        self.time_zone = given.and_then(Result::ok);
        let stated = self.time_zone.clone().or(config.time_zone.clone());
        let owners = answers.owners_time_zone.as_deref().and_then(|name| TimeZone::get(name).ok());
        let owners = owners.filter(time_zone::is_chosen);
        // A computer may be left in its maker's zone, and an owner may be far from the rig.
        let zones = stated
            .clone()
            .map_or_else(|| [time_zone::computers(), owners.clone()], |zone| [Some(zone), None]);

        let hinted = self.devices().find_map(|device| Some((device.hints.site?, device.name.clone())));
        let known = config.site.or(hinted.as_ref().map(|&(site, _)| site));
        let (latitude, longitude, is_vouched_for) = match (&answers.site, known) {
            (Some(text), _) => match coordinates::parse(text) {
                Ok(typed) => (typed.latitude, typed.longitude, typed.names_side),
                Err(forms) => return self.lack("site", forms),
            },
            (None, Some(site)) => {
                self.site_from = hinted.map(|(_, name)| name).filter(|_| config.site.is_none());
                (site.latitude(), site.longitude(), config.site.is_some())
            }
            (None, None) => return self.lack("site", "Give the site, such as 45.5 N, 110.2 W."),
        };
        // A height belongs to its place, so it does not follow the rig to another.
        let is_near = |site: &Site| (site.latitude() - latitude).hypot(site.longitude() - longitude) < 0.1;
        let elevation_m = answers.elevation_m.or(known.filter(is_near).map(|site| site.elevation_m()));
        let sentence = |invalid: sky::InvalidValue| capitalized(&format!("{invalid}."));
        let site = match Site::new(latitude, longitude, 0.0) {
            Ok(site) => site,
            Err(invalid) => return self.lack("site", sentence(invalid)),
        };
        let suiting = |longitude| zones.iter().flatten().find(|zone| time_zone::fits(zone, longitude));
        if let (false, None, Some(zone)) = (is_vouched_for, suiting(longitude), suiting(-longitude)) {
            return self.lack("site", wrong_side(site, zone));
        }
        self.site = Some(site);
        match Site::new(latitude, longitude, elevation_m.unwrap_or_default()) {
            Ok(site) => self.site = Some(site),
            Err(invalid) => self.lack("elevation_m", sentence(invalid)),
        }
        if stated.is_none() && time_zone::of_site(site, false).is_none() {
            self.time_zone = owners.filter(|zone| time_zone::fits(zone, longitude));
        }
    }
}

fn wrong_side(site: Site, zone: &TimeZone) -> String {
    let mirrored = Site::new(site.latitude(), -site.longitude(), 0.0).unwrap_or(site);
    format!(
        "{} is far from the time zone {}. Give the site with its letters: most likely {}.",
        coordinates::in_words(site),
        zone.iana_name().unwrap_or("of this computer"),
        coordinates::in_letters(mirrored),
    )
}
