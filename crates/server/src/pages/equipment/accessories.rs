//! The cooler, the switch's outlets and the flat panel.

use maud::{Markup, html};
use rig::views::{Equipment, OutletView};
use serde_json::{Value, json};

use crate::pages::parts::{action_form, confirmed, fact, known, panel, refusal_slot};

const HEATER_PERCENTS: [f64; 5] = [0.0, 25.0, 50.0, 75.0, 100.0];

pub(super) fn cooler(gear: &Equipment) -> Markup {
    let Some(cooler) = &gear.cooler else { return html! {} };
    let celsius = |degrees: f64| format!("{degrees:.1} °C").replace('-', "−");
    let cool = html! {
        .stack.inline {
            label { "Temperature, °C" input name="celsius" type="number" value="-10" min="-50" max="30" step="any" required; }
            button { "Cool" }
        }
        (refusal_slot())
    };
    let content = html! {
        p.state { (known(cooler.sensor_celsius.map(celsius))) }
        dl.facts.pairs {
            (fact("Cooler", known(cooler.on.map(|on| if on { "On" } else { "Off" }))))
            @if let Some(set_point) = cooler.set_point_celsius { (fact("Set point", celsius(set_point))) }
            @if let Some(percent) = cooler.power_percent { (fact("Power", format!("{percent}%"))) }
        }
        (action_form("cool_camera", cool))
        (action_form("warm_camera", html! { button { "Warm up and turn off" } }))
    };
    panel("cooler", "Camera cooler", content)
}

pub(super) fn outlets(gear: &Equipment) -> Markup {
    html! {
        @for (id, heading, are_heaters) in [("heaters", "Dew heaters", true), ("power", "Power", false)] {
            @let listed: Vec<_> = gear.outlets.iter().flatten().enumerate().filter(|(_, outlet)| outlet.is_dew_heater == are_heaters).collect();
            @if !listed.is_empty() {
                (panel(id, heading, html! { ul.rows { @for (number, outlet) in listed { (outlet_row(number, outlet)) } } }))
            }
        }
    }
}

fn outlet_row(number: usize, outlet: &OutletView) -> Markup {
    let reading = outlet.value.map(|value| match outlet {
        _ if outlet.is_on_or_off => if value == 0.0 { "Off" } else { "On" }.into(),
        _ if outlet.is_dew_heater && outlet.writable => format!("{:.0}%", percent_of(outlet, value)),
        _ => value.to_string(),
    });
    let tap = |label: &str, value| {
        action_form("set_switch", html! { button data-json=(setting(outlet, value)) { (label) } })
    };
    html! {
        li id={ "outlet-" (number) } {
            .spread { strong { bdi { (outlet.name) } } span { (known(reading)) } }
            @match (outlet.writable, outlet.is_on_or_off, outlet.is_dew_heater) {
                (false, ..) => {}
                (_, true, _) if outlet.value == Some(0.0) => (tap("Turn on", 1.0)),
                (_, true, true) => (tap("Turn off", 0.0)),
                // It may power the mount, or this very computer.
                (_, true, false) => (confirmed(&format!("cut-{number}"), "Turn off", tap("Cut its power now", 0.0))),
                (_, false, true) => (action_form("set_switch", heater_levels(outlet))),
                (_, false, false) => (action_form("set_switch", any_level(outlet))),
            }
        }
    }
}

fn heater_levels(outlet: &OutletView) -> Markup {
    let [lowest, highest] = outlet.range;
    html! {
        .buttons.levels {
            @for percent in HEATER_PERCENTS {
                @let value = lowest + (highest - lowest) * percent / 100.0;
                button data-json=(setting(outlet, if highest - lowest > 1.0 { value.round() } else { value }))
                    aria-pressed=(outlet.value.is_some_and(|value| (percent_of(outlet, value) - percent).abs() < 2.0)) { (percent) "%" }
            }
        }
    }
}

fn any_level(outlet: &OutletView) -> Markup {
    let [lowest, highest] = outlet.range;
    html! {
        .stack.inline {
            label { "From " (lowest) " to " (highest) input name="value" type="number" min=(lowest) max=(highest) step="any" required; }
            button data-json=(json!({ "outlet": outlet.name })) { "Set" }
        }
        (refusal_slot())
    }
}

fn setting(outlet: &OutletView, value: f64) -> Value {
    json!({ "outlet": outlet.name, "value": value })
}

fn percent_of(outlet: &OutletView, value: f64) -> f64 {
    let [lowest, highest] = outlet.range;
    100.0 * (value - lowest) / (highest - lowest)
}

pub(super) fn flat_panel(gear: &Equipment) -> Markup {
    let state = gear
        .flat_panel_percent
        .map(|percent| if percent == 0.0 { "Off".into() } else { format!("Lit, {percent:.0}%") });
    let light = html! {
        .stack.inline {
            label { "Brightness, %" input name="brightness_percent" type="number" value="50" min="0" max="100" step="any" required; }
            button { "Light" }
        }
        (refusal_slot())
    };
    let content = html! {
        p.state { (known(state)) }
        #light { (action_form("set_flat_panel", light)) }
        #douse { (action_form("set_flat_panel", html! { button data-json=(json!({ "brightness_percent": 0 })) { "Turn off" } })) }
    };
    html! { @if gear.flat_panel.is_some() { (panel("flat-panel", "Flat panel", content)) } }
}
