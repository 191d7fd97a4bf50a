//! A served rig, and requests to send it.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::ConnectInfo;
use axum::http::{HeaderMap, Request, request};
use axum::response::Response;
use devices::Clock;
use rig::{Gear, Rig, Saved, Settings};
use serde_json::{Value, json};
use server::setup::Setup;
use server::{Account, App, Connectors};
use sim::{Sensor, Simulator};
use sky::Site;
use store::{FrameFolder, Store};
use tempfile::TempDir;
use tower::ServiceExt;

pub const PASSWORD: &str = "clear skies tonight";
pub const HOST: &str = "127.0.0.1:4242";
pub const ORIGIN: &str = "http://127.0.0.1:4242";
pub const PUBLIC_URL: &str = "https://public.example";
pub const NEWEST_REVISION: &str = "2026-07-28";
pub const REVISIONS: [&str; 4] = [NEWEST_REVISION, "2025-11-25", "2025-06-18", "2025-03-26"];

pub struct Served {
    pub router: Router,
    pub simulator: Simulator,
    /// The clock that sign-ins go by, apart from the rig's.
    pub wall_clock: Clock,
    pub claim_code: String,
    pub token: String,
    pub folder: TempDir,
    pub store: Store,
}

pub struct Agent {
    pub path: String,
    pub key: String,
}

impl Served {
    pub async fn unclaimed() -> Self {
        Self::start(false, None, None).await
    }

    /// Claimed, with a camera and a roof as well. `saved` is what it wakes up to.
    pub async fn observatory(saved: Option<Saved>) -> Self {
        Self::start(true, saved, None).await.signed_in().await
    }

    /// An observatory that the app can set up.
    pub async fn with_setup(setup: Arc<dyn Setup>) -> Self {
        Self::start(true, None, Some(setup)).await.signed_in().await
    }

    async fn start(is_observatory: bool, saved: Option<Saved>, setup: Option<Arc<dyn Setup>>) -> Self {
        let folder = TempDir::new().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let (site, night) =
            (Site::new(45.0, -110.0, 1200.0).unwrap(), "2027-03-01T04:00:00Z".parse().unwrap());
        let (clock, wall_clock) = (Clock::starting_at(night, 1.0), Clock::starting_at(night, 1.0));
        let simulator = Simulator::new(clock.clone(), site, 0);
        let gear = Gear {
            mount: Some(simulator.mount()),
            filter_wheel: Some(simulator.filter_wheel()),
            guider: Some(simulator.guider()),
            weather: Some(simulator.weather()),
            camera: is_observatory.then(|| simulator.camera(Sensor::default())),
            roof: is_observatory.then(|| simulator.roof()),
            archive: is_observatory
                .then(|| Arc::new(FrameFolder::open(&folder.path().join("frames")).unwrap()) as _),
            ..Gear::default()
        };
        let saved = saved.unwrap_or_else(|| store.load().unwrap());
        let rig = Rig::start(Settings::new("Backyard", site), gear, clock, Arc::new(store.clone()), saved);
        rig.ready().await;
        let (router, claim_code) = router(rig, &store, &wall_clock, &simulator, setup).await;
        let claim_code = claim_code.unwrap();
        Self { router, simulator, wall_clock, claim_code, token: String::new(), folder, store }
    }

    /// With no gear, and only what is on the disk.
    pub async fn restarted(self) -> Self {
        let settings = Settings::new("Backyard", Site::new(45.0, -110.0, 1200.0).unwrap());
        let (disk, saved) = (Arc::new(self.store.clone()), self.store.load().unwrap());
        let rig = Rig::start(settings, Gear::default(), self.wall_clock.clone(), disk, saved);
        let (router, _) = router(rig, &self.store, &self.wall_clock, &self.simulator, None).await;
        Self { router, ..self }
    }

    pub async fn claimed() -> Self {
        Self::unclaimed().await.signed_in().await
    }

    async fn signed_in(self) -> Self {
        let token = self.claim(&self.claim_code, PASSWORD).await.ok()["token"].as_str().unwrap().into();
        Self { token, ..self }
    }

    pub async fn unparked() -> Self {
        let served = Self::claimed().await;
        assert_eq!(served.owner("POST", "/api/actions/unpark").await.ok()["status"], "done");
        served
    }

    pub fn anyone(&self, method: &str, path: &str) -> Call {
        let request = Request::builder().method(method).uri(path);
        let call = Call { router: self.router.clone(), request, body: Body::empty() };
        call.header("host", HOST).peer("127.0.0.1")
    }

    pub fn owner(&self, method: &str, path: &str) -> Call {
        self.anyone(method, path).bearer(&self.token)
    }

    pub fn claim(&self, code: &str, password: &str) -> Call {
        self.anyone("POST", "/api/claim").json(json!({"code": code, "password": password}))
    }

    pub fn login(&self, password: &str) -> Call {
        self.anyone("POST", "/api/login").json(json!({"password": password}))
    }

    pub async fn agent(&self, name: &str, trust: &str) -> Agent {
        let added = self.owner("POST", "/api/agents").json(json!({"name": name})).await.ok();
        let path = format!("/api/agents/{}", added["id"].as_str().unwrap());
        self.owner("PATCH", &path).json(json!({"trust": trust})).await.ok();
        Agent { path, key: added["key"].as_str().unwrap().into() }
    }

    /// An MCP post with no body yet.
    pub fn mcp(&self, path: &str) -> Call {
        let call = self.anyone("POST", path).header("accept", "application/json, text/event-stream");
        call.header("content-type", "application/json")
    }

    pub fn rpc(&self, agent: &Agent, revision: &str, method: &str, mut params: Value) -> Call {
        let mut call = self.mcp("/mcp").bearer(&agent.key).header("mcp-protocol-version", revision);
        if revision == NEWEST_REVISION {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": revision,
                "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
                "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
            });
            call = call.header("mcp-method", method);
            if let Some(name) = params["name"].as_str() {
                call = call.header("mcp-name", name);
            }
        }
        call.json(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
    }

    pub fn tool_call(&self, agent: &Agent, tool: &str, arguments: Value) -> Call {
        self.rpc(agent, NEWEST_REVISION, "tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub async fn tool(&self, agent: &Agent, tool: &str, arguments: Value) -> Value {
        self.tool_call(agent, tool, arguments).await.ok()["result"]["structuredContent"].take()
    }

    /// The address of the request that now waits.
    pub async fn ask_to_slew(&self, agent: &Agent) -> String {
        let asked =
            self.tool(agent, "slew_to_target", json!({"target": "M81", "reason": "It is high."})).await;
        assert_eq!(asked["status"], "waiting", "{asked}");
        format!("/api/requests/{}", asked["request_id"].as_str().unwrap())
    }

    pub fn slews(&self) -> u32 {
        self.simulator.truth().slews
    }
}

/// With the claim code, if the rig is not claimed.
async fn router(
    rig: Arc<Rig>,
    store: &Store,
    wall_clock: &Clock,
    simulator: &Simulator,
    setup: Option<Arc<dyn Setup>>,
) -> (Router, Option<String>) {
    let account = Account::open(Some(rig.clone()), store.clone(), wall_clock.clone()).await.unwrap();
    let claim_code = account.claim_code();
    let app = App {
        connectors: Connectors::open(rig.clone(), store.clone(), wall_clock.clone()).unwrap(),
        pusher: push::Pusher::open(rig.clone(), store.clone(), wall_clock.clone()).unwrap(),
        rig,
        account,
        simulator: Some(simulator.clone()),
        host_names: vec!["observatory.example".into()],
        public_url: PUBLIC_URL.parse().ok(),
        setup,
    };
    (server::router(app), claim_code)
}

/// Sent when it is awaited.
pub struct Call {
    router: Router,
    request: request::Builder,
    body: Body,
}

impl Call {
    /// Replaces any header of that name.
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.request.headers_mut().unwrap().insert(name, value.parse().unwrap());
        self
    }

    pub fn bearer(self, secret: &str) -> Self {
        self.header("authorization", &format!("Bearer {secret}"))
    }

    pub fn peer(self, address: &str) -> Self {
        let peer = ConnectInfo(SocketAddr::new(address.parse().unwrap(), 50_000));
        Self { request: self.request.extension(peer), ..self }
    }

    /// As if it came over the rig's own TLS.
    pub fn encrypted(self) -> Self {
        Self { request: self.request.extension(reach::Encrypted), ..self }
    }

    pub fn body(self, body: impl Into<Body>) -> Self {
        Self { body: body.into(), ..self }
    }

    pub fn json(self, body: Value) -> Self {
        self.body(body.to_string())
    }

    /// Leaves the answer's body unread.
    pub async fn open(self) -> Response {
        self.router.oneshot(self.request.body(self.body).unwrap()).await.unwrap()
    }
}

impl IntoFuture for Call {
    type Output = Answer;
    type IntoFuture = futures_util::future::BoxFuture<'static, Answer>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            let (parts, body) = self.open().await.into_parts();
            let text = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into();
            Answer { status: parts.status.as_u16(), headers: parts.headers, text }
        })
    }
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.json()
    }

    #[track_caller]
    pub fn assert_problem(&self, status: u16, cause: &str) {
        let names_cause = self.json()["message"].as_str().is_some_and(|message| message.contains(cause));
        assert!(self.status == status && names_cause, "wanted {status} and {cause:?}: {self:?}");
    }

    /// The whole `Set-Cookie` line.
    pub fn set_cookie(&self, name: &str) -> &str {
        let mut lines = self.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
        lines.find(|line| line.starts_with(name)).unwrap()
    }

    /// As a browser sends it back.
    pub fn cookie(&self, name: &str) -> &str {
        self.set_cookie(name).split(';').next().unwrap()
    }
}

#[track_caller]
pub fn assert_has(object: &Value, fields: &[&str]) {
    for field in fields {
        assert!(object.get(field).is_some(), "no {field} in {object}");
    }
}
