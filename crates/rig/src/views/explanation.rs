//! An agent's first call: the rig, its own standing, and the rules.

use serde::Serialize;
use sky::Site;
use trust::{Level, MOTIONS_PER_HOUR, Refusal, Switches, guide};

use super::{Equipment, RigStatus};
use crate::{AgentId, Limits, Rig};

#[derive(Serialize)]
pub(super) struct Explanation {
    name: String,
    #[serde(flatten)]
    standing: Standing,
    site: Site,
    limits: Limits,
    equipment: Equipment,
    status: RigStatus,
    rules: Vec<String>,
}

#[derive(Serialize)]
struct Standing {
    agent: String,
    trust: Level,
    you_can: String,
    switches: Switches,
    motions_per_hour: usize,
    motions_left_this_hour: usize,
    /// After a denial.
    motion_refused_for_seconds: Option<u64>,
    waiting_request_id: Option<String>,
}

impl Rig {
    pub(super) fn explanation(&self, agent: &AgentId) -> Result<Explanation, Refusal> {
        let status = self.status();
        let standing = self.with_file(agent, |file, now| Standing {
            agent: file.agent.name.clone(),
            trust: file.agent.grant.level,
            you_can: trust::abilities(&file.agent.name, file.agent.grant, status.halted),
            switches: file.agent.grant.switches,
            motions_per_hour: MOTIONS_PER_HOUR,
            motions_left_this_hour: file.budget.motions_left(now),
            motion_refused_for_seconds: file.view(now).motion_refused_for_seconds,
            waiting_request_id: file.requests.waiting().map(|request| request.id.clone()),
        });
        Ok(Explanation {
            name: self.settings.name.clone(),
            standing: standing.ok_or(Refusal::TrustChanged)?,
            site: self.settings.site,
            limits: self.settings.limits.clone(),
            equipment: self.equipment(),
            status,
            rules: guide::rules(),
        })
    }
}
