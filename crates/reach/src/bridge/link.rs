//! The bridge's HTTP side. Each message is posted once: the rig may have acted on one whose answer was lost.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::StreamExt;
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Body, Certificate, Client, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use sse_stream::SseStream;
use trust::{PlainText, find_agent_key};

use super::{Answers, method, text_at};
use crate::Origin;
use crate::network::{self, Fenced, OutsideTheFence, SystemNames, is_private};

const CONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// The rig keeps no call waiting for more than 25 s, and clients give up at 60.
const ANSWER_PATIENCE: Duration = Duration::from_secs(45);
/// Short, so that a call is not lost on a connection that died while the computer slept.
const IDLE_LIFE: Duration = Duration::from_secs(4);
const MOST_BYTES: usize = 32 << 20;
const REVISION: &str = "/params/_meta/io.modelcontextprotocol~1protocolVersion";

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error(
        "that is not an agent's key, which is nwk_ and 64 digits; the owner makes one under Settings → Agents"
    )]
    NotAKey,
    #[error("the key is not sent to a public address over plain HTTP; use https, or a VPN")]
    Exposed,
    #[error("the file of trusted certificates holds none in PEM form")]
    NoCertificate,
    #[error("no HTTP client could be set up: {}", network::root_cause(.0))]
    Client(#[from] reqwest::Error),
}

pub struct Link {
    client: Client,
    rig: Origin,
    key: String,
    /// From the handshake of the older revisions, whose later messages do not say.
    agreed_revision: Mutex<Option<String>>,
}

impl Link {
    /// `trusted` is PEM, and takes the place of the computer's root certificates.
    pub fn new(rig: Origin, key: &str, trusted: Option<&[u8]>) -> Result<Self, LinkError> {
        let key = key.trim();
        if find_agent_key(key.as_bytes()) != Some(0..key.len()) {
            return Err(LinkError::NotAKey);
        }
        let mut client = network::direct_client()
            .connect_timeout(CONNECT_PATIENCE)
            .read_timeout(ANSWER_PATIENCE)
            .pool_idle_timeout(IDLE_LIFE);
        if !rig.is_https() {
            if rig.address().is_some_and(|address| !is_private(address)) {
                return Err(LinkError::Exposed);
            }
            client = client
                .dns_resolver(Fenced { names: Arc::new(SystemNames), allows: is_private })
                .tls_certs_only([]);
        } else if let Some(pem) = trusted {
            let certificates = Certificate::from_pem_bundle(pem).ok().filter(|found| !found.is_empty());
            client = client.tls_certs_only(certificates.ok_or(LinkError::NoCertificate)?);
        }
        Ok(Self { client: client.build()?, rig, key: key.into(), agreed_revision: Mutex::default() })
    }

    /// Passes on whatever the rig says. An error is a sentence for the client, in place of the answer.
    pub(super) async fn send(&self, message: &Value, answers: &Answers) -> Result<(), String> {
        let response = self.request(message).send().await.map_err(|error| self.failure(&error))?;
        let status = response.status();
        if status == StatusCode::UNAUTHORIZED {
            return Err(format!(
                "The rig at {} does not know the bridge's key: it is mistyped, or was revoked. The owner makes a new one under Settings → Agents.",
                self.rig
            ));
        }
        let Some(id) = message.get("id") else { return Ok(()) };
        let media_type = response.headers().get(CONTENT_TYPE);
        let mut answer = if media_type.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream")) {
            self.follow(response, answers).await?
        } else {
            let body =
                network::read_at_most(response, MOST_BYTES).await.map_err(|error| self.failure(&error))?;
            body.and_then(|body| serde_json::from_slice(&body).ok()).unwrap_or_default()
        };
        if !is_response(&answer) {
            return Err(self.not_mcp(status, &answer));
        }
        if method(message) == "initialize" {
            *self.agreed_revision.lock() = text_at(&answer, "/result/protocolVersion").map(str::to_owned);
        }
        // An error about the request as a whole has no id, and on a shared pipe it needs one.
        if let Some(fields) = answer.as_object_mut() {
            fields.insert("id".into(), id.clone());
        }
        let _ = answers.send(answer).await;
        Ok(())
    }

    fn request(&self, message: &Value) -> RequestBuilder {
        let agreed = self.agreed_revision.lock().clone().filter(|_| method(message) != "initialize");
        let mirrored = [
            ("mcp-protocol-version", text_at(message, REVISION).or(agreed.as_deref())),
            ("mcp-method", Some(method(message))),
            ("mcp-name", text_at(message, "/params/name").or(text_at(message, "/params/uri"))),
        ];
        let mut request = self.client.post(self.rig.mcp_url()).bearer_auth(&self.key);
        for (name, value) in mirrored {
            if let Some(value) = value {
                request = request.header(name, header_safe(value));
            }
        }
        request
            .header(ACCEPT, "application/json, text/event-stream")
            .header(CONTENT_TYPE, "application/json")
            .body(message.to_string())
    }

    /// Passes notifications on, and returns the response that ends the stream.
    async fn follow(&self, response: Response, answers: &Answers) -> Result<Value, String> {
        let mut events = SseStream::new(Body::from(response));
        while let Some(Ok(event)) = events.next().await {
            match event.data.and_then(|data| serde_json::from_str(&data).ok()) {
                Some(answer) if is_response(&answer) => return Ok(answer),
                Some(notification) => drop(answers.send(notification).await),
                None => {}
            }
        }
        Err(self.lost("its answer broke off"))
    }

    fn failure(&self, error: &reqwest::Error) -> String {
        match network::root_cause(error) {
            cause if cause.is::<OutsideTheFence>() => {
                format!("Nothing was sent to {}: {}.", self.rig, LinkError::Exposed)
            }
            cause if error.is_connect() => format!(
                "The rig at {} cannot be reached ({cause}), so nothing was sent. Check that it is running, and that this computer is on its network.",
                self.rig
            ),
            cause => self.lost(&cause.to_string()),
        }
    }

    fn not_mcp(&self, status: StatusCode, body: &Value) -> String {
        match text_at(body, "/message").and_then(PlainText::clean) {
            Some(cause) if status.is_client_error() => format!("The rig refused the call: {}", &*cause),
            _ if status.is_client_error() || status.is_redirection() => {
                format!("{} answered {status}, and not in MCP. Check the bridge's URL.", self.rig)
            }
            _ => self.lost(&format!("{status}, with no MCP answer")),
        }
    }

    fn lost(&self, cause: &str) -> String {
        format!(
            "The rig at {} did not answer ({cause}). The call may have reached it, and was not sent again. Read the rig's state before you repeat it.",
            self.rig
        )
    }
}

fn is_response(message: &Value) -> bool {
    message.get("jsonrpc").is_some() && (message.get("result").is_some() || message.get("error").is_some())
}

/// The protocol's own wrapping, for text that a header cannot carry as it is.
fn header_safe(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) && !text.starts_with("=?base64?") {
        return text.into();
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
}
