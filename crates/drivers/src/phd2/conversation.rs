//! What is known through one socket. It all goes when the socket does, so no figure is carried over
//! a reconnect and no command is sent twice.

use std::collections::BTreeMap;
use std::time::Duration;

use devices::{Fault, GuideEvent, GuideLog, GuiderMode, GuiderState, Reading};
use serde_json::Value;
use sky::Moment;
use tokio::sync::oneshot;

use super::wire::{self, Message};
use crate::link::{Outlet, Peer};

/// PHD2 can recover from a long freeze, but a machine that lost power never closes its socket.
const GIVE_UP_AFTER: Duration = Duration::from_secs(30);
const MOST_UNANSWERED: usize = 32;

type Interpret = fn(&Value) -> Option<GuideEvent>;
type Outcome = Result<Value, String>;
pub type Reply = oneshot::Receiver<Outcome>;
/// How a settle ended, with PHD2's words for a failure.
pub type Ending = oneshot::Receiver<Result<(), String>>;
type Waiter = oneshot::Sender<Result<(), String>>;

/// Events alone do not tell these: the state is announced once, a settle that began before the
/// connection is not, and the scale never is.
const POLLS: [(&str, Interpret); 3] = [
    ("get_app_state", |state| Some(GuideEvent::Mode(wire::mode(state.as_str()?)))),
    ("get_settling", |settling| settling.as_bool().map(GuideEvent::Settling)),
    ("get_pixel_scale", |scale| Some(GuideEvent::PixelScale(scale.as_f64()))),
];

enum Asker {
    Poll(Interpret),
    /// With a waiter if the request starts a settle.
    Caller(oneshot::Sender<Outcome>, Option<Waiter>),
}

pub struct Conversation {
    peer: Peer,
    outlet: Outlet,
    /// None until the greeting, as the events before it are old ones told again.
    log: Option<GuideLog>,
    last_id: u64,
    unanswered: BTreeMap<u64, Asker>,
    /// Each joins when its reply is read, so that no earlier settle's end can reach it.
    waiters: Vec<Waiter>,
    quiet_since: Duration,
    heard_since_poll: bool,
}

impl Conversation {
    pub fn new(peer: Peer, outlet: Outlet, now: Moment) -> Self {
        Self {
            peer,
            outlet,
            log: None,
            last_id: 0,
            unanswered: BTreeMap::new(),
            waiters: Vec::new(),
            quiet_since: now.elapsed,
            heard_since_poll: true,
        }
    }

    pub fn reading(&self, now: Moment) -> Reading<GuiderState> {
        let log =
            self.log.as_ref().ok_or_else(|| self.peer.fault("has picked up, but not told its state"))?;
        log.reading(now).ok_or_else(|| self.peer.silent_for(self.silence(now)))
    }

    pub fn receive(&mut self, message: Message, now: Moment) {
        (self.quiet_since, self.heard_since_poll) = (now.elapsed, true);
        // A polled state will not do: a start shows as stopped until its first frame.
        if matches!(message, Message::Event(Some(GuideEvent::Mode(GuiderMode::Stopped)))) {
            self.end_settle(&Err("guiding stopped".into()));
        }
        let event = match message {
            Message::Greeting(mode) => {
                self.log.get_or_insert_default();
                Some(GuideEvent::Mode(mode))
            }
            Message::Event(event) => event,
            Message::SettleDone(outcome) => {
                self.end_settle(&outcome);
                Some(GuideEvent::Settling(false))
            }
            Message::CalibrationFailed(reason) => {
                self.end_settle(&Err(format!("calibration failed: {reason}")));
                None
            }
            Message::Reply { id, outcome } => self.hand_over(id, outcome),
        };
        if let Some(log) = &mut self.log {
            log.vouch(now);
            if let Some(event) = event {
                log.record(event, now.elapsed);
            }
        }
    }

    /// An error means that the socket should be dropped.
    pub fn poll(&mut self, now: Moment) -> Result<(), Fault> {
        if self.silence(now) >= GIVE_UP_AFTER {
            return Err(self.peer.silent_for(self.silence(now)));
        }
        self.waiters.retain(|waiter| !waiter.is_closed());
        // Questions to a frozen PHD2 would only pile up against its small input buffer.
        if std::mem::take(&mut self.heard_since_poll) {
            for (method, interpret) in POLLS {
                self.ask(method, None, Asker::Poll(interpret))?;
            }
        }
        self.outlet.check()
    }

    /// The receiver fails if the socket goes before the reply comes.
    pub fn call(&mut self, method: &str, params: Option<&Value>) -> Result<Reply, Fault> {
        let (caller, reply) = oneshot::channel();
        self.ask(method, params, Asker::Caller(caller, None))?;
        Ok(reply)
    }

    /// The ending is that of the settle that the request began, or that stood in its way.
    pub fn begin_settle(&mut self, method: &str, params: &Value) -> Result<(Reply, Ending), Fault> {
        let ((caller, reply), (waiter, ending)) = (oneshot::channel(), oneshot::channel());
        self.ask(method, Some(params), Asker::Caller(caller, Some(waiter)))?;
        Ok((reply, ending))
    }

    fn end_settle(&mut self, outcome: &Result<(), String>) {
        for waiter in self.waiters.drain(..) {
            let _ = waiter.send(outcome.clone());
        }
    }

    fn ask(&mut self, method: &str, params: Option<&Value>, asker: Asker) -> Result<(), Fault> {
        // Ids start at 1, as PHD2 may answer a line that it cannot read with 0.
        self.last_id += 1;
        self.outlet.send(&wire::request(method, params, self.last_id))?;
        self.unanswered.insert(self.last_id, asker);
        if self.unanswered.len() > MOST_UNANSWERED {
            self.unanswered.pop_first();
        }
        Ok(())
    }

    fn hand_over(&mut self, id: u64, outcome: Outcome) -> Option<GuideEvent> {
        match self.unanswered.remove(&id)? {
            Asker::Poll(interpret) => interpret(&outcome.ok()?),
            Asker::Caller(caller, waiter) => {
                self.waiters.extend(waiter);
                let _ = caller.send(outcome);
                None
            }
        }
    }

    fn silence(&self, now: Moment) -> Duration {
        now.elapsed.saturating_sub(self.quiet_since)
    }
}
