//! The owner's changes to agents. Less trust takes effect at once; more only once it is on disk.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sky::Moment;
use trust::{AGENT_KEY_PREFIX, Grant, Level, Outcome, PlainText, Switch, Switches, Withdrawal};
use utoipa::ToSchema;

use super::{Activity, Agent, AgentFile, AgentId, AgentMemory, whole_seconds};
use crate::journal::{Actor, BUILT_IN_ACTORS, Receipt};
use crate::operations::Action;
use crate::{Change, NoRandomness, Rig, StorageError, fingerprint, random_hex};

const MOST_AGENTS: usize = 1000;
const LONGEST_NAME: usize = 60;

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("There is no such agent.")]
    NoSuchAgent,
    #[error("An agent's name needs 1 to {LONGEST_NAME} visible characters.")]
    BadName,
    #[error("That name is taken. Each agent needs its own, so that the journal can tell them apart.")]
    NameTaken,
    #[error("A rig takes at most {MOST_AGENTS} agents. Revoke one first.")]
    TooMany,
    #[error("The agent's trust was changed again while this was being saved, so it was not raised.")]
    Overtaken,
    #[error("No trust was added, because the journal cannot be written ({0}).")]
    Storage(#[from] StorageError),
    #[error("No key could be made: {0}.")]
    NoKey(#[from] NoRandomness),
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AgentView {
    pub id: AgentId,
    pub name: String,
    pub trust: Level,
    pub switches: Switches,
    pub added_utc: Timestamp,
    /// Null until its first call since the rig started.
    pub last_call_utc: Option<Timestamp>,
    pub motions_left_this_hour: usize,
    /// After a denial.
    pub motion_refused_for_seconds: Option<u64>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct NewAgent {
    #[serde(flatten)]
    pub agent: AgentView,
    /// Shown this once. The rig keeps only its hash.
    pub key: String,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct GrantChange {
    pub trust: Option<Level>,
    #[serde(default)]
    pub switches: HashMap<Switch, bool>,
}

impl GrantChange {
    fn applied_to(&self, grant: Grant) -> Grant {
        Grant {
            level: self.trust.unwrap_or(grant.level),
            switches: Switches::from_fn(|switch| {
                self.switches.get(&switch).copied().unwrap_or(grant.switches.is_on(switch))
            }),
        }
    }
}

impl AgentFile {
    pub(crate) fn view(&self, now: Moment) -> AgentView {
        AgentView {
            id: self.agent.id.clone(),
            name: self.agent.name.clone(),
            trust: self.agent.grant.level,
            switches: self.agent.grant.switches,
            added_utc: self.agent.added,
            last_call_utc: self.last_call,
            motions_left_this_hour: self.budget.motions_left(now),
            motion_refused_for_seconds: self.budget.pause_left(now).map(whole_seconds),
        }
    }
}

impl Rig {
    /// By name.
    pub fn agents(&self) -> Vec<AgentView> {
        let now = self.clock.now();
        let mut agents: Vec<_> = self.ledger.lock().files().map(|file| file.view(now)).collect();
        agents.sort_by_cached_key(|agent| agent.name.to_lowercase());
        agents
    }

    /// With its recent calls, newest first.
    pub fn agent(&self, id: &AgentId) -> Result<(AgentView, Vec<Activity>), AgentError> {
        self.with_file(id, |file, now| (file.view(now), file.activity.rows())).ok_or(AgentError::NoSuchAgent)
    }

    pub async fn add_agent(self: &Arc<Self>, name: &str) -> Result<NewAgent, AgentError> {
        let name = PlainText::clean(name)
            .filter(|name| name.chars().count() <= LONGEST_NAME)
            .ok_or(AgentError::BadName)?;
        self.to_the_end(async move |rig| rig.add_agent_now(name.to_string()).await).await
    }

    pub async fn change_grant(
        self: &Arc<Self>,
        id: &AgentId,
        change: GrantChange,
    ) -> Result<AgentView, AgentError> {
        let id = id.clone();
        self.to_the_end(async move |rig| {
            rig.lower(&id, &change).await?;
            rig.raise(&id, &change).await?;
            rig.agent(&id).map(|(agent, _)| agent)
        })
        .await
    }

    pub async fn revoke(&self, id: &AgentId) -> Result<(), AgentError> {
        let receipt = {
            let mut ledger = self.ledger.lock();
            let now = self.clock.now();
            let because = "the owner revoked the agent that began it";
            self.keeper.halt_agent(id, because);
            // Autofocus is left to finish, as stopping it would leave the rig out of focus.
            // So is a park, even one that still waits for the guider to stop.
            let is_slew = |action: &Action| action.movement().is_some() && *action != Action::Park;
            let slews = ledger.running().filter(|each| each.actor.is_agent(id) && is_slew(&each.action));
            slews.for_each(|slew| slew.halt(because));
            let file = ledger.file(id, &self.recorder, now).ok_or(AgentError::NoSuchAgent)?;
            file.write_held_repeats(&self.recorder);
            file.settle(Outcome::Withdrawn(Withdrawal::Revoked), &self.recorder, now);
            let text = format!("The owner revoked {}.", file.agent.name);
            let receipt = self.record_trust(&file.agent.name, text, Change::AgentRevoked(id.clone()));
            ledger.remove(id);
            receipt
        };
        let _ = receipt.on_disk().await;
        Ok(())
    }

    async fn add_agent_now(&self, name: String) -> Result<NewAgent, AgentError> {
        let _turn = self.raising.lock().await;
        let names: Vec<_> = self.ledger.lock().files().map(|file| file.agent.name.to_lowercase()).collect();
        let lowercase = name.to_lowercase();
        if names.contains(&lowercase) || BUILT_IN_ACTORS.contains(&lowercase.trim_start_matches("the ")) {
            return Err(AgentError::NameTaken);
        }
        if names.len() >= MOST_AGENTS {
            return Err(AgentError::TooMany);
        }
        self.recorder.failure().map_or(Ok(()), Err)?;
        let (now, key) = (self.clock.now(), format!("{AGENT_KEY_PREFIX}{}", random_hex::<32>()?));
        let id = AgentId(random_hex::<8>()?);
        let agent =
            Agent { id, name, key_fingerprint: fingerprint(&key), grant: Grant::default(), added: now.utc };
        let text = format!("The owner added {}, at {}.", agent.name, agent.grant.level.label());
        if let Err(error) = self.record_trust(&agent.name, text, Change::Agent(agent.clone())).on_disk().await
        {
            let text = format!("{} was not added after all: the journal could not be written.", agent.name);
            self.record_trust(&agent.name, text, Change::AgentRevoked(agent.id));
            return Err(error.into());
        }
        let file = AgentFile::new(agent, AgentMemory::default(), now);
        let agent = file.view(now);
        self.ledger.lock().add(file);
        Ok(NewAgent { agent, key })
    }

    /// Applies the part of a change that takes trust away, whatever the disk does.
    async fn lower(&self, id: &AgentId, change: &GrantChange) -> Result<(), AgentError> {
        let receipt = self.with_file(id, |file, now| {
            file.wanted = change.applied_to(file.wanted);
            let lowered = file.agent.grant.meet(change.applied_to(file.agent.grant));
            (lowered != file.agent.grant).then(|| {
                self.record_grant(&file.agent, lowered);
                self.apply_grant(file, lowered, now)
            })
        });
        if let Some(receipt) = receipt.ok_or(AgentError::NoSuchAgent)? {
            let _ = receipt.on_disk().await;
        }
        Ok(())
    }

    async fn raise(&self, id: &AgentId, change: &GrantChange) -> Result<(), AgentError> {
        let is_raise = self.with_file(id, |file, _| change.applied_to(file.agent.grant) != file.agent.grant);
        if is_raise != Some(true) {
            return Ok(());
        }
        let _turn = self.raising.lock().await;
        self.recorder.failure().map_or(Ok(()), Err)?;
        let recorded = self.with_file(id, |file, _| {
            let raised = change.applied_to(file.agent.grant).meet(file.wanted).join(file.agent.grant);
            (raised != file.agent.grant).then(|| (raised, self.record_grant(&file.agent, raised)))
        });
        let Some((raised, receipt)) = recorded.flatten() else { return Ok(()) };
        let written = receipt.on_disk().await;
        let applied = self.with_file(id, |file, now| {
            let error = match written {
                Ok(()) if raised.meet(file.wanted) == raised => {
                    self.apply_grant(file, raised, now);
                    return Ok(());
                }
                Ok(()) => AgentError::Overtaken,
                Err(error) => error.into(),
            };
            let text = format!(
                "{}'s trust was not raised after all, and stays at {}.",
                file.agent.name,
                file.agent.grant.level.label()
            );
            self.record_trust(&file.agent.name, text, Change::Agent(file.agent.clone()));
            Err(error)
        });
        applied.unwrap_or(Err(AgentError::NoSuchAgent))
    }

    fn apply_grant(&self, file: &mut AgentFile, grant: Grant, now: Moment) -> Receipt {
        if grant.level != file.agent.grant.level {
            file.settle(Outcome::Withdrawn(Withdrawal::LevelChanged), &self.recorder, now);
        }
        file.agent.grant = grant;
        file.revision += 1;
        self.recorder.record([])
    }

    fn record_grant(&self, agent: &Agent, grant: Grant) -> Receipt {
        let text =
            format!("The owner changed {}: {}.", agent.name, grant.changes_from(agent.grant).join(", "));
        self.record_trust(&agent.name, text, Change::Agent(Agent { grant, ..agent.clone() }))
    }

    fn record_trust(&self, agent: &str, text: String, change: Change) -> Receipt {
        let entry = self.recorder.entry(crate::Kind::Trust, text).about(agent).by(&Actor::Owner);
        self.recorder.record([Change::Entry(entry), change])
    }
}
