//! Our own simulator, on paused time.

use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Mount, Safety, Switch, WeatherState,
};
use sim::{Sensor, SimFault, Simulator};

use super::Subject;
use crate::site;

super::every_clause!(#[tokio::test(start_paused = true)]);

#[tokio::test(start_paused = true)]
async fn a_roof_is_ajar_after_a_halt() {
    super::accessories::a_roof_is_ajar_after_a_halt_and_can_still_close(roof()).await;
}

fn simulated<D: ?Sized>(pick: impl FnOnce(&Simulator) -> Arc<D>) -> Subject<D> {
    let clock = Clock::starting_at("2026-10-01T08:00:00Z".parse().unwrap(), 1.0);
    let simulator = Simulator::new(clock.clone(), site(), 1);
    let device = pick(&simulator);
    let rain = Box::new(move || simulator.set_fault(SimFault::Rain, true));
    Subject { device, clock, rain, gain_excess: 0, _server: Box::new(()) }
}

fn camera() -> Subject<dyn Camera> {
    simulated(|simulator| simulator.camera(Sensor { width: 320, height: 240, ..Sensor::default() }))
}

fn mount() -> Subject<dyn Mount> {
    simulated(Simulator::mount)
}

fn focuser() -> Subject<dyn Focuser> {
    simulated(Simulator::focuser)
}

fn filter_wheel() -> Subject<dyn FilterWheel> {
    simulated(Simulator::filter_wheel)
}

fn cover() -> Subject<dyn Cover> {
    simulated(Simulator::cover)
}

fn roof() -> Subject<dyn Cover> {
    simulated(Simulator::roof)
}

fn flat_panel() -> Subject<dyn FlatPanel> {
    simulated(Simulator::flat_panel)
}

fn switch() -> Subject<dyn Switch> {
    simulated(Simulator::switch)
}

fn weather() -> Subject<dyn Device<WeatherState>> {
    simulated(Simulator::weather)
}

fn safety_monitor() -> Subject<dyn Device<Safety>> {
    simulated(Simulator::safety_monitor)
}
