//! Running the binary, and talking to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const PASSWORD: &str = "clear skies tonight";
pub const SIM: [&str; 3] = ["--sim", "--sim-start", "2027-03-01T04:00:00Z"];

/// A home folder of its own, with the data folder in `data`.
pub struct Home {
    folder: TempDir,
    /// Gives the daemon a process group, as a shell does. A Ctrl-C of the tests then misses it.
    pub own_group: bool,
    /// The computer's time zone.
    pub zone: &'static str,
}

impl Home {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), own_group: false, zone: "UTC" }
    }

    pub fn with_config(text: impl AsRef<[u8]>) -> Self {
        let home = Self::new();
        std::fs::write(home.path("rig.toml"), text).unwrap();
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nightwarden"));
        command.args(arguments).env_clear().env("HOME", self.folder.path()).current_dir(self.folder.path());
        command.env("TZ", self.zone);
        command
    }

    /// The exit code, and all that was printed.
    pub fn run(&self, arguments: &[&str]) -> (i32, String) {
        self.run_typing(arguments, "")
    }

    pub fn run_typing(&self, arguments: &[&str], typed: &str) -> (i32, String) {
        let mut command = self.command(arguments);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    pub fn verify(&self) -> (i32, String) {
        self.run(&["journal", "verify", "--data", "data"])
    }

    pub fn serve(&self, options: &[&str]) -> Daemon {
        self.try_to_serve(options).unwrap()
    }

    #[track_caller]
    pub fn assert_will_not_serve(&self, options: &[&str], causes: &[&str]) {
        let Err(complaint) = self.try_to_serve(options) else { panic!("it started despite {causes:?}") };
        assert!(causes.iter().all(|cause| complaint.contains(cause)), "wanted {causes:?}: {complaint}");
    }

    fn try_to_serve(&self, options: &[&str]) -> Result<Daemon, String> {
        let mut command = self.command(&["serve", "--data", "data"]);
        if !options.contains(&"--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        if self.own_group {
            command.process_group(0);
        }
        // Held open, so that a program which inherited it would wait for input.
        command.stdin(Stdio::piped());
        let mut child = command.args(options).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let greeting = lines.take_while(|line| !line.starts_with("Ctrl-C")).collect::<Vec<_>>().join("\n");
        let Some(address) = greeting.split_whitespace().find_map(|word| word.strip_prefix("http://")) else {
            let output = child.wait_with_output().unwrap();
            let complaint = String::from_utf8(output.stderr).unwrap();
            assert_eq!(output.status.code(), Some(2), "{complaint}");
            return Err(complaint);
        };
        Ok(Daemon { child, address: address.into(), greeting, token: String::new() })
    }
}

/// Killed when it is dropped.
pub struct Daemon {
    pub child: Child,
    pub address: String,
    pub greeting: String,
    pub token: String,
}

impl Daemon {
    pub fn claim_code(&self) -> Option<&str> {
        self.greeting.split_once("with the code ")?.1.lines().next()
    }

    pub fn claimed(mut self) -> Self {
        let claim = json!({"code": self.claim_code().unwrap(), "password": PASSWORD});
        self.token = self.owner("POST", "/api/claim", claim)["token"].as_str().unwrap().into();
        self
    }

    pub fn send(&self, method: &str, path: &str, secret: &str, body: Value) -> (u16, Value) {
        self.try_send(method, path, secret, body).unwrap()
    }

    /// None if the connection was cut.
    pub fn try_send(&self, method: &str, path: &str, secret: &str, body: Value) -> Option<(u16, Value)> {
        let (mut stream, body) = (TcpStream::connect(&self.address).unwrap(), body.to_string());
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let request = format!(
            "{method} {path} HTTP/1.0\r\nHost: {}\r\nAuthorization: Bearer {secret}\r\n\
             Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n\
             Content-Length: {}\r\n\r\n{body}",
            self.address,
            body.len()
        );
        stream.write_all(request.as_bytes()).ok()?;
        let mut answer = String::new();
        stream.read_to_string(&mut answer).ok()?;
        let (head, body) = answer.split_once("\r\n\r\n")?;
        let body = if body.is_empty() { Value::Null } else { serde_json::from_str(body).unwrap() };
        Some((head.split(' ').nth(1).unwrap().parse().unwrap(), body))
    }

    pub fn owner(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, answer) = self.send(method, path, &self.token, body);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    pub fn get(&self, path: &str) -> Value {
        self.owner("GET", path, json!({}))
    }

    /// Returns its key.
    pub fn add_agent(&self, name: &str, trust: &str) -> String {
        let added = self.owner("POST", "/api/agents", json!({"name": name}));
        self.owner(
            "PATCH",
            &format!("/api/agents/{}", added["id"].as_str().unwrap()),
            json!({"trust": trust}),
        );
        added["key"].as_str().unwrap().into()
    }

    pub fn tool(&self, key: &str, name: &str) -> Value {
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name}});
        self.send("POST", "/mcp", key, call).1["result"]["structuredContent"].take()
    }

    pub fn signal(&self, name: &str) {
        assert!(signal(name, &self.child.id().to_string()));
    }

    /// A terminal signals the whole process group.
    pub fn press_ctrl_c(&self) {
        assert!(signal("INT", &format!("-{}", self.child.id())));
    }
}

/// False if there is no such process.
pub fn signal(name: &str, id: &str) -> bool {
    Command::new("sh").args(["-c", &format!("kill -s {name} -- {id}")]).output().unwrap().status.success()
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
