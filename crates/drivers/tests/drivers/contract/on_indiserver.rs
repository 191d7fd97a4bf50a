//! INDI's simulators, and where it has none, real drivers in their simulation mode.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Mount, Safety, Switch, WeatherState,
};
use drivers::indi::Client;

use super::Subject;
use crate::indiserver::IndiServer;
use crate::site;

super::every_clause!(#[tokio::test] #[ignore = "needs indiserver"]);

#[tokio::test]
#[ignore = "needs indiserver"]
async fn a_roll_off_roof_keeps_the_contract_of_a_domes_shutter() {
    let roof = served("indi_rolloff_dome", "RollOff Simulator", Client::roof);
    super::accessories::a_roof_opens_and_closes_and_is_ajar_after_a_halt(roof).await;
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
    Subject { device: pick(&server.client(), name), clock: Clock::system(), rain, _server: Box::new(server) }
}

async fn mount() -> Subject<dyn Mount> {
    served("indi_simulator_telescope", "Telescope Simulator", |client, name| client.mount(name, site(), None))
}

async fn camera() -> Subject<dyn Camera> {
    served("indi_simulator_ccd", "CCD Simulator", |client, name| client.camera(name, None))
}

async fn focuser() -> Subject<dyn Focuser> {
    served("indi_simulator_focus", "Focuser Simulator", Client::focuser)
}

async fn filter_wheel() -> Subject<dyn FilterWheel> {
    served("indi_simulator_wheel", "Filter Simulator", Client::filter_wheel)
}

async fn cover() -> Subject<dyn Cover> {
    served("indi_flipflat", "Flip Flat", Client::cover)
}

async fn roof() -> Subject<dyn Cover> {
    served("indi_simulator_dome", "Dome Simulator", Client::roof)
}

async fn flat_panel() -> Subject<dyn FlatPanel> {
    served("indi_simulator_lightpanel", "Light Panel Simulator", Client::flat_panel)
}

async fn switch() -> Subject<dyn Switch> {
    served("indi_pegasus_upb", "Pegasus UPB", Client::switch)
}

async fn weather() -> Subject<dyn Device<WeatherState>> {
    served("indi_simulator_weather", "Weather Simulator", Client::weather)
}

async fn safety_monitor() -> Subject<dyn Device<Safety>> {
    served("indi_simulator_weather", "Weather Simulator", Client::safety_monitor)
}
