//! Covers, roofs, panels, switches and the devices that watch the weather.

use devices::{Cover, Device, FlatPanel, Outlet, Safety, Shutter, Switch, WeatherState};

use super::Subject;
use crate::mock::pass;
use crate::until;

async fn at_rest(cover: &dyn Cover) -> Shutter {
    until(cover, |shutter| *shutter != Shutter::Moving).await
}

/// No reading between the command and its end may show it at rest.
async fn drive(cover: &dyn Cover, open: bool) {
    cover.set_open(open).await.unwrap();
    assert_eq!(at_rest(cover).await, if open { Shutter::Open } else { Shutter::Closed });
}

pub async fn it_closes_and_opens_and_a_halt_at_rest_changes_nothing(cover: Subject<dyn Cover>) {
    let opens_first = at_rest(&*cover).await != Shutter::Open;
    for open in [opens_first, opens_first, !opens_first] {
        drive(&*cover, open).await;
        let before = at_rest(&*cover).await;
        cover.halt().await.unwrap();
        pass(1.0).await;
        assert_eq!(cover.read().unwrap().value, before);
    }
}

pub use it_closes_and_opens_and_a_halt_at_rest_changes_nothing as a_cover_closes_and_opens;
pub use it_closes_and_opens_and_a_halt_at_rest_changes_nothing as a_roof_closes_and_opens;

pub async fn a_roof_is_ajar_after_a_halt_and_can_still_close(roof: Subject<dyn Cover>) {
    if at_rest(&*roof).await != Shutter::Open {
        drive(&*roof, true).await;
    }
    roof.set_open(false).await.unwrap();
    pass(0.5).await;
    assert_eq!(roof.read().unwrap().value, Shutter::Moving);
    roof.halt().await.unwrap();
    assert_eq!(at_rest(&*roof).await, Shutter::Ajar);
    pass(2.0).await;
    assert_eq!(roof.read().unwrap().value, Shutter::Ajar);
    drive(&*roof, false).await;
}

pub async fn a_panel_lights_at_the_brightness_asked_and_goes_out(panel: Subject<dyn FlatPanel>) {
    assert!(!until(&*panel, |_| true).await.on);
    for percent in [40.0, 100.0] {
        panel.set_light(Some(percent)).await.unwrap();
        let lit = until(&*panel, |panel| !panel.changing).await;
        assert!(lit.on && (lit.brightness_percent.unwrap() - percent).abs() < 0.5, "{lit:?}");
    }
    for beyond in [-1.0, 101.0, f64::NAN] {
        assert!(panel.set_light(Some(beyond)).await.is_err());
    }
    panel.set_light(None).await.unwrap();
    assert!(!until(&*panel, |panel| !panel.changing).await.on);
}

pub async fn a_switch_changes_one_outlet_and_no_other(switch: Subject<dyn Switch>) {
    let settable = |outlets: &[Outlet]| outlets.iter().filter(|it| it.writable).cloned().collect::<Vec<_>>();
    until(&*switch, |bank| settable(&bank.outlets).len() >= 2).await;
    // A box may start with placeholders.
    pass(2.0).await;
    let mut expected = settable(&switch.read().unwrap().value.outlets);
    for place in (0..expected.len()).rev() {
        let Outlet { name, value, range, .. } = expected[place].clone();
        let (least, most) = range.into_inner();
        assert!(switch.set(&name, most + 1.0).await.is_err());
        let other_end = if value == Some(most) { least } else { most };
        switch.set(&name, other_end).await.unwrap();
        expected[place].value = Some(other_end);
        let bank = until(&*switch, |bank| settable(&bank.outlets)[place].value == Some(other_end)).await;
        assert_eq!(settable(&bank.outlets), expected);
    }
    assert!(switch.set("No such outlet", 0.0).await.is_err());
}

pub async fn a_station_measures_the_air_and_the_rain(station: Subject<dyn Device<WeatherState>>) {
    let fair = until(&*station, |_| true).await;
    assert!(matches!(fair.safety, Safety::Safe | Safety::NoOpinion), "{fair:?}");
    assert!(fair.temperature_c.is_some_and(|celsius| (-40.0..50.0).contains(&celsius)), "{fair:?}");
    assert_eq!(fair.rain_mm_per_hour, Some(0.0));
    (station.rain)();
    let wet = until(&*station, |weather| weather.rain_mm_per_hour > Some(0.0)).await;
    assert!(matches!(&wet.safety, Safety::Unsafe(cause) if cause.contains("rain")), "{wet:?}");
}

pub async fn a_monitor_turns_unsafe_in_the_rain(monitor: Subject<dyn Device<Safety>>) {
    assert_eq!(until(&*monitor, |_| true).await, Safety::Safe);
    (monitor.rain)();
    until(&*monitor, |safety| matches!(safety, Safety::Unsafe(_))).await;
}
