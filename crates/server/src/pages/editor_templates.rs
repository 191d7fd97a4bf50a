//! The pieces that the editor's script copies: commands, targets and rows of frames.
//!
//! A control's `name` is the sequence's own field, and `data-number` marks those that hold numbers.

use maud::{Markup, html};
use plans::{FrameKind, TimeOfNight};
use rig::views::Equipment;
use trust::capitalized;

use super::parts::icon;

pub(super) struct Command {
    pub name: &'static str,
    pub label: &'static str,
    pub is_fitted: fn(&Equipment) -> bool,
}

const COOL: &str = "cool_to_celsius";
const WAIT: &str = "wait_until";

pub(super) const BEFORE: [Command; 5] = [
    Command { name: "open_roof", label: "Open roof", is_fitted: |gear| gear.roof.is_some() },
    Command { name: "unpark", label: "Unpark", is_fitted: |gear| gear.mount.is_some() },
    Command { name: "open_cover", label: "Open cover", is_fitted: |gear| gear.cover.is_some() },
    Command { name: COOL, label: "Cool", is_fitted: has_cooler },
    Command { name: WAIT, label: "Wait", is_fitted: |_| true },
];

pub(super) const AFTER: [Command; 4] = [
    Command { name: "close_cover", label: "Close cover", is_fitted: |gear| gear.cover.is_some() },
    Command { name: "park", label: "Park", is_fitted: |gear| gear.mount.is_some() },
    Command { name: "close_roof", label: "Close roof", is_fitted: |gear| gear.roof.is_some() },
    Command { name: "warm", label: "Warm camera", is_fitted: has_cooler },
];

/// A camera that is not answering gets the benefit of the doubt, as plans are made with the gear off.
fn has_cooler(gear: &Equipment) -> bool {
    gear.has_cooler.unwrap_or(gear.camera.is_some())
}

/// Every command has one, fitted or not, as a loaded sequence may hold any.
pub(super) fn templates(gear: &Equipment) -> Markup {
    html! {
        (times())
        @for each in BEFORE.iter().chain(&AFTER) { template id={ "command-" (each.name) } { (command(each, gear)) } }
        template #target { li { details name="target" { summary { bdi {} " " span.hint {} } } } }
        template #target-form { (target()) }
        template #row { (row(gear)) }
    }
}

pub(super) fn field(label: &str, name: &str, example: &str) -> Markup {
    html! { label { (label) input name=(name) placeholder=(example) spellcheck="false"; } }
}

pub(super) fn tick(label: &str, name: &str) -> Markup {
    html! { label.tick { input type="checkbox" name=(name); (label) } }
}

/// Text, since a browser hands over a mistyped `number` as if it were empty. Phones' number pads
/// have no minus sign, so a signed one gets the `text` keys.
pub(super) fn number(label: &str, name: &str, keys: &str, example: &str) -> Markup {
    html! { label { (label) input name=(name) data-number inputmode=(keys) placeholder=(example) spellcheck="false"; } }
}

/// What a [`time`] field suggests.
pub(super) fn times() -> Markup {
    html! {
        datalist #times {
            @for time in [TimeOfNight::Sunset, TimeOfNight::Dusk, TimeOfNight::Dawn, TimeOfNight::Sunrise] { option value=(time) {} }
        }
    }
}

pub(super) fn time(label: &str, name: &str) -> Markup {
    html! { label { (label) input name=(name) list="times" placeholder="dusk, 22:30…" autocapitalize="none"; } }
}

pub(super) fn arrangers(noun: &str) -> Markup {
    let buttons = [
        ("up", format!("Move {noun} up"), "M6 14l6-6 6 6"),
        ("down", format!("Move {noun} down"), "M6 10l6 6 6-6"),
        ("remove", format!("Remove {noun}"), "M5 7h14M10 4h4M7 7l1 13h8l1-13"),
    ];
    html! {
        .arrangers {
            @for (change, label, outline) in buttons {
                button.quiet type="button" data-arrange=(change) aria-label=(label) title=(label) { (icon(outline)) }
            }
        }
    }
}

fn command(command: &Command, gear: &Equipment) -> Markup {
    html! {
        li {
            .spread {
                @match command.name {
                    COOL => (number("Cool to, °C", COOL, "text", "-10")),
                    WAIT => (time("Wait until", WAIT)),
                    _ => span { (command.label) },
                }
                (arrangers("command"))
            }
            @if !(command.is_fitted)(gear) { p.warn { "This rig lacks the gear for that." } }
        }
    }
}

fn target() -> Markup {
    html! {
        .stack {
            .spread { span.hint { "This target" } (arrangers("target")) }
            .stack.own {
                .stack.inline {
                    (field("Target", "name", "M31, Heart Nebula…"))
                    button type="button" data-find { "Find" }
                }
                .offers.found role="status" {}
                .pair {
                    (number("RA, hours", "ra_hours", "text", "13:29:53"))
                    (number("Dec, degrees", "dec_degrees", "text", "+47:11:43"))
                }
                .stack.track {}
                .pair {
                    (time("Start", "start"))
                    (time("End", "end"))
                    (number("Min. altitude, °", "min_altitude_degrees", "decimal", ""))
                    (number("Framing angle, °", "position_angle_degrees", "decimal", ""))
                }
                label {
                    "Order"
                    select name="order" { option value="" { "Finish each row first" } option value="interleaved" { "Rows take turns" } }
                }
            }
            ol.stack.frame-rows {}
            button type="button" data-add-row { "Add a row of frames" }
            button type="button" data-share { "Give these rows to targets with none" }
        }
    }
}

fn row(gear: &Equipment) -> Markup {
    html! {
        li.stack {
            .pair {
                label {
                    "Kind"
                    select name="kind" {
                        option value="" { "Light" }
                        @for kind in [FrameKind::Dark, FrameKind::Flat, FrameKind::Bias] {
                            option value=(kind.name()) { (capitalized(kind.name())) }
                        }
                    }
                }
                label {
                    "Filter"
                    select name="filter" {
                        option value="" { "As it is" }
                        @for filter in gear.filters.iter().flatten() { option value=(filter) { (filter) } }
                    }
                }
                (number("Seconds", "seconds", "decimal", ""))
                (number("Count", "count", "numeric", ""))
            }
            label.tick { input type="checkbox" data-until-end; "Until the target's time is up" }
            (tick("Find the exposure automatically", "auto_exposure"))
            .pair.narrow {
                (number("Gain", "gain", "numeric", ""))
                (number("Offset", "offset", "numeric", ""))
                (number("Binning", "binning", "numeric", ""))
                (number("Per turn", "per_turn", "numeric", "1"))
                (number("Dither every", "dither_every", "numeric", ""))
            }
            .spread { span.hint { "This row" } (arrangers("row")) }
        }
    }
}
