//! Runs `alpaca-simulators`, a server written by others, with one device of each type.

use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use devices::Clock;
use drivers::alpaca::{Client, Which};
use drivers::survey::Role;
use tempfile::TempDir;

use crate::waiting::until;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Its mount starts parked at the pole, and needs to be told its epoch. Its stars stand at J2000.
pub struct AlpacaSimulators {
    port: u16,
    home: TempDir,
    process: Option<Child>,
}

impl AlpacaSimulators {
    /// Returns once it listens. `$PYTHON` names the interpreter that has it installed.
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// Each setting is like `telescope.interfaceversion=4`, with the names of the package's own template.
    pub fn start_with(settings: &[&str]) -> Self {
        let routes = std::fs::read_to_string("/proc/net/route").unwrap();
        assert!(routes.lines().count() <= 1, "the simulators may go online: run this in `unshare -n`");
        let port = crate::free_port();
        let home = tempfile::tempdir().unwrap();
        let mut configure = python();
        configure.args(["-m", "peers.harness.alpaca_server"]).arg(home.path()).args(settings);
        assert!(configure.current_dir(ROOT).status().unwrap().success());
        let mut server = Self { port, home, process: None };
        server.restart();
        server
    }

    /// On the same port, with every device as it was at first.
    pub fn restart(&mut self) {
        self.kill();
        let program = Path::new(python().get_program()).with_file_name("alpaca-simulators");
        let mut process = Command::new(program)
            .args(["--host", "127.0.0.1", "--port", &self.port.to_string(), "--config"])
            .arg(self.home.path().join("alpaca.yaml"))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("alpaca-simulators should be installed beside $PYTHON");
        while TcpStream::connect(self.address()).is_err() {
            assert_eq!(process.try_wait().unwrap(), None, "alpaca-simulators ended");
            std::thread::sleep(Duration::from_millis(50));
        }
        self.process = Some(process);
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn client(&self) -> Client {
        Client::connect(self.address(), Clock::system())
    }
}

impl Drop for AlpacaSimulators {
    fn drop(&mut self) {
        self.kill();
    }
}

fn python() -> Command {
    Command::new(std::env::var("PYTHON").expect("PYTHON should name a Python with .ci/requirements.txt"))
}

#[tokio::test]
#[ignore = "needs alpaca-simulators and a network namespace"]
async fn a_server_with_no_management_api_is_surveyed_and_every_device_on_it_reads() {
    let server = AlpacaSimulators::start();
    reads_every_device(&server).await;
    let types = ["telescope", "camera", "focuser", "filterwheel", "dome", "safetymonitor", "switch"];
    let types = types.iter().chain(&["covercalibrator", "observingconditions"]);
    let modern: Vec<_> = types.map(|name| format!("{name}.interfaceversion=4")).collect();
    reads_every_device(&AlpacaSimulators::start_with(&Vec::from_iter(modern.iter().map(String::as_str))))
        .await;
}

async fn reads_every_device(server: &AlpacaSimulators) {
    let found = drivers::alpaca::survey(server.address(), Clock::system()).await.unwrap();
    assert_eq!(found.len(), 10, "{found:?}");
    assert!(found.iter().all(|device| device.fault.is_none()), "{found:?}");
    assert_eq!((found[0].role, found[0].name.as_str()), (Role::Mount, "Simulator Telescope"));
    assert!(found[0].hints.needs_epoch);
    assert_eq!(found[0].hints.focal_length_mm, Some(500.0));

    let (client, first) = (server.client(), Which::default);
    let mount = client.mount(first(), crate::site(), Some(drivers::Epoch::J2000));
    until(&*mount, |mount| mount.parked && mount.clock.is_some()).await;
    until(&*client.focuser(first()), |focuser| focuser.position == 10_000).await;
    until(&*client.filter_wheel(first()), |wheel| wheel.filters.len() == 5).await;
    until(&*client.cover(first()), |cover| *cover == devices::Shutter::Closed).await;
    until(&*client.roof(first()), |roof| *roof == devices::Shutter::Closed).await;
    until(&*client.flat_panel(first()), |panel| !panel.on).await;
    until(&*client.weather(first()), |weather| weather.safety == devices::Safety::Safe).await;
    until(&*client.safety_monitor(first()), |safety| *safety == devices::Safety::Safe).await;
    until(&*client.switch(first()), |bank| bank.outlets[1].value == Some(0.5)).await;
    let camera = client.camera(first(), None);
    until(&*camera, |camera| camera.sensor_pixels == Some((1024, 768))).await;
    let frame = camera.expose(devices::Exposure::light(0.1)).await.unwrap().decode().unwrap();
    assert_eq!((frame.width(), frame.height()), (1024, 768));
}
