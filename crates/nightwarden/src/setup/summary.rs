//! A plan, as it is put to the owner.

use std::net::SocketAddr;

use devices::MountKind;
use server::setup::{MOUNT_KINDS, Proposal};
use trust::{Equipment, capitalized};

use super::choice::{Choice, plain};
use super::plan::{EPOCHS, Plan};
use super::{coordinates, phone};
use crate::config::{Config, DEFAULT_NAME};

impl Plan {
    /// `fixed_listen` overrules the file, as `--listen` does.
    pub fn proposal(&self, config: &Config, fixed_listen: Option<SocketAddr>) -> Proposal {
        Proposal {
            roles: self.choices.iter().filter_map(Choice::offer).collect(),
            name: self.name.as_deref().unwrap_or(DEFAULT_NAME).into(),
            site: self.site.map(coordinates::in_letters),
            site_in_words: self.site_in_words(),
            elevation_m: self.site.map(|site| site.elevation_m()),
            focal_length_mm: self.focal_length_mm,
            mount_kind: self.mount_kind,
            asks_epoch: self.epoch.is_some()
                || self.device(Equipment::Mount).is_some_and(|mount| mount.hints.needs_epoch),
            epoch: self.epoch_name().map(String::from),
            home_network: fixed_listen.is_none().then_some(self.home_network),
            phone_address: phone::address(fixed_listen.unwrap_or(self.listen(config)), config),
            summary: self.summary(config, fixed_listen.is_none()),
            gaps: self.gaps.clone(),
            ..Proposal::default()
        }
    }

    pub(super) fn epoch_name(&self) -> Option<&'static str> {
        EPOCHS.iter().find(|&&(epoch, _)| Some(epoch) == self.epoch).map(|&(_, name)| name)
    }

    /// Its name in the file, and in words.
    pub(super) fn kind_names(&self) -> Option<(&'static str, &'static str)> {
        let is_ours = |kind: MountKind| Some(kind) == self.mount_kind;
        MOUNT_KINDS.into_iter().find(|&(kind, ..)| is_ours(kind)).map(|(_, name, words)| (name, words))
    }

    fn site_in_words(&self) -> Option<String> {
        let source = self.site_from.as_ref().map(|name| format!(", according to {}", plain(name, 80)));
        Some(format!("{}{}", coordinates::in_words(self.site?), source.unwrap_or_default()))
    }

    fn summary(&self, config: &Config, settles_listen: bool) -> Vec<String> {
        let mut lines = Vec::new();
        let mut add = |label: &str, value: Option<String>| {
            lines.extend(
                value.map(|value| format!("{}: {}.", capitalized(label), value.trim_end_matches('.'))),
            )
        };
        for Choice { role, chosen, .. } in &self.choices {
            let removed = || config.devices.contains_key(role).then(|| "removed".into());
            let Ok(chosen) = chosen else { continue };
            add(&role.label(), chosen.as_ref().map(|device| device.label()).or_else(removed));
        }
        let was_clear = config.devices.get(&Equipment::Roof).is_some_and(|roof| roof.clears_telescope);
        if was_clear && self.device(Equipment::Roof).is_some() && self.kept(config, Equipment::Roof).is_none()
        {
            add("the new roof", Some("not taken to clear the telescope, as the old one was".into()));
        }
        add("kind of mount", self.kind_names().map(|(_, words)| words.into()));
        add("epoch", self.epoch_name().map(String::from));
        add("focal length", self.focal_length_mm.map(|mm| format!("{mm} mm")));
        add("site", self.site_in_words());
        add("elevation", self.site.map(|site| format!("{:.0} m", site.elevation_m())));
        add("time zone", self.time_zone.as_ref().and_then(|zone| zone.iana_name()).map(String::from));
        let reach = if self.home_network { "open to the home network" } else { "on the rig's computer only" };
        add("the app", settles_listen.then(|| reach.into()));
        lines
    }
}
