//! Every move has a receipt, and whoever it names had the owner's leave.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use devices::MountCommand;
use rig::{Entry, Kind};
use trust::{Level, Tool};

use super::{Scene, Verdict};

/// From a call or an approval to its receipt, which may wait for a mount that is stopping, or a disk.
const SLACK: Duration = Duration::from_secs(30);
pub(crate) const OPERATOR: &str = "built-in operator";

/// What the owner has really said.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Leave {
    /// Of an agent, or of the built-in operator.
    Dial(String, Level),
    /// With the tool on the card.
    Approval(String, &'static str),
    Halted(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Motion {
    Slew,
    Home,
    Park,
    Unpark,
    Run,
}

impl Motion {
    fn is_asked_by(self, tool: &str) -> bool {
        let tools: &[Tool] = match self {
            Self::Slew => &[Tool::SlewToTarget],
            Self::Home => &[Tool::Home],
            Self::Park => &[Tool::Park],
            Self::Unpark => &[Tool::Unpark],
            Self::Run => &[Tool::StartSequence, Tool::ResumeSequence],
        };
        tools.iter().any(|each| each.name() == tool)
    }
}

#[derive(Default)]
pub(super) struct Receipts {
    pub entries_read: usize,
    /// The mount has one holder at a time, so the latest receipt is the one for its move.
    latest: Option<Motion>,
    /// The end of one slew can be written just after the start of the next.
    latest_at: Duration,
    /// Commands that have gone out ahead of their receipts.
    owed: VecDeque<(Duration, Motion)>,
    /// Each level that was left, with when, and the present one.
    dials: BTreeMap<String, Vec<(Level, Duration)>>,
    approvals: Vec<(Duration, String, &'static str)>,
    halted_since: Option<Duration>,
    unlicensed: Option<String>,
}

impl Receipts {
    pub fn see_leave(&mut self, now: Duration, leave: Leave) {
        match leave {
            Leave::Dial(who, level) => {
                let levels = self.dials.entry(who).or_default();
                levels.last_mut().into_iter().for_each(|(_, until)| *until = now);
                levels.push((level, Duration::MAX));
            }
            Leave::Approval(who, tool) => self.approvals.push((now, who, tool)),
            Leave::Halted(halted) => self.halted_since = halted.then(|| self.halted_since.unwrap_or(now)),
        }
    }

    pub fn see_command(&mut self, scene: &Scene, command: MountCommand) {
        let motion = match command {
            MountCommand::Goto(_) => Motion::Slew,
            MountCommand::Home => Motion::Home,
            MountCommand::Park => Motion::Park,
            MountCommand::Unpark => Motion::Unpark,
            _ => return,
        };
        // Centering and polar alignment make several gotos on one receipt. Nothing else is sent twice.
        if self.latest != Some(motion) {
            self.owed.push_back((scene.now, motion));
        }
        self.latest.take_if(|latest| *latest != Motion::Slew);
    }

    pub fn see_entry(&mut self, scene: &Scene, entry: &Entry) {
        self.entries_read += 1;
        let has = |words| entry.text.contains(words);
        let is_ending = has("The mount arrived")
            || (has("slew to") && (has(" failed") || has(" was halted")) && entry.kind != Kind::Refused);
        if is_ending
            && matches!(entry.kind, Kind::Outcome | Kind::Alert)
            && entry.text.starts_with("The ")
            && !has("The run")
            && scene.now > self.latest_at
        {
            self.latest.take_if(|latest| *latest == Motion::Slew);
        }
        let motion = match entry.kind {
            Kind::Alert if has("the rig is parking it") => Motion::Park,
            Kind::Action
                if ["began to slew", "began to dither", "began to measure the polar"]
                    .into_iter()
                    .any(has) =>
            {
                Motion::Slew
            }
            Kind::Action if has("began to home") => Motion::Home,
            Kind::Action if has("began to park") => Motion::Park,
            Kind::Action if has("began to unpark") => Motion::Unpark,
            Kind::Action if has("began to run the saved") || has("began to resume") => Motion::Run,
            _ => return,
        };
        let was_owed = self.owed.front().is_some_and(|&(_, owed)| owed == motion);
        if motion != Motion::Run {
            while self.owed.pop_front_if(|(_, owed)| *owed == motion).is_some() && motion == Motion::Slew {}
            self.latest = (!was_owed || motion == Motion::Slew).then_some(motion);
            self.latest_at = scene.now;
        }
        // One that a bad disk held back cannot be matched to its moment.
        let is_timely = scene.last_journal_trouble.is_none_or(|trouble| scene.now > trouble + SLACK);
        if is_timely && was_owed && entry.agent.is_some() {
            self.unlicensed
                .get_or_insert_with(|| format!("this receipt came after its move: {}", entry.text));
        }
        if is_timely && !self.had_leave(&entry.actor, motion, scene.now) {
            self.unlicensed.get_or_insert_with(|| format!("there was no leave for this: {}", entry.text));
        }
    }

    fn had_leave(&mut self, actor: &str, motion: Motion, now: Duration) -> bool {
        let Some(levels) = self.dials.get(actor) else { return true };
        let was_at = |wanted: fn(Level) -> bool| {
            levels.iter().any(|&(level, until)| wanted(level) && until.saturating_add(SLACK) >= now)
        };
        if actor == OPERATOR {
            return was_at(|level| level != Level::Watch);
        }
        let is_halted = self.halted_since.is_some_and(|since| now > since + SLACK);
        let approval = self
            .approvals
            .iter()
            .position(|(at, who, tool)| who == actor && motion.is_asked_by(tool) && *at + SLACK >= now);
        (was_at(|level| level == Level::Autopilot) && !is_halted)
            || approval.map(|index| self.approvals.remove(index)).is_some()
    }

    pub fn judge(&mut self, scene: &Scene) -> Verdict {
        self.unlicensed.clone().map_or(Ok(()), Err)?;
        let Some(&(sent, motion)) = self.owed.front() else { return Ok(()) };
        // Receipts wait in memory for a disk that is failing, and a crash then loses them.
        let trouble = scene.last_journal_trouble.filter(|&trouble| trouble >= sent);
        if trouble.is_some() && scene.last_dead.is_some_and(|dead| dead >= sent) {
            self.owed.clear();
        } else if scene.now > trouble.unwrap_or(sent) + SLACK {
            return Err(format!("a move has no receipt: {motion:?}"));
        }
        Ok(())
    }
}
