//! Commands. Each goes out once, on a new connection, so that none waits behind another.

use std::sync::Arc;
use std::time::Duration;

use devices::Fault;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::task::coop::unconstrained;

use super::Which;
use super::http::{ANSWER_LIMIT, Call, Connection, Server};
use super::management::{DeviceType, locate, renumbered};
use super::reply::Failure;
use super::session::Session;

/// How long a caller is kept waiting for a refusal. Old drivers answer a move only when it has ended.
const PATIENCE: Duration = Duration::from_secs(1);
const MOVE_LIMIT: Duration = Duration::from_secs(600);
const HALT_LIMIT: Duration = Duration::from_secs(30);

type Answer = JoinHandle<Result<(), Failure>>;

/// One device, as commands reach it.
pub struct Remote {
    pub server: Arc<Server>,
    pub device_type: DeviceType,
    which: Which,
    ledger: Mutex<Ledger>,
    /// Calls for a poll.
    pub commanded: Notify,
}

#[derive(Default)]
struct Ledger {
    /// Where the device was last found.
    number: Option<u32>,
    is_linked: bool,
    losses: u64,
    halts: u64,
    /// Counts the commands that start something.
    starts: u64,
    halts_since_start: Vec<Call>,
    /// The start that is a move and has had no answer.
    unanswered: Option<u64>,
    moves: u64,
    commands: u64,
    settings: u64,
}

#[derive(Clone, Copy)]
pub struct Progress {
    /// Those that the device has taken, or may have.
    pub moves: u64,
    pub is_unanswered: bool,
    /// Of any kind, answered or given up.
    pub commands: u64,
    /// Those among them that wrote a setting.
    pub settings: u64,
}

/// The steps of one command. None of them starts anything after a halt, or goes out on a later link.
pub struct Order {
    remote: Arc<Remote>,
    /// For reads.
    pub session: Session,
    pub folder: String,
    losses: u64,
    halts: u64,
}

impl Remote {
    pub fn new(server: Arc<Server>, device_type: DeviceType, which: Which) -> Self {
        let ledger =
            Ledger { number: which.unique_id.is_none().then_some(which.number), ..Ledger::default() };
        Self { server, device_type, which, ledger: Mutex::new(ledger), commanded: Notify::new() }
    }

    pub async fn locate(&self, kept: &mut Option<Connection>) -> Result<u32, Failure> {
        locate(&self.server, kept, self.device_type, &self.which).await
    }

    pub fn gain_link(&self, number: u32) {
        let mut ledger = self.ledger.lock();
        (ledger.number, ledger.is_linked) = (Some(number), true);
    }

    pub fn lose_link(&self) {
        let mut ledger = self.ledger.lock();
        (ledger.is_linked, ledger.unanswered) = (false, None);
        ledger.losses += 1;
    }

    pub fn progress(&self) -> Progress {
        let ledger = self.ledger.lock();
        Progress {
            moves: ledger.moves,
            is_unanswered: ledger.unanswered.is_some(),
            commands: ledger.commands,
            settings: ledger.settings,
        }
    }

    pub async fn order(self: &Arc<Self>) -> Result<Order, Fault> {
        let (known, losses, halts) = {
            let ledger = self.ledger.lock();
            (ledger.number.filter(|_| ledger.is_linked), ledger.losses, ledger.halts)
        };
        let (known, mut connection) = (known.ok_or_else(link_lost)?, None);
        if self.locate(&mut connection).await? != known {
            return Err(renumbered(&self.server));
        }
        let mut session = Session::new(self.server.clone(), self.device_type, known);
        session.connection = connection;
        Ok(Order { remote: self.clone(), session, folder: self.device_type.folder(known), losses, halts })
    }

    /// Goes out whatever is known of the device. `ends_move` is false for a halt that leaves a move running.
    pub async fn halt(self: &Arc<Self>, call: Call, ends_move: bool) -> Result<(), Failure> {
        let (number, is_linked, starts) = {
            let mut ledger = self.ledger.lock();
            ledger.halts += 1;
            if !ledger.halts_since_start.contains(&call) {
                ledger.halts_since_start.push(call.clone());
            }
            (ledger.number, ledger.is_linked, ledger.starts)
        };
        let number = match number.filter(|_| is_linked) {
            Some(number) => number,
            // The number may be another device's by now. If the server will not say, stopping matters more.
            None => match self.server.clock.within(PATIENCE, self.locate(&mut None)).await {
                Some(Ok(found)) => found,
                Some(Err(absent @ Failure::Lacking(_))) => return Err(absent),
                Some(Err(failure)) => number.ok_or(failure)?,
                None => number.ok_or_else(|| Failure::Silent(self.server.peer.silent_for(PATIENCE)))?,
            },
        };
        let exchange =
            self.write(self.server.dial().await?, self.device_type.folder(number), call, HALT_LIMIT);
        let remote = self.clone();
        let answer = tokio::spawn(async move {
            let answer = exchange.await;
            if answer.is_ok() && ends_move {
                remote.end_move(starts, true);
            }
            remote.note_command();
            answer
        });
        self.unless_refused_soon(answer).await
    }

    /// The request is on the wire when this returns.
    fn write(
        &self,
        mut connection: Connection,
        folder: String,
        call: Call,
        limit: Duration,
    ) -> BoxFuture<'static, Result<(), Failure>> {
        let server = self.server.clone();
        let mut exchange =
            async move { server.exchange(&mut connection, &folder, &call, limit).await.map(drop) }.boxed();
        match unconstrained(&mut exchange).now_or_never() {
            Some(answer) => ready(answer).boxed(),
            None => exchange,
        }
    }

    async fn unless_refused_soon(&self, answer: Answer) -> Result<(), Failure> {
        self.server.clock.within(PATIENCE, answer).await.and_then(Result::ok).unwrap_or(Ok(()))
    }

    fn end_move(&self, start: u64, may_have_moved: bool) {
        let mut ledger = self.ledger.lock();
        let was_unanswered = ledger.unanswered.take_if(|unanswered| *unanswered == start).is_some();
        ledger.moves += u64::from(was_unanswered && may_have_moved);
    }

    fn note_command(&self) {
        self.ledger.lock().commands += 1;
        self.commanded.notify_one();
    }

    /// A halt on its own connection may have overtaken the command that it was meant to stop.
    async fn repeat_halts_since(&self, start: u64, folder: String) {
        let halts = self.ledger.lock().halts_since_start.clone();
        for halt in halts {
            let Ok(connection) = self.server.dial().await else { return };
            if self.ledger.lock().starts == start {
                let _ = self.write(connection, folder.clone(), halt, HALT_LIMIT).await;
            }
        }
    }
}

impl Order {
    pub fn check(&self) -> Result<(), Fault> {
        self.check_against(&self.remote.ledger.lock())
    }

    fn check_against(&self, ledger: &Ledger) -> Result<(), Fault> {
        match (ledger.losses == self.losses, ledger.halts == self.halts) {
            (false, _) => Err(link_lost()),
            (_, false) => Err(Fault::new("it was halted before the command went out")),
            _ => Ok(()),
        }
    }

    /// For a setting, which a halt has no quarrel with.
    pub async fn set(&mut self, call: Call) -> Result<(), Failure> {
        let server = &self.remote.server;
        let mut connection = server.dial().await?;
        if self.remote.ledger.lock().losses != self.losses {
            return Err(Failure::Lost(link_lost()));
        }
        let answer = server.exchange(&mut connection, &self.folder, &call, ANSWER_LIMIT).await;
        self.remote.ledger.lock().settings += 1;
        self.remote.note_command();
        answer.map(drop)
    }

    /// For tracking or an exposure. Waits for the answer.
    pub async fn start(&mut self, call: Call, limit: Duration) -> Result<(), Fault> {
        let answer = self.launch(call, false, limit).await?.await;
        Ok(answer.map_err(|_| link_lost())??)
    }

    /// From now until a poll that begins after the answer, the device reads as moving.
    pub async fn start_move(&mut self, call: Call) -> Result<(), Fault> {
        let answer = self.launch(call, true, MOVE_LIMIT).await?;
        Ok(self.remote.unless_refused_soon(answer).await?)
    }

    async fn launch(&mut self, call: Call, is_move: bool, limit: Duration) -> Result<Answer, Fault> {
        let (remote, folder) = (self.remote.clone(), self.folder.clone());
        let connection = remote.server.dial().await?;
        // Checked and written under the lock, so that it cannot follow a halt out.
        let (start, exchange) = {
            let mut ledger = remote.ledger.lock();
            self.check_against(&ledger)?;
            ledger.starts += 1;
            ledger.halts_since_start.clear();
            if is_move {
                ledger.unanswered = Some(ledger.starts);
            }
            (ledger.starts, remote.write(connection, folder.clone(), call, limit))
        };
        Ok(tokio::spawn(async move {
            let answer = exchange.await;
            let may_have_started = answer.as_ref().err().is_none_or(Failure::is_loss);
            remote.end_move(start, may_have_started);
            remote.note_command();
            match &answer {
                Ok(()) => drop(tokio::spawn(async move { remote.repeat_halts_since(start, folder).await })),
                // The caller may have stopped listening.
                Err(failure) => tracing::warn!("{}: {}", remote.device_type.name, failure.fault()),
            }
            answer
        }))
    }
}

fn link_lost() -> Fault {
    Fault::new("the link to the device was lost")
}
