//! An OAuth client, step by step.

use serde_json::{Value, json};

use crate::harness::{Agent, Answer, Call, ORIGIN, Served};

pub const REDIRECT: &str = "https://app.example/back";
/// The pair in the appendix of RFC 7636.
pub const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";

pub type Changes<'a> = &'a [(&'a str, &'a str)];

pub struct Connector<'a> {
    pub served: &'a Served,
    pub id: String,
}

impl<'a> Connector<'a> {
    pub async fn register(served: &'a Served, name: &str) -> Self {
        let metadata = json!({"client_name": name, "redirect_uris": [REDIRECT]});
        let answer = served.anyone("POST", "/oauth/register").json(metadata).await;
        assert_eq!(answer.status, 201, "{answer:?}");
        Self { served, id: text(&answer.json()["client_id"]) }
    }

    pub fn query(&self, changes: Changes) -> String {
        let usual = [
            ("response_type", "code"),
            ("redirect_uri", REDIRECT),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
            ("state", "a b&c"),
        ];
        self.form(&usual, changes)
    }

    pub fn consent(&self, name: &str, changes: Changes) -> Call {
        self.served.owner("POST", "/api/consent").json(json!({"request": self.query(changes), "name": name}))
    }

    pub async fn code(&self, name: &str) -> String {
        let redirect = text(&self.consent(name, &[]).await.ok()["redirect"]);
        redirect.split(['=', '&']).nth(1).unwrap().into()
    }

    pub fn redeem(&self, code: &str, changes: Changes) -> Call {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", REDIRECT),
        ];
        self.served.anyone("POST", "/oauth/token").body(self.form(&usual, changes))
    }

    pub async fn connect(&self, name: &str) -> Value {
        self.redeem(&self.code(name).await, &[]).await.ok()
    }

    pub fn refresh(&self, tokens: &Value, changes: Changes) -> Call {
        let usual = [("grant_type", "refresh_token"), ("refresh_token", &text(&tokens["refresh_token"]))];
        self.served.anyone("POST", "/oauth/token").body(self.form(&usual, changes))
    }

    pub fn call(&self, tokens: &Value, tool: &str) -> Call {
        let agent = Agent { path: String::new(), key: text(&tokens["access_token"]) };
        self.served.tool_call(&agent, tool, json!({}))
    }

    pub async fn is_let_in(&self, tokens: &Value) -> bool {
        self.call(tokens, "explain_rig").await.status == 200
    }

    fn form(&self, usual: Changes, changes: Changes) -> String {
        let resource = format!("{ORIGIN}/mcp");
        let always = [("client_id", self.id.as_str()), ("resource", &resource)];
        let kept =
            always.iter().chain(usual).filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let escaped =
            |value| percent_encoding::utf8_percent_encode(value, percent_encoding::NON_ALPHANUMERIC);
        let pairs: Vec<_> =
            kept.chain(changes).map(|(name, value)| format!("{name}={}", escaped(value))).collect();
        pairs.join("&")
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

#[track_caller]
pub fn assert_refused(answer: &Answer, error: &str) {
    assert_eq!((answer.status, answer.json()["error"].as_str()), (400, Some(error)), "{answer:?}");
}
