//! Our own simulator, on paused time.

use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Mount, Safety, Switch, WeatherState,
};
use sim::{Sensor, SimFault, Simulator};

use super::Subject;
use crate::site;

super::every_clause!(#[tokio::test(start_paused = true)]);

fn simulated<D: ?Sized>(pick: impl FnOnce(&Simulator) -> Arc<D>) -> Subject<D> {
    let clock = Clock::starting_at("2026-10-01T08:00:00Z".parse().unwrap(), 1.0);
    let simulator = Simulator::new(clock.clone(), site(), 1);
    let device = pick(&simulator);
    let rain = Box::new(move || simulator.set_fault(SimFault::Rain, true));
    Subject { device, clock, rain, _server: Box::new(()) }
}

async fn camera() -> Subject<dyn Camera> {
    simulated(|simulator| simulator.camera(Sensor { width: 320, height: 240, ..Sensor::default() }))
}

async fn mount() -> Subject<dyn Mount> {
    simulated(Simulator::mount)
}

async fn focuser() -> Subject<dyn Focuser> {
    simulated(Simulator::focuser)
}

async fn filter_wheel() -> Subject<dyn FilterWheel> {
    simulated(Simulator::filter_wheel)
}

async fn cover() -> Subject<dyn Cover> {
    simulated(Simulator::cover)
}

async fn roof() -> Subject<dyn Cover> {
    simulated(Simulator::roof)
}

async fn flat_panel() -> Subject<dyn FlatPanel> {
    simulated(Simulator::flat_panel)
}

async fn switch() -> Subject<dyn Switch> {
    simulated(Simulator::switch)
}

async fn weather() -> Subject<dyn Device<WeatherState>> {
    simulated(Simulator::weather)
}

async fn safety_monitor() -> Subject<dyn Device<Safety>> {
    simulated(Simulator::safety_monitor)
}
