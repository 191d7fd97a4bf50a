//! An INDI server whose devices are connected and never change, and which keeps what it is sent.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub struct MockIndi {
    pub address: String,
    heard: Arc<Mutex<String>>,
}

/// The XML that defines a device's properties.
pub struct Device {
    name: String,
    xml: String,
}

impl Device {
    fn new(name: &str) -> Self {
        Self { name: name.into(), xml: String::new() }.with("Switch", "CONNECTION", &[("CONNECT", "On")])
    }

    pub fn with(mut self, kind: &str, property: &str, members: &[(&str, &str)]) -> Self {
        let members: String = members
            .iter()
            .map(|(name, value)| format!("<def{kind} name='{name}'>{value}</def{kind}>"))
            .collect();
        let head = format!("device='{}' name='{property}' state='Ok' perm='rw'", self.name);
        self.xml += &format!("<def{kind}Vector {head}>{members}</def{kind}Vector>\n");
        self
    }

    /// At rest, and silent on what kind it is.
    pub fn mount(name: &str, latitude: &str, longitude: &str) -> Self {
        Self::new(name)
            .with("Switch", "ON_COORD_SET", &[("TRACK", "On")])
            .with("Switch", "TELESCOPE_TRACK_STATE", &[("TRACK_ON", "Off"), ("TRACK_OFF", "On")])
            .with("Number", "GEOGRAPHIC_COORD", &[("LAT", latitude), ("LONG", longitude), ("ELEV", "1200")])
            .with("Number", "EQUATORIAL_EOD_COORD", &[("RA", "6"), ("DEC", "90")])
    }

    pub fn german(self) -> Self {
        self.with("Switch", "TELESCOPE_PIER_SIDE", &[("PIER_WEST", "On"), ("PIER_EAST", "Off")])
    }

    /// Its sensor is 15 by 10 mm.
    pub fn camera(name: &str) -> Self {
        Self::new(name).with("Number", "CCD_EXPOSURE", &[("CCD_EXPOSURE_VALUE", "0")]).with(
            "Number",
            "CCD_INFO",
            &[("CCD_MAX_X", "3000"), ("CCD_MAX_Y", "2000"), ("CCD_PIXEL_SIZE", "5")],
        )
    }

    pub fn thermometer(name: &str) -> Self {
        Self::new(name).with("Number", "WEATHER_PARAMETERS", &[("WEATHER_TEMPERATURE", "4")])
    }
}

impl MockIndi {
    pub fn start(devices: impl IntoIterator<Item = Device>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { address: listener.local_addr().unwrap().to_string(), heard: Arc::default() };
        let (heard, xml) = (mock.heard.clone(), devices.into_iter().map(|it| it.xml).collect::<String>());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (heard, xml) = (heard.clone(), xml.clone());
                thread::spawn(move || converse(&stream, &xml, &heard));
            }
        });
        mock
    }

    /// A mount that knows its site and its kind, and a camera that knows its focal length.
    pub fn usual() -> Self {
        let camera = Device::camera("Main").with("Number", "SCOPE_INFO", &[("FOCAL_LENGTH", "400")]);
        Self::start([Device::mount("EQ6", "45.5", "249.75").german(), camera])
    }

    pub fn url(&self) -> String {
        format!("indi://{}", self.address)
    }

    pub fn entry(&self, role: &str, device: &str) -> String {
        format!("{role} = {{ driver = 'indi', address = '{}', device = '{device}' }}\n", self.address)
    }

    #[track_caller]
    pub fn assert_only_asked(&self) {
        let heard = self.heard.lock().unwrap();
        assert!(heard.contains("<getProperties") && !heard.contains("<new"), "{heard}");
    }
}

fn converse(mut stream: &TcpStream, definitions: &str, heard: &Mutex<String>) {
    // A definition does not count as a measurement, so each is followed by its update.
    let answer = [
        definitions,
        &definitions.replace("defNumberVector", "setNumberVector").replace("defNumber", "oneNumber"),
    ];
    for message in BufReader::new(stream).split(b'>').map_while(Result::ok) {
        let message = String::from_utf8_lossy(&message);
        heard.lock().unwrap().push_str(&message);
        if message.contains("<getProperties") {
            let _ = stream.write_all(answer.concat().as_bytes());
        }
    }
}

/// An address of this test's own at which connections are refused, for as long as the socket lives.
pub fn closed_port() -> (tokio::net::TcpSocket, String) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    (socket, address)
}
