//! The task that reads from the server and tends to its devices.

use std::sync::Arc;
use std::time::Duration;

use devices::Fault;
use tokio::io::AsyncRead;

use super::hub::Hub;
use super::wire::{Parser, WireError};
use crate::link::{Dialler, Stream};

const TEND_EVERY: Duration = Duration::from_millis(100);
/// A server passes on only whole messages, and they are small.
const MESSAGE_LIMIT: Duration = Duration::from_secs(5);

pub async fn keep_up(hub: Arc<Hub>, dialler: Arc<Dialler>) {
    dialler.keep_up(|stream| converse(&hub, stream), |fault| hub.close(fault)).await;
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
        let message = match parser.begun().await {
            Ok(()) => hub.clock.within(MESSAGE_LIMIT, parser.next()).await.unwrap_or(Err(WireError::Stalled)),
            Err(error) => Err(error),
        };
        match message {
            Ok(message) => hub.receive(message),
            Err(error @ (WireError::Closed | WireError::Io(_))) => return hub.fault(&error.to_string()),
            Err(error) => return hub.cut_off(&error.to_string()),
        }
    }
}
