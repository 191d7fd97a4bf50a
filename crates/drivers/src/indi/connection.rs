//! The task that dials the server, reads from it, and dials again.

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::Duration;

use devices::Fault;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

use super::hub::Hub;
use super::wire::{Parser, WireError};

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

pub async fn keep_up<Dial, Stream>(hub: Arc<Hub>, mut dial: impl FnMut() -> Dial)
where
    Dial: Future<Output = io::Result<Stream>>,
    Stream: AsyncRead + AsyncWrite + Send + 'static,
{
    let mut pause = SHORTEST_PAUSE;
    let mut logged = None;
    loop {
        let began = hub.clock.now().elapsed;
        let fault = match hub.clock.within(DIAL_LIMIT, dial()).await {
            Some(Ok(stream)) => converse(&hub, stream).await,
            Some(Err(error)) if error.kind() == ErrorKind::ConnectionRefused => {
                Fault::new(format!("nothing listens at {} (is indiserver running?)", hub.address))
            }
            Some(Err(error)) => hub.fault(&format!("cannot be reached: {error}")),
            None => hub.fault(&format!("did not pick up within {} s", DIAL_LIMIT.as_secs())),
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
async fn converse(hub: &Hub, stream: impl AsyncRead + AsyncWrite + Send + 'static) -> Fault {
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
            Err(WireError::Closed) => return hub.fault("closed the connection"),
            Err(WireError::Io(kind)) => return hub.fault(&format!("dropped the connection ({kind})")),
            Err(WireError::Garbage(what)) => return hub.fault(&format!("sent garbage: {what}")),
        }
    }
}
