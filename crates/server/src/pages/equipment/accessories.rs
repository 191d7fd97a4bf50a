//! The cooler, the switch's outlets and the flat panel.

use maud::{Markup, html};
use rig::views::Equipment;
use serde_json::json;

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
    let list = |are_heaters: bool| {
        let outlets = gear
            .outlets
            .iter()
            .flatten()
            .enumerate()
            .filter(|(_, outlet)| outlet.is_dew_heater == are_heaters);
        let rows: Vec<_> = outlets.map(|(number, outlet)| {
            let set = |value: f64| json!({ "outlet": outlet.name, "value": value });
            let [lowest, highest] = outlet.range;
            let percent = outlet.value.map(|value| 100.0 * (value - lowest) / (highest - lowest));
            let reading = outlet.value.zip(percent).map(|(value, percent)| match outlet {
                _ if outlet.is_on_or_off => if value == 0.0 { "Off" } else { "On" }.into(),
                _ if are_heaters && outlet.writable => format!("{percent:.0}%"),
                _ => value.to_string(),
            });
            let tap = |label: &str, value| action_form("set_switch", html! { button data-json=(set(value)) { (label) } });
            html! {
                li id={ "outlet-" (number) } {
                    .spread { strong { bdi { (outlet.name) } } span { (known(reading)) } }
                    @match (outlet.writable, outlet.is_on_or_off) {
                        (false, _) => {}
                        (true, true) if outlet.value == Some(0.0) => (tap("Turn on", 1.0)),
                        (true, true) if are_heaters => (tap("Turn off", 0.0)),
                        // It may power the mount, or this very computer.
                        (true, true) => (confirmed(&format!("cut-{number}"), "Turn off", tap("Cut its power now", 0.0))),
                        (true, false) if are_heaters => (action_form("set_switch", html! {
                            .buttons.levels {
                                @for level in HEATER_PERCENTS {
                                    @let value = lowest + (highest - lowest) * level / 100.0;
                                    button data-json=(set(if highest - lowest > 1.0 { value.round() } else { value }))
                                        aria-pressed=(percent.is_some_and(|percent| (percent - level).abs() < 2.0)) { (level) "%" }
                                }
                            }
                        })),
                        (true, false) => (action_form("set_switch", html! {
                            .stack.inline {
                                label { "From " (lowest) " to " (highest) input name="value" type="number" min=(lowest) max=(highest) step="any" required; }
                                button data-json=(json!({ "outlet": outlet.name })) { "Set" }
                            }
                            (refusal_slot())
                        })),
                    }
                }
            }
        }).collect();
        (!rows.is_empty()).then(|| html! { ul.rows { @for row in rows { (row) } } })
    };
    html! {
        @if let Some(heaters) = list(true) { (panel("heaters", "Dew heaters", heaters)) }
        @if let Some(others) = list(false) { (panel("power", "Power", others)) }
    }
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
