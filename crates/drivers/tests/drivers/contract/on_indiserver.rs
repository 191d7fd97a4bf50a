//! INDI's simulators, and where it has none, real drivers in their simulation mode.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Mount, Safety, Switch, WeatherState,
};
use drivers::indi::Client;

use super::Subject;
use super::accessories::{self, a_roof_is_ajar_after_a_halt_and_can_still_close};
use crate::indiserver::IndiServer;
use crate::site;

super::every_clause!(#[tokio::test] #[ignore = "needs indiserver"]);

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_domes_shutter_is_ajar_after_a_halt() {
    a_roof_is_ajar_after_a_halt_and_can_still_close(roof()).await;
}

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_roll_off_roof_keeps_the_contract_of_a_domes_shutter() {
    let roof = || served("indi_rolloff_dome", "RollOff Simulator", Client::roof);
    tokio::join!(
        accessories::a_roof_closes_and_opens(roof()),
        a_roof_is_ajar_after_a_halt_and_can_still_close(roof())
    );
}

fn served<D: ?Sized>(
    driver: &'static str,
    name: &'static str,
    pick: impl FnOnce(&Client, &str) -> Arc<D>,
) -> Subject<D> {
    let server = Rc::new(IndiServer::start(driver));
    if !name.ends_with("Simulator") {
        assert!(server.confirms(&format!(r#""{name}.SIMULATION.ENABLE"==0"#)));
        let _link = server.write(name, "Switch", "SIMULATION", "ENABLE", "On");
        assert!(server.confirms(&format!(r#""{name}.SIMULATION.ENABLE"==1"#)));
    }
    let (station, links) = (server.clone(), RefCell::new(Vec::new()));
    let rain = Box::new(move || {
        links.borrow_mut().push(station.write(name, "Number", "WEATHER_CONTROL", "Precip", "10"));
        assert!(station.confirms(&format!(r#""{name}.WEATHER_CONTROL.Precip"==10"#)));
        links.borrow_mut().push(station.write(name, "Switch", "WEATHER_REFRESH", "REFRESH", "On"));
    });
    Subject {
        device: pick(&server.client(), name),
        clock: Clock::system(),
        rain,
        gain_excess: 0,
        _server: Box::new(server),
    }
}

fn mount() -> Subject<dyn Mount> {
    served("indi_simulator_telescope", "Telescope Simulator", |client, name| client.mount(name, site(), None))
}

fn camera() -> Subject<dyn Camera> {
    served("indi_simulator_ccd", "CCD Simulator", |client, name| client.camera(name, None))
}

fn focuser() -> Subject<dyn Focuser> {
    served("indi_simulator_focus", "Focuser Simulator", Client::focuser)
}

fn filter_wheel() -> Subject<dyn FilterWheel> {
    served("indi_simulator_wheel", "Filter Simulator", Client::filter_wheel)
}

fn cover() -> Subject<dyn Cover> {
    served("indi_flipflat", "Flip Flat", Client::cover)
}

fn roof() -> Subject<dyn Cover> {
    served("indi_simulator_dome", "Dome Simulator", Client::roof)
}

fn flat_panel() -> Subject<dyn FlatPanel> {
    served("indi_simulator_lightpanel", "Light Panel Simulator", Client::flat_panel)
}

fn switch() -> Subject<dyn Switch> {
    served("indi_pegasus_upb", "Pegasus UPB", Client::switch)
}

fn weather() -> Subject<dyn Device<WeatherState>> {
    served("indi_simulator_weather", "Weather Simulator", Client::weather)
}

fn safety_monitor() -> Subject<dyn Device<Safety>> {
    served("indi_simulator_weather", "Weather Simulator", Client::safety_monitor)
}
