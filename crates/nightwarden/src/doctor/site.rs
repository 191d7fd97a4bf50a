//! The site, against the mount's and the time zone.

use rig::Settings;
use rig::checks::Sighting;
use server::setup::Check;
use sky::Site;

use super::{failed, ok, warning};
use crate::config::time_zone;
use crate::setup::coordinates::in_words;

const SITE: &str = "site";
const ZONE: &str = "time_zone";

pub fn check(site: Site, mount: Option<&Sighting>, is_running: bool) -> Check {
    let ours = format!("the site is {}", in_words(site));
    // It is in the sea, and is what drivers show until they are told.
    let is_unset = |site: &Site| site.latitude() == 0.0 && site.longitude() == 0.0;
    match mount.filter(|mount| !mount.holds_site(site)).and_then(|mount| mount.state.site) {
        _ if is_unset(&site) => failed(SITE, format!("{ours}, in the Atlantic"), "Give your own in set-up."),
        Some(held) if is_running => failed(
            SITE,
            format!("{ours}, but the mount holds {}, so slews are refused", in_words(held)),
            "The mount has not taken the rig's site. Set it in the mount's driver or hand controller, or correct the rig's in set-up.",
        ),
        Some(held) if !is_unset(&held) => warning(
            SITE,
            format!("{ours}, but the mount holds {}", in_words(held)),
            "The rig gives the mount its site when it starts. If the mount's is the right one, correct the rig's in set-up first.",
        ),
        _ => ok(SITE, ours),
    }
}

pub fn time_zone(settings: &Settings) -> Check {
    let longitude = settings.site.longitude();
    let give_one = "Run nightwarden setup --time-zone with yours, such as America/Denver, or save the set-up in the app from a phone at the site.";
    let Some(zone) = settings.time_zone.clone().or_else(time_zone::computers) else {
        let clause =
            "the time zone is not known, so the longitude is unchecked and a sequence cannot use clock times";
        return warning(ZONE, clause, give_one);
    };
    let name = zone.iana_name().unwrap_or("that is set");
    if time_zone::fits(&zone, longitude) {
        return ok(ZONE, format!("the time zone {name} suits the site"));
    }
    let clause = format!("the time zone {name} is far from the site, {}", in_words(settings.site));
    // A computer is often left in its owner's zone, far from a remote telescope.
    let verdict = if settings.time_zone.is_some() { failed } else { warning };
    match time_zone::fits(&zone, -longitude) {
        true => verdict(
            ZONE,
            clause,
            "The longitude most likely has the wrong sign: west is negative. Give the site again in set-up, with E or W.",
        ),
        false => verdict(ZONE, clause, "Correct the site in set-up, or time_zone in the configuration."),
    }
}
