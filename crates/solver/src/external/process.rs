//! Runs a program that must not outlive its welcome.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use crate::ShouldStop;

const POLL: Duration = Duration::from_millis(10);
const LOG_TAIL_BYTES: u64 = 1024;
const LONGEST_QUOTE: usize = 160;

pub(super) enum Ending {
    Exited { last_words: String },
    Stopped,
}

pub(super) fn run(mut command: Command, folder: &Path, should_stop: ShouldStop) -> io::Result<Ending> {
    // A file, because a pipe that nobody reads fills up and stalls the program.
    let mut log = tempfile::tempfile_in(folder)?;
    command.current_dir(folder).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut family = Family::spawn(command)?;
    loop {
        if let Some(status) = family.0.try_wait()? {
            let last_words = last_line(&mut log)?.unwrap_or_else(|| status.to_string());
            return Ok(Ending::Exited { last_words });
        }
        if should_stop() {
            return Ok(Ending::Stopped);
        }
        thread::sleep(POLL);
    }
}

/// A program and whatever it starts: solve-field does its work in a child. Dropping it ends them all.
struct Family(Child);

impl Family {
    fn spawn(mut command: Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn().map(Self)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Each of these fails only if there is nothing left to end.
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn last_line(log: &mut File) -> io::Result<Option<String>> {
    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(LOG_TAIL_BYTES)))?;
    let mut tail = Vec::new();
    log.take(LOG_TAIL_BYTES).read_to_end(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    let line = tail.lines().map(str::trim).rfind(|line| !line.is_empty());
    Ok(line.map(|line| line.chars().filter(|c| !c.is_control()).take(LONGEST_QUOTE).collect()))
}
