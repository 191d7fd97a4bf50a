//! Where a server is, and the names that the rig answers to.

use std::num::NonZeroU16;

use serde::Deserialize;

/// The protocols that gear is reached by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Driver {
    Indi,
    Alpaca,
    Phd2,
}

impl Driver {
    pub const ALL: [Self; 3] = [Self::Indi, Self::Alpaca, Self::Phd2];

    /// As the configuration spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Indi => "indi",
            Self::Alpaca => "alpaca",
            Self::Phd2 => "phd2",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Indi => "INDI",
            Self::Alpaca => "Alpaca",
            Self::Phd2 => "PHD2",
        }
    }

    pub fn usual_port(self) -> u16 {
        match self {
            Self::Indi => 7624,
            Self::Alpaca => 11111,
            Self::Phd2 => 4400,
        }
    }
}

/// A host, and its port unless that is the driver's usual one.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Address {
    host: String,
    pub port: Option<u16>,
}

impl Address {
    /// `host:port`.
    pub fn of(&self, driver: Driver) -> String {
        format!("{}:{}", self.host, self.port.unwrap_or(driver.usual_port()))
    }
}

impl Default for Address {
    fn default() -> Self {
        Self { host: "127.0.0.1".into(), port: None }
    }
}

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hint = "an address is a host, or a host and a port, such as \"192.168.1.20:7624\"";
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse::<NonZeroU16>().map_err(|_| hint)?.get())),
            None => (text.as_str(), None),
        };
        // A bare "::1" would otherwise pass for port 1 of the host ":".
        if !is_host(host) || host.matches(':').count() == 1 {
            return Err(hint);
        }
        Ok(Self { host: host.into(), port })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct HostName(pub String);

impl TryFrom<String> for HostName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if is_host(&text) && !text.contains(':') {
            return Ok(Self(text));
        }
        Err("a host name has no scheme, port or wildcard, such as \"observatory.example\"")
    }
}

/// An Alpaca server's host goes into a URL, where other marks would change its meaning.
fn is_host(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|mark| mark.is_alphanumeric() || ".-_:[]%".contains(mark))
}
