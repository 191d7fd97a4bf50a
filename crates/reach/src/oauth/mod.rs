//! An OAuth 2.1 authorization server whose one resource is the rig's MCP server.
//!
//! Nothing is stored for a client until the owner has consented to it, so the routes that are open
//! to anyone have nothing that a flood could fill. Only `documents` touches the network.

mod client;
mod connections;
mod documents;
mod request;

pub use client::{Client, register};
pub use connections::{Connection, Connections, Exchange, TokenRequest, Tokens};
pub use documents::Documents;
pub use request::Authorization;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Origin;

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
/// Where a client looks next if it has not read the challenge.
pub const RESOURCE_METADATA_AT_ROOT: &str = "/.well-known/oauth-protected-resource";
pub const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";
pub const AUTHORIZE: &str = "/oauth/authorize";
pub const REGISTER: &str = "/oauth/register";
pub const TOKEN: &str = "/oauth/token";

const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

/// A refusal, in the protocol's own form.
#[derive(Debug, Serialize, thiserror::Error)]
#[error("{description}")]
pub struct Error {
    #[serde(rename = "error")]
    pub code: Code,
    #[serde(rename = "error_description")]
    description: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    InvalidClient,
    InvalidClientMetadata,
    InvalidRedirectUri,
    InvalidGrant,
    InvalidTarget,
    UnsupportedGrantType,
    UnsupportedResponseType,
    SlowDown,
    ServerError,
}

impl Code {
    fn because(self, description: impl ToString) -> Error {
        Error { code: self, description: description.to_string() }
    }
}

impl From<rig::NoRandomness> for Error {
    fn from(error: rig::NoRandomness) -> Self {
        Code::ServerError.because(format!("No token could be made: {error}."))
    }
}

/// The protocol allows plain HTTP only where nothing leaves the computer.
pub fn is_offered_at(origin: &Origin) -> bool {
    origin.is_https() || origin.is_loopback()
}

/// The `WWW-Authenticate` header that starts a client on its way.
pub fn challenge(origin: &Origin, token_was_refused: bool) -> String {
    let error = if token_was_refused { "error=\"invalid_token\", " } else { "" };
    format!("Bearer {error}resource_metadata=\"{origin}{RESOURCE_METADATA}\"")
}

/// There are no scopes: what an agent may do is set by its dial, and read on every call.
pub fn resource_metadata(origin: &Origin) -> Value {
    json!({
        "resource": origin.mcp_url(),
        "resource_name": "Nightwarden",
        "authorization_servers": [origin.to_string()],
        "bearer_methods_supported": ["header"],
    })
}

pub fn server_metadata(origin: &Origin) -> Value {
    json!({
        "issuer": origin.to_string(),
        "authorization_endpoint": format!("{origin}{AUTHORIZE}"),
        "token_endpoint": format!("{origin}{TOKEN}"),
        "registration_endpoint": format!("{origin}{REGISTER}"),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "token_endpoint_auth_methods_supported": ["none"],
        "code_challenge_methods_supported": ["S256"],
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    })
}

/// Clients of the oldest revision name no resource, and there is only the one.
fn check_resource(resource: Option<&str>, origin: &Origin) -> Result<(), Error> {
    if resource.is_none_or(|resource| Origin::of_server(resource).is_ok_and(|named| named == *origin)) {
        return Ok(());
    }
    Err(Code::InvalidTarget.because(format!("Tokens here are only for the resource {}.", origin.mcp_url())))
}

/// A parameter that is given twice is refused, and one that is empty counts as absent.
fn parameters<T: serde::de::DeserializeOwned>(form: &[u8]) -> Result<T, Error> {
    let given = url::form_urlencoded::parse(form).filter(|(_, value)| !value.is_empty());
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    serde_urlencoded::from_str(&form)
        .map_err(|error| Code::InvalidRequest.because(format!("The request cannot be read: {error}.")))
}
