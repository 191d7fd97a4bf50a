//! Flat panels, power boxes and cameras' window heaters.

use std::sync::Arc;

use devices::{PanelState, Switch};

use crate::assert_fault;
use crate::mock::{DEVICE, Server, pass};

const LIGHT: &str = "FLAT_LIGHT_CONTROL";
const DIMMER: &str = "FLAT_LIGHT_INTENSITY";

#[tokio::test(start_paused = true)]
async fn a_panel_is_lit_and_then_dimmed_on_its_own_scale() {
    let server = Server::connected();
    server.define("Switch", LIGHT, "Idle", "FLAT_LIGHT_ON=Off,FLAT_LIGHT_OFF=On");
    server.define("Number", DIMMER, "Idle", "FLAT_LIGHT_INTENSITY_VALUE|0..4096=7");
    let panel = server.client().flat_panel(DEVICE);
    pass(0.5).await;
    panel.set_light(Some(25.0)).await.unwrap();
    server.set(LIGHT, "Ok", "FLAT_LIGHT_ON=On,FLAT_LIGHT_OFF=Off").await;
    assert!(panel.read().unwrap().value.changing);
    server.set(DIMMER, "Ok", "FLAT_LIGHT_INTENSITY_VALUE=1024").await;
    assert_eq!(
        panel.read().unwrap().value,
        PanelState { on: true, brightness_percent: Some(25.0), changing: false }
    );
    panel.set_light(Some(0.001)).await.unwrap();
    let expected = [
        "FLAT_LIGHT_CONTROL FLAT_LIGHT_ON=On",
        "FLAT_LIGHT_INTENSITY FLAT_LIGHT_INTENSITY_VALUE=1024",
        "FLAT_LIGHT_INTENSITY FLAT_LIGHT_INTENSITY_VALUE=1",
    ];
    assert_eq!(server.writes().await, expected);

    server.delete(DIMMER).await;
    assert_eq!(panel.read().unwrap().value.brightness_percent, None);
    assert_eq!(panel.set_light(Some(50.0)).await, Ok(()));
}

async fn switch_with(properties: &[(&str, &str, &str)]) -> (Server, Arc<dyn Switch>) {
    let server = Server::connected();
    properties.iter().for_each(|(kind, name, members)| server.define(kind, name, "Ok", members));
    let switch = server.client().switch(DEVICE);
    pass(0.5).await;
    (server, switch)
}

fn values(switch: &Arc<dyn Switch>) -> Vec<String> {
    let outlets = switch.read().unwrap().value.outlets;
    outlets.iter().map(|it| format!("{}={}", it.name, it.value.unwrap_or(f64::NAN))).collect()
}

#[tokio::test(start_paused = true)]
async fn sockets_go_out_whole_and_in_order_and_a_second_change_does_not_undo_the_first() {
    for property in ["POWER_CHANNELS", "POWER_CONTROL", "USB_PORTS"] {
        let (server, switch) = switch_with(&[("Switch", property, "A|Mount=On,B|Fan=Off,C|Lamp=On")]).await;
        switch.set("Lamp", 0.0).await.unwrap();
        switch.set("Fan", 1.0).await.unwrap();
        let expected = ["A=On B=Off C=Off", "A=On B=On C=Off"].map(|members| format!("{property} {members}"));
        assert_eq!(server.writes().await, expected);
        assert_eq!(values(&switch), ["Mount=1", "Fan=0", "Lamp=1"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_dew_channel_that_is_switched_off_gives_no_heat_whatever_its_duty_cycle() {
    let (server, switch) = switch_with(&[
        ("Number", "DEW_DUTY_CYCLES", "A|Channel 1 (%)|0..100=40,B|Channel 2 (%)|0..100=70"),
        ("Switch", "DEW_CHANNELS", "A=On,B=Off"),
        ("Switch", "POWER_CHANNELS", "P|Channel 1=On"),
        ("Switch", "VARIABLE_CHANNELS", "V|Channel 1=Off"),
        ("Number ro", "POWER_SENSORS", "SENSOR_VOLTAGE|Voltage (V)|0..999=12.4"),
    ])
    .await;
    let expected = [
        "Dew heater Channel 1=40",
        "Dew heater Channel 2=0",
        "Channel 1=1",
        "Channel 1 (Variable output)=0",
        "Voltage (V)=12.4",
    ];
    assert_eq!(values(&switch), expected);
    assert_fault(switch.set("Voltage (V)", 5.0).await, "can only be read");
    switch.set("Dew heater Channel 2", 25.0).await.unwrap();
    assert_eq!(server.writes().await, ["DEW_DUTY_CYCLES A=40 B=25", "DEW_CHANNELS A=On B=On"]);
}

#[tokio::test(start_paused = true)]
async fn heaters_and_relays_are_found_in_each_makers_spelling() {
    const WINDOW: &str = "Camera window heater";
    for (kind, property, members, name, value, written) in [
        (
            "Number",
            "DEW_PWM",
            "DEW_A|Dew A (%)|0..100=0,DEW_B|Dew B (%)|0..100=5",
            "Dew A",
            30.0,
            "DEW_A=30 DEW_B=5",
        ),
        ("Number", "Heater", "Heater|PWM|0..150=0", "Dew heater PWM", 150.0, "Heater=150"),
        ("Number", "CCD_CONTROLS", "Gain|0..600=9,AntiDewHeater|0..1=0", WINDOW, 1.0, "AntiDewHeater=1"),
        ("Number", "CCD_CONTROLS", "LensHeaterPowerPerc|0..100=0", WINDOW, 9.0, "LensHeaterPowerPerc=9"),
        ("Switch", "TC_HEAT_CONTROL", "INDI_DISABLED=On,HEAT1=Off,HEAT2=Off", WINDOW, 2.0, "HEAT2=On"),
        ("Switch", "DSLR_POWER", "INDI_ENABLED=Off,INDI_DISABLED=On", "DSLR power", 1.0, "INDI_ENABLED=On"),
        ("Switch", "DIGITAL_OUTPUT_12", "OFF=On,ON=Off", "Relay", 1.0, "ON=On"),
    ] {
        let (server, switch) = switch_with(&[(kind, property, members)]).await;
        let outlet = switch.read().unwrap().value.outlets.remove(0);
        let is_heater = !matches!(name, "DSLR power" | "Relay");
        assert_eq!((outlet.name.as_str(), outlet.value, outlet.is_dew_heater), (name, Some(0.0), is_heater));
        switch.set(name, value).await.unwrap();
        assert_eq!(server.writes().await, [format!("{property} {written}")]);
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_is_written_over_an_unreadable_neighbour_or_to_a_device_without_outlets() {
    let (server, switch) = switch_with(&[("Number", "DEW_PWM", "DEW_A|0..100=0,DEW_B|0..100=?")]).await;
    assert_eq!(values(&switch), ["DEW_A=0", "DEW_B=NaN"]);
    assert_fault(switch.set("DEW_A", 5.0).await, "unreadable");
    server.delete("DEW_PWM").await;
    assert_fault(switch.read(), "no outlets");
    assert!(server.writes().await.is_empty());
}
