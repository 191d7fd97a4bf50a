//! Asks for what the flags have not given. Enter takes what is in brackets.

use server::setup::{Answers, EPOCHS, MOUNT_KINDS, NO_DEVICE, Proposal};
use trust::{Equipment, capitalized};

use super::terminal::{ask, choose, confirm, say};
use crate::config::Config;
use crate::setup::{Findings, Plan};

struct Interview<'a> {
    config: &'a Config,
    findings: &'a Findings,
    answers: &'a mut Answers,
}

pub fn complete(config: &Config, findings: &Findings, answers: &mut Answers) -> anyhow::Result<()> {
    let mut interview = Interview { config, findings, answers };
    interview.devices()?;
    interview.mount()?;
    interview.site_and_optics()?;
    interview.app()
}

impl Interview<'_> {
    fn proposal(&self) -> Proposal {
        Plan::new(self.config, self.findings, self.answers).proposal(self.config, None)
    }

    fn gap(&self, field: &str) -> Option<String> {
        self.proposal().gaps.into_iter().find(|gap| gap.field == field).map(|gap| gap.message)
    }

    /// One question settles the devices that are beyond doubt.
    fn devices(&mut self) -> anyhow::Result<()> {
        let roles = self.proposal().roles;
        let mut listing = String::new();
        for role in &roles {
            if let Some(device) = role.candidates.iter().find(|it| Some(&it.id) == role.chosen.as_ref()) {
                listing += &format!("  {:<16} {}\n", capitalized(&role.role.label()), device.label);
            }
        }
        let are_right = listing.is_empty() || confirm(&format!("\n{listing}\nUse these?"), true)?;
        for role in roles.iter().filter(|role| !are_right || role.chosen.is_none()) {
            let found = role.candidates.iter().map(|it| (it.id.clone(), it.label.as_str()));
            let options: Vec<_> = found.chain([(NO_DEVICE.into(), "None")]).collect();
            let heading = format!("Which {} is yours?", role.role.label());
            self.answers.devices.insert(role.role, choose(&heading, &options, role.chosen.as_ref())?);
        }
        Ok(())
    }

    fn mount(&mut self) -> anyhow::Result<()> {
        if self.gap("mount_kind").is_some() {
            let kinds = MOUNT_KINDS.map(|(kind, _, label)| (kind, label));
            self.answers.mount_kind = Some(choose("What kind of mount is it?", &kinds, None)?);
        }
        if self.gap("epoch").is_some() {
            let heading = "The mount does not say which coordinates it uses. Its driver's settings may.";
            self.answers.epoch = Some(choose(heading, &EPOCHS, None)?.into());
        }
        Ok(())
    }

    fn site_and_optics(&mut self) -> anyhow::Result<()> {
        say("");
        if self.answers.site.is_none() || self.gap("site").is_some() {
            let proposal = self.proposal();
            say(match proposal.site_in_words {
                Some(words) => format!("The site is {words}."),
                None => self.gap("site").unwrap_or_default(),
            });
            self.fill("site", "Latitude and longitude", proposal.site, |answers, text| {
                answers.site = text.map(String::from)
            })?;
            let typed = self.answers.site.as_ref().and(self.proposal().site_in_words);
            typed.into_iter().for_each(|words| say(format!("That is {words}.")));
        }
        if self.answers.elevation_m.is_none() {
            let usual = self.proposal().elevation_m.map(|metres| metres.to_string());
            self.fill("elevation_m", "Elevation in metres", usual, |answers, text| {
                answers.elevation_m = text.map(|text| number(text, "m"))
            })?;
        }
        let proposal = self.proposal();
        let has_camera = (proposal.roles.iter())
            .any(|role| role.role == Equipment::Camera && role.chosen.as_deref() != Some(NO_DEVICE));
        if has_camera && self.answers.focal_length_mm.is_none() {
            let usual = proposal.focal_length_mm.map_or("unknown".into(), |mm| mm.to_string());
            self.fill(
                "focal_length_mm",
                "Focal length in mm, with any reducer",
                Some(usual),
                |answers, text| answers.focal_length_mm = text.map(|text| number(text, "mm")),
            )?;
        }
        Ok(())
    }

    fn app(&mut self) -> anyhow::Result<()> {
        let proposal = self.proposal();
        if self.answers.name.is_none() {
            self.fill("name", "A name for the rig", Some(proposal.name), |answers, text| {
                answers.name = text.map(String::from)
            })?;
        }
        if self.answers.home_network.is_none() {
            say(
                "\nA phone can open the app if your home network may reach its sign-in page, over plain HTTP.",
            );
            let is_open = proposal.home_network.unwrap_or_default();
            self.answers.home_network = Some(confirm("Open the app to your phone?", is_open)?);
        }
        Ok(())
    }

    /// Asks until the answer will do. `put` is given None for Enter.
    fn fill(
        &mut self,
        field: &str,
        question: &str,
        usual: Option<String>,
        put: impl Fn(&mut Answers, Option<&str>),
    ) -> anyhow::Result<()> {
        let question = usual.map_or(question.into(), |usual| format!("{question} [{usual}]"));
        loop {
            put(self.answers, Some(ask(&question)?.as_str()).filter(|text| !text.is_empty()));
            match self.gap(field) {
                Some(why) => say(why),
                None => return Ok(()),
            }
        }
    }
}

/// What is not a number is NaN, which the plan refuses in its own words. So is "1,200", whose comma
/// could mark either thousands or decimals.
fn number(text: &str, unit: &str) -> f64 {
    let text = text.trim_end_matches(unit).trim();
    match text.split_once(',') {
        Some((_, rest)) if rest.len() == 3 => f64::NAN,
        _ => text.replace(',', ".").parse().unwrap_or(f64::NAN),
    }
}
