//! ntfy. Whoever can read the topic sees the message, so it holds a link to the signed-in app and no more.

use reach::network::is_private;
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::{Host, Url};

use crate::PushError;
use crate::http::{self, Failure};
use crate::message::Message;

const LONGEST_TOPIC: usize = 64;
const LONGEST_TOKEN: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Ntfy {
    server: Url,
    topic: String,
    token: Option<String>,
    /// How the owner's phone reaches the app.
    pub(crate) app: Url,
}

impl Ntfy {
    /// A blank token is none.
    pub fn new(topic_url: &str, token: &str, app_url: &str) -> Result<Self, PushError> {
        let mut server = http::address("topic_url", topic_url)?;
        let path = server.path().trim_end_matches('/').to_owned();
        let is_topic = |topic: &str| {
            (1..=LONGEST_TOPIC).contains(&topic.len())
                && topic.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        };
        let (base, topic) = path.rsplit_once('/').filter(|(_, topic)| is_topic(topic)).ok_or_else(|| {
            PushError::Invalid(format!(
                "topic_url must end in the topic: up to {LONGEST_TOPIC} letters, digits, dashes and underscores, as in https://ntfy.sh/a-name-nobody-can-guess."
            ))
        })?;
        server.set_path(&format!("{base}/"));
        let token = token.trim();
        if token.len() > LONGEST_TOKEN || !token.chars().all(|letter| letter.is_ascii_graphic()) {
            return Err(PushError::Invalid(
                "token must be an ntfy access token, such as tk_…, or blank.".into(),
            ));
        }
        let has_secret = !token.is_empty() || server.password().is_some();
        if has_secret && server.scheme() == "http" && !is_at_home(&server) {
            return Err(PushError::Invalid(
                "topic_url must begin with https:// to carry a token, unless it is on the home network."
                    .into(),
            ));
        }
        let app = http::address("app_url", app_url)?;
        if !app.username().is_empty() || app.password().is_some() {
            return Err(PushError::Invalid(
                "app_url goes into every message, so it cannot hold a name or a password.".into(),
            ));
        }
        Ok(Self { server, topic: topic.into(), token: (!token.is_empty()).then(|| token.into()), app })
    }

    pub(crate) fn topic_url(&self) -> String {
        format!("{}{}{}", self.server.origin().ascii_serialization(), self.server.path(), self.topic)
    }

    /// As JSON, in which no text can add an action of its own.
    pub(crate) async fn send(&self, client: &http::Client, message: &Message) -> Result<(), Failure> {
        let link = self.app.join(&message.path).unwrap_or_else(|_| self.app.clone());
        let view = json!({ "action": "view", "label": "Open the card", "url": link, "clear": true });
        let body = json!({
            "topic": self.topic,
            "title": message.title,
            "message": message.body,
            "priority": if message.is_urgent { 5 } else { 2 },
            "click": link,
            "actions": Vec::from_iter(message.request.as_ref().map(|_| view)),
        });
        let request = |client: &reqwest::Client| {
            let request = client.post(self.server.clone()).body(body.to_string());
            self.token.iter().fold(request, reqwest::RequestBuilder::bearer_auth)
        };
        client.send(request).await
    }
}

fn is_at_home(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => is_private(address.into()),
        Some(Host::Ipv6(address)) => is_private(address.into()),
        Some(Host::Domain(name)) => {
            !name.contains('.') || [".local", ".lan", ".home.arpa"].iter().any(|end| name.ends_with(end))
        }
        None => false,
    }
}
