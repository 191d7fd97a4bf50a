//! Runs a command of the owner's, which may leave a server running behind it.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use devices::Clock;
use rustix::process::{Pid, Signal, kill_process_group};

const POLL_PERIOD: Duration = Duration::from_millis(50);
const TAIL_BYTES: usize = 300;

#[derive(Clone)]
pub struct Program {
    pub name: String,
    pub arguments: Vec<String>,
}

impl Program {
    /// Ends when the program itself does, and kills it if dropped sooner. The error is a clause.
    pub async fn run(&self, clock: &Clock) -> Result<(), String> {
        let trouble = |error| format!("{:?} could not be run: {error}", self.name);
        // Not a pipe: a server left holding one would die at its first word after the daemon had gone.
        let log = tempfile::tempfile()
            .map_err(|error| format!("no temporary file could be made for its errors: {error}"))?;
        let mut running = Running(Some(self.spawn(&log).map_err(trouble)?));
        loop {
            match running.0.as_mut().map(Child::try_wait).transpose().map_err(trouble)?.flatten() {
                None => clock.sleep(POLL_PERIOD).await,
                Some(status) => {
                    running.0 = None;
                    let said = || tail(&log).map(|tail| format!(" and said {tail:?}")).unwrap_or_default();
                    let failure = || format!("it ended with {status}{}", said());
                    return status.success().then_some(()).ok_or_else(failure);
                }
            }
        }
    }

    fn spawn(&self, log: &File) -> io::Result<Child> {
        let mut command = Command::new(&self.name);
        command.args(&self.arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?);
        // In a group of its own, it hears no Ctrl-C that is meant for the daemon.
        command.process_group(0).spawn()
    }
}

/// None once the program has ended, as what it left running is then to be left alone.
struct Running(Option<Child>);

impl Drop for Running {
    fn drop(&mut self) {
        let Some(mut child) = self.0.take() else { return };
        // Each of these fails only if there is nothing that it may end.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        let _ = child.kill();
        // A program that is stuck on a dead USB device can take any time to die.
        let _ = std::thread::Builder::new().spawn(move || child.wait());
    }
}

/// Reads without seeking, since a server may still be writing at the shared offset.
fn tail(log: &File) -> Option<String> {
    let mut bytes = [0; TAIL_BYTES];
    let count = log.read_at(&mut bytes, log.metadata().ok()?.len().saturating_sub(TAIL_BYTES as u64)).ok()?;
    let text = String::from_utf8_lossy(bytes.get(..count)?);
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
}
