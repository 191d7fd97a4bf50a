//! The one task that holds the mount's driver.

use std::sync::Arc;
use std::time::Duration;

use devices::{Cover, Mount, MountCommand};
use sky::{Local, Moment};
use tokio::sync::mpsc;
use trust::{Repeats, spoken};

use super::{Job, Keeper};
use crate::checks::{Drift, Sighting};
use crate::{Entry, Kind};

const PATROL_PERIOD: Duration = Duration::from_secs(1);
/// Looks start close together and thin out, so that a quick mount is seen to be quick.
const FIRST_LOOK: Duration = Duration::from_millis(2);
const POLL_PERIOD: Duration = Duration::from_millis(250);
const SEND_LIMIT: Duration = Duration::from_secs(5);
/// Looks granted after a deadline, so that a computer that stalled does not blame the mount.
const LATE_LOOKS: u32 = 3;

pub(super) struct Task {
    driver: Arc<dyn Mount>,
    /// For the one park that the keeper makes by itself.
    pub cover: Option<Arc<dyn Cover>>,
    pub keeper: Keeper,
    pub last_patrol: Moment,
    /// The owner has been told that the mount does not answer.
    pub reported_silent: bool,
    pub drift: Drift,
    /// From the last patrol, if the keeper has done nothing to the mount since.
    pub last_sighting: Option<Sighting>,
    /// Where the mount was when it began a move that the rig did not command.
    pub outside_move_began: Option<Local>,
    /// The mount has been seen to stand still under a flag that says tracking.
    pub tracking_flag_stuck: bool,
    /// Everything has been tried on a mount that will not stop tracking. Only stops are repeated.
    pub out_of_remedies: bool,
    /// Stops sent again since the last halt, to a mount that only claimed to obey it. None once the
    /// mount is known to be still, or has been told to move.
    pub halt_reminders: Option<u32>,
    pub repeats: Repeats<&'static str, Entry>,
}

impl Task {
    pub fn new(driver: Arc<dyn Mount>, cover: Option<Arc<dyn Cover>>, keeper: Keeper) -> Self {
        Self {
            driver,
            cover,
            last_patrol: keeper.0.clock.now(),
            keeper,
            reported_silent: false,
            drift: Drift::default(),
            last_sighting: None,
            outside_move_began: None,
            tracking_flag_stuck: false,
            out_of_remedies: false,
            halt_reminders: None,
            repeats: Repeats::default(),
        }
    }

    /// A halt drops whatever the task was doing, wherever it was waiting.
    pub async fn run(mut self, mut inbox: mpsc::UnboundedReceiver<Job>) {
        let keeper = self.keeper.clone();
        loop {
            tokio::select! {
                biased;
                () = keeper.0.halts.notified() => {}
                () = self.take_a_turn(&mut inbox) => {}
            }
        }
    }

    async fn take_a_turn(&mut self, inbox: &mut mpsc::UnboundedReceiver<Job>) {
        self.stop_if_asked().await;
        self.patrol().await;
        match self.keeper.0.clock.within(PATROL_PERIOD, inbox.recv()).await.flatten() {
            Some(Job::Move { lease, movement, reply }) => {
                drop(reply.send(self.perform(lease, movement).await))
            }
            Some(Job::SetClock { reply }) => {
                self.look_afresh();
                let _ = reply.send(self.set_clock().await);
            }
            Some(Job::LookNow) | None => {}
        }
    }

    /// Earlier readings say nothing about a mount that has since been moved or set.
    pub fn look_afresh(&mut self) {
        (self.drift, self.last_sighting, self.tracking_flag_stuck) = (Drift::default(), None, false);
    }

    pub async fn send(&self, command: MountCommand) -> Result<(), String> {
        match self.keeper.0.clock.within(SEND_LIMIT, self.driver.send(command)).await {
            Some(result) => result.map_err(|fault| format!("the mount did not take the command ({fault})")),
            None => Err(format!("the mount's driver did not take the command within {}", spoken(SEND_LIMIT))),
        }
    }

    /// Shows `judge` each reading taken from now on, with the time waited, until it gives a verdict.
    pub async fn watch<T>(
        &self,
        limit: Duration,
        mut judge: impl FnMut(&Sighting, Duration) -> Option<Result<T, String>>,
    ) -> Result<T, String> {
        let clock = &self.keeper.0.clock;
        let began = clock.now().elapsed;
        let link = self.keeper.sighting().map_err(|silence| silence.to_string())?.state.link;
        let (mut newest, mut late_looks, mut pause) = (began, 0, FIRST_LOOK);
        while late_looks < LATE_LOOKS {
            clock.sleep(pause).await;
            pause = POLL_PERIOD.min(pause * 2);
            let mount = self.keeper.sighting().map_err(|silence| silence.to_string())?;
            if mount.state.link != link {
                return Err("the link to the mount was lost for a moment".into());
            }
            if mount.at.elapsed > newest {
                newest = mount.at.elapsed;
                if let Some(verdict) = judge(&mount, newest - began) {
                    return verdict;
                }
            }
            late_looks += u32::from(clock.now().elapsed - began >= limit);
        }
        Err(format!("the mount had not finished after {}", spoken(limit)))
    }

    pub fn write(&self, kind: Kind, text: String) {
        let recorder = &self.keeper.0.recorder;
        recorder.write(recorder.entry(kind, text));
    }

    /// For trouble that can recur every few seconds all night.
    pub fn write_sparingly(&mut self, topic: &'static str, kind: Kind, text: String) {
        let shared = &self.keeper.0;
        if let Some(entry) = self.repeats.offer(topic, shared.recorder.entry(kind, text), shared.clock.now())
        {
            shared.recorder.write(entry);
        }
    }
}
