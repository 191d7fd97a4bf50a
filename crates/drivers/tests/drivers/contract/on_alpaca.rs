//! `alpaca-simulators`.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use devices::{
    Camera, Clock, Cover, Device, FilterWheel, FlatPanel, Focuser, Mount, Safety, Switch, WeatherState,
};
use drivers::Epoch;
use drivers::alpaca::{Client, Which};

use super::Subject;
use crate::alpaca::simulators::AlpacaSimulators;
use crate::site;

// Its roof moves in no time, so there is none to halt.
super::every_clause!(#[tokio::test] #[ignore = "needs alpaca-simulators"]);

fn served<D: ?Sized>(pick: impl FnOnce(&Client, Which) -> Arc<D>) -> Subject<D> {
    // Its mount never takes back a claim to be at home.
    let server = AlpacaSimulators::start_with(&["telescope.athome=false"]);
    let (device, address) = (pick(&server.client(), Which::default()), server.address());
    let rain = Box::new(move || {
        put(&address, "observingconditions/0/rainrate", "RainRate=10");
        put(&address, "safetymonitor/0/issafe", "IsSafe=false");
    });
    Subject { device, clock: Clock::system(), rain, gain_excess: 1, _server: Box::new(server) }
}

/// These simulators take a new value for what a real device only measures.
fn put(address: &str, member: &str, form: &str) {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    let headers = "Connection: close\r\nContent-Type: application/x-www-form-urlencoded";
    let length = form.len();
    write!(stream, "PUT /api/v1/{member} HTTP/1.1\r\nHost: {address}\r\n{headers}\r\n").unwrap();
    write!(stream, "Content-Length: {length}\r\n\r\n{form}").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.contains(r#""ErrorNumber":0"#), "{answer}");
}

fn mount() -> Subject<dyn Mount> {
    served(|client, which| client.mount(which, site(), Some(Epoch::J2000)))
}

fn camera() -> Subject<dyn Camera> {
    served(|client, which| client.camera(which, None))
}

fn focuser() -> Subject<dyn Focuser> {
    served(Client::focuser)
}

fn filter_wheel() -> Subject<dyn FilterWheel> {
    served(Client::filter_wheel)
}

fn cover() -> Subject<dyn Cover> {
    served(Client::cover)
}

fn roof() -> Subject<dyn Cover> {
    served(Client::roof)
}

fn flat_panel() -> Subject<dyn FlatPanel> {
    served(Client::flat_panel)
}

fn switch() -> Subject<dyn Switch> {
    served(Client::switch)
}

fn weather() -> Subject<dyn Device<WeatherState>> {
    served(Client::weather)
}

fn safety_monitor() -> Subject<dyn Device<Safety>> {
    served(Client::safety_monitor)
}
