//! How a routine gains and loses its level.

use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use utoipa::ToSchema;

const FAILURES_TO_DISABLE: u32 = 3;
const RUNS_REMEMBERED: usize = 5;
const STEP_INS_TO_DROP: usize = 3;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ToSchema,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RoutineLevel {
    #[default]
    Assisted,
    Trusted,
    ZeroTouch,
}

impl RoutineLevel {
    pub fn label(self) -> &'static str {
        match self {
            Self::Assisted => "Assisted",
            Self::Trusted => "Trusted",
            Self::ZeroTouch => "Zero-touch",
        }
    }
}

/// Verified runs needed, counted afresh at each level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Promotion {
    pub to_trusted: u32,
    pub to_zero_touch: u32,
}

impl Default for Promotion {
    fn default() -> Self {
        Self { to_trusted: 3, to_zero_touch: 10 }
    }
}

impl Promotion {
    /// The next level and what it takes.
    pub fn after(self, level: RoutineLevel) -> Option<(RoutineLevel, u32)> {
        match level {
            RoutineLevel::Assisted => Some((RoutineLevel::Trusted, self.to_trusted)),
            RoutineLevel::Trusted => Some((RoutineLevel::ZeroTouch, self.to_zero_touch)),
            RoutineLevel::ZeroTouch => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunResult {
    Verified,
    Failed,
    SteppedIn,
    /// It shows nothing either way.
    NotCounted,
}

/// The default is that of a new routine: disabled, at Assisted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Standing {
    pub level: RoutineLevel,
    pub enabled: bool,
    /// At this level.
    pub verified_runs: u32,
    pub failures_in_a_row: u32,
    /// For each of its latest runs, oldest first.
    stepped_in: Vec<bool>,
}

impl Standing {
    pub fn set_level(&mut self, level: RoutineLevel) {
        (self.level, self.verified_runs) = (level, 0);
    }

    pub fn set_enabled(&mut self, enabled: bool) {
        if enabled && !self.enabled {
            self.failures_in_a_row = 0;
        }
        self.enabled = enabled;
    }

    /// Gives what changed and why, completing "The routine …".
    pub fn record(&mut self, result: RunResult, promotion: Promotion) -> Option<String> {
        self.stepped_in.push(result == RunResult::SteppedIn);
        self.stepped_in.drain(..self.stepped_in.len().saturating_sub(RUNS_REMEMBERED));
        match result {
            RunResult::Verified => {
                (self.verified_runs, self.failures_in_a_row) = (self.verified_runs.saturating_add(1), 0);
                let (next, _) =
                    promotion.after(self.level).filter(|&(_, needed)| self.verified_runs >= needed)?;
                let runs = self.verified_runs;
                self.set_level(next);
                Some(format!(
                    "has risen to {} after {runs} verified run{}",
                    next.label(),
                    if runs == 1 { "" } else { "s" }
                ))
            }
            RunResult::Failed => {
                self.failures_in_a_row += 1;
                let dropped = self.drop_a_level("its run failed");
                if self.failures_in_a_row < FAILURES_TO_DISABLE {
                    return dropped;
                }
                self.enabled = false;
                Some(format!(
                    "is disabled, at {}, after {FAILURES_TO_DISABLE} failures in a row",
                    self.level.label()
                ))
            }
            RunResult::SteppedIn
                if self.stepped_in.iter().filter(|&&stepped_in| stepped_in).count() >= STEP_INS_TO_DROP =>
            {
                // The same three must not cost it a second level.
                self.stepped_in.clear();
                self.drop_a_level(&format!(
                    "the owner stepped in on {STEP_INS_TO_DROP} of its last {RUNS_REMEMBERED} runs"
                ))
            }
            RunResult::SteppedIn | RunResult::NotCounted => None,
        }
    }

    fn drop_a_level(&mut self, because: &str) -> Option<String> {
        let before = self.level;
        self.set_level(if before == RoutineLevel::ZeroTouch {
            RoutineLevel::Trusted
        } else {
            RoutineLevel::Assisted
        });
        (self.level != before).then(|| format!("has dropped to {}, as {because}", self.level.label()))
    }
}
