//! One request and its answer, on bare connections: no pool, proxy, redirect or retry can repeat a command.

use std::fmt::Display;
use std::pin::pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use devices::Clock;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Fuse};
use http_body_util::BodyExt;
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{Builder, SendRequest};
use hyper::header::{ACCEPT, CONTENT_TYPE, HOST};
use hyper::{Method, Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::Value;

use super::reply::{self, Failure};
use crate::link::{Dialler, Peer};

pub const ANSWER_LIMIT: Duration = Duration::from_secs(5);
/// A connection that was closed while idle fails at once. One that takes longer has met a server that restarted.
const IDLE_CLOSE_LIMIT: Duration = Duration::from_secs(1);
const MAX_ANSWER_BYTES: usize = 1 << 20;

pub struct Server {
    dialler: Dialler,
    pub peer: Peer,
    pub clock: Clock,
    transactions: AtomicU32,
}

/// A member of a device, with its parameters. Their names are case-sensitive.
#[derive(Clone, PartialEq)]
pub struct Call {
    method: Method,
    pub member: &'static str,
    parameters: Vec<(&'static str, String)>,
}

impl Call {
    pub fn get(member: &'static str) -> Self {
        Self { method: Method::GET, member, parameters: Vec::new() }
    }

    pub fn put(member: &'static str) -> Self {
        Self { method: Method::PUT, ..Self::get(member) }
    }

    /// Writes a property, whose parameter has the same name.
    pub fn set(property: &'static str, value: impl Display) -> Self {
        Self::put(property).with(property, value)
    }

    pub fn with(mut self, name: &'static str, value: impl Display) -> Self {
        self.parameters.push((name, value.to_string()));
        self
    }

    /// As DeviceState names it, in lower case: the member, and then a switch's number.
    pub fn key(&self) -> String {
        let parameters = self.parameters.iter().map(|(_, value)| value.as_str());
        [self.member].into_iter().chain(parameters).collect::<String>().to_ascii_lowercase()
    }
}

impl From<&'static str> for Call {
    fn from(member: &'static str) -> Self {
        Self::get(member)
    }
}

/// Nothing drives it but its owner's future, so dropping that ends the request there and then.
pub struct Connection {
    sender: SendRequest<String>,
    driver: Fuse<BoxFuture<'static, ()>>,
    is_used: bool,
}

impl Server {
    pub fn new(dialler: Dialler, peer: Peer, clock: Clock) -> Self {
        Self { dialler, peer, clock, transactions: AtomicU32::new(0) }
    }

    pub async fn dial(&self) -> Result<Connection, Failure> {
        let stream = TokioIo::new(self.dialler.dial().await.map_err(Failure::Lost)?);
        // Small embedded servers compare header names as they are written.
        let handshake = Builder::new().title_case_headers(true).handshake(stream).await;
        let (sender, connection) = handshake.map_err(|error| self.broke(&error))?;
        Ok(Connection { sender, driver: connection.map(drop).boxed().fuse(), is_used: false })
    }

    /// Asks on the connection that is kept, or on a new one if the server has closed that. Only for reads.
    pub async fn ask(
        &self,
        kept: &mut Option<Connection>,
        folder: &str,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut connection = kept.take();
        loop {
            let (is_new, asked_at) = (connection.is_none(), self.clock.now().elapsed);
            let mut open = match connection.take() {
                Some(open) => open,
                None => self.dial().await?,
            };
            match self.exchange(&mut open, folder, call, ANSWER_LIMIT).await {
                Err(Failure::Lost(_))
                    if !is_new && self.clock.now().elapsed < asked_at + IDLE_CLOSE_LIMIT => {}
                Err(failure) if failure.is_loss() => return Err(failure),
                answer => {
                    *kept = Some(open);
                    return answer;
                }
            }
        }
    }

    /// On a new connection, the request is written the first time that this is polled.
    pub async fn exchange(
        &self,
        connection: &mut Connection,
        folder: &str,
        call: &Call,
        limit: Duration,
    ) -> Result<Value, Failure> {
        let answer = async {
            let response = self.request(connection, folder, call, "application/json").await?;
            self.read_answer(connection, response, call).await
        };
        let silent =
            || self.peer.fault(&format!("did not answer {} within {} s", call.member, limit.as_secs()));
        self.clock.within(limit, answer).await.ok_or_else(|| Failure::Silent(silent()))?
    }

    pub async fn request(
        &self,
        connection: &mut Connection,
        folder: &str,
        call: &Call,
        accept: &'static str,
    ) -> Result<Response<Incoming>, Failure> {
        let request = self.build(folder, call, accept);
        let request = request.map_err(|_| Failure::Lost(self.peer.fault("has no valid address")))?;
        let Connection { sender, driver, is_used } = connection;
        let response = async {
            if std::mem::replace(is_used, true) {
                sender.ready().await?;
            }
            sender.send_request(request).await
        };
        drive(driver, response).await.map_err(|error| self.broke(&error))
    }

    pub async fn read_answer(
        &self,
        connection: &mut Connection,
        mut response: Response<Incoming>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut body = Vec::new();
        while let Some(chunk) = self.next_chunk(connection, response.body_mut()).await? {
            if body.len() + chunk.len() > MAX_ANSWER_BYTES {
                return Err(Failure::Lost(self.peer.fault("sent an answer of over 1 MiB")));
            }
            body.extend_from_slice(&chunk);
        }
        reply::read(&self.peer, call.member, response.status(), &body)
    }

    pub async fn next_chunk(
        &self,
        connection: &mut Connection,
        body: &mut Incoming,
    ) -> Result<Option<Bytes>, Failure> {
        let frame = drive(&mut connection.driver, body.frame()).await.transpose();
        Ok(frame.map_err(|error| self.broke(&error))?.map(|frame| frame.into_data().unwrap_or_default()))
    }

    fn build(&self, folder: &str, call: &Call, accept: &str) -> hyper::http::Result<Request<String>> {
        let transaction = self.transactions.fetch_add(1, Ordering::Relaxed).wrapping_add(1).max(1);
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&call.parameters)
            .append_pair("ClientID", &std::process::id().to_string())
            .append_pair("ClientTransactionID", &transaction.to_string())
            .finish();
        let path = format!("{folder}/{}", call.member.to_ascii_lowercase());
        let request = Request::builder().method(&call.method).header(HOST, &self.peer.address);
        let request = request.header(ACCEPT, accept);
        match call.method {
            Method::PUT => {
                request.uri(path).header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form)
            }
            _ => request.uri(format!("{path}?{form}")).body(String::new()),
        }
    }

    fn broke(&self, error: &hyper::Error) -> Failure {
        let what = if error.is_parse() { "sent something that is not HTTP" } else { "hung up in mid-answer" };
        Failure::Lost(self.peer.fault(what))
    }
}

/// A connection that ends hands its error to whatever waits on it.
async fn drive<T>(driver: &mut Fuse<BoxFuture<'static, ()>>, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    tokio::select! {
        biased;
        result = &mut work => result,
        () = driver => work.await,
    }
}
