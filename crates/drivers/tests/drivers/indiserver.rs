//! Runs a real `indiserver` with some of INDI's simulators.

use std::io::Write;
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use devices::Clock;
use drivers::indi::Client;
use tempfile::TempDir;

/// Holds the `gsc` that the camera simulator gets its stars from.
const STAND_INS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../peers/bin");

pub struct IndiServer {
    drivers: &'static str,
    port: u16,
    home: TempDir,
    process: Option<Child>,
}

impl IndiServer {
    /// The drivers' names are separated by spaces.
    pub fn start(drivers: &'static str) -> Self {
        let routes = std::fs::read_to_string("/proc/net/route").unwrap();
        assert!(routes.lines().count() <= 1, "indiserver binds every interface: run this in `unshare -n`");
        let port = crate::free_port();
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join(".indi")).unwrap();
        let mut server = Self { drivers, port, home, process: None };
        server.restart();
        server
    }

    pub fn restart(&mut self) {
        self.kill();
        let process = Command::new("indiserver")
            .args(["-p", &self.port.to_string(), "-u"])
            .arg(self.home.path().join("socket"))
            .args(self.drivers.split(' '))
            .env("PATH", format!("{STAND_INS}:{}", std::env::var("PATH").unwrap()))
            .env("HOME", self.home.path())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
        self.process = Some(process.expect("indiserver should be installed (Debian's indi-bin)"));
        let is_listening = || TcpStream::connect(("127.0.0.1", self.port)).is_ok();
        let after_a_pause = |_| {
            std::thread::sleep(Duration::from_millis(10));
            is_listening()
        };
        assert!((0..3000).any(after_a_pause), "indiserver does not listen");
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            signal("KILL", &format!("-{}", process.id()));
            process.wait().unwrap();
        }
    }

    /// Signals the server and its drivers, which have a process group to themselves.
    pub fn signal(&self, name: &str) {
        signal(name, &format!("-{}", self.process.as_ref().unwrap().id()));
    }

    pub fn client(&self) -> Client {
        Client::connect(format!("127.0.0.1:{}", self.port), Clock::system())
    }

    /// Writes one member as another program would. The server drops unread requests when the socket closes.
    #[must_use]
    pub fn write(&self, device: &str, kind: &str, property: &str, member: &str, value: &str) -> TcpStream {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let member = format!("<one{kind} name='{member}'>{value}</one{kind}>");
        let xml =
            format!("<new{kind}Vector device='{device}' name='{property}'>{member}</new{kind}Vector>\n");
        stream.write_all(xml.as_bytes()).unwrap();
        stream
    }

    /// Asks INDI's own client whether an expression holds, or comes to within a few seconds.
    pub fn confirms(&self, expression: &str) -> bool {
        let mut command = Command::new("indi_eval");
        command.args(["-h", "127.0.0.1", "-p", &self.port.to_string(), "-t", "10", "-w", expression]);
        command.status().unwrap().success()
    }
}

impl Drop for IndiServer {
    fn drop(&mut self) {
        self.kill();
    }
}

fn signal(name: &str, group: &str) {
    Command::new("sh").args(["-c", r#"kill -s "$0" -- "$1""#, name, group]).status().unwrap();
}
