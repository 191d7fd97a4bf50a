//! Set points, and cameras that cannot take them.

use crate::assert_fault;
use crate::mock::Server;

const TEMPERATURE: &str = "CCD_TEMPERATURE";

#[tokio::test(start_paused = true)]
async fn set_points_go_out_at_once_and_the_cooler_is_switched_on_only_when_off() {
    let server = Server::with_camera();
    server.define("Number", TEMPERATURE, "Busy", "CCD_TEMPERATURE_VALUE|-50..50=20");
    server.define("Switch wo", "CCD_COOLER", "Idle", "COOLER_ON=Off,COOLER_OFF=On");
    let camera = server.camera().await;
    camera.set_cooler(Some(19.0)).await.unwrap();
    server.set("CCD_COOLER", "Busy", "COOLER_ON=On,COOLER_OFF=Off").await;
    for celsius in [Some(18.5), None, Some(18.0)] {
        camera.set_cooler(celsius).await.unwrap();
    }
    for celsius in [-51.0, f64::NAN] {
        assert_fault(camera.set_cooler(Some(celsius)).await, "takes no set point");
    }
    let expected = [
        "CCD_COOLER COOLER_ON=On",
        "CCD_TEMPERATURE CCD_TEMPERATURE_VALUE=19",
        "CCD_TEMPERATURE CCD_TEMPERATURE_VALUE=18.5",
        "CCD_COOLER COOLER_OFF=On",
        "CCD_COOLER COOLER_ON=On",
        "CCD_TEMPERATURE CCD_TEMPERATURE_VALUE=18",
    ];
    assert_eq!(server.writes().await, expected);
}

#[tokio::test(start_paused = true)]
async fn a_thermometer_is_no_cooler_and_a_cooler_without_a_switch_stays_on() {
    let server = Server::with_camera();
    server.define("Number ro", TEMPERATURE, "Ok", "CCD_TEMPERATURE_VALUE=20");
    let camera = server.camera().await;
    assert!(!camera.read().unwrap().value.has_cooler);
    assert_fault(camera.set_cooler(Some(0.0)).await, "has no cooler");
    assert_eq!(camera.set_cooler(None).await, Ok(()));
    server.define("Number", TEMPERATURE, "Ok", "CCD_TEMPERATURE_VALUE=20");
    assert!(server.writes().await.is_empty());
    assert_fault(camera.set_cooler(None).await, "cannot be turned off");
}

#[tokio::test(start_paused = true)]
async fn a_coolers_state_and_power_are_read_in_each_spelling_and_are_unknown_when_blank() {
    for (switches, kind, property, power, expected) in [
        (
            "COOLER_ON=On,COOLER_OFF=Off",
            "Number",
            "CCD_COOLER_POWER",
            "CCD_COOLER_VALUE|0..1=42",
            (Some(true), Some(42.0)),
        ),
        (
            "COOLER_ON=Off,COOLER_OFF=On",
            "Text",
            "COOLER_POWER",
            "COOLER_POWER=7.5%",
            (Some(false), Some(7.5)),
        ),
        ("COOLER_ON=Off,COOLER_OFF=Off", "Number", "CCD_COOLER_POWER", "CCD_COOLER_VALUE=-1", (None, None)),
    ] {
        let server = Server::with_camera();
        server.define("Switch wo", "CCD_COOLER", "Idle", switches);
        server.define(kind, property, "Ok", power);
        let camera = server.camera().await.read().unwrap().value;
        assert_eq!((camera.cooler_on, camera.cooler_power_percent), expected);
    }
}
