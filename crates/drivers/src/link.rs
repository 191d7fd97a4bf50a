//! Keeping a socket to a server up: dialling, backing off, and writing without a queue.

use std::io::{self, ErrorKind};
use std::time::Duration;

use devices::{Clock, Fault};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::task::AbortHandle;
use tokio::task::coop::unconstrained;

const DIAL_LIMIT: Duration = Duration::from_secs(5);
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
/// A socket that lasted this long starts the back-off afresh.
const STEADY: Duration = Duration::from_secs(10);

/// A server, as faults speak of it.
#[derive(Clone)]
pub struct Peer {
    /// Such as "the INDI server".
    pub title: &'static str,
    pub address: String,
    /// What to ask the owner when nothing listens.
    pub hint: &'static str,
}

impl Peer {
    /// A fault that names the server and its address, and then says `what`.
    pub fn fault(&self, what: &str) -> Fault {
        Fault::new(format!("{} at {} {what}", self.title, self.address))
    }

    pub fn still_dialling(&self) -> Fault {
        Fault::new(format!("still dialling {} at {}", self.title, self.address))
    }

    pub fn silent_for(&self, silence: Duration) -> Fault {
        self.fault(&format!("said nothing for {} s", silence.as_secs()))
    }
}

pub async fn dial_tcp(address: String) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    // Otherwise the kernel would go on trying to deliver a command after its socket was given up.
    stream.set_zero_linger()?;
    // Writes never wait, so the runtime has to know already that there is room for them.
    stream.writable().await?;
    Ok(stream)
}

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}

pub type Stream = Box<dyn Duplex>;
type Dialling = BoxFuture<'static, io::Result<Stream>>;

/// Opens streams to one server.
pub struct Dialler {
    peer: Peer,
    clock: Clock,
    dial: Mutex<Box<dyn FnMut() -> Dialling + Send>>,
}

impl Dialler {
    pub fn new<Dial, Opened>(
        peer: Peer,
        clock: Clock,
        mut dial: impl FnMut() -> Dial + Send + 'static,
    ) -> Self
    where
        Dial: Future<Output = io::Result<Opened>> + Send + 'static,
        Opened: Duplex + 'static,
    {
        let dial = move || dial().map_ok(|stream| Box::new(stream) as Stream).boxed();
        Self { peer, clock, dial: Mutex::new(Box::new(dial)) }
    }

    pub async fn dial(&self) -> Result<Stream, Fault> {
        let (peer, dialling) = (&self.peer, self.dial.lock()());
        match self.clock.within(DIAL_LIMIT, dialling).await {
            Some(Ok(stream)) => Ok(stream),
            Some(Err(error)) if error.kind() == ErrorKind::ConnectionRefused => {
                Err(Fault::new(format!("nothing listens at {} ({})", peer.address, peer.hint)))
            }
            Some(Err(error)) => Err(peer.fault(&format!("cannot be reached: {error}"))),
            None => Err(peer.fault(&format!("did not pick up within {} s", DIAL_LIMIT.as_secs()))),
        }
    }

    /// Dials for ever. `converse` returns why its socket is of no more use, and `close` is told of
    /// that and of each failure to dial.
    pub async fn keep_up<Conversation: Future<Output = Fault>>(
        &self,
        converse: impl Fn(Stream) -> Conversation,
        close: impl Fn(Fault),
    ) {
        let attempt = || async {
            let fault = match self.dial().await {
                Ok(stream) => converse(stream).await,
                Err(fault) => fault,
            };
            close(fault.clone());
            fault
        };
        keep_trying(&self.clock, attempt).await;
    }
}

/// Makes one attempt after another, with a growing pause between those that end soon.
pub async fn keep_trying<Attempt: Future<Output = Fault>>(clock: &Clock, attempt: impl Fn() -> Attempt) {
    let mut pause = SHORTEST_PAUSE;
    let mut logged = None;
    loop {
        let began = clock.now().elapsed;
        let fault = attempt().await;
        if clock.now().elapsed >= began + STEADY {
            pause = SHORTEST_PAUSE;
            logged = None;
        }
        if logged.as_ref() != Some(&fault) {
            tracing::warn!("{fault}");
            logged = Some(fault);
        }
        clock.sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// The sending half of a socket. It has no queue in which a command could wait or outlive its caller.
pub struct Outlet {
    title: &'static str,
    /// None after a write that failed, since part of it may have gone out.
    writer: Option<Box<dyn AsyncWrite + Send + Unpin>>,
}

impl Outlet {
    pub fn new(peer: &Peer, writer: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        Self { title: peer.title, writer: Some(Box::new(writer)) }
    }

    pub fn send(&mut self, request: &str) -> Result<(), Fault> {
        // Requests are so small that a full buffer means a server that has long stopped reading.
        self.writer.take_if(|writer| {
            !matches!(unconstrained(writer.write_all(request.as_bytes())).now_or_never(), Some(Ok(())))
        });
        self.check()
    }

    pub fn check(&self) -> Result<(), Fault> {
        match self.writer {
            Some(_) => Ok(()),
            None => Err(Fault::new(format!("{} stopped taking requests", self.title))),
        }
    }
}

/// A task that ends when this is dropped.
pub struct Task(AbortHandle);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(work).abort_handle())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
