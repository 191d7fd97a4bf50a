//! Agents that connect by OAuth. The protocol is in `reach::oauth`; here it meets the rig and the disk.

mod routes;

use std::sync::Arc;
use std::time::Duration;

use devices::Clock;
use parking_lot::Mutex;
use reach::Origin;
use reach::oauth::{self, Authorization, Connection, Connections, Documents, Exchange, TokenRequest, Tokens};
use rig::{AgentId, AgentView, Kind, Rig};
pub(crate) use routes::routes;
use store::Store;

use crate::problem::Problem;

const DOCUMENT: &str = "connections";
const DISK_PATIENCE: Duration = Duration::from_secs(2);

pub struct Connectors {
    rig: Arc<Rig>,
    store: Store,
    /// Real time: a simulated night must not run a token out.
    clock: Clock,
    documents: Documents,
    connections: Arc<Mutex<Connections>>,
    saving: Arc<tokio::sync::Mutex<()>>,
}

impl Connectors {
    pub fn open(rig: Arc<Rig>, store: Store, clock: Clock) -> Result<Self, store::Error> {
        let connections = Arc::new(Mutex::new(store.load_document(DOCUMENT)?.unwrap_or_default()));
        Ok(Self { rig, store, clock, documents: Documents::default(), connections, saving: Arc::default() })
    }

    /// The rig is asked on each call, so revoking an agent ends its tokens with no help from here.
    pub(crate) fn agent_with_token(&self, token: &str, origin: &Origin) -> Option<AgentId> {
        let agent = self.connections.lock().holder_of(token, origin, self.clock.now().utc).cloned();
        agent.filter(|agent| self.rig.agent(agent).is_ok())
    }

    pub(crate) fn connection_of(&self, agent: &AgentId) -> Option<Connection> {
        self.connections.lock().of(agent).cloned()
    }

    /// It may fetch a document from a place that a stranger chose, so it is only for the signed-in owner.
    pub(crate) async fn read_request(&self, query: &str, origin: &Origin) -> Result<Authorization, Problem> {
        check_offered(origin)?;
        Authorization::read(query, origin, &self.documents).await.map_err(Problem::bad_request)
    }

    /// Adds the agent, whose key nobody is shown, and returns where the browser goes next.
    pub(crate) async fn consent(
        &self,
        asked: &Authorization,
        name: &str,
    ) -> Result<(AgentView, String), Problem> {
        let agent = self.rig.add_agent(name).await?.agent;
        let way_back = self.connections.lock().consent(asked, agent.id.clone(), self.clock.now().utc);
        let way_back = way_back.map_err(Problem::bad_request)?;
        let text = format!("{} connects by OAuth, through {}.", agent.name, asked.returns_to());
        let _ = self.rig.note(Kind::Trust, &text).await;
        self.save().await;
        Ok((agent, way_back))
    }

    async fn exchange(&self, request: &TokenRequest, origin: &Origin) -> Result<Tokens, oauth::Error> {
        let is_agent = |agent: &AgentId| self.rig.agent(agent).is_ok();
        let exchange = self.connections.lock().exchange(request, origin, self.clock.now().utc, is_agent)?;
        self.save().await;
        match exchange {
            Exchange::Issued(tokens) => Ok(tokens),
            Exchange::Replayed(agent, refusal) => {
                if let Ok((agent, _)) = self.rig.agent(&agent) {
                    let text = format!(
                        "A spent token of {} was used again, so somebody else may hold a copy. Its connection was ended. Revoke it, and connect it afresh.",
                        agent.name
                    );
                    let _ = self.rig.note(Kind::Alert, &text).await;
                }
                Err(refusal)
            }
        }
    }

    /// With a full disk an agent must still be able to stop a run. Its tokens then last until a restart.
    async fn save(&self) {
        let (rig, store) = (self.rig.clone(), self.store.clone());
        let (connections, saving) = (self.connections.clone(), self.saving.clone());
        let saved = tokio::spawn(async move {
            // Taken first, so that an older copy is never written over a newer one.
            let _turn = saving.lock().await;
            let copy = {
                let mut connections = connections.lock();
                connections.retain(|agent| rig.agent(agent).is_ok());
                connections.clone()
            };
            if let Err(error) = store.save_document(DOCUMENT, &copy).await {
                tracing::warn!("A connector's tokens could not be saved: {error}");
            }
        });
        let _ = tokio::time::timeout(DISK_PATIENCE, saved).await;
    }
}

fn check_offered(origin: &Origin) -> Result<(), Problem> {
    let message = "OAuth needs HTTPS. At this address, connect with an agent's key from Settings → Agents.";
    if oauth::is_offered_at(origin) { Ok(()) } else { Err(Problem::not_found(message)) }
}
