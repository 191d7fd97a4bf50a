//! Keeps one device connected and polled, so that reading it never waits.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use devices::{Device, Fault, Identity, Reading, Stamped};
use parking_lot::Mutex;
use sky::Moment;

use super::Which;
use super::http::{Call, Server};
use super::management::{DeviceType, renumbered};
use super::orders::{Order, Remote};
use super::reply::Failure;
use super::session::Session;
use crate::link::{Task, keep_trying};

const QUICK_PERIOD: Duration = Duration::from_millis(200);
/// A driver may be slow to show that a command has taken.
const QUICK_AFTER_COMMAND: Duration = Duration::from_secs(3);
/// A server may restart between two polls, with another device under the same number.
const IDENTITY_PERIOD: Duration = Duration::from_secs(5);

/// Gives one type of device's properties their meaning.
#[async_trait]
pub trait Kind: Send + Sync + 'static {
    type State: Clone + Send;
    /// What is known of the device for as long as it stays connected.
    type Facts: Clone + Send;
    /// Between polls of a device at rest.
    const PERIOD: Duration = Duration::from_secs(2);

    fn device_type(&self) -> DeviceType;

    async fn learn(&self, session: &mut Session) -> Result<Self::Facts, Failure>;

    async fn poll(&self, session: &mut Session, facts: &mut Self::Facts) -> Result<Self::State, Failure>;

    fn is_moving(_state: &Self::State) -> bool {
        false
    }

    /// At a long task of ours that is not a move.
    fn is_at_work(&self) -> bool {
        false
    }

    /// The driver holds a move's request open and answers nothing else. The last reading is left to age,
    /// unless this renews it.
    fn carry_on(&self, _reading: &mut Stamped<Self::State>, _now: Moment) {}

    /// Adds what the poll could not know.
    fn amend(_state: &mut Self::State, _news: News) {}
}

#[derive(Clone, Copy)]
pub struct News {
    /// Changes after each spell without a reading.
    pub link: u64,
    /// A move has been sent that the reading may not show yet.
    pub is_moving: bool,
}

pub struct Follower<K: Kind> {
    shared: Arc<Shared<K>>,
    _task: Task,
}

struct Shared<K: Kind> {
    kind: K,
    remote: Arc<Remote>,
    known: Mutex<Known<K>>,
}

struct Known<K: Kind> {
    name: String,
    /// While the device is connected.
    facts: Option<K::Facts>,
    reading: Reading<K::State>,
    link: u64,
    /// How many moves the device had taken when the reading's poll began.
    moves_seen: u64,
}

impl<K: Kind> Follower<K> {
    pub fn new(server: Arc<Server>, which: Which, kind: K) -> Self {
        let name = kind.device_type().nameless(which.number);
        let known =
            Known { name, facts: None, reading: Err(server.peer.still_dialling()), link: 0, moves_seen: 0 };
        let remote = Arc::new(Remote::new(server, kind.device_type(), which));
        let shared = Arc::new(Shared { kind, remote, known: Mutex::new(known) });
        let polled = shared.clone();
        let task =
            async move { keep_trying(&polled.remote.server.clock, || polled.follow_until_lost()).await };
        Self { shared, _task: Task::spawn(task) }
    }

    pub fn kind(&self) -> &K {
        &self.shared.kind
    }

    pub fn remote(&self) -> &Arc<Remote> {
        &self.shared.remote
    }

    pub fn facts(&self) -> Result<K::Facts, Fault> {
        let known = self.shared.known.lock();
        let cause = || known.reading.as_ref().err().cloned();
        known
            .facts
            .clone()
            .ok_or_else(|| cause().unwrap_or_else(|| self.remote().server.peer.still_dialling()))
    }

    /// Needs no good reading: a roof that reports an error can still be told to close.
    pub async fn order(&self) -> Result<(Order, K::Facts), Fault> {
        let facts = self.facts()?;
        Ok((self.remote().order().await?, facts))
    }

    /// Many devices cannot be halted, which does no harm while they stand still.
    pub async fn halt_if_able(&self, member: &'static str) -> Result<(), Fault> {
        let answer = self.remote().halt(Call::put(member), true).await;
        let is_still = || self.read().is_ok_and(|reading| !K::is_moving(&reading.value));
        match answer {
            Err(failure) if !failure.ends_session() && is_still() => Ok(()),
            answer => Ok(answer?),
        }
    }

    /// Waits, as one step of a longer move, for a reading that `is_there`.
    pub async fn wait_until(
        &self,
        order: &mut Order,
        limit: Duration,
        is_there: impl Fn(&K::State) -> bool,
    ) -> Result<(), Fault> {
        let clock = &self.remote().server.clock;
        let arrival = async move {
            while !is_there(&self.read()?.value) {
                order.check()?;
                clock.sleep(QUICK_PERIOD / 10).await;
            }
            Ok(())
        };
        let late = || Fault::new(format!("one step of the move had not ended after {} s", limit.as_secs()));
        clock.within(limit, arrival).await.ok_or_else(late)?
    }
}

impl<K: Kind> Device<K::State> for Follower<K> {
    fn identity(&self) -> Identity {
        Identity { name: self.shared.known.lock().name.clone(), driver: "alpaca" }
    }

    fn read(&self) -> Reading<K::State> {
        let known = self.shared.known.lock();
        let mut reading = known.reading.clone()?;
        let progress = self.remote().progress();
        let is_moving = progress.is_unanswered || progress.moves != known.moves_seen;
        K::amend(&mut reading.value, News { link: known.link, is_moving });
        Ok(reading)
    }
}

impl<K: Kind> Shared<K> {
    async fn follow_until_lost(&self) -> Fault {
        let Err(failure) = self.follow().await;
        let fault = Fault::from(failure);
        self.remote.lose_link();
        let mut known = self.known.lock();
        (known.facts, known.reading) = (None, Err(fault.clone()));
        Fault::new(format!("{}: {fault}", known.name))
    }

    async fn follow(&self) -> Result<Infallible, Failure> {
        let (remote, clock) = (&self.remote, &self.remote.server.clock);
        let number = remote.locate(&mut None).await?;
        let mut session = Session::new(remote.server.clone(), remote.device_type, number);
        session.connect().await?;
        if let Some(name) = session.name().await? {
            self.known.lock().name = name;
        }
        let mut facts = self.kind.learn(&mut session).await?;
        remote.gain_link(number);
        let (mut located_at, mut quick_until) = (clock.now().elapsed, Duration::ZERO);
        let (mut before, mut has_just_failed) = (remote.progress(), false);
        loop {
            let (began, progress) = (clock.now().elapsed, remote.progress());
            let earlier = std::mem::replace(&mut before, progress);
            if progress.commands != earlier.commands {
                quick_until = began + QUICK_AFTER_COMMAND;
            }
            let was_busy = self.is_busy();
            let poll = async {
                if began >= located_at + IDENTITY_PERIOD {
                    match remote.locate(&mut session.connection).await {
                        Ok(found) if found == number => located_at = began,
                        Ok(_) => return Err(Failure::Lost(renumbered(&remote.server))),
                        Err(failure) if failure.is_loss() => return Err(failure),
                        Err(failure) => return Err(Failure::Lost(failure.into())),
                    }
                }
                session.begin_poll(progress.settings != earlier.settings).await?;
                self.kind.poll(&mut session, &mut facts).await
            };
            let outcome = poll.await;
            let is_moving = outcome.as_ref().is_ok_and(K::is_moving) || progress.is_unanswered;
            let had_failed = std::mem::replace(&mut has_just_failed, outcome.is_err());
            match outcome {
                Ok(value) => self.publish(&facts, Ok(Stamped { value, at: session.at }), progress.moves),
                // A driver may answer nothing else until its park, move or readout has ended.
                Err(Failure::Silent(_)) if was_busy || self.is_busy() => self.carry_on(),
                Err(failure) if failure.ends_session() => return Err(failure),
                // Serial links drop the odd reply.
                Err(_) if !had_failed && self.known.lock().reading.is_ok() => {}
                Err(failure) => self.publish(&facts, Err(failure.into()), progress.moves),
            }
            let is_quick = is_moving || began < quick_until || (has_just_failed && !had_failed);
            clock.within(if is_quick { QUICK_PERIOD } else { K::PERIOD }, remote.commanded.notified()).await;
        }
    }

    fn is_busy(&self) -> bool {
        self.remote.progress().is_unanswered || self.kind.is_at_work()
    }

    fn carry_on(&self) {
        if self.remote.progress().is_unanswered
            && let Ok(reading) = &mut self.known.lock().reading
        {
            self.kind.carry_on(reading, self.remote.server.clock.now());
        }
    }

    fn publish(&self, facts: &K::Facts, reading: Reading<K::State>, moves_seen: u64) {
        static LINKS: AtomicU64 = AtomicU64::new(1);
        let mut known = self.known.lock();
        if known.reading.is_err() {
            known.link = LINKS.fetch_add(1, Ordering::Relaxed);
        }
        (known.facts, known.reading, known.moves_seen) = (Some(facts.clone()), reading, moves_seen);
    }
}
