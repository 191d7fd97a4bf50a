//! The task that dials the server, reads from it, and dials again.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use devices::Fault;
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use super::hub::Hub;
use super::wire::Parser;

const DIAL_LIMIT: Duration = Duration::from_secs(5);
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(4);
/// A socket that lasted this long starts the back-off afresh.
const STEADY: Duration = Duration::from_secs(10);
const TEND_EVERY: Duration = Duration::from_millis(100);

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

/// Opens streams to the server: the main one, and one for each image.
pub struct Dialler(Mutex<Box<dyn FnMut() -> Dialling + Send>>);

impl Dialler {
    pub fn new<Dial, Opened>(mut dial: impl FnMut() -> Dial + Send + 'static) -> Self
    where
        Dial: Future<Output = io::Result<Opened>> + Send + 'static,
        Opened: Duplex + 'static,
    {
        Self(Mutex::new(Box::new(move || dial().map_ok(|stream| Box::new(stream) as Stream).boxed())))
    }

    pub async fn dial(&self, hub: &Hub) -> Result<Stream, Fault> {
        let dialling = self.0.lock()();
        match hub.clock.within(DIAL_LIMIT, dialling).await {
            Some(Ok(stream)) => Ok(stream),
            Some(Err(error)) if error.kind() == ErrorKind::ConnectionRefused => {
                Err(Fault::new(format!("nothing listens at {} (is indiserver running?)", hub.address)))
            }
            Some(Err(error)) => Err(hub.fault(&format!("cannot be reached: {error}"))),
            None => Err(hub.fault(&format!("did not pick up within {} s", DIAL_LIMIT.as_secs()))),
        }
    }
}

pub async fn keep_up(hub: Arc<Hub>, dialler: Arc<Dialler>) {
    let mut pause = SHORTEST_PAUSE;
    let mut logged = None;
    loop {
        let began = hub.clock.now().elapsed;
        let fault = match dialler.dial(&hub).await {
            Ok(stream) => converse(&hub, stream).await,
            Err(fault) => fault,
        };
        hub.close(fault.clone());
        if hub.clock.now().elapsed >= began + STEADY {
            pause = SHORTEST_PAUSE;
            logged = None;
        }
        if logged.as_ref() != Some(&fault) {
            tracing::warn!("{fault}");
            logged = Some(fault);
        }
        hub.clock.sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// Returns why the socket is of no more use.
async fn converse(hub: &Hub, stream: Stream) -> Fault {
    let (reader, writer) = tokio::io::split(stream);
    if let Err(fault) = hub.open(writer) {
        return fault;
    }
    tokio::select! {
        // A flood of messages must not starve the upkeep.
        biased;
        fault = tend(hub) => fault,
        fault = listen(hub, Parser::new(reader)) => fault,
    }
}

async fn tend(hub: &Hub) -> Fault {
    loop {
        hub.clock.sleep(TEND_EVERY).await;
        if let Err(fault) = hub.tend() {
            return fault;
        }
    }
}

async fn listen(hub: &Hub, mut parser: Parser<impl AsyncRead + Unpin>) -> Fault {
    loop {
        match parser.next().await {
            Ok(message) => hub.receive(message),
            Err(error) => return hub.fault(&error.to_string()),
        }
    }
}
