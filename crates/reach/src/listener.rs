//! Takes connections, with or without TLS. Each has a task of its own from its first byte.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tower::ServiceExt;

use crate::Certificate;
use crate::network::{is_private, sender};

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);
/// Together well under the usual limit of 1,024 open files, which frames and devices need too.
const MOST_FROM_OUTSIDE: usize = 256;
/// Behind a proxy, the whole internet comes from here.
const MOST_FROM_HOME: usize = 512;
const TLS_HANDSHAKE: u8 = 0x16;
const USE_HTTPS: &[u8] = b"HTTP/1.1 400 Bad Request\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\n\
    This rig speaks HTTPS. Begin its address with https://\n";

/// Among a request's extensions if it came over the rig's own TLS.
#[derive(Clone, Copy)]
pub struct Encrypted;

/// Serves until it is dropped. Each request carries its peer's `SocketAddr` as connect info.
pub async fn serve(
    mut listener: TcpListener,
    certificate: Option<Certificate>,
    router: Router,
) -> Infallible {
    let mut renewals = JoinSet::new();
    if let Some(certificate) = certificate.clone() {
        renewals.spawn(certificate.follow_renewals());
    }
    let [mut outside, mut home] =
        [MOST_FROM_OUTSIDE, MOST_FROM_HOME].map(|most| Callers { most, open: Vec::new() });
    loop {
        let (stream, peer) = Listener::accept(&mut listener).await;
        let _ = stream.set_nodelay(true);
        let (router, tls) = (router.clone(), certificate.as_ref().map(Certificate::acceptor));
        let connection = tokio::spawn(async move {
            let Some(tls) = tls else { return converse(stream, peer, None, router).await };
            if let Ok(Some(stream)) = tokio::time::timeout(HANDSHAKE_PATIENCE, shake_hands(stream, tls)).await
            {
                converse(stream, peer, Some(Encrypted), router).await;
            }
        });
        let callers = if is_private(peer.ip()) { &mut home } else { &mut outside };
        callers.admit(sender(peer.ip()), connection.abort_handle());
    }
}

async fn shake_hands(mut stream: TcpStream, tls: TlsAcceptor) -> Option<TlsStream<TcpStream>> {
    let mut first = [0];
    stream.peek(&mut first).await.ok()?;
    if first == [TLS_HANDSHAKE] {
        return tls.accept(stream).await.ok();
    }
    stream.write_all(USE_HTTPS).await.ok()?;
    stream.shutdown().await.ok()?;
    // Closed with the request unread, the socket would be reset and the answer lost.
    tokio::io::copy(&mut stream.take(1 << 16), &mut tokio::io::sink()).await.ok()?;
    None
}

async fn converse(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: SocketAddr,
    encrypted: Option<Encrypted>,
    router: Router,
) {
    let service = service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        if let Some(encrypted) = encrypted {
            request.extensions_mut().insert(encrypted);
        }
        router.clone().oneshot(request)
    });
    // A client that hangs up or talks nonsense is no fault of the rig's.
    let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
}

struct Callers {
    most: usize,
    /// Oldest first.
    open: Vec<(IpAddr, AbortHandle)>,
}

impl Callers {
    /// Whoever holds the most makes way, so a flood pushes out only itself.
    fn admit(&mut self, sender: IpAddr, connection: AbortHandle) {
        self.open.retain(|(_, connection)| !connection.is_finished());
        self.open.push((sender, connection));
        if self.open.len() <= self.most {
            return;
        }
        let mut held = HashMap::<_, usize>::new();
        for (sender, _) in &self.open {
            *held.entry(*sender).or_default() += 1;
        }
        let most = held.values().max();
        if let Some(oldest) = self.open.iter().position(|(sender, _)| held.get(sender) == most) {
            self.open.remove(oldest).1.abort();
        }
    }
}
