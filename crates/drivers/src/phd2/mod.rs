//! A client for PHD2's event server. Until it is given a command, it only listens and asks.
//!
//! `wire` turns bytes into messages, and a `conversation` matches replies to requests and keeps the
//! guide log for as long as one socket lasts. `settle` starts guiding and dithers.

mod conversation;
mod settle;
mod wire;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use devices::{Clock, Device, Fault, GuideLog, Guider, GuiderState, Identity, Reading, Settle};
use parking_lot::Mutex;
use serde_json::Value;
use sky::Moment;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite};
use tokio::sync::watch;

use self::conversation::{Conversation, Reply};
use crate::link::{self, Dialler, Outlet, Peer, Stream, Task};

const NAME: &str = "PHD2";
const POLL_PERIOD: Duration = Duration::from_secs(2);

/// One connection to PHD2, kept up until this is dropped.
pub struct Client {
    shared: Arc<Shared>,
    stops: watch::Sender<()>,
    _task: Task,
}

struct Shared {
    peer: Peer,
    clock: Clock,
    conversation: Mutex<Result<Conversation, Fault>>,
}

impl Client {
    /// Returns at once, and dials `host:port` from a task on the current runtime.
    pub fn connect(address: String, clock: Clock) -> Self {
        Self::connect_with(address.clone(), clock, move || link::dial_tcp(address.clone()))
    }

    /// For streams other than TCP, which `dial` opens.
    pub fn connect_with<Dial, Opened>(
        address: String,
        clock: Clock,
        dial: impl FnMut() -> Dial + Send + 'static,
    ) -> Self
    where
        Dial: Future<Output = io::Result<Opened>> + Send + 'static,
        Opened: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let peer = Peer { title: NAME, address, hint: "is PHD2 running, with its server enabled?" };
        let dialler = Dialler::new(peer.clone(), clock.clone(), dial);
        let shared = Arc::new(Shared { conversation: Mutex::new(Err(peer.still_dialling())), peer, clock });
        let served = shared.clone();
        let task = Task::spawn(async move {
            let close = |fault| *served.conversation.lock() = Err(fault);
            dialler.keep_up(|stream| served.converse(stream), close).await;
        });
        Self { shared, stops: watch::Sender::default(), _task: task }
    }

    /// Sends once, whatever becomes of it.
    async fn call(&self, method: &str, params: Option<&Value>) -> Result<Value, Fault> {
        let reply = self.shared.with(|conversation, _| conversation.call(method, params))?;
        self.reply(method, reply).await?.map_err(|cause| self.refusal(method, &cause))
    }

    async fn reply(&self, method: &str, reply: Reply) -> Result<Result<Value, String>, Fault> {
        let Shared { peer, clock, .. } = &*self.shared;
        let reply = clock.within(GuideLog::SILENCE_LIMIT, reply).await.and_then(Result::ok);
        reply.ok_or_else(|| peer.fault(&format!("did not answer {method}")))
    }

    fn refusal(&self, method: &str, cause: &str) -> Fault {
        self.shared.peer.fault(&format!("refused {method}: {cause:?}"))
    }

    /// A start takes several requests, and none of them may follow a stop out.
    async fn unless_stopped(&self, work: impl Future<Output = Result<(), Fault>>) -> Result<(), Fault> {
        let mut stops = self.stops.subscribe();
        tokio::select! {
            biased;
            _ = stops.changed() => Err(self.shared.peer.fault("was told to stop before guiding had settled")),
            outcome = work => outcome,
        }
    }
}

impl Device<GuiderState> for Client {
    fn identity(&self) -> Identity {
        Identity { name: NAME.into(), driver: "phd2" }
    }

    fn read(&self) -> Reading<GuiderState> {
        self.shared.with(|conversation, now| conversation.reading(now))
    }
}

#[async_trait]
impl Guider for Client {
    async fn stop(&self) -> Result<(), Fault> {
        self.stops.send_replace(());
        self.call("stop_capture", None).await.map(drop)
    }

    /// PHD2 answers only once its camera is open, which can outlast a call's patience and even the
    /// socket, and the PHD2 first asked may be the one that a restart is ending. Asking one that is
    /// connected does nothing, so each new socket is asked until the caller gives up.
    async fn connect_equipment(&self) -> Result<(), Fault> {
        let (method, params) = ("set_connected", serde_json::json!([true]));
        let ask = |conversation: &mut Conversation, now| {
            conversation.reading(now)?;
            conversation.call(method, Some(&params))
        };
        loop {
            if let Ok(reply) = self.shared.with(ask)
                && let Ok(outcome) = reply.await
            {
                return outcome.map(drop).map_err(|cause| self.refusal(method, &cause));
            }
            self.shared.clock.sleep(POLL_PERIOD).await;
        }
    }

    async fn guide(&self, settle: Settle) -> Result<(), Fault> {
        self.unless_stopped(self.start_guiding(settle)).await
    }

    async fn dither(&self, pixels: f64, settle: Settle) -> Result<(), Fault> {
        self.unless_stopped(self.shift_star(pixels, settle)).await
    }
}

impl Shared {
    fn with<T>(&self, work: impl FnOnce(&mut Conversation, Moment) -> Result<T, Fault>) -> Result<T, Fault> {
        work(self.conversation.lock().as_mut().map_err(|fault| fault.clone())?, self.clock.now())
    }

    /// Returns why the socket is of no more use.
    async fn converse(&self, stream: Stream) -> Fault {
        let (reader, writer) = tokio::io::split(stream);
        let outlet = Outlet::new(&self.peer, writer);
        *self.conversation.lock() = Ok(Conversation::new(self.peer.clone(), outlet, self.clock.now()));
        tokio::select! {
            // A flood of events must not starve the polls.
            biased;
            fault = self.poll() => fault,
            fault = self.listen(reader) => fault,
        }
    }

    async fn poll(&self) -> Fault {
        loop {
            if let Err(fault) = self.with(Conversation::poll) {
                return fault;
            }
            self.clock.sleep(POLL_PERIOD).await;
        }
    }

    async fn listen(&self, mut reader: impl AsyncRead + Unpin) -> Fault {
        let (mut decoder, mut bytes) = (wire::Decoder::default(), Vec::with_capacity(4096));
        loop {
            bytes.clear();
            match reader.read_buf(&mut bytes).await {
                Ok(0) => return self.peer.fault("closed the connection"),
                Err(error) => return self.peer.fault(&format!("was cut off: {error}")),
                Ok(_) => decoder.feed(&bytes, |message| {
                    if let Ok(conversation) = &mut *self.conversation.lock() {
                        conversation.receive(message, self.clock.now());
                    }
                }),
            }
        }
    }
}
