//! What the owner has told Guardian and the built-in operator. No agent's call, and neither of them,
//! can change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantArray;
use trust::{Level, MOST_RULES, Playbook, PlaybookTier, Promotion, Rule, Rules, Withdrawal};
use utoipa::ToSchema;

use crate::desk::Ledger;
use crate::journal::{Actor, Receipt};
use crate::settings::check_ranges;
use crate::{Change, Kind, Rig, StorageError};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Park and close up for unsafe weather and at sunrise.
    pub protection: bool,
    pub night_mode: bool,
    /// No pushes. Cards and the bell still show.
    pub muted: bool,
    /// The built-in operator's dial.
    pub operator: Level,
    pub tiers: BTreeMap<Playbook, PlaybookTier>,
    pub thresholds: Thresholds,
    pub promotion: Promotion,
    pub rules: Rules,
}

/// A condition trips at one value and clears at another, so that it does not flicker.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// Of the row's usual number of stars.
    pub cloud_trip_percent: f64,
    pub cloud_clear_percent: f64,
    pub star_lost_seconds: f64,
    pub guiding_trip_arcseconds: f64,
    pub guiding_clear_arcseconds: f64,
    /// Over the row's best HFR.
    pub focus_trip_percent: f64,
    pub focus_clear_percent: f64,
    pub drift_trip_arcminutes: f64,
    pub drift_clear_arcminutes: f64,
    pub disk_trip_gigabytes: f64,
    pub disk_clear_gigabytes: f64,
    /// In a row, before weather, cloud or a lost star counts as over.
    pub safe_minutes: f64,
    pub manual_hold_minutes: f64,
    /// A routine's step that is allowed longer than this asks first.
    pub step_limit_minutes: f64,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PolicyError {
    #[error("Nothing was changed: {0}.")]
    Invalid(String),
    #[error("The journal cannot be written ({0}), so only what takes autonomy away has taken effect.")]
    Unwritten(#[from] StorageError),
    #[error("The settings were changed again while this was being saved, so no autonomy was added.")]
    Overtaken,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            protection: true,
            night_mode: true,
            muted: false,
            operator: Level::Watch,
            tiers: Playbook::VARIANTS.iter().map(|&playbook| (playbook, PlaybookTier::Ask)).collect(),
            thresholds: Thresholds::default(),
            promotion: Promotion::default(),
            rules: Rules::default(),
        }
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            cloud_trip_percent: 40.0,
            cloud_clear_percent: 60.0,
            star_lost_seconds: 60.0,
            guiding_trip_arcseconds: 2.0,
            guiding_clear_arcseconds: 1.3,
            focus_trip_percent: 40.0,
            focus_clear_percent: 20.0,
            drift_trip_arcminutes: 10.0,
            drift_clear_arcminutes: 4.0,
            disk_trip_gigabytes: 2.0,
            disk_clear_gigabytes: 3.0,
            safe_minutes: 5.0,
            manual_hold_minutes: 10.0,
            step_limit_minutes: 10.0,
        }
    }
}

impl Policy {
    pub fn tier(&self, playbook: Playbook) -> PlaybookTier {
        self.tiers.get(&playbook).copied().unwrap_or_default()
    }

    fn check(&self) -> Result<(), String> {
        if self.tier(Playbook::SafePark) == PlaybookTier::Silent {
            return Err("safe_park cannot be silent".into());
        }
        if self.rules.all().count() > MOST_RULES {
            return Err(format!("there are more than {MOST_RULES} rules"));
        }
        let (at, promotion) = (&self.thresholds, self.promotion);
        check_ranges([
            ("cloud_trip_percent", Some(at.cloud_trip_percent), 1.0..=90.0),
            ("cloud_clear_percent", Some(at.cloud_clear_percent), at.cloud_trip_percent + 1.0..=95.0),
            ("star_lost_seconds", Some(at.star_lost_seconds), 10.0..=1800.0),
            ("guiding_trip_arcseconds", Some(at.guiding_trip_arcseconds), 0.3..=60.0),
            (
                "guiding_clear_arcseconds",
                Some(at.guiding_clear_arcseconds),
                0.1..=at.guiding_trip_arcseconds - 0.05,
            ),
            ("focus_trip_percent", Some(at.focus_trip_percent), 5.0..=1000.0),
            ("focus_clear_percent", Some(at.focus_clear_percent), 1.0..=at.focus_trip_percent - 1.0),
            ("drift_trip_arcminutes", Some(at.drift_trip_arcminutes), 1.0..=60.0),
            (
                "drift_clear_arcminutes",
                Some(at.drift_clear_arcminutes),
                0.5..=at.drift_trip_arcminutes - 0.25,
            ),
            ("disk_trip_gigabytes", Some(at.disk_trip_gigabytes), 0.5..=10_000.0),
            ("disk_clear_gigabytes", Some(at.disk_clear_gigabytes), at.disk_trip_gigabytes + 0.25..=20_000.0),
            ("safe_minutes", Some(at.safe_minutes), 1.0..=120.0),
            ("manual_hold_minutes", Some(at.manual_hold_minutes), 1.0..=240.0),
            ("step_limit_minutes", Some(at.step_limit_minutes), 1.0..=240.0),
            ("to_trusted", Some(promotion.to_trusted.into()), 1.0..=1000.0),
            ("to_zero_touch", Some(promotion.to_zero_touch.into()), 1.0..=1000.0),
        ])
    }

    /// This policy, with only the parts of `wanted` that take autonomy away.
    fn lowered_to(&self, wanted: &Self) -> Self {
        let tiers = self.tiers.iter().map(|(&playbook, &tier)| (playbook, tier.min(wanted.tier(playbook))));
        let joined = |own: &[Rule], wanted: &[Rule]| {
            own.iter().chain(wanted.iter().filter(|rule| !own.contains(rule))).cloned().collect()
        };
        Self {
            operator: self.operator.min(wanted.operator),
            tiers: tiers.collect(),
            protection: self.protection || wanted.protection,
            night_mode: self.night_mode && wanted.night_mode,
            rules: Rules {
                never_allowed: joined(&self.rules.never_allowed, &wanted.rules.never_allowed),
                always_ask: joined(&self.rules.always_ask, &wanted.rules.always_ask),
            },
            ..self.clone()
        }
    }
}

/// Puts `patch` into `value`, and names each thing that this changes.
fn merge(value: &mut Value, patch: Value, name: &str, changes: &mut Vec<String>) {
    match (value, patch) {
        (Value::Object(fields), Value::Object(patch)) => {
            for (name, patch) in patch {
                merge(fields.entry(&name).or_insert(Value::Null), patch, &name, changes);
            }
        }
        (value, patch) => {
            if *value != patch && value.as_f64().is_none_or(|before| Some(before) != patch.as_f64()) {
                changes.push(format!("{} from {value} to {patch}", name.replace('_', " ")));
            }
            *value = patch;
        }
    }
}

impl Rig {
    pub fn policy(&self) -> Arc<Policy> {
        self.guardian.policy()
    }

    /// `patch` has the shape of the policy, and what it leaves out stays as it is. Less autonomy takes
    /// effect at once, and anything else only once it is on disk.
    pub async fn change_policy(self: &Arc<Self>, patch: Value) -> Result<Arc<Policy>, PolicyError> {
        self.to_the_end(async move |rig| rig.change_policy_now(patch).await).await
    }

    async fn change_policy_now(&self, patch: Value) -> Result<Arc<Policy>, PolicyError> {
        let (lowered, receipt) = {
            let mut ledger = self.ledger.lock();
            let before = self.guardian.policy();
            let lowered = before.lowered_to(&self.patched(&before, patch.clone())?);
            let receipt = self.record_policy(&before, &lowered);
            self.apply_policy(&mut ledger, lowered.clone());
            (lowered, receipt)
        };
        receipt.on_disk().await?;
        let _turn = self.raising.lock().await;
        let before = self.guardian.policy();
        let wanted = self.patched(&before, patch)?;
        if lowered.lowered_to(&before) != lowered {
            return Err(PolicyError::Overtaken);
        }
        let written = self.record_policy(&before, &wanted).on_disk().await;
        let mut ledger = self.ledger.lock();
        let present = self.guardian.policy();
        if written.is_err() || present != before {
            self.record_policy(&wanted, &present);
            return Err(written.map_or_else(PolicyError::Unwritten, |()| PolicyError::Overtaken));
        }
        self.apply_policy(&mut ledger, wanted);
        Ok(self.guardian.policy())
    }

    fn record_policy(&self, before: &Policy, after: &Policy) -> Receipt {
        let mut changes = Vec::new();
        merge(&mut serde_json::json!(before), serde_json::json!(after), "", &mut changes);
        let text = format!("The owner changed Guardian's settings: {}.", changes.join("; "));
        let entry = self.recorder.entry(Kind::Trust, text).by(&Actor::Owner);
        self.recorder.record(
            [Change::Entry(entry), Change::Policy(Arc::new(after.clone()))]
                .into_iter()
                .filter(|_| before != after),
        )
    }

    /// Under the ledger's lock, so that no call is judged by one policy and begun under another.
    fn apply_policy(&self, ledger: &mut Ledger, policy: Policy) {
        self.recorder.mute(policy.muted);
        let is_off = policy.operator == Level::Watch;
        let before = std::mem::replace(&mut *self.guardian.policy.lock(), Arc::new(policy));
        if is_off && before.operator != Level::Watch {
            ledger.withdraw_confirmation(&Actor::Operator, Withdrawal::LevelChanged, &self.recorder);
            self.call_off(
                ledger,
                |errand| errand.actor == Actor::Operator,
                "the owner turned the operator's dial to Watch only",
            );
        }
    }

    fn patched(&self, before: &Policy, patch: Value) -> Result<Policy, PolicyError> {
        let mut value = serde_json::json!(before);
        merge(&mut value, patch, "", &mut Vec::new());
        let policy: Policy = serde_path_to_error::deserialize(value)
            .map_err(|error| PolicyError::Invalid(error.to_string()))?;
        policy.check().map_err(PolicyError::Invalid)?;
        let filters = self.wheel_state().ok().map(|wheel| wheel.filters);
        for rule in policy.rules.all().filter(|rule| !before.rules.all().any(|known| known == *rule)) {
            let flaw = rule.flaw(filters.as_deref(), self.settings.time_zone.is_some());
            flaw.map_or(Ok(()), |flaw| {
                Err(PolicyError::Invalid(format!("the rule \"{}\" {flaw}", rule.text())))
            })?;
        }
        Ok(policy)
    }
}
