//! Giving up on a command. The binary's tests have the rest.

use std::time::Duration;

use devices::Clock;
use drivers::Program;
use rustix::process::{Pid, test_kill_process};
use tempfile::TempDir;
use tokio::time::sleep;

#[tokio::test]
async fn a_command_that_is_given_up_is_killed_with_its_child_and_leaves_no_zombie() {
    let (folder, clock) = (TempDir::new().unwrap(), Clock::system());
    let script = "cd \"$0\"; (echo $$ > id; sleep 2; echo > late) & sleep 30";
    let arguments = ["-c", script, folder.path().to_str().unwrap()].map(String::from).into();
    let program = Program { name: "/bin/sh".into(), arguments };
    let read_id = || std::fs::read_to_string(folder.path().join("id")).ok()?.trim().parse().ok();
    let started = async {
        loop {
            match read_id().and_then(Pid::from_raw) {
                Some(id) => break id,
                None => sleep(Duration::from_millis(10)).await,
            }
        }
    };
    let id = tokio::select! {
        outcome = program.run(&clock) => panic!("it ended by itself: {outcome:?}"),
        id = started => id,
    };
    sleep(Duration::from_secs(3)).await;
    assert!(test_kill_process(id).is_err(), "it is running, or a zombie");
    assert!(!folder.path().join("late").exists());
}
