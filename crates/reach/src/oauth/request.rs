//! A client's request for the owner's consent, and the way back to it.

use serde::Deserialize;
use url::Url;

use super::client::LONGEST_ID;
use super::{Client, Code, Documents, Error, check_resource, parameters};
use crate::Origin;
use crate::origin::is_loopback;

/// The length of a SHA-256 hash in Base64.
const CHALLENGE_LENGTH: usize = 43;

/// A request that has passed every check, and lacks only the owner's yes.
#[derive(Debug)]
pub struct Authorization {
    pub client: Client,
    pub(super) client_id: String,
    pub(super) redirect: Url,
    pub(super) challenge: String,
    pub(super) origin: Origin,
    state: Option<String>,
}

#[derive(Deserialize)]
struct Query {
    client_id: String,
    response_type: String,
    redirect_uri: Option<String>,
    code_challenge: Option<String>,
    code_challenge_method: Option<String>,
    resource: Option<String>,
    state: Option<String>,
}

impl Authorization {
    /// An error is for the owner to read. Sending it on would make the rig a redirector for any stranger.
    pub async fn read(query: &str, origin: &Origin, documents: &Documents) -> Result<Self, Error> {
        let query: Query = parameters(query.as_bytes())?;
        if query.response_type != "code" {
            return Err(Code::UnsupportedResponseType.because("The response_type must be code."));
        }
        let is_s256 = query.code_challenge_method.as_deref() == Some("S256");
        let challenge =
            query.code_challenge.filter(|challenge| is_s256 && challenge.len() == CHALLENGE_LENGTH);
        let challenge = challenge.ok_or_else(|| {
            Code::InvalidRequest.because("The request needs a PKCE code_challenge made by the method S256.")
        })?;
        check_resource(query.resource.as_deref(), origin)?;
        let client = match query.client_id.as_str() {
            id if id.len() > LONGEST_ID => {
                return Err(Code::InvalidClient.because("The client_id is too long."));
            }
            id if id.starts_with("https://") => documents.client(id).await?,
            id => Client::registered_as(id)?,
        };
        let redirect = client.redirect(query.redirect_uri.as_deref())?;
        let (client_id, state) = (query.client_id, query.state);
        Ok(Self { client, client_id, redirect, challenge, origin: origin.clone(), state })
    }

    /// In ASCII, so that it cannot pass for another by its look.
    pub fn returns_to(&self) -> &str {
        self.redirect.host_str().unwrap_or_default()
    }

    /// If so, any program on the owner's computer could be the one that asks.
    pub fn returns_to_loopback(&self) -> bool {
        is_loopback(&self.redirect)
    }

    /// Where the browser goes if the owner says no.
    pub fn denial(&self) -> String {
        self.way_back("error", "access_denied")
    }

    pub(super) fn way_back(&self, name: &str, value: &str) -> String {
        let mut url = self.redirect.clone();
        url.query_pairs_mut()
            .append_pair(name, value)
            .extend_pairs(self.state.iter().map(|state| ("state", state)))
            .append_pair("iss", &self.origin.to_string());
        url.into()
    }
}
