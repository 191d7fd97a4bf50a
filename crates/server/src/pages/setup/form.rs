//! The search for devices and the questions that follow. The script keeps the answers up to date.

use maud::{Markup, html};
use trust::capitalized;

use crate::pages::parts::{panel, refusal_slot};
use crate::setup::{EPOCHS, MOUNT_KINDS, NO_DEVICE, Proposal, Role};

pub(super) fn render(proposal: &Proposal) -> Markup {
    html! {
        #setup.stack data-keep {
            (search(proposal))
            form #answers novalidate hidden[proposal.roles.is_empty() && proposal.site.is_none()] {
                (panel("gear", "Gear", gear(proposal)))
                (panel("place", "Site", site(proposal)))
                (panel("finish", "Save", finish(proposal)))
            }
        }
    }
}

fn search(proposal: &Proposal) -> Markup {
    html! {
        form #search.panel {
            h2 { "Find your devices" }
            p.hint { "This looks for INDI and PHD2 on the rig's computer, and for Alpaca there and on its network." }
            details #elsewhere {
                summary { "They are on another computer" }
                .stack {
                    label {
                        "Addresses"
                        input name="addresses" placeholder="192.168.1.20 or pi.local:7624" autocapitalize="none" spellcheck="false";
                    }
                    label.tick { input name="only_given" type="checkbox"; "Look only there" }
                }
            }
            button.primary[proposal.roles.is_empty()] { "Find devices" }
            (refusal_slot())
            #advice.stack.warn role="status" { @for line in &proposal.advice { p { (line) } } }
        }
    }
}

fn gear(proposal: &Proposal) -> Markup {
    let kinds = MOUNT_KINDS.map(|(kind, name, label)| (name, label, proposal.mount_kind == Some(kind)));
    let epochs = EPOCHS.map(|(name, label)| (name, label, proposal.epoch.as_deref() == Some(name)));
    html! {
        @for role in &proposal.roles { (devices(role)) }
        (select("mount_kind", "Kind of mount", kinds))
        (select("epoch", "Coordinates that the mount uses", epochs))
        (number("focal_length_mm", "Focal length, in mm", proposal.focal_length_mm))
    }
}

fn devices(role: &Role) -> Markup {
    let found = role.candidates.iter().map(|candidate| (candidate.id.as_str(), candidate.label.as_str()));
    let options =
        found.chain([(NO_DEVICE, "None")]).map(|(id, label)| (id, label, role.chosen.as_deref() == Some(id)));
    html! { div data-role { (select(role.role.name(), &capitalized(&role.role.label()), options)) } }
}

fn site(proposal: &Proposal) -> Markup {
    html! {
        label {
            "Latitude and longitude"
            input name="site" value=[&proposal.site] placeholder="45.5 N, 110.2 W" autocomplete="off" aria-describedby="site-in-words";
        }
        p #site-in-words.hint role="status" { (proposal.site_in_words.as_deref().unwrap_or_default()) }
        (number("elevation_m", "Elevation, in metres", proposal.elevation_m))
    }
}

fn finish(proposal: &Proposal) -> Markup {
    html! {
        label { "The rig's name" input name="name" value=(proposal.name) autocomplete="off"; }
        @if let Some(is_open) = proposal.home_network {
            label.tick { input name="home_network" type="checkbox" checked[is_open]; "Open the app to my phone" }
            p.hint { "Anyone on your home network can then reach the sign-in page, over plain HTTP." }
        }
        ul #summary { @for line in &proposal.summary { li { (line) } } }
        (refusal_slot())
        button.primary { "Save and start" }
    }
}

fn select<'a>(
    name: &str,
    label: &str,
    options: impl IntoIterator<Item = (&'a str, &'a str, bool)>,
) -> Markup {
    html! {
        label {
            (label)
            select name=(name) {
                option value="" hidden { "Choose…" }
                @for (value, text, is_chosen) in options { option value=(value) selected[is_chosen] { (text) } }
            }
        }
    }
}

fn number(name: &str, label: &str, value: Option<f64>) -> Markup {
    html! { label { (label) input name=(name) value=[value] inputmode="decimal" data-number autocomplete="off"; } }
}
