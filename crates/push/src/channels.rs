//! Where pushes go, as it is stored.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::web::SigningKey;
use crate::{Ntfy, PushError, Subscription};

const MOST_BROWSERS: usize = 20;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Channels {
    pub signing_key: Option<SigningKey>,
    pub browsers: Vec<Subscription>,
    pub ntfy: Option<Ntfy>,
    pub heartbeat: Option<Url>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Channel {
    Browser(Subscription),
    Ntfy(Ntfy),
    Heartbeat(Url),
}

impl Channel {
    pub fn id(&self) -> String {
        match self {
            Self::Browser(browser) => rig::fingerprint(browser.endpoint.as_str()).chars().take(16).collect(),
            Self::Ntfy(_) => "ntfy".into(),
            Self::Heartbeat(_) => "heartbeat".into(),
        }
    }

    /// It holds no secret, as agents read the journal.
    pub fn noun(&self) -> String {
        match self {
            Self::Browser(browser) => format!("Web Push to {}", browser.label),
            Self::Ntfy(_) => "pushing by ntfy".into(),
            Self::Heartbeat(_) => "the heartbeat".into(),
        }
    }
}

impl Channels {
    pub fn all(&self) -> impl Iterator<Item = Channel> + use<> {
        self.for_messages().chain(self.heartbeat.clone().map(Channel::Heartbeat))
    }

    pub fn for_messages(&self) -> impl Iterator<Item = Channel> + use<> {
        self.browsers.clone().into_iter().map(Channel::Browser).chain(self.ntfy.clone().map(Channel::Ntfy))
    }

    pub fn has(&self, channel: &Channel) -> bool {
        self.all().any(|other| other == *channel)
    }

    pub fn add_browser(&mut self, new: Subscription) -> Result<(), PushError> {
        self.browsers.retain(|old| old.endpoint != new.endpoint && old.sign_in != new.sign_in);
        if self.browsers.len() >= MOST_BROWSERS {
            return Err(PushError::Invalid(format!(
                "At most {MOST_BROWSERS} devices can get pushes. Remove one first."
            )));
        }
        self.browsers.push(new);
        Ok(())
    }

    pub fn remove(&mut self, channel: &Channel) {
        match channel {
            Channel::Browser(gone) => self.browsers.retain(|browser| browser != gone),
            Channel::Ntfy(_) => self.ntfy = None,
            Channel::Heartbeat(_) => self.heartbeat = None,
        }
    }
}
