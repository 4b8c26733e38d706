//! The four arms of an experiment, and every figure that follows from its spec.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use successor_protocol::Digest;

use super::count;
use super::policy::{Policy, Score, learn};
use super::spec::{Series, Spec};
use crate::input::{Id, Mistake};
use crate::json;

/// A run is computed, and then once more to check it.
pub(super) const PASSES: i64 = 2;

/// One arm's predictions for one later series.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct Predicted {
    pub task_id: Id,
    pub policy: Policy,
    pub predictions_milli: Vec<i64>,
    pub actual_milli: Vec<i64>,
    absolute_errors_milli: Vec<i64>,
    pub error_milli: i64,
    max_error_milli: i64,
}

/// One way to choose a policy, over all the later series.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arm {
    /// Its predictions.
    pub tasks: Vec<Predicted>,
    /// The sum of its absolute errors.
    pub error_milli: i64,
    /// The largest of them.
    pub max_error_milli: i64,
    /// The work that it is charged for.
    pub forecast_calls: i64,
}

/// The arms, under the names that the format gives them.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arms {
    /// Always the last value.
    #[serde(rename = "B0")]
    pub last: Arm,
    /// Always a straight line.
    #[serde(rename = "B3")]
    pub linear: Arm,
    /// The control, which learns afresh on each series.
    #[serde(rename = "B5")]
    pub afresh: Arm,
    /// The treatment, which keeps the policy from training.
    #[serde(rename = "B6")]
    pub kept: Arm,
}

/// The policy that training gave.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Capability {
    schema: String,
    learner: String,
    contract: String,
    pub(super) rollback: String,
    /// The policy.
    pub policy: Policy,
    scores: Vec<Score>,
    training_forecast_calls: i64,
    training_sha256: Digest,
    /// The digest of all the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sha256: Option<Digest>,
}

/// The treatment against the control.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Metrics {
    /// The control's error less the treatment's.
    pub raw_gain_milli: i64,
    /// On how many series the treatment's error is the smaller.
    pub task_wins: usize,
    /// The treatment's calls beyond the control's.
    pub additional_forecast_calls: i64,
    /// The calls that checking the run takes.
    pub validator_forecast_calls: i64,
    /// What both kinds of call cost, with coordination.
    pub modeled_overhead_milli: i64,
    /// The gain less that.
    pub advantage_before_human_milli: i64,
    /// Whether the treatment kept the risk limit.
    pub risk_passed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Accounting {
    creation_compute_passes: i64,
    pub(super) forecast_calls_per_compute: i64,
}

/// All that follows from a spec.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Core {
    pub(super) spec_sha256: Digest,
    /// What was learned.
    pub capability: Capability,
    /// What each arm predicted.
    pub arms: Arms,
    /// How they compare.
    pub metrics: Metrics,
    pub(super) execution_accounting: Accounting,
    pub(super) baseline_profile: String,
    pub(super) unmeasured_baselines: Vec<String>,
    pub(super) evidence_contact: BTreeMap<String, String>,
}

fn predict(series: &Series, policy: Policy) -> Predicted {
    // Fewer values than its period give a seasonal policy nothing to repeat.
    let policy = if policy.period() > series.observed.len() { Policy::Last } else { policy };
    let actual: Vec<_> = series.heldout.iter().map(|value| 1000 * value).collect();
    let predicted: Vec<_> =
        (0..actual.len()).map(|step| policy.predict(&series.observed, step)).collect();
    let errors: Vec<_> =
        actual.iter().zip(&predicted).map(|(one, other)| (one - other).abs()).collect();
    Predicted {
        task_id: series.id.clone(),
        policy,
        predictions_milli: predicted,
        actual_milli: actual,
        error_milli: errors.iter().sum(),
        max_error_milli: errors.iter().copied().max().unwrap_or(0),
        absolute_errors_milli: errors,
    }
}

impl Arm {
    fn new(spec: &Spec, learning_calls: i64, choose: impl Fn(&Series) -> Policy) -> Self {
        let tasks: Vec<_> =
            spec.tasks.iter().map(|series| predict(series, choose(series))).collect();
        Self {
            error_milli: tasks.iter().map(|task| task.error_milli).sum(),
            max_error_milli: tasks.iter().map(|task| task.max_error_milli).max().unwrap_or(0),
            forecast_calls: learning_calls + count(tasks.len()),
            tasks,
        }
    }
}

impl Core {
    /// Computes it for a valid `spec`. The sentences are under its digests, so those of an
    /// `earlier` one are taken as they stand.
    pub(super) fn of(spec: &Spec, earlier: Option<&Self>) -> Result<Self, Mistake> {
        let learned = learn(&spec.training);
        let relearning = spec.tasks.iter().map(|series| learn(&series.observed).calls).sum();
        let afresh = Arm::new(spec, relearning, |series| learn(&series.observed).policy);
        let (kept, unused_training) = match spec.archive_enabled {
            true => (Arm::new(spec, learned.calls, |_| learned.policy), 0),
            false => (afresh.clone(), learned.calls),
        };
        let [last, linear] =
            [Policy::Last, Policy::Linear].map(|policy| Arm::new(spec, 0, |_| policy));
        let calls = [&last, &linear, &afresh, &kept].map(|arm| arm.forecast_calls);
        let all_calls = calls.iter().sum::<i64>() + unused_training;
        let extra_calls = (kept.forecast_calls - afresh.forecast_calls).max(0);
        let overhead =
            (extra_calls + all_calls) * spec.call_cost_milli + spec.coordination_cost_milli;
        let (gain, pairs) =
            (afresh.error_milli - kept.error_milli, kept.tasks.iter().zip(&afresh.tasks));
        let metrics = Metrics {
            raw_gain_milli: gain,
            task_wins: pairs.filter(|(kept, afresh)| kept.error_milli < afresh.error_milli).count(),
            additional_forecast_calls: extra_calls,
            validator_forecast_calls: all_calls,
            modeled_overhead_milli: overhead,
            advantage_before_human_milli: gain - overhead,
            risk_passed: kept.max_error_milli <= spec.risk_limit_milli,
        };
        let said = |sentence: fn(&Self) -> &String, own: &str| {
            earlier.map_or(own, |core| sentence(core)).to_owned()
        };
        let mut capability = Capability {
            schema: "agialpha.transfer.v1.capability".into(),
            learner: "walk-forward-mae-v1".into(),
            contract: said(
                |core| &core.capability.contract,
                "It reads whole numbers, and predicts in thousandths.",
            ),
            rollback: said(
                |core| &core.capability.rollback,
                "To undo it, learn afresh on each series, as B5 does.",
            ),
            policy: learned.policy,
            scores: learned.scores,
            training_forecast_calls: learned.calls,
            training_sha256: json::digest(&spec.training)?,
            sha256: None,
        };
        capability.sha256 = Some(json::digest(&capability)?);
        let own_evidence = [
            ("meaning", "It was computed on one machine."),
            ("E3", "Nobody else is known to have replayed it."),
            ("E4", "Nobody else is known to have tried it on harder data."),
            ("E5", "It has not been put to use."),
        ];
        let own_evidence = || own_evidence.map(|(key, text)| (key.into(), text.into())).into();
        let mut evidence_contact =
            earlier.map_or_else(own_evidence, |core| core.evidence_contact.clone());
        evidence_contact.insert("level".into(), "E2".into());
        let unmeasured = || ["B1", "B2", "B4"].map(String::from).into();
        Ok(Self {
            spec_sha256: json::digest(spec)?,
            capability,
            arms: Arms { last, linear, afresh, kept },
            metrics,
            execution_accounting: Accounting {
                creation_compute_passes: PASSES,
                forecast_calls_per_compute: all_calls,
            },
            baseline_profile: said(
                |core| &core.baseline_profile,
                "B5 is the control, and B6 the treatment.",
            ),
            unmeasured_baselines: earlier
                .map_or_else(unmeasured, |core| core.unmeasured_baselines.clone()),
            evidence_contact,
        })
    }
}
