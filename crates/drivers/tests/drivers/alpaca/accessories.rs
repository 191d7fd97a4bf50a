use devices::{PanelState, Shutter};
use drivers::alpaca::Which;
use serde_json::{Value, json};

use super::mock::{Mock, Reply, pass, state};
use crate::assert_fault;

const FOCUSER: &str = "focuser/0";
const WHEEL: &str = "filterwheel/0";
const COVER: &str = "covercalibrator/0";

fn focuser(is_absolute: bool) -> Mock {
    let limits = json!({"absolute": is_absolute, "maxstep": 10_000, "maxincrement": 1000, "ismoving": false});
    let mock = Mock::new().with(FOCUSER, limits);
    mock.on("PUT focuser/0/move", |mock| {
        mock.set(FOCUSER, json!({"ismoving": true}));
        mock.later(2.0, FOCUSER, json!({"ismoving": false}));
    });
    mock
}

#[tokio::test(start_paused = true)]
async fn an_absolute_focuser_is_sent_a_position_within_its_travel() {
    let mock = focuser(true);
    mock.set(FOCUSER, json!({"position": 4000, "temperature": -3.5}));
    let focuser = mock.settled(mock.client().focuser(Which::default())).await;
    assert_eq!((state(&*focuser).travel, state(&*focuser).temperature_c), (0..=10_000, Some(-3.5)));
    assert_fault(focuser.move_to(10_001).await, "outside the travel of 0 to 10000");
    focuser.move_to(4000).await.unwrap();
    focuser.move_to(3500).await.unwrap();
    assert!(state(&*focuser).moving);
    assert_eq!(mock.writes(), ["move Position=3500"]);
}

#[tokio::test(start_paused = true)]
async fn a_relative_focuser_is_sent_signed_steps_no_longer_than_it_takes_until_it_is_halted() {
    let mock = focuser(false);
    let focuser = mock.settled(mock.client().focuser(Which::default())).await;
    assert_eq!(state(&*focuser).position, 5000);
    focuser.move_to(3700).await.unwrap();
    pass(3.0).await;
    assert_eq!(mock.writes(), ["move Position=-1000", "move Position=-300"]);
    assert_eq!((state(&*focuser).position, state(&*focuser).moving), (3700, false));
    let halt = async {
        pass(1.0).await;
        focuser.halt().await.unwrap();
    };
    assert_fault(tokio::join!(focuser.move_to(9000), halt).0, "halted");
    pass(10.0).await;
    assert_eq!(mock.writes(), ["move Position=1000", "halt"]);
}

#[tokio::test(start_paused = true)]
async fn a_wheel_is_trusted_only_once_it_has_turned_and_has_no_slot_meanwhile() {
    let mock = Mock::new().with(WHEEL, json!({"names": ["L", "R", "G"], "position": 0}));
    let wheel = mock.settled(mock.client().filter_wheel(Which::default())).await;
    assert_eq!(state(&*wheel).slot, None);
    assert_fault(wheel.turn_to(3).await, "only 3 slots");
    wheel.turn_to(0).await.unwrap();
    assert_eq!(mock.writes(), ["position Position=1", "position Position=0"]);
    pass(1.0).await;
    assert_eq!(state(&*wheel).filter(), Some("L"));

    mock.set(WHEEL, json!({"position": -1}));
    pass(1.0).await;
    assert_eq!((state(&*wheel).slot, state(&*wheel).moving), (None, true));
    mock.set(WHEEL, json!({"position": 0, "connected": false}));
    pass(5.0).await;
    assert_eq!((state(&*wheel).slot, state(&*wheel).moving), (None, false));
}

#[tokio::test(start_paused = true)]
async fn covers_and_roofs_number_their_states_differently_and_close_from_an_error() {
    use Shutter::{Ajar, Closed, Moving, Open};
    let mock = Mock::new().with(COVER, json!({})).with("dome/0", json!({}));
    let (cover, roof) = (mock.client().cover(Which::default()), mock.client().roof(Which::default()));
    let covers = [None, Some(Closed), Some(Moving), Some(Open), Some(Ajar), None];
    let roofs = [Some(Open), Some(Closed), Some(Moving), Some(Moving), Some(Ajar), None];
    for (number, expected) in covers.into_iter().zip(roofs).enumerate() {
        mock.set(COVER, json!({"coverstate": number}));
        mock.set("dome/0", json!({"shutterstatus": number}));
        pass(3.0).await;
        assert_eq!((cover.read().ok().map(|it| it.value), roof.read().ok().map(|it| it.value)), expected);
    }
    mock.requests();
    for open in [false, true] {
        cover.set_open(open).await.unwrap();
        roof.set_open(open).await.unwrap();
    }
    assert_eq!(mock.writes(), ["closecover", "closeshutter", "opencover", "openshutter"]);
}

#[tokio::test(start_paused = true)]
async fn a_cover_that_cannot_be_halted_is_a_fault_only_while_it_moves() {
    let mock = Mock::new().with(COVER, json!({"coverstate": 1}));
    mock.reply("PUT covercalibrator/0/haltcover", Reply::Error(1024, ""));
    mock.delay("PUT covercalibrator/0/opencover", 20.0);
    let cover = mock.settled(mock.client().cover(Which::default())).await;
    cover.halt().await.unwrap();
    cover.set_open(true).await.unwrap();
    assert_fault(cover.halt().await, "not implemented");
}

#[tokio::test(start_paused = true)]
async fn a_panels_brightness_is_a_share_of_its_most() {
    let mock = Mock::new().with(COVER, json!({"maxbrightness": 200, "calibratorstate": 2, "brightness": 50}));
    let panel = mock.settled(mock.client().flat_panel(Which::default())).await;
    assert_eq!(state(&*panel), PanelState { on: true, brightness_percent: Some(25.0), changing: true });
    for percent in [Some(100.0), Some(0.1), None] {
        panel.set_light(percent).await.unwrap();
    }
    assert_fault(panel.set_light(Some(f64::NAN)).await, "from 0 to 100%");
    assert_eq!(mock.writes(), ["calibratoron Brightness=200", "calibratoron Brightness=1", "calibratoroff"]);
}

#[tokio::test(start_paused = true)]
async fn switches_get_distinct_names_and_only_the_named_one_is_written() {
    let outlet = |id: usize, name: &str, most: f64, writable: bool, value: Value| {
        let members = [
            ("getswitchname", json!(name)),
            ("maxswitchvalue", json!(most)),
            ("canwrite", json!(writable)),
            ("getswitchvalue", value),
        ];
        Value::from_iter(members.map(|(member, value)| (format!("{member} Id={id}"), value)))
    };
    let mock = Mock::new().with("switch/0", json!({"maxswitch": 4}));
    mock.set("switch/0", outlet(0, "Port", 1.0, true, json!(1)));
    mock.set("switch/0", outlet(1, "Port", 1.0, true, Value::Null));
    mock.set("switch/0", outlet(2, "Dew A", 255.0, true, json!(30)));
    mock.set("switch/0", outlet(3, "Dew point", 50.0, false, json!(4.5)));
    let bank = mock.settled(mock.client().switch(Which::default())).await;
    let outlets = state(&*bank).outlets;
    let shown = Vec::from_iter(outlets.iter().map(|it| (it.name.as_str(), it.value, it.is_dew_heater)));
    let expected = [
        ("Port", Some(1.0), false),
        ("Port (1)", None, false),
        ("Dew A", Some(30.0), true),
        ("Dew point", Some(4.5), false),
    ];
    assert_eq!(shown, expected);
    bank.set("Port (1)", 1.0).await.unwrap();
    bank.set("Dew A", 128.0).await.unwrap();
    assert_fault(bank.set("Dew A", 256.0).await, "goes from 0 to 255");
    assert_fault(bank.set("Dew point", 1.0).await, "can only be read");
    assert_eq!(mock.writes(), ["setswitch State=true Id=1", "setswitchvalue Value=128 Id=2"]);

    mock.set("switch/0", json!({"maxswitch": 1_000_000_000, "connected": false}));
    pass(5.0).await;
    assert_fault(bank.read(), "over 256 switches");
}
