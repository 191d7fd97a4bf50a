//! The clients that the owner has consented to, with the hashes of their codes and tokens.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use jiff::{SignedDuration, Timestamp};
use rig::{AgentId, fingerprint, random_hex};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use trust::AGENT_KEY_PREFIX;
use url::Url;

use super::{Authorization, Code, Error, check_resource, parameters};
use crate::Origin;

const CODE_LIFE: SignedDuration = SignedDuration::from_mins(5);
const ACCESS_LIFE: SignedDuration = SignedDuration::from_hours(1);
const REFRESH_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);
/// A client whose answer was lost, or whose workers refresh at once, sends one token twice.
const RETRY_WINDOW: SignedDuration = SignedDuration::from_secs(30);
/// Each is a write to the disk. It is also how many tokens of each kind a connection holds.
const MOST_REFRESHES_A_MINUTE: usize = 10;
const VERIFIER_LENGTHS: std::ops::RangeInclusive<usize> = 43..=128;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Connections(Vec<Connection>);

/// There is one for each consent, and so for each agent that was added that way.
#[derive(Clone, Deserialize, Serialize)]
pub struct Connection {
    pub agent: AgentId,
    /// The audience of its tokens.
    pub resource: String,
    client: String,
    redirect: String,
    challenge: String,
    code: Issued,
    /// Of the part that all its refresh tokens share, by which a spent one is known. None until the code is used.
    family: Option<String>,
    access: Vec<Issued>,
    refresh: Vec<Issued>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Issued {
    fingerprint: String,
    at: Timestamp,
    spent: Option<Timestamp>,
}

#[derive(Deserialize)]
pub struct TokenRequest {
    grant_type: String,
    client_id: Option<String>,
    resource: Option<String>,
    code: Option<String>,
    code_verifier: Option<String>,
    redirect_uri: Option<String>,
    refresh_token: Option<String>,
}

/// Shown this once.
#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    refresh_token: String,
}

/// What came of a token request that changed something.
pub enum Exchange {
    Issued(Tokens),
    /// A spent code or token came back, so two parties hold it. The connection has been ended.
    Replayed(AgentId, Error),
}

impl TokenRequest {
    pub fn read(form: &[u8]) -> Result<Self, Error> {
        parameters(form)
    }
}

impl Connections {
    /// Returns where the owner's browser takes the code.
    pub fn consent(
        &mut self,
        asked: &Authorization,
        agent: AgentId,
        now: Timestamp,
    ) -> Result<String, Error> {
        let code = random_hex::<32>()?;
        self.0.push(Connection {
            agent,
            resource: asked.origin.mcp_url(),
            client: fingerprint(&asked.client_id),
            redirect: asked.redirect.to_string(),
            challenge: asked.challenge.clone(),
            code: Issued::new(&code, now),
            family: None,
            access: Vec::new(),
            refresh: Vec::new(),
        });
        Ok(asked.way_back("code", &code))
    }

    /// After an error nothing has changed. `is_agent` is false for one that has been revoked.
    pub fn exchange(
        &mut self,
        request: &TokenRequest,
        origin: &Origin,
        now: Timestamp,
        is_agent: impl Fn(&AgentId) -> bool,
    ) -> Result<Exchange, Error> {
        check_resource(request.resource.as_deref(), origin)?;
        let (agent, tokens) = match request.grant_type.as_str() {
            "authorization_code" => {
                let code = fingerprint(required(&request.code, "code")?);
                let connection = self
                    .find(request, origin, |each| each.code.fingerprint == code && is_agent(&each.agent))?;
                (connection.agent.clone(), connection.redeem(request, now)?)
            }
            "refresh_token" => {
                let token = required(&request.refresh_token, "refresh_token")?;
                let family = token.split_once('.').map_or("", |(family, _)| family);
                let known_as = Some(fingerprint(family));
                let connection =
                    self.find(request, origin, |each| each.family == known_as && is_agent(&each.agent))?;
                (connection.agent.clone(), connection.rotate(family, token, now)?)
            }
            _ => {
                let ways = "The grant_type must be authorization_code or refresh_token.";
                return Err(Code::UnsupportedGrantType.because(ways));
            }
        };
        Ok(tokens.map(Exchange::Issued).unwrap_or_else(|| {
            self.retain(|other| *other != agent);
            let ended =
                "That was used before, so the connection has been ended. Ask the owner for consent again.";
            Exchange::Replayed(agent, Code::InvalidGrant.because(ended))
        }))
    }

    /// The agent whose access token this is, if it is still good and was issued for this origin.
    pub fn holder_of(&self, token: &str, origin: &Origin, now: Timestamp) -> Option<&AgentId> {
        let token = fingerprint(token);
        let is_it = |issued: &Issued| issued.fingerprint == token && issued.is_within(ACCESS_LIFE, now);
        let connection = self.0.iter().find(|each| each.access.iter().any(is_it))?;
        (connection.resource == origin.mcp_url()).then_some(&connection.agent)
    }

    pub fn of(&self, agent: &AgentId) -> Option<&Connection> {
        self.0.iter().find(|each| each.agent == *agent)
    }

    pub fn retain(&mut self, keep: impl Fn(&AgentId) -> bool) {
        self.0.retain(|each| keep(&each.agent));
    }

    fn find(
        &mut self,
        request: &TokenRequest,
        origin: &Origin,
        is_it: impl Fn(&Connection) -> bool,
    ) -> Result<&mut Connection, Error> {
        let (client, resource) = (request.client_id.as_deref().map(fingerprint), origin.mcp_url());
        let found = self.0.iter_mut().find(|each| is_it(each));
        found
            .filter(|found| found.resource == resource && client.is_none_or(|client| client == found.client))
            .ok_or_else(|| {
                Code::InvalidGrant.because("That is unknown or revoked, or is for another client or address.")
            })
    }
}

impl Connection {
    pub fn returns_to(&self) -> Option<String> {
        Url::parse(&self.redirect).ok()?.host_str().map(str::to_owned)
    }

    /// When it last fetched tokens. None if it never has.
    pub fn renewed(&self) -> Option<Timestamp> {
        self.refresh.last().map(|issued| issued.at)
    }

    /// None for a replay. Only the holder of the verifier can cause that, or use the code up.
    fn redeem(&mut self, request: &TokenRequest, now: Timestamp) -> Result<Option<Tokens>, Error> {
        let verifier = required(&request.code_verifier, "code_verifier")?;
        if !VERIFIER_LENGTHS.contains(&verifier.len())
            || BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)) != self.challenge
        {
            return Err(Code::InvalidGrant.because("The code_verifier does not match the code_challenge."));
        }
        let is_same = |uri: &String| Url::parse(uri).is_ok_and(|url| url.as_str() == self.redirect);
        if !request.redirect_uri.as_ref().is_none_or(is_same) {
            return Err(
                Code::InvalidGrant.because("The redirect_uri is not the one that the code was sent to.")
            );
        }
        if !self.code.is_within(CODE_LIFE, now) {
            return Err(Code::InvalidGrant.because("The code has expired."));
        }
        if self.family.is_some() {
            return Ok(None);
        }
        let family = key_shaped()?;
        let tokens = self.issue(&family, now)?;
        self.family = Some(fingerprint(&family));
        Ok(Some(tokens))
    }

    /// None for a replay.
    fn rotate(&mut self, family: &str, token: &str, now: Timestamp) -> Result<Option<Tokens>, Error> {
        let token = fingerprint(token);
        let in_window = |spent: Timestamp| now.duration_since(spent).abs() <= RETRY_WINDOW;
        let is_it = |issued: &&Issued| issued.fingerprint == token && issued.spent.is_none_or(in_window);
        let Some(sent) = self.refresh.iter().find(is_it).cloned() else { return Ok(None) };
        if !sent.is_within(REFRESH_LIFE, now) {
            return Err(Code::InvalidGrant.because("The refresh_token has expired."));
        }
        let is_recent = |issued: &&Issued| now.duration_since(issued.at).abs() < SignedDuration::from_mins(1);
        if self.access.iter().filter(is_recent).count() >= MOST_REFRESHES_A_MINUTE {
            return Err(Code::SlowDown.because("Tokens are being refreshed too often. Each lasts an hour."));
        }
        let tokens = self.issue(family, now)?;
        // A retry leaves the first answer's token good too, as the client may have kept either.
        if sent.spent.is_none() {
            for earlier in self.refresh.iter_mut().rev().skip(1) {
                earlier.spent.get_or_insert(now);
            }
        }
        Ok(Some(tokens))
    }

    fn issue(&mut self, family: &str, now: Timestamp) -> Result<Tokens, Error> {
        let (access_token, refresh_token) = (key_shaped()?, format!("{family}.{}", random_hex::<32>()?));
        for (held, secret) in [(&mut self.access, &access_token), (&mut self.refresh, &refresh_token)] {
            held.drain(..held.len().saturating_sub(MOST_REFRESHES_A_MINUTE - 1));
            held.push(Issued::new(secret, now));
        }
        Ok(Tokens { access_token, token_type: "Bearer", expires_in: ACCESS_LIFE.as_secs(), refresh_token })
    }
}

impl Issued {
    fn new(secret: &str, at: Timestamp) -> Self {
        Self { fingerprint: fingerprint(secret), at, spent: None }
    }

    /// Either way, so that a clock which is set back does not give a token a longer life.
    fn is_within(&self, life: SignedDuration, now: Timestamp) -> bool {
        now.duration_since(self.at).abs() < life
    }
}

/// Like an agent's key, it is then refused on the owner's routes and cut out of journalled text.
fn key_shaped() -> Result<String, Error> {
    Ok(format!("{AGENT_KEY_PREFIX}{}", random_hex::<32>()?))
}

fn required<'a>(parameter: &'a Option<String>, name: &str) -> Result<&'a str, Error> {
    parameter.as_deref().ok_or_else(|| Code::InvalidRequest.because(format!("The request needs a {name}.")))
}
