//! Where the rig is served from: a scheme, a host and a port.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use url::{Host, Url};

use crate::network::literal_address;

/// Written as a browser writes it: in lower case, with no default port and no slash at the end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(Url);

#[derive(Debug, thiserror::Error)]
#[error("must be an address such as https://rig.example.com, but {0}")]
pub struct BadOrigin(&'static str);

impl Origin {
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// As in a `Host` header.
    pub fn authority(&self) -> &str {
        self.0.authority()
    }

    /// None if the host is a name.
    pub fn address(&self) -> Option<IpAddr> {
        literal_address(&self.0)
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.0)
    }

    /// Where agents connect, which is also the audience of their tokens.
    pub fn mcp_url(&self) -> String {
        format!("{self}/mcp")
    }

    /// From the rig's own address or that of its MCP server, which people and clients use alike.
    pub fn of_server(url: &str) -> Result<Self, BadOrigin> {
        let url = url.trim_end_matches('/');
        url.strip_suffix("/mcp").and_then(|origin| origin.parse().ok()).map_or_else(|| url.parse(), Ok)
    }
}

impl FromStr for Origin {
    type Err = BadOrigin;

    fn from_str(text: &str) -> Result<Self, BadOrigin> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or(BadOrigin("this is no http or https URL"))?;
        // A URL's host may hold quotes and dollar signs, and this one goes into headers and commands.
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-._:[]".contains(letter);
        if !url.host_str().is_some_and(|host| host.chars().all(is_plain)) {
            Err(BadOrigin("this is no host name"))
        } else if has_credentials(&url) {
            Err(BadOrigin("this holds a name or a password"))
        } else if url.path() != "/" || url.query().is_some() || url.fragment().is_some() {
            Err(BadOrigin("this goes on after the host and port; the rig cannot be served under a path"))
        } else {
            Ok(Self(url))
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    url.host() == Some(Host::Domain("localhost"))
        || literal_address(url).is_some_and(|address| address.is_loopback())
}

pub(crate) fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}
