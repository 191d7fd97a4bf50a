//! What a client says about itself, and registering it.
//!
//! Anyone may register anything, so a record of it would prove nothing. The id that a client is given
//! holds the registration itself, which therefore takes no room, is never pushed out, and outlasts a restart.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use trust::PlainText;
use url::Url;

use super::{Code, Error, GRANT_TYPES};
use crate::origin::{has_credentials, is_loopback};

const REGISTERED: &str = "nwc_";
const LONGEST_NAME: usize = 80;
/// It has to fit in an address, which proxies cut off at 8 kB.
pub(super) const LONGEST_ID: usize = 2000;

#[derive(Debug)]
pub struct Client {
    /// Its own words, which nobody has checked.
    pub name: Option<PlainText>,
    /// The host that serves its metadata document, if it has one.
    pub publisher: Option<String>,
    redirect_uris: Vec<String>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Metadata {
    #[serde(skip_serializing_if = "Option::is_none")]
    client_name: Option<String>,
    redirect_uris: Vec<String>,
}

impl Client {
    /// Addresses that are unsafe to return to are dropped, since some clients list them beside good ones.
    pub(super) fn new(metadata: Metadata, publisher: Option<String>) -> Result<Self, Error> {
        let mut redirect_uris = metadata.redirect_uris;
        redirect_uris.retain(|uri| safe_redirect(uri).is_some());
        if redirect_uris.is_empty() {
            return Err(Code::InvalidRedirectUri.because(
                "The client needs a redirect URI that is https, or http on localhost, with no fragment or password.",
            ));
        }
        let name = metadata.client_name.and_then(|name| PlainText::capped(&name, LONGEST_NAME));
        Ok(Self { name, publisher, redirect_uris })
    }

    pub(super) fn registered_as(id: &str) -> Result<Self, Error> {
        let json = id.strip_prefix(REGISTERED).and_then(|id| BASE64_URL_SAFE_NO_PAD.decode(id).ok());
        let metadata = json.and_then(|json| serde_json::from_slice(&json).ok());
        let unknown =
            "The client_id is neither one from registration nor the https URL of a metadata document.";
        Self::new(metadata.ok_or_else(|| Code::InvalidClient.because(unknown))?, None)
    }

    /// The match is exact, but for the port on loopback: a desktop program takes whichever is free.
    pub(super) fn redirect(&self, asked: Option<&str>) -> Result<Url, Error> {
        let asked = match (asked, self.redirect_uris.as_slice()) {
            (Some(asked), _) => asked,
            (None, [only]) => only,
            (None, _) => return Err(Code::InvalidRequest.because("The request needs a redirect_uri.")),
        };
        let is_listed = |url: &Url| {
            let any_port = url.scheme() == "http";
            let matches = |uri: &String| uri == asked || (any_port && around_port(uri) == around_port(asked));
            self.redirect_uris.iter().any(matches)
        };
        safe_redirect(asked).filter(is_listed).ok_or_else(|| {
            Code::InvalidRedirectUri
                .because("The redirect_uri is not one of those that the client has listed.")
        })
    }
}

/// The answer to a registration. Every client is made a public one, whose proof is PKCE.
pub fn register(json: &[u8]) -> Result<Value, Error> {
    let metadata = serde_json::from_slice(json).map_err(|error| {
        Code::InvalidClientMetadata.because(format!("The client's metadata cannot be read: {error}."))
    })?;
    let Client { name, redirect_uris, .. } = Client::new(metadata, None)?;
    let mut answer = json!(Metadata { client_name: name.as_deref().map(str::to_owned), redirect_uris });
    let id = format!("{REGISTERED}{}", BASE64_URL_SAFE_NO_PAD.encode(answer.to_string()));
    if id.len() > LONGEST_ID {
        return Err(
            Code::InvalidClientMetadata.because("The client's redirect URIs are too many or too long.")
        );
    }
    if let Some(fields) = answer.as_object_mut() {
        fields.extend([
            ("client_id".into(), id.into()),
            ("token_endpoint_auth_method".into(), "none".into()),
            ("grant_types".into(), json!(GRANT_TYPES)),
            ("response_types".into(), json!(["code"])),
        ]);
    }
    Ok(answer)
}

fn safe_redirect(uri: &str) -> Option<Url> {
    let url = Url::parse(uri).ok()?;
    let is_protected = url.scheme() == "https" || (url.scheme() == "http" && is_loopback(&url));
    (is_protected && url.fragment().is_none() && !has_credentials(&url)).then_some(url)
}

/// What is written before the port and after it.
fn around_port(uri: &str) -> (&str, &str) {
    let start = uri.find("//").map_or(0, |slashes| slashes + 2);
    let end = uri.match_indices(['/', '?']).map(|(at, _)| at).find(|&at| at >= start);
    let (front, rest) = uri.split_at(end.unwrap_or(uri.len()));
    let host = front.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix(':');
    (host.unwrap_or(front), rest)
}
