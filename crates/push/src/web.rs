//! Web Push: a message encrypted for one browser (RFC 8291), and signed for its push service (RFC 8292).

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use jiff::Timestamp;
use reqwest::StatusCode;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde::{Deserialize, Serialize};
use serde_json::json;
use trust::PlainText;
use url::{Host, Url};
use web_push_native::Auth;
use web_push_native::p256::PublicKey;

use crate::PushError;
use crate::http::{self, Failure};
use crate::message::Message;

/// Services take at most a day, and this leaves room for a clock that is hours out either way.
const SIGNATURE_SECONDS: i64 = 12 * 3600;
/// Apple's service refuses a contact at localhost.
const NOBODY: &str = "mailto:nightwarden@example.com";
const LONGEST_LABEL: usize = 60;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Subscription {
    pub(crate) endpoint: Url,
    p256dh: String,
    auth: String,
    /// Whom the push service is told that the pushes come from.
    contact: String,
    pub(crate) label: String,
    /// The fingerprint of the sign-in that it ends with.
    pub(crate) sign_in: String,
}

impl Subscription {
    /// `keys` are the browser's `p256dh` and `auth`, and `origin` is the app's as that browser sees it.
    pub fn new(
        endpoint: &str,
        keys: [&str; 2],
        label: &str,
        origin: Option<&str>,
        sign_in: String,
    ) -> Result<Self, PushError> {
        let invalid = |sentence: &str| PushError::Invalid(sentence.into());
        let endpoint = http::address("endpoint", endpoint)?;
        if endpoint.scheme() != "https" && !is_local(&endpoint) {
            return Err(invalid("endpoint must begin with https://."));
        }
        let origin = origin.and_then(|origin| Url::parse(origin).ok());
        let contact = origin.filter(|origin| origin.scheme() == "https" && !is_local(origin));
        let [p256dh, auth] = keys.map(|key| key.trim_end_matches('=').to_owned());
        let subscription = Self {
            endpoint,
            p256dh,
            auth,
            contact: contact.map_or(NOBODY.into(), String::from),
            label: PlainText::capped(label, LONGEST_LABEL)
                .ok_or_else(|| invalid("label must name the device."))?
                .to_string(),
            sign_in,
        };
        subscription
            .keys()
            .ok_or_else(|| invalid("keys must hold the browser's p256dh and auth, in base64url."))?;
        Ok(subscription)
    }

    fn keys(&self) -> Option<(PublicKey, Auth)> {
        let auth = <[u8; 16]>::try_from(BASE64.decode(&self.auth).ok()?).ok()?;
        Some((PublicKey::from_sec1_bytes(&BASE64.decode(&self.p256dh).ok()?).ok()?, auth.into()))
    }

    /// The service drops the message if it cannot hand it over within `life`.
    pub(crate) async fn send(
        &self,
        client: &http::Client,
        key: Option<&SigningKey>,
        message: &Message,
        life: Duration,
        now: Timestamp,
    ) -> Result<(), Failure> {
        let sealed = || {
            let (public, auth) = self.keys()?;
            let body = web_push_native::encrypt(serde_json::to_vec(message).ok()?, &public, &auth).ok()?;
            Some((body, key?.authorization(self, now)?))
        };
        let (body, authorization) = sealed().ok_or_else(|| Failure::new("the stored keys cannot be used"))?;
        let request = |client: &reqwest::Client| {
            client
                .post(self.endpoint.clone())
                .header("authorization", authorization)
                .header("content-encoding", "aes128gcm")
                .header("content-type", "application/octet-stream")
                .header("ttl", life.as_secs())
                .header("urgency", if message.is_urgent { "high" } else { "normal" })
                .body(body)
        };
        client.send(request).await
    }
}

/// The browser has withdrawn the subscription, or its service has.
pub(crate) fn is_gone(failure: &Failure) -> bool {
    matches!(failure.status, Some(StatusCode::NOT_FOUND | StatusCode::GONE))
}

fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// The rig's own, as PKCS #8 in base64url.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SigningKey(String);

impl SigningKey {
    pub fn generate() -> Result<Self, PushError> {
        let document =
            EcdsaKeyPair::generate_pkcs8(&ES256, &SystemRandom::new()).map_err(|_| PushError::Key)?;
        Ok(Self(BASE64.encode(document)))
    }

    pub fn public(&self) -> Result<String, PushError> {
        Ok(BASE64.encode(self.pair().ok_or(PushError::Key)?.public_key()))
    }

    fn pair(&self) -> Option<EcdsaKeyPair> {
        EcdsaKeyPair::from_pkcs8(&ES256, &BASE64.decode(&self.0).ok()?, &SystemRandom::new()).ok()
    }

    fn authorization(&self, to: &Subscription, now: Timestamp) -> Option<String> {
        let claims = json!({
            "aud": to.endpoint.origin().ascii_serialization(),
            "exp": now.as_second() + SIGNATURE_SECONDS,
            "sub": to.contact,
        });
        let signed = [json!({ "typ": "JWT", "alg": "ES256" }), claims]
            .map(|part| BASE64.encode(part.to_string()))
            .join(".");
        let signature = self.pair()?.sign(&SystemRandom::new(), signed.as_bytes()).ok()?;
        Some(format!("vapid t={signed}.{}, k={}", BASE64.encode(signature), self.public().ok()?))
    }
}
